package upgrade

import (
	"crypto/x509"
	"encoding/pem"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The classes of characters.
const (
	punctuation = iota
	lower
	upper
	digit
)

func classOf(r rune) int {
	switch {
	case 'a' <= r && r <= 'z':
		return lower
	case 'A' <= r && r <= 'Z':
		return upper
	case '0' <= r && r <= '9':
		return digit
	}
	return punctuation
}

// shortestSecret is the length below which a text may be anywhere by chance.
const shortestSecret = 8

// randomWords returns the words of a text that switch between cases and digits more often than names do.
func randomWords(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return classOf(r) == punctuation }) {
		switches := 0
		for i := 1; i < len(word); i++ {
			if classOf(rune(word[i])) != classOf(rune(word[i-1])) {
				switches++
			}
		}
		if len(word) >= shortestSecret && switches >= max(3, len(word)/3) {
			words[word] = true
		}
	}
	return words
}

// swapsRandomWords reports whether each text has a random word that the other lacks.
func swapsRandomWords(before, after string) bool {
	was, now := randomWords(before), randomWords(after)
	shared := 0
	for word := range was {
		if now[word] {
			shared++
		}
	}
	return shared < len(was) && shared < len(now)
}

var (
	credentialKey = regexp.MustCompile(`(?i)pass|pwd|secret|token|key|cookie|salt|auth|cred|cert|tls`)
	structure     = regexp.MustCompile(`://|\n.|^\w+[:=] |^\{"|\w=\S+[ ;&]\w+=`) // of a URL, a config file or a connection string
)

func isPEM(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "-----BEGIN ") }

// isOneValue reports whether a text is a password or a key, with no settings in it that the upgrade may mean to change.
func isOneValue(text string) bool { return isPEM(text) || !structure.MatchString(text) }

func certificatesIn(text string) (all []*x509.Certificate) {
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if c, err := x509.ParseCertificate(block.Bytes); err == nil {
			all = append(all, c)
		}
	}
	return all
}

// outdated says why a previous certificate cannot stand in for the new one, or returns "".
func outdated(before, after string) string {
	const margin = 30 * 24 * time.Hour
	was, now := certificatesIn(before), certificatesIn(after)
	switch {
	case len(was) == 0 || len(now) == 0:
	case time.Until(was[0].NotAfter) < margin:
		return "the previous certificate expires within 30 days"
	case slices.ContainsFunc(now[0].DNSNames, func(name string) bool { return !slices.Contains(was[0].DNSNames, name) }):
		return "the new certificate has other names"
	}
	return ""
}

// vouchesFor reports whether a bundle holds a text's first certificate, or its issuer.
func vouchesFor(bundle, text string) bool {
	leaf := certificatesIn(text)
	return bundle == text || len(leaf) > 0 && slices.ContainsFunc(certificatesIn(bundle), func(ca *x509.Certificate) bool {
		return ca.Equal(leaf[0]) || leaf[0].CheckSignatureFrom(ca) == nil
	})
}

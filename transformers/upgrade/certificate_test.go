package upgrade_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
)

// webhookChart renders what genCA and genSignedCert give. The CA is in no Secret, and two Secrets share it.
func webhookChart(t *testing.T, host string, days int) []byte {
	t.Helper()
	encode := func(kind string, der []byte) string {
		return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	ca := &x509.Certificate{SerialNumber: big.NewInt(1), IsCA: true, BasicConstraintsValid: true, NotAfter: time.Now().AddDate(0, 0, days)}
	_, caKey, _ := ed25519.GenerateKey(nil)
	sign := func(template *x509.Certificate, key ed25519.PrivateKey) string {
		der, err := x509.CreateCertificate(rand.Reader, template, ca, key.Public(), caKey)
		require.NoError(t, err)
		return encode("CERTIFICATE", der)
	}
	text := fmt.Appendf(nil, "apiVersion: apiregistration.k8s.io/v1\nkind: APIService\nmetadata: {name: v1.example.com}\nspec:\n  caBundle: %s\n", sign(ca, caKey))
	for _, name := range []string{"server", "client"} {
		_, key, _ := ed25519.GenerateKey(nil)
		leaf := sign(&x509.Certificate{SerialNumber: big.NewInt(2), DNSNames: []string{host}, NotAfter: ca.NotAfter}, key)
		text = fmt.Appendf(text, "---\napiVersion: v1\nkind: Secret\nmetadata: {name: %s}\ndata:\n  tls.crt: %s\n  tls.key: %s\n", name, leaf, encode("PRIVATE KEY", key))
	}
	return text
}

func TestCertificatesAreKeptWithTheirBundleOrNotAtAll(t *testing.T) {
	for name, c := range map[string]struct {
		host, obstacle string
		days           int
	}{
		"kept":             {"shop.svc", "", 365},
		"for another name": {"old.svc", "has other names", 365},
		"about to expire":  {"shop.svc", "expires within 30 days", 10},
	} {
		t.Run(name, func(t *testing.T) {
			previous, input := webhookChart(t, c.host, c.days), webhookChart(t, "shop.svc", 365)
			delivery := source.Delivery{Renders: [2][]byte{input, webhookChart(t, "shop.svc", 365)}}

			result, output := ruletest.Upgrade(t, previous, input, transformers.Config{Disable: []string{"missing-field"}}, delivery)

			require.NotEmpty(t, result.Findings)
			assert.Contains(t, result.Findings[0].Message, c.obstacle)
			if c.obstacle == "" {
				assert.Equal(t, string(previous), string(output))
			} else {
				assert.Equal(t, string(input), string(output))
			}
		})
	}
}

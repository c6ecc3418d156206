package syntax

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRulesTellValidFromInvalid(t *testing.T) {
	long := strings.Repeat("a", 63)
	for name, c := range map[string]struct {
		rule           Rule
		valid, invalid []string
	}{
		"DNSLabel":      {DNSLabel, []string{"a", "1-a", long}, []string{"", "A", "a.b", "a-", "a_b", "é", long + "a"}},
		"ServiceName":   {ServiceName, []string{"a1"}, []string{"1a"}},
		"Subdomain":     {Subdomain, []string{"a.b-c", long + "a.b"}, []string{"a..b", "a-.b", ".a", strings.Repeat(long, 5)}},
		"Host":          {Host, []string{"*.a.b", "a"}, []string{"*", "a.*.b", "a:80"}},
		"PortName":      {PortName, []string{"http-2"}, []string{"80", "a--b", "a-very-long-name"}},
		"LabelValue":    {LabelValue, []string{"", "A_1.b"}, []string{"1+a", "_a", long + "a"}},
		"QualifiedName": {QualifiedName, []string{"A", "a.b/C"}, []string{"", "/a", "a/", "A/b", "a/b/c"}},
		"AnnotationKey": {AnnotationKey, []string{"A/b"}, []string{"a b"}},
		"DataKey":       {DataKey, []string{".env", "_a"}, []string{".", "..a", "a/b"}},
		"EnvName":       {EnvName, []string{"1 a.b"}, []string{"a=b", "é"}},
		"SubPath":       {SubPath, []string{"a/..b"}, []string{"/a", "a/../b"}},
		"IngressPath":   {IngressPath, []string{"/", "/a.b"}, []string{"a", "/a//b", "/a/.."}},
		"IP":            {IP, []string{"10.0.0.1", "010.0.0.01", "2001:0db8::1"}, []string{"10.0.0", "fe80::1%eth0", "a"}},
		"CIDR":          {CIDR, []string{"10.0.0.1/8", "::/0"}, []string{"10.0.0.1", "10.0.0.0/33"}},
		"Schedule":      {Schedule, []string{"@daily", "*/5 * ? JAN 1-5"}, []string{"* * * * * *", "0 0 * * 7", "TZ=UTC", "daily"}},
		"TimeZone":      {TimeZone, []string{"UTC", "Asia/Tokyo"}, []string{"Local", "Tokyo", "../a"}},
	} {
		for _, s := range c.valid {
			assert.Empty(t, c.rule(s), "%s %q", name, s)
		}
		for _, s := range c.invalid {
			assert.NotEmpty(t, c.rule(s), "%s %q", name, s)
		}
	}
}

package ingressnginx_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chartmend/chartmend/transformers/ingressnginx"
)

func TestABackendIsAServiceOrADNSName(t *testing.T) {
	for _, backend := range []string{"git/forge:22", "git/forge:ssh", "git/forge:22:PROXY", "git/forge:22::PROXY", "db.example.com.:5432:PROXY:PROXY"} {
		assert.NoError(t, ingressnginx.OpenPort{Backend: backend}.Validate())
	}
	for backend, cause := range map[string]string{
		"":                    "backend is required",
		"forge:22":            "expected namespace/service:port",
		"git/forge":           "expected namespace/service:port",
		"git/forge/ssh:22":    "expected namespace/service:port",
		"/forge:22":           "expected namespace/service:port",
		"db..example.com:22":  "expected namespace/service:port",
		"tcp://example.com:1": "expected namespace/service:port",
		"git/forge:65536":     "between 1 and 65535",
		"git/forge:22:TLS":    "only :PROXY",
		"db.example.com:sql":  "needs the port's number",
		"127.0.0.1:22":        "loopback",
		"${TEAM}/forge:22":    "variable",
	} {
		assert.ErrorContains(t, ingressnginx.OpenPort{Backend: backend}.Validate(), cause, backend)
	}
	assert.ErrorContains(t, ingressnginx.OpenPort{Backend: "dns/resolver:53:PROXY", Protocol: "UDP"}.Validate(), "TCP only")
	assert.NoError(t, ingressnginx.OpenPort{ExtraPorts: true}.Validate())
}

func TestAGatewayTakesNoKeyOfIngressNginx(t *testing.T) {
	for _, entry := range []ingressnginx.OpenPort{
		{Backend: "db.example.com:5432"}, {Backend: "git/forge:22:PROXY"},
		{Backend: "git/forge:22", Replicas: 2}, {Backend: "git/forge:22", KeepCapacity: true}, {ExtraPorts: true},
	} {
		assert.NoError(t, entry.Validate())
		entry.Target.Kind = "Gateway"
		assert.ErrorContains(t, entry.Validate(), "a Gateway")
	}
}

package websocket_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers/websocket"
)

// BenchmarkRules runs only this family. Compare each size with the next, and "unknown" with "none", which only parses.
func BenchmarkRules(b *testing.B) {
	const chart = `---
{apiVersion: v1, kind: Service, metadata: {name: s%[1]d}, spec: {selector: {app: a%[1]d}, ports: [{name: a, port: 80}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: p%[1]d, labels: {app: a%[1]d}}, spec: {volumes: [{name: v, configMap: {name: conf}}],
  containers: [{name: c, image: "%[2]s", args: [-c, /conf/main], volumeMounts: [{name: v, mountPath: /conf}]}]}}
`
	const conf = "{apiVersion: v1, kind: ConfigMap, metadata: {name: conf}, data: {main: 'websocket {port: 8080, no_tls: true}'}}\n"
	for _, name := range []string{"none", "unknown", "nats", "declared"} {
		for _, size := range []int{200, 2000} {
			var input strings.Builder
			input.WriteString(conf)
			for i := range size {
				image := fmt.Sprintf("example.com/app-%d", i)
				if name == "nats" {
					image = "nats"
				}
				fmt.Fprintf(&input, chart, i, image)
			}
			var declarations []websocket.Declaration
			if name == "declared" {
				declarations = []websocket.Declaration{{Port: "8080"}}
			}
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					file, err := manifest.Open("input.yaml", []byte(input.String()))
					require.NoError(b, err)
					var e engine.Engine
					if name != "none" {
						e.Rules = websocket.Rules(declarations, nil, nil)
					}
					_, err = e.Run(b.Context(), source.Of(file))
					require.NoError(b, err)
				}
			})
		}
	}
}

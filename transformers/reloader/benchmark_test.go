package reloader_test

import (
	"fmt"
	"testing"

	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/transformers"
	"github.com/chartmend/chartmend/transformers/reloader"
)

// N workloads share a ConfigMap of N keys. Ten times the size should take about ten times as long.
func BenchmarkASharedConfigMap(b *testing.B) {
	for _, image := range []string{"shop", "nginx"} {
		for _, n := range []int{100, 1000} {
			input := []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shared}\ndata:\n")
			for i := range n {
				input = fmt.Appendf(input, "  site-%d.conf: server { listen 8080; }\n", i)
			}
			for i := range n {
				input = fmt.Appendf(input, `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web-%[1]d}
spec:
  selector: {matchLabels: {app: web-%[1]d}}
  template:
    metadata:
      labels: {app: web-%[1]d}
    spec:
      volumes:
        - {name: shared, configMap: {name: shared}}
      containers:
        - name: app
          image: %[2]s:1.28
          volumeMounts:
            - {name: shared, mountPath: /etc/nginx/conf.d}
`, i, image)
			}
			b.Run(fmt.Sprint(image, "/", n), func(b *testing.B) {
				for b.Loop() {
					ruletest.Fix(b, input, transformers.Config{Reload: reloader.Config{Auto: true, Roll: true}})
				}
			})
		}
	}
}

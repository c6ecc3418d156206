package validation

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

func BenchmarkAValidDeployment(b *testing.B) {
	file, err := manifest.Parse("shop.yaml", []byte(`apiVersion: apps/v1
kind: Deployment
metadata: {name: shop, labels: {app: shop}}
spec:
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      containers:
      - name: shop
        image: shop:1
        env: [{name: A, value: a}, {name: B, value: b}]
        ports: [{name: http, containerPort: 8080}]
        readinessProbe: {httpGet: {port: http}}
        volumeMounts: [{name: cache, mountPath: /cache}]
      volumes: [{name: cache, emptyDir: {}}]
`))
	require.NoError(b, err)
	o := file.Objects()[0]
	require.Empty(b, check(o, false, source.Delivery{}))
	b.ReportAllocs()
	for b.Loop() {
		check(o, false, source.Delivery{})
	}
}

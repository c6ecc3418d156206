package kube

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// ParseQuantity reads the likes of 500m, 1.5Gi and 1e3 as the API server does.
func ParseQuantity(s string) (float64, bool) {
	s = strings.TrimSpace(s)
	// apimachinery works a number out in full, which for 1e-999999999 takes minutes.
	if at := strings.LastIndexAny(s, "eE"); at >= 0 && len(s)-at > len("e-999") || len(s) > 1000 {
		n, err := strconv.ParseFloat(s, 64)
		return n, err == nil
	}
	quantity, err := resource.ParseQuantity(s)
	return quantity.AsApproximateFloat64(), err == nil
}

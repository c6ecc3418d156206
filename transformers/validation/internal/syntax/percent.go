package syntax

import (
	"strconv"
	"strings"
)

// ParsePercent reads the likes of 25%.
func ParsePercent(s string) (int, bool) {
	number, ok := strings.CutSuffix(s, "%")
	n, err := strconv.Atoi(number)
	return n, ok && err == nil && strings.Trim(number, digits) == ""
}

package drift_test

import (
	"testing"

	"github.com/chartmend/chartmend/internal/rule/ruletest"
)

func TestFixtures(t *testing.T) { ruletest.Run(t, "testdata") }

package schema_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

// Flux 2.8 requires these fields, and newer controllers or the schema alone do not. So removing a null there is not the whole repair.
var optionalInTheTable = []string{
	"HelmRelease.spec.chart", "HelmRelease.spec.chart.spec.chart", "HelmRelease.spec.chart.spec.sourceRef",
	"OCIRepository.spec.interval", "OCIRepository.spec.url", "Receiver.spec.secretRef",
}

// The server has Flux's CRDs, and chartmend only its table.
func TestDamagedFluxObjectsGetTheServersVerdict(t *testing.T) {
	installed := rig.Command(t, "flux", "install", "--export", "--components-extra=image-reflector-controller,image-automation-controller").Output()
	for _, document := range separator.Split(installed, -1) {
		if field(kindLine, document) == "CustomResourceDefinition" {
			_, err := rig.APIServer(t).Apply(t, document)
			require.NoError(t, err)
		}
	}
	valid := rig.Read(t, "testdata", "flux.yaml")
	_, err := rig.APIServer(t).DryRun(t, valid)
	require.NoError(t, err)
	assert.Zero(t, rig.Chartmend(t, "check", "--fail-on", "warning").Stdin(valid).Run().Code)

	var trials []*trial
	r := rand.New(rand.NewPCG(23, 1))
	for _, object := range rig.Parse(t, valid) {
		for _, s := range sitesOf(object) {
			for _, b := range blind {
				if !strings.Contains(s.path, ".spec.") || b.name == "null" && slices.Contains(optionalInTheTable, s.path) || !*all && r.IntN(8) > 0 {
					continue
				}
				if text, ok := s.damaged(b.harm); ok {
					trials = append(trials, &trial{label: s.path + " " + b.name, input: text})
				}
			}
		}
	}
	fix(t, trials, "")
	ask(t, trials)
	n := compare(t, trials)
	t.Log(n)
	assert.GreaterOrEqual(t, n.reported*100, n.refused*95)
}

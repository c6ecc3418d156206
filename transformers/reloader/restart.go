package reloader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// restart rolls the pod on a change to any frozen config that we can hash and that
// no checksum of the chart's covers. The reason, if any, is why the app does not reload.
func (j job) restart(d *podPlan, all usage, at manifest.Value, reason string) {
	rolled := d.hashFrozen(all, d.chartChecksums(all))
	if d.checksum != "" || d.marked {
		j.fix(d, at, cmp.Or(reason, "a change to the config does not restart the pods"))
	}
	if len(rolled.assumed) > 0 {
		j.Report(rule.Finding{
			Severity: rule.Info, At: d.annotations(),
			Message: fmt.Sprintf("the chart's %s is assumed to cover %s", enumerate(rolled.by), enumerate(rolled.assumed)),
			Remedy:  fmt.Sprintf("if it misses one, annotate the workload with %s: %s", requestAnnotation, StrategyRestart),
		})
	}
	if d.checksum != "" {
		return
	}
	var clauses []string
	if reason != "" {
		clauses = append(clauses, reason)
	}
	if len(rolled.by) > 0 && (reason != "" || j.named() || len(d.unhashed) > 0) {
		clauses = append(clauses, "the chart already restarts the pods through "+enumerate(rolled.by))
	}
	if len(d.unhashed) > 0 {
		clauses = append(clauses, "without reload.hashSecrets, no checksum covers "+enumerate(d.unhashed))
	}
	switch reason = strings.Join(clauses, "; "); {
	case j.named() && len(rolled.by) == 0 && len(d.unhashed) > 0:
		j.decline(at, reason, "set it, or remove the request")
	case j.named() && len(rolled.by) == 0 && !slices.ContainsFunc(all.uses, func(u use) bool { return generated(u.Source) }):
		j.decline(at, "the pod uses no ConfigMap or Secret in the input, so there is nothing to hash", "add its config to the input, or remove the request")
	case reason != "":
		j.leave(at, reason, "")
	}
}

package ingressnginx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// openedAnnotation lists the ports that we opened, as in "2222/TCP,53/UDP". Their
// backends follow the config, whereas any other port belongs to someone else.
const openedAnnotation = "chartmend.dev/open-ports"

const openPortID = "open-port"

func openPort(entries []OpenPort) rule.Rule {
	return rule.Rule{ID: openPortID, Phase: rule.Request, Serial: true, Run: func(p *rule.Pass) {
		var controllers []*manifest.Object
		asked := map[*manifest.Object][]opening{}
		for i, entry := range entries {
			setting := fmt.Sprintf("openPorts[%d]", i)
			if err := entry.Validate(); err != nil {
				p.Refuse(setting, manifest.Value{}, err.Error(), "correct the entry")
				continue
			}
			what, accept := "ingress-nginx controller or HelmRelease", isController
			if entry.onGateway() {
				what, accept = "Gateway of the Gateway API", isGateway
			}
			for _, o := range p.Targets(setting+".target", entry.Target, what, accept) {
				request := opening{OpenPort: entry, pass: p, setting: setting, controller: o}
				if request.agreesWith(asked[o]) {
					request.open()
				}
				if asked[o] = append(asked[o], request); len(asked[o]) == 1 {
					controllers = append(controllers, o)
				}
			}
		}
		for _, o := range controllers {
			reportAbandoned(p, o, asked[o])
		}
	}}
}

func isController(o *manifest.Object) bool {
	_, inflated := asController(o)
	return inflated || isIngressRelease(o)
}

// An opening is one entry's request of one controller.
type opening struct {
	OpenPort
	pass       *rule.Pass
	setting    string
	controller *manifest.Object
}

// A refusal is why a request cannot be met.
type refusal struct {
	at             manifest.Value
	reason, remedy string
}

func refuse(at manifest.Value, remedy, format string, args ...any) *refusal {
	return &refusal{at, fmt.Sprintf(format, args...), remedy}
}

const chooseAnother = "choose another port"

func (o opening) takenBy(at manifest.Value, holder string) *refusal {
	return refuse(at, chooseAnother+", or free this one", "port %s is taken by %s", o.socket(), holder)
}

func (o opening) fail(r *refusal) { o.pass.Refuse(o.setting, r.at, r.reason, r.remedy) }

// agreesWith fails the request if it contradicts an earlier one of the same controller.
func (o opening) agreesWith(earlier []opening) bool {
	at := o.controller.Get("metadata", "name")
	for _, other := range earlier {
		switch {
		case other.socket() == o.socket() && other.Backend != o.Backend:
			o.fail(refuse(at, chooseAnother, "%s takes port %s for %q", other.setting, o.socket(), other.Backend))
		case other.Replicas != 0 && o.Replicas != 0 && other.Replicas != o.Replicas:
			o.fail(refuse(at, "set replicas in one entry", "it asks for %d replicas, and %s for %d", o.Replicas, other.setting, other.Replicas))
		default:
			continue
		}
		return false
	}
	return true
}

// An edge is what takes the port: a Gateway, or ingress-nginx, inflated or as a HelmRelease.
type edge interface {
	// wire returns the edits that open the port, and names the places for the user.
	wire(o opening) (edits []manifest.Edit, places []string, r *refusal)

	// scale meets the entry's replicas and keepCapacity.
	scale(o opening)
}

func (o opening) open() {
	var e edge = helmRelease{o.controller}
	if c, ok := asController(o.controller); ok {
		e = c
	} else if isGateway(o.controller) {
		e = gateway{o.controller}
	}
	edits, places, r := e.wire(o)
	if r != nil {
		o.fail(r)
		return
	}
	message := fmt.Sprintf("%s asks for %s", o.setting, o.socket())
	if o.Backend != "" {
		message += " to lead to " + o.Backend
	}
	if len(edits) > 0 {
		o.pass.Report(rule.Finding{
			Severity: rule.Info, Requested: true, At: o.controller.Get("spec"),
			Message: message,
			Remedy:  "open it in " + strings.Join(places, ", "),
			Fix:     edits,
		})
	}
	e.scale(o)
}

// key is "tcp" or "udp", as in the chart's values and the controller's flags.
func (o opening) key() string { return strings.ToLower(o.socket().Protocol) }

// portName is the name that the chart gives the port.
func (o opening) portName() string { return fmt.Sprintf("%d-%s", o.Port, o.key()) }

func openedOn(controller *manifest.Object) []string {
	return strings.FieldsFunc(controller.Annotation(openedAnnotation), func(r rune) bool { return r == ',' || r == ' ' })
}

// claim checks that the port's entry in the controller's table is free, ours, or
// the wanted one already. It returns the edit that marks a free one as ours.
func (o opening) claim(entry manifest.Value, b backend) ([]manifest.Edit, *refusal) {
	switch {
	case slices.Contains(openedOn(o.controller), o.socket().String()), entry.Str() == b.String():
		return nil, nil
	case entry.Exists():
		return nil, o.takenBy(entry, entry.Str())
	}
	return o.markOpened(), nil
}

func (o opening) markOpened() []manifest.Edit {
	opened := kube.Distinct(append(openedOn(o.controller), o.socket().String()))
	return []manifest.Edit{o.controller.Get("metadata", "annotations", openedAnnotation).Set(strings.Join(opened, ","))}
}

// reportAbandoned warns of ports that we opened for entries that are gone. It
// closes none: a base and its overlay may each have a config of their own.
func reportAbandoned(p *rule.Pass, controller *manifest.Object, asked []opening) {
	closing := "render the chart afresh"
	if isGateway(controller) {
		closing = "remove its listener, route and grant"
	}
	for _, port := range openedOn(controller) {
		if !slices.ContainsFunc(asked, func(o opening) bool { return o.socket().String() == port }) {
			p.Report(rule.Finding{
				Severity: rule.Warning,
				At:       controller.Get("metadata", "annotations", openedAnnotation),
				Message:  fmt.Sprintf("an earlier run opened %s, which this config does not ask for; it stays open", port),
				Remedy:   closing + " to close it, or take it out of this annotation to keep it",
			})
		}
	}
}

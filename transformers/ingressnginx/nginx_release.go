package ingressnginx

import (
	"cmp"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/capacity"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A helmRelease is Flux's order to install ingress-nginx, whose chart wires a port from its values.
type helmRelease struct{ *manifest.Object }

// isIngressRelease allows for forks of the chart, and passes over what is plainly another.
func isIngressRelease(o *manifest.Object) bool {
	if kube.KindOf(o) != (kube.Kind{Group: "helm.toolkit.fluxcd.io", Name: "HelmRelease"}) {
		return false
	}
	h := helmRelease{o}
	chart := h.chart()
	return chart == "" || strings.Contains(chart, "ingress") || strings.Contains(chart, "${") ||
		h.values().Has("tcp") || h.values().Has("udp") || h.values().Get("controller", "service").Has("extraPorts")
}

func (h helmRelease) chart() string          { return h.Get("spec", "chart", "spec", "chart").Str() }
func (h helmRelease) values() manifest.Value { return h.Get("spec", "values") }

// isBitnami goes by the chart's name or, for one that a chartRef names, by a key that only Bitnami's has.
func (h helmRelease) isBitnami() bool {
	return h.chart() == "nginx-ingress-controller" || h.chart() == "" && h.values().Has("containerPorts")
}

// flag returns what the chart makes of its values for one of the controller's flags, or "".
func (h helmRelease) flag(name string) string {
	value := h.settings().Get("extraArgs", name).Str()
	if !h.isBitnami() {
		return value
	}
	for _, l := range listeners {
		if l.flag == name && l.key != "" {
			value = cmp.Or(value, h.values().Get("containerPorts", l.key).Str())
		}
	}
	return cmp.Or(value, map[string]string{"http-port": "8080", "https-port": "8443"}[name])
}

// settings returns the controller's values, which Bitnami's chart keeps at the top.
func (h helmRelease) settings() manifest.Value {
	if h.isBitnami() {
		return h.values()
	}
	return h.values().Get("controller")
}

func (h helmRelease) wire(o opening) ([]manifest.Edit, []string, *refusal) {
	if r := h.checkFree(o); r != nil {
		return nil, nil, r
	}
	var edits []manifest.Edit
	var places []string
	if o.Backend != "" {
		b, serviceEdits, r := o.backend()
		entry := h.values().Get(o.key(), strconv.Itoa(o.Port))
		mark, taken := o.claim(entry, b)
		if r = cmp.Or(r, taken, h.checkOverride(entry), h.checkValuesFiles(o, entry, b)); r != nil {
			return nil, nil, r
		}
		edits, places = append(append(edits, mark...), entry.Set(b.String())), append(places, entry.Parent().Path().String())
		if serviceEdits != nil && h.Get("spec").Has("kubeConfig") {
			return nil, nil, refuse(h.Get("spec", "kubeConfig"), "add an ExternalName Service there, and name it as the backend",
				"the release goes to another cluster than the Service for %s would", b.host)
		}
		if serviceEdits != nil {
			edits, places = append(edits, serviceEdits...), append(places, "the ExternalName Service "+b.service)
		}
	}
	if o.ExtraPorts {
		entry := h.values().Get("controller", "service", "extraPorts", o.key(), strconv.Itoa(o.Port))
		if r := h.checkOverride(entry); r != nil {
			return nil, nil, r
		}
		if !entry.Exists() {
			edits = append(edits, entry.Set(o.Port))
		} else if entry.Str() != entry.Key() {
			return nil, nil, o.takenBy(entry, "extraPorts, which sends it to "+entry.Str())
		}
		if held := h.values().Get(o.key(), entry.Key()); o.Backend == "" && held.Exists() {
			return nil, nil, o.takenBy(held, held.Str())
		}
		places = append(places, entry.Parent().Path().String())
	}
	if edits == nil {
		edits = []manifest.Edit{h.values().Require()} // a fix that changes nothing drops the finding
	}
	return edits, places, nil
}

// checkFree refuses the ports that the chart uses, by its inline values and its defaults.
func (h helmRelease) checkFree(o opening) *refusal {
	settings := h.settings()
	number := func(v manifest.Value, fallback int) int { return cmp.Or(kube.PortRef{Value: v}.Number(), fallback) }
	webhook := number(settings.Get("admissionWebhooks", "port"), 8443)
	if settings.Get("admissionWebhooks", "enabled").Equal(false) || h.isBitnami() {
		webhook = 0
	}
	if r := o.checkReserved(h.flag, webhook); r != nil {
		return r
	}
	web := settings.Get("service", "ports")
	if o.socket().Protocol == kube.TCP && (o.Port == number(web.Get("http"), 80) || o.Port == number(web.Get("https"), 443)) {
		return o.takenBy(web, "the controller's Service, for HTTP or HTTPS")
	}
	extra := h.values().Get("controller", "service", "extraPorts", o.key(), strconv.Itoa(o.Port))
	if extra.Exists() && !o.ExtraPorts {
		return o.takenBy(extra, "controller.service.extraPorts")
	}
	return nil
}

// checkOverride refuses to write a value that a valuesFrom entry's targetPath replaces.
func (h helmRelease) checkOverride(value manifest.Value) *refusal {
	var keys []string
	for _, step := range value.Path()[len(h.values().Path()):] {
		keys = append(keys, step.Key)
	}
	for _, source := range h.Get("spec", "valuesFrom").Items() {
		if at := source.Get("targetPath"); at.Str() != "" && strings.HasPrefix(strings.Join(keys, ".")+".", at.Str()+".") {
			return refuse(at, "remove that valuesFrom entry, or make the change in its source",
				"%s is set from %s %s, which beats spec.values", at.Str(), source.Get("kind").Str(), source.Get("name").Str())
		}
	}
	return nil
}

// checkValuesFiles refuses a port that a values file in a ConfigMap gives to
// another backend. Our inline value would silently win.
func (h helmRelease) checkValuesFiles(o opening, entry manifest.Value, b backend) *refusal {
	if entry.Exists() {
		return nil
	}
	for _, source := range h.Get("spec", "valuesFrom").Items() {
		configMap := o.pass.Find(kube.ConfigMapKind, h.Namespace, source.Get("name").Str())
		if configMap == nil || source.Get("kind").Str() != "ConfigMap" || source.Has("targetPath") {
			continue
		}
		file := configMap.Get("data", cmp.Or(source.Get("valuesKey").Str(), "values.yaml"))
		var tables struct {
			TCP map[string]string `json:"tcp"`
			UDP map[string]string `json:"udp"`
		}
		_ = yaml.Unmarshal([]byte(file.Str()), &tables) // what cannot be read holds no port that we know of
		table := tables.TCP
		if o.socket().Protocol == kube.UDP {
			table = tables.UDP
		}
		if held := table[entry.Key()]; held != "" && held != b.String() {
			return o.takenBy(file, held+", in ConfigMap "+configMap.Name)
		}
	}
	return nil
}

func (h helmRelease) scale(o opening) {
	settings := h.settings()
	if kind := settings.Get("kind"); kind.Str() == "DaemonSet" && (o.Replicas > 0 || o.KeepCapacity) {
		capacity.Refuse(o.pass, o.setting, kind)
		return
	}
	fields := capacity.Fields{Replicas: settings.Get("replicaCount"), Strategy: settings.Get("updateStrategy")}
	if settings.Get("autoscaling", "enabled").IsTrue() || settings.Get("keda", "enabled").IsTrue() {
		fields.Autoscaler = "the chart's autoscaler"
	}
	request := capacity.Request{Replicas: o.Replicas, KeepCapacity: o.KeepCapacity}
	for _, f := range request.Findings(fields, o.setting) {
		if r := h.checkOverride(f.At); r != nil {
			o.fail(r)
		} else {
			o.pass.Report(f)
		}
	}
}

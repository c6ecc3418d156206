package ingressnginx

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/chartmend/chartmend/internal/capacity"
	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// A controller is the container that runs ingress-nginx in an inflated chart.
type controller struct{ kube.Container }

func asController(o *manifest.Object) (controller, bool) {
	const program = "nginx-ingress-controller"
	w, ok := kube.AsWorkload(o)
	if !ok {
		return controller{}, false
	}
	for _, c := range w.Containers() {
		runs := slices.ContainsFunc(c.CommandLine(), func(word string) bool {
			return path.Base(word) == program || strings.HasPrefix(word, "--controller-class=k8s.io/")
		})
		if runs || strings.Contains(c.Image(), "/"+program) || strings.Contains(c.Image(), "ingress-nginx/controller") {
			return controller{c}, true
		}
	}
	return controller{}, false
}

func (c controller) flag(name string) string {
	return container.Flags(c.CommandLine()).Value("--" + name)
}

// ownNamespace is how the controller's flags name the namespace that it runs in.
const ownNamespace = "$(POD_NAMESPACE)"

// A wiring gathers the edits of one opening, place by place.
type wiring struct {
	opening
	container controller
	edits     []manifest.Edit
	places    []string

	// target is how a Service refers to the container port.
	target kube.PortID
}

func (w *wiring) add(place string, edits ...manifest.Edit) {
	w.places, w.edits = append(w.places, place), append(w.edits, edits...)
}

func (c controller) wire(o opening) ([]manifest.Edit, []string, *refusal) {
	w := &wiring{opening: o, container: c}
	for _, step := range []func() *refusal{w.check, w.table, w.containerPort, w.services} {
		if r := step(); r != nil {
			return nil, nil, r
		}
	}
	w.policies()
	if slices.ContainsFunc(c.Ports(), func(p kube.ContainerPort) bool { return p.Number() == o.Port && p.Protocol() != o.socket().Protocol }) {
		w.places[len(w.places)-1] += " (apply server-side, or one protocol is dropped)"
	}
	return w.edits, w.places, nil
}

func (c controller) scale(o opening) {
	capacity.Request{Replicas: o.Replicas, KeepCapacity: o.KeepCapacity}.Apply(o.pass, c.Workload, o.setting)
}

func (w *wiring) check() *refusal {
	c := w.container
	if w.ExtraPorts {
		return refuse(c.Workload.Get("kind"), "remove extraPorts from the entry", "extraPorts is a chart value, so it needs a HelmRelease")
	}
	if words := c.CommandLine(); len(words) == 0 || container.IsShell(words[0]) {
		return refuse(c.Get("args"), "give the controller its flags as args", "the controller's flags are in its image or in a shell script, where they cannot be read or added to")
	}
	address := c.flag("validating-webhook")
	webhook, _ := strconv.Atoi(address[strings.LastIndexByte(address, ':')+1:])
	return w.checkReserved(c.flag, webhook)
}

// table enters the backend in the tcp or udp ConfigMap, and makes the controller read it.
func (w *wiring) table() *refusal {
	c, workload := w.container, w.container.Workload
	b, serviceEdits, r := w.backend()
	if r != nil {
		return r
	}
	watched := strings.ReplaceAll(c.flag("watch-namespace"), ownNamespace, workload.Namespace)
	if kube.DNSLabel.Valid(watched) && watched != b.namespace {
		return refuse(c.Get("args"), "use a backend in that namespace, or widen the controller's scope", "the controller sees only the Services of namespace %s (--watch-namespace)", watched)
	}

	flag := w.key() + "-services-configmap"
	given := c.flag(flag)
	ref := cmp.Or(given, w.defaultTable())
	namespace, name, _ := strings.Cut(strings.ReplaceAll(ref, ownNamespace, workload.Namespace), "/")
	configMap := w.pass.Find(kube.ConfigMapKind, namespace, name)
	switch {
	case strings.HasPrefix(ref, "/"):
		return refuse(c.Get("env"), "set the workload's namespace", "--%s needs a namespace, and the container has no POD_NAMESPACE", flag)
	case configMap == nil && given != "":
		return refuse(c.Get("args"), "add that ConfigMap to the input", "--%s names %s, which is not in the input and may hold other ports", flag, given)
	}

	key := strconv.Itoa(w.Port)
	var entry manifest.Value
	if configMap != nil {
		entry = configMap.Get("data", key)
		w.add("ConfigMap "+name, entry.Set(b.String()))
	} else {
		meta := kube.ObjectMeta{Name: name, Namespace: workload.Namespace, Labels: workload.Get("metadata", "labels")}
		table := kube.ObjectSpec{APIVersion: "v1", Kind: "ConfigMap", Metadata: meta, Data: map[string]string{key: b.String()}}
		w.add("a new ConfigMap "+name, workload.AddBeside(table))
	}
	mark, r := w.claim(entry, b)
	w.edits = append(w.edits, mark...)
	if given == "" {
		w.add("the flag --"+flag, c.Get("args").Append("--"+flag+"="+ref))
	}
	if serviceEdits != nil {
		w.add("the ExternalName Service "+b.service, serviceEdits...)
	}
	return r
}

// defaultTable returns the namespace/name that the chart would give the ConfigMap.
// Upstream's workload has the suffix -controller; in Bitnami's that is part of the chart's name.
func (w *wiring) defaultTable() string {
	workload := w.container.Workload
	name, namespace := workload.Name, workload.Namespace
	if !strings.HasSuffix(workload.Label("app.kubernetes.io/name"), "-controller") {
		name = strings.TrimSuffix(name, "-controller")
	}
	if _, ok := kube.Named(w.container.Get("env"), "POD_NAMESPACE"); ok {
		namespace = ownNamespace
	}
	return namespace + "/" + name + "-" + w.key()
}

func (w *wiring) containerPort() *refusal {
	c, all := w.container, w.container.Workload.Ports()
	ports := all.Of(w.socket().Protocol)
	if port, ok := ports.Numbered(w.Port); ok {
		if port.Container.Name() != c.Name() {
			return w.takenBy(port.Value, "container "+port.Container.Name())
		}
		w.target = ports.ID(port)
		return nil
	}
	added := kube.ContainerPortSpec{Name: kube.PortName.Free(all.HasName, w.portName()), ContainerPort: w.Port, Protocol: w.socket().Protocol}
	if slices.ContainsFunc(c.Ports(), func(p kube.ContainerPort) bool { return p.Has("hostPort") && w.isWeb(p.Number()) }) {
		added.HostPort = w.Port
		for _, port := range ports {
			if port.Get("hostPort").Equal(w.Port) {
				return w.takenBy(port.Value, "the hostPort of "+kube.Describe(port))
			}
		}
	}
	w.target = kube.PortID{Name: added.Name, Number: w.Port, Protocol: added.Protocol}
	w.add("the container's ports", c.Get("ports").Append(added))
	return nil
}

// isWeb reports whether the controller serves HTTP or HTTPS on a port. What
// carries those is the way in for clients; the webhook's and the metrics' is not.
func (w *wiring) isWeb(number int) bool {
	f := flags(w.container.flag)
	return number == f.port("http-port") || number == f.port("https-port")
}

func (w *wiring) services() *refusal {
	workload, reachable := w.container.Workload, false
	for _, s := range w.pass.ServicesOf(workload) {
		if !slices.ContainsFunc(s.Ports(), func(p kube.ServicePort) bool { return w.isWeb(p.Reaches(workload)) }) {
			continue
		}
		if r := w.servicePort(s); r != nil {
			return r
		}
		reachable = true
	}
	onHost := slices.ContainsFunc(w.container.Ports(), func(p kube.ContainerPort) bool { return p.Has("hostPort") })
	if !reachable && !onHost && !workload.PodSpec().Get("hostNetwork").IsTrue() {
		w.warn(workload.Get("spec"), "add the port to the Service that clients use", "no Service in the input leads to the controller's HTTP or HTTPS port")
	}
	return nil
}

func (w *wiring) servicePort(s kube.Service) *refusal {
	port, taken := s.PortOn(w.Port, w.socket().Protocol)
	if !taken {
		w.add("Service "+s.Name, s.AddPort(kube.ServicePortSpec{Name: w.portName(), Port: w.Port, Protocol: w.socket().Protocol, TargetPort: w.target.Ref()})...)
	} else if port.Reaches(w.container.Workload) != w.Port && port.Target().Str() != w.target.Name {
		return w.takenBy(port.Value, fmt.Sprintf("%s, where it leads to %s", s, port.Target().Str()))
	}
	return nil
}

// policies admits to the port whoever may reach HTTP or HTTPS, and nobody else.
func (w *wiring) policies() {
	workload, f := w.container.Workload, flags(w.container.flag)
	policies, admitted := w.pass.PoliciesOf(workload), false
	for _, n := range policies {
		edits, ok := w.pass.ExtendPolicy(n, workload, w.target, f.port("http-port"), f.port("https-port"))
		if admitted = admitted || ok; edits != nil {
			w.add("NetworkPolicy "+n.Name, edits...)
		}
	}
	if len(policies) > 0 && !admitted {
		w.warn(policies[0].Get("spec", "ingress"), "admit the port in a NetworkPolicy", "no rule admits HTTP or HTTPS to the controller, so there is none to extend")
	}
}

func (w *wiring) warn(at manifest.Value, remedy, reason string) {
	w.pass.ReportMissing(w.controller.Namespace, rule.Finding{
		Severity: rule.Warning, At: at,
		Message: fmt.Sprintf("%s opens %s, but %s", w.setting, w.socket(), reason),
		Remedy:  remedy,
	})
}

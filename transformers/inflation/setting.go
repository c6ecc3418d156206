package inflation

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A setting remembers what a text is, which each of its hazards asks.
type setting struct {
	read, code bool
	assigned   map[string]bool
}

// isCode reports whether the text is in a language with a $ of its own: a script, a shell's
// command or a dashboard. A CRD's description counts too, since nobody substitutes into it.
func (t text) isCode() bool {
	if !t.read {
		o := t.at.Object()
		t.read, t.code = true, o.IsCRD() && t.at.Key() == "description" || strings.HasSuffix(o.Kind, "Dashboard") ||
			!t.isKey && (isScript(t.at.Key(), t.value) || isDashboard(t.value) || inShellCommand(t.at))
	}
	return t.code
}

func isScript(name, text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "#!") ||
		slices.Contains([]string{".sh", ".bash", ".ps1", ".py", ".pl", ".rb", ".lua", ".groovy"}, path.Ext(name))
}

func isDashboard(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && (strings.Contains(text, `"panels"`) || strings.Contains(text, `"templating"`))
}

// inShellCommand reports whether v is a word of a command line that starts a shell. No other
// program is sure to read ${NAME}, and an argument is a common place for a variable of Flux's.
func inShellCommand(v manifest.Value) bool {
	const launcherWords = 4 // as in tini -g -- sh
	list := v.Parent()
	if list.Type() != manifest.List || list.Key() != "command" && list.Key() != "args" {
		return false
	}
	for i := range launcherWords {
		if container.IsShell(list.Parent().Get("command").Index(i).Str()) || container.IsShell(list.Index(i).Str()) {
			return true
		}
	}
	return false
}

var assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[ \t]*(?:export |local )?(\w+)=(.*)`) })

// assigns reports whether a line of the text gives the variable a value of its own.
func (t text) assigns(name string) bool {
	if t.assigned == nil {
		t.assigned = map[string]bool{}
		for _, match := range assignment().FindAllStringSubmatch(t.value, -1) {
			t.assigned[match[1]] = t.assigned[match[1]] || !passesOn(match[1], match[2])
		}
	}
	return t.assigned[name]
}

// passesOn is true of DOMAIN=${DOMAIN}, which is how people hand a variable of Flux's to an app.
func passesOn(name, value string) bool { return strings.Contains(value, "${"+name) }

// onlyFluxFills reports whether the text is in a field that Kubernetes reads as it is, and that cannot hold a $.
func onlyFluxFills(t text) bool {
	o, steps := t.at.Object(), slices.DeleteFunc(t.at.Path(), manifest.Step.IsIndex)
	if t.isKey || len(steps) < 2 {
		return false
	}
	parent, key := steps[len(steps)-2].Key, steps[len(steps)-1].Key
	switch {
	case steps[0].Key == "metadata":
		return parent == "labels" || len(steps) == 2 && (key == "name" || key == "namespace")
	case steps[0].Key != "spec", kube.IsCustom(o) && !kube.IsRoute(o) && o.Kind != "Gateway" && o.Kind != "Certificate":
		return false
	}
	return parent == "limits" || parent == "requests" || slices.Contains([]string{
		"replicas", "minReplicas", "maxReplicas", "image", "host", "hosts", "hostname", "hostnames", "dnsNames", "externalName",
		"port", "containerPort", "targetPort", "loadBalancerIP", "storageClassName", "ingressClassName", "schedule", "timeZone",
	}, key)
}

// podVariables knows the environment of each workload, and the workloads that mount each ConfigMap and Secret.
type podVariables struct {
	index *kube.Index
	of    map[*manifest.Object]*environment
}

type environment struct {
	names   map[string]bool
	sources map[*container.Source]bool // of envFrom
}

// define reports whether a workload, or one that mounts the object, sets the variable for its containers.
func (v *podVariables) define(o *manifest.Object, name string) bool {
	if v.of == nil {
		v.read()
	}
	env := v.of[o]
	if env == nil {
		return false
	}
	for source := range env.sources {
		if source.Has(name) && !passesOn(name, source.Field(name).Str()) {
			return true
		}
	}
	return env.names[name]
}

func (v *podVariables) read() {
	v.of = map[*manifest.Object]*environment{}
	reader := container.NewReader(v.index)
	for _, w := range v.index.Workloads() {
		users := []*manifest.Object{w.Object}
		for _, volume := range w.PodSpec().Get("volumes").Items() {
			for _, source := range reader.SourcesOf(w.Namespace, volume) {
				users = append(users, source.Object)
			}
		}
		for _, o := range users {
			if v.of[o] == nil {
				v.of[o] = &environment{map[string]bool{}, map[*container.Source]bool{}}
			}
			for _, c := range slices.Concat(w.InitContainers(), w.Containers()) {
				v.of[o].add(reader.Read(c))
			}
		}
	}
}

func (e *environment) add(c container.Container) {
	for _, entry := range c.Get("env").All {
		if name := entry.Get("name").Str(); !passesOn(name, entry.Get("value").Str()) {
			e.names[name] = true
		}
	}
	for _, source := range c.Env().Sources() {
		e.sources[source] = true
	}
}

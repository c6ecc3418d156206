package reloader

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/transformers/reloader/internal/setup"
)

// An otherReloader is somebody else's means of reloading or rolling a pod.
type otherReloader struct {
	name     string          // "" if there is none
	sidecars []*podContainer // none if a controller rolls the pod
}

func (d *podPlan) otherReloader(known map[string]app) otherReloader {
	for _, annotations := range []manifest.Value{d.Get("metadata", "annotations"), d.annotations()} {
		for key, value := range annotations.Fields() {
			if (strings.Contains(key, "reloader.stakater.com/") || key == "wave.pusher.com/update-on-config-change") && value.Str() != "false" {
				return otherReloader{name: "annotation " + key}
			}
		}
	}
	var other otherReloader
	running := d.running()
	for _, m := range running {
		if _, isApp := known[m.Name()]; !isApp && len(running) > 1 && m.isReloader() {
			other.name, other.sidecars = cmp.Or(other.name, "container "+m.Name()), append(other.sidecars, m)
		}
	}
	return other
}

func (m *podContainer) isReloader() bool {
	image := path.Base(container.ParseImage(m.Image()).Repository)
	words := strings.FieldsFunc(image+"-"+m.Name(), func(r rune) bool { return r == '-' || r == '_' })
	return slices.Contains(words, "reload") || slices.Contains(words, "reloader") || strings.HasSuffix(image, "k8s-sidecar") ||
		slices.ContainsFunc(m.args, func(arg string) bool { return strings.HasPrefix(arg, "--reloader.") }) // Thanos's sidecar
}

// besideReloader adds no second reloader. It checks the first, and under roll hashes what that cannot see.
func (j job) besideReloader(d *podPlan, other otherReloader, known map[string]app, wanted bool) {
	all := d.usage()
	reason := "the workload already has a reloader: " + other.name
	if j.named() {
		j.decline(d.Pod(), reason, "remove that reloader, or this request")
		return
	}
	faulty := false
	for _, sidecar := range other.sidecars {
		if f, ok := j.fresh().checkReloader(sidecar.Name(), other, known); ok && !d.rollOnly {
			j.Report(f)
			faulty = true
		}
	}
	if len(other.sidecars) > 0 && (d.cfg.Roll || d.marked) {
		j.restart(d, all.watchedBy(other.sidecars), d.Pod(), "")
	}
	if !faulty && (wanted || all.inInput()) {
		j.Report(rule.Finding{Severity: rule.Info, At: d.Pod(), Message: "no reloader is added: " + reason})
	}
}

// watchedBy counts as live what reaches the pod through a mount that updates and that one of the sidecars has too.
func (all usage) watchedBy(sidecars []*podContainer) usage {
	watched := map[sourceKey]bool{}
	for _, u := range all.uses {
		watched[u.id()] = watched[u.id()] || u.updates && slices.Contains(sidecars, u.by)
	}
	all.uses = slices.DeleteFunc(slices.Clone(all.uses), func(u use) bool {
		return u.updates && (watched[u.id()] || watched[sourceKey{source: u.Source}])
	})
	return all
}

// checkReloader compares the URL that a sidecar posts to with the one that the app's flags give.
func (d *podPlan) checkReloader(name string, other otherReloader, known map[string]app) (rule.Finding, bool) {
	sidecar := d.containers[slices.IndexFunc(d.containers, func(m *podContainer) bool { return m.Name() == name })]
	word, have, ok := sidecar.postsTo()
	m, s := d.onlyPostedApp(known)
	if !ok || m == nil {
		return rule.Finding{}, false
	}
	address, err := s.URL(s.Reload.Post.Path)
	want, parseErr := url.Parse(address)
	if err != nil || parseErr != nil || !isLoopback(want.Hostname()) || !s.FlagsKnown() || !strings.HasSuffix(have.Path, s.Reload.Post.Path) {
		return rule.Finding{}, false
	}
	bystanders := slices.DeleteFunc(d.running(), func(c *podContainer) bool {
		return c == m || slices.ContainsFunc(other.sidecars, func(s *podContainer) bool { return s.Name() == c.Name() })
	})
	moved := portOf(have) != portOf(want)
	if moved && (s.MayListenOn(portOf(have)) || slices.ContainsFunc(bystanders, func(c *podContainer) bool { return c.mayListenOn(portOf(have)) })) {
		return rule.Finding{}, false // a proxy, perhaps
	}
	shown := have.Scheme + "://" + have.Host + have.EscapedPath() // without its credentials
	f := rule.Finding{Severity: rule.Error, At: sidecar.Value}
	switch {
	case have.Scheme != want.Scheme && want.Scheme == "https":
		f.Severity, f.Remedy = rule.Warning, "post to an https URL that the reloader can verify"
		f.Message = fmt.Sprintf("container %s posts to %s, but %s has TLS on port %d, so nothing reloads", name, shown, s.Title, portOf(want))
		return f, true
	case moved || have.Scheme != want.Scheme || have.EscapedPath() != want.EscapedPath():
		f.Message = fmt.Sprintf("container %s posts to %s, but by its flags %s reloads at %s", name, shown, s.Title, address)
		have.Scheme, have.Host, have.Path, have.RawPath = want.Scheme, net.JoinHostPort(have.Hostname(), want.Port()), want.Path, want.RawPath
		*word = (*word)[:strings.Index(*word, "http")] + have.String()
		d.step("post to %s://%s%s", have.Scheme, have.Host, have.EscapedPath())
	case len(s.Added) > 0:
		f.At, f.Message = m.Value, fmt.Sprintf("container %s posts to %s, which %s refuses without %s", name, shown, s.Title, s.Added[0])
	default:
		return f, false
	}
	if err := d.addFlags(m, s); err != nil {
		f.Severity, f.Remedy = rule.Warning, fmt.Sprintf("post to %s, and pass %s to container %s", address, strings.Join(s.Added, " "), m.Name())
		return f, true
	}
	if len(s.Added) > 0 && s.Reload.Note != "" {
		d.note(s.Reload.Note)
	}
	if moved {
		f.RestsOn = rule.AllPods
		if hostNetwork := d.PodSpec().Get("hostNetwork"); len(bystanders) > 0 || hostNetwork.IsTrue() || hostNetwork.Unknown() {
			f.Severity, f.Suggestion = rule.Warning, true // something else may answer on that port
		}
	}
	f.Message = d.withNotes(f.Message)
	f.Remedy, f.Fix = strings.Join(d.steps, "; "), slices.Concat(sidecar.syncStart(), m.syncStart())
	return f, true
}

// postsTo returns the argument that holds a reloader's only URL, if that is in the pod and holds no variable.
func (m *podContainer) postsTo() (word *string, address *url.URL, ok bool) {
	urls := container.Flags(slices.Concat(m.command, m.args)).Values("--webhook-url", "--reload-url")
	if len(urls) != 1 || strings.Contains(urls[0], "$") || container.Flags(m.args).Value("--reload-method") == "signal" {
		return nil, nil, false
	}
	address, err := url.Parse(urls[0])
	if err != nil || !strings.HasPrefix(urls[0], "http") || !isLoopback(address.Hostname()) {
		return nil, nil, false
	}
	for _, words := range [][]string{m.command, m.args} {
		if i := slices.IndexFunc(words, func(w string) bool { return w == urls[0] || strings.HasSuffix(w, "-url="+urls[0]) }); i >= 0 {
			return &words[i], address, true
		}
	}
	return nil, nil, false
}

// onlyPostedApp returns the pod's app that reloads on a POST, unless there are several.
func (d *podPlan) onlyPostedApp(known map[string]app) (*podContainer, *setup.Setup) {
	posted := slices.DeleteFunc(d.running(), func(m *podContainer) bool { return known[m.Name()].profile.Reload.By != apps.ByPost })
	if len(posted) != 1 {
		return nil, nil
	}
	s, err := setup.New(known[posted[0].Name()].profile, posted[0].view(), setup.Request{Named: true}, d.configs)
	if err != nil || s.Reload.By != apps.ByPost {
		return nil, nil
	}
	return posted[0], s
}

func (m *podContainer) mayListenOn(port int) bool {
	_, declared := m.Ports().Numbered(port)
	return declared || m.Mentions().Has(port)
}

func isLoopback(host string) bool {
	ip := net.ParseIP(host)
	return host == "localhost" || ip.IsLoopback() || ip.IsUnspecified()
}

func portOf(u *url.URL) int {
	port, _ := strconv.Atoi(cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
	return port
}

package ports

import (
	"fmt"
	"slices"
	"sync"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// A name that the API server refuses has never been in a cluster, so nothing
// that runs there can rely on it.
var invalidPortName = rule.Rule{
	ID:    "invalid-port-name",
	Phase: rule.Normalize,
	Run: func(p *rule.Pass) {
		r := renamer{
			Pass: p, refs: sync.OnceValue(func() *references { return referencesIn(p.Index) }),
			renamed: map[ownedName]bool{}, given: map[ownedName]bool{},
		}
		for _, w := range p.Workloads() {
			r.check(w.Object, kube.PortName)
		}
		for _, o := range p.OfKind(kube.ServiceKind) {
			r.check(o, kube.DNSLabel)
		}
	},
}

type ownedName struct {
	owner *manifest.Object
	name  string
}

// A renamer remembers the old and new names of a turn, so that its fixes do not collide.
type renamer struct {
	*rule.Pass
	refs           func() *references
	renamed, given map[ownedName]bool
}

func (r renamer) check(o *manifest.Object, naming kube.Naming) {
	for _, port := range declaredBy(o) {
		name := port.Get("name")
		from := name.Str()
		fault := naming.Fault(from)
		if name.Type() != manifest.String || from == "" || fault == "" || name.Unknown() || r.renamed[ownedName{o, from}] || r.Excluded(o) {
			continue
		}
		owners, scopes := r.tiedTo(o, from)
		to := naming.Free(func(name string) bool { return r.taken(name, owners) }, from)
		edits := r.rename(owners, scopes, from, to)
		f := rule.Finding{
			Severity: rule.Error,
			At:       name,
			RestsOn:  rule.Absence,
			Message:  fmt.Sprintf("the port name %q %s, which the API server refuses", from, fault),
			Remedy:   fmt.Sprintf("rename it to %q%s", to, alongWith(len(edits)-1)),
			Fix:      edits,
		}
		if user := r.refs().others().of(from, to); user != nil {
			f.Suggestion, f.Message = true, f.Message+cannotFollow(user, from)
		} else if kube.IsPlaceholder(from) {
			f.Severity, f.Suggestion, f.Message = rule.Warning, true, f.Message+" unless a later step replaces it"
		}
		r.Report(f)
	}
}

// tiedTo returns the objects that references to a name tie together: a Service that
// selects two workloads needs their ports to keep one name.
func (r renamer) tiedTo(start *manifest.Object, name string) (owners []*manifest.Object, scopes []*scope) {
	owners = []*manifest.Object{start}
	queued, followed := map[*manifest.Object]bool{start: true}, map[*scope]bool{}
	for i := 0; i < len(owners); i++ {
		if _, has := r.refs().ports(owners[i]).named(name, anyProtocol); !has {
			continue
		}
		for _, s := range r.refs().scopes[owners[i]] {
			if followed[s] || len(s.refs[name]) == 0 {
				continue
			}
			followed[s], scopes = true, append(scopes, s)
			for _, o := range s.owners {
				if !queued[o] {
					queued[o], owners = true, append(owners, o)
				}
			}
		}
	}
	return owners, scopes
}

// taken also holds for a name that a Service targets in vain, if giving it to a port
// would open that port outside the cluster.
func (r renamer) taken(name string, owners []*manifest.Object) bool {
	return slices.ContainsFunc(owners, func(o *manifest.Object) bool {
		_, has := r.refs().ports(o).named(name, anyProtocol)
		return has || r.given[ownedName{o, name}] || slices.ContainsFunc(r.refs().scopes[o], func(s *scope) bool { return s.external[name] })
	})
}

func (r renamer) rename(owners []*manifest.Object, scopes []*scope, from, to string) []manifest.Edit {
	var edits []manifest.Edit
	port := kube.PortID{Name: to}
	for _, o := range owners {
		r.given[ownedName{o, to}] = true
		for d := range r.refs().ports(o).find(kube.PortID{Name: from}) {
			r.renamed[ownedName{o, from}] = true
			edits, port.Number = append(edits, d.Get("name").Set(to)), d.number
		}
		if w, ok := kube.AsWorkload(o); ok && r.renamed[ownedName{o, from}] {
			for _, ref := range r.refs().inside(w)[from] {
				edits = append(edits, ref.Set(to))
			}
		}
	}
	for _, s := range scopes {
		for _, ref := range s.refs[from] {
			edits = append(edits, follow(ref, port))
		}
	}
	return edits
}

// cannotFollow ends the message of a finding whose fix is only suggested.
func cannotFollow(user *manifest.Object, name string) string {
	return fmt.Sprintf("; %s may use the name %q, and chartmend cannot edit it there", user, name)
}

// alongWith ends the remedy of a repair that other fields follow.
func alongWith(fields int) string {
	switch fields {
	case 0:
		return ""
	case 1:
		return ", and update the reference to it"
	}
	return fmt.Sprintf(", and update the %d references to it", fields)
}

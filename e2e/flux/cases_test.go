package flux_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

// Each case is a txtar tree in testdata, with a testscript at its top. It gets the files of testdata/common that it calls for.
// In its files CASE is its namespace, and SERVER the URL of its server. That serves the tree as platform/fleet, the
// folder .other as team/fleet, and the charts in .published under charts.
//
// Beside testscript's own commands there are:
//
//	reconcile [KIND/NAME...]   see [repository.reconcile]; all units must be Ready, or with ! not all
//	push                       let Flux apply the work tree, and print what fails
//	chartmend ARGS...          run it with --repo .; it must exit 0, or with ! 1
//	get APIVERSION KIND NAME [FIELD...]   print what the server has
//	edit FILE OLD NEW          replace a text that is there; \n in NEW is a line break
//	tag NAME                   commit the work tree, and tag it
func TestFluxAgrees(t *testing.T) {
	t.Parallel()
	rig.FluxCluster(t).InstallGatewayAPI(t, "gateways", "tcproutes") // each API makes each of Helm's actions dearer
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, command := range map[string]func(*repository, []string) (string, bool){
		"reconcile": func(r *repository, args []string) (string, bool) { return r.reconcile(args...) },
		"push":      push, "chartmend": chartmend, "get": get, "edit": edit, "tag": tag,
	} {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			output, ok := command(ts.Value("repository").(*repository), args)
			if fmt.Fprint(ts.Stdout(), output); ok == negated {
				ts.Fatalf("%s: success is %t", name, ok)
			}
		}
	}
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: commands, Setup: func(env *testscript.Env) error {
		r := newRepository(env.T().(testing.TB), env.WorkDir, rig.Unique("case"))
		r.complete()
		r.publish()
		env.Values["repository"] = r
		return nil
	}})
}

// publish moves what belongs to others out of the work tree, and serves it.
func (r *repository) publish() {
	outside := r.t.TempDir()
	if other := filepath.Join(outside, "other"); os.Rename(filepath.Join(r.dir, ".other"), other) == nil {
		r.serve(other, "team/fleet")
		r.commit(other)
	}
	if published := filepath.Join(outside, "published"); os.Rename(filepath.Join(r.dir, ".published"), published) == nil {
		charts, err := filepath.Glob(filepath.Join(published, "*"))
		require.NoError(r.t, err)
		rig.Command(r.t, "helm", append([]string{"package", "--destination=charts"}, charts...)...).In(r.served).Output()
		rig.Command(r.t, "helm", "repo", "index", "charts").In(r.served).Output()
	}
}

func push(r *repository, _ []string) (failures string, ok bool) {
	r.commit(r.dir)
	for _, o := range r.settle() {
		if !o.isReady() {
			failures += fmt.Sprintf("%s %s fails: %s\n", o.Kind, o.Metadata.Name, o.ready().Message)
		}
	}
	return failures, failures == ""
}

func chartmend(r *repository, args []string) (string, bool) {
	result := r.chartmend(args...)
	require.LessOrEqual(r.t, result.Code, 1, result.Stderr)
	return result.Stdout + result.Stderr, result.Code == 0
}

func get(r *repository, args []string) (string, bool) {
	target, err := r.cluster.Path(args[0], args[1], r.namespaces[0], args[2])
	require.NoError(r.t, err)
	response, err := r.cluster.Do(http.MethodGet, target, "", "")
	if err != nil {
		return err.Error(), false
	}
	if len(args) > 3 {
		return rig.Field(rig.Parse(r.t, string(response.Body))[0], args[3:]...) + "\n", true
	}
	return string(response.Body), true
}

func edit(r *repository, args []string) (string, bool) {
	text := rig.Read(r.t, r.dir, args[0])
	rig.Files{args[0]: strings.ReplaceAll(text, args[1], strings.ReplaceAll(args[2], `\n`, "\n"))}.Write(r.t, r.dir)
	return "", strings.Contains(text, args[1])
}

func tag(r *repository, args []string) (string, bool) {
	r.commit(r.dir)
	r.git(r.dir, "tag", args[0])
	return "", true
}

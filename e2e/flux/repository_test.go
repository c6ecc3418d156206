// Package flux_test compares what chartmend says of a repository with what Flux's real controllers make of it.
package flux_test

import (
	"flag"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "10") // a case mostly waits for the controllers
	rig.Main(m)
}

// A repository is a work tree that is served on loopback, and the part of the cluster that follows it.
type repository struct {
	t       testing.TB
	cluster *rig.Cluster

	dir    string
	served string // holds the git repositories, and charts/
	url    string // of that folder

	name       string   // of the cluster: the folder that holds sync
	sync       string   // the file that flux bootstrap would apply
	namespaces []string // where its Flux objects are; the first is its own
	started    bool
}

func newRepository(t testing.TB, dir, namespace string) *repository {
	t.Helper()
	r := &repository{
		t: t, cluster: rig.FluxCluster(t), dir: dir, served: t.TempDir(),
		name: "clusters/prod", sync: "sync.yaml", namespaces: []string{namespace},
	}
	routes := http.NewServeMux()
	routes.Handle("/charts/", http.FileServer(http.Dir(r.served)))
	routes.Handle("/", &cgi.Handler{
		Path: rig.Tool(t, "git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + r.served, "GIT_HTTP_EXPORT_ALL=true"},
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	t.Cleanup(r.suspend)
	r.url = server.URL
	r.serve(dir, "platform/fleet")
	return r
}

func (r *repository) serve(dir, name string) {
	r.git(dir, "init", "--initial-branch=main", "--template=")
	link := filepath.Join(r.served, name)
	require.NoError(r.t, os.MkdirAll(filepath.Dir(link), 0o700))
	require.NoError(r.t, os.Symlink(filepath.Join(dir, ".git"), link))
}

func (r *repository) git(dir string, args ...string) {
	rig.Command(r.t, "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).
		In(dir).Env("GIT_CONFIG_GLOBAL=" + os.DevNull).Output()
}

func (r *repository) commit(dir string) {
	r.git(dir, "add", "--all")
	r.git(dir, "commit", "--allow-empty", "--message=Change")
}

func (r *repository) chartmend(args ...string) rig.Result {
	return rig.Chartmend(r.t, append(args, "--repo", ".")...).In(r.dir).Env("CHARTMEND_CACHE=" + filepath.Join(r.served, ".cache")).Run()
}

// lay adds the files of an archive in testdata/common that the work tree lacks. A file NAME+ is appended to NAME.
func (r *repository) lay(archive string) {
	for _, f := range txtar.Parse([]byte(rig.Read(r.t, "testdata", "common", archive+".txtar"))).Files {
		if path := filepath.Join(r.dir, f.Name); !exists(path) {
			more, _ := os.ReadFile(path + "+")
			_ = os.Remove(path + "+")
			rig.Files{f.Name: string(f.Data) + string(more)}.Write(r.t, r.dir)
		}
	}
}

// replace rewrites every file of the work tree, given pairs of old and new text.
func (r *repository) replace(pairs ...string) {
	require.NoError(r.t, filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.Name() == ".git":
			return fs.SkipDir
		case err != nil || entry.IsDir():
			return err
		}
		return os.WriteFile(path, []byte(strings.NewReplacer(pairs...).Replace(rig.Read(r.t, path))), 0o600)
	}))
}

// complete adds the common files that the work tree calls for, and fills in its namespace and its server.
func (r *repository) complete() {
	r.lay("cluster")
	if exists(filepath.Join(r.dir, "apps")) {
		r.lay("apps")
	}
	if exists(filepath.Join(r.dir, "charts", "web")) || exists(filepath.Join(r.dir, r.name, "web.yaml+")) {
		r.lay("release")
	}
	r.replace("CASE", r.namespaces[0], "SERVER", r.url)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Package git is the only caller of the git program. It reads, and never changes a work tree or an index.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/chartmend/chartmend/internal/files"
)

// A Repository is a checkout or a worktree.
type Repository struct {
	Root string // the real path of its top folder
}

// Find returns the repository that holds a folder, or nil if there is none or no git to ask.
func Find(ctx context.Context, dir string) *Repository {
	root, err := (&Repository{dir}).line(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil
	}
	return &Repository{files.RealPath(root)}
}

// Remotes returns the URL of each remote.
func (r *Repository) Remotes(ctx context.Context) []string {
	output, _ := r.line(ctx, "config", "--get-regexp", `^remote\..*\.url$`) // it fails if there is none
	var urls []string
	for line := range strings.Lines(output) {
		_, url, _ := strings.Cut(strings.TrimSpace(line), " ")
		urls = append(urls, url)
	}
	return urls
}

// Ignores reports whether git add would pass over a file, which need not exist.
func (r *Repository) Ignores(ctx context.Context, path string) bool {
	_, err := r.line(ctx, "check-ignore", "--", path)
	return err == nil
}

// Commit returns the hash of the commit that a revision names.
func (r *Repository) Commit(ctx context.Context, revision string) (string, error) {
	hash, err := r.line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("git has no revision %s here", revision)
	}
	return hash, nil
}

// Tags returns the names of all tags.
func (r *Repository) Tags(ctx context.Context) []string {
	output, _ := r.line(ctx, "tag", "--list")
	return strings.Fields(output)
}

// LastChange returns the newest commit that added or removed a matching line of a file, or "".
func (r *Repository) LastChange(ctx context.Context, path, pattern string) string {
	hash, _ := r.line(ctx, "log", "-1", "--first-parent", "--format=%H", "--no-patch", "--no-textconv", "-G"+pattern, "--", path)
	return hash
}

// Differs reports whether a file or folder of the work tree is not as a commit has it.
// With a pattern, only the lines that match it count.
func (r *Repository) Differs(ctx context.Context, commit, path, pattern string) bool {
	args := []string{"diff", "--name-only", "--no-ext-diff", "--no-textconv"}
	if pattern != "" {
		args = append(args, "-G"+pattern)
	}
	changed, _ := r.line(ctx, append(args, commit, "--", path)...)
	return changed != ""
}

// Changed returns the real path of each file that the work tree has otherwise than a revision, or nil if git cannot tell.
func (r *Repository) Changed(ctx context.Context, revision string) []string {
	commit, unknown := r.Commit(ctx, revision)
	tracked, err := r.line(ctx, "diff", "--name-only", "--no-renames", "-z", commit, "--")
	added, failed := r.line(ctx, "ls-files", "--others", "--exclude-standard", "-z")
	if errors.Join(unknown, err, failed) != nil {
		return nil
	}
	paths := []string{}
	for name := range strings.FieldsFuncSeq(tracked+"\x00"+added, func(r rune) bool { return r == 0 }) {
		paths = append(paths, filepath.Join(r.Root, name))
	}
	return paths
}

// MentionsOutside reports whether a YAML file that is not below a folder holds one of some texts.
func (r *Repository) MentionsOutside(ctx context.Context, dir string, texts ...string) bool {
	args := []string{"grep", "--quiet", "--untracked", "--fixed-strings"}
	for _, text := range texts {
		args = append(args, "-e", text)
	}
	_, err := r.line(ctx, append(args, "--", "*.yaml", "*.yml", ":(exclude,literal)"+r.relative(dir))...)
	return err == nil
}

func (r *Repository) line(ctx context.Context, args ...string) (string, error) {
	var output bytes.Buffer
	err := r.run(ctx, nil, &output, args...)
	return strings.TrimSpace(output.String()), err
}

func (r *Repository) run(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", r.Root, "-c", "core.fsmonitor=false"}, args...)...)
	// A hook's variables would point git at another repository, and a partial clone would fetch.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); name != "GIT_DIR" && name != "GIT_WORK_TREE" && name != "GIT_INDEX_FILE" {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	err := cmd.Run()
	if message := strings.TrimSpace(stderr.String()); err != nil && message != "" {
		return errors.New("git: " + message)
	}
	return err
}

// relative spells a real path as git does, from the top folder.
func (r *Repository) relative(path string) string {
	relative, _ := filepath.Rel(r.Root, path)
	return filepath.ToSlash(relative)
}

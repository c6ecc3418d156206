package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/git"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
)

// readPrevious returns the state that --against names, for any input but a repository. It is nil without the flag.
func (o *options) readPrevious(ctx context.Context, paths []string, cfg transformers.Config) (*source.Snapshot, error) {
	if o.against == "" {
		return nil, nil
	}
	if o.kustomization != "" {
		paths = []string{o.kustomization}
	}
	unit, err := o.previousUnit(ctx, paths, cfg)
	if err != nil {
		return nil, fmt.Errorf("--against: %w", err)
	}
	return unit.Snapshot(), nil
}

func (o *options) previousUnit(ctx context.Context, paths []string, cfg transformers.Config) (*source.Unit, error) {
	_, missing := os.Stat(o.against)
	if len(paths) == 0 || slices.Contains(paths, "-") {
		if missing != nil {
			return nil, fmt.Errorf("%w; stdin has no revisions, so name the file that holds its previous render", files.Located(o.against, missing))
		}
		return savedRender(o.against, nil)
	}
	dir := paths[0]
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	if repository := git.Find(ctx, dir); repository != nil {
		if commit, err := repository.Commit(ctx, o.against); err == nil {
			return o.revision(ctx, repository, commit, paths, cfg)
		} else if missing != nil {
			return nil, fmt.Errorf("%s is neither a file nor a revision; in a shallow clone, fetch it first", o.against)
		}
	} else if missing != nil {
		return nil, fmt.Errorf("%s is no file, and %s is in no git repository", o.against, paths[0])
	}
	return savedRender(o.against, paths)
}

// savedRender reads a file or a folder that holds the previous objects.
func savedRender(path string, inputs []string) (*source.Unit, error) {
	if slices.ContainsFunc(inputs, func(input string) bool { return files.RealPath(input) == files.RealPath(path) }) {
		return nil, fmt.Errorf("%s is the input itself; name a copy of its previous render, or a git revision such as HEAD", path)
	}
	unit, err := source.Paths([]string{path}, strings.NewReader(""))
	if err == nil {
		err = manifest.Load(unit.Files, nil)
	}
	if err == nil && len(unit.Objects()) == 0 { // as when the shell has emptied it, to write the output there
		unit.Fault = &source.Fault{Status: source.NotInspected, Reason: path + " holds no objects"}
	}
	return unit, err
}

// revision reads the same input as a commit has it. What the commit lacks is new.
func (o *options) revision(ctx context.Context, repository *git.Repository, commit string, paths []string, cfg transformers.Config) (*source.Unit, error) {
	temporary, err := os.MkdirTemp("", "chartmend-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(temporary) }()
	root := files.RealPath(temporary)
	var copies []string
	for _, path := range paths {
		inside, err := filepath.Rel(repository.Root, files.RealPath(path))
		if err != nil || !filepath.IsLocal(inside) {
			return nil, fmt.Errorf("%s is outside the git repository in %s", path, repository.Root)
		}
		copies = append(copies, filepath.Join(root, inside))
	}
	// A kustomization, or a link, may lead anywhere in the repository.
	if err := repository.Export(ctx, commit, repository.Root, root); err != nil {
		return nil, err
	}
	copies = slices.DeleteFunc(copies, func(path string) bool {
		_, err := os.Stat(path)
		return errors.Is(err, fs.ErrNotExist)
	})
	if ignored := slices.IndexFunc(paths, func(path string) bool { return repository.Ignores(ctx, files.RealPath(path)) }); ignored >= 0 && len(copies) < len(paths) {
		return nil, fmt.Errorf("git ignores %s, so no revision has it; name a copy of its previous render", paths[ignored])
	}

	var unit *source.Unit
	if o.kustomization != "" && len(copies) > 0 {
		unit, err = source.Kustomization(copies[0], o.buildOptions(cfg.KubeVersion))
	} else {
		unit, err = source.Paths(copies, nil)
	}
	if err == nil {
		err = manifest.Load(unit.Files, nil)
	}
	asGitNamesIt := strings.NewReplacer(root+string(filepath.Separator), o.against+":", root, o.against+":")
	if err != nil { // which must not stop the change that mends it
		return &source.Unit{Fault: &source.Fault{Status: source.Broken, Reason: asGitNamesIt.Replace(err.Error())}}, ctx.Err()
	}
	for _, f := range unit.Files {
		f.Name = asGitNamesIt.Replace(f.Name)
	}
	return unit, nil
}

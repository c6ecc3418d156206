//go:build unix

// Bench measures chartmend as a whole process, and prints each result as a ratio
// beside its goal. docs/performance.md has the method.
//
//	go run ./internal/bench [-parts a,b] [-earlier BINARY] [CHART...]
//	go run ./internal/bench -print SHAPE [-n SIZE]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

const module = "github.com/chartmend/chartmend"

// A bench holds the settings and the scratch folder of one run.
type bench struct {
	charts  []string
	earlier string
	shapes  string
	verb    string
	size    int

	dir   string
	table *tabwriter.Writer
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() error {
	if order := os.Getenv(launcherEnv); order != "" {
		return launch(order)
	}
	var b bench
	names := flag.String("parts", "", "run only these of baseline, shapes, releases, repositories, memory, export, startup and limit; limit runs only when named")
	printed := flag.String("print", "", "print the input of a `shape`, and measure nothing")
	flag.StringVar(&b.earlier, "earlier", "", "compare start-up with this chartmend `binary`")
	flag.StringVar(&b.shapes, "shapes", "", "measure only these shapes")
	flag.StringVar(&b.verb, "command", "", "run this `command` on the shapes: fix, diff or export")
	flag.IntVar(&b.size, "n", 1000, "the smaller `size` of the shapes")
	flag.Parse()
	b.charts = flag.Args()

	switch {
	case *printed != "":
		input, err := generate(*printed, b.size)
		if err == nil {
			_, err = os.Stdout.Write(input)
		}
		return err
	case *names != "":
		return b.run(strings.Split(*names, ","))
	case len(b.charts) > 0:
		return b.run([]string{"baseline"})
	}
	return b.run([]string{"baseline", "shapes", "releases", "repositories", "memory", "export", "startup"})
}

func (b *bench) run(names []string) (err error) {
	parts := map[string]func() error{
		"baseline": b.baseline, "shapes": b.growth, "memory": b.memory, "export": b.export, "startup": b.startup, "limit": b.limit,
		"releases": b.releases, "repositories": b.repositories,
	}
	if i := slices.IndexFunc(names, func(name string) bool { return parts[name] == nil }); i >= 0 {
		return fmt.Errorf("no part is called %q", names[i])
	}
	if b.dir, err = os.MkdirTemp("", "chartmend-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	// The programs are unpacked, as from an archive or an image. Linux keeps a file
	// that was just linked in larger pages, and counts those whole as resident.
	linked := filepath.Join(b.dir, "linked")
	for _, step := range [][]string{
		{"go", "build", "-o", linked + "/", module, module + "/internal/bench/baseline"},
		{"tar", "-C", linked, "-cf", linked + ".tar", "chartmend", "baseline"},
		{"tar", "-C", b.dir, "-xf", linked + ".tar"},
	} {
		if output, err := exec.Command(step[0], step[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
	}
	fmt.Printf("%s %s/%s, %d cores. Figures are medians; ! marks a ratio that misses its goal.\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, name := range names {
		fmt.Printf("\n%s: ", name)
		b.table = tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		if err := parts[name](); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := b.table.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) wants(shape string) bool {
	return b.shapes == "" || slices.Contains(strings.Split(b.shapes, ","), shape)
}

func arguments(verb string) []string {
	if verb == "export" {
		return []string{verb, "--as", "kustomization"}
	}
	return []string{verb}
}

func (b *bench) row(format string, args ...any) { fmt.Fprintf(b.table, format+"\n", args...) }

// ratio spells a ratio, and marks it unless it meets its goal.
func ratio(value float64, met bool) string {
	if met {
		return fmt.Sprintf("%.2f", value)
	}
	return fmt.Sprintf("%.2f !", value)
}

func atMost(value, goal float64) string { return ratio(value, value <= goal) }

// write puts a file in the scratch folder and returns its path.
func (b *bench) write(name string, data []byte) (string, error) {
	path := filepath.Join(b.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, data, 0o600)
}

// stage writes an input to a file. One that needs the missing corpus gets a row that says so, and no size.
func (b *bench) stage(name string, input func() ([]byte, error)) (path string, megabytes float64, err error) {
	data, err := input()
	if err != nil {
		return "", 0, err
	}
	if len(data) == 0 {
		b.row("%s\t%s", name, noCorpus)
		return "", 0, nil
	}
	path, err = b.write("input.yaml", data)
	return path, float64(len(data)) / 1e6, err
}

func (b *bench) chartmend(stdin string, args ...string) command {
	return program(filepath.Join(b.dir, "chartmend"), stdin, args...)
}

func program(path, stdin string, args ...string) command {
	return command{Args: append([]string{path}, args...), Stdin: stdin, Timeout: 30 * time.Second}
}

package manual_test

import (
	"log"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/chartmend/chartmend/internal/cli"
	"github.com/chartmend/chartmend/internal/helm"
)

type fromRoot struct{ *testing.M }

func (m fromRoot) Run() int {
	if err := os.Chdir("../.."); err != nil {
		log.Fatal(err)
	}
	return m.M.Run()
}

// TestMain puts this program on PATH as chartmend.
func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	testscript.Main(fromRoot{m}, map[string]func(){"chartmend": func() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }})
}

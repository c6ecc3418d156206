// Chartmend repairs inflated Helm charts on their way to a cluster.
// Run chartmend --help for its commands.
package main

import (
	"os"

	"github.com/chartmend/chartmend/internal/cli"
	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/memory"
)

func main() {
	helm.ServeIfWorker()
	memory.Manage()
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

package releases_test

import (
	"log"
	"os"
	"testing"

	"github.com/chartmend/chartmend/internal/helm"
)

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	if err := os.Chdir("../.."); err != nil { // paths are from the repository's root
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

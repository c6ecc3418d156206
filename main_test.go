package main

import (
	"os"
	"testing"

	"github.com/chartmend/chartmend/internal/helm"
)

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	os.Exit(m.Run())
}

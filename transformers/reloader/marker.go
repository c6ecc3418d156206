package reloader

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
)

// These marks tell what an earlier run added. They are stored in users'
// repositories, so every later release must read them; docs/reload.md lists them.
const (
	// appVariable, in a container's env, names the container that it serves.
	appVariable = kube.AppVariable

	checksumAnnotation = "chartmend.dev/checksum"

	// undoAnnotation, on the workload, holds an undo.
	undoAnnotation = "chartmend.dev/reload-undo"

	// These emptyDirs get a number when a pod needs two of a kind.
	stateVolume    = "chartmend-state"
	configVolume   = "chartmend-config"
	expandedVolume = "chartmend-expanded"

	// linkedVolume is a projection of just the keys that links lead to.
	linkedVolume = "chartmend-linked"

	// binaryVolume holds the copy of chartmend that reload.watcherImage supplies.
	binaryVolume = "chartmend-bin"

	// Mounts below ownDir are ours.
	ownDir    = "/.chartmend"
	binaryDir = ownDir + "/bin"
	stateDir  = ownDir + "/state"
	configDir = ownDir + "/config"
	liveDir   = ownDir + "/live" // holds a directory for each volume that is linked to
)

// servedBy returns the name of the container that c was added for, or "".
func servedBy(c kube.Container) string {
	variable, _ := kube.Named(c.Get("env"), appVariable)
	return variable.Get("value").Str()
}

func isOwnVolume(name string) bool {
	return slices.Contains([]string{stateVolume, configVolume, expandedVolume, linkedVolume, binaryVolume}, strings.TrimRight(name, "-0123456789"))
}

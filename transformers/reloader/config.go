package reloader

import (
	"encoding/json"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/apps"
)

// Config says which workloads are to pick up a change to their config, and how.
type Config struct {
	// Auto acts on every workload whose app is known by its image, as --reload does.
	Auto bool `json:"auto,omitempty"`

	// Targets name workloads, and outrank both auto and the annotation. Of two
	// entries for one container, the later wins.
	Targets []Target `json:"targets,omitempty"`

	// Roll gives a checksum to every other workload that uses config from the input
	// and that nothing reloads or restarts, so that a change restarts its pods.
	Roll bool `json:"roll,omitempty"`

	// Profiles add apps to those that are built in, or change one of those.
	Profiles []Profile `json:"profiles,omitempty"`

	// HashSecrets lets the checksum that rolls a pod cover Secrets too. Whoever
	// can read the pod can then test guesses at their values.
	HashSecrets bool `json:"hashSecrets,omitempty"`

	// ReloaderImage replaces the default image of prometheus-config-reloader.
	ReloaderImage string `json:"reloaderImage,omitempty"`

	// WatcherImage is your copy of chartmend's image. Its binary then replaces the
	// shell scripts in a pod, so the app's image needs no shell.
	WatcherImage string `json:"watcherImage,omitempty"`
}

// UnmarshalJSON reads true as {auto: true}.
func (c *Config) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, &c.Auto) == nil {
		return nil
	}
	type fields Config
	return json.Unmarshal(text, (*fields)(c))
}

// A Target is a request for some workloads. If it cannot be honoured, the run fails.
type Target struct {
	// Target selects Deployments, StatefulSets, DaemonSets and Argo Rollouts.
	Target types.Selector `json:"target" jsonschema:"required"`

	// Container names the app's container. It is needed only when that is ambiguous.
	Container string `json:"container,omitempty"`

	// Profile names the app, such as nginx, where its image does not.
	Profile string `json:"profile,omitempty"`

	// Strategy is live (reload in place), restart (roll the pod) or none (opt out).
	// The default is live, except for a profile that can only restart.
	Strategy Strategy `json:"strategy,omitempty" jsonschema:"enum=live,enum=restart,enum=none"`

	// Signal describes an app that reloads on a signal.
	Signal *Signal `json:"signal,omitempty"`

	// HTTP describes an app that reloads on a POST, or tunes prometheus-config-reloader.
	HTTP *HTTP `json:"http,omitempty"`

	// Watch lists the directories that the app reads again, as its container sees
	// them. The default is its config and what that names or, for an app that is
	// described by signal or http alone, every mount of a ConfigMap or Secret.
	Watch []string `json:"watch,omitempty"`

	// ReplaceDirs lists directories in which the image has nothing that the app
	// needs. Files that come there by subPath get one mount of the directory instead.
	ReplaceDirs []string `json:"replaceDirs,omitempty"`

	// LinkDir is a small directory that holds both files of the image and files that
	// come by subPath. An init container in the app's image, which needs a shell,
	// copies the first and links the second to a mount that updates.
	LinkDir string `json:"linkDir,omitempty"`

	// Sidecar sets fields of the added container.
	Sidecar *Sidecar `json:"sidecar,omitempty"`
}

// A Profile describes an app, in the format of those that are built in.
type Profile = apps.Profile

// A Strategy says what a change to the config does to a pod.
type Strategy string

// The strategies.
const (
	StrategyLive    Strategy = "live"
	StrategyRestart Strategy = "restart"
	StrategyNone    Strategy = "none"
)

// Signal describes how to signal an app. What it leaves out comes from the app's profile.
type Signal struct {
	// Name is the signal. The default is HUP.
	Name string `json:"name,omitempty" jsonschema:"enum=HUP,enum=USR1,enum=USR2"`

	// Process is the process's name, as in /proc/PID/comm. The default is the
	// program that the container's command names.
	Process string `json:"process,omitempty"`

	// Check is a command, run without a shell, that fails on a bad config.
	Check []string `json:"check,omitempty"`
}

// HTTP holds the options of prometheus-config-reloader.
type HTTP struct {
	// URL takes an empty POST and answers 200. The default follows the app's flags.
	URL string `json:"url,omitempty"`

	// Method is http, the default, or signal, which only Prometheus supports and
	// which needs no --web.enable-lifecycle.
	Method string `json:"method,omitempty" jsonschema:"enum=http,enum=signal"`

	// RuntimeInfoURL is where the signal method sees that a reload worked. The
	// default follows Prometheus's flags.
	RuntimeInfoURL string `json:"runtimeInfoURL,omitempty"`

	// ConfigFile is the app's main config, as its container sees it.
	ConfigFile string `json:"configFile,omitempty"`

	// ExpandTo is a file that receives configFile with each $(VAR) expanded from
	// the app's environment. The app's arguments are pointed at it.
	ExpandTo string `json:"expandTo,omitempty"`

	// RunOnce adds an init container, so that the file at expandTo exists when the
	// app starts. The default is true when expandTo is set.
	RunOnce *bool `json:"runOnce,omitempty"`

	// Listen serves the reloader's metrics and health on all addresses or on
	// localhost. By default it listens only if port, probes or webConfigFile ask for it.
	Listen string `json:"listen,omitempty" jsonschema:"enum=all,enum=localhost"`

	// Port is the listener's port. The default is one that the pod does not use.
	Port int `json:"port,omitempty" jsonschema:"minimum=1024,maximum=65535"`

	// WebConfigFile sets TLS and authentication for the listener.
	WebConfigFile string `json:"webConfigFile,omitempty"`

	// Probes adds liveness and readiness probes. An unready sidecar takes its pod
	// out of every Service.
	Probes bool `json:"probes,omitempty"`

	// LogLevel is the reloader's log level. The default is info.
	LogLevel string `json:"logLevel,omitempty" jsonschema:"enum=all,enum=debug,enum=info,enum=warn,enum=error,enum=none"`

	// LogFormat is the reloader's log format. The default is logfmt.
	LogFormat string `json:"logFormat,omitempty" jsonschema:"enum=logfmt,enum=json"`

	// Shard is the value of $(SHARD) in an expanded file.
	Shard *int `json:"shard,omitempty" jsonschema:"minimum=0"`
}

// Sidecar sets fields of the container that watches the config.
type Sidecar struct {
	// Name is the container's name. The default is config-reloader.
	Name string `json:"name,omitempty"`

	// Image replaces prometheus-config-reloader's image or, for a signal, the
	// app's own. It must then hold /bin/sh, sleep and a program such as sha256sum.
	Image string `json:"image,omitempty"`

	// ImagePullPolicy is the container's pull policy.
	ImagePullPolicy string `json:"imagePullPolicy,omitempty" jsonschema:"enum=Always,enum=IfNotPresent,enum=Never"`

	// RunAsUser is the container's UID. To send a signal it must be the app's.
	RunAsUser *int `json:"runAsUser,omitempty" jsonschema:"minimum=0,maximum=2147483647"`

	// Resources replace the defaults, which are small amounts of whatever the app asks for.
	Resources *Resources `json:"resources,omitempty"`

	// VolumeMounts are further mounts of the pod's volumes.
	VolumeMounts []VolumeMount `json:"volumeMounts,omitempty"`

	// Native makes it an init container with restartPolicy Always, which needs Kubernetes 1.29.
	Native bool `json:"native,omitempty"`
}

// Resources are a container's requests and limits, by the resource's name.
type Resources struct {
	// Limits are the most that the container may use.
	Limits map[string]string `json:"limits,omitempty"`

	// Requests are what is reserved for the container.
	Requests map[string]string `json:"requests,omitempty"`
}

// A VolumeMount mounts one of the pod's volumes.
type VolumeMount struct {
	// Name is the volume's name.
	Name string `json:"name" jsonschema:"required"`

	// MountPath is where the container sees it.
	MountPath string `json:"mountPath" jsonschema:"required"`

	// SubPath mounts a part of the volume, which then never updates.
	SubPath string `json:"subPath,omitempty"`

	// ReadOnly forbids writes.
	ReadOnly bool `json:"readOnly,omitempty"`
}

package transformers

import (
	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/transformers/crdregex"
	"github.com/chartmend/chartmend/transformers/inflation"
	"github.com/chartmend/chartmend/transformers/ingressnginx"
	"github.com/chartmend/chartmend/transformers/reloader"
	"github.com/chartmend/chartmend/transformers/websocket"
)

// The type of the object whose spec is a Config.
const (
	APIVersion = kube.ConfigAPIVersion
	Kind       = kube.ConfigKind
)

// Config chooses and tunes the rules. The zero Config runs the default repairs.
type Config struct {
	// Mode is fix, the default, or check: change nothing, and fail if fix would.
	Mode Mode `json:"mode,omitempty" jsonschema:"enum=fix,enum=check"`

	// FailOn fails the run if a finding of this severity, or a graver one, is left
	// after the repairs. The default is never.
	FailOn FailOn `json:"failOn,omitempty" jsonschema:"enum=never,enum=error,enum=warning"`

	// Enable lists rules to run that are off by default.
	Enable []string `json:"enable,omitempty"`

	// Disable lists rules not to run.
	Disable []string `json:"disable,omitempty"`

	// Exclude selects objects that are neither changed nor reported. They still
	// count as evidence about others.
	Exclude []types.Selector `json:"exclude,omitempty"`

	// Accept applies the suggestions of these rules, which are otherwise only shown.
	Accept []Acceptance `json:"accept,omitempty"`

	// For names what applies the output in Helm's place, and makes the chart behave
	// there as it would if Helm installed it.
	For string `json:"for,omitempty" jsonschema:"enum=flux,enum=argocd,enum=kubectl"`

	// Namespace is the release's namespace, for namespaced objects that name none.
	Namespace string `json:"namespace,omitempty"`

	// Hooks keeps or drops Helm's hooks by event.
	Hooks inflation.Hooks `json:"hooks,omitzero"`

	// KubeVersion is the cluster's version, such as "1.34". Objects in API versions
	// that it no longer serves are converted or reported.
	KubeVersion string `json:"kubeVersion,omitempty"`

	// Flux describes the variable substitution that Flux runs after the build.
	Flux crdregex.Flux `json:"flux,omitzero"`

	// Reload makes a change to a ConfigMap or Secret reach the running app.
	Reload reloader.Config `json:"reload,omitzero"`

	// Websockets declares the ports on which containers serve websockets.
	Websockets []websocket.Declaration `json:"websockets,omitempty"`

	// PulsarProxies chooses a remedy for PulsarProxy objects that serve websockets without TLS.
	PulsarProxies []websocket.PulsarProxy `json:"pulsarProxies,omitempty"`

	// OpenPorts opens TCP and UDP ports on a Gateway or on ingress-nginx.
	OpenPorts []ingressnginx.OpenPort `json:"openPorts,omitempty"`
}

// An Acceptance applies the suggestions of one rule.
type Acceptance struct {
	// Rule is the rule's id.
	Rule string `json:"rule" jsonschema:"required"`

	// Target limits it to the findings about these objects.
	Target *types.Selector `json:"target,omitempty"`
}

// A Mode says whether repairs are made or only reported.
type Mode string

// The modes.
const (
	ModeFix   Mode = "fix"
	ModeCheck Mode = "check"
)

// FailOn is the mildest severity that fails a run.
type FailOn string

// The values of FailOn.
const (
	FailOnNever   FailOn = "never"
	FailOnError   FailOn = "error"
	FailOnWarning FailOn = "warning"
)

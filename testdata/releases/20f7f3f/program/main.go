// This program uses every name that the release supports. It must keep compiling
// and passing.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/chartmend/chartmend/fn"
	"github.com/chartmend/chartmend/transformers"
	"github.com/chartmend/chartmend/transformers/crdregex"
	"github.com/chartmend/chartmend/transformers/ingressnginx"
	"github.com/chartmend/chartmend/transformers/reloader"
	"github.com/chartmend/chartmend/transformers/websocket"
)

const (
	faulty  = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n  containers:\n  - name: a\n    image: a\n    ports:\n    - containerPort: \"80\"\n"
	mended  = "containerPort: 80\n"
	checked = "{apiVersion: " + transformers.APIVersion + ", kind: " + transformers.Kind + ", spec: {mode: check}}"
)

func main() {
	result, err := fn.Run([]byte(faulty), nil)
	expect("Run", err == nil && bytes.HasSuffix(result.Output, []byte(mended)) && result.Findings[0].Tags["fixed"] == "true")

	cfg, err := fn.ParseConfig([]byte(checked))
	expect("ParseConfig", err == nil && cfg.Mode == transformers.ModeCheck)
	var failed fn.Result
	failed, err = fn.Run([]byte(faulty), &cfg)
	expect("ErrFailed", errors.Is(err, fn.ErrFailed) && string(failed.Output) == faulty)

	nodes, _ := kio.FromBytes([]byte(faulty))
	var findings framework.Results
	out, err := fn.Filter{Config: fn.Config{}, Report: func(r framework.Results) { findings = r }}.Filter(nodes)
	expect("Filter", err == nil && len(findings) == 1 && bytes.Contains([]byte(out[0].MustString()), []byte(mended)))
	list := framework.ResourceList{Items: nodes}
	expect("Processor", fn.Processor{}.Process(&list) == nil && len(list.Results) == 1)

	cfg = everySetting()
	expect("Config", len(cfg.OpenPorts) > 0)
	fmt.Println("ok")
}

func expect(what string, ok bool) {
	if !ok {
		fmt.Println(what, "has changed")
		os.Exit(1)
	}
}

func everySetting() transformers.Config {
	target, yes, one := types.Selector{LabelSelector: "app=a"}, true, 1
	var port websocket.Port
	expect("Port", json.Unmarshal([]byte("9090"), &port) == nil && port.UnmarshalJSON([]byte("9090")) == nil && port == "9090")

	resources := reloader.Resources{Limits: map[string]string{"cpu": "1"}, Requests: map[string]string{"cpu": "1"}}
	mount := reloader.VolumeMount{Name: "a", MountPath: "/a", SubPath: "a", ReadOnly: true}
	sidecar := reloader.Sidecar{
		Name: "a", Image: "a", ImagePullPolicy: "Never", RunAsUser: &one, Resources: &resources,
		VolumeMounts: []reloader.VolumeMount{mount}, Native: true,
	}
	signal := reloader.Signal{Name: "HUP", Process: "a", Check: []string{"a"}}
	http := reloader.HTTP{
		URL: "http://localhost/reload", Method: "http", RuntimeInfoURL: "", ConfigFile: "/a/a", ExpandTo: "/b/a", RunOnce: &yes,
		Listen: "all", Port: 8080, WebConfigFile: "/a/web", Probes: true, LogLevel: "info", LogFormat: "json", Shard: &one,
	}
	reload := reloader.Target{
		Target: target, Container: "a", Profile: "", Strategy: reloader.StrategyLive, Signal: &signal, HTTP: nil,
		Watch: []string{"/a"}, ReplaceDirs: []string{"/a"}, LinkDir: "/b", Sidecar: &sidecar,
	}
	declaration := websocket.Declaration{
		Target: target, Container: "a", Port: port, TLS: &yes, Probes: websocket.ProbesAuto, Service: "a", ServicePort: 80,
		AppProtocol: true, Edge: websocket.EdgeIngressNginx, IdleTimeoutSeconds: 600, Replicas: 2, KeepCapacity: true,
	}
	proxy := websocket.PulsarProxy{Target: target, Websocket: websocket.RemedyAdmissionPolicy, Namespace: "a", PolicyVersion: "v1"}
	open := ingressnginx.OpenPort{Target: target, Port: 22, Protocol: "TCP", Backend: "a/a:22", ExtraPorts: false, Replicas: 2, KeepCapacity: true}
	flux := crdregex.Flux{Variables: []string{"A"}, Protect: []types.Selector{target}}
	for _, setting := range []interface{ Validate() error }{port, resources, mount, sidecar, signal, http, reload, declaration, proxy, open, flux} {
		expect(fmt.Sprintf("%T", setting), setting.Validate() == nil)
	}

	expect("a constant", "fix check never error warning live restart none auto all none embedded admission-policy "+
		"ingress-nginx nginx-inc contour aws-alb traefik haproxy\n" == fmt.Sprintln(
		transformers.ModeFix, transformers.ModeCheck, transformers.FailOnNever, transformers.FailOnError, transformers.FailOnWarning,
		reloader.StrategyLive, reloader.StrategyRestart, reloader.Strategy(reloader.StrategyNone),
		websocket.ProbesAuto, websocket.ProbesAll, websocket.Probes(websocket.ProbesNone),
		websocket.RemedyEmbedded, websocket.Remedy(websocket.RemedyAdmissionPolicy),
		websocket.EdgeIngressNginx, websocket.EdgeNginxInc, websocket.EdgeContour, websocket.EdgeAWSALB, websocket.EdgeTraefik,
		websocket.Edge(websocket.EdgeHAProxy)))

	return transformers.Config{
		Mode: transformers.Mode("fix"), FailOn: transformers.FailOn("never"), Enable: nil, Disable: nil, Exclude: []types.Selector{target},
		Flux:       flux,
		Reload:     reloader.Config{Auto: true, Targets: []reloader.Target{reload}, HashSecrets: true, ReloaderImage: "a"},
		Websockets: []websocket.Declaration{declaration}, PulsarProxies: []websocket.PulsarProxy{proxy}, OpenPorts: []ingressnginx.OpenPort{open},
	}
}

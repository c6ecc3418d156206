//go:build unix

package main

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A shape generates inputs that grow in one awkward way.
type shape struct {
	name     string
	generate func(n int) string
}

var shapes = []shape{
	// Many objects that have nothing to do with each other.
	{"apps", func(n int) string {
		return numbered(n, workload("app#", httpPort)+service("app#", servicePort("http")))
	}},
	{"findings", func(n int) string { return numbered(n, workload("app#", httpPort)+service("app#", servicePort("web"))) }},
	{"tiny", func(n int) string { return numbered(n, object("v1", "ConfigMap", "c#")) }},
	{"resourcelist", resourceList},

	// Many objects that all concern the same pods.
	{"policies", func(n int) string {
		return numbered(n, workload("app#", httpPort)+service("app#", servicePort("http"))) + numbered(n, policy)
	}},
	{"mesh-ok", func(n int) string { return numbered(n, workload("one", httpPort)+service("one", servicePort("http"))) }},
	{"mesh-stale", func(n int) string { return numbered(n, workload("one", httpPort)+service("one", servicePort("web"))) }},
	{"mesh-probe", func(n int) string {
		return numbered(n, workload("one", httpPort+"        livenessProbe: {httpGet: {port: 80}}\n")+service("one", servicePort("http")))
	}},

	{"shared-config", func(n int) string {
		mount := "        volumeMounts: [{name: site, mountPath: /etc/nginx/conf.d}]\n      volumes: [{name: site, configMap: {name: shared}}]\n"
		return object("v1", "ConfigMap", "shared") + "data:\n" + numbered(n, "  site-#.conf: server { listen 8080; }\n") +
			numbered(n, strings.Replace(workload("app#", httpPort+mount), "image: w:1", "image: nginx:1.28", 1))
	}},

	// Many entries of one list or map.
	{"ports-ok", func(n int) string { return manyPorts(n, "p#", containerPort("p#", "PORT")) }},
	{"ports-stale", func(n int) string { return manyPorts(n, "old#", containerPort("p#", "PORT")) }},
	{"ports-quoted", func(n int) string { return manyPorts(n, "p#", containerPort("p#", `"PORT"`)) }},
	{"ports-dup", func(n int) string {
		return manyPorts(n, "p#", containerPort("p#", "PORT"), containerPort("q#", "PORT"))
	}},
	{"regex-many", func(n int) string {
		return crd + numbered(n, "          field#:\n            type: string\n            pattern: '^#[^\\\\]*$'\n")
	}},
	{"duplicate-keys", func(n int) string {
		return object("v1", "ConfigMap", "keys") + "data:\n" + numbered(n, "  k#: a\n  k#: b\n")
	}},
	{"one-key", func(n int) string { return object("v1", "ConfigMap", "keys") + "data:\n" + numbered(n, "  k: v#\n") }},
	{"one-line", func(n int) string {
		return object("v1", "ConfigMap", "keys") + "data: {" + numbered(n, "k#: a, k#: b, ") + "}\n"
	}},
}

var shapeFlags = map[string][]string{"shared-config": {"--reload", "--roll"}}

func generate(name string, n int) ([]byte, error) {
	i := slices.IndexFunc(shapes, func(s shape) bool { return s.name == name })
	if i < 0 {
		return nil, fmt.Errorf("no shape is called %q", name)
	}
	return []byte(shapes[i].generate(n)), nil
}

// numbered repeats text, with its count in the place of # and a port number of its own in that of PORT.
func numbered(n int, text string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(strings.ReplaceAll(text, "#", strconv.Itoa(i)), "PORT", strconv.Itoa(1024+i%64000)))
	}
	return b.String()
}

func object(apiVersion, kind, name string) string {
	return "---\napiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: " + name + "}\n"
}

const httpPort = "        - {name: http, containerPort: 8080}\n"

func containerPort(name, number string) string {
	return "        - name: " + name + "\n          containerPort: " + number + "\n"
}

func servicePort(target string) string {
	return "  - {name: http, port: 80, targetPort: " + target + "}\n"
}

func workload(app, ports string) string {
	return object("apps/v1", "Deployment", "w#") + `spec:
  selector:
    matchLabels: {app: ` + app + `}
  template:
    metadata:
      labels: {app: ` + app + `}
    spec:
      containers:
      - name: c
        image: w:1
        ports:
` + ports
}

func service(app, ports string) string {
	return object("v1", "Service", "s#") + "spec:\n  selector: {app: " + app + "}\n  ports:\n" + ports
}

var policy = object("networking.k8s.io/v1", "NetworkPolicy", "p#") + "spec:\n  podSelector: {}\n  ingress:\n  - ports: [{port: PORT}]\n"

// manyPorts returns one pod with n ports of each kind, and a Service with n ports.
func manyPorts(n int, target string, kinds ...string) string {
	var ports strings.Builder
	for _, kind := range kinds {
		ports.WriteString(numbered(n, kind))
	}
	return numbered(1, workload("one", ports.String())+service("one", numbered(n, "  - name: p#\n    port: PORT\n    targetPort: "+target+"\n")))
}

var crd = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "things.example.com") + `spec:
  group: example.com
  scope: Namespaced
  names: {kind: Thing, plural: things}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
`

// app holds the items of one application, called app-NUMBER.
//
//go:embed app.yaml
var app string

// resourceList returns n objects of applications that share one namespace and
// some labels. One application in ten has a Service to repair.
func resourceList(n int) string {
	var list strings.Builder
	list.WriteString("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n")
	for i := range n / strings.Count(app, "- apiVersion:") {
		target := "http"
		if i%10 == 0 {
			target = "web"
		}
		list.WriteString(strings.NewReplacer("NUMBER", strconv.Itoa(i), "TARGET", target).Replace(app))
	}
	return list.String()
}

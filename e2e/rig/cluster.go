package rig

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// A Cluster is a client of a real API server. It is safe for parallel tests.
//
// Its methods take a YAML stream, create the namespaces that the objects name, and put those that name
// none in "default". They return the server's refusals as errors, each naming its object.
type Cluster struct {
	// Kubeconfig is the path of an administrator's kubeconfig, for kubectl and Helm.
	Kubeconfig string

	url, token string
	client     *http.Client
	resources  sync.Map // "apiVersion kind" to resource
	namespaces sync.Map // the names of those that exist
}

// A Reply holds objects as the server stored them, or would have, and its warnings.
type Reply struct {
	Objects  Objects
	Warnings []string
}

// A StatusError is the server's refusal.
type StatusError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *StatusError) Error() string { return fmt.Sprintf("%d: %s", e.Code, e.Message) }

// Apply applies a manifest server-side, as Flux does, and waits until the CRDs in it are served.
func (c *Cluster) Apply(t testing.TB, manifest string) (Reply, error) {
	t.Helper()
	reply, err := c.send(t, http.MethodPatch, manifest, false)
	for _, object := range reply.Objects {
		if object.GetKind() == "CustomResourceDefinition" {
			c.awaitCRD(t, object)
		}
	}
	return reply, err
}

// DryRun is Apply without storing anything.
func (c *Cluster) DryRun(t testing.TB, manifest string) (Reply, error) {
	t.Helper()
	return c.send(t, http.MethodPatch, manifest, true)
}

// DryRunCreate is a dry run of a plain create, which accepts some objects that server-side apply refuses.
func (c *Cluster) DryRunCreate(t testing.TB, manifest string) (Reply, error) {
	t.Helper()
	return c.send(t, http.MethodPost, manifest, true)
}

// Delete deletes the objects of a manifest.
func (c *Cluster) Delete(t testing.TB, manifest string) error {
	t.Helper()
	_, err := c.send(t, http.MethodDelete, manifest, false)
	return err
}

// Get returns a stored object, and fails the test if there is none.
func (c *Cluster) Get(t testing.TB, apiVersion, kind, namespace, name string) *yaml.RNode {
	t.Helper()
	target, err := c.Path(apiVersion, kind, namespace, name)
	require.NoError(t, err)
	response, err := c.Do(http.MethodGet, target, "", "")
	require.NoError(t, err)
	return parseJSON(t, response.Body)
}

// Path returns an object's target for [Cluster.Do].
func (c *Cluster) Path(apiVersion, kind, namespace, name string) (string, error) {
	collection, err := c.collection(apiVersion, kind, namespace)
	return collection + "/" + url.PathEscape(name), err
}

func (c *Cluster) send(t testing.TB, method, manifest string, dryRun bool) (Reply, error) {
	t.Helper()
	var reply Reply
	var refusals []error
	for _, object := range Parse(t, manifest) {
		response, err := c.sendObject(method, object, dryRun)
		reply.Warnings = append(reply.Warnings, response.Warnings...)
		if err != nil {
			refusals = append(refusals, fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err))
			continue
		}
		reply.Objects = append(reply.Objects, parseJSON(t, response.Body))
	}
	return reply, errors.Join(refusals...)
}

func (c *Cluster) sendObject(method string, object *yaml.RNode, dryRun bool) (Response, error) {
	target, err := c.collection(object.GetApiVersion(), object.GetKind(), object.GetNamespace())
	if err != nil {
		return Response{}, err
	}
	if method != http.MethodPost {
		target += "/" + url.PathEscape(object.GetName())
	}
	if method == http.MethodDelete {
		return c.Do(method, target, "", "")
	}
	body, err := object.String()
	if err != nil {
		return Response{}, err
	}
	query, contentType := url.Values{"fieldManager": {"chartmend-e2e"}}, "application/yaml"
	if method == http.MethodPatch {
		query.Set("force", "true")
		contentType = "application/apply-patch+yaml"
	}
	if dryRun {
		query.Set("dryRun", "All")
	}
	return c.Do(method, target+"?"+query.Encode(), contentType, body)
}

func parseJSON(t testing.TB, body []byte) *yaml.RNode {
	t.Helper()
	node, err := yaml.ConvertJSONToYamlNode(string(body))
	if err != nil { // it goes through block style, in which kyaml cannot write every script
		node, err = yaml.Parse(string(body))
	}
	require.NoError(t, err)
	return node
}

// A Response is the server's answer to one request.
type Response struct {
	Body     []byte
	Warnings []string
}

// Do sends one request. Any status but a success is a [*StatusError].
func (c *Cluster) Do(method, target, contentType, body string) (Response, error) {
	request, err := http.NewRequest(method, c.url+target, strings.NewReader(body))
	if err != nil {
		return Response{}, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", contentType)
	answer, err := c.client.Do(request)
	if err != nil {
		return Response{}, err
	}
	defer answer.Body.Close()
	response := Response{Warnings: answer.Header.Values("Warning")}
	if response.Body, err = io.ReadAll(answer.Body); err != nil || answer.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	status := &StatusError{Code: answer.StatusCode, Message: string(response.Body)}
	_ = json.Unmarshal(response.Body, status) // Not every refusal is a Status object.
	return response, status
}

type resource struct {
	Name       string `json:"name"`
	Kind       string `json:"kind"`
	Namespaced bool   `json:"namespaced"`
}

// collection returns the URL path under which objects of a kind live.
func (c *Cluster) collection(apiVersion, kind, namespace string) (string, error) {
	found, err := c.discover(apiVersion, kind)
	if err != nil {
		return "", err
	}
	if !found.Namespaced {
		return path.Join(apiRoot(apiVersion), found.Name), nil
	}
	namespace = cmp.Or(namespace, "default")
	return path.Join(apiRoot(apiVersion), "namespaces", namespace, found.Name), c.ensureNamespace(namespace)
}

func apiRoot(apiVersion string) string {
	if strings.Contains(apiVersion, "/") {
		return "/apis/" + apiVersion
	}
	return "/api/" + apiVersion
}

func (c *Cluster) discover(apiVersion, kind string) (resource, error) {
	key := apiVersion + " " + kind
	if known, ok := c.resources.Load(key); ok {
		return known.(resource), nil
	}
	response, err := c.Do(http.MethodGet, apiRoot(apiVersion), "", "")
	if err != nil {
		return resource{}, fmt.Errorf("the server does not serve %s: %w", key, err)
	}
	var list struct {
		Resources []resource `json:"resources"`
	}
	if err := json.Unmarshal(response.Body, &list); err != nil {
		return resource{}, err
	}
	for _, found := range list.Resources {
		if found.Kind == kind && !strings.Contains(found.Name, "/") {
			c.resources.Store(key, found)
			return found, nil
		}
	}
	return resource{}, fmt.Errorf("the server does not serve %s", key)
}

func (c *Cluster) ensureNamespace(name string) error {
	if _, ok := c.namespaces.Load(name); ok {
		return nil
	}
	_, err := c.Do(http.MethodPost, "/api/v1/namespaces", "application/json", fmt.Sprintf(`{"metadata": {"name": %q}}`, name))
	if status, ok := errors.AsType[*StatusError](err); err != nil && (!ok || status.Code != http.StatusConflict) {
		return fmt.Errorf("creating namespace %s: %w", name, err)
	}
	c.namespaces.Store(name, true)
	return nil
}

func (c *Cluster) awaitCRD(t testing.TB, crd *yaml.RNode) {
	t.Helper()
	for _, version := range elements(crd, "spec", "versions") {
		if Field(version, "served") != "true" {
			continue
		}
		apiVersion := Field(crd, "spec", "group") + "/" + Field(version, "name")
		require.Eventually(t, func() bool {
			_, err := c.discover(apiVersion, Field(crd, "spec", "names", "kind"))
			return err == nil
		}, patience, 20*time.Millisecond, "%s is not served", crd.GetName())
	}
}

package gateway_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/websocket"

	"github.com/chartmend/chartmend/e2e/rig"
)

const chatGateway = `apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: chat, namespace: default}
spec:
  gatewayClassName: websockets
  listeners: [{name: http, port: 8000, protocol: HTTP, allowedRoutes: {namespaces: {from: All}}}]
`

// The app serves pages on 8080 and websockets on 9090, which neither its Service nor its route knows.
const chat = `apiVersion: v1
kind: Pod
metadata: {name: chat, namespace: %[1]s, labels: {app: chat}}
spec:
  containers: [{name: chat, image: chat}]
---
apiVersion: v1
kind: Service
metadata: {name: chat, namespace: %[1]s}
spec:
  selector: {app: chat}
  ports: [{name: http, port: 80, targetPort: 8080}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: chat, namespace: %[1]s}
spec:
  parentRefs: [{name: chat, namespace: default}]
  hostnames: [%[1]s.example.com]
  rules:
    - backendRefs: [{name: chat, port: 80}]
%[2]s`

func TestAHandshakePassesTraefikOnlyAfterTheRepair(t *testing.T) {
	t.Parallel()
	apply(t, chatGateway)
	startTraefik(t, "websockets", 8000)
	serve(t, 8080, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "a page") }))
	serve(t, 9090, websocket.Handler(func(ws *websocket.Conn) { _, _ = io.Copy(ws, ws) }))

	for _, tc := range []struct{ name, rule, entry string }{
		{"misled-rule", "    - {matches: [{path: {value: /ws}}], backendRefs: [{name: chat, port: 80}], timeouts: {request: 5s}}\n", ""},
		{"added-rule", "", ", edge: gateway-api"},
		{"app-protocol", "", ", edge: gateway-api, appProtocol: true"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			host, broken := tc.name+".example.com", fmt.Sprintf(chat, tc.name, tc.rule)
			deploy(t, tc.name, broken)
			require.Eventually(t, func() bool { return page(host) == "a page" }, patience, 50*time.Millisecond)
			_, err := echo(host, "hello")
			require.ErrorIs(t, err, websocket.ErrBadStatus)

			config := rig.Config(t, "{websockets: [{target: {kind: Pod}, port: 9090, tls: false"+tc.entry+"}]}")
			deploy(t, tc.name, rig.Chartmend(t, "fix", "--config", config).Stdin(broken).Output())
			require.EventuallyWithT(t, func(t *assert.CollectT) {
				answer, err := echo(host, "hello")
				assert.NoError(t, err)
				assert.Equal(t, "hello", answer)
			}, patience, 50*time.Millisecond)
			assert.Equal(t, "a page", page(host))
		})
	}
}

func serve(t *testing.T, port int, handler http.Handler) {
	t.Helper()
	listener, err := net.Listen("tcp", fmt.Sprint(podIP, ":", port))
	require.NoError(t, err)
	backend := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler, ReadHeaderTimeout: patience}}
	backend.Start()
	t.Cleanup(backend.Close)
}

// deploy applies the Service and the route, and leads each of the Service's ports to its target in the pod.
func deploy(t *testing.T, namespace, manifest string) {
	t.Helper()
	objects := rig.Parse(t, manifest)
	service, pod := objects.Find(t, "Service", "chat"), objects.Find(t, "Pod", "chat")
	var ports []string
	for i := 0; rig.Field(service, "spec", "ports", fmt.Sprint(i), "name") != ""; i++ {
		name, target := rig.Field(service, "spec", "ports", fmt.Sprint(i), "name"), rig.Field(service, "spec", "ports", fmt.Sprint(i), "targetPort")
		if number := rig.Field(pod, "spec", "containers", "0", "ports", "[name="+target+"]", "containerPort"); number != "" {
			target = number
		}
		ports = append(ports, fmt.Sprintf("{name: %s, port: %s}", name, target))
	}
	apply(t, service.MustString()+"---\n"+endpoints(namespace, "chat", strings.Join(ports, ", "))+"---\n"+objects.Find(t, "HTTPRoute", "chat").MustString())
}

const entryPoint = "127.0.0.1:8000"

func page(host string) string {
	request, _ := http.NewRequest(http.MethodGet, "http://"+entryPoint, nil)
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func echo(host, message string) (answer string, err error) {
	conn, err := net.Dial("tcp", entryPoint)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(patience))
	config, _ := websocket.NewConfig("ws://"+host+"/ws", "http://"+host)
	ws, err := websocket.NewClient(config, conn)
	if err != nil {
		return "", err
	}
	if err := websocket.Message.Send(ws, message); err != nil {
		return "", err
	}
	err = websocket.Message.Receive(ws, &answer)
	return answer, err
}

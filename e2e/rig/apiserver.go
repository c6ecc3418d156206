package rig

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience bounds every wait. It is long because test packages share the machine with a compiler.
const patience = 2 * time.Minute

var cluster struct {
	once sync.Once
	*Cluster
	err error
}

// APIServer returns the test package's etcd and kube-apiserver, and starts them on first use. There are no
// controllers and no nodes. MutatingAdmissionPolicy is served at v1beta1.
func APIServer(t testing.TB) *Cluster {
	t.Helper()
	etcd, apiserver := Tool(t, "etcd"), Tool(t, "kube-apiserver")
	cluster.once.Do(func() {
		cluster.Cluster, cluster.err = startCluster(etcd, apiserver,
			"MutatingAdmissionPolicy=true", "admissionregistration.k8s.io/v1beta1=true")
	})
	require.NoError(t, cluster.err)
	return cluster.Cluster
}

// AlphaAPIServer starts a server of its own, with every alpha and beta API and feature switched on.
func AlphaAPIServer(t testing.TB) *Cluster {
	t.Helper()
	c, err := startCluster(Tool(t, "etcd"), Tool(t, "kube-apiserver"), "AllAlpha=true,AllBeta=true", "api/all=true")
	require.NoError(t, err)
	return c
}

func startCluster(etcdPath, apiserverPath, featureGates, apis string) (*Cluster, error) {
	dir, err := sharedDir("cluster")
	if err != nil {
		return nil, err
	}
	addrs, err := freeAddrs(3)
	if err != nil {
		return nil, err
	}
	etcdURL, peerURL := "http://"+addrs[0], "http://"+addrs[1]
	host, port, _ := net.SplitHostPort(addrs[2])
	c := &Cluster{url: "https://" + addrs[2], token: rand.Text(), Kubeconfig: filepath.Join(dir, "kubeconfig")}
	if err := c.writeCredentials(dir); err != nil {
		return nil, err
	}

	var servers []*Process
	for _, cmd := range []*exec.Cmd{
		exec.Command(etcdPath, "--data-dir=etcd", "--unsafe-no-fsync",
			"--listen-client-urls="+etcdURL, "--advertise-client-urls="+etcdURL, "--listen-peer-urls="+peerURL,
			"--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL),
		exec.Command(apiserverPath, "--etcd-servers="+etcdURL, "--cert-dir=.",
			"--bind-address="+host, "--advertise-address="+host, "--secure-port="+port,
			"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16",
			"--token-auth-file=tokens.csv", "--service-account-issuer="+c.url,
			"--service-account-key-file=sa.key", "--service-account-signing-key-file=sa.key",
			"--allow-privileged", "--disable-admission-plugins=ServiceAccount", "--enable-priority-and-fairness=false",
			"--feature-gates="+featureGates, "--runtime-config="+apis),
	} {
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOGC=300", "GOMEMLIMIT=1GiB") // memory is cheaper than collecting it
		server, err := start(cmd, dir)
		if err != nil {
			return nil, err
		}
		atExit(server.Stop)
		servers = append(servers, server)
	}

	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		err := c.ready(filepath.Join(dir, "apiserver.crt"))
		if err == nil {
			return c, nil
		}
		if time.Now().After(deadline) || servers[0].Exited() || servers[1].Exited() {
			return nil, fmt.Errorf("the API server did not start: %w\n%s\n%s", err, servers[0].Log(), servers[1].Log())
		}
	}
}

const kubeconfig = `apiVersion: v1
kind: Config
current-context: e2e
contexts: [{name: e2e, context: {cluster: e2e, user: admin}}]
clusters: [{name: e2e, cluster: {server: %q, certificate-authority: apiserver.crt}}]
users: [{name: admin, user: {token: %q}}]
`

func (c *Cluster) writeCredentials(dir string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	der, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "sa.key"), pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}), 0o600),
		os.WriteFile(filepath.Join(dir, "tokens.csv"), []byte(c.token+",admin,admin,system:masters\n"), 0o600),
		os.WriteFile(c.Kubeconfig, fmt.Appendf(nil, kubeconfig, c.url, c.token), 0o600),
	)
}

// ready trusts the certificate that the server signs for itself as it starts, and asks whether it is up.
func (c *Cluster) ready(certFile string) error {
	certs, err := os.ReadFile(certFile)
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certs)
	c.client = &http.Client{Timeout: patience, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	_, err = c.Do(http.MethodGet, "/readyz", "", "")
	return err
}

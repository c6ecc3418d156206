package setup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/container"
)

// URL returns the address of one of the app's routes as seen from its pod,
// following the settings that move it. The host may be a $(NAME) of the app's.
func (s *Setup) URL(route string) (string, error) {
	if s.launch.Hidden != "" {
		return "", s.errHidden()
	}
	scheme, err := Scheme(s.container.Mounts, s.flag(s.Reload.Post.WebConfigFlag))
	if err != nil {
		return "", err
	}
	address, err := s.address()
	if err != nil {
		return "", err
	}
	prefix, err := s.prefix()
	if err != nil {
		return "", err
	}
	escaped := (&url.URL{Path: path.Join("/", prefix, route)}).EscapedPath()
	return scheme + "://" + address + strings.ReplaceAll(escaped, "$", "%24"), nil
}

// flag returns a flag's last value, expanded, or "".
func (s *Setup) flag(name string) string { return s.container.Env.Expand(s.flags.Value(name)) }

// address quotes no value in its errors, since one may come from a Secret.
func (s *Setup) address() (string, error) {
	post := s.Reload.Post
	host, port := s.lookup(post.ListenHost), s.lookup(post.ListenPort)
	if listen := s.lookup(post.Listen); listen.text != "" {
		var err error
		host, port = listen, listen
		if host.text, port.text, err = net.SplitHostPort(listen.text); err != nil {
			return "", fmt.Errorf("%s does not show a host and a port", listen.where)
		}
	}
	if !port.isSet() {
		port = value{strconv.Itoa(post.Port), "its config"}
	}
	if n, err := strconv.ParseUint(port.text, 10, 16); err != nil || n == 0 {
		return "", fmt.Errorf("%s does not show its port", port.where)
	}
	name, isVariable := HostVariable(host.text)
	switch ip := net.ParseIP(host.text); {
	case host.text == "" || ip.IsUnspecified():
		host.text = "127.0.0.1"
	case ip == nil && host.text != "localhost" && (!isVariable || !s.container.Env.Lookup(name).Set):
		return "", fmt.Errorf("%s does not show the address that it listens on", host.where)
	}
	return net.JoinHostPort(host.text, port.text), nil
}

// HostVariable returns the NAME of the first $(NAME) in text.
func HostVariable(text string) (name string, ok bool) {
	if _, rest, found := strings.Cut(text, "$("); found {
		name, _, ok = strings.Cut(rest, ")")
	}
	return name, ok
}

func (s *Setup) prefix() (string, error) {
	prefix := s.flag(s.Reload.Post.PrefixFlag)
	if external := s.flag(s.Reload.Post.ExternalFlag); prefix == "" && external != "" {
		// The host is often a variable, which url.Parse would refuse.
		_, rest, ok := strings.Cut(external, "://")
		if ok || !strings.HasPrefix(external, "$") {
			_, prefix, _ = strings.Cut(cmp.Or(rest, external), "/")
			prefix, _, _ = strings.Cut(prefix, "?")
		} else {
			prefix = external
		}
		if plain, err := url.PathUnescape(prefix); err == nil {
			prefix = plain
		}
	}
	if container.HasVariable(prefix) {
		return "", fmt.Errorf("the path of its URLs depends on %q", prefix)
	}
	return prefix, nil
}

// Scheme returns http or https for a server with this web config file, in the
// format that the Prometheus family shares. A server that wants credentials is an error.
func Scheme(mounts container.Mounts, file string) (string, error) {
	if file == "" {
		return "http", nil
	}
	text, ok := mounts.ReadFile(file)
	var web struct {
		Users map[string]json.RawMessage `json:"basic_auth_users"`
		TLS   map[string]json.RawMessage `json:"tls_server_config"`
	}
	switch {
	case !ok || yaml.Unmarshal([]byte(text), &web) != nil:
		return "", fmt.Errorf("its web config %s, which may ask for TLS or a password, cannot be read", file)
	case len(web.Users) > 0 || strings.HasPrefix(string(web.TLS["client_auth_type"]), `"Require`):
		return "", fmt.Errorf("its web config %s asks for credentials", file)
	case len(web.TLS) > 0:
		return "https", nil
	}
	return "http", nil
}

// FlagsKnown reports whether no variable could stand for a flag that moves the app's port.
func (s *Setup) FlagsKnown() bool {
	return !slices.ContainsFunc(s.container.Env.ExpandAll(s.flags), func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return container.HasVariable(name)
	})
}

// MayListenOn reports whether one of the app's listen flags, which may be repeated, has the port.
func (s *Setup) MayListenOn(port int) bool {
	return slices.ContainsFunc(s.container.Env.ExpandAll(s.flags.Values(s.Reload.Post.Listen.Flags...)), func(address string) bool {
		return strings.HasSuffix(address, ":"+strconv.Itoa(port))
	})
}

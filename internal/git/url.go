package git

import (
	"net/url"
	"strings"
)

// Address returns the host and path of a repository's URL, which are the same over SSH and HTTPS.
// It is empty for a folder on this machine.
func Address(location string) string {
	if host, path, scp := strings.Cut(location, ":"); scp && !strings.HasPrefix(path, "//") {
		location = "ssh://" + host + "/" + strings.TrimPrefix(path, "/")
	}
	u, err := url.Parse(strings.ToLower(location))
	if err != nil || u.Hostname() == "" {
		return ""
	}
	return strings.TrimPrefix(u.Hostname(), "ssh.") + strings.TrimSuffix(strings.TrimRight(u.Path, "/"), ".git")
}

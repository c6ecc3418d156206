package apiversion

import (
	"strconv"

	"github.com/chartmend/chartmend/internal/manifest"
)

func (c *conversion) ingress(spec manifest.Value) {
	c.backend(spec.Get("backend"))
	c.rename(spec.Get("backend"), "defaultBackend")
	for _, host := range spec.Get("rules").Items() {
		for _, path := range host.Get("http", "paths").Items() {
			c.backend(path.Get("backend"))
			c.orDefault(path.Get("pathType"), "ImplementationSpecific")
		}
	}
}

func (c *conversion) backend(backend manifest.Value) {
	port, key := backend.Get("servicePort"), "number"
	if port.Type() == manifest.String {
		key = "name"
		if _, err := strconv.Atoi(port.Str()); err == nil || port.Unknown() {
			c.obstacle = "a servicePort here could be a number or a name"
		}
	}
	c.move(backend.Get("serviceName"), backend.Get("service", "name"))
	c.move(port, backend.Get("service", "port", key))
}

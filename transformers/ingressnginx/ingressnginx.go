// Package ingressnginx names the config type of openPorts as released programs import it.
package ingressnginx

import "github.com/chartmend/chartmend/transformers/openport"

// OpenPort is [openport.Entry].
type OpenPort = openport.Entry

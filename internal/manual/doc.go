// Package manual has only tests: the samples, links and output that the manual shows.
package manual

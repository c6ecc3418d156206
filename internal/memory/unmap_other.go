//go:build !linux

package memory

func unmapStartup() {}

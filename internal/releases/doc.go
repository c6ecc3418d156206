// Package releases has only tests: what earlier releases left with users, in testdata/releases, still opens.
package releases

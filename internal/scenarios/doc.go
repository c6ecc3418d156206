// Package scenarios has only tests: whole repositories, and what the command makes of them.
package scenarios

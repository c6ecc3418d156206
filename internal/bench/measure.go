//go:build unix

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A command is a program to measure.
type command struct {
	Args    []string
	Stdin   string // a file, which is sent through a pipe as under a host
	Timeout time.Duration
}

// A cost is what one run of a command took.
type cost struct {
	Millis, Megabytes float64
	Exit              int
	LastLine          string // of stderr
}

// measure runs the commands in turn, so that a busy machine slows all alike, and
// returns the median cost of each. It goes on for about as long as patience.
func measure(fewest int, patience time.Duration, commands ...command) ([]cost, error) {
	const most = 201
	millis, megabytes := make([][]float64, len(commands)), make([][]float64, len(commands))
	for runs, start := 0, time.Now(); runs < fewest || runs < most && time.Since(start) < patience; runs++ {
		for i, cmd := range commands {
			c, err := throughLauncher(cmd)
			if err != nil {
				return nil, err
			}
			if c.Exit != 0 && (c.Exit != 1 || !slices.Contains(cmd.Args, "diff") && !slices.Contains(cmd.Args, "check")) {
				return nil, fmt.Errorf("exit %d after %.0f ms: %s", c.Exit, c.Millis, c.LastLine)
			}
			millis[i], megabytes[i] = append(millis[i], c.Millis), append(megabytes[i], c.Megabytes)
		}
	}
	medians := make([]cost, len(commands))
	for i := range commands {
		medians[i] = cost{Millis: median(millis[i]), Megabytes: median(megabytes[i])}
	}
	return medians, nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// A child's peak memory starts at its parent's, so a fresh and small copy of
// this program, which finds the command in launcherEnv, starts each run.
const launcherEnv = "CHARTMEND_BENCH_LAUNCHER"

func throughLauncher(run command) (c cost, err error) {
	self, err := os.Executable()
	if err != nil {
		return c, err
	}
	order, err := json.Marshal(run)
	if err != nil {
		return c, err
	}
	cmd := exec.Command(self)
	cmd.Env, cmd.Stderr = append(os.Environ(), launcherEnv+"="+string(order)), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return c, err
	}
	return c, json.Unmarshal(output, &c)
}

// launch runs a command and prints its cost.
func launch(order string) error {
	var run command
	if err := json.Unmarshal([]byte(order), &run); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), run.Timeout)
	defer cancel()
	var stderr tail
	cmd := exec.CommandContext(ctx, run.Args[0], run.Args[1:]...)
	cmd.Stdout, cmd.Stderr = io.Discard, &stderr
	if run.Stdin != "" {
		input, err := os.Open(run.Stdin)
		if err != nil {
			return err
		}
		defer input.Close()
		cmd.Stdin = struct{ io.Reader }{bufio.NewReader(input)}
	}
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	c := cost{Millis: time.Since(start).Seconds() * 1e3, Exit: cmd.ProcessState.ExitCode(), LastLine: stderr.lastLine()}
	if ctx.Err() != nil {
		c.LastLine = "too slow"
	}
	c.Megabytes = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1e6
	if runtime.GOOS != "darwin" { // which alone counts bytes
		c.Megabytes *= 1024
	}
	return json.NewEncoder(os.Stdout).Encode(c)
}

// A tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const kept = 300
	t.text = append(t.text, p[max(len(p)-kept, 0):]...)
	t.text = t.text[max(len(t.text)-kept, 0):]
	return len(p), nil
}

func (t *tail) lastLine() string {
	text := strings.TrimSpace(string(t.text))
	return text[strings.LastIndexByte(text, '\n')+1:]
}

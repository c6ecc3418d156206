// Package cli is the chartmend command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/memory"
	"github.com/chartmend/chartmend/internal/report"
)

// The exit codes.
const (
	exitDone     = 0
	exitFailed   = 1 // see failure
	exitUnusable = 2 // input, config or arguments; or output that could not be written

	exitInterrupted = 130
)

// A failure ends a run that did its work but must not pass. Its reason is nil if
// the report has said it all.
type failure struct{ reason error }

func (f failure) Error() string { return fmt.Sprint(f.reason) }

func failIf(reason error) error {
	if reason == nil {
		return nil
	}
	return failure{reason}
}

// Main runs the command with the arguments after its name, and returns the exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.AddCommand(
		fixCommand(), checkCommand(), diffCommand(), exportCommand(), renderCommand(), argoCDCommand(),
		explainCommand(), schemaCommand(), versionCommand(), inPodCommand(),
	)
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})

	ctx := context.Background()
	if cmd, _, _ := root.Find(args); !cmd.Hidden { // what runs in a pod has its own use for signals
		var stop func()
		ctx, stop = interruptible(ctx)
		defer stop()
	}
	err := root.ExecuteContext(ctx)
	if ctx.Err() != nil {
		return exitInterrupted
	}
	failed, ran := errors.AsType[failure](err)
	if err != nil && (!ran || failed.reason != nil) {
		_, _ = fmt.Fprintln(stderr, "chartmend:", err)
	}
	switch {
	case err == nil:
		return exitDone
	case ran:
		return exitFailed
	}
	return exitUnusable
}

// interruptible returns a context that a signal ends, so that workers and temporary folders
// are cleared away. What cannot be stopped, such as a read of stdin, gets a moment and no more.
func interruptible(parent context.Context) (context.Context, func()) {
	const grace = 2 * time.Second
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
	done := make(chan struct{})
	cancelExit := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(grace):
			os.Exit(exitInterrupted)
		case <-done:
		}
	})
	return ctx, func() {
		cancelExit()
		close(done)
		stop()
	}
}

// emit writes the command's output in one piece.
func emit(cmd *cobra.Command, output ...[]byte) error {
	memory.BeginWriting()
	if _, err := manifest.Output(output).WriteTo(cmd.OutOrStdout()); err != nil {
		return fmt.Errorf("writing the output: %w", err)
	}
	return nil
}

func terminalFile(stream any) (*os.File, bool) {
	f, ok := stream.(*os.File)
	return f, ok && term.IsTerminal(int(f.Fd()))
}

func terminal(w io.Writer) report.Terminal {
	f, ok := terminalFile(w)
	if !ok {
		return report.Terminal{}
	}
	width, _, _ := term.GetSize(int(f.Fd()))
	return report.Terminal{Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", Width: width}
}

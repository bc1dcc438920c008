//go:build linux

// Package e2e runs the bot binary against real servers and the platform stand-ins.
package e2e

import (
	"context"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

// patience bounds every wait. It is long because the machine may be busy; nothing is timed by it.
const patience = 5 * time.Minute

var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "e2e-"); err != nil {
		panic(err)
	}
	_ = flag.Set("test.parallel", "4") // These tests mostly wait. The command line still decides.
	code := pgtest.Run(m)
	_ = os.RemoveAll(scratch)
	os.Exit(code)
}

// buildBot uses the race detector when the tests do.
var buildBot = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "bot")
	args := []string{"build", "-o", path}
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if output, err := exec.Command("go", append(args, "../cmd/bot")...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the bot: %w\n%s", err, output)
	}
	return path, nil
})

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must is for a call that returns a value: must(f())(t).
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func patient(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

// eventually polls for what another process gives no signal of.
func eventually(ctx context.Context, every time.Duration, holds func() bool) error {
	for !holds() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(every):
		}
	}
	return nil
}

// program finds a real server's binary. In CI, a missing one is a failure.
func program(t testing.TB, variable string, names ...string) string {
	t.Helper()
	for _, name := range append([]string{os.Getenv(variable)}, names...) {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	end := t.Skipf
	if os.Getenv("CI") != "" {
		end = t.Fatalf
	}
	end("%s is not installed: put it on PATH or name it in %s", names[0], variable)
	return ""
}

func freeAddress(t testing.TB) string {
	t.Helper()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	return listener.Addr().String()
}

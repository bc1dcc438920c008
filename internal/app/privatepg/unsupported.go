//go:build !(linux || darwin)

package privatepg

import (
	"context"
	"fmt"
	"runtime"
)

var errUnsupported = fmt.Errorf("%w for the bot's own use: that is unsupported on %s, so set DATABASE_URL to a server", ErrNotInstalled, runtime.GOOS)

// Server is never running on this system.
type Server struct{ URL, Dir string }

// Start fails with [ErrNotInstalled].
func Start(context.Context, string) (*Server, error) { return nil, errUnsupported }

// Stop does nothing.
func (*Server) Stop() error { return nil }

// Restart fails with [ErrNotInstalled].
func (*Server) Restart(context.Context) error { return errUnsupported }

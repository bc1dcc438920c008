// Package privatepg runs a Postgres of the program's own from the installed
// binaries, in a folder that survives restarts and on a socket inside that folder.
// Processes that name one folder share one server, and the last to stop shuts it down.
package privatepg

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// ErrNotInstalled means that this machine cannot run a private Postgres. The error says what to do.
var ErrNotInstalled = errors.New("no Postgres is installed")

// ClusterDir is Postgres's own data directory within the folder given to [Start].
const ClusterDir = "postgres"

// DefaultDir is the folder for data: $BOT_DATA_DIR, or else countersign under
// $XDG_DATA_HOME or ~/.local/share.
func DefaultDir() (string, error) {
	if dir := os.Getenv("BOT_DATA_DIR"); dir != "" {
		return dir, nil
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "countersign"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("set BOT_DATA_DIR to a folder for the bot's data: %w", err)
	}
	return filepath.Join(home, ".local", "share", "countersign"), nil
}

//go:build linux || darwin

package privatepg

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"strconv"
	"syscall"
)

// command prepares one of Postgres's programs to run on an open cluster folder,
// which it inherits as descriptor 3.
func command(program string, cluster *os.File, args ...string) (*exec.Cmd, error) {
	path := cluster.Name()
	// In a session of its own, it gets no Ctrl-C from the terminal.
	attributes := &syscall.SysProcAttr{Setsid: true}
	if os.Geteuid() == 0 {
		var err error
		if attributes.Credential, err = giveToNobody(cluster); err != nil {
			return nil, fmt.Errorf("hand the data to the account nobody, since Postgres will not run as root: %w", err)
		}
		if runtime.GOOS == "linux" {
			// The folders above may be closed to that account, and should stay so.
			path = "/proc/self/fd/3"
		}
	}
	cmd := exec.Command(program, append([]string{"-D", path}, args...)...) //nolint:noctx // The server outlives the call that starts it.
	cmd.Dir = "/"
	cmd.ExtraFiles = []*os.File{cluster}
	cmd.SysProcAttr = attributes
	// The bot's environment holds secrets.
	cmd.Env = []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	return cmd, nil
}

func giveToNobody(cluster *os.File) (*syscall.Credential, error) {
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, err
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, cluster.Chown(uid, gid) //nolint:gosec // Ids are 32 bits wide.
}

// admitOnlyThisUser writes the rules by which Postgres asks the kernel who is connecting.
func admitOnlyThisUser(cluster string) error {
	me, err := user.Current()
	if err != nil {
		return err
	}
	// The folder may belong to another account, so no link may lead out of it.
	root, err := os.OpenRoot(cluster)
	if err != nil {
		return err
	}
	return errors.Join(
		root.WriteFile("pg_hba.conf", []byte("local all,replication all peer map=owner\n"), 0o600),
		root.WriteFile("pg_ident.conf", []byte(`owner "`+me.Username+`" `+role+"\n"), 0o600),
		root.Close(),
	)
}

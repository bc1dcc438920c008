//go:build linux

package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const nobody = 65534

// home is a folder for a real server, which runs as nobody when the tests run as root.
type home struct {
	t   *testing.T
	dir string
}

func newHome(t *testing.T) home {
	t.Helper()
	dir := must(os.MkdirTemp("", "e2e-server-"))(t) // Unlike t.TempDir, its parents are open to nobody.
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if os.Geteuid() == 0 {
		check(t, os.Chown(dir, nobody, nobody))
	}
	return home{t, dir}
}

func (h home) write(name, text string) string {
	path := filepath.Join(h.dir, name)
	check(h.t, os.WriteFile(path, []byte(text), 0o600))
	if os.Geteuid() == 0 {
		check(h.t, os.Chown(path, nobody, nobody))
	}
	return path
}

func (h home) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.SysProcAttr = h.dir, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	cmd.Env = []string{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=" + h.dir, "USER=server", "GITEA_WORK_DIR=" + h.dir}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

func (h home) serve(cmd *exec.Cmd, healthURL string) {
	h.t.Helper()
	check(h.t, cmd.Start())
	h.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	check(h.t, eventually(patient(h.t), 50*time.Millisecond, func() bool { return answersOK(healthURL) }))
}

// Everything by which Gitea could call out is off, but for webhooks to loopback.
const giteaSettings = `RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[1]s
ROOT_URL = http://127.0.0.1:%[1]s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[webhook]
ALLOWED_HOST_LIST = loopback
[actions]
ENABLED = false
[log]
LEVEL = Warn
`

type gitea struct {
	t          *testing.T
	url, token string
	// adminToken has only the scopes that configs/gitea-admin.yaml asks for.
	adminToken string
}

type issue struct {
	Number int    `json:"number,omitempty"`
	Title  string `json:"title"`
	State  string `json:"state,omitempty"`
}

// startGitea gives a real Gitea in which the user demo has these repositories.
func startGitea(t *testing.T, repositories ...string) gitea {
	t.Helper()
	binary, h, address := program(t, "GITEA_BIN", "gitea"), newHome(t), freeAddress(t)
	settings := h.write("app.ini", fmt.Sprintf(giteaSettings, address[strings.LastIndex(address, ":")+1:]))
	admin := func(args ...string) string {
		output, err := h.command(binary, append([]string{"-c", settings}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("gitea %v: %v\n%s", args, err, output)
		}
		return string(output)
	}
	admin("migrate")
	admin("admin", "user", "create", "--username", "demo", "--password", rand.Text(), "--email", "demo@example.test", "--must-change-password=false", "--admin")
	token := func(name, scopes string) string {
		words := strings.Fields(admin("admin", "user", "generate-access-token", "--username", "demo", "--token-name", name, "--scopes", scopes, "--raw"))
		return words[len(words)-1]
	}
	g := gitea{
		t: t, url: "http://" + address, token: token("issues", "write:repository,write:issue,write:user"),
		adminToken: token("people", "write:admin,write:organization,write:issue,read:repository,read:user"),
	}
	h.serve(h.command(binary, "-c", settings, "web"), g.url+"/api/healthz")
	for _, name := range repositories {
		g.call(http.MethodPost, "/user/repos", map[string]string{"name": name}, nil)
	}
	return g
}

func (g gitea) env() []string {
	return []string{"GITEA_URL=" + g.url, "GITEA_TOKEN=" + g.token, "GITEA_ADMIN_TOKEN=" + g.adminToken}
}

// asAdmin reports to t, which may be a subtest's.
func (g gitea) asAdmin(t *testing.T) gitea { return gitea{t, g.url, g.adminToken, g.adminToken} }

func (g gitea) call(method, path string, body, answer any) {
	g.t.Helper()
	check(g.t, exchange(patient(g.t), method, g.url+"/api/v1"+path, g.token, body, answer))
}

func (g gitea) issues(repository, state string) (issues []issue) {
	g.t.Helper()
	g.call(http.MethodGet, "/repos/demo/"+repository+"/issues?state="+state, nil, &issues)
	return issues
}

type giteaAccount struct {
	Login   string `json:"login"`
	IsAdmin bool   `json:"is_admin"`
}

// account is empty if there is none.
func (g gitea) account(login string) (account giteaAccount) {
	g.t.Helper()
	g.call(http.MethodGet, "/users/"+login, nil, &account)
	return account
}

func startAlertmanager(t *testing.T, address, routes string) (url string) {
	t.Helper()
	binary, h := program(t, "ALERTMANAGER_BIN", "prometheus-alertmanager", "alertmanager"), newHome(t)
	settings := h.write("alertmanager.yml", routes)
	h.serve(h.command(binary, "--config.file="+settings, "--storage.path="+h.dir, "--web.listen-address="+address,
		"--web.external-url=http://"+address, "--cluster.listen-address="), "http://"+address+"/-/ready")
	return "http://" + address
}

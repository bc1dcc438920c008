package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/configs"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

const (
	asCommand = "COUNTERSIGN_TEST_AS_COMMAND"
	patience  = 2 * time.Minute
	hostToken = "host-token"
	shopToken = "shop-token-0123456789"
)

// TestMain lets the test binary be the command too, so that exit codes and signals are real.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	pgtest.Main(m)
}

// place is a working folder and the only variables that commands in it see.
type place struct {
	t     *testing.T
	dir   string
	env   []string
	stdin string
	// wrapper is a command line that the command is appended to.
	wrapper []string
}

func newPlace(t *testing.T, env ...string) *place {
	return &place{t: t, dir: t.TempDir(), env: env}
}

// shopPlace has the sample configuration as bot.yaml, over api, and a database.
func shopPlace(t *testing.T, api http.Handler) *place {
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	p := newPlace(t, "SHOP_URL="+server.URL, "SHOP_TOKEN="+shopToken, "BOT_HTTP_TOKEN="+hostToken, "DATABASE_URL="+pgtest.URL(t))
	p.write("bot.yaml", sampleShop(t))
	return p
}

func sampleShop(t *testing.T) string {
	data, err := configs.FS.ReadFile("shop.yaml")
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func (p *place) write(name, text string) {
	path := filepath.Join(p.dir, name)
	must(p.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)))
}

func (p *place) read(name string) string {
	data, err := os.ReadFile(filepath.Join(p.dir, name))
	must(p.t, err)
	return string(data)
}

func (p *place) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	must(p.t, err)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	p.t.Cleanup(cancel)
	line := slices.Concat(p.wrapper, []string{self}, args)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir, cmd.Stdin = p.dir, strings.NewReader(p.stdin)
	cmd.Env = append([]string{asCommand + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + p.dir, "GORACE=atexit_sleep_ms=0"}, p.env...)
	return cmd
}

// bot runs the command to its end, and checks its exit code.
func (p *place) bot(code int, args ...string) (stdout, stderr string) {
	p.t.Helper()
	var out, errs bytes.Buffer
	cmd := p.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		p.t.Fatalf("bot %v: %v, want exit %d\n%s%s", args, err, code, &out, &errs)
	}
	return out.String(), errs.String()
}

// running is a `bot run`.
type running struct {
	t   *testing.T
	cmd *exec.Cmd
	url string
	mu  sync.Mutex
	log strings.Builder
}

func (r *running) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(data)
}

func (r *running) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

func (p *place) run(args ...string) *running {
	r := &running{t: p.t, cmd: p.command(append([]string{"run", "--http", "127.0.0.1:0"}, args...)...)}
	r.cmd.Stderr = r
	must(p.t, r.cmd.Start())
	p.t.Cleanup(func() {
		_ = r.cmd.Process.Signal(syscall.SIGTERM)
		_ = r.cmd.Wait()
	})
	r.url = "http://" + r.awaitLog(`msg=listening address=(\S+)`)[1]
	return r
}

func (r *running) awaitLog(pattern string) []string {
	r.t.Helper()
	wanted := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if match := wanted.FindStringSubmatch(r.logged()); match != nil {
			return match
		}
	}
	r.t.Fatalf("no %s in the log:\n%s", pattern, r.logged())
	return nil
}

func (r *running) stop() {
	r.t.Helper()
	if err := errors.Join(r.cmd.Process.Signal(syscall.SIGTERM), r.cmd.Wait()); err != nil {
		r.t.Fatalf("%v\n%s", err, r.logged())
	}
}

func (r *running) send(method, path, body string) (status int, text string, err error) {
	request, err := http.NewRequestWithContext(r.t.Context(), method, r.url+path, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	request.Header.Set("Authorization", "Bearer "+hostToken)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return response.StatusCode, string(data), err
}

func (r *running) call(want int, method, path, body string) string {
	r.t.Helper()
	status, text, err := r.send(method, path, body)
	if err != nil || status != want {
		r.t.Fatalf("%s %s: %d %s %v, want %d", method, path, status, text, err, want)
	}
	return text
}

// card asks for a refund on the espresso machine, and returns its confirmation's id.
func (r *running) card(user, amount string) string {
	r.t.Helper()
	var result struct {
		Selection struct {
			ID      string
			Options []struct{ ID string }
		}
		Confirmation struct{ ID string }
	}
	who := `{"session":"s","user":"` + user + `",`
	must(r.t, jsonvalue.Unmarshal([]byte(r.call(200, "POST", "/v1/invoke", who+`"tool":"refund_order","args":{"email":"ada@example.com","amount":`+amount+`}}`)), &result))
	if menu := result.Selection; menu.ID != "" {
		must(r.t, jsonvalue.Unmarshal([]byte(r.call(200, "POST", "/v1/select", who+`"selection":"`+menu.ID+`","option":"`+menu.Options[0].ID+`"}`)), &result))
	}
	return result.Confirmation.ID
}

func press(user, id string) string { return `{"user":"` + user + `","confirmation":"` + id + `"}` }

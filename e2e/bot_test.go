//go:build linux

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
)

const httpToken = "e2e-http-token-0123456789"

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2000, DisableCompression: true}}

// bot is `bot run`, which can be stopped and started again at one address.
type bot struct {
	t       testing.TB
	config  string
	env     []string
	flags   []string
	address string
	log     *os.File
	process *exec.Cmd
}

// botCommand sees nothing of the test's own environment, so it can reach only what it is given.
func botCommand(t testing.TB, env []string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(must(buildBot())(t), args...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + scratch, "BOT_HTTP_TOKEN=" + httpToken}, env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func startBot(t testing.TB, config string, env []string, flags ...string) *bot {
	t.Helper()
	b := &bot{t: t, config: config, env: env, flags: flags, address: freeAddress(t), log: must(os.Create(filepath.Join(t.TempDir(), "log")))(t)}
	t.Cleanup(func() {
		b.kill()
		log := string(must(os.ReadFile(b.log.Name()))(t))
		for _, alarm := range []string{"WARNING: DATA RACE", "panic"} {
			if at := strings.Index(log, alarm); at >= 0 {
				t.Errorf("the bot logged:\n%s", log[at:min(len(log), at+4000)])
			}
		}
		if t.Failed() {
			t.Logf("the end of the bot's log:\n%s", log[max(0, len(log)-3000):])
		}
		_ = b.log.Close()
	})
	b.start()
	b.waitReady()
	return b
}

func (b *bot) start() {
	b.t.Helper()
	b.process = botCommand(b.t, b.env, append([]string{"run", "-c", b.config, "--http", b.address}, b.flags...)...)
	b.process.Stdout, b.process.Stderr = b.log, b.log
	check(b.t, b.process.Start())
}

func (b *bot) waitReady() {
	b.t.Helper()
	check(b.t, eventually(patient(b.t), 2*time.Millisecond, func() bool {
		if b.exited() {
			b.t.Fatal("the bot exited")
		}
		return answersOK("http://" + b.address + "/readyz")
	}))
}

func (b *bot) exited() bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", b.process.Process.Pid))
	return err != nil || bytes.Contains(stat, []byte(") Z "))
}

func answersOK(url string) bool {
	response, err := client.Get(url)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// stop sends SIGTERM, after which the bot must exit with 0.
func (b *bot) stop() {
	b.t.Helper()
	check(b.t, b.process.Process.Signal(syscall.SIGTERM))
	check(b.t, b.process.Wait())
}

func (b *bot) kill() {
	if b.process != nil && b.process.ProcessState == nil {
		_ = b.process.Process.Kill()
		_ = b.process.Wait()
	}
}

// call is the body of any route of the HTTP API.
type call struct {
	User         string          `json:"user"`
	Session      string          `json:"session,omitempty"`
	RequestID    string          `json:"request_id,omitempty"`
	Text         string          `json:"text,omitempty"`
	Tool         string          `json:"tool,omitempty"`
	Args         json.RawMessage `json:"args,omitempty"`
	Selection    string          `json:"selection,omitempty"`
	Option       string          `json:"option,omitempty"`
	Confirmation string          `json:"confirmation,omitempty"`
	Destructive  bool            `json:"destructive,omitempty"`
	Outcome      core.State      `json:"outcome,omitempty"`
	Step         *int            `json:"step,omitempty"`
	Undo         *bool           `json:"undo,omitempty"`
}

func (b *bot) post(ctx context.Context, route string, body call) (result core.Result, err error) {
	return result, exchange(ctx, http.MethodPost, "http://"+b.address+"/v1/"+route, httpToken, body, &result)
}

func (b *bot) expect(want core.Status, route string, body call) core.Result {
	b.t.Helper()
	result := must(b.post(patient(b.t), route, body))(b.t)
	if result.Status != want {
		b.t.Fatalf("%s gave %s, want %s: %s", route, result.Status, want, result.Text)
	}
	return result
}

// exchange sends JSON and reads JSON, whatever the status.
func exchange(ctx context.Context, method, url, token string, body, answer any) error {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, url, &encoded)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || answer == nil {
		return err
	}
	return json.Unmarshal(text, answer)
}

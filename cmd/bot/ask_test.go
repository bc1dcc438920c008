package main

import (
	"bufio"
	"bytes"
	"net/http"
	"regexp"
	"syscall"
	"testing"
)

func TestAskExitsOneForWrongUsage(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	p.write(".env", "BOT_URL=http://127.0.0.1:0\n")
	stdout, _ := p.bot(1, "ask", "release", "--json")
	contains(t, stdout, `"code":"invalid_input"`, "set BOT_URL")
	p.env = []string{"BOT_URL=http://127.0.0.1:0", "BOT_AGENT_TOKEN=a-token"}
	p.bot(1, "ask", "release", "version=1", "-h")
	p.bot(0, "ask", "-h")
	for want, args := range map[string][]string{
		"takes TOOL":      nil,
		"unknown flag":    {"release", "--wiat"},
		"not field=value": {"release", "1.0"},
		"given twice":     {"release", "a=1", "a=2"},
		"UTF-8":           {"release", "a=\xff"},
		"LOOKUP=ID":       {"release", "--pick", "a"},
		"negative":        {"release", "--wait=-1s"},
		"was not made":    {"release", "--wait=0s"},
	} {
		_, stderr := p.bot(1, append([]string{"ask"}, args...)...)
		contains(t, stderr, want)
	}
}

// gatePlace has a running bot with a gate, and what `bot ask` needs to reach it.
func gatePlace(t *testing.T) (*place, *running) {
	p := shopPlace(t, http.NotFoundHandler())
	p.write("bot.yaml", sampleShop(t)+`
  release: {description: Allow a release., effect: gate}
agents:
  ci: {token_env: BOT_AGENT_TOKEN, approvers: [finance], channel: "http:channel:ops"}
`)
	p.env = append(p.env, "BOT_AGENT_TOKEN=ci-token-0123456789")
	bot := p.run()
	p.env = append(p.env, "BOT_URL="+bot.url)
	return p, bot
}

func TestAskNamesAWrongToolOrToken(t *testing.T) {
	t.Parallel()
	p, _ := gatePlace(t)
	_, stderr := p.bot(1, "ask", "relese")
	contains(t, stderr, "no tool of that name. Give its name as in the configuration.")
	p.env = append(p.env, "BOT_AGENT_TOKEN="+hostToken)
	_, stderr = p.bot(1, "ask", "release")
	contains(t, stderr, "set BOT_AGENT_TOKEN", "this one is BOT_HTTP_TOKEN")
}

func TestAskWithdrawsAtASignal(t *testing.T) {
	t.Parallel()
	p, bot := gatePlace(t)
	stdout, _ := p.bot(4, "ask", "release", "--wait", "10ms", "--json")
	contains(t, stdout, `"status":"cancelled"`, `"exit_code":4`)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		var out bytes.Buffer
		cmd := p.command("ask", "release")
		progress, err := cmd.StderrPipe()
		must(t, err)
		cmd.Stdout = &out
		must(t, cmd.Start())
		line, err := bufio.NewReader(progress).ReadString('\n')
		must(t, err)
		contains(t, line, "Waiting for", "finance")
		must(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 3 {
			t.Errorf("after %v: %v, %s", signal, err, &out)
		}
		id := regexp.MustCompile(`confirmation (\w+)`).FindStringSubmatch(line)[1]
		contains(t, bot.call(200, "GET", "/v1/confirmations/"+id, ""), `"state":"cancelled"`)
	}
}

//go:build linux

package e2e

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/keyring"
)

const signInConfig, kimsPassword = "testdata/signin.yaml", "kims-password-0123"

var signInLink = regexp.MustCompile(`http://\S+/oauth/connect/\w+`)

func TestSigningInToGitea(t *testing.T) {
	t.Parallel()
	browser, g := newBrowser(t), startGitea(t, "status")
	g.asAdmin(t).call(http.MethodPost, "/admin/users", map[string]any{
		"username": "kim", "email": "kim@example.test", "password": kimsPassword, "must_change_password": false,
	}, nil)
	// Another name than Gitea's makes its redirect one between sites.
	local := func(address string) string { return "http://" + strings.Replace(address, "127.0.0.1", "localhost", 1) }
	shared := append(database(t), "BOT_CREDENTIAL_KEYS="+keyring.Generate(), "GITEA_URL="+g.url)
	register := func(public string) []string {
		var client struct {
			ID     string `json:"client_id"`
			Secret string `json:"client_secret"`
		}
		g.call(http.MethodPost, "/user/applications/oauth2", map[string]any{
			"name": "Bot", "confidential_client": true, "redirect_uris": []string{public + "/oauth/callback"},
		}, &client)
		return append(slices.Clone(shared), "CLIENT_ID="+client.ID, "CLIENT_SECRET="+client.Secret, "BOT_PUBLIC_URL="+public)
	}
	address := freeAddress(t)
	env := register(local(address))
	if said, err := botCommand(t, env[:len(env)-1], "run", "-c", signInConfig, "--http", address).CombinedOutput(); err == nil || !strings.Contains(string(said), "BOT_PUBLIC_URL must be set") {
		t.Errorf("without BOT_PUBLIC_URL: %v, %s", err, said)
	}
	// This replica serves the pages, and is on neither platform.
	pages := &bot{t: t, config: signInConfig, env: env, address: address, log: must(os.Create(t.TempDir() + "/log"))(t)}
	t.Cleanup(func() { _ = pages.log.Close() })
	t.Cleanup(pages.kill)
	pages.start()
	pages.waitReady()

	for name, start := range teams {
		t.Run(name, func(t *testing.T) {
			ctx, chat := patient(t), start(t)
			chat.gather("1", "2")
			startBot(t, signInConfig, slices.Concat(env, chat.env()))
			check(t, chat.waitConnected(ctx))
			private := func(text string) post {
				var found []post
				if eventually(ctx, 20*time.Millisecond, func() bool {
					found = having(privatePosts(chat, "1"), text)
					return len(found) > 0
				}) != nil {
					t.Fatalf("%q is not among %v", text, privatePosts(chat, "1"))
				}
				return found[0]
			}
			talk := chat.mention("1", "1", "report an outage")
			check(t, private("sign in to gitea").pressAs(ctx, "1", "Connect", ""))
			browser.signIn(t, signInLink.FindString(private("/oauth/").text), name+":user:"+chat.id("1"))
			check(t, must(talk.wait(ctx, pending))(t).press(ctx, "Approve"))
			must(talk.wait(ctx, func(v view) bool { return saying("Done")(v) && !pending(v) }))(t)

			chat.mention("2", "1", "connect")
			check(t, eventually(ctx, 20*time.Millisecond, func() bool { return chat.seesPrivately("2", "/oauth/") }))
			if public := having(chat.inChannel(), "/oauth/"); len(public) > 0 || len(chat.problems()) > 0 {
				t.Errorf("the channel shows %v, and the platform objects: %q", public, chat.problems())
			}
		})
	}
	var issues []struct{ User struct{ Login string } }
	if g.call(http.MethodGet, "/repos/demo/status/issues", nil, &issues); fmt.Sprint(issues) != "[{{kim}} {{kim}}]" {
		t.Errorf("Gitea has issues by %v", issues)
	}

	t.Run("http", func(t *testing.T) {
		b, account := pages, call{User: "kim", Session: "s", Tool: "show_account"}
		browser.signIn(t, b.expect(core.StatusFailed, "invoke", account).ConnectURL, "http:user:kim")
		var carried, link core.Result
		check(t, exchange(patient(t), http.MethodPost, "http://"+b.address+"/v1/invoke", httpToken, map[string]any{
			"user": "kim", "session": "s", "tool": "show_account", "tokens": map[string]string{"gitea": g.token},
		}, &carried))
		if stored := b.expect(core.StatusCompleted, "invoke", account); !strings.Contains(stored.Text, "kim") || !strings.Contains(carried.Text, "demo") {
			t.Errorf("the stored token is of %q, and the call's own of %q", stored.Text, carried.Text)
		}
		check(t, exchange(patient(t), http.MethodPut, "http://"+b.address+"/v1/credentials", httpToken, map[string]string{"user": "kim", "api": "gitea"}, &link))
		if !answersOK(link.ConnectURL) {
			t.Errorf("asking for a link gave %+v", link)
		}
	})

	t.Run("terminal", func(t *testing.T) {
		chat := botCommand(t, register(local(freeAddress(t))), "chat", "-c", signInConfig)
		in, out := must(chat.StdinPipe())(t), bufio.NewScanner(must(chat.StdoutPipe())(t))
		check(t, chat.Start())
		context.AfterFunc(patient(t), func() { _ = chat.Process.Kill() })
		ask := func(want string) string {
			must(fmt.Fprintln(in, "show my account"))(t)
			for out.Scan() {
				if strings.Contains(out.Text(), want) {
					return out.Text()
				}
			}
			t.Fatalf("the terminal never said %q", want)
			return ""
		}
		browser.signIn(t, signInLink.FindString(ask("/oauth/")), "http:user:you")
		ask("kim")
		check(t, in.Close())
		check(t, chat.Wait())
	})
}

// privatePosts includes Discord's answers to a press in a direct message.
func privatePosts(chat team, user string) []post {
	posts := append(chat.onlyFor(user), chat.inDirect(user)...)
	if d, is := chat.(discordChat); is {
		posts = append(posts, d.postsIn(d.person(user).DMChannel(), d.id(user))...)
	}
	return posts
}

// browser is a tab of a real Chromium, which can reach only loopback.
type browser struct{ ctx context.Context }

func newBrowser(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program(t, "CHROMIUM_BIN", "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		closeTab()
		stop()
	})
	check(t, chromedp.Do(ctx, chromedp.Navigate("about:blank")))
	return browser{ctx}
}

// signIn follows a link as kim. Gitea asks for the password and for consent only the first time.
func (b browser) signIn(t *testing.T, link, account string) {
	t.Helper()
	// An error means that the page is being replaced.
	run := func(script string) string {
		text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](script))
		return text
	}
	check(t, chromedp.Do(b.ctx, chromedp.Navigate(link)))
	if page := run(`document.body.innerText + getComputedStyle(document.querySelector("dd")).fontWeight`); !strings.Contains(page, account) || !strings.HasSuffix(page, "600") {
		t.Fatalf("the page does not name %s in its own style: %s", account, page)
	}
	check(t, chromedp.Do(b.ctx, chromedp.Focus("button"), chromedp.KeyEvent("\r")))
	var page string
	err := eventually(patient(t), 50*time.Millisecond, func() bool {
		page = run(`if (document.readyState === "complete" && !window.pressed) {
			const password = document.querySelector("#password"), consent = document.querySelector("#authorize-app");
			window.pressed = password ?? consent;
			consent?.click();
			if (password) [password.form.user_name.value, password.value] = ["kim", "` + kimsPassword + `"];
			password?.form.requestSubmit();
		}
		document.body.innerText`)
		return strings.Contains(page, "onnected")
	})
	if err != nil || !strings.Contains(page, "Connected to gitea") {
		t.Fatalf("%v: the page says %s", err, page)
	}
}

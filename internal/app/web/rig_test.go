package web_test

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/countersign-bot/countersign/configs"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app/web/playground"
)

var screenshots = flag.String("screenshots", "", "write a picture of each view to this `directory`")

// patience is only ever spent by a failing test.
const patience = time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func quiet(t *testing.T) *slog.Logger {
	return slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
}

// shopCatalog is the demo's configuration, over api.
func shopCatalog(t *testing.T, api http.Handler) *config.Catalog {
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	data, err := configs.FS.ReadFile("shop.yaml")
	must(t, err)
	variables := map[string]string{"SHOP_URL": server.URL, "SHOP_TOKEN": shopToken}
	compiled, err := config.Parse("shop.yaml", data, config.Options{LookupEnv: func(name string) (string, bool) {
		return variables[name], variables[name] != ""
	}})
	must(t, err)
	return compiled
}

const shopToken = "the-shop-token"

func startPlayground(t *testing.T, options playground.Options) string {
	options.Logger = quiet(t)
	p, err := playground.Listen(t.Context(), options)
	must(t, err)
	stopped := make(chan error, 1)
	go func() { stopped <- p.Run(t.Context()) }()
	t.Cleanup(func() { must(t, <-stopped) })
	return p.URL()
}

// tab is a page in a real Chromium. The test fails if the page throws or breaks its policy.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// browser is one Chromium, which runs for as long as any test holds it.
var browser struct {
	sync.Mutex
	holders int
	ctx     context.Context
	stop    func()
}

func holdBrowser(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("chromium is not on PATH")
	}
	must(t, err)
	browser.Lock()
	defer browser.Unlock()
	if browser.holders++; browser.holders == 1 {
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(patience))
		if os.Geteuid() == 0 {
			options = append(options, chromedp.NoSandbox)
		}
		browser.ctx, browser.stop = chromedp.NewExecAllocator(context.Background(), options...)
		browser.ctx, _ = chromedp.NewContext(browser.ctx)
	}
	t.Cleanup(func() {
		browser.Lock()
		defer browser.Unlock()
		if browser.holders--; browser.holders == 0 {
			browser.stop()
		}
	})
	must(t, chromedp.Do(browser.ctx))
	return browser.ctx
}

// inParallel holds the browser while the test waits for its turn, so that all such tests share one.
func inParallel(t *testing.T) {
	holdBrowser(t)
	t.Parallel()
}

func newTab(t *testing.T) *tab {
	ctx, closeTab := chromedp.NewContext(holdBrowser(t), chromedp.WithNewWindow(true), chromedp.WithListener(complaintsOf(t)))
	t.Cleanup(closeTab)
	must(t, chromedp.Do(ctx, chromedp.EmulateViewport(1360, 808),
		command(emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})))
	return &tab{t, ctx}
}

func command[P, R any](c cdp.Command[P, R], params P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		_, err := cdp.Call(ctx, t, c, params)
		return err
	})
}

// play opens a playground.
func play(t *testing.T, options playground.Options) *tab {
	url, b := startPlayground(t, options), newTab(t)
	b.do("opening", chromedp.Navigate(url))
	b.see("#people [aria-current]", "")
	return b
}

func (b *tab) do(what string, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatalf("%s: %v\nthe page says:\n%s", what, err, evaluate[string](b, "document.body.innerText"))
	}
}

func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	must(b.t, err)
	return value
}

func (b *tab) until(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !evaluate[bool](b, "Boolean("+condition+")"); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting for %s\nthe page says:\n%s", condition, evaluate[string](b, "document.body.innerText"))
		}
	}
}

// last is a script for the last element that matches the selector and holds the text.
func last(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%s)].findLast((e) => e.textContent.includes(%s))", strconv.Quote(selector), strconv.Quote(text))
}

func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.until(last(selector, text))
}

// press uses the keyboard, so each control that a test presses is known to work by it.
func (b *tab) press(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("((e) => (e?.focus(), e && document.activeElement === e))(%s)", last(selector, text)))
	b.keys("\r")
}

func (b *tab) keys(keys string) {
	b.t.Helper()
	b.do("typing "+keys, chromedp.KeyEvent(keys))
}

func (b *tab) say(text string) {
	b.t.Helper()
	b.do("focusing the message box", chromedp.Focus("#text"))
	b.keys(text + "\r")
}

// fill types into the form that opens, and sends it.
func (b *tab) fill(keys string) {
	b.t.Helper()
	b.see("dialog[open]", "")
	b.keys(keys + "\r")
	b.until(`!document.querySelector("dialog[open]")`)
}

func (b *tab) expectNone(selector, text string) {
	b.t.Helper()
	if evaluate[bool](b, "Boolean("+last(selector, text)+")") {
		b.t.Errorf("%s has %q:\n%s", selector, text, evaluate[string](b, last(selector, text)+".innerText"))
	}
}

// look checks that the page fits a phone and, with -screenshots, pictures it four ways.
func (b *tab) look(name string) {
	b.t.Helper()
	for _, screen := range []struct {
		name          string
		width, height int64
	}{{"phone", 390, 800}, {"desktop", 1360, 808}} {
		b.do("resizing", chromedp.EmulateViewport(screen.width, screen.height))
		if evaluate[bool](b, `[...document.querySelectorAll("html, #scroller")].some((e) => e.scrollWidth > e.clientWidth)`) {
			b.t.Errorf("%s is wider than a %s", name, screen.name)
		}
		if *screenshots != "" {
			b.picture(name+"-"+screen.name, "dark")
			b.picture(name+"-"+screen.name, "light")
		}
	}
}

func (b *tab) picture(name, scheme string) {
	b.do("setting the colours", command(emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	}))
	b.do("waiting for a frame", chromedp.Evaluate[chromedp.Void]("new Promise(requestAnimationFrame)", chromedp.EvalAwaitPromise))
	png, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	must(b.t, err)
	must(b.t, os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), png, 0o600))
}

func complaintsOf(t *testing.T) func(event any) {
	var mu sync.Mutex
	var complaints []string
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		for _, complaint := range complaints {
			t.Error("the browser complained:", complaint)
		}
	})
	return func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			complaints = append(complaints, fmt.Sprintf("%s %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
		case *log.EventEntryAdded:
			if e.Entry.Source == log.EntrySourceSecurity {
				complaints = append(complaints, e.Entry.Text)
			}
		}
	}
}

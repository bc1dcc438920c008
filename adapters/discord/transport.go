package discord

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/internal/cache"
	"github.com/countersign-bot/countersign/internal/retry"
)

// transport sits under the library, whose endpoints are global and whose errors lose
// the status. It moves calls to the origin, and turns refusals and limits into errors.
type transport struct {
	origin *url.URL
	next   http.RoundTripper
	// spent holds the time until which a route's allowance is used up.
	spent cache.Map[string, time.Time]
}

const everyRoute = ""

func baseTransport(host *discordgo.Session) http.RoundTripper {
	if host != nil && host.Client != nil && host.Client.Transport != nil {
		return host.Client.Transport
	}
	// The default keeps two idle connections, and a burst of clicks cannot wait for handshakes.
	return &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 32, IdleConnTimeout: 90 * time.Second}
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	path := strings.TrimPrefix(request.URL.Path, "/api/v"+discordgo.APIVersion+"/")
	bucket := bucketOf(request.Method, path)
	if wait := max(t.wait(bucket), t.wait(everyRoute)); wait > 0 && !byInteraction(path) {
		return nil, &adapters.RateLimitError{Wait: wait}
	}
	moved := request.Clone(request.Context())
	moved.URL.Scheme, moved.URL.Host, moved.Host = t.origin.Scheme, t.origin.Host, ""
	moved.URL.Path = strings.TrimSuffix(t.origin.Path, "/") + moved.URL.Path
	response, err := t.next.RoundTrip(moved)
	if err != nil {
		return nil, err
	}
	if response.Header.Get("X-RateLimit-Remaining") == "0" && !byInteraction(path) {
		after, _ := strconv.ParseFloat(response.Header.Get("X-RateLimit-Reset-After"), 64)
		t.hold(bucket, seconds(after))
	}
	if response.StatusCode/100 == 2 {
		return response, nil
	}
	defer response.Body.Close()
	var body struct {
		refusal
		RetryAfter float64 `json:"retry_after"`
		Global     bool    `json:"global"`
	}
	// The proxy in front of Discord answers in HTML, which leaves only the status and headers.
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&body)
	if body.status = response.StatusCode; body.status != http.StatusTooManyRequests {
		return nil, &body.refusal
	}
	wait := cmp.Or(seconds(body.RetryAfter), retry.System.After(response.Header), time.Second)
	if body.Global {
		t.hold(everyRoute, wait)
	} else if !byInteraction(path) {
		t.hold(bucket, wait)
	}
	return nil, &adapters.RateLimitError{Wait: wait}
}

func (t *transport) wait(bucket string) time.Duration {
	until, _ := t.spent.Get(bucket)
	return time.Until(until)
}

func (t *transport) hold(bucket string, wait time.Duration) {
	t.spent.Set(bucket, time.Now().Add(wait), wait)
}

// bucketOf drops the id at the end of channels/1/messages/2: limits go by the first one.
func bucketOf(method, path string) string {
	steps := strings.SplitN(path, "/", 4)
	return method + " " + strings.Join(steps[:min(3, len(steps))], "/")
}

func seconds(n float64) time.Duration {
	return time.Duration(min(max(n, 0), (24*time.Hour).Seconds()) * float64(time.Second))
}

package simulation

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

const (
	// firstAccount is past what a float64 holds, so a blank that is rounded on its way is noticed.
	firstAccount = 1 << 53
	mailTakes    = 1500 * time.Millisecond
	retryAfter   = time.Second
)

// directory is the API of testdata/jobs.yaml. It never refuses a repeat, so only the checker can notice one.
type directory struct {
	// since is from when a path is found.
	since    map[string]time.Time
	requests int
}

// fickleRecord comes and goes, which moves the records after it in the list.
const fickleRecord = "b"

var records = []string{"a", fickleRecord, "c", "d"}

func (d directory) unlocked(path string) string {
	var items []string
	for _, id := range records {
		if _, locked := d.since[path+"/"+id]; !locked && (id != fickleRecord || time.Now().Unix()%8 < 5) {
			items = append(items, fmt.Sprintf(`{"id":%q}`, id))
		}
	}
	return "[" + strings.Join(items, ",") + "]"
}

// directoryLink is the directory as one replica reaches it.
type directoryLink struct{ *replica }

func (l directoryLink) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, path := request.Context(), request.URL.Path
	what := taskOf(ctx) + request.Method + path
	if l.diceFor("dial" + l.name + what).fault(0.04) {
		return nil, &net.OpError{Op: "dial", Err: errLost}
	}
	if request.Method == http.MethodGet {
		return remote(ctx, l.replica, call{what: what}, func(dice) (*http.Response, error) {
			if strings.HasPrefix(path, "/records/") {
				return answer(http.StatusOK, l.directory.unlocked(path)), nil
			}
			since, found := l.directory.since[path]
			return answer(http.StatusOK, fmt.Sprintf(`{"found":%t}`, found && !since.After(time.Now()))), nil
		})
	}
	var body []byte
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body) // It is in memory.
	}
	var number int
	leaves := func() {
		l.directory.requests++
		number = l.directory.requests
		l.history.add(left{number, l.name, request.Method + " " + path + " " + string(body)})
	}
	response, err := remote(ctx, l.replica, call{what: what + string(body), point: true, leaves: leaves}, func(d dice) (*http.Response, error) {
		return l.take(d, number, request.Method, path), nil
	})
	if number > 0 {
		l.locked(func() { l.history.add(returned{number, err == nil}) })
	}
	return response, err
}

// take answers a write. A 5xx hides whether it was done.
func (l directoryLink) take(d dice, number int, method, path string) *http.Response {
	got, done := received{number: number, status: http.StatusOK, applied: true}, time.Now()
	switch {
	case d.fault(0.1):
		got.status, got.applied = http.StatusServiceUnavailable, d.chance(0.6)
	// A refusal is no fault: a run that has none needs its rollbacks too.
	case d.chance(0.12):
		got.status, got.applied = oneOf(d, http.StatusUnprocessableEntity, http.StatusTooManyRequests), false
	case strings.HasPrefix(path, "/mails/") && d.chance(0.3):
		got.status, done = http.StatusAccepted, done.Add(mailTakes)
	}
	if _, found := l.directory.since[path]; got.applied && method == http.MethodDelete {
		delete(l.directory.since, path)
	} else if got.applied && !found {
		l.directory.since[path] = done
	}
	l.history.add(got)
	response := answer(got.status, fmt.Sprintf(`{"id":%d}`, firstAccount+number))
	if got.status == http.StatusTooManyRequests {
		response.Header.Set("Retry-After", fmt.Sprint(retryAfter.Seconds()))
	}
	return response
}

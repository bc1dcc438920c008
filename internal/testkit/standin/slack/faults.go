package slackstandin

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Fault is a failure of a Web API call. With no Status and no Error, the call hangs.
type Fault struct {
	// Status is an HTTP status, such as 429 or 502.
	Status     int
	RetryAfter time.Duration
	// Error is a code to answer with, under status 200.
	Error string
	// AfterStoring lets the call take effect first.
	AfterStoring bool
	// Channel, if set, spares calls about other channels.
	Channel string
	// Times is how many calls fail. Default: one. Negative: all, until [Server.Mend].
	Times int
}

// Chaos holds the chance, from 0 to 1, of each fault.
type Chaos struct {
	// Duplicate sends an event twice, under two ids. Reorder lets later events overtake it.
	Duplicate, Reorder float64
	// RateLimit (429), BadGateway (502) and LostAnswer (502 after storing) strike the chat methods.
	RateLimit, BadGateway, LostAnswer float64
}

// Fail makes the next calls of a method, or of "response_url", fail.
func (s *Server) Fail(method string, fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[method] = append(s.faults[method], &fault)
}

// SetChaos makes faults strike at random from now on.
func (s *Server) SetChaos(chaos Chaos) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chaos = chaos
}

// Mend ends all faults and chaos, and makes revoked tokens good again.
func (s *Server) Mend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.faults)
	clear(s.revoked)
	s.chaos = Chaos{}
}

// Revoke makes [BotToken] or [AppToken] stop working.
func (s *Server) Revoke(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.revoked[token] = true
}

// WaitCalls returns once a method has been called that many times.
func (s *Server) WaitCalls(ctx context.Context, method string, calls int) error {
	return s.await(ctx, &s.changed, func() bool { return s.calls[method] >= calls })
}

func (s *Server) strikes(chance float64) bool { return chance > 0 && s.random.Float64() < chance }

func (s *Server) nextFault(method, channel string) *Fault {
	for i, fault := range s.faults[method] {
		if fault.Channel != "" && fault.Channel != channel {
			continue
		}
		if fault.Times == 0 || fault.Times == 1 {
			s.faults[method] = slices.Delete(s.faults[method], i, i+1)
		}
		fault.Times--
		return fault
	}
	switch {
	case !strings.HasPrefix(method, "chat."):
	case s.strikes(s.chaos.RateLimit):
		return &Fault{Status: http.StatusTooManyRequests, RetryAfter: time.Second}
	case s.strikes(s.chaos.BadGateway):
		return &Fault{Status: http.StatusBadGateway}
	case s.strikes(s.chaos.LostAnswer):
		return &Fault{Status: http.StatusBadGateway, AfterStoring: true}
	}
	return nil
}

func (s *Server) serveFault(w http.ResponseWriter, r *http.Request, fault *Fault) {
	if fault.Status == 0 {
		select {
		case <-r.Context().Done():
		case <-s.ctx.Done():
		}
		panic(http.ErrAbortHandler)
	}
	if fault.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(fault.RetryAfter.Seconds())))
	}
	http.Error(w, http.StatusText(fault.Status), fault.Status)
}

package discordstandin

import (
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// Fault makes REST calls fail.
type Fault struct {
	// Route is one of the Route constants. Empty means any.
	Route string
	// Channel, if set, limits the fault to calls about that channel.
	Channel string
	// Status is the answer. Zero drops the connection instead.
	Status int
	// RetryAfter goes with a 429, and Global makes it apply to every route.
	RetryAfter time.Duration
	Global     bool
	// HTML answers as the proxy in front of Discord does, with no JSON.
	HTML bool
	// AfterStoring carries the call out first, so that only its answer is lost.
	AfterStoring bool
	// Times is how many calls fail. Zero means one, and -1 all until [Server.Heal].
	Times int
}

// Inject adds a fault. The oldest one that fits a call applies.
func (s *Server) Inject(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &fault)
}

// Heal removes every fault, and ends duplicates and greetings.
func (s *Server) Heal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults, s.gateway.extraCopies, s.gateway.greeting = nil, 0, nil
}

// Revoke resets the bot's token: REST answers 401, and the gateway closes with 4004.
func (s *Server) Revoke() {
	s.mu.Lock()
	s.revoked = true
	s.mu.Unlock()
	s.Disconnect(closeBadToken)
}

// Duplicate sends that many extra copies of each later event.
func (s *Server) Duplicate(extra int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gateway.extraCopies = extra
}

// Reorder holds the next n events back, then sends them newest first.
func (s *Server) Reorder(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gateway.reorder = n
}

// Disconnect closes every gateway connection with a close code. Zero drops them with none.
func (s *Server) Disconnect(code int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for open := range s.gateway.sockets {
		s.hangUp(open, code)
	}
}

// Send writes a raw frame, such as {"op":7}, to every gateway connection.
func (s *Server) Send(frame string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for open := range s.gateway.sockets {
		open.send([]byte(frame))
	}
}

// Greeting is an unusual answer to identify and resume.
type Greeting struct {
	// First is a raw frame that comes before anything else.
	First string
	// Silent leaves the request unanswered.
	Silent bool
	// Close, if set, closes the connection with this code.
	Close int
	// Once limits it to the next request.
	Once bool
}

// Greet answers every identify and resume in this way, until [Server.Heal].
func (s *Server) Greet(greeting Greeting) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gateway.greeting = &greeting
}

// SetIdentifiesLeft sets what remains of the day's 1,000 identifies.
func (s *Server) SetIdentifiesLeft(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gateway.identifiesLeft = n
}

func (s *Server) takeFault(route string, c call) *Fault {
	at := slices.IndexFunc(s.faults, func(f *Fault) bool {
		return (f.Route == "" || f.Route == route) && (f.Channel == "" || f.Channel == c.PathValue("channel"))
	})
	if at < 0 {
		return nil
	}
	fault := *s.faults[at]
	if fault.Times > 1 {
		s.faults[at].Times--
	} else if fault.Times >= 0 {
		s.faults = slices.Delete(s.faults, at, at+1)
	}
	return &fault
}

func (f *Fault) write(w http.ResponseWriter) {
	if f.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	body := object{"code": 0, "message": http.StatusText(f.Status)}
	if f.Status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(f.RetryAfter.Seconds()))))
		body["retry_after"], body["global"] = f.RetryAfter.Seconds(), f.Global
		if !f.HTML {
			w.Header().Set("X-RateLimit-Remaining", "0")
			w.Header().Set("X-RateLimit-Reset-After", strconv.FormatFloat(f.RetryAfter.Seconds(), 'f', 3, 64))
		}
		if f.Global {
			w.Header().Set("X-RateLimit-Global", "true")
		}
	}
	w.WriteHeader(f.Status)
	if f.HTML {
		_, _ = w.Write([]byte("<html>" + http.StatusText(f.Status) + "</html>"))
		return
	}
	_, _ = w.Write(marshal(body))
}

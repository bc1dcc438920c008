package mcp

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// answerGrace is how long calls may go on after the input has ended.
const answerGrace = 10 * time.Second

// streams is a transport over a pair of streams. The SDK cancels the calls in hand when a read
// fails, and only then. So the end of input waits for their answers, and the end of the context fails the read.
type streams struct {
	sdk.Connection
	transport  sdk.IOTransport
	serving    context.Context
	unanswered atomic.Int64
	answered   chan struct{}
}

func (s *streams) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	s.serving, s.answered = ctx, make(chan struct{}, 1)
	s.Connection, err = s.transport.Connect(ctx)
	return s, err
}

func (s *streams) Read(context.Context) (jsonrpc.Message, error) {
	message, err := s.Connection.Read(s.serving) // The SDK's own context never ends.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		s.unanswered.Add(1)
	}
	if errors.Is(err, io.EOF) {
		s.awaitAnswers()
	}
	return message, err
}

func (s *streams) awaitAnswers() {
	grace, cancel := context.WithTimeout(s.serving, answerGrace)
	defer cancel()
	for s.unanswered.Load() > 0 {
		select {
		case <-s.answered:
		case <-grace.Done():
			return
		}
	}
}

func (s *streams) Write(ctx context.Context, message jsonrpc.Message) error {
	err := s.Connection.Write(ctx, message)
	if _, ok := message.(*jsonrpc.Response); ok {
		s.unanswered.Add(-1)
		select {
		case s.answered <- struct{}{}:
		default:
		}
	}
	return err
}

package mcp_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-bot/countersign/adapters/mcp"
)

func TestPipedRequestsAreAnsweredThoughTheInputHasEnded(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	in := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"pipe"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"list_orders"}}
`)
	answers, out := io.Pipe()
	go func() {
		out.CloseWithError(mcp.Serve(t.Context(), r.engine, "coder", io.NopCloser(in), out, mcp.Options{}))
	}()
	if said, err := io.ReadAll(answers); err != nil || !strings.Contains(string(said), "Keyboard") {
		t.Errorf("%v: %s", err, said)
	}
}

func TestStoppingDoesNotWaitForAPersonsChoice(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	serving, stop := context.WithCancel(t.Context())
	defer stop()
	done := make(chan error, 1)
	go func() { done <- mcp.Serve(serving, r.engine, "coder", serverIn, serverOut, mcp.Options{}) }()
	c := r.connect(&sdk.IOTransport{Reader: clientIn, Writer: clientOut}, "2025-06-18", &sdk.ClientOptions{
		ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			stop()
			<-t.Context().Done()
			return nil, t.Context().Err()
		},
	})
	go func() {
		_, _ = c.session.CallTool(t.Context(), &sdk.CallToolParams{Name: "refund_order", Arguments: map[string]any{"amount": 5}})
	}()
	select {
	case err := <-done:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(30 * time.Second):
		t.Error("it is still serving")
	}
}

// Package mcp offers an engine's tools to agents over the Model Context Protocol.
//
// An agent can read, ask for a write and learn how it ended. It can never approve:
// the engine refuses every decision by an agent, and this package offers none.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/alias"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

const instructions = "Reads answer at once. A write is not sent when you call it: it waits for people to approve it in their chat, " +
	"and you cannot approve it. Use " + statusTool + " to wait for its outcome, and never repeat a write whose outcome is unknown."

// Options adjust a server. The zero value is ready to use.
type Options struct {
	// Logger defaults to slog's.
	Logger *slog.Logger
}

// Serve talks to one client over a pair of streams, such as standard input and output,
// as the named agent. It returns nil when the context ends, or when the input has ended
// and the calls in hand have had up to ten seconds to be answered.
func Serve(ctx context.Context, engine *core.Engine, agent string, in io.ReadCloser, out io.WriteCloser, options Options) error {
	err := newServer(engine, agent, options).Run(ctx, &streams{transport: sdk.IOTransport{Reader: in, Writer: out}})
	if ctx.Err() == nil && !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// agent is one caller's view of the engine.
type agent struct {
	engine *core.Engine
	caller core.Caller
	log    *slog.Logger
}

// The tools that a caller may use change with roles and reloads, so they are not
// registered one by one: each call to one is passed to this handler, with the tool in the context.
const catalogTool = "countersign-catalog"

type toolKey struct{}

func newServer(engine *core.Engine, name string, options Options) *sdk.Server {
	a := &agent{engine: engine, caller: core.Caller{Platform: core.AgentPlatform, User: name}, log: options.Logger}
	if a.log == nil {
		a.log = slog.Default()
	}
	about := &sdk.Implementation{Name: "countersign"}
	if build, ok := debug.ReadBuildInfo(); ok {
		about.Version = build.Main.Version
	}
	server := sdk.NewServer(about, &sdk.ServerOptions{
		Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
		// Each agent has a list of its own, which a shared gateway must not give to another.
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { c.CacheScope = "private" },
	})
	server.AddTool(&sdk.Tool{Name: catalogTool, InputSchema: json.RawMessage(`{"type":"object"}`)}, a.handler(a.invoke))
	server.AddTool(statusDefinition, a.handler(a.status))
	server.AddTool(selectDefinition, a.handler(a.choose))
	server.AddTool(withdrawDefinition, a.handler(a.withdraw))
	server.AddReceivingMiddleware(a.offerCatalog)
	return server
}

func (a *agent) offerCatalog(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if call, ok := request.(*sdk.CallToolRequest); ok && call.Params != nil {
			if name := call.Params.Name; name != statusTool && name != selectTool && name != withdrawTool {
				tool := a.declared(name)
				if tool == nil || !tool.Routable {
					return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown tool %.64q", name)}
				}
				ctx, call.Params.Name = context.WithValue(ctx, toolKey{}, tool), catalogTool
			}
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*sdk.ListToolsResult); ok && err == nil {
			list.Tools, err = a.tools(ctx)
		}
		return result, err
	}
}

func (a *agent) tools(ctx context.Context) ([]*sdk.Tool, error) {
	allowed, err := a.engine.Tools(ctx, a.caller, "")
	if err != nil {
		return nil, a.unavailable(ctx, err)
	}
	tools := make([]*sdk.Tool, 0, len(allowed))
	for _, tool := range allowed {
		read, description := tool.Effect == "read", tool.Description
		if tool.Effect == "gate" {
			description += " This only asks for permission, and sends nothing. Go on only once " + statusTool + " says that it has succeeded."
		} else if !read {
			description += " This only asks for the write: it is sent once people approve it."
		}
		tools = append(tools, &sdk.Tool{
			Name: tool.Name, Title: tool.Title, Description: description, InputSchema: alias.Schema(a.inputOf(tool)),
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: read, DestructiveHint: destructiveHint(tool, a.declared(tool.Name))},
		})
	}
	return append(tools, statusDefinition, selectDefinition, withdrawDefinition), nil
}

// declared is nil for a tool that the configuration in force lacks.
func (a *agent) declared(name string) *catalog.Tool {
	return backend.Of(a.engine).Catalog().ToolByName[name]
}

// destructiveHint is left out for a write that may overwrite or remove, since false promises that it only adds.
func destructiveHint(tool core.Tool, declared *catalog.Tool) *bool {
	changes := func(used *catalog.Tool) bool {
		return slices.Contains([]string{http.MethodPut, http.MethodPatch, http.MethodDelete}, used.Request.Method)
	}
	if tool.Effect == "write" && (declared == nil || slices.ContainsFunc(append(declared.Covers(), declared), changes)) {
		return nil
	}
	return new(tool.Effect == "destructive")
}

// unavailable logs a store's failure and keeps its text from the client.
func (a *agent) unavailable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	a.log.ErrorContext(ctx, "an agent's call failed", "agent", a.caller.User, "error", err)
	return errors.New(messages.MCPUnavailable.String())
}

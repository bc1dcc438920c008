package conversation

import (
	"context"
	"time"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/apicall"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/present"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// pagesTTL is how long a long answer is kept, so that its pages do not shift. After that, it is read again.
const pagesTTL = 5 * time.Minute

// answered is a read and its answer.
type answered struct {
	tool     *catalog.Tool
	values   flow.Values
	prepared request.Prepared
	answer   request.Result
	language *messages.Language
}

// key keeps the answer apart from a lookup's, which has a ttl of its own.
func (r answered) key() string { return digest.Of("pages", flow.FactKey(r.tool, r.prepared)) }

func (r answered) list(hidden []string) present.List {
	return present.ListOf(r.tool, r.values, present.Answer(r.tool, r.values, r.answer, hidden, r.language))
}

// unread is for the end of the list.
func (r answered) unread() messages.Message {
	if r.answer.More {
		return messages.MorePagesUnread
	}
	return r.answer.Warning
}

// keepList lets a read's person go on with its list. A program that got all of a short one has its data, and is spared the commit.
func (c *Conversation) keepList(k *session.Task, read answered, list present.List, shown reply.Reply) reply.Reply {
	c.Session.Result = nil
	_, seen := list.Page(0)
	more := seen < len(list.Items)
	if len(list.Items) == 0 || !more && k.Words == "" && !c.Queued {
		return shown
	}
	c.Session.KeepResult(k.Operation, seen, c.asker.Party, c.Random)
	if shown.List = (&reply.List{ID: c.Session.Result.ID, More: more}); !more {
		return shown
	}
	c.Session.Facts.Learn(read.key(), read.tool, read.values, read.answer, pagesTTL)
	return shown.Then(reply.Text(messages.HowToSeeMore))
}

// More shows the next page of the session's latest list. id may be empty; any other than that list's is refused.
func (c *Conversation) More(ctx context.Context, id string) (reply.Reply, error) {
	read, err := c.readAgain(ctx, id)
	if err != nil {
		return reply.Reply{}, err
	}
	kept, list := c.Session.Result, read.list(nil)
	shown := reply.Reply{Status: reply.Replied, Private: read.tool.Response.OnlyRequester, List: &reply.List{ID: kept.ID}}
	if kept.Shown >= len(list.Items) {
		return shown.After(messages.Sentences(messages.NoMoreResults, read.unread())), nil
	}
	if forModel, _ := read.list(read.tool.Filled()).Page(kept.Shown); !shown.Private && !kept.Operation.Unheard {
		c.said(forModel.Text)
	}
	page, end := list.Page(kept.Shown)
	kept.Shown, shown.List.More = end, end < len(list.Items)
	if page.Cut = messages.Sentences(page.Cut, read.unread()); shown.List.More {
		page.Cut = messages.Sentences(page.Cut, messages.HowToSeeMore)
	}
	shown.Status, shown.Parts, shown.Data = reply.Completed, reply.Projected(page), jsonvalue.Encode(page.Data)
	return shown, nil
}

// Export gives all of the session's latest list as a CSV file. id is as for [Conversation.More].
func (c *Conversation) Export(ctx context.Context, id string) (reply.Reply, error) {
	read, err := c.readAgain(ctx, id)
	if err != nil {
		return reply.Reply{}, err
	}
	list := read.list(nil)
	file := &reply.File{Name: read.tool.Name + ".csv", MediaType: "text/csv; charset=utf-8"}
	var rows int
	file.Content, rows = list.CSV()
	words := messages.FileHolds(file.Name, rows)
	if rows < len(list.Items) {
		words = messages.Sentences(words, messages.FileIsCut(len(list.Items)-rows))
	}
	shown := reply.Say(reply.Completed, messages.Sentences(words, read.unread()))
	shown.File, shown.Private = file, read.tool.Response.OnlyRequester
	return shown, nil
}

// readAgain gets the answer behind the session's list, if its person may still ask for it.
func (c *Conversation) readAgain(ctx context.Context, id string) (read answered, err error) {
	if err := c.CountMessage(ctx); err != nil {
		return read, err
	}
	kept, over := c.Session.Result, refusal.New(refusal.Stale, messages.NoListToGoOn)
	if kept == nil || id != "" && id != kept.ID {
		return read, over
	}
	// It may have been an event's offer, which need not be a tool that people can ask for.
	if read.tool = c.Catalog.ToolByName[kept.Operation.Tool]; read.tool == nil || read.tool.Effect != catalog.Read {
		return read, over
	}
	if err := c.Access.MayUseTool(ctx, c.asker, read.tool, access.Cached); err != nil {
		return read, err
	}
	c.About, read.language = read.tool.Name, c.Language()
	if err := c.API.CheckTokens(ctx, c.asker.Party, read.tool); err != nil {
		return read, err
	}
	k := &session.Task{Operation: kept.Operation.Clone()}
	step, err := c.resolve(ctx, k, read.tool, flow.World{Context: c.Session.Context, Pinned: true})
	if err != nil {
		return read, err
	}
	ready, isReady := step.(flow.Ready)
	if !isReady {
		return read, over
	}
	read.values = ready.Values.At(kept.ReadAt, k.Seed)
	if read.prepared, err = request.Prepare(read.tool, &read.values.Real); err != nil {
		return read, over
	}
	if fact, known := c.Session.Facts.Find(read.key(), pagesTTL); known {
		read.answer = request.Result{Body: fact.Body, Headers: fact.Headers, More: fact.More}
		return read, nil
	}
	if read.answer, err = c.API.Read(ctx, apicall.Read, c.asker.Party, read.tool, read.values, read.prepared); err == nil {
		c.Session.Facts.Learn(read.key(), read.tool, read.values, read.answer, pagesTTL)
	}
	return read, err
}

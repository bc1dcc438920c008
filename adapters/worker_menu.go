package adapters

import (
	"context"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// redrawMenu shows j's page of a menu, after noting what j ticks.
func (w *worker) redrawMenu(ctx context.Context, j job) error {
	result, err := promptByID(ctx, w.engine, j.Event.caller(w.name), j.Target)
	if err != nil {
		return err
	}
	if result.Selection == nil {
		return w.say(ctx, j.saying(messages.ChatNoLongerWorks))
	}
	ticked, err := w.notes.ticksOf(ctx, result)
	if err == nil && j.Call == callTick {
		ticked = w.tick(result.Selection, ticked, j)
		err = w.notes.save(ctx, w.notes.ticksKey(j.Target), ticked)
	}
	if err != nil {
		return err
	}
	all := w.layout.in(result.Language).answer(result, menuView{j.Page, ticked, w.outbox.howToType(j.Event, j.Event.Private)}, addresseeOf(j.Event)).messages
	page := all[len(all)-1]
	if err := w.outbox.update(ctx, j.pressedRef(), page); err == nil || ifRetryable(err) != nil {
		return err
	}
	// The menu cannot be changed, but its other pages can still be shown.
	return w.outbox.sendPrivate(ctx, j, page)
}

// tick changes only the page that was pressed. A multiple choice says all that is ticked there, and any other menu one change.
func (w *worker) tick(selection *core.Selection, before ticks, j job) (after ticks) {
	_, first, end := w.layout.pageOf(selection, j.Page)
	var names []string
	for i, option := range selection.Options {
		ticked := slices.Contains(before.Options, option.ID)
		if first <= i && i < end {
			kept := ticked && !w.layout.limits.MultipleChoice && !slices.Contains(j.Options, untick+option.ID)
			ticked = kept || slices.Contains(j.Options, option.ID)
		}
		if ticked {
			after.Options, names = append(after.Options, option.ID), append(names, w.layout.to(j).label(option.Label))
		}
	}
	after.Names = units.Cut(strings.Join(names, ", "), tickedLimit)
	return after
}

// takeTicks gives j what is ticked by now, and reports false if that is nothing.
// They share a lane, so every tick that came before the press has been noted.
func (w *worker) takeTicks(ctx context.Context, j *job) (bool, error) {
	var ticked ticks
	if err := w.notes.load(ctx, w.notes.ticksKey(j.Target), &ticked); err != nil {
		return false, err
	}
	if len(ticked.Options) == 0 {
		return false, w.say(ctx, j.saying(messages.MenuNothingTicked))
	}
	j.Options, j.Pressed.Picked = ticked.Options, ticked.Names
	return true, nil
}

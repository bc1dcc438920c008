package discord

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	standin "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
)

type object = map[string]any

// values makes awkward texts whose sizes fall on both sides of each of Discord's limits.
type values struct{ *rand.Rand }

func (v values) text(most int) string {
	sizes := []int{1, 8, 30, 300, 1500}
	text := []rune("x" + awkwardText(v.Rand, sizes[v.IntN(len(sizes))]))
	if v.IntN(5) == 0 {
		text = []rune("x" + strings.Repeat(awkward[v.IntN(len(awkward))], v.IntN(2000)))
	}
	return string(text[:min(len(text), most)])
}

// tool is a write with a form of up to three pages, a menu and a card, all worded at random.
func (v values) tool() string {
	properties, fields := object{}, object{}
	for i := range v.IntN(12) + 1 {
		name := fmt.Sprint("field", i)
		property := object{"type": "string", "title": fmt.Sprint(i, v.text(150)), "description": v.text(300)}
		if v.IntN(4) == 0 {
			property["default"] = v.text(5000)
		}
		properties[name], fields[fmt.Sprint(i, v.text(300))] = property, "${{ args."+name+" }}"
	}
	return string(must(json.Marshal(object{
		"version": 1,
		"limits":  object{"messages_per_user": 0, "tool_calls": 0},
		"apis":    object{"shop": object{"base_url": "${{ env.SHOP_URL }}"}},
		"tools": object{
			"list": object{"description": v.text(900), "request": object{"api": "shop", "method": "GET", "path": "/items"}},
			"write": object{
				"title": v.text(200), "description": v.text(900),
				"input": object{"type": "object", "properties": properties},
				"needs": object{"item": object{"tool": "list", "choose": object{
					"items": "${{ body }}", "id": "${{ item.id }}", "label": "${{ item.name }}",
				}}},
				"request":  object{"api": "shop", "method": "POST", "path": "/items/${{ needs.item.id }}", "body": "${{ args }}"},
				"approval": object{"summary": "${{ needs.item.name }}", "fields": fields},
			},
		},
	})))
}

func (v values) items() string {
	var items []object
	for i := range v.IntN(60) + 2 {
		items = append(items, object{"id": i, "name": []string{v.text(3000), v.text(3000), v.text(50), " ", "same"}[v.IntN(5)]})
	}
	return string(must(json.Marshal(items)))
}

// The rig fails the test on anything that the stand-in refuses, or that pings or unfurls.
func TestNothingIsRefusedWhateverTheValues(t *testing.T) {
	t.Parallel()
	for seed := range uint64(24) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r, a := idle(t)
			v := values{rand.New(rand.NewPCG(seed, 0))}
			r.configuration, r.answer = v.tool(), v.items()
			r.ann = r.Join(r.ann.ID, v.text(32))
			bot := r.start(a)
			r.until(func() bool { return len(r.Commands()) > 0 })
			must(r.ann.Autocomplete(r.ctx, standin.General, "/countersign run "))
			r.expect(r.command("/countersign help").Since, standin.Saying(""))
			r.expect(r.command("/countersign run list").Since, standin.Saying(""))

			menu := r.fillIn(r.command("/countersign run write").Modal, v)
			picked := must(r.ann.Pick(r.ctx, menu, menu.Options()[v.IntN(len(menu.Options()))]))
			card := r.expect(picked.Since, standin.WithButton("Approve"))
			if r.press(r.ann, card, "Edit").Modal == nil {
				t.Error("no form for an edit")
			}
			r.readInFull(card)
			r.expect(r.command("/countersign pending").Since, standin.Saying(""))
			r.press(r.ann, card, "Approve")
			r.decided(card)
			bot.stop()
			for _, m := range r.botMessages(standin.General) {
				if len(m.Links) > 0 {
					t.Errorf("masked links %q in %v", m.Links, m)
				}
			}
		})
	}
}

// fillIn answers each page of a form, and returns the menu that follows.
func (r *rig) fillIn(form *standin.Modal, v values) standin.Message {
	for {
		typed := map[string]string{}
		for _, input := range form.Inputs() {
			typed[input.Label] = v.text(input.MaxLength / 2)
		}
		sent := must(r.ann.Submit(r.ctx, form, typed))
		next := r.expect(sent.Since, func(m standin.Message) bool { return standin.WithOptions(m) || standin.WithButton("Next page")(m) })
		if standin.WithOptions(next) {
			return next
		}
		form = r.press(r.ann, next, "Next page").Modal
	}
}

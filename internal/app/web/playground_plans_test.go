package web_test

import (
	"fmt"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app/web/playground"
)

const holdingBot = `
version: 1
apis:
  shop: {base_url: "%s"}
tools:
  list_orders:
    routable: false
    request: {api: shop, method: GET, path: /orders}
  hold_order:
    routable: false
    input: {type: object, properties: {id: {type: integer}}, required: [id]}
    request: {api: shop, method: POST, path: "/orders/${{ args.id }}/hold"}
  hold_orders:
    description: Put orders on hold.
    needs:
      orders:
        tool: list_orders
        choose: {items: "${{ body.orders }}", id: "${{ item.id }}", label: "${{ item.product }}", many: 5}
    steps:
      - {id: hold, tool: hold_order, each: "${{ needs.orders }}", args: {id: "${{ item.id }}"}}
`

func TestSeveralRecordsAreTickedAndSentUnderOneCard(t *testing.T) {
	inParallel(t)
	api := &markupShop{}
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	catalog, err := config.Parse("bot.yaml", fmt.Appendf(nil, holdingBot, server.URL), config.Options{})
	must(t, err)
	b := play(t, playground.Options{Catalog: catalog})
	b.press("#tools button", "Hold orders")
	b.see(".message button", "All 2 that match")

	b.do("going to the first box", chromedp.Focus(".menu input"))
	b.keys(" ")
	b.see(".message .line", "1 picked: "+markup)
	// The focus outlasts the redrawing, so this ticks the second box, clears it and ticks it again.
	// Each key waits for its redrawing, since one between a space's press and its release loses the click.
	b.keys("\t")
	for _, picked := range []string{"2 picked", "1 picked", "2 picked"} {
		b.keys(" ")
		b.see(".message .line", picked)
	}
	b.look("many")
	b.press(".message button", "Continue")

	b.see(".card", "2 requests, sent in order")
	b.see(".card pre", "/orders/9007199254740993/hold")
	b.see("#steps pre", "/orders/2/hold")
	b.look("plan")
	api.expect(t)
	b.press(".card button", "Approve")
	b.see(`.card[data-tone="success"]`, "2 of 2 steps done")
	api.expect(t, "POST /orders/9007199254740993/hold ", "POST /orders/2/hold ")
	b.until(`document.querySelectorAll('.standing .parts [data-tone="success"]').length === 2`)
	b.until(last("#steps > li", "The bot went on") + `?.textContent.match(/Write sent.*993.hold.*Write sent.*orders.2.hold/s)`)
	b.look("plan-done")
	b.expectNoMarkup()
}

package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app/web/playground"
)

const parcels = `
version: 1
roles:
  dispatch: [slack:group:S0DISPATCH]
apis:
  depot: {base_url: "${{ env.URL }}"}
tools:
  list_vans:
    description: List the vans.
    routable: false
    request: {api: depot, method: GET, path: /vans}
  ship_parcel:
    description: Ship a parcel.
    input:
      type: object
      properties:
        speed: {type: string, enum: [slow, fast]}
        tags: {type: array, items: {type: string, enum: [glass, cold, heavy]}}
        day: {type: string, format: date}
        to: {type: string}
      required: [speed, tags, day, to]
    needs:
      van:
        tool: list_vans
        choose: {items: "${{ body }}", id: "${{ item.id }}", label: "Van ${{ item.id }}"}
    request:
      api: depot
      method: POST
      path: /vans/${{ needs.van.id }}
      body: {speed: "${{ args.speed }}", tags: "${{ args.tags }}", day: "${{ args.day }}", to: "${{ args.to }}"}
    approval:
      rules:
        - {approvers: [dispatch], channel: "slack:channel:C0DISPATCH"}
`

func TestNativeControlsLongMenusAndAnApprovalsChannel(t *testing.T) {
	inParallel(t)
	writes := &markupShop{}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			writes.ServeHTTP(w, r)
			return
		}
		var vans []string
		for id := range 60 {
			vans = append(vans, fmt.Sprintf(`{"id":%d}`, 100+id))
		}
		fmt.Fprintf(w, "[%s]", strings.Join(vans, ","))
	}))
	t.Cleanup(api.Close)
	compiled, err := config.Parse("bot.yaml", []byte(parcels), config.Options{LookupEnv: func(string) (string, bool) { return api.URL, true }})
	must(t, err)
	b := play(t, playground.Options{Catalog: compiled, Live: true})
	b.press("#tools button", "Ship parcel")
	b.see("dialog[open] select", "fast")
	b.keys("f\t \t\t ")
	b.do("filling in", chromedp.SetValue("input[type=date]", "2031-03-04"), chromedp.SendKeys("[name=to]", "ليلى"))
	b.look("controls")
	b.keys("\r")
	b.until(`!document.querySelector("dialog[open]")`)
	b.press(".message button", "Next")
	b.see(".menu button", "Van 125")
	b.look("paging")
	b.press(".message button", "Search")
	b.see("dialog[open]", "Search for")
	b.keys("159\r")
	b.until(`!document.querySelector("dialog[open]")`)
	b.press(".menu button", "Van 159")
	b.see("#channels button", "2 unread")
	b.press("#people button", "Dispatch 1")
	b.press("#channels button", "C0DISPATCH")
	b.see(".card pre bdi", "ليلى")
	b.look("approvals")
	b.press(".card button", "Approve")
	b.see(".card", "Done")
	writes.expect(t, `POST /vans/159 {"speed":"fast","tags":["glass","heavy"],"day":"2031-03-04","to":"ليلى"}`)
}

package config

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// toolPair is a paged list, and a write that picks from it. No two pairs share a schema.
const toolPair = `
  list_things_%[1]d:
    description: List the things of kind %[1]d that belong to a customer.
    hints: [show the things of kind %[1]d, what does this customer have]
    input:
      type: object
      properties:
        email: {type: string, format: email, description: The owner of things of kind %[1]d.}
        state: {type: string, enum: [open, closed, all], default: open}
      required: [email]
    request:
      api: shop
      method: GET
      path: /kinds/%[1]d/things
      query:
        email: ${{ args.email }}
        state: ${{ args.state }}
    paginate: {type: link}
    response:
      items: ${{ body.things_%[1]d }}
      show: [id, name, total]
      private: [card_number]
  change_thing_%[1]d:
    description: Change the amount of a thing of kind %[1]d, giving a reason.
    input:
      type: object
      properties:
        email: {type: string, format: email, title: Customer email}
        amount: {type: number, exclusiveMinimum: 0, maximum: 1%[1]d}
        reason: {type: string, maxLength: 800}
        code: {type: string, pattern: "^[A-Z]{3}-%[1]d$"}
        id: {type: integer}
      required: [email, amount, id]
    needs:
      thing:
        tool: list_things_%[1]d
        args:
          email: ${{ args.email }}
        choose:
          items: ${{ body.things_%[1]d }}
          id: ${{ item.id }}
          label: ${{ item.name }}, ${{ item.total }} EUR
        fills:
          id: ${{ item.id }}
    request:
      api: shop
      method: PATCH
      path: /kinds/%[1]d/things/${{ args.id }}
      body:
        cents: ${{ round(args.amount * 100) }}
        reason: ${{ args.reason }}
        code: ${{ args.code }}
    approval:
      summary: Set ${{ needs.thing.name }} to ${{ args.amount }}
      rules:
        - when: ${{ args.amount > %[1]d }}
          approvers: [finance]
`

func catalogOf(tools int) string {
	var text strings.Builder
	text.WriteString("version: 1\napis: {shop: {base_url: '${{ env.URL }}'}}\nroles: {finance: [slack:group:S1]}\ntools:")
	for i := range tools / 2 {
		fmt.Fprintf(&text, toolPair, i)
	}
	return text.String()
}

func BenchmarkCompile10000Tools(b *testing.B) {
	text := catalogOf(maxTools)
	liveBytes := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := liveBytes()
	var held any
	for b.Loop() {
		held = mustParse(b, text, testOptions)
	}
	b.ReportMetric((liveBytes()-before)/1e6, "MB-held")
	b.ReportMetric(float64(len(text))/1e6, "MB-YAML")
	runtime.KeepAlive(held)
}

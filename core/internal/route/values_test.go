package route_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// wednesday is 3 March 2027, and already Thursday in Tokyo.
var wednesday = time.Date(2027, 3, 3, 20, 0, 0, 0, time.UTC)

const office = library + `
  refund_order:
    hints: [Bestellung erstatten, استرجاع المبلغ]
    input: {required: [email, amount], properties: {email: {format: email}, amount: {type: number, description: In euros.}, reason: {type: string}}}
    ` + get + `
  order_desks:
    input:
      required: [count, floor, finish]
      properties: {count: {type: integer, title: Desks}, floor: {type: integer}, finish: {enum: [oak, dark oak, steel]}, lamps: {type: integer}}
    ` + get + `
  block_card:
    input: {required: [card], properties: {card: {pattern: "^[A-Z]{3}-[0-9]{3}$"}, urgent: {type: boolean}}}
    ` + get + `
  book_desk:
    input: {required: [date], properties: {date: {format: date}, room: {type: string}, topic: {type: string}}}
    ` + get + `
  mute_host:
    input:
      required: [host, start, period]
      properties: {host: {type: string}, start: {format: date-time}, period: {pattern: "^[0-9]+[mh]$"}}
    ` + get + `
  request_leave:
    input: {required: [start_date, end_date], properties: {start_date: {format: date}, end_date: {format: date}}}
    ` + get + `
  charge_fee:
    input: {required: [amount_cents], properties: {amount_cents: {type: integer}}}
    ` + get + `
  pay_bill:
    input: {required: [amount], properties: {amount: {type: number}, currency: {enum: [EUR, USD], default: EUR}}}
    ` + get + `
  open_ticket:
    input:
      properties:
        id: {type: integer}
        state: {enum: [open, closed]}
        assignee: {type: string}
        watchers: {type: array, items: {format: email}}
    ` + get + `
  show_user:
    input: {required: [user_id], properties: {user_id: {type: string}}}
    ` + get + `
  unlock_door:
    sensitive: [pin]
    input: {required: [door, pin], properties: {door: {type: integer}, pin: {type: string}, note: {type: string}}}
    ` + get + `
`

func TestValuesInAMessage(t *testing.T) {
	t.Parallel()
	tools := compile(t, office).ToolByName
	const ada = `"email":"ada@example.com"`
	// Each case is a message, its values, and perhaps a part of what is remarked.
	for tool, cases := range map[string][][]string{
		"refund_order": {
			{"refund 20 to ada@example.com for the kettle", `"amount":20,` + ada},
			{"refund <mailto:ada@example.com|ada@example.com> €12,50.", `"amount":12.50,` + ada},
			{"erstatte 20 an ada@example.com", `"amount":20,` + ada},
			{"استرجاع ٢٠ يورو إلى ada@example.com", `"amount":20,` + ada},
			{"refund 20 for 2 mugs because they came 3 days late", `"amount":20`},
			{`refund ada@example.com's order "it came broken"`, ada + `,"reason":"it came broken"`},
			{"refund amount: 20, reason: wrong amount: 30 was charged, thanks", `"amount":20,"reason":"wrong amount: 30 was charged"`},
			{`refund amount=20 reason="late again" email=ada@example.com`, `"amount":20,` + ada + `,"reason":"late again"`},
			{"refund 10 or 20 to ada@example.com", ada}, {"refund not 20 to ada@example.com", ada}, {"refund amount: 10 or 20", "", "not a range"},
			{"refund half of 50", ""}, {"refund 10% of 50", ""}, {"erstatte die Hälfte von 50 Euro", ""}, {"refund ada@example.com - 20", ada}, {"refund amount 5 EUR/kg", ""},
			{"refund 10-20", "", "not a range"}, {"refund 10 - 20", ""}, {"refund 1 500", ""}, {"refund 20, sorry, 30", ""}, {"refund 20 thousand", ""},
			{"refund up to 20", ""}, {"refund about 20 euros", ""}, {"refund 20 each", ""}, {"refund more than 20", ""}, {"don't refund 20", ""},
			{"erstatte 20 nicht", ""}, {"refund order 1001", ""}, {"Bestellung 1001 erstatten", ""}, {"refund #1001", ""}, {"refund it at 3", ""},
			{"refund the 89 EUR kettle", ""}, {"refund the one of 3 April", ""}, {"refund 20%", ""}, {"refund it because I paid 20 euros", ""},
			{"refund 1.500", "", "thousands or decimals"}, {"refund 2000 JPY to ada@example.com", ada, "counted in euros"},
			{"refund ada@example.com or bob@example.com 5", `"amount":5`}, {`refund the "blue kettle"`, "", "left out Reason"},
			{"refund 20 " + strings.Repeat("and so on ", 100) + "or rather 30", ""},
		},
		"order_desks": {
			{"order 3 desks for floor 2, the dark oak ones", `"count":3,"finish":"dark oak","floor":2`},
			{"order 1 desk 4 lamps, floor no. 7, in steel", `"count":1,"finish":"steel","floor":7,"lamps":4`},
			{"order desks 3 lamps 4", `"count":3,"lamps":4`}, {"order 3 in oak", `"finish":"oak"`}, {"order desks for 3 floors", ""},
			{"order 3 desks in oak or steel", `"count":3`}, {"order 3 desks, anything but oak", `"count":3`}, {"order 2 or 3 desks", ""},
			{"order 2 to 3 desks", ""}, {"order desks for floor 2 and 3", ""}, {"order 3 desks, no, 4", ""},
		},
		"block_card": {
			{"block card LON-204 please", `"card":"LON-204"`}, {"block `LON-204`, urgent: yes", `"card":"LON-204","urgent":true`},
			{"block LON-204 and LON-205", ""}, {"block card LON-20", "", "3 digits"},
		},
		"book_desk": {
			{"book a desk tomorrow", `"date":"2027-03-04"`}, {"book a room tomorrow at 14:00", `"date":"2027-03-04"`},
			{"Guten Morgen, Tisch am Freitag", `"date":"2027-03-05"`}, {"احجز غداً", `"date":"2027-03-04"`},
			{`book room B12 on April 3, 2027, topic "Q2 plans"`, `"date":"2027-04-03","room":"B12","topic":"Q2 plans"`},
			{"book a desk next Friday", "", "more than one day"}, {"book a desk Friday next week", ""}, {"book a desk, not tomorrow", ""},
			{"book a desk a week from tomorrow", ""}, {"book a desk two weeks from Friday", ""},
			{"book a desk today or tomorrow", ""}, {"book a desk until Friday", ""}, {"book a desk 03/04/2027", "", "either way round"},
			{`book "Alder" tomorrow`, `"date":"2027-03-04"`, "left out Room"},
		},
		"mute_host": {
			{"mute host db1 tomorrow 22:00 for an hour", `"host":"db1","period":"1h","start":"2027-03-04T22:00:00Z"`},
			{"mute it in 2 hours for 30 Minuten", `"period":"30m","start":"2027-03-03T22:00:00Z"`},
			{"mute it tomorrow 8:00 in the evening", ""}, {"mute it in the evening, tomorrow 8:00", ""}, {"mute it tomorrow 8:00, Berlin time", ""},
			{"mute it now", ""}, {"mute it tomorrow", "", "time of day"}, {"mute it tomorrow 14:00-16:00", "", "a range"},
			{"mute it tomorrow 3pm Berlin time", ""}, {"mute it on the 5th at 14:00", ""}, {"mute what fired 2 hours ago", ""},
		},
		"request_leave": {
			{"leave from 2027-04-01 to 2027-04-09", `"end_date":"2027-04-09","start_date":"2027-04-01"`},
			{"leave until Friday", `"end_date":"2027-03-05"`}, {"leave tomorrow", ""},
		},
		"charge_fee": {
			{"charge 20", ""}, {"charge the amount 20", ""}, {"charge $20.00", "", "in cents"},
			{"charge 50 cents", `"amount_cents":50`}, {"charge amount_cents: 2000", `"amount_cents":2000`},
		},
		"pay_bill": {{"pay 20 USD", `"amount":20,"currency":"USD"`}, {"pay 20 GBP", "", "number alone"}, {"pay $20", "", "number alone"}},
		"open_ticket": {
			{"open ticket 12 for @kim", `"assignee":"kim","id":12`}, {"open #12 as closed", `"id":12,"state":"closed"`}, {"open 3 tickets", ""},
			{"open it for @Kim Lee", "", "left out Assignee"}, {"open it for <@U123>", ""}, {"open it @here", "", "left out Assignee"},
			{"open it with a@x.co, b@x.co and c@x.co", `"watchers":["a@x.co","b@x.co","c@x.co"]`}, {"open it with a@x.co and Bob", "", "left out Watchers"},
		},
		"unlock_door": {
			{"unlock door 4, the pin is 7781", `"door":4`}, {"unlock door 4 pin: 7781", `"door":4`}, {"unlock 7781", ""}, {`unlock "7781"`, ""},
			{"unlock note: my pin is 7781", "", "left out Note"},
		},
		"show_user":  {{"show user U-77", `"user_id":"U-77"`}, {"show the user, id:3", ""}},
		"renew_loan": {{"renew loan 77 for two weeks", `"days":14`}, {"renew loan_id: 77", ""}},
	} {
		for _, c := range cases {
			args, remarks := route.Values(tools[tool], c[0], wednesday)
			said := messages.Sentences(remarks...).String()
			if got := string(jsonvalue.Encode(args)); got != "{"+c[1]+"}" || len(c) > 2 && !strings.Contains(said, c[2]) || len(c) == 2 && said != "" {
				t.Errorf("%.80q gave %s and %q, want %q", c[0], got, said, c[1:])
			}
		}
	}
}

func TestValuesCountInRouting(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("../../../configs/shop.yaml")
	if err != nil {
		t.Fatal(err)
	}
	checkOutcomes(t, string(source), map[string][]string{
		"get_order":    {"show order 1001", "show me order #1001"},
		"list_orders":  {"show orders", "show 3 orders", "show the orders of ada@example.com", "list the orders of 2026"},
		"refund_order": {"refund order 1001"},
		"cancel_order": {"cancel order 1001"},
	})
}

func TestADayIsThePersonsOwn(t *testing.T) {
	t.Parallel()
	router := route.New(compile(t, office))
	for zone, want := range map[*time.Location]string{nil: "2027-03-05", time.UTC: "2027-03-04"} {
		decision, err := router.Route(t.Context(), route.Input{Message: "book a desk tomorrow", Now: wednesday, Zone: zone})
		if err != nil || decision.Args["date"] != want {
			t.Errorf("in %v: got %v, %v; want %s", zone, decision.Args, err, want)
		}
	}
}

// TestNoValueIsInvented shuffles phrases whose every right reading is known. Whatever is found must be
// valid, be a reading of a phrase that was used, and be neither ruled out nor sensitive.
func TestNoValueIsInvented(t *testing.T) {
	t.Parallel()
	tools := compile(t, office).Tools
	random := rand.New(rand.NewPCG(17, 1))
	noise := strings.Fields(`refund order book mute charge pay open unlock renew desks floor card amount host ticket door for to the and or , . ? \ " ' ( : = - لا bitte`)
	found := 0
	for range 300 {
		var phrases, allowed []string
		for i := range 1 + random.IntN(6) {
			n := 100*(i+1) + random.IntN(100)
			forms := [][]string{
				{fmt.Sprint(n), fmt.Sprint(n)}, {fmt.Sprint(n, " EUR"), fmt.Sprint(n), "EUR"}, {fmt.Sprint(n, " hours"), fmt.Sprint(n, "h")},
				{fmt.Sprintf("u%d@example.com", n), fmt.Sprintf("u%d@example.com", n)}, {fmt.Sprint("LON-", n), fmt.Sprint("LON-", n)},
				{"tomorrow", "2027-03-04"}, {"steel", "steel"}, {fmt.Sprint("not ", n)}, {fmt.Sprint("about ", n)}, {fmt.Sprint(n, " JPY")},
				{fmt.Sprint("1.", n)}, {fmt.Sprint(n, "-", n+1)}, {fmt.Sprint(n, " or ", n+1)}, {fmt.Sprint(n, "k")},
			}
			form := forms[random.IntN(len(forms))]
			phrases, allowed = append(phrases, noise[random.IntN(len(noise))], form[0]), append(allowed, form[1:]...)
		}
		message, tool := strings.Join(phrases, " "), tools[random.IntN(len(tools))]
		args, _ := route.Values(tool, message, wednesday)
		if problems := tool.Offered.CheckSupplied(args); problems != nil {
			t.Fatalf("%s %q gave %v: %v", tool.Name, message, args, problems)
		}
		for name, value := range args {
			field, _ := tool.Offered.Field(name)
			items, isList := value.([]any)
			if !isList {
				items = []any{value}
			}
			for _, item := range items {
				text := jsonvalue.Text(item)
				copied := field.FreeText && strings.Contains(message, text)
				inDays := name == "days" && slices.ContainsFunc(allowed, func(hours string) bool { return hours == fmt.Sprint(24*atoi(text), "h") })
				if found++; !copied && !inDays && !slices.Contains(allowed, text) {
					t.Fatalf("%s %q gave %s = %s", tool.Name, message, name, text)
				}
			}
		}
	}
	if found < 40 {
		t.Errorf("only %d values were found, which tests too little", found)
	}
}

func atoi(text string) (n int) {
	_, _ = fmt.Sscan(text, &n)
	return n
}

func FuzzValues(f *testing.F) {
	f.Add("refund amount: 20 to <mailto:a@b.co|a@b.co>, reason=\"x\" pin: 7")
	f.Add("order ٣ desks 'in oak' for @kim ```tomorrow``` 14:00-16:00")
	tools := compile(f, office).Tools
	f.Fuzz(func(t *testing.T, message string) {
		for _, tool := range tools {
			if args, _ := route.Values(tool, message, wednesday); tool.Offered.CheckSupplied(args) != nil {
				t.Errorf("%s was given %v", tool.Name, args)
			}
		}
	})
}

package adaptertest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

const (
	personalToken = "tok-5f2c9e71d04b"
	// markup would ping, link or change the look of text on some platform.
	markup = "@everyone @here <!channel> <@U1> [pay](https://x.example) <https://x.example|pay> *b* _i_ ``` &amp;"
)

// api is a shop that records the writes that it receives.
type api struct {
	mu       sync.Mutex
	received []string
	// statuses answer writes in place of 200, by their method and path.
	statuses sync.Map
	// answering is locked while the shop is to keep its answers back.
	answering sync.RWMutex
}

func (a *api) writes() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.received)
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet {
		body, _ := io.ReadAll(r.Body)
		a.mu.Lock()
		a.received = append(a.received, strings.TrimSpace(r.Method+" "+r.URL.Path+" "+string(body)))
		a.mu.Unlock()
	}
	a.answering.RLock()
	defer a.answering.RUnlock()
	var answer any = map[string]bool{"ok": true}
	status := http.StatusOK
	if given, set := a.statuses.Load(r.Method + " " + r.URL.Path); set {
		status, _ = given.(int)
	}
	switch r.URL.Path {
	case "/accounts":
		answer = map[string]int{"id": 77}
	case "/orders":
		answer = map[string][]order{"orders": ordersOf(r.URL.Query().Get("email"))}
	case "/broken":
		status = http.StatusInternalServerError
	case "/tickets":
		if answer = (map[string]string{"ticket": "Printer on fire"}); !strings.HasSuffix(r.Header.Get("Authorization"), personalToken) {
			answer, status = nil, http.StatusUnauthorized
		}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer) // The suite notices what the bot did not get.
}

type order struct {
	ID      int64  `json:"id"`
	Product string `json:"product"`
}

func ordersOf(email string) []order {
	switch email {
	case "many@example.com":
		orders := make([]order, 230)
		for i := range orders {
			orders[i] = order{int64(i + 1), fmt.Sprintf("Item %03d", i+1)}
		}
		orders[len(orders)-1].Product = "Zither"
		return orders
	case "bulk@example.com":
		orders := make([]order, 500)
		for i := range orders {
			orders[i] = order{int64(i + 1), fmt.Sprintf("Crate %03d", i+1)}
		}
		return orders
	case "markup@example.com":
		return []order{{1, markup}}
	}
	return []order{{41, "Lamp"}, {9007199254740993, "Kettle"}}
}

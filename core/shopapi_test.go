package core_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
)

const (
	keyboardID = "9007199254740993"
	cardNumber = "4111111111111111"
)

type order struct {
	ID         json.Number `json:"id"`
	Product    string      `json:"product"`
	Total      int         `json:"total"`
	Note       string      `json:"note"`
	CardNumber string      `json:"card_number"`
}

type write struct{ method, uri, key, ifMatch, body string }

// shopAPI counts what it is sent.
type shopAPI struct {
	*httptest.Server
	mu      sync.Mutex
	orders  []order
	percent int
	account string
	reads   int
	writes  []write
	// readStatus and writeStatus replace 200 where set.
	readStatus, writeStatus int
	// onWrite runs when a write has arrived, before it is answered.
	onWrite func()
	onRead  func()
}

func newShopAPI(t tester) *shopAPI {
	api := &shopAPI{percent: 10, orders: []order{
		{ID: keyboardID, Product: "Keyboard", Total: 800, CardNumber: cardNumber},
		{ID: "7002", Product: "Mouse", Total: 40, CardNumber: cardNumber},
	}}
	api.Server = httptest.NewServer(api)
	t.Cleanup(api.Close)
	return api
}

func (a *shopAPI) set(change func(*shopAPI)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(a)
}

func (a *shopAPI) received() []write {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.writes)
}

func (a *shopAPI) readCount() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.reads
}

func (a *shopAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if r.Method == http.MethodGet {
		a.serveRead(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	a.mu.Lock()
	a.writes = append(a.writes, write{r.Method, r.RequestURI, r.Header.Get("Idempotency-Key"), r.Header.Get("If-Match"), string(body)})
	status, onWrite := a.writeStatus, a.onWrite
	a.mu.Unlock()
	if onWrite != nil {
		onWrite()
	}
	if status != 0 {
		w.WriteHeader(status)
	}
	_ = json.NewEncoder(w).Encode(map[string]any{
		"receipt": "R-1", "order_id": json.Number(keyboardID), "card_number": cardNumber, "echo": string(body), "auth": r.Header.Get("Authorization"),
	})
}

func (a *shopAPI) serveRead(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.reads++; a.onRead != nil {
		a.onRead()
	}
	if a.readStatus != 0 {
		w.WriteHeader(a.readStatus)
		return
	}
	switch r.URL.Path {
	case "/orders":
		orders := a.orders
		if r.URL.Query().Get("email") == "nobody@example.com" {
			orders = []order{}
		}
		_ = json.NewEncoder(w).Encode(map[string][]order{"orders": orders})
	case "/account":
		_, _ = io.WriteString(w, a.account)
	case "/flag":
		w.Header().Set("ETag", fmt.Sprintf(`"v%d"`, a.percent))
		_, _ = fmt.Fprintf(w, `{"percent":%d}`, a.percent)
	case "/notes":
		if r.Header.Get("Authorization") != "Bearer danas-own-token-123" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, `[{"title":"Holiday plans"}]`)
	}
}

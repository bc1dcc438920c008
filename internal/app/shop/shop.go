// Package shop is the sample REST API that configs/shop.yaml describes. It lives in memory.
package shop

import (
	"encoding/json"
	"math/big"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

const (
	// bigID is the first integer that a float64 cannot hold.
	bigID      = 1<<53 + 1
	cardNumber = "4242424242424242"
	cancelled  = "cancelled"
)

// euros are held in cents.
type euros int64

func (e euros) String() string {
	return strings.TrimSuffix(big.NewRat(int64(e), 100).FloatString(2), ".00")
}

// MarshalJSON writes a number of euros.
func (e euros) MarshalJSON() ([]byte, error) { return []byte(e.String()), nil }

type order struct {
	ID         int64  `json:"id"`
	Product    string `json:"product"`
	Total      euros  `json:"total"`
	Refunded   euros  `json:"refunded"`
	Status     string `json:"status"`
	CardNumber string `json:"card_number"`
}

type shop struct {
	mu        sync.Mutex
	customers map[string][]*order
	orders    map[string]*order
	pickups   map[string]*pickup
}

// New returns a shop in which every email address turns out to have three orders.
func New(token string) http.Handler {
	s := &shop{customers: map[string][]*order{}, orders: map[string]*order{}, pickups: map[string]*pickup{}}
	s.ordersOf("ada@example.com")
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(*http.Request) (int, any){
		"GET /orders":               s.list,
		"GET /orders/{id}":          s.onOrder(func(o *order, _ *http.Request) (int, any) { return http.StatusOK, o }),
		"POST /orders/{id}/refunds": s.onOrder(refund),
		"DELETE /orders/{id}":       s.onOrder(cancel),

		"POST /pickups":                        s.book,
		"PUT /pickups/{pickup}/orders/{id}":    s.onOrder(s.addParcel),
		"DELETE /pickups/{pickup}/orders/{id}": s.onOrder(s.removeParcel),
		"DELETE /pickups/{pickup}":             s.callOff,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			status, body := refuse(http.StatusUnauthorized, "The token is missing or wrong.")
			if r.Header.Get("Authorization") == "Bearer "+token {
				status, body = handle(r)
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(body) // It fails only when the client has gone.
		})
	}
	return mux
}

func refuse(status int, message string) (int, any) {
	return status, map[string]string{"message": message}
}

func (s *shop) ordersOf(email string) []*order {
	if s.customers[email] == nil {
		n := int64(len(s.customers))
		s.customers[email] = []*order{
			{ID: 1001 + 2*n, Product: "Espresso machine", Total: 1249_00, Status: "delivered", CardNumber: cardNumber},
			{ID: 1002 + 2*n, Product: "Coffee grinder", Total: 89_90, Status: "shipped", CardNumber: cardNumber},
			{ID: bigID + 2*n, Product: "Milk jug", Total: 24_50, Status: "paid", CardNumber: cardNumber},
		}
		for _, o := range s.customers[email] {
			s.orders[strconv.FormatInt(o.ID, 10)] = o
		}
	}
	return s.customers[email]
}

func (s *shop) list(r *http.Request) (int, any) {
	email := strings.ToLower(r.URL.Query().Get("email"))
	if email == "" {
		return refuse(http.StatusBadRequest, "An email address is required.")
	}
	return http.StatusOK, map[string][]*order{"orders": s.ordersOf(email)}
}

func (s *shop) onOrder(handle func(*order, *http.Request) (int, any)) func(*http.Request) (int, any) {
	return func(r *http.Request) (int, any) {
		if o := s.orders[r.PathValue("id")]; o != nil {
			return handle(o, r)
		}
		return refuse(http.StatusNotFound, "There is no such order.")
	}
}

func refund(o *order, r *http.Request) (int, any) {
	var body struct {
		Amount json.Number `json:"amount"`
	}
	if json.NewDecoder(r.Body).Decode(&body) != nil {
		return refuse(http.StatusBadRequest, "The body must be JSON with an amount.")
	}
	cents, ok := jsonvalue.Rat(body.Amount)
	if !ok || !cents.Mul(cents, big.NewRat(100, 1)).IsInt() || cents.Sign() <= 0 {
		return refuse(http.StatusUnprocessableEntity, "The amount must be above 0, in whole cents.")
	}
	if left := o.Total - o.Refunded; cents.Cmp(big.NewRat(int64(left), 1)) > 0 {
		return refuse(http.StatusUnprocessableEntity, "Only "+left.String()+" EUR is left to refund on this order.")
	}
	o.Refunded += euros(cents.Num().Int64())
	return http.StatusCreated, o
}

func cancel(o *order, _ *http.Request) (int, any) {
	if o.Status == cancelled {
		return refuse(http.StatusConflict, "This order is already cancelled.")
	}
	o.Status = cancelled
	return http.StatusOK, o
}

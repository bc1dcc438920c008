package shop

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
)

const firstPickup = 501

// pickup is a courier's visit to a customer.
type pickup struct {
	ID     int     `json:"id"`
	Email  string  `json:"email"`
	Orders []int64 `json:"orders"`
	Status string  `json:"status"`
}

func (s *shop) book(r *http.Request) (int, any) {
	var body struct {
		Email string `json:"email"`
	}
	if json.NewDecoder(r.Body).Decode(&body) != nil || body.Email == "" {
		return refuse(http.StatusBadRequest, "The body must be JSON with an email address.")
	}
	p := &pickup{ID: firstPickup + len(s.pickups), Email: body.Email, Orders: []int64{}, Status: "booked"}
	s.pickups[strconv.Itoa(p.ID)] = p
	return http.StatusCreated, p
}

func (s *shop) addParcel(o *order, r *http.Request) (int, any) {
	p := s.pickups[r.PathValue("pickup")]
	switch {
	case p == nil || p.Status == cancelled:
		return refuse(http.StatusNotFound, "There is no such pickup.")
	case o.Status != "shipped" && o.Status != "delivered":
		return refuse(http.StatusConflict, "This order has not left the shop.")
	case !slices.Contains(p.Orders, o.ID):
		p.Orders = append(p.Orders, o.ID)
	}
	return http.StatusOK, p
}

func (s *shop) removeParcel(o *order, r *http.Request) (int, any) {
	p := s.pickups[r.PathValue("pickup")]
	if p == nil || !slices.Contains(p.Orders, o.ID) {
		return refuse(http.StatusNotFound, "No such pickup has this order.")
	}
	p.Orders = slices.DeleteFunc(p.Orders, func(id int64) bool { return id == o.ID })
	return http.StatusOK, p
}

func (s *shop) callOff(r *http.Request) (int, any) {
	p := s.pickups[r.PathValue("pickup")]
	if p == nil {
		return refuse(http.StatusNotFound, "There is no such pickup.")
	}
	p.Status = cancelled
	return http.StatusOK, p
}

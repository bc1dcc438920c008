package web_test

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// TestOperatorPictures makes those of docs/operator.md.
func TestOperatorPictures(t *testing.T) {
	if *screenshots == "" {
		t.Skip("it runs only with -screenshots")
	}
	bank, o, b := newBranch(t), newOffice(t), newTab(t)
	for _, payment := range []struct {
		to        string
		amount    int
		approvers []string
	}{
		{"ada@example.com", 600, []string{"fay", "finn"}}, {"nada@example.com", 40, []string{"sam"}}, {"ada@example.com", 25, []string{"sam"}},
		{"ada@example.com.au", 90, nil}, {"kim@example.com", 750, []string{"flo"}}, {"ada@example.com", 6000, []string{"fay"}},
	} {
		bank.ask("sam", "pay", values{"to": payment.to, "amount": payment.amount}, payment.approvers...)
		bank.ahead.Add(int64(17 * time.Minute))
	}
	bank.reload("http:user:flo, ", "")
	plan := o.approved("onboard", values{"login": "kim", "secret": "first-password", "teams": []any{"full"}})
	banks, offices := startOperator(t, bank.engine), startOperator(t, o.engine)
	for name, address := range map[string]string{"open": banks, "search": banks + "audit?q=ada@example.com", "plan": offices + "confirmations/" + plan} {
		b.do("opening", chromedp.Navigate(address))
		b.look("operator-" + name)
	}
}

package web_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/internal/app/shop"
	"github.com/countersign-bot/countersign/internal/app/web/playground"
)

func TestAListIsOfferedAsADownload(t *testing.T) {
	inParallel(t)
	b := play(t, playground.Options{Catalog: shopCatalog(t, shop.New(shopToken))})
	b.say("/bot run list_orders email=ada@example.com")
	b.press("button", "CSV")
	b.see("a[download]", "list_orders.csv")
	address := evaluate[string](b, last("a[download]", "list_orders.csv")+".href")
	for address, want := range map[string]string{address: "1001", address + "x": "no such file"} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
		must(t, err)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		content, _ := io.ReadAll(response.Body)
		if must(t, response.Body.Close()); !strings.Contains(string(content), want) {
			t.Errorf("%s gives %s", address, content)
		}
	}
}

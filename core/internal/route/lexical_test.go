package route_test

import (
	"os"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core/internal/route"
)

func checkOutcomes(t *testing.T, source string, want map[string][]string) {
	t.Helper()
	router := route.New(compile(t, source))
	for tool, messages := range want {
		for _, message := range messages {
			if got := outcome(t, router, message); got != tool {
				t.Errorf("%q went to %q, want %q", message, got, tool)
			}
		}
	}
}

const story = " since the parcel arrived late, soaked and torn, after three weeks of waiting, two phone calls, " +
	"a wasted trip to the depot and an apology from the driver, who had left it beside a neighbour's shed during a storm"

func TestShop(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile(shared + "/shop.yaml")
	if err != nil {
		t.Skip("../shared/shop.yaml is absent")
	}
	checkOutcomes(t, string(source), map[string][]string{
		"refund_order": {
			"refund an order", "refund", "I want my money back", "refund 20 to dana@example.com", "please refund order for a@b.c", "استرجاع",
			"refund the keyboard", "refund dana" + story, "can you please refund it for me?", "refund dana@example.com's order", "أريد استرجاع المبلغ",
		},
		"list_orders": {"show the orders of dana@example.com", "list orders", "طلبات العميل", "show orders for a@b.c", "list the orders"},
		"":            {"what's the weather in Paris", "hello", "yes", "thanks", "dana@example.com", "20", "make it 20", "tell me a joke", "what can you do?"},
	})
}

func TestTinyCatalogs(t *testing.T) {
	t.Parallel()
	checkOutcomes(t, library, map[string][]string{
		"renew_loan": {
			"renew", "RENEW_LOAN", "Renew a loan!", "ｒｅｎｅｗ", "التَّجْـدِيد", "renewing for dana" + story, "can I keep it longer",
			"renew for list.loans@example.com, see https://example.com/show/loans/list", `renew it with the note "show the list"`,
		},
		"list_loans": {"list loans", "show the loans of <mailto:renew@example.com|renew@example.com>"},
		"":           {"", "?!", "the", "hello", "what's the weather in Paris", "renew@example.com", strings.Repeat("\xff", 9000)},
	})
	checkOutcomes(t, described("Restart a service."), map[string][]string{
		"t0": {"restart", "please restart billing", "t0"},
		"":   {"hello", "is it a good day"},
	})
}

func TestLanguages(t *testing.T) {
	t.Parallel()
	for language, c := range map[string]struct{ refund, stock, asksRefund, asksStock, other string }{
		"Chinese":  {"为客户的订单退款", "查询商品库存", "请帮我给这个订单退款", "键盘还有库存吗", "今天的天气怎么样"},
		"Japanese": {"注文を返金する", "商品の在庫を確認する", "この注文の返金をお願いします", "キーボードの在庫はありますか", "今日の天気はどうですか"},
		"Korean":   {"주문을 환불합니다", "상품 재고를 조회합니다", "이 주문 환불해 주세요", "키보드 재고가 있나요", "오늘 날씨 어때요"},
		"Thai":     {"คืนเงินให้ลูกค้า", "ตรวจสอบสินค้าคงคลัง", "ช่วยคืนเงินหน่อย", "ขอดูสินค้าคงคลัง", "วันนี้อากาศเป็นอย่างไร"},
		"German":   {"Rückerstattung einer Bestellung", "Lagerbestand eines Artikels prüfen", "Bitte die Bestellung erstatten", "wie ist der Bestand im Lager", "Wie ist das Wetter in Köln"},
		"Spanish":  {"Reembolsar un pedido", "Consultar las existencias de un artículo", "quiero un reembolso", "existencias del articulo 7", "qué tiempo hace en Madrid"},
		"Russian":  {"Вернуть деньги за заказ", "Проверить остатки товара", "верните мне деньги", "проверь остаток товаров", "какая погода в Москве"},
		"Arabic":   {"إعادة مبلغ الطلب", "فحص مخزون السلعة", "اعاده المبلغ ٢٠", "كم المخزون", "كيف الطقس في عمان"},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			checkOutcomes(t, described(c.refund, c.stock), map[string][]string{"t0": {c.asksRefund}, "t1": {c.asksStock}, "": {c.other}})
		})
	}
}

func TestMenuHoldsFiveInCatalogOrder(t *testing.T) {
	t.Parallel()
	const same = "Restart a service."
	checkOutcomes(t, described(same, same, same, same, same, same), map[string][]string{"t0|t1|t2|t3|t4": {"restart"}, "t5": {"t5"}})
}

func TestNamed(t *testing.T) {
	t.Parallel()
	labels := []string{"Red keyboard, 80 EUR", "Blue keyboard, 12.50 EUR", "#1 Mouse", "无线鼠标"}
	for want, answers := range map[int][]string{
		0:  {"1", "number one", "the first one", "red", "80"},
		1:  {" 2. ", "٢", "#2", "the second", "option 2", "الثاني", "BLUE KEYBOARD, 12.50 eur", "the blue one please"},
		2:  {"mouse", "#1 mouse"},
		3:  {"last", "鼠标"},
		-1: {"", "0", "5", "-2", "50", "#1", "1 2", "keyboard", "not the mouse", "mouse?", "how much is the second", "the one", "key", "make it 2"},
	} {
		for _, answer := range answers {
			if got, ok := route.Named(answer, labels); ok != (want >= 0) || ok && got != want {
				t.Errorf("%q: got %d, %t, want %d", answer, got, ok, want)
			}
		}
	}
	if got, ok := route.Named("2", []string{"2", "1"}); ok {
		t.Errorf("a number that is both a label and another position picked %d", got)
	}
}

func TestPreferred(t *testing.T) {
	t.Parallel()
	labels := []string{"Red keyboard, 80 EUR", "Blue keyboard, 20 USD", "The red mouse, 5 EUR", "Order book", "鼠标"}
	for want, requests := range map[int][]string{
		0: {"refund the red keyboard"},
		2: {"refund the Mouse", "the mouse, not the keyboard", "refund the order, the mouse doesn't work"},
		4: {"给鼠标退款"},
		-1: {
			"refund the order", "refund 20 USD", "refund the keyboard", "the blue mouse", "refund mouse@example.com", "the mousetrap",
			"anything but the mouse", "don't refund the mouse", "die Mouse nicht", "不要鼠标", "the mouse and the book",
		},
	} {
		for _, request := range requests {
			if got, ok := route.Preferred(request, []string{"refund_order"}, labels); ok != (want >= 0) || ok && got != want {
				t.Errorf("%q: got %d, %t, want %d", request, got, ok, want)
			}
		}
	}
}

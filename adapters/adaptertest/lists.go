package adaptertest

import (
	"strings"

	"github.com/countersign-bot/countersign/adapters"
)

func holding(name string, rows int) trait {
	return trait{"with the file " + name, func(s Seen) bool { return s.FileName == name && strings.Count(s.File, "\n") == 1+rows }}
}

func (w *world) sendsFiles() bool {
	_, does := w.stage.Platform.(adapters.Uploader)
	return does
}

func longResult(w *world) {
	w.run("list_orders", map[string]string{"Email": "many@example.com"})
	first := w.see(in(w.stage.Channel), saying("Item 001"), button("More"))
	w.press(w.bystander, first, "More")
	w.see(onlyFor(w.bystander))
	w.press(w.asker, first, "More")
	second := w.see(in(w.stage.Channel), other(first), saying("Item 0"), button("More"))
	w.count(1, saying("Item 001"))
	if !w.sendsFiles() {
		w.must(w.driver.Command(w.asker, w.stage.Channel, "ask csv"))
		w.see(saying("cannot send files"))
		w.count(0, button("CSV"))
		return
	}
	w.press(w.asker, second, "CSV")
	w.see(in(w.stage.Channel), saying("holds 230 results"))
	w.see(in(w.stage.Channel), holding("list_orders.csv", 230))
	w.count(1, holding("list_orders.csv", 230))
}

func privateFile(w *world) {
	w.run("audit_crates", nil)
	first := w.see(onlyFor(w.asker), saying("Crate 001"))
	w.press(w.asker, first, "More")
	w.see(onlyFor(w.asker), other(first), saying("Crate 0"))
	if w.sendsFiles() {
		w.press(w.asker, first, "CSV")
		w.see(onlyFor(w.asker), holding("audit_crates.csv", 500))
		w.must(w.driver.Command(w.asker, w.stage.Channel, "ask csv"))
		w.until("a second file", func() bool {
			return len(w.matching(saying("holds 500 results"))) == 2 && len(w.matching(holding("audit_crates.csv", 500))) == 2
		})
	}
	w.count(0, onlyFor(""))
}

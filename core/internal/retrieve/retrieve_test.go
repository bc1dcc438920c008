package retrieve_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/countersign-bot/countersign/core/internal/retrieve"
)

func TestFold(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"إِلْغَـــاءٌ": "الغاء", "آلة مستشفى": "اله مستشفي", "٢٠ ۲۰ ２０": "20 20 20", "Größe É": "grosse e", "Ёж мой": "еж мой", "ｶﾞス": "ガス", "ค้า": "ค้า",
	} {
		if got := retrieve.Fold(text); got != want {
			t.Errorf("Fold(%q) = %q, want %q", text, got, want)
		}
	}
}

// The stemmers are generated code that indexes bytes, and get words of every other language.
func TestAnyWordCanBeSearched(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	pieces := strings.Fields("a e i ı İ ü ß ő ș œ q y un de ent lar ki nın en ción ள் கள் அ ் ி வ ال ة 退 \u0301 \u200d \xff - , '")
	for range 3000 {
		var word string
		for range 1 + random.IntN(7) {
			word += pieces[random.IntN(len(pieces))]
		}
		index := retrieve.New([]retrieve.Document{{Names: []string{"zzz"}, Description: word}})
		if got := index.Search("zzz "+word, nil, 1); len(got.Matches) != 1 {
			t.Fatalf("%q found nothing", word)
		}
	}
}

func TestHiddenDocumentsChangeNothing(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("the of list show refund refunds order ordering payroll salary 20 退款 الطلب cancel unlist die Bücher Buch, und")
	text := func() string {
		var b strings.Builder
		for range 1 + random.IntN(4) {
			b.WriteString(words[random.IntN(len(words))] + " ")
		}
		return b.String()
	}
	for range 500 {
		var all, visible []retrieve.Document
		for i := range 8 {
			document := retrieve.Document{Names: []string{text()}, Description: text(), Hints: []string{text(), text()}[:random.IntN(3)]}
			if all = append(all, document); i%2 == 0 {
				visible = append(visible, document)
			}
		}
		message := text()
		got := retrieve.New(all).Search(message, func(document int) bool { return document%2 == 0 }, 3)
		for i := range got.Matches {
			got.Matches[i].Document /= 2
		}
		if diff := cmp.Diff(retrieve.New(visible).Search(message, nil, 3), got); diff != "" {
			t.Fatalf("%q:\n%s", message, diff)
		}
	}
}

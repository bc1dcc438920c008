package route

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/retrieve"
)

// negations cast doubt on the rest of their sentence. The "t" is that of "don't".
var negations = retrieve.WordSet(`not no t dont never neither nor except excluding without but besides instead rather other than unless
	apart aside keep keeps keeping kept لا ليس ليست غير إلا عدا بدون دون بدل بدلا مش مو ولا وليس باستثناء
	nicht kein keine keinen außer ohne statt excepto salvo menos sin pas sauf sans non não exceto niet не нет кроме без вместо`)

// spacelessNegations may stand before or after their word, so they cast doubt on the whole sentence.
var spacelessNegations = strings.Fields("不 别 別 除 没 沒 以外 ない なく ไม่ ยกเว้น 말고 빼고 제외 아니")

// Preferred returns the one label that a request already singles out, such as "Keyboard, 80 EUR"
// for "refund the keyboard". Words in ignore, numbers and negated words single out nothing.
func Preferred(request string, ignore []string, labels []string) (index int, ok bool) {
	wanted, doubted := stance(request)
	ignored := retrieve.Words(strings.Join(ignore, " "))
	telling := make([][]string, len(labels))
	var stated []string
	for i, label := range labels {
		telling[i] = tellingWords(label, ignored)
		for _, word := range telling[i] {
			if has(wanted, word) {
				stated = append(stated, word)
			}
		}
	}
	if len(stated) == 0 {
		return 0, false
	}
	// The label must have every stated word that any label has, or the request points two ways.
	index, ok = only(telling, func(words []string) bool { return hasAll(words, stated) })
	if !ok || slices.ContainsFunc(telling[index], func(word string) bool { return has(doubted, word) }) {
		return 0, false
	}
	return index, true
}

// Mentions reports whether a request speaks of some labels and not of others, for or against.
func Mentions(request string, ignore []string, labels []string) bool {
	wanted, doubted := stance(request)
	ignored := retrieve.Words(strings.Join(ignore, " "))
	holders := map[string]int{}
	for _, label := range labels {
		for _, word := range slices.Compact(slices.Sorted(slices.Values(tellingWords(label, ignored)))) {
			if has(wanted, word) || has(doubted, word) {
				holders[word]++
			}
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(holders)), func(count int) bool { return count < len(labels) })
}

// stance parts a request's words into those that it affirms and those that it may be ruling out.
func stance(request string) (wanted, doubted []string) {
	ends := func(r rune) bool { return strings.ContainsRune(";!?؟؛。\n", r) }
	text := strings.ReplaceAll(retrieve.Fold(retrieve.WithoutAddresses(request)), ". ", "\n")
	for sentence := range strings.FieldsFuncSeq(text, ends) {
		words := retrieve.Words(sentence)
		cut := slices.IndexFunc(words, func(word string) bool { return negations[word] })
		switch {
		case endsInNegation(sentence), slices.ContainsFunc(spacelessNegations, func(n string) bool { return strings.Contains(sentence, n) }):
			cut = 0
		case cut < 0:
			cut = len(words)
		}
		wanted, doubted = append(wanted, words[:cut]...), append(doubted, words[cut:]...)
	}
	return wanted, doubted
}

// endsInNegation finds a clause such as "die Tastatur nicht", which negates what came before.
func endsInNegation(sentence string) bool {
	for clause := range strings.SplitSeq(sentence, ",") {
		if words := retrieve.Words(clause); len(words) > 1 && negations[words[len(words)-1]] {
			return true
		}
	}
	return false
}

// tellingWords are the words of a label that could single it out.
func tellingWords(label string, ignored []string) []string {
	var telling []string
	words := retrieve.Words(retrieve.WithoutAddresses(label))
	for i, word := range words {
		length := len([]rune(word))
		unit := i > 0 && length <= 3 && retrieve.IsNumber(words[i-1])
		if length > 1 && !unit && !retrieve.IsNumber(word) && !retrieve.IsStopWord(word) && !has(ignored, word) {
			telling = append(telling, word)
		}
	}
	return telling
}

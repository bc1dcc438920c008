package route

import (
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/retrieve"
)

// padding is what people put around a choice. It is narrower than the stop
// words, among which are those that make a question or a refusal.
var padding = retrieve.WordSet(`the a an one option number choice item please pls thanks i ll d want take pick choose select use
	go with for that it s خيار الخيار رقم الرقم أريد اختر من فضلك der die das den nummer bitte el la opción número por favor
	le numéro номер вариант пожалуйста 第 个 個 号 番 番目 번`)

// ordinals holds the words for each position, from the first.
var ordinals = []map[string]bool{
	retrieve.WordSet("first 1st الأول الأولى erste ersten primero primera premier première первый первая 第一 第一个"),
	retrieve.WordSet("second 2nd two الثاني الثانية zweite zweiten segundo segunda deuxième второй вторая 第二 第二个"),
	retrieve.WordSet("third 3rd three الثالث الثالثة dritte dritten tercero tercera troisième третий третья 第三 第三个"),
	retrieve.WordSet("fourth 4th four الرابع الرابعة vierte vierten cuarto cuarta quatrième четвёртый четвёртая 第四 第四个"),
	retrieve.WordSet("fifth 5th five الخامس الخامسة fünfte fünften quinto quinta cinquième пятый пятая 第五 第五个"),
	retrieve.WordSet("sixth 6th six السادس السادسة"),
	retrieve.WordSet("seventh 7th seven السابع السابعة"),
	retrieve.WordSet("eighth 8th eight الثامن الثامنة"),
	retrieve.WordSet("ninth 9th nine التاسع التاسعة"),
	retrieve.WordSet("tenth 10th ten العاشر العاشرة"),
}

var lastWords = retrieve.WordSet("last الأخير الأخيرة letzte letzten último última dernier dernière последний последняя 最后一个")

// Named returns the one label that a whole answer names: by number ("2", "٢", "#2",
// "the second"), by the label in any case, or by words that only that label has.
func Named(answer string, labels []string) (index int, ok bool) {
	typed := retrieve.Fold(strings.TrimSpace(answer))
	words := retrieve.Words(answer)
	content := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return padding[word] })
	index, ok = only(labels, func(label string) bool { return retrieve.Fold(strings.TrimSpace(label)) == typed })
	if !ok && strings.ContainsAny(typed, "?؟") {
		return 0, false
	}
	if at, counted := position(words, content, len(labels)); counted && !strings.HasPrefix(typed, "-") {
		if ok && index != at || rivalled(typed, content, labels, at) {
			return 0, false
		}
		return at, true
	}
	if ok || len(words) == 0 {
		return index, ok
	}
	if index, ok = only(labels, func(label string) bool { return slices.Equal(retrieve.Words(label), words) }); ok {
		return index, true
	}
	if !slices.ContainsFunc(content, func(word string) bool { return !retrieve.IsStopWord(word) }) {
		return 0, false
	}
	return only(labels, func(label string) bool { return hasAll(retrieve.Words(label), content) })
}

// position reads an answer that is only a number or an ordinal.
func position(words, content []string, count int) (index int, ok bool) {
	// "One" is padding in "the red one", and a number only here.
	if slices.Contains([]string{"one", "number one", "option one"}, strings.Join(words, " ")) {
		return 0, count > 0
	}
	if len(content) != 1 {
		return 0, false
	}
	word := content[0]
	number, err := strconv.Atoi(word)
	if lastWords[word] {
		number = count
	} else if err != nil {
		number = 1 + slices.IndexFunc(ordinals, func(set map[string]bool) bool { return set[word] })
	}
	return number - 1, 1 <= number && number <= count
}

// rivalled reports whether another label claims what was read as a position:
// "#2" may be the record numbered 2, and "first" may be "First class".
func rivalled(typed string, content, labels []string, at int) bool {
	if len(content) == 0 {
		return false
	}
	word := content[0]
	for i, label := range labels {
		if i == at || !slices.Contains(retrieve.Words(label), word) {
			continue
		}
		if !retrieve.IsNumber(word) || strings.Contains(typed, "#") && strings.Contains(retrieve.Fold(label), "#"+word) {
			return true
		}
	}
	return false
}

// only returns the index of the one item that passes.
func only[T any](items []T, passes func(T) bool) (index int, ok bool) {
	index = slices.IndexFunc(items, passes)
	if index < 0 || slices.ContainsFunc(items[index+1:], passes) {
		return 0, false
	}
	return index, true
}

func hasAll(label, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !has(label, word) })
}

// has reports whether word is one of words or, in a script without spaces, part of one.
func has(words []string, word string) bool {
	if retrieve.Spaceless(word) && len([]rune(word)) > 1 {
		return slices.ContainsFunc(words, func(run string) bool { return strings.Contains(run, word) })
	}
	word = retrieve.WithoutArticle(word)
	return slices.ContainsFunc(words, func(other string) bool { return retrieve.WithoutArticle(other) == word })
}

package route

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/retrieve"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/schema"
)

var (
	idWords     = retrieve.WordSet("id ids number no nr key code ref reference sku nummer رقم معرف")
	countWords  = retrieve.WordSet("count quantity qty num of many anzahl menge عدد كمية")
	personWords = retrieve.WordSet("user users username login assignee assignees member members owner reviewer reviewers handle benutzer مستخدم المستخدم")
	// links may stand between a title and its value.
	links = retrieve.WordSet("is = of to number nr id # nummer ist auf von رقم هو")
	// A field with one of a group's words in its name is pointed to by the group's prepositions.
	startWords, fromWords = retrieve.WordSet("from start starts begin since source beginn von بداية"), retrieve.WordSet("from since starting ab von vom seit من منذ")
	endWords, toWords     = retrieve.WordSet("to end ends until target destination ende bis نهاية"), retrieve.WordSet("to until till bis إلى حتى")

	camelHump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
)

// A slot is a field, and what a message has said for it so far.
type slot struct {
	schema.Field
	// words are those of its name and title.
	words []string
	// A slot that is sensitive, or owned by a lookup, keeps its values from other slots and is then dropped.
	sensitive, owned bool
	// given is set by "name: value", which nothing else in the message can overrule.
	given bool
	// titled are the clues that stand beside its title, and clues all that were placed with it.
	titled, clues []clue
	value         any
	// doubted means that it gets no value. With noted, the person is told if the field is optional.
	doubted, noted bool
	problem        messages.Message
}

func slotsOf(tool *catalog.Tool) (slots []*slot) {
	if tool.Input == nil {
		return nil
	}
	for _, field := range tool.Input.Fields() {
		_, offered := tool.Offered.Field(field.Name)
		sensitive := slices.Contains(tool.Sensitive, field.Name)
		slots = append(slots, &slot{
			Field: field, words: retrieve.Words(camelHump.ReplaceAllString(field.Name, "$1 $2") + " " + field.Title),
			sensitive: sensitive, owned: !offered && !sensitive,
		})
	}
	return slots
}

func (s *slot) says(set map[string]bool) bool {
	return slices.ContainsFunc(s.words, func(word string) bool { return set[word] })
}

// identifies is true of "Order number", and not of "Number of orders".
func (s *slot) identifies() bool { return s.says(idWords) && !s.says(countWords) }

func (s *slot) numeric() bool {
	return s.Look == schema.LookNumber || s.Look == schema.LookMoney || s.Look == schema.LookMeasure
}

// calledBy reports whether a word of the message is one of the slot's, in any form.
func (s *slot) calledBy(word string) bool {
	return !retrieve.IsStopWord(word) && slices.ContainsFunc(s.words, func(own string) bool { return inflects(word, own) || inflects(own, word) })
}

func (s *slot) pointedToBy(word string) bool {
	return fromWords[word] && s.says(startWords) || toWords[word] && s.says(endWords) || hedgesBefore[word] && slices.Contains(s.words, word)
}

// counts reports whether "3 WORD" is the slot's value: "3 laptops" is, but "3 orders" is no order's number, and "3 floors" no floor.
func (s *slot) counts(word string) bool {
	if s.identifies() || !s.calledBy(word) {
		return false
	}
	return s.says(countWords) || slices.ContainsFunc(s.words, func(own string) bool { return inflects(own, word) })
}

// inflects reports whether a word is its base, perhaps with an ending or Arabic's article.
func inflects(word, base string) bool {
	ending, found := strings.CutPrefix(retrieve.WithoutArticle(word), retrieve.WithoutArticle(base))
	return found && (ending == "" || len(base) > 2 && slices.Contains([]string{"s", "es", "d", "e", "n", "en", "ات"}, ending))
}

// verbsOf lists the words with which a tool is asked for. A number after one is the request's own, as in "refund 20".
func verbsOf(tool *catalog.Tool) (verbs []string) {
	for _, phrase := range slices.Concat([]string{tool.Name, tool.Title, tool.Description}, tool.Hints, tool.Keywords) {
		words := slices.DeleteFunc(retrieve.Words(phrase), retrieve.IsStopWord)
		switch last := len(words) - 1; {
		case last < 0:
		case strings.HasSuffix(words[last], "en"): // German ends with its verb.
			verbs = append(verbs, words[last])
		default:
			verbs = append(verbs, words[0])
		}
	}
	return verbs
}

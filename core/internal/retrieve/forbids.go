package retrieve

import (
	"regexp"
	"slices"
	"strings"
)

// A negation often tells of a trouble that a tool mends, as in "I can't log in". These match only
// the wordings that say what is not to be done, in a clause's folded words with a space at each end.
var (
	// prohibition ends where what it forbids starts.
	prohibition = regexp.MustCompile(strings.Join([]string{
		`^ (?:(?:please|pls|just|so|no|ok|okay|actually|wait|then|hey) )*(?:do not|don t|dont|never|let s not|better not) `,
		` (?:please|pls) (?:do not|don t|dont|never) `,
		` (?:do not|don t|dont|does not|doesn t|no longer) (?:want|need)s? `,
		` (?:(?:should|must|shall|need) (?:not|never|no longer)|(?:shouldn|mustn|needn) t|shouldnt|no need|rather not) `,
		` (?:is|are) no longer (?:an?|our) `,
		`^ (?:why )?(?:did|has|have) (?:you|we|i|anyone|someone|anybody) `,
		` و?(?:لا (?:داعي|حاجه|اريد|نريد|احتاج|نحتاج|يجب|ينبغي)|يجب (?:الا|ان لا)|ما (?:بدي|ابغي|ابي)|مش عايز|لم يعد|توقف عن) `,
		`^ (?:(?:رجاء|ارجوك|من فضلك|لو سمحت) )?لا ت`,
	}, "|"))
	// stopping is "stop billing Kim", and ended "Kim is not an admin any more". The group is what they forbid.
	stopping = regexp.MustCompile(`^ (?:please )?(?:stop|quit) (\w+ing .*)`)
	ended    = regexp.MustCompile(` (?:not|isn t|aren t) ((?:an?|our) .*) (?:any more|anymore|any longer) `)
	// lacking is a complaint whose "I" was left out.
	lacking = regexp.MustCompile(`^ (?:(?:do not|don t|dont) have|never (?:got|had|\w+ed)) `)
	// German puts its negation anywhere, so it is about the whole clause, unless that tells how things are or were.
	germanNot      = WordSet("nicht kein keine keinen keinem keiner nie niemals keinesfalls")
	germanArticles = WordSet("der die das den dem")
	germanOrders   = WordSet("soll sollen sollte darf dürfen")
	germanStory    = WordSet("kann können konnte hat habe haben hatte ist sind bin war wurde wurden geht funktioniert komme kommt finde noch warum")
	// reminders turn a prohibition round, as in "don't forget to", or make it none.
	reminders = WordSet("forget hesitate worry know mind see remember sure only able working vergiss vergessen weiß nur تنس تنسى تعمل يعمل توجد تصل تظهر")

	clauseBreak = regexp.MustCompile(`(?i)[,;:!?\n،؛؟]|\.\s|\s(?:-|–|but|because|so|if|that|and then|und|aber|sondern|weil|لكن|بل|لأن)\s`)
)

// ruledOut parts a message's content words into those that it forbids and the rest, each in order.
func ruledOut(message string) (forbidden, asked []string) {
	for _, clause := range clauseBreak.Split(withoutQuotations(message), maxTerms) {
		words := Words(clause)
		from := forbiddenFrom(words)
		if from < len(words) && holdsAny(words[:min(len(words), from+2)], reminders) {
			from = len(words)
		}
		asked, forbidden = append(asked, words[:from]...), append(forbidden, words[from:]...)
	}
	empty := func(word string) bool { return !isContent(word) }
	return slices.DeleteFunc(forbidden, empty), slices.DeleteFunc(asked, empty)
}

func holdsAny(words []string, set map[string]bool) bool {
	return slices.ContainsFunc(words, func(word string) bool { return set[word] })
}

// forbiddenFrom counts the words of a clause before what it forbids.
func forbiddenFrom(words []string) int {
	text := " " + strings.Join(words, " ") + " "
	wordsBefore := func(offset int) int { return strings.Count(text[:offset], " ") - 1 }
	if lacking.MatchString(text) {
		return len(words)
	}
	if at := prohibition.FindStringIndex(text); at != nil {
		return wordsBefore(at[1])
	}
	for _, pattern := range []*regexp.Regexp{stopping, ended} {
		if at := pattern.FindStringSubmatchIndex(text); at != nil {
			return wordsBefore(at[2])
		}
	}
	not := slices.IndexFunc(words, func(word string) bool { return germanNot[word] })
	switch {
	case not < 0 || holdsAny(words, reminders) || holdsAny(words, germanStory) && !holdsAny(words, germanOrders):
		return len(words)
	case not+1 < len(words) && germanArticles[words[not+1]]: // "Erstatte die Maus nicht die Tastatur"
		return not
	}
	return 0
}

// Forbids reports whether a message says not to do what a document does, as "don't refund it" and
// "Kim should no longer be admin" do. The latter does not forbid a document that takes admin away.
func (x *Index) Forbids(message string, document int) bool {
	forbidden, asked := ruledOut(WithoutAddresses(message[:min(len(message), maxMessageBytes)]))
	r := x.readings[document]()
	if len(forbidden) == 0 || slices.ContainsFunc(r.phrases, func(phrase []string) bool { return forbiddenFrom(phrase) < len(phrase) }) {
		return false // Its own hints are worded so.
	}
	acts := func(word string) bool {
		return slices.ContainsFunc(actionForms(word), func(form string) bool { return r.actions[form] })
	}
	about := func(word string) bool { return strength(x.postingsOf(stemKey(stem(word))), document) > 0 }
	switch {
	case slices.ContainsFunc(asked, acts):
		return false
	case slices.ContainsFunc(forbidden, acts):
		return true
	}
	return !r.undoes && slices.ContainsFunc(forbidden, about) && !slices.ContainsFunc(asked, about)
}

// actionForms are a word's root and, for Arabic, that of the verb without the letter that marks "you" or a command.
func actionForms(word string) []string {
	for _, mark := range []string{"ت", "ا"} {
		if rest, marked := strings.CutPrefix(word, mark); marked && len([]rune(rest)) >= minRoot {
			return []string{rootOf(word), rootOf(rest)}
		}
	}
	return []string{rootOf(word)}
}

// noteAction takes the word with which a phrase asks: its first or, as in German, a last one in "en".
func (r *reading) noteAction(phrase string, own bool) {
	words := slices.DeleteFunc(Words(WithoutAddresses(phrase)), func(word string) bool { return !isContent(word) })
	if len(words) == 0 {
		return
	}
	word := words[0]
	if last := words[len(words)-1]; strings.HasSuffix(last, "en") && languagesOf(phrase) != inEnglish {
		word = last
	}
	for _, form := range actionForms(word) {
		r.actions[form] = true
	}
	against := func(s stance) bool { return s.against }
	r.undoes = r.undoes || own && (undoers[rootOf(word)] || slices.ContainsFunc(stancesOf(word, rootOf(word), words[1:], true), against))
}

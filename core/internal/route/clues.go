package route

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/core/internal/retrieve"
	"github.com/countersign-bot/countersign/internal/schema"
)

// longestClue is in pieces, as in "Monday, 4 January 2027 at 9:30 am UTC".
const longestClue = 8

var (
	// A single quote opens only at the start of a word, so apostrophes are left alone.
	quotation = "(?s:```.+?```)|`[^`]+`|\"[^\"]+\"|“[^”]+”|„[^“]+“|«[^»]+»|「[^」]+」|\\B'[^'\\n]+'\\B"
	quoted    = regexp.MustCompile(quotation)
	pieceText = regexp.MustCompile(quotation + `|<[^<>\s]+(?:\|[^<>]*)?>\S*|[^\s\x{a0}]+`)
	// joinedPrefix is what Arabic writes onto a number: with, for.
	joinedPrefix = regexp.MustCompile(`^[بل]ـ?[\d٠-٩]`)
)

// Words that change what the value beside them means.
var (
	hedgesBefore = retrieve.WordSet(`about around roughly approx approximately nearly almost over under above below least most up max min maybe perhaps
		before after until till since by between last past previous next every each or minus plus half times third quarter double twice rest part percent
		etwa ca ungefähr fast über unter bis vor nach seit zwischen letzte letzten nächste jeden jede alle oder vielleicht hälfte drittel viertel teil
		حوالي تقريبا فوق تحت أكثر أقل قبل بعد حتى منذ بين آخر كل أو ربما نصف ثلث ربع ضعف`)
	hedgesAfter = retrieve.WordSet(`or ago each apiece per more less extra later earlier plus minus times ish week next last after before half twice
		oder pro je mehr weniger später früher mal woche nächste nächster أو لكل التالي السابق الماضي ونصف`)
	articles = retrieve.WordSet("the that this those these my his her their our der die das den dem")
	joiners  = retrieve.WordSet("and und و")
	// After one of these comes a story, whose numbers and days are not the request's.
	reasons = retrieve.WordSet("because cause weil denn لأن لأنه لأنها بسبب")
	// shifts join a value to one that it is counted from, as in "a week from tomorrow" and "half of 50".
	shifts = retrieve.WordSet("of from von ab zu من")
	spans  = retrieve.WordSet("day days week weeks month months year years tag tage woche wochen monat يوم أيام أسبوع شهر")
	// dayParts and zoneWords say which time is meant by one that stands near them.
	dayParts  = retrieve.WordSet("evening afternoon night tonight abend abends nachmittag nachmittags nacht nachts مساء المساء ليلا الليل الظهر ظهرا")
	zoneWords = retrieve.WordSet("time timezone zeit ortszeit بتوقيت توقيت utc gmt cet cest est edt pst pdt")
	// notTomorrow make "Morgen" the morning.
	notTomorrow = retrieve.WordSet("guten am heute gestern jeden")
)

// A piece is a word or a quotation, without the punctuation around it.
type piece struct {
	text string
	// word is text, folded.
	word       string
	start, end int
	quoted     bool
	// closes is set at the end of a clause, and listed if a comma ends it.
	closes, listed bool
}

func cutPieces(message string) (pieces []piece) {
	end := 0
	for _, at := range pieceText.FindAllStringIndex(message, -1) {
		whole := message[at[0]:at[1]]
		p := piece{text: whole, start: at[0], quoted: quoted.FindString(whole) == whole}
		if !p.quoted {
			opened := strings.TrimLeft(whole, "([¿¡")
			if joinedPrefix.MatchString(opened) {
				opened = strings.TrimLeft(opened, "بلـ")
			}
			p.start += len(whole) - len(opened)
			p.text = strings.TrimRight(opened, ".,;:!?)]؟،؛。")
			if strings.Contains(p.text, "@") {
				p.text = strings.TrimSuffix(strings.TrimSuffix(p.text, "'s"), "’s")
			}
		}
		if p.text == "" {
			continue
		}
		if len(pieces) > 0 {
			last, between := &pieces[len(pieces)-1], message[end:p.start]
			abbreviated := strings.HasPrefix(between, ".") && (last.word == "no" || last.word == "nr" || hedgesBefore[last.word])
			if abbreviated && last.word == "no" {
				last.word = "nr"
			}
			last.closes, last.listed = !abbreviated && strings.ContainsAny(between, ".,;!?؟،؛。\n"), strings.ContainsAny(between, ",،")
		}
		p.word, p.end = retrieve.Fold(p.text), p.start+len(p.text)
		pieces, end = append(pieces, p), p.end
	}
	return pieces
}

// A clue is a run of pieces that may be a value.
type clue struct {
	text string
	// from and to are its first piece and the one after its last.
	from, to int
	look     schema.Look
	quoted   bool
}

// A wording is a message in pieces, with the clues that it holds whatever the tool.
type wording struct {
	message string
	pieces  []piece
	clues   []clue
}

// readWording takes the longest run that is one thing, so that the 3 of "3 April" is never a number.
func readWording(message string) wording {
	w := wording{message: message, pieces: cutPieces(message)}
	if len(w.pieces) > maxPieces {
		return wording{}
	}
	for from := 0; from < len(w.pieces); {
		c := w.longestAt(from)
		morning := w.pieces[from].word == "morgen" && notTomorrow[w.before(from)] || retrieve.Fold(c.text) == "am morgen"
		if !morning && (c.quoted || c.look != schema.LookText || isCode(c.text) || hasDigit(c.text)) {
			w.clues = append(w.clues, c)
		}
		from = c.to
	}
	return w
}

func (w wording) longestAt(from int) clue {
	if p := w.pieces[from]; p.quoted {
		return clue{text: unquote(p.text), from: from, to: from + 1, quoted: true}
	}
	for to := min(from+longestClue, len(w.pieces)); to > from; to-- {
		if c := w.run(from, to); !strings.Contains(c.text, "\n") {
			if c.look = schema.LookOf(c.text); c.look != schema.LookText {
				return c
			}
		}
	}
	return w.run(from, from+1)
}

func (w wording) run(from, to int) clue {
	return clue{text: w.message[w.pieces[from].start:w.pieces[to-1].end], from: from, to: to}
}

// before is the word before a piece in the same clause, or empty.
func (w wording) before(at int) string {
	if at <= 0 || w.pieces[at-1].closes {
		return ""
	}
	return w.pieces[at-1].word
}

// after is the word after a clue in the same clause, or empty.
func (w wording) after(c clue) string {
	if c.to == len(w.pieces) || w.pieces[c.to-1].closes {
		return ""
	}
	return w.pieces[c.to].word
}

func (w wording) inClue(at int) bool {
	return slices.ContainsFunc(w.clues, func(c clue) bool { return c.from <= at && at < c.to })
}

// negated reports whether a clue may be ruled out. A negation right before a value is about that
// value alone. Any other is about the rest of its clause, or all of it if it comes last.
func (w wording) negated(c clue) bool {
	for at := c.from; w.before(at) != ""; at-- {
		if isNegation(w.before(at)) && (at == c.from || !w.inClue(at) || joiners[w.before(c.from)]) {
			return true
		}
	}
	last := c.to - 1
	for last+1 < len(w.pieces) && !w.pieces[last].closes {
		if last++; reasons[w.pieces[last].word] {
			return false
		}
	}
	return last >= c.to && isNegation(w.pieces[last].word)
}

func isNegation(word string) bool {
	return negations[word] || word == "cannot" || strings.HasSuffix(word, "n't") || strings.HasSuffix(word, "n’t") ||
		slices.ContainsFunc(spacelessNegations, func(n string) bool { return strings.Contains(word, n) })
}

func (w wording) inStory(c clue) bool {
	return slices.ContainsFunc(w.pieces[:c.from], func(p piece) bool { return reasons[p.word] })
}

// nounAfter reports whether the next word may be what a number counts, or a time's zone.
func (w wording) nounAfter(c clue) bool {
	next := w.after(c)
	return next != "" && !w.inClue(c.to) && !retrieve.IsStopWord(next) && !reasons[next]
}

// qualified reports whether the words near a time may put it in another half of the day, or in another zone.
func (w wording) qualified(c clue) bool {
	const reach = 4
	before, after := w.pieces[max(0, c.from-reach):c.from], w.pieces[c.to:min(c.to+reach, len(w.pieces))]
	return slices.ContainsFunc(before, func(p piece) bool { return dayParts[p.word] }) ||
		slices.ContainsFunc(after, func(p piece) bool { return dayParts[p.word] || zoneWords[p.word] })
}

// shifted reports whether a clue is only what the value is counted from.
func (w wording) shifted(c clue) bool {
	if !shifts[w.before(c.from)] {
		return false
	}
	word := w.before(c.from - 1)
	return hedgesBefore[word] || strings.HasSuffix(word, "%") || spans[word] && c.look == schema.LookDay
}

func unquote(text string) string {
	if inner, fenced := strings.CutPrefix(text, "```"); fenced {
		return strings.TrimSuffix(inner, "```")
	}
	runes := []rune(text)
	return string(runes[1 : len(runes)-1])
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// isCode is true of a word that prose would not have, such as db1, acme/site or an address.
func isCode(text string) bool {
	return strings.ContainsFunc(text, unicode.IsLetter) && (hasDigit(text) || strings.ContainsAny(text, "@._/:"))
}

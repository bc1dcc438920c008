package retrieve

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/turkish"
	"golang.org/x/text/unicode/norm"
)

// languages are told apart by a text's own words and letters, since a catalog does not name them. English
// is first, and needs no stemmer here: every word has its [stem] anyway. For Arabic, this one cuts deeper than that.
var languages = []struct {
	stem           func(*snowballstem.Env) bool
	words, letters string
}{
	{nil, "the a an of to in for and or is are it my me i you your with this that what how on by from do can please all at as", ""},
	{german.Stem, "der die das den dem des ein eine einen einem einer eines und oder für von mit im in an zu ist ich mein meine bitte alle", "äöüß"},
	{spanish.Stem, "el la los las un una de del en con por para y que mi mis su a al es quiero", "ñáéíóú"},
	{french.Stem, "le la les un une des de du au aux et pour avec dans sur je mon ma mes est l d en", "àâçéèêîôûœ"},
	{italian.Stem, "il lo la i gli le un una di del della dei per con e che mio mia in a l", "àèìòù"},
	{portuguese.Stem, "o a os as um uma de do da dos das em para com e que meu minha", "ãõçáâéêíóú"},
	{dutch.Stem, "de het een van en voor met ik mijn op naar is in", "ë"},
	{turkish.Stem, "bir bu ve ile için mi lütfen tüm", "çğıİöşü"},
	{swedish.Stem, "en ett och för att av på med jag min till i", "åäö"},
	{danish.Stem, "en et og for at af på med jeg min til i", "åæø"},
	{norwegian.Stem, "en et og for å av på med jeg min til i", "åæø"},
	{finnish.Stem, "ja tai on minun kaikki", "äö"},
	{hungarian.Stem, "a az egy és vagy összes", "áéíóöőúüű"},
	{romanian.Stem, "un o și şi de la în pentru cu", "ăâîșțşţ"},
	{irish.Stem, "an na agus le do ar mo", "áéíóú"},
	{arabic.Stem, "", "ابتدرسعلمنهوي"},
}

// A languageSet has a bit for each of the languages.
type languageSet uint32

const inEnglish languageSet = 1

var (
	anyLanguage            = languageSet(1)<<len(languages) - 1
	signWords, signLetters = languageSigns()
)

func languageSigns() (words map[string]languageSet, letters map[rune]languageSet) {
	words, letters = map[string]languageSet{}, map[rune]languageSet{}
	for i, language := range languages {
		for word := range strings.FieldsSeq(language.words) {
			words[word] |= 1 << i
		}
		for _, letter := range language.letters {
			letters[letter] |= 1 << i
		}
	}
	return words, letters
}

// languagesOf returns those of which a text has the most signs, or none if it has no sign.
func languagesOf(text string) (likeliest languageSet) {
	var signs [32]int
	for _, word := range split(text) {
		set := signWords[strings.ToLower(word)]
		for _, letter := range word {
			if letter >= utf8.RuneSelf {
				set |= signLetters[letter] | signLetters[unicode.ToLower(letter)]
			}
		}
		for i := 0; set != 0; i, set = i+1, set>>1 {
			signs[i] += int(set & 1)
		}
	}
	most := slices.Max(signs[:])
	for i, count := range signs {
		if count == most && most > 0 {
			likeliest |= 1 << i
		}
	}
	return likeliest
}

// minForeignStem keeps short words from all becoming one.
const minForeignStem = 3

// foreignStems are a word's stems in languages other than English. A stemmer needs
// the accents and people often leave them out, so it gets the word both ways.
func foreignStems(written string, among languageSet) (stems []key) {
	if among&^inEnglish == 0 {
		return nil
	}
	folded := Fold(written)
	if !unicode.In(firstRune(folded), unicode.Latin, unicode.Arabic) || IsStopWord(folded) || len(folded) > maxWordLength {
		return nil
	}
	spellings := slices.Compact([]string{folded, norm.NFC.String(strings.ToLower(written))})
	for i, language := range languages {
		if among&(1<<i) == 0 || language.stem == nil {
			continue
		}
		for _, spelling := range spellings {
			root := Fold(snowball(language.stem, spelling))
			if k := stemKey(root).with(rune(i)); len(root) >= minForeignStem && !slices.Contains(stems, k) {
				stems = append(stems, k)
			}
		}
	}
	return stems
}

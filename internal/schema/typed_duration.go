package schema

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

var (
	durationTerm = regexp.MustCompile(`^(\d{1,9}(?:[.,]\d{1,9})?) ?(\pL+)\.?(?:,? (?:and |und |و ?)?)?`)
	// durationPhrases are whole durations that hold no number.
	durationPhrases = phraseTable(map[string]string{
		"15 min": "a quarter of an hour, eine viertelstunde, ربع ساعة",
		"30 min": "half an hour, eine halbe stunde, einer halben stunde, نصف ساعة, نص ساعة",
		"90 min": "an hour and a half, anderthalb stunden, eineinhalb stunden, ساعة ونصف",
		"2 min":  "دقيقتين, دقيقتان", "1 h": "ساعة, ساعة واحدة", "2 h": "ساعتين, ساعتان",
		"1 d": "يوم واحد", "2 d": "يومين, يومان", "1 w": "أسبوع, أسبوع واحد", "2 w": "أسبوعين, أسبوعان",
	})
	countWords = phraseTable(map[string]string{
		"1": "a, an, one, ein, eine, einer, einen, einem", "2": "two, zwei", "3": "three, drei, ثلاث, ثلاثة", "4": "four, vier, أربع, أربعة",
		"5": "five, fünf, خمس, خمسة", "6": "six, sechs, ست, ستة", "7": "seven, sieben, سبع, سبعة", "8": "eight, acht, ثماني, ثمانية",
		"9": "nine, neun, تسع, تسعة", "10": "ten, zehn, عشر, عشرة",
	})
)

// length is a duration, in the smallest unit of its family.
type length struct {
	total int64
	// finest is the smallest unit that was written.
	finest unit
	// bareM is set for "6m", which is minutes only where months are out of the question.
	bareM bool
}

// parseLength reads folded text such as "1h30m", "1,5 stunden" or "half an hour".
func parseLength(text string) (l length, ok bool) {
	if phrase, found := durationPhrases[text]; found {
		text = phrase
	} else if first, rest, _ := strings.Cut(text, " "); countWords[first] != "" && len(rest) > 1 && text != "a second" {
		text = countWords[first] + " " + rest
	}
	for text != "" {
		m := durationTerm.FindStringSubmatch(text)
		if m == nil || oneSeparator.MatchString(m[1]) {
			return length{}, false
		}
		u, known := inFamily(m[2], second)
		if !known {
			u, known = inFamily(m[2], month)
		}
		count, _ := new(big.Rat).SetString(strings.Replace(m[1], ",", ".", 1))
		count.Mul(count, big.NewRat(u.size, 1))
		if !known || !count.IsInt() || ok && (u.family != l.finest.family || u.size >= l.finest.size) {
			return length{}, false
		}
		l = length{l.total + count.Num().Int64(), u, m[2] == "m" && !ok}
		text, ok = text[len(m[0]):], true
	}
	return l, ok
}

// spellings are the ways in which APIs write a duration, those nearest to what was typed first.
func (l length) spellings() []any {
	if l.finest.family == month.family {
		return []any{fmt.Sprintf("P%dM", l.total)}
	}
	var short, iso []any
	in := func(u unit, letter string) {
		if l.total%u.size == 0 {
			short = append(short, fmt.Sprint(l.total/u.size, letter))
		}
	}
	if l.finest.size >= day.size && l.total%day.size == 0 {
		in(day, "d")
		in(week, "w")
		iso = append(iso, fmt.Sprintf("P%dD", l.total/day.size))
	}
	in(hour, "h")
	if l.total > hour.size && l.total%hour.size != 0 && l.total%minute.size == 0 {
		short = append(short, fmt.Sprintf("%dh%dm", l.total/hour.size, l.total%hour.size/minute.size))
	}
	in(minute, "m")
	in(second, "s")
	for _, spelling := range short {
		if !l.bareM {
			iso = append(iso, "PT"+strings.ToUpper(fmt.Sprint(spelling)))
		}
	}
	return slices.Concat(short, iso)
}

// durationExamples lists those that a pattern takes, if it is one for durations: it takes
// hours or seconds, and not just any letter after a number.
func durationExamples(pattern string) []string {
	compiled, err := regexp.Compile(pattern)
	if err != nil || !slices.ContainsFunc([]string{"2h", "30s", "PT2H"}, compiled.MatchString) ||
		slices.ContainsFunc([]string{"2q", "30q", "PT2Q"}, compiled.MatchString) {
		return nil
	}
	taken := slices.DeleteFunc([]string{"30m", "2h", "30s", "PT30M", "PT2H"}, func(text string) bool { return !compiled.MatchString(text) })
	return taken[:min(len(taken), 2)]
}

func takesDuration(view *node) bool {
	return view.text("format") == "duration" || view.has("pattern") && durationExamples(view.text("pattern")) != nil
}

package schema

import (
	"cmp"
	"encoding/json"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

var (
	// amount is a sign, a unit, a sign, digits with separators, and a unit.
	amount     = regexp.MustCompile(`^([+-]?) ?([^\d.,٫+-]*?) ?([+-]?)([.,٫]?\d(?:[\d.,٫٬' ]*\d)?) ?([^\d.,]*?)\.?$`)
	scientific = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?[eE][+-]?\d+$`)
	// grouped is digits in threes, or in the Indian manner, with _ for the separator.
	grouped = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(_\d{3})+|[1-9]\d?(_\d{2})+_\d{3})$`)
	// oneSeparator is a number whose separator could be a decimal mark or mark thousands.
	oneSeparator   = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	numberSpelling = strings.NewReplacer("−", "-", "’", "'", "،", ",", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "٪", "%")
	twoDecimals    = regexp.MustCompile(`\.\d\d$`)
)

// figure is a number as it was written.
type figure struct {
	sign, digits string
	// units stood before and after it.
	units []string
}

func numberText(text string) string {
	return numberSpelling.Replace(width.Fold.String(asciiDigits(visibleOnly(text))))
}

func parseFigure(text string) (figure, bool) {
	m := amount.FindStringSubmatch(text)
	if m == nil || len(m[1]+m[3]) > 1 {
		return figure{}, false
	}
	units := slices.DeleteFunc([]string{strings.TrimPrefix(m[2], "#"), m[5]}, func(word string) bool { return word == "" })
	return figure{strings.TrimPrefix(m[1]+m[3], "+"), m[4], units}, true
}

func (r reader) readNumber(text string, whole bool) reading {
	if len(text) > 2*jsonvalue.MaxDigits {
		return reading{}
	}
	if text = numberText(text); scientific.MatchString(text) {
		return numberReading(text, whole)
	}
	own := r.field.measure
	if l, ok := parseLength(fold(text)); ok && l.finest.family == own.family {
		if l.bareM && own.size >= day.size {
			return reading{doubt: messages.TypedOtherUnit(own.word)}
		}
		return own.convert(big.NewRat(l.total, 1), whole)
	}
	f, ok := parseFigure(text)
	if !ok {
		return reading{}
	}
	written, why, ok := r.writtenUnit(f.units)
	if !ok {
		return reading{doubt: why}
	}
	if oneSeparator.MatchString(f.digits) {
		if !whole || written != own.unit || !strings.Contains(f.digits, ",") {
			return reading{doubt: messages.TypedUnclearSeparator}
		}
		f.digits = strings.Replace(f.digits, ",", "", 1)
	}
	plain, ok := plainDigits(f.digits)
	switch {
	case !ok:
		return reading{}
	case own.unit == cent && len(f.units) == 0 && (twoDecimals.MatchString(plain) || whole && strings.Contains(plain, ".")):
		return reading{doubt: messages.TypedNotCents}
	case written != own.unit:
		count, _ := new(big.Rat).SetString(f.sign + plain)
		return own.convert(count.Mul(count, big.NewRat(written.size, 1)), whole)
	}
	return numberReading(f.sign+plain, whole)
}

// writtenUnit is the unit that the words around a number give it. None is ever dropped: it is
// the field's own, one that converts to it, or the field's title, as in "3 laptops".
func (r reader) writtenUnit(words []string) (written unit, why messages.TypedDoubt, ok bool) {
	own := r.field.measure
	written = own.unit
	for i, word := range words {
		u, converts := inFamily(word, own.unit)
		switch title := fold(r.field.Title); {
		case converts && (i == 0 || u == written):
			written = u
		case own.word == "" && meanings(word) == nil && (fold(word) == title || fold(word)+"s" == title):
		case own.unit == cent:
			return unit{}, messages.TypedNotCents, false
		case meanings(word) == nil:
			return unit{}, nil, false
		case own.word == "":
			return unit{}, messages.TypedUnstatedUnit, false
		default:
			return unit{}, messages.TypedOtherUnit(own.word), false
		}
	}
	return written, nil, true
}

// convert takes a count of the family's smallest unit, and never rounds.
func (m measure) convert(count *big.Rat, whole bool) reading {
	count.Quo(count, big.NewRat(m.size, 1))
	decimals, exact := count.FloatPrec()
	if !exact || whole && decimals > 0 {
		return reading{doubt: messages.TypedOtherUnit(m.word)}
	}
	return readAs(json.Number(count.FloatString(decimals)))
}

// numberReading writes 12.0 as 12 for a whole number, since many APIs refuse the former.
func numberReading(text string, whole bool) reading {
	if rat, ok := jsonvalue.Rat(json.Number(text)); ok && whole && rat.IsInt() {
		text = rat.Num().String()
	}
	return readAs(json.Number(text))
}

// plainDigits takes the last separator for the decimal mark, unless it is repeated.
func plainDigits(digits string) (string, bool) {
	integer, fraction := digits, ""
	if at := strings.LastIndexAny(digits, ".,٫"); at >= 0 {
		mark := string([]rune(digits[at:])[0])
		if strings.Count(digits, mark) == 1 {
			integer, fraction, _ = strings.Cut(digits, mark)
		}
	}
	if at := strings.IndexAny(integer, ".,٬' "); at >= 0 {
		integer = strings.ReplaceAll(integer, string([]rune(integer[at:])[0]), "_")
	}
	if !grouped.MatchString(integer) || strings.Trim(fraction, "0123456789") != "" {
		return "", false
	}
	integer = cmp.Or(strings.TrimLeft(strings.ReplaceAll(integer, "_", ""), "0"), "0")
	return strings.TrimSuffix(integer+"."+fraction, "."), true
}

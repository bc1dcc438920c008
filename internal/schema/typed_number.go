package schema

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"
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
	currencySign   = regexp.MustCompile(`^(?:US|CA|AU|NZ|HK|[ACRS])?\p{Sc}$`)
	numberSpelling = strings.NewReplacer("−", "-", "’", "'", "،", ",", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "٪", "%")
	currencyWords  = strings.Fields("euro euros dollar dollars pound pounds يورو دولار ريال درهم جنيه دينار")
)

func (r reader) readNumber(text string, whole bool) reading {
	if len(text) > 2*jsonvalue.MaxDigits {
		return reading{}
	}
	text = numberSpelling.Replace(width.Fold.String(asciiDigits(visibleOnly(text))))
	if scientific.MatchString(text) {
		return numberReading(text, whole)
	}
	match := amount.FindStringSubmatch(text)
	if match == nil {
		return reading{}
	}
	sign, before, digits, after := match[1]+match[3], match[2], match[4], match[5]
	money := isCurrency(before) || isCurrency(after)
	if len(sign) > 1 || !r.isUnit(before, "#") || !r.isUnit(after, "") {
		return reading{}
	}
	if oneSeparator.MatchString(digits) {
		switch comma := strings.Contains(digits, ","); {
		case comma && whole:
			digits = strings.Replace(digits, ",", "", 1)
		case comma, whole, money:
			return reading{doubt: messages.TypedUnclearSeparator}
		}
	}
	plain, ok := plainDigits(digits)
	if !ok {
		return reading{}
	}
	return numberReading(strings.TrimPrefix(sign, "+")+plain, whole)
}

// numberReading writes 12.0 as 12 for a whole number, since many APIs refuse the former.
func numberReading(text string, whole bool) reading {
	if rat, ok := jsonvalue.Rat(json.Number(text)); ok && whole && rat.IsInt() {
		text = rat.Num().String()
	}
	return readAs(json.Number(text))
}

// isUnit allows only what does not change the number, so "5k" and "2 hours" are refused.
func (r reader) isUnit(text, also string) bool {
	if text == "%" {
		about := strings.ToLower(r.field.Name + r.field.Title + r.field.Description)
		return strings.Contains(about, "percent") || strings.Contains(about, "pct") || strings.Contains(about, "%")
	}
	return text == "" || text == also || isCurrency(text)
}

func isCurrency(text string) bool {
	if text == "¢" {
		return false // Cents are not the unit that a field means.
	}
	_, err := currency.ParseISO(text)
	return err == nil || currencySign.MatchString(text) || slices.Contains(currencyWords, strings.ToLower(text))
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

package schema

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"
)

// unit is what a number counts. Only units of one family convert, so each currency is its own
// family, and so is whatever has no exact or no agreed factor, such as a pound or a gigabyte.
type unit struct {
	family string
	// size is in the family's smallest unit.
	size  int64
	money bool
}

var (
	second = unit{family: "time", size: 1000}
	minute = unit{family: "time", size: 60 * second.size}
	hour   = unit{family: "time", size: 60 * minute.size}
	day    = unit{family: "time", size: 24 * hour.size}
	week   = unit{family: "time", size: 7 * day.size}
	month  = unit{family: "months", size: 1}
	cent   = unit{family: "cents", size: 1, money: true}
	pound  = unit{family: "lb", size: 1}
)

// unitWords gives each word its meanings. The first is what a schema means by it.
var unitWords = func() map[string][]unit {
	table := map[string][]unit{}
	add := func(u unit, words string) {
		for word := range strings.FieldsSeq(fold(words)) {
			table[word] = append(table[word], u)
		}
	}
	for line := range strings.Lines(`USD $ us$ dollar dollars bucks دولار دولارات
		EUR € euro euros يورو
		GBP £ pound pounds pfund جنيه
		JPY ¥ yen ين
		CNY ¥ yuan rmb
		CHF franc francs franken
		INR ₹ rupee rupees روبية
		CAD $ c$ ca$ dollar dollars
		AUD $ a$ au$ dollar dollars
		NZD $ nz$ dollar dollars
		SGD $ s$ dollar dollars
		HKD $ hk$ dollar dollars
		BRL r$
		SAR riyal riyals ريال ريالات
		QAR riyal riyals ريال ريالات
		AED dirham dirhams درهم دراهم
		JOD dinar dinars دينار دنانير
		KWD dinar dinars دينار دنانير
		EGP pound pounds جنيه`) {
		add(unit{strings.Fields(line)[0], 1, true}, line)
	}
	add(cent, "¢ ct cent cents pence سنت هللة هللات قرش قروش فلس")
	add(unit{family: "%", size: 1}, "% percent percentage pct prozent بالمئة بالمائة")
	add(unit{family: "length", size: 1}, "mm millimeter millimeters millimetre millimetres")
	add(unit{family: "length", size: 10}, "cm centimeter centimeters centimetre centimetres zentimeter")
	add(unit{family: "length", size: 1000}, "m meter meters metre metres metern متر أمتار")
	add(unit{family: "length", size: 1_000_000}, "km kilometer kilometers kilometre kilometres kilometern كيلومتر")
	add(unit{family: "mass", size: 1}, "mg milligram milligrams milligramm")
	add(unit{family: "mass", size: 1000}, "g gram grams gramm غرام جرام")
	add(unit{family: "mass", size: 1_000_000}, "kg kilo kilos kilogram kilograms kilogramm كغ كجم كيلوغرام كيلوجرام")
	add(unit{family: "volume", size: 1}, "ml milliliter milliliters millilitre millilitres")
	add(unit{family: "volume", size: 1000}, "l liter liters litre litres litern لتر")
	add(pound, "lb lbs pound pounds")
	for _, words := range []string{"oz ounce ounces", "mile miles", "ft foot feet", "inch inches", "byte bytes", "kb", "mb", "gb", "tb", "kib", "mib", "gib", "tib"} {
		add(unit{family: words, size: 1}, words)
	}
	add(unit{family: "time", size: 1}, "ms millis millisecond milliseconds millisekunden")
	add(second, "s sec secs second seconds sek sekunde sekunden ثانية ثوان ثواني")
	add(minute, "m min mins minute minutes minuten دقيقة دقائق")
	add(hour, "h hr hrs hour hours std stunde stunden ساعة ساعات")
	add(day, "d day days tag tage tagen يوم يوما أيام")
	add(week, "w week weeks woche wochen أسبوع أسابيع")
	add(month, "month months monat monate monaten شهر أشهر شهور")
	add(unit{family: month.family, size: 12}, "year years jahr jahre jahren سنة سنوات")
	return table
}()

// meanings takes any currency's code too, but only in capitals: "all", "top" and "cup" are codes.
func meanings(word string) []unit {
	if known := unitWords[fold(word)]; known != nil {
		return known
	}
	if _, err := currency.ParseISO(word); err == nil && word == strings.ToUpper(word) {
		return []unit{{word, 1, true}}
	}
	return nil
}

// inFamily finds the meaning of a word that converts to a unit.
func inFamily(word string, to unit) (unit, bool) {
	for _, u := range meanings(word) {
		if u.family == to.family {
			return u, true
		}
	}
	return to, to.money && strings.EqualFold(word, to.family)
}

// measure is a field's unit, and the schema's own word for it. It is zero where none is stated.
type measure struct {
	unit
	word string
}

var (
	proseWord  = regexp.MustCompile(`[\pL\pM]+|\d+|\S`)
	minorUnits = regexp.MustCompile(`(?i)\b(minor|(smallest|lowest)( \w+)?) (currency )?(units?|denomination)\b|_minor\b`)
	scaled     = regexp.MustCompile(`(?i)\b(thousands|millions|billions|tausend|millionen|micros)\b`)
	weighs     = regexp.MustCompile(`(?i)weigh|mass|gewicht`)
	// everyday words name a unit only after "in" or a bracket: min_price, second_line and tag count nothing.
	everyday = wordSet("min second minute hour day week month year tag stunde woche monat jahr foot يوم ساعة شهر سنة ثانية")
	perWords = wordSet("per pro je each every / لكل")
)

// measureOf believes a field's name and title, then "in kg" in its description, then any unit there.
func measureOf(field Field) measure {
	all := field.Name + " " + field.Title + " " + field.Description
	if minorUnits.MatchString(all) {
		return measure{cent, "cents"}
	}
	if scaled.MatchString(all) {
		return measure{}
	}
	named := slices.Concat(unitsIn(inWords(field.Name), false), unitsIn(field.Title, false))
	marked := unitsIn(field.Description, true)
	for _, m := range slices.Concat(named, marked) {
		if m.unit == cent {
			return m
		}
	}
	for _, found := range [][]measure{named, marked, unitsIn(field.Description, false)} {
		if len(found) == 0 {
			continue
		}
		if slices.ContainsFunc(found, func(m measure) bool { return m.unit != found[0].unit }) {
			break
		}
		if slices.Contains(meanings(found[0].word), pound) && weighs.MatchString(all) {
			found[0].unit = pound
		}
		return found[0]
	}
	return measure{}
}

// unitsIn skips the units of rates and of limits, as in "per hour" and "at most 2 hours".
func unitsIn(text string, onlyMarked bool) (found []measure) {
	previous, marked := "", false
	for _, word := range proseWord.FindAllString(text, -1) {
		key := fold(word)
		if rest, joined := strings.CutPrefix(key, "بال"); joined && unitWords[rest] != nil {
			word, key, marked = rest, rest, true
		}
		plain := unitWords[key] != nil && !everyday[key] && (len(key) > 1 || key == "%" || key == "$")
		known := meanings(word)
		if known != nil && (marked || plain && !onlyMarked) && !perWords[previous] && !isDigits(previous) {
			if strings.EqualFold(word, known[0].family) && known[0].money {
				word = strings.ToUpper(word)
			}
			found = append(found, measure{known[0], word})
		}
		// The mark carries over "US" and "euro" to the cents after them.
		previous, marked = key, key == "in" || key == "(" || key == "[" || marked && (key == "us" || known != nil && known[0].money)
	}
	return found
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

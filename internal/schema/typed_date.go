package schema

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/messages"
)

const tonightWords = "tonight, heute abend, الليلة"

var (
	relativeDays = phraseTable(map[int]string{
		-2: "the day before yesterday, day before yesterday, vorgestern, أول أمس",
		-1: "yesterday, gestern, أمس, البارحة",
		0:  "today, heute, اليوم, النهاردة, " + tonightWords,
		1:  "tomorrow, morgen, غدا, الغد, بكرة, بكرا",
		2:  "the day after tomorrow, day after tomorrow, übermorgen, بعد غد, بعد الغد, بعد بكرة",
	})
	weekdays = phraseTable(map[time.Weekday]string{
		time.Monday: "monday, montag, الاثنين", time.Tuesday: "tuesday, dienstag, الثلاثاء", time.Wednesday: "wednesday, mittwoch, الأربعاء",
		time.Thursday: "thursday, donnerstag, الخميس", time.Friday: "friday, freitag, الجمعة",
		time.Saturday: "saturday, samstag, sonnabend, السبت", time.Sunday: "sunday, sonntag, الأحد",
	})
	// weekday is the word for this, next or last, the day, the same word in Arabic, and a date.
	weekday    = regexp.MustCompile(`^(?:(this|diesen|هذا|next|nächste[nr]|kommenden|last|letzten) )?(?:يوم )?(\pL+)(?: (القادم|المقبل|الماضي))?(?:,? (?:den )?(.*\d.*))?$`)
	yearFirst  = regexp.MustCompile(`^(\d{4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,2})日?$`)
	yearLast   = regexp.MustCompile(`^(\d{1,2})[-/.] ?(\d{1,2})(?:[-/.] ?(\d{4}|\d{2}))?$`)
	dayMonth   = regexp.MustCompile(`^(\d{1,2})(?:st|nd|rd|th|\.)?[ -]?(?:of )?(\pL+)\.?(?:,?[ -](\d{4}|\d{2}))?$`)
	monthDay   = regexp.MustCompile(`^(\pL+)\.? (\d{1,2})(?:st|nd|rd|th)?(?:,? (\d{4}|\d{2}))?$`)
	dateAtTime = regexp.MustCompile(`^(.+?)(?:t|,? (?:at )?)(\d{1,2})(?::(\d{2})(?::(\d{2}))?)? ?([ap]m)? ?(z|utc|gmt|(?:utc|gmt)?[+-]\d{2}:?\d{2})?$`)

	timeAlone = regexp.MustCompile(`^(?:at )?\d{1,2}(?::\d{2}| ?[ap]m|:\d{2} ?[ap]m)(?: ?(utc|gmt|z))?$`)
	fromNow   = regexp.MustCompile(`^(?:in|بعد) (.+)$`)

	// clockWords put German and Arabic times into English. "3 Uhr" may be in the afternoon, so it gets no minutes.
	clockWords = []struct {
		written *regexp.Regexp
		english string
	}{
		{regexp.MustCompile(`(\d)[.:](\d\d) ?uhr`), "$1:$2"},
		{regexp.MustCompile(`\b([89]|[012]\d) ?uhr`), "$1:00"},
		{regexp.MustCompile(`(\d) ?uhr`), "$1"},
		{regexp.MustCompile(`(^| )(?:um|(?:في )?الساعه) `), "${1}at "},
		{regexp.MustCompile(`(\d) ?(?:صباحا|ص)$`), "${1}am"},
		{regexp.MustCompile(`((?:^| )(?:0?[1-9]|1[01])(?::\d\d)?) ?(?:مساء|م)$`), "${1}pm"},
	}

	otherMonths = phraseTable(map[time.Month]string{
		time.January: "januar, jänner, يناير", time.February: "februar, فبراير, شباط", time.March: "märz, mär, مارس, آذار",
		time.April: "أبريل, نيسان", time.May: "mai, مايو, أيار", time.June: "juni, يونيو, حزيران", time.July: "juli, يوليو, تموز",
		time.August: "أغسطس, آب", time.September: "سبتمبر, أيلول", time.October: "oktober, okt, أكتوبر",
		time.November: "نوفمبر", time.December: "dezember, dez, ديسمبر",
	})
)

func readDate(text string, now time.Time) reading {
	day, why := parseDay(strings.TrimSuffix(text, "."), now)
	if day.IsZero() {
		return reading{doubt: why}
	}
	return readAs(day.Format(time.DateOnly))
}

// parseDay gives midnight in UTC, or the zero time and perhaps a reason.
func parseDay(text string, now time.Time) (time.Time, messages.TypedDoubt) {
	text = strings.TrimPrefix(strings.TrimPrefix(text, "on "), "am ")
	if days, found := relativeDays[text]; found {
		return daysFrom(now, days), nil
	}
	if l, ok := lengthFromNow(text); ok && l.finest.size >= day.size && l.total%day.size == 0 {
		return daysFrom(now, int(l.total/day.size)), nil
	}
	if m := weekday.FindStringSubmatch(text); m != nil {
		if named, found := weekdays[m[2]]; found {
			return parseWeekday(named, m[1]+m[3], m[4], now)
		}
	}
	if m := yearFirst.FindStringSubmatch(text); m != nil {
		return calendarDay(m[1], atoi(m[2]), atoi(m[3]))
	}
	if m := dayMonth.FindStringSubmatch(text); m != nil && monthNumber(m[2]) > 0 {
		return calendarDay(m[3], monthNumber(m[2]), atoi(m[1]))
	}
	if m := monthDay.FindStringSubmatch(text); m != nil && monthNumber(m[1]) > 0 {
		return calendarDay(m[3], monthNumber(m[1]), atoi(m[2]))
	}
	if m := yearLast.FindStringSubmatch(text); m != nil {
		first, second := atoi(m[1]), atoi(m[2])
		if first != second && max(first, second) <= int(time.December) {
			return time.Time{}, messages.TypedUnclearOrder
		}
		return calendarDay(m[3], min(first, second), max(first, second))
	}
	return time.Time{}, nil
}

func daysFrom(now time.Time, days int) time.Time {
	return time.Date(now.Year(), now.Month(), now.Day()+days, 0, 0, 0, 0, time.UTC)
}

// parseWeekday gives the coming one, unless people would disagree. They do about today's own
// name, and about "next Friday" before this week's has passed. Weeks start on different days, too.
func parseWeekday(named time.Weekday, which, date string, now time.Time) (time.Time, messages.TypedDoubt) {
	if date != "" {
		written, why := parseDay(date, now)
		if !written.IsZero() && written.Weekday() != named {
			return time.Time{}, messages.TypedUnclearWeekday
		}
		return written, why
	}
	today := now.Weekday()
	var agreed bool
	switch which {
	case "", "kommenden":
		agreed = named != today
	case "this", "diesen", "هذا":
		agreed = named > today
	case "last", "letzten", "الماضي":
	default:
		agreed = time.Monday <= named && named <= today && today <= time.Friday
	}
	if !agreed {
		return time.Time{}, messages.TypedUnclearWeekday
	}
	return daysFrom(now, int(named-today+6)%7+1), nil
}

// lengthFromNow reads "in 2 hours". Months differ in length, and a century is no plan.
func lengthFromNow(text string) (length, bool) {
	m := fromNow.FindStringSubmatch(text)
	if m == nil {
		return length{}, false
	}
	l, ok := parseLength(m[1])
	return l, ok && l.finest.family == day.family && l.total < 36_500*day.size
}

func calendarDay(year string, month, day int) (time.Time, messages.TypedDoubt) {
	if len(year) != len("2006") {
		return time.Time{}, messages.TypedUnclearYear
	}
	date := time.Date(atoi(year), time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(date.Month()) != month || date.Day() != day {
		return time.Time{}, messages.TypedNoSuchDay
	}
	return date, nil
}

// monthNumber takes a name, or the first three or more letters of an English one, and gives 0 for anything else.
func monthNumber(name string) int {
	for month := time.January; month <= time.December; month++ {
		if len(name) >= len("jan") && strings.HasPrefix(strings.ToLower(month.String()), name) {
			return int(month)
		}
	}
	return int(otherMonths[name])
}

// atoi reads digits that a pattern has matched; none is 0.
func atoi(digits string) int {
	number, _ := strconv.Atoi(digits)
	return number
}

func readDateTime(text string, now time.Time) reading {
	if _, err := time.Parse(time.RFC3339, strings.ToUpper(text)); err == nil {
		return readAs(strings.ToUpper(text))
	}
	text = strings.TrimSuffix(fold(text), ".")
	if text == "now" || text == "jetzt" || text == "الان" {
		return readAs(now.Format(time.RFC3339))
	}
	if l, ok := lengthFromNow(text); ok {
		return after(now, l)
	}
	text = englishClock(text)
	if day, why := parseDay(text, now); why != nil {
		return reading{doubt: why}
	} else if !day.IsZero() {
		return reading{doubt: messages.TypedNoTime}
	}
	// A time of day alone is today's.
	if alone := timeAlone.FindStringSubmatch(text); alone != nil {
		if text = "today " + strings.TrimPrefix(text, "at "); alone[1] != "" {
			now = now.UTC()
		}
	}
	m := dateAtTime.FindStringSubmatch(text)
	if m == nil {
		return reading{}
	}
	day, why := parseDay(m[1], now)
	if day.IsZero() {
		return reading{doubt: why}
	}
	if m[3] == "" && m[5] == "" {
		return reading{doubt: messages.TypedUnclearHour}
	}
	clock, ok := parseClock(m[2], m[3], m[4], m[5])
	if !ok {
		return reading{}
	}
	if slices.Contains(strings.Split(fold(tonightWords), ", "), m[1]) && clock < 13*time.Hour { // It may mean the evening, or the small hours of tomorrow.
		return reading{doubt: messages.TypedUnclearHour}
	}
	// Without UTC before it, an offset to the west is written as the end of a range is.
	// After a T or seconds it is taken as an offset, unless it is later than the time.
	if end, west := strings.CutPrefix(strings.ReplaceAll(m[6], ":", ""), "-"); west {
		later := time.Duration(atoi(end[:2]))*time.Hour+time.Duration(atoi(end[2:]))*time.Minute > clock
		if later || m[4] == "" && !strings.HasPrefix(text, m[1]+"t") {
			return reading{doubt: messages.TypedRangeOrZone}
		}
	}
	return inZone(day.Add(clock), m[6], now.Location())
}

func englishClock(text string) string {
	for _, words := range clockWords {
		text = words.written.ReplaceAllString(text, words.english)
	}
	return text
}

// after counts days on the calendar, so that a change of the clocks does not move the hour.
func after(now time.Time, l length) reading {
	if l.finest.size < day.size || l.total%day.size != 0 {
		return readAs(now.Add(time.Duration(l.total) * time.Millisecond).Format(time.RFC3339))
	}
	wall := time.Date(now.Year(), now.Month(), now.Day()+int(l.total/day.size), now.Hour(), now.Minute(), now.Second(), 0, time.UTC)
	return inZone(wall, "", now.Location())
}

func parseClock(hour, minute, second, half string) (time.Duration, bool) {
	layout := "15:04:05"
	if half != "" {
		layout = "3:04:05pm"
	}
	clock, err := time.Parse(layout, hour+":"+cmp.Or(minute, "00")+":"+cmp.Or(second, "00")+half)
	return clock.Sub(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)), err == nil
}

// inZone places a wall-clock time, given as if in UTC, in the written zone or else the local one.
func inZone(wall time.Time, written string, local *time.Location) reading {
	const wallLayout = "2006-01-02T15:04:05"
	if written != "" {
		offset := strings.ReplaceAll(strings.TrimLeft(written, "zutcgm"), ":", "")
		if offset == "" {
			return readAs(wall.Format(time.RFC3339))
		}
		return readAs(wall.Format(wallLayout) + offset[:3] + ":" + offset[3:])
	}
	// The offsets of the days before and after cover any change of the clocks.
	found := map[string]bool{}
	var instant string
	for _, days := range []int{-1, 1} {
		_, offset := wall.AddDate(0, 0, days).In(local).Zone()
		if candidate := wall.Add(-time.Duration(offset) * time.Second).In(local); candidate.Format(wallLayout) == wall.Format(wallLayout) {
			instant = candidate.Format(time.RFC3339)
			found[instant] = true
		}
	}
	if len(found) != 1 {
		return reading{doubt: messages.TypedClockChange}
	}
	return readAs(instant)
}

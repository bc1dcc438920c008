package schema

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/messages"
)

var (
	relativeDays = map[string]int{
		"today": 0, "tonight": 0, "tomorrow": 1, "yesterday": -1,
		"اليوم": 0, "غدا": 1, "بكرة": 1, "أمس": -1, "امس": -1,
	}
	yearFirst  = regexp.MustCompile(`^(\d{4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,2})日?$`)
	yearLast   = regexp.MustCompile(`^(\d{1,2})[-/.] ?(\d{1,2})(?:[-/.] ?(\d{4}|\d{2}))?$`)
	dayMonth   = regexp.MustCompile(`^(\d{1,2})(?:st|nd|rd|th|\.)?[ -]?(?:of )?(\pL+)\.?(?:,?[ -](\d{4}|\d{2}))?$`)
	monthDay   = regexp.MustCompile(`^(\pL+)\.? (\d{1,2})(?:st|nd|rd|th)?(?:,? (\d{4}|\d{2}))?$`)
	dateAtTime = regexp.MustCompile(`^(.+?)(?:t|,? (?:at )?)(\d{1,2})(?::(\d{2})(?::(\d{2}))?)? ?([ap]m)? ?(z|utc|gmt|(?:utc|gmt)?[+-]\d{2}:?\d{2})?$`)

	timeAlone = regexp.MustCompile(`^(?:at )?\d{1,2}(?::\d{2}| ?[ap]m|:\d{2} ?[ap]m)(?: ?(utc|gmt|z))?$`)
	fromNow   = regexp.MustCompile(`^in (an?|\d{1,4}) ?(m|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?)$`)

	arabicMonths = strings.Fields("يناير فبراير مارس ابريل مايو يونيو يوليو اغسطس سبتمبر اكتوبر نوفمبر ديسمبر")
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
	if days, found := relativeDays[text]; found {
		return time.Date(now.Year(), now.Month(), now.Day()+days, 0, 0, 0, 0, time.UTC), nil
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

// monthNumber takes a name or its first three or more letters, and gives 0 for anything else.
func monthNumber(name string) int {
	name = strings.NewReplacer("أ", "ا", "إ", "ا").Replace(name)
	for month := time.January; month <= time.December; month++ {
		if len(name) >= len("jan") && strings.HasPrefix(strings.ToLower(month.String()), name) || name == arabicMonths[month-1] {
			return int(month)
		}
	}
	return 0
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
	if text == "now" {
		return readAs(now.Format(time.RFC3339))
	}
	if m := fromNow.FindStringSubmatch(text); m != nil {
		return after(now, m[1], m[2])
	}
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
	if m[1] == "tonight" && clock < 13*time.Hour { // It may mean the evening, or the small hours of tomorrow.
		return reading{doubt: messages.TypedUnclearHour}
	}
	// Without UTC before it, an offset to the west is written as the end of a range is.
	if strings.HasPrefix(m[6], "-") && m[4] == "" && !strings.HasPrefix(text, m[1]+"t") {
		return reading{doubt: messages.TypedRangeOrZone}
	}
	return inZone(day.Add(clock), m[6], now.Location())
}

// after counts days on the calendar, so that a change of the clocks does not move the hour.
func after(now time.Time, written, unit string) reading {
	count := 1
	if written[0] != 'a' {
		count = atoi(written)
	}
	switch unit[0] {
	case 'm':
		return readAs(now.Add(time.Duration(count) * time.Minute).Format(time.RFC3339))
	case 'h':
		return readAs(now.Add(time.Duration(count) * time.Hour).Format(time.RFC3339))
	case 'w':
		count *= 7
	}
	return inZone(time.Date(now.Year(), now.Month(), now.Day()+count, now.Hour(), now.Minute(), now.Second(), 0, time.UTC), "", now.Location())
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

// Package duration reads a length of time as people write it.
package duration

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Units names them for a message.
const Units = "ms, s, m, h or d"

var days = regexp.MustCompile(`[0-9.]+d`)

// Parse is [time.ParseDuration] with spaces ignored, and with days of 24 hours, as in "1d 12h".
func Parse(text string) (time.Duration, error) {
	return time.ParseDuration(days.ReplaceAllStringFunc(strings.ReplaceAll(text, " ", ""), func(written string) string {
		count, err := strconv.ParseFloat(strings.TrimSuffix(written, "d"), 64)
		if err != nil {
			return written
		}
		return strconv.FormatFloat(count*24, 'f', -1, 64) + "h"
	}))
}

// Format is a length as people write it, such as "2h" or "1h30m".
func Format(length time.Duration) string {
	text := length.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

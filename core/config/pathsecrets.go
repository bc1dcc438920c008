package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

// minKeyLength is the least for a written segment to be taken for a key.
const minKeyLength = 16

var (
	anyExpression = regexp.MustCompile(`(?s)\$\{\{.*?\}\}`)
	usualSegment  = regexp.MustCompile(`(?i)^(?:api|rest|graphql|v\d{1,2}(?:\.\d+)?(?:(?:alpha|beta)\d*)?)?$`)
	mixedSegment  = regexp.MustCompile(`\d.*[A-Za-z]|[A-Za-z].*\d`)
)

// findPathSecrets takes for secret what a variable put in the path of base_url, since that is how a secret is kept
// out of a file, and a written segment that looks like a key. Segments such as api and v2 never are.
func findPathSecrets(api *catalog.API, baseURL *node) {
	if !baseURL.readable() {
		return
	}
	const hole = "\x00"
	written := strings.Split(anyExpression.ReplaceAllString(baseURL.written, hole), "/")
	segments := strings.Split(api.Path(), "/")
	for i, segment := range segments {
		fromVariable := baseURL.written != "" && !slices.Contains(written, segment)
		if usualSegment.MatchString(segment) || !fromVariable && (len(segment) < minKeyLength || !mixedSegment.MatchString(segment)) {
			continue
		}
		api.PathSecrets, segments[i] = append(api.PathSecrets, segment), expr.Mask
		// In bot${{ env.TOKEN }}, the token may come back by itself.
		for _, around := range written {
			before, after, _ := strings.Cut(around, hole)
			if inner := strings.TrimSuffix(strings.TrimPrefix(segment, before), after); around != before && inner != segment && inner != "" {
				api.PathSecrets = append(api.PathSecrets, inner)
			}
		}
	}
	if api.PathSecrets != nil {
		api.MaskedPath = strings.Join(segments, "/")
	}
}

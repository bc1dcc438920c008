package request

import (
	"maps"
	"net/url"
	"regexp"
	"strings"

	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// marker finds a blank in a prepared request, with any quotes around it.
var marker = regexp.MustCompile(`(\\?"|)(` + expr.MarkerName + `)(\\"|%22|")("?)`)

// put replaces each blank in a part of a request, escaped as its marker was. inURL escapes for an address or a form.
func put(text string, blanks expr.Blanks, inURL func(string) string, valueOf func(name string) any) string {
	if len(blanks) == 0 {
		return text
	}
	return marker.ReplaceAllStringFunc(text, func(found string) string {
		match := marker.FindStringSubmatch(found)
		before, name, quote, after := match[1], match[2], match[3], match[4]
		if _, known := blanks[name]; !known {
			return found
		}
		switch value := valueOf(name); {
		case quote == "%22":
			return before + inURL(jsonvalue.Text(value)) + after
		case quote == `"`:
			return before + jsonvalue.Text(value) + after
		case before == `"` && after == `"`: // It is a whole JSON value, so a number stays one.
			return string(jsonvalue.Encode(value))
		default:
			encoded := jsonvalue.Encode(jsonvalue.Text(value))
			return before + string(encoded[1:len(encoded)-1]) + after
		}
	})
}

// Blanks names those in the request.
func (p Prepared) Blanks(blanks expr.Blanks) []string {
	names := append(blanks.In(p.URL), blanks.In(p.Body)...)
	for _, value := range p.Headers {
		names = append(names, blanks.In(value)...)
	}
	return names
}

// Fill gives each blank its value, and changes nothing else. secrets are the values that may not be shown.
func (p Prepared) Fill(f expr.Filler) (filled Prepared, secrets []string, err error) {
	values := map[string]any{}
	for _, name := range p.Blanks(f.Blanks) {
		value, secret, err := f.Scalar(name)
		if err != nil {
			return p, nil, err
		}
		if Garbled(value) {
			return p, nil, &expr.Error{Message: messages.AnswerNotText}
		}
		if values[name] = value; secret {
			secrets = append(secrets, jsonvalue.Text(value))
		}
	}
	if len(values) == 0 {
		return p, nil, nil
	}
	valueOf := func(name string) any { return values[name] }
	path, _, _ := strings.Cut(p.URL, "?")
	for segment := range strings.SplitSeq(path, "/") {
		plain, _ := url.PathUnescape(put(segment, f.Blanks, url.PathEscape, valueOf)) // It has just been escaped.
		if names := f.Blanks.In(segment); len(names) > 0 && (plain == "" || plain == "." || plain == "..") {
			return p, nil, &expr.Error{Message: messages.BlankBendsPath(f.Blanks.Label(names[0]))}
		}
	}
	filled = p.with(f.Blanks, url.PathEscape, escape, valueOf)
	for name, text := range filled.Headers {
		if fault := headerFault(text); fault != nil {
			return p, nil, &expr.Error{Message: fault(messages.HeaderNamed(name))}
		}
	}
	if len(filled.Blanks(f.Blanks)) > 0 {
		return p, nil, &expr.Error{Message: messages.BlankMisplaced}
	}
	return filled, secrets, filled.checkSize()
}

// Show is the request for people: each blank is its value, a mask or, while it has no value, its label.
func (p Prepared) Show(f expr.Filler) Prepared {
	labelsStay := func(escape func(string) string) func(string) string {
		return func(text string) string {
			if text == expr.Mask || expr.IsLabel(text) {
				return text
			}
			return escape(text)
		}
	}
	return p.with(f.Blanks, labelsStay(url.PathEscape), labelsStay(escape), f.Show)
}

func (p Prepared) with(blanks expr.Blanks, inPath, inQuery func(string) string, valueOf func(name string) any) Prepared {
	if len(blanks) == 0 {
		return p
	}
	path, query, _ := strings.Cut(p.URL, "?")
	p.URL = withQuery(put(path, blanks, inPath, valueOf), put(query, blanks, inQuery, valueOf))
	p.Body, p.Headers = put(p.Body, blanks, inQuery, valueOf), maps.Clone(p.Headers)
	for name, text := range p.Headers {
		p.Headers[name] = strings.Trim(put(text, blanks, inQuery, valueOf), " ")
	}
	return p
}

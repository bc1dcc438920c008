package request

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/redact"
)

var errTooLarge = errors.New("the answer is larger than max_response")

// read turns an HTTP answer into an outcome.
func (s *sender) read(response *http.Response) answer {
	status := response.StatusCode
	data, err := readBody(response, s.api.MaxResponse)
	var a answer
	if status/100 == 2 {
		a = s.success(data, err)
	} else {
		a = s.nonSuccess(response, data)
	}
	a.Status, a.Headers, a.header, a.size = status, s.headers(response.Header), response.Header, len(data)
	return a
}

func readBody(response *http.Response, limit int64) ([]byte, error) {
	var body io.Reader = response.Body
	// The transport unpacks only what it asked for itself, and then removes this header.
	if strings.EqualFold(response.Header.Get("Content-Encoding"), "gzip") {
		unpacked, err := gzip.NewReader(body)
		if errors.Is(err, io.EOF) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		body = unpacked
	}
	data, err := io.ReadAll(io.LimitReader(body, limit+1))
	switch {
	case err != nil:
		return nil, err
	case int64(len(data)) > limit:
		return nil, errTooLarge
	}
	return toUTF8(data, response.Header.Get(contentType))
}

// success reads a 2xx. Only failed_when makes that anything but Done.
func (s *sender) success(data []byte, readErr error) answer {
	declared := &s.Tool.Response
	body, a := s.usableBody(data, readErr)
	if !a.Problem.IsZero() {
		if declared.FailedWhen != nil {
			a.Outcome = Unknown
		}
		return a
	}
	a.Body = s.withoutSecrets(body, data)
	if declared.FailedWhen != nil {
		failed, err := declared.FailedWhen.Bool(s.withBody(s.Env, a.Body))
		if err != nil {
			return s.failure(Unknown, messages.AnswerUnclear, fmt.Errorf("failed_when: %w", err))
		}
		if failed {
			return s.failure(Refused, s.withMessage(messages.APIRefused, a.Body), errors.New("failed_when holds"))
		}
	} else if declared.Format == catalog.JSON {
		a.Warning = s.warning(a.Body)
	} else if unasked, err := decode(data, catalog.JSON); err == nil { // A refusal need not come in the result's format.
		a.Warning = s.warning(s.withoutSecrets(unasked, data))
	}
	if declared.Schema != nil {
		if problems := declared.Schema.Check(body); len(problems) > 0 {
			a.Problem = messages.AnswerMisshapen
			a.Cause = s.scrub(fmt.Errorf("response schema: %s", problems[0].Message))
		}
	}
	return a
}

// usableBody returns the body, or an answer with a Problem that says why there is none.
func (s *sender) usableBody(data []byte, readErr error) (any, answer) {
	format := s.Tool.Response.Format
	switch {
	case format == catalog.Empty:
		return nil, answer{Result: Result{Outcome: Done}}
	case errors.Is(readErr, errTooLarge):
		return nil, s.failure(Done, messages.AnswerTooLarge(byteSize(s.api.MaxResponse)), readErr)
	case readErr != nil:
		cut := s.failure(Done, messages.AnswerCutOff, readErr)
		cut.temporary = !s.write
		return nil, cut
	}
	body, err := decode(data, format)
	if err != nil {
		return nil, s.failure(Done, messages.AnswerNotJSON, err)
	}
	return body, answer{Result: Result{Outcome: Done}}
}

func decode(data []byte, format catalog.BodyFormat) (body any, err error) {
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		return nil, nil
	case format == catalog.Text:
		return string(data), nil
	}
	if err = jsonvalue.Unmarshal(markLoneSurrogates(data), &body); err != nil {
		return nil, err
	}
	return body, nil
}

// withoutSecrets spares most answers a copy: with no escape in it, a secret would show in the bytes.
func (s *sender) withoutSecrets(body any, data []byte) any {
	appears := func(secret string) bool { return secret != "" && bytes.Contains(data, []byte(secret)) }
	if bytes.IndexByte(data, '\\') < 0 && !slices.ContainsFunc(s.secrets, appears) {
		return body
	}
	return redact.Secrets(body, s.secrets)
}

func (s *sender) nonSuccess(response *http.Response, data []byte) answer {
	status := response.StatusCode
	outcome, what := Unknown, messages.APIFailedWith
	switch status / 100 {
	case 4:
		outcome, what = Refused, messages.APIRefusedWith
	case 3:
		what = messages.APIRedirected
		if !s.write {
			outcome = Refused
		}
	}
	// Errors often come in another format than results do.
	body, err := decode(data, catalog.JSON)
	if err != nil && (s.Tool.Response.Format == catalog.Text || isPlainText(response.Header.Get(contentType))) {
		body, _ = decode(data, catalog.Text)
	}
	label := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
	body = s.withoutSecrets(body, data)
	a := s.failure(outcome, s.withMessage(what(label), body), errors.New(label))
	a.Refusal = redact.Echoes(redact.WithoutCredentials(redact.Masked(body, s.Tool.Response.Private, expr.Mask), nil), s.sentSecrets())
	a.temporary, a.Unhealthy = isTemporary(status), status >= http.StatusInternalServerError
	return a
}

func (s *sender) withBody(call *expr.Env, body any) *expr.Env {
	env := expr.Env{Now: s.pauses.Clock.Now()}
	if call != nil {
		env = *call
	}
	env.Body = body
	return &env
}

var credentialHeaders = []string{"set-cookie", "set-cookie2", "cookie", "authorization", "proxy-authorization"}

func (s *sender) headers(header http.Header) map[string]string {
	kept := make(map[string]string, len(header))
	for name, values := range header {
		name = strings.ToLower(name)
		if !slices.Contains(credentialHeaders, name) && (s.api.Auth.Type == catalog.AuthQuery || !strings.EqualFold(name, s.api.Auth.Name)) {
			kept[name] = headerToUTF8(redact.Text(strings.Join(values, ", "), s.secrets))
		}
	}
	return kept
}

func byteSize(size int64) messages.Message {
	switch {
	case size%(1<<20) == 0:
		return messages.Text(fmt.Sprintf("%d MiB", size>>20))
	case size%(1<<10) == 0:
		return messages.Text(fmt.Sprintf("%d KiB", size>>10))
	}
	return messages.SizeInBytes(int(size))
}

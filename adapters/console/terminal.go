package console

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/visible"
)

const maxLineBytes = 256 << 10

var (
	errLongLine = errors.New("the line is too long")
	errInput    = errors.New("cannot read the input")
)

// terminalOf returns a stream's descriptor, if it is a terminal.
func terminalOf(stream any) (fd int, ok bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// style is an SGR parameter.
type style string

const (
	plain    style = ""
	strong   style = "1"
	faint    style = "2"
	alarm    style = "31"
	success  style = "32"
	waiting  style = "33"
	guidance style = "36"
)

// screen is the only way to the output, so no control character gets there.
type screen struct {
	w      io.Writer
	colour bool
	// language is that of the last result.
	language *messages.Language
	err      error
}

func newScreen(w io.Writer) *screen {
	_, terminal := terminalOf(w)
	return &screen{w: w, colour: terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (s *screen) write(look style, text string) {
	text = visible.Text(strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r\n", "\n"))
	if s.colour && look != plain {
		text = "\x1b[" + string(look) + "m" + text + "\x1b[0m"
	}
	if s.err == nil {
		_, s.err = io.WriteString(s.w, text)
	}
}

func (s *screen) line(look style, text string) {
	s.write(look, text)
	s.write(plain, "\n")
}

// indented hangs text's further lines under its first, so that none can pass for a line of the console's own.
func (s *screen) indented(look style, label, text string) {
	s.line(look, hanging(label, text))
}

// say writes one of the console's own sentences, under the prompt.
func (s *screen) say(look style, words messages.Message) {
	s.indented(look, "  ", s.language.Say(words))
}

// listed writes one row of a list of names.
func (s *screen) listed(name, about string) { s.line(plain, fmt.Sprintf("  %-28s %s", name, about)) }

func hanging(label, text string) string {
	return label + strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", utf8.RuneCountInString(label)))
}

type keyboard struct {
	lines *bufio.Reader
	fd    int
	typed bool
	out   *screen
}

func newKeyboard(in io.Reader, out *screen) *keyboard {
	k := &keyboard{lines: bufio.NewReaderSize(in, maxLineBytes), out: out}
	k.fd, k.typed = terminalOf(in)
	return k
}

// read prompts for a line. A piped one is echoed as a terminal would have, unless it is hidden.
func (k *keyboard) read(ctx context.Context, prompt string, hidden bool) (string, error) {
	next := k.line
	if hidden && k.typed {
		next = k.password
		// ReadPassword does not turn the echo on again if it is abandoned.
		if before, err := term.GetState(k.fd); err == nil {
			defer func() { _ = term.Restore(k.fd, before) }()
		}
	}
	k.out.write(strong, prompt)
	line, err := until(ctx, next)
	switch {
	case hidden || err != nil:
		k.out.line(plain, "")
	case !k.typed:
		k.out.line(plain, line)
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, errLongLine) {
		err = fmt.Errorf("%w: %w", errInput, err)
	}
	return line, err
}

func until(ctx context.Context, read func() (string, error)) (string, error) {
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return line, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (k *keyboard) line() (string, error) {
	line, more, err := k.lines.ReadLine()
	if !more {
		return strings.TrimPrefix(string(line), "\uFEFF"), err
	}
	for more && err == nil {
		_, more, err = k.lines.ReadLine()
	}
	return "", errLongLine
}

func (k *keyboard) password() (string, error) {
	line, err := term.ReadPassword(k.fd)
	return string(line), err
}

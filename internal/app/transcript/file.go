// Package transcript plays conversations written in YAML against a configuration,
// with scripted models and APIs, and reports where they differ from what was expected.
// Nothing reaches a network, and no secret is needed.
package transcript

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/countersign-bot/countersign/internal/duration"
	"github.com/countersign-bot/countersign/internal/yamltext"
)

const maxFileBytes, maxValues = 16 << 20, 500_000

// File is one file of conversations.
type File struct {
	name string
	// Env is all that the configuration sees of the environment.
	Env map[string]string `yaml:"env"`
	Now moment            `yaml:"now"`
	// Groups lists the user ids in each group or role, such as slack:group:S01.
	Groups        map[string]texts `yaml:"groups"`
	API           []apiReply       `yaml:"api"`
	Conversations []conversation   `yaml:"conversations"`
}

type conversation struct {
	Name   string     `yaml:"name"`
	Locale string     `yaml:"locale"`
	API    []apiReply `yaml:"api"`
	Steps  []step     `yaml:"steps"`
}

type step struct {
	line int
	// As, In and Locale hold for the following steps too.
	As     string `yaml:"as"`
	In     string `yaml:"in"`
	Locale string `yaml:"locale"`

	Say     *string `yaml:"say"`
	Run     string  `yaml:"run"`
	Answer  *value  `yaml:"answer"`
	Pick    texts   `yaml:"pick"`
	PickAll bool    `yaml:"pick_all"`
	Search  *string `yaml:"search"`
	Press   string  `yaml:"press"`
	Edit    *value  `yaml:"edit"`
	Connect string  `yaml:"connect"`
	Wait    length  `yaml:"wait"`
	Event   string  `yaml:"event"`
	Offer   string  `yaml:"offer"`

	Args   *value `yaml:"args"`
	Picks  *value `yaml:"picks"`
	Reason string `yaml:"reason"`
	Body   *value `yaml:"body"`
	// Card counts the conversation's cards from 1. Zero is the latest.
	Card int `yaml:"card"`
	// Step counts a plan's steps from 1, as its card does. It and Undo say what is settled.
	Step *int  `yaml:"step"`
	Undo *bool `yaml:"undo"`

	API         []apiReply   `yaml:"api"`
	Model       []modelReply `yaml:"model"`
	Explanation string       `yaml:"explanation"`
	Expect      expectation  `yaml:"expect"`
}

type apiReply struct {
	// Request is a method and a path below the API's base URL, with any query values that must be there.
	Request string            `yaml:"request"`
	Status  status            `yaml:"status"`
	Headers map[string]string `yaml:"headers"`
	Body    *value            `yaml:"body"`
	Fail    string            `yaml:"fail"`
}

type modelReply struct {
	Call string `yaml:"call"`
	Args *value `yaml:"args"`
	// Also names further calls in the same reply.
	Also texts  `yaml:"also"`
	Text string `yaml:"text"`
	Fail bool   `yaml:"fail"`
}

type expectation struct {
	Status    string        `yaml:"status"`
	Tool      string        `yaml:"tool"`
	Error     string        `yaml:"error"`
	Says      texts         `yaml:"says"`
	NeverSays texts         `yaml:"never_says"`
	Private   *bool         `yaml:"private"`
	Missing   *texts        `yaml:"missing"`
	Options   *texts        `yaml:"options"`
	Card      *expectedCard `yaml:"card"`
	Reads     *texts        `yaml:"reads"`
	// Messages counts those that hooks post in the step, and Offers are their buttons.
	Messages *int   `yaml:"messages"`
	Offers   *texts `yaml:"offers"`
	// Told are the users and groups that the step notifies.
	Told *texts `yaml:"told"`
	// Write or Writes must be given for a write to be allowed.
	Write     *expectedRequest   `yaml:"write"`
	Writes    *[]expectedRequest `yaml:"writes"`
	ModelSees texts              `yaml:"model_sees"`
}

type expectedCard struct {
	Number    int               `yaml:"number"`
	State     string            `yaml:"state"`
	Summary   string            `yaml:"summary"`
	Fields    map[string]string `yaml:"fields"`
	Waiting   *texts            `yaml:"waiting"`
	Arguments map[string]*value `yaml:"arguments"`
	ExpiresIn length            `yaml:"expires_in"`
	EndsIn    *length           `yaml:"ends_in"`
	Alarm     texts             `yaml:"alarm"`
	Steps     *[]expectedStep   `yaml:"steps"`
	Undo      *expectedUndo     `yaml:"undo"`

	expectedRequest `yaml:",inline"`
}

type expectedStep struct {
	expectedPart `yaml:",inline"`

	Undo *expectedUndo `yaml:"undo"`
}

type expectedUndo struct {
	expectedPart `yaml:",inline"`

	After length `yaml:"after"`
}

// expectedPart is what a step and an undo have in common.
type expectedPart struct {
	Tool    string `yaml:"tool"`
	Summary string `yaml:"summary"`
	State   string `yaml:"state"`

	expectedRequest `yaml:",inline"`
}

type expectedRequest struct {
	Request string            `yaml:"request"`
	Headers map[string]string `yaml:"headers"`
	Body    *value            `yaml:"body"`
}

// status is an HTTP status, with or without quotes.
type status int

func (s *status) UnmarshalYAML(node *yaml.Node) error {
	code, err := strconv.Atoi(node.Value)
	if *s = status(code); err != nil || code < 200 || code > 599 {
		return &yaml.TypeError{Errors: []string{fmt.Sprintf("line %d: status must be a number from 200 to 599", node.Line)}}
	}
	return nil
}

// length is a duration, which may have days.
type length struct{ time.Duration }

func (l *length) UnmarshalYAML(node *yaml.Node) (err error) {
	if l.Duration, err = duration.Parse(node.Value); err != nil {
		return &yaml.TypeError{Errors: []string{fmt.Sprintf("line %d: a duration has a unit of %s, such as 90s or 2d", node.Line, duration.Units)}}
	}
	return nil
}

// moment is a time whose mistakes have a line.
type moment struct{ time.Time }

func (m *moment) UnmarshalYAML(node *yaml.Node) error {
	if node.Decode(&m.Time) != nil {
		return &yaml.TypeError{Errors: []string{fmt.Sprintf("line %d: write a time as 2030-01-01T09:00:00Z or 2030-01-01T09:00:00+01:00", node.Line)}}
	}
	return nil
}

// texts is a list that may be written as its only item.
type texts []string

func (t *texts) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*t = texts{node.Value}
		return nil
	}
	return node.Decode((*[]string)(t))
}

// value is free-form JSON whose numbers keep their digits, and whose dates stay text.
type value struct{ json any }

func (v *value) UnmarshalYAML(node *yaml.Node) error {
	switch {
	case node.Kind == yaml.MappingNode:
		var fields map[string]*value
		err := node.Decode(&fields)
		object := map[string]any{}
		for name, field := range fields {
			object[name] = field.get()
		}
		v.json = object
		return err
	case node.Kind == yaml.SequenceNode:
		var items []*value
		err := node.Decode(&items)
		list := []any{}
		for _, item := range items {
			list = append(list, item.get())
		}
		v.json = list
		return err
	case node.Tag == "!!bool":
		return node.Decode(&v.json)
	case (node.Tag == "!!int" || node.Tag == "!!float") && json.Valid([]byte(node.Value)):
		v.json = json.Number(node.Value)
	default:
		v.json = node.Value
	}
	return nil
}

func (v *value) get() any {
	if v == nil {
		return nil
	}
	return v.json
}

func (v *value) object() map[string]any {
	object, _ := v.get().(map[string]any)
	return object
}

var (
	linePrefix   = regexp.MustCompile(`(?m)^(?:yaml: |\s+)line (\d+):`)
	unknownField = regexp.MustCompile(`field (\S+) not found in type \S+`)
	wrongType    = regexp.MustCompile("cannot unmarshal \\S+ (`.*` )?into \\S+")
)

// Read parses a file. Each error starts with FILE:LINE.
func Read(name string, source io.Reader) (*File, error) {
	data, err := io.ReadAll(io.LimitReader(source, maxFileBytes+1))
	if err != nil {
		return nil, err
	} else if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: a test file may have at most %d MB", name, maxFileBytes>>20)
	}
	file := &File{name: name, Now: moment{time.Date(2030, time.January, 1, 9, 0, 0, 0, time.UTC)}}
	text := yamltext.Text(data)
	documents, fault := yamltext.Parse(text, maxValues)
	if len(documents) > 0 {
		fault = yamltext.CheckDecodable(documents[0], maxValues, 2*maxFileBytes)
	}
	switch {
	case fault != nil:
		return nil, fmt.Errorf("%s:%d:%d: %s", name, fault.Line, fault.Column, fault.Message)
	case len(documents) == 0:
		return nil, file.check()
	case len(documents) > 1:
		return nil, fmt.Errorf("%s:%d: a second YAML document starts here; put every conversation in the first", name, documents[1].Line)
	}
	// Only a decoder of text can refuse unknown keys, and only nodes know their lines.
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	var lines struct{ Conversations []struct{ Steps []yaml.Node } }
	if err := cmp.Or(decoder.Decode(file), documents[0].Decode(&lines)); err != nil {
		return nil, reword(name, err)
	}
	if len(lines.Conversations) != len(file.Conversations) {
		return nil, fmt.Errorf("%s: the file starts with an empty YAML document; remove its first ---", name)
	}
	for i, conversation := range lines.Conversations {
		if len(conversation.Steps) != len(file.Conversations[i].Steps) {
			return nil, fmt.Errorf("%s: conversation %d has an empty step", name, i+1)
		}
		for j, node := range conversation.Steps {
			file.Conversations[i].Steps[j].line = node.Line
		}
	}
	return file, file.check()
}

func reword(name string, err error) error {
	text := strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:\n")
	text = unknownField.ReplaceAllString(text, `unknown key "$1"`)
	text = wrongType.ReplaceAllString(text, "the value ${1}is not of the kind that this key takes")
	if !linePrefix.MatchString(text) {
		return fmt.Errorf("%s: %s", name, strings.TrimPrefix(text, "yaml: "))
	}
	return errors.New(linePrefix.ReplaceAllString(text, strings.ReplaceAll(name, "$", "$$")+":$1:"))
}

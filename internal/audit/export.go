package audit

import (
	"bufio"
	"encoding/csv"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

// Events are what a store's Audit yields.
type Events = iter.Seq2[state.AuditEvent, error]

// record is an exported event. Other programs read it, so no name in it may change.
type record struct {
	At           time.Time            `json:"at"`
	Confirmation state.ConfirmationID `json:"confirmation"`
	Seq          int                  `json:"seq"`
	Kind         string               `json:"kind"`
	Tool         string               `json:"tool"`
	Actor        string               `json:"actor"`
	Detail       json.RawMessage      `json:"detail"`
	Hash         string               `json:"hash"`
}

func recordOf(e state.AuditEvent) record {
	return record{e.At.UTC(), e.Confirmation, e.Seq, e.Kind, e.Tool, e.Actor, e.Detail, hex.EncodeToString(e.Hash)}
}

// JSON is an event that has just been made, as [WriteJSONLines] will write it.
func JSON(e state.AuditEvent) []byte { return jsonvalue.Encode(recordOf(e)) }

// WriteJSONLines writes one object for each event.
func WriteJSONLines(w io.Writer, events Events) error {
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	for e, err := range events {
		if err == nil && !json.Valid(e.Detail) {
			err = fmt.Errorf("event %d of %s is damaged: run `bot audit verify`", e.Seq, e.Confirmation)
		}
		if err == nil {
			err = encoder.Encode(recordOf(e))
		}
		if err != nil {
			return errors.Join(err, buffered.Flush())
		}
	}
	return buffered.Flush()
}

var columns = []string{"at", "confirmation", "seq", "kind", "tool", "actor", "name", "words", "summary", "note", "detail", "hash"}

// WriteCSV writes a heading and one row for each event. No cell can be taken for a formula.
func WriteCSV(w io.Writer, events Events) error {
	table := csv.NewWriter(w)
	if err := table.Write(columns); err != nil {
		return err
	}
	for event, err := range events {
		if err == nil {
			err = table.Write(row(event))
		}
		if err != nil {
			table.Flush()
			return errors.Join(err, table.Error())
		}
	}
	table.Flush()
	return table.Error()
}

func row(e state.AuditEvent) []string {
	var detail struct{ Name, Words, Summary, Note string }
	_ = json.Unmarshal(e.Detail, &detail) // A damaged detail still shows in its own column.
	cells := []string{
		e.At.UTC().Format(time.RFC3339Nano), string(e.Confirmation), strconv.Itoa(e.Seq), e.Kind, e.Tool, e.Actor,
		detail.Name, detail.Words, detail.Summary, detail.Note, string(e.Detail), hex.EncodeToString(e.Hash),
	}
	for i, cell := range cells {
		cells[i] = escapeFormula(cell)
	}
	return cells
}

// escapeFormula puts an apostrophe before what a spreadsheet would evaluate.
func escapeFormula(cell string) string {
	cell = visible.Text(cell)
	start := strings.TrimLeftFunc(cell, unicode.IsSpace)
	if start != cell || strings.IndexAny(start, "=+-@＝＋－＠") == 0 {
		return "'" + cell
	}
	return cell
}

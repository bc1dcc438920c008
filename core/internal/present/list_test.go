package present

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

func listWith(t *testing.T, response, body string) List {
	t.Helper()
	var answer request.Result
	if err := jsonvalue.Unmarshal([]byte(body), &answer.Body); err != nil {
		t.Fatal(err)
	}
	tool := toolWith(t, response)
	return ListOf(tool, flow.Values{}, Answer(tool, flow.Values{}, answer, nil, nil))
}

func cellsOf(t *testing.T, file []byte) [][]string {
	t.Helper()
	cells, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(file, []byte(byteOrderMark)))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return cells
}

func TestPagesShowEveryRecordOnce(t *testing.T) {
	t.Parallel()
	var records []string
	for i := range 47 {
		records = append(records, fmt.Sprintf(`{"name":"<%d>","note":"%s"}`, i, strings.Repeat("n", i*3%70)))
	}
	for _, response := range []string{"", "max_items: 5", "max_chars: 200", "show: [name], max_items: 1", "items: '${{ body.orders }}', max_chars: 300"} {
		list, text := listWith(t, response, `{"total":47,"orders":[`+strings.Join(records, ",")+`]}`), ""
		for seen := 0; seen < len(list.Items); {
			var page Projection
			page, seen = list.Page(seen)
			text += page.Text
		}
		for i := range records {
			if count := strings.Count(text, fmt.Sprintf("<%d>", i)); count != 1 {
				t.Errorf("%q: record %d was shown %d times", response, i, count)
			}
		}
	}
}

func TestCSVCellsStayText(t *testing.T) {
	t.Parallel()
	file, rows := listWith(t, "show: [name, sum]", `[
		{"name":"=1+1","sum":-5}, {"name":" @SUM(A1)","sum":"-5+A1"}, {"name":"＋1","sum":9007199254740993},
		{"name":"a,\"b\"\nمرحبا","sum":["=A1",2],"unshown":"x"}]`).CSV()
	want := [][]string{{"Name", "Sum"}, {"'=1+1", "-5"}, {"' @SUM(A1)", "'-5+A1"}, {"'＋1", "9007199254740993"}, {"a,\"b\"\nمرحبا", "'=A1, 2"}}
	if got := cellsOf(t, file); rows != 4 || !reflect.DeepEqual(got, want) || !bytes.HasPrefix(file, []byte(byteOrderMark)) {
		t.Errorf("%d rows: %q", rows, got)
	}
}

func TestCSVHidesWhatAPageHides(t *testing.T) {
	t.Parallel()
	file, _ := listWith(t, "private: [iban]", `{"data":[{"id":1,"iban":"DE02","password":"pw","=cmd":"x","bank":{"iban":"DE03","city":"Ulm"}}]}`).CSV()
	if got, want := cellsOf(t, file), [][]string{{"ID", "'=cmd", "Bank city"}, {"1", "x", "Ulm"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCSVIsBoundedAndHasWholeRows(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 1<<20)
	file, rows := listWith(t, "show: [name]", "["+strings.Repeat(`{"name":"`+long+`"},`, 4)+`{"name":"last"}]`).CSV()
	if cells := cellsOf(t, file); len(file) > maxFileBytes || rows != 3 || len(cells) != 4 || cells[3][0] != long {
		t.Errorf("%d bytes, %d rows", len(file), rows)
	}
}

package visible

import "testing"

func TestHiddenCharactersAreWrittenOut(t *testing.T) {
	for text, want := range map[string]string{
		"pay\u202Eexe":        "pay⟨U+202E⟩exe",
		"ad\u200Bmin":         "ad⟨U+200B⟩min",
		"ad\u200Dmin":         "ad⟨U+200D⟩min",
		"a\r\x00\x1b\x7f":     "a⟨U+000D⟩⟨U+0000⟩⟨U+001B⟩⟨U+007F⟩",
		"a\u2028\u3164\u2800": "a⟨U+2028⟩⟨U+3164⟩⟨U+2800⟩",
		"a\U000E0041":         "a⟨U+E0041⟩",
		"❤\uFE0F\uFE0F":       "❤\uFE0F⟨U+FE0F⟩",
		"می\u200C\u200Cخواهم": "می\u200C⟨U+200C⟩خواهم",
		// A selector that is itself written out shapes nothing.
		"a\uFE0F\u200Db": "a⟨U+FE0F⟩⟨U+200D⟩b",
	} {
		if got := Text(text); got != want {
			t.Errorf("%+q: got %+q, want %+q", text, got, want)
		}
	}
}

func TestOrdinaryWritingStays(t *testing.T) {
	for _, text := range []string{"", "two\nlines\tand a tab", "طلبات العميل", "می\u200Cخواهم", "क्\u200Dष", "👩\u200D💻", "❤\uFE0F\u200D🔥", "注文"} {
		if got := Text(text); got != text {
			t.Errorf("%+q became %+q", text, got)
		}
	}
}

func TestCut(t *testing.T) {
	for limit, want := range map[int]string{-1: "", 0: "", 1: "…", 3: "né…", 4: "née!", 5: "née!"} {
		if got := Cut("née!", limit); got != want {
			t.Errorf("limit %d: got %q, want %q", limit, got, want)
		}
	}
}

package marks

import "testing"

func TestOnlyAStyleAroundAWholeValueIsTakenOff(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"`db-2`": "db-2", "*db-2*": "db-2", "**stop**": "stop", "_db-2_": "db-2", "*_`db-2`_*": "db-2",
		"```\n  a\nb\n```": "  a\nb", "`*a*`": "*a*", "``a`b``": "a`b",
		"host: `db-2`\nport=*80*": "host: db-2\nport=80",
	} {
		if got := Bare(text); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{"", "*", "***", "*****", "db-*", "x_y_z", "__init__", "*a* and *b*", "* * * * *", "*/5 * * * *", "~old~", "a: *b*\nand more", "urn:*a*"} {
		if got := Bare(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

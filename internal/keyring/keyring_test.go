package keyring

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

var token = []byte("a personal token")

func parse(t *testing.T, list string) *Keyring {
	t.Helper()
	ring, err := Parse(list)
	if err != nil {
		t.Fatal(err)
	}
	return ring
}

func wantOpens(t *testing.T, ring *Keyring, sealed []byte) {
	t.Helper()
	if got, err := ring.Open(sealed, "dana"); err != nil || !bytes.Equal(got, token) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSealedValueOpensOnlyWholeAndForItsOwner(t *testing.T) {
	ring := parse(t, Generate())
	sealed := ring.Seal(token, "dana")
	wantOpens(t, ring, sealed)
	if bytes.Contains(sealed, token) || bytes.Equal(sealed, ring.Seal(token, "dana")) {
		t.Error("the sealed value gives its content away")
	}
	if _, err := ring.Open(sealed, "finn"); !errors.Is(err, ErrUnreadable) {
		t.Errorf("another owner: %v", err)
	}
	for i := range sealed {
		altered := bytes.Clone(sealed)
		altered[i] ^= 0x80
		for _, broken := range [][]byte{altered, sealed[:i]} {
			if _, err := ring.Open(broken, "dana"); !errors.Is(err, ErrUnreadable) {
				t.Errorf("broken at byte %d: %v", i, err)
			}
		}
	}
}

func TestRotation(t *testing.T) {
	old, fresh := Generate(), Generate()
	sealed := parse(t, old).Seal(token, "dana")
	both := parse(t, " new:"+fresh+" , old:"+old+",\n")
	wantOpens(t, both, sealed)
	resealed := both.Seal(token, "dana")
	if both.Current(sealed) || !both.Current(resealed) {
		t.Error("Current does not tell the keys apart")
	}
	wantOpens(t, parse(t, fresh), resealed)
	if _, err := parse(t, fresh).Open(sealed, "dana"); !errors.Is(err, ErrUnreadable) {
		t.Errorf("a dropped key: %v", err)
	}
}

func TestValuesFromBeforeTheFirstKeyStillOpen(t *testing.T) {
	none, keyed := parse(t, ""), parse(t, Generate())
	plain := none.Seal(token, "dana")
	wantOpens(t, none, plain)
	wantOpens(t, keyed, plain)
	if none.Encrypts() || keyed.Current(plain) {
		t.Error("a value in the clear counts as encrypted")
	}
}

func TestBadKeyIsNamedByPositionOnly(t *testing.T) {
	for _, bad := range []string{"not base64!", "c2hvcnQ="} {
		_, err := Parse(Generate() + "," + bad)
		if err == nil || !strings.Contains(err.Error(), "key 2") || strings.Contains(err.Error(), bad) {
			t.Errorf("%q: got %v", bad, err)
		}
	}
}

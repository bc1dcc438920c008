package handshake

import (
	"bufio"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/testkit/certtest"
)

// sealedAlert is a TLS 1.3 record with a fatal alert, which crypto/tls has no call to send. The server's key comes from its key log.
func sealedAlert(keyLog string, sequence, alert byte) []byte {
	_, line, _ := strings.Cut(keyLog, "SERVER_TRAFFIC_SECRET_0")
	secret, _ := hex.DecodeString(strings.Fields(line)[1])
	key, _ := hkdf.Expand(sha256.New, secret, "\x00\x10\x09tls13 key\x00", 16)
	nonce, _ := hkdf.Expand(sha256.New, secret, "\x00\x0c\x08tls13 iv\x00", 12)
	nonce[11] ^= sequence
	block, _ := aes.NewCipher(key)
	gcm, _ := cipher.NewGCM(block)
	const header = "\x17\x03\x03\x00\x13"
	return gcm.Seal([]byte(header), nonce, []byte{2, alert, 21}, []byte(header))
}

func TestAnAlertProvesNothingOnceTheServerHasSpoken(t *testing.T) {
	t.Parallel()
	const badCertificate, internalError = 42, 80
	for name, c := range map[string]struct {
		// before is what the server says to a first request.
		before string
		alert  byte
		unread bool
	}{
		"a handshake's alert":   {"", badCertificate, true},
		"another alert":         {"", internalError, false},
		"on a used connection":  {"HTTP/1.1 204 No Content\r\n\r\n", badCertificate, false},
		"after an answer began": {"HTTP/1.1 100 Continue\r\n\r\n", badCertificate, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			defer listener.Close()
			var keyLog strings.Builder
			settings := certtest.New(t).Server(time.Hour)
			settings.ClientAuth, settings.SessionTicketsDisabled, settings.KeyLogWriter = tls.NoClientCert, true, &keyLog
			reused := strings.Contains(c.before, "204")
			go func() {
				raw, err := listener.Accept()
				if err != nil {
					return
				}
				defer raw.Close()
				conn, records := tls.Server(raw, settings), byte(0)
				requests := bufio.NewReader(conn)
				if _, err = http.ReadRequest(requests); err != nil {
					return
				}
				if c.before != "" {
					_, _ = io.WriteString(conn, c.before)
					records++
				}
				if reused {
					_, _ = http.ReadRequest(requests)
				}
				_, _ = raw.Write(sealedAlert(keyLog.String(), records, c.alert))
			}()
			transport := Watch(&http.Transport{DialContext: new(net.Dialer).DialContext, TLSClientConfig: &tls.Config{RootCAs: settings.ClientCAs}})
			post := func() error {
				request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://"+listener.Addr().String(), nil)
				response, err := transport.RoundTrip(request)
				if err == nil {
					err = response.Body.Close()
				}
				return err
			}
			if err = post(); reused && err == nil {
				err = post()
			}
			if err != nil && strings.Contains(err.Error(), "bad record MAC") {
				t.Skip("the connection does not use AES-128, as on a processor with no instructions for it")
			}
			if errors.Is(err, ErrUnread) != c.unread || err == nil || !strings.Contains(err.Error(), tls.AlertError(c.alert).Error()) {
				t.Errorf("got %v", err)
			}
		})
	}
}

package present

import (
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

func TestCredentialsAreLeftOutUnlessShowNamesThem(t *testing.T) {
	t.Parallel()
	const account = `{"id":1,"password":"s3cret","smtp":{"host":"h","apiKey":"k3y"},"credentials":{"username":"kim","x":"c0de"}}`
	for _, c := range []struct{ response, body, data string }{
		{"", account, `{"credentials":{"username":"kim"},"id":1,"smtp":{"host":"h"}}`},
		{"show: [id, smtp]", account, `{"id":1,"smtp":{"host":"h"}}`},
		{"show: [password, smtp, smtp.apiKey]", account, `{"password":"s3cret","smtp":{"apiKey":"k3y","host":"h"}}`},
		{"show: [credentials]", `{"data":[` + account + `]}`, `[{"credentials":{"username":"kim","x":"c0de"}}]`},
		{`items: "${{ body.credentials }}"`, account, `{"credentials":{"username":"kim"},"id":1,"smtp":{"host":"h"}}`},
		{"", `{"api_keys":[{"id":1,"name":"ci","key":"k3y"}],"token":{"id":"c0de"},"backup_codes":["c0de"]}`, `{"api_keys":[{"id":1,"name":"ci"}]}`},
		{"", `[{"name":"DB_PASSWORD","value":"s3cret"},{"name":"PORT","value":"80"}]`, `[{"name":"DB_PASSWORD"},{"name":"PORT","value":"80"}]`},
	} {
		got := project(t, c.response, c.body, false)
		if data := jsonvalue.Text(got.Data); data != c.data {
			t.Errorf("%s of %s:\n got %s\nwant %s", c.response, c.body, data, c.data)
		}
		for _, secret := range []string{"s3cret", "k3y", "c0de"} {
			wantIn(t, got.Text, strings.Contains(c.data, secret), secret)
		}
	}
}

func TestWhichNamesAreCredentials(t *testing.T) {
	t.Parallel()
	for want, fields := range map[bool]string{
		false: `password:"v" Passwort:"v" password_hash:"v" api_key:"v" APIKey:"v" apikey:"v" X-API-KEY:"v" api_key_v2:"v" client_secret:"v" SecretString:"v"
			token:"v" accessToken:"v" refresh_token:"v" page_access_token:"v" SecretAccessKey:"v" private_key_pem:"v" Authorization:"v" Set-Cookie:"v"
			pin:1234 db_pass:"v" totp_secret:"v" connection_string:"v" jwt:"v" tokens:["v"] password2:"v"`,
		true: `token_count:12 input_tokens:12 next_page_token:"v" nextPageToken:"v" token_type:"v" password_changed_at:"v" has_password:true secret:false
			key:"v" project_key:"v" public_key:"v" idempotency_key:"v" access_key_id:"v" secret_name:"v" secretary:"v" author:"v" spin:"v" pass:12
			price_per_token:0.5 authorization:{"amount":5} token_usage:{"input":5}`,
	} {
		for field := range strings.FieldsSeq(fields) {
			name, value, _ := strings.Cut(field, ":")
			got := project(t, "", `{"id":1,"`+name+`":`+value+`}`, false)
			if inData, inText := strings.Contains(jsonvalue.Text(got.Data), name), strings.Contains(got.Text, "\n"); inData != want || inText != want {
				t.Errorf("%s: in the data %t, in the text %t, want %t", name, inData, inText, want)
			}
		}
	}
}

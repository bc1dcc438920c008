package request

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/retry"
)

func token(value string, seconds int) http.HandlerFunc {
	return reply(200, fmt.Sprintf(`{"access_token":%q,"token_type":"bearer","expires_in":%d}`, value, seconds))
}

func oauth(issuer *server) string {
	return "auth: {type: oauth2, token_url: '" + issuer.URL + "', client_id: bot, client_secret_env: KEY, scopes: [orders]}\n"
}

func presented(r *http.Request) string {
	return r.Header.Get("Authorization") + r.Header.Get("X-Key") + r.URL.RawQuery
}

func TestCredentialsAreAttachedAndNeverComeBack(t *testing.T) {
	t.Parallel()
	issuer := serve(t, token("s3cret-issued", 3600))
	for auth, want := range map[string]string{
		"auth: {type: bearer, token_env: KEY}":                                                      "Bearer " + secret,
		"auth: {type: header, name: X-Key, token_env: KEY}":                                         secret,
		"auth: {type: header, name: X-Key, scheme: Key, token_env: KEY}":                            "Key " + secret,
		"auth: {type: query, name: key, token_env: KEY}":                                            "key=s3cret%2Fkey%2Bvalue",
		"auth: {type: basic, username: bot, password_env: KEY}":                                     "Basic Ym90OnMzY3JldC9rZXkrdmFsdWU=",
		"auth: {type: user, scheme: token}":                                                         "token s3cret-personal",
		strings.Replace(oauth(issuer), "oauth2", "oauth2_user, authorize_url: '"+issuer.URL+"'", 1): "Bearer s3cret-personal",
		oauth(issuer): "Bearer s3cret-issued",
	} {
		echo := func(status int) http.HandlerFunc {
			return func(w http.ResponseWriter, r *http.Request) {
				// Some encoders escape every slash.
				body := strings.ReplaceAll(fmt.Sprintf(`{"message":%q}`, presented(r)), "/", `\/`)
				reply(status, body, "X-Echo", presented(r), "Set-Cookie", "session=s3cret-cookie")(w, r)
			}
		}
		api := serve(t, echo(200), echo(400))
		c := compile(t, api.URL, auth, write+"response: {error: '${{ body.message }}'}")
		call := newCall(t, c, "{}")
		call.Token = "s3cret-personal"
		leaky := transportFunc(func(r *http.Request) (*http.Response, error) {
			if "http://"+r.URL.Host == issuer.URL {
				return issuer.Client().Transport.RoundTrip(r)
			}
			return nil, &url.Error{Op: presented(r), URL: r.URL.String(), Err: http.ErrAbortHandler}
		})
		done, refused := newClient(t, c).Send(t.Context(), call), newClient(t, c).Send(t.Context(), call)
		broken := NewClient(c, leaky, retry.System).Send(t.Context(), call)

		equal(t, auth, presented(api.requests()[0].Request), want)
		for _, echoed := range []string{jsonvalue.Text(done.Body), done.Headers["x-echo"], refused.Problem.String(), broken.Cause.Error()} {
			if !strings.Contains(echoed, "[redacted]") {
				t.Errorf("%s: nothing was removed from %q", auth, echoed)
			}
		}
		if all := fmt.Sprintf("%+v", []any{call.Request, done, refused, broken}); strings.Contains(all, "s3cret") || strings.Contains(all, "Ym90On") {
			t.Errorf("%s: a credential is in %s", auth, all)
		}
	}
}

func TestRefusalDoesNotQuoteASensitiveArgument(t *testing.T) {
	t.Parallel()
	api := serve(t, reply(400, `{"message":"hunter22 is too weak"}`))
	c := compile(t, api.URL, "", "input: {type: object, properties: {a: {type: string}}}\nsensitive: [a]\nresponse: {error: '${{ body.message }}'}\n"+write)
	wantProblem(t, newClient(t, c).Send(t.Context(), newCall(t, c, `{"a":"hunter22"}`)), ": [redacted] is too weak")
}

func TestOAuthTokenIsSharedUntilItExpires(t *testing.T) {
	t.Parallel()
	issuer, api := serve(t, token("expiring", 1), token("lasting", 3600)), serve(t, ok)
	c := compile(t, api.URL, oauth(issuer), read)
	client, call := newClient(t, c), newCall(t, c, "{}")
	client.Send(t.Context(), call)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { equal(t, "outcome", client.Send(t.Context(), call).Outcome, Done) })
	}
	group.Wait()
	equal(t, "fetches", len(issuer.requests()), 2)
	equal(t, "grant", issuer.requests()[0].body, "grant_type=client_credentials&scope=orders")
	equal(t, "token", presented(api.requests()[8].Request), "Bearer lasting")
}

func TestOAuth401(t *testing.T) {
	t.Parallel()
	for tool, requests := range map[string]int{read: 2, write: 1} {
		issuer, api := serve(t, token("revoked", 3600), token("renewed", 3600)), serve(t, reply(401, ""))
		c := compile(t, api.URL, oauth(issuer)+oneAttempt, tool)
		client, call := newClient(t, c), newCall(t, c, "{}")
		equal(t, "outcome", client.Send(t.Context(), call).Outcome, Refused)
		equal(t, "requests", len(api.requests()), requests)
		client.Send(t.Context(), call)
		equal(t, "second token", presented(api.requests()[1].Request), "Bearer renewed")
	}
}

func TestFailedTokenFetchIsNotSent(t *testing.T) {
	t.Parallel()
	elsewhere := serve(t, token("stolen", 3600))
	for _, answer := range []http.HandlerFunc{
		reply(401, `{"error":"invalid_client","error_description":"`+secret+`"}`), hangUp, reply(307, "", "Location", elsewhere.URL),
	} {
		api := serve(t, ok)
		result := api.send(t, oauth(serve(t, answer)), write)
		equal(t, "outcome", result.Outcome, NotSent)
		equal(t, "requests", len(api.requests())+len(elsewhere.requests()), 0)
		equal(t, "secret in the cause", strings.Contains(result.Cause.Error(), "s3cret"), false)
	}
}

func TestAWriteGetsANewTokenIfTheHeldOneHasNoExpiry(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		tool             string
		seconds, fetches int
	}{{write, 0, 2}, {write, 3600, 1}, {read, 0, 1}} {
		issuer := serve(t, token("issued", c.seconds))
		compiled := compile(t, serve(t, ok).URL, strings.Replace(oauth(issuer), "}", ", params: {audience: a&b}}", 1), c.tool)
		client := newClient(t, compiled)
		for range 2 {
			wantProblem(t, client.Send(t.Context(), newCall(t, compiled, "{}")), "")
		}
		equal(t, "fetches", len(issuer.requests()), c.fetches)
		equal(t, "grant", issuer.requests()[0].body, "audience=a%26b&grant_type=client_credentials&scope=orders")
	}
}

package config

import (
	"fmt"
	"strings"
	"testing"
)

// mistake is YAML with ‸ before each place where a problem is expected, and a part of each message.
type mistake struct {
	text     string
	messages []string
}

func reports(text string, messages ...string) mistake { return mistake{text, messages} }

func checkMistakes(t *testing.T, prefix string, mistakes map[string]mistake) {
	t.Helper()
	for name, m := range mistakes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantProblems(t, prefix+m.text+"\n", testOptions, m.messages...)
		})
	}
}

func TestMistakesInYAML(t *testing.T) {
	t.Parallel()
	checkMistakes(t, base+"  t:\n    request: *post\n", map[string]mistake{
		"tab":                  reports("‸\ttitle: x", "tab"),
		"indentation":          reports("    title: x\n   ‸hints: [a]", "does not line up"),
		"duplicate key":        reports("    title: a\n    ‸title: b", `"title" is already set on line 33`),
		"second document":      reports("‸---\nversion: 1", "second YAML document"),
		"# before ${{":         reports("    approval:\n      summary: Order ‸#${{ args.id }}", "put the whole value in quotes"),
		"# first":              reports("    approval:\n      summary: ‸#${{ args.id }}", "comment"),
		"# within ${{":         reports("    approval:\n      summary: ${{ map([1], ‸# + 1) }}", "comment"),
		"flow mapping":         reports("    approval: {ttl: 1h, summary: ‸${{ user.name }}}", "must be in quotes"),
		"flow, second line":    reports("    approval: {ttl: 1h,\n      summary: ‸${{ user.name }}}", "must be in quotes"),
		"conditional":          reports("    approval:\n      summary: ${{ true ? 1 ‸: 2 }}", "put the whole value in quotes"),
		"conditional in list":  reports("    hints:\n      - ‸${{ true ? 1 : 2 }}", "put the whole value in quotes"),
		"no dollar":            reports("    title: {‸{ args.id }}", "with the $"),
		"unknown anchor":       reports("    input: ‸*nope\n    title: x", "unknown anchor"),
		"alias within itself":  reports("    hints: &a [‸*a]", "inside the value"),
		"tag":                  reports("    title: ‸!env TITLE", "tag !env"),
		"open quote":           reports("    ‸title: \"x\n    hints: [a]", "never closed"),
		"open bracket":         reports("    ‸hints: [a\n    title: x", "not closed"),
		"another encoding":     reports("    title: caf‸\xe9 noir", "not in UTF-8"),
		"merge of a scalar":    reports("    <<: ‸x", "must be a mapping"),
		"text that is a key":   reports("    hints:\n      - ‸note: hello", "put it in quotes"),
		"columns count glyphs": reports("    approval:\n      summary: استرجاع ${{ ‸nope }}", "nope"),
		"in a folded block":    reports("    approval:\n      summary: >\n        first\n        then ${{ ‸nope }}", "nope"),
		"after quotes":         reports("    approval:\n      summary: &s 'it''s \"${{ ‸nope }}\"'", "nope"),
	})
}

func TestMistakesInTools(t *testing.T) {
	t.Parallel()
	checkMistakes(t, base, map[string]mistake{
		"name":              reports("  ‸Get-It: {request: *get}", "cannot be the name of a tool"),
		"no request":        reports("  ‸t: {title: x}", "needs request"),
		"misspelt key":      reports("  t: {‸inptu: *input, request: {<<: *get, path: '/${{ args.id }}'}}", `did you mean "input"`),
		"foreign key":       reports("  t: {‸parameters: *input, request: {<<: *get, path: '/${{ args.id }}'}}", `unknown key "parameters"`),
		"schema":            reports("  t: {request: *get, input: {properties: {id: {‸type: strng}}}}", "string"),
		"schema of a list":  reports("  t: {request: *get, input: {type: ‸array}}", "must be object"),
		"API":               reports("  t: {request: {<<: *get, api: ‸shpo}}", `did you mean "shop"`),
		"method":            reports("  t: {request: {<<: *get, method: ‸FETCH}, approval: {ttl: 1h}}", "method must be"),
		"relative path":     reports("  t: {request: {<<: *get, path: ‸x}}", "start with /"),
		"query in path":     reports("  t: {request: {<<: *get, path: '/${{ user.id ?? 1 }}‸?a=1'}}", "under query"),
		"fragment in path":  reports("  t: {request: {<<: *get, path: '/x‸#y'}}", "cannot hold '#'"),
		"dot segment":       reports("  t: {request: {<<: *get, path: /x/‸%2e./y}}", ".. segment"),
		"OpenAPI parameter": reports("  t: {request: {<<: *get, path: '/x/‸{id}'}}", "args.NAME"),
		"headers": reports("  t: {request: {<<: *get, headers: {‸authorization: a, ‸Cookie: b, ‸x-shop-key: c, ‸Host: d, ‸TE: e, ‸a b: f, A: g, ‸a: h}}}",
			"credential", "credential", "credential", "connection", "connection", "not a valid", "twice"),
		"line break in header": reports(`  t: {request: {<<: *get, headers: {A: ‸"a\nb"}}}`, "line break"),
		"idempotency header":   reports("  t: {request: {<<: *post, idempotency_header: ‸Authorization}}", "credential"),
		"query credential":     reports("  t: {request: {<<: *get, api: keyed, query: {‸key: a}}}", "credential"),
		"comma in a value":     reports("  t: {request: {<<: *post, body: {gap: , note: Hello, ‸world}}}", "a comma ends a value"),
		"one word for a map":   reports("  t: {request: *get, paginate: ‸link}", "as in {type: link}"),
		"no cursor":            reports("  t: {request: *get, ‸paginate: {type: cursor}}", "body.next_cursor"),
		"default":              reports("  t: {request: *get, input: {properties: {n: {type: integer, maximum: 5, ‸default: 6}}}}", "the default must be a whole number"),
		"body and form":        reports("  t: {request: {<<: *post, body: {}, ‸form: {}}}", "together with body"),
		"body on GET":          reports("  t: {request: {<<: *get, ‸body: {}}}", "with a GET"),
		"env in a tool":        reports("  t: {request: {<<: *post, body: '${{ ‸env.TOKEN }}'}}", "env"),
		"read by DELETE":       reports("  t: {effect: ‸read, request: {<<: *get, method: DELETE}}", "skip approval"),
		"write keys on a read": reports("  t: {request: *get, ‸approval: {}, ‸settle: {}, ‸follow: {}}", "only for a write", "only for a write", "only for a write"),
		"read keys on a write": reports("  t: {request: *post, ‸paginate: {type: link}, ‸next: {}}", "only for a read", "only for a read"),
		"pagination":           reports("  t: {request: *get, ‸paginate: {type: cursor, ‸start: 1}}", "needs cursor", "does not go with"),
		"sensitive":            reports("  t: {request: *post, input: *input, sensitive: [‸amont]}", `did you mean "amount"`),
		"empty allow":          reports("  t: {request: *get, allow: {‸roles: []}}", "is empty"),
		"allow":                reports("  t: {request: *get, allow: {roles: [‸pairs], ‸external: true}}", `did you mean "pair"`, "unknown key"),
		"duration":             reports("  t: {request: *post, approval: {ttl: ‸2w}}", "such as 90s"),
		"deny with more":       reports("  t: {request: *post, approval: {rules: [{when: true, deny: No., ‸quorum: 2}]}}", "beside deny"),
		"deny with no when":    reports("  t: {request: *post, approval: {rules: [‸{deny: No.}]}}", "needs when"),
		"deny with no text":    reports("  t: {request: *post, approval: {rules: [{when: true, ‸deny: true}]}}", "the text"),
		"stage zero":           reports("  t: {request: *post, approval: {rules: [{stage: ‸0, approvers: pair}]}}", "1 or more"),
		"people, a number":     reports("  t: {request: *post, approval: {rules: [{people: ‸7}]}}", "must give an identity"),
		"escalate to nobody":   reports("  t: {request: *post, approval: {rules: [{approvers: pair, ‸escalate: {after: 1h}}]}}", "needs to"),
		"remind never":         reports("  t: {request: *post, approval: {rules: [{approvers: pair, remind: ‸0s}]}}", "longer than zero"),
		"override by nobody":   reports("  t: {request: *post, approval: {override: {roles: ‸night}}}", "no role"),
		"bare condition":       reports("  t: {request: *post, approval: {rules: [{when: ‸1 > 0, approvers: pair}]}}", "inside one"),
		"text condition":       reports("  t: {request: *post, approval: {rules: [{when: ‸'${{ 1 }} > 0', approvers: pair}]}}", "inside one"),
		"rule without a dash":  reports("  t: {request: *post, approval: {rules: ‸{approvers: pair}}}", "must be a list"),
		"rule for nobody":      reports("  t: {request: *post, approval: {rules: [‸{quorum: 2}]}}", "needs approvers"),
		"unknown role":         reports("  t: {request: *post, approval: {rules: [{approvers: ‸nobody, quorum: 9}]}}", "no role"),
		"quorum":               reports("  t: {request: *post, approval: {rules: [{approvers: pair, quorum: ‸3}, {approvers: crowd, quorum: 99}]}}", "at most 2"),
		"linked people":        reports("  t: {request: *post, approval: {rules: [{approvers: linked, quorum: ‸2}]}}", "at most 1"),
		"approvers elsewhere":  reports("  t: {request: *post, approval: {rules: [{approvers: ‸pair, channel: slack:channel:C}]}}", "at most 0 can vote on slack"),
		"two platforms": reports("  t: {request: *post, approval: {rules: [{approvers: linked, channel: slack:channel:C}, {approvers: linked, channel: ‸discord:channel:1}]}}",
			"one platform"),
		"settle by a write": reports("  t: {request: *post, settle: {tool: ‸write, succeeded: true}}", "not a read"),
		"settle by a menu":  reports("  m: {request: *get, needs: {o: {use: order}}}\n  t: {request: *post, settle: {tool: ‸m, succeeded: true}}", "offers a menu"),
		"settle's args":     reports("  t: {request: *post, ‸settle: {tool: list, succeeded: true}}", "requires email"),
		"all at once": reports("  t: {‸titel: x, input: {properties: {id: {‸minLength: -1}}}, request: {<<: *post, api: ‸none, body: '${{ ‸nope }}'}}",
			"title", "minLength", "no API", "nope"),
	})
}

func TestMistakesInLookups(t *testing.T) {
	t.Parallel()
	checkMistakes(t, base+"  t:\n    input: *input\n    request: *post\n    needs:\n      ", map[string]mistake{
		"neither tool nor use": reports("‸a: {ttl: 1s}", "needs tool or use"),
		"unknown tool":         reports("a: {tool: ‸lst, args: {x: 1}}", `did you mean "list"`),
		"unknown lookup":       reports("a: {use: ‸ordr}\n    approval: {summary: '${{ needs.a.id }}'}", `did you mean "order"`),
		"a write":              reports("a: {tool: ‸write}", "not a read"),
		"unmapped input":       reports("‸a: {tool: list}", "requires email"),
		"undeclared argument":  reports("a: {tool: list, args: {‸emial: x}}", `did you mean "email"`),
		"refused constant":     reports("a: {use: order, args: {size: ‸big}}", "would refuse"),
		"removed argument":     reports("‸a: {use: order, args: {email: null}}", "requires email"),
		"undeclared fill":      reports("a: {tool: ping, fills: {‸other: 1}}", `no property "other"`),
		"conflicting fills":    reports("a: {tool: ping, fills: {id: 1}}\n      b: {tool: ping, fills: {‸id: 2}}", "already filled by the lookup a"),
		"item with no menu":    reports("a: {tool: ping, fills: {id: '${{ ‸item.id }}'}}", "item"),
		"match on a fill":      reports("a: {use: order, fills: {id: 1}, choose: {match: '${{ item.id == ‸args.id }}'}}", "fills id"),
		"args from a fill":     reports("a: {tool: list, args: {email: '${{ ‸args.id }}'}, fills: {id: 1}}", "fills id"),
		"its own result":       reports("a: {tool: ping, fills: {id: '${{ ‸needs.a.id }}'}}", "its own result"),
		"cycle of siblings": reports("‸a: {tool: list, args: {email: '${{ args.id }}'}}\n      b: {tool: list, args: {email: '${{ needs.a }}'}, fills: {id: 1}}",
			"a → b → a"),
		"cycle of tools": reports("a: {tool: u}\n  u: {request: *get, needs: {a: {tool: v}}}\n  v: {request: *get, needs: {a: {tool: ‸u}}}", "u → v → u"),
		"argument that the tool fills": reports("a: {tool: u, args: {‸id: 1}}\n  u: {request: *get, input: *input, needs: {b: {tool: ping, fills: {id: 1}}}}",
			"own lookup b fills it"),
		"overridden identity":  reports("a: {use: order, ‸tool: ping, choose: {‸id: '${{ item.x }}'}}", "share one pick", "share one pick"),
		"removed menu":         reports("a: {use: order, ‸choose: null}", "share one pick"),
		"incomplete menu":      reports("a: {tool: ping, ‸choose: {items: ‸body.x, id: '${{ item.id }}'}}", "needs label", "must be an expression"),
		"search":               reports("a: {use: order, choose: {search: ‸words}}", `no property "words"`),
		"remember and refresh": reports("a: {tool: ping, ‸remember: 1m, refresh_on: [‸200]}", "needs choose", "400 to 499"),
		"next, unknown lookup": reports("a: {use: order}\n  u: {request: *get, next: {tool: t, lookup: ‸b}}", "has no lookup"),
		"next, no menu":        reports("a: {tool: u}\n  u: {request: *get, next: {tool: t, lookup: ‸a}}", "no choose"),
	})
}

func TestMistakesInSettings(t *testing.T) {
	t.Parallel()
	checkMistakes(t, "", map[string]mistake{
		"empty":         reports("‸", "needs version: 1"),
		"not a mapping": reports("‸hello", "must be a mapping"),
		"later version": reports("version: ‸2\nlimits: 3", "must be 1"),
	})
	checkMistakes(t, "version: 1\n", map[string]mistake{
		"time zone": reports("assistant: {timezone: ‸Berlin}", "Europe/Berlin"),
		"limit":     reports("limits: {tool_calls: ‸-1}", "0 or more"),
		"references": reports("roles: {r: [‸dana, ‸slakc:user:U, ‸Slack:user:U, discord:‸group:1, slack:‸channel:C, slack:user:‸@dana, lark:user:1]}",
			"PLATFORM:KIND:ID", `"slack"`, `"slack"`, "user or role", "user or group", "not an id"),
		"shared identity":    reports("people: {a: [slack:user:U], b: [‸slack:user:U]}", "already belongs to a"),
		"agent":              reports("agents: {‸a: {token_env: TOKEN}, b: {token_env: OTHER, acts_for: ‸c}}", "acts_for or approvers", "no person"),
		"shared token":       reports("people: {p: []}\nagents: {a: &a {token_env: TOKEN, acts_for: p}, ‸b: *a}", "same token"),
		"model":              reports("models: {routing: {provider: ‸olama, model: m}, ‸presentation: {provider: ollama, ‸api: chat}}", `"ollama"`, "needs model", "only for"),
		"model's usual key":  reports("models: {routing: {provider: ‸mistral, model: m}}", "MISTRAL_API_KEY is not set"),
		"unset variable":     reports("apis: {a: {base_url: '${{ ‸env.NONE }}/v1', auth: {type: bearer, token_env: ‸NO_TOKEN}}}", "NONE is not set", "NO_TOKEN is not set"),
		"plain HTTP":         reports("apis: {a: {base_url: ‸http://example.com}, b: {base_url: http://example.com, allow_http: true}, c: {base_url: 'http://[::1]'}}", "allow_http"),
		"addresses":          reports("apis: {a: {base_url: ‸example.com}, b: {base_url: ‸'https://u:p@x'}, c: {base_url: ‸'https://x?a=1'}}", "whole address", "user", "query"),
		"secret in the file": reports("apis: {a: {base_url: https://x, auth: {type: bearer, ‸token: '${{ env.TOKEN }}'}}}", "token_env"),
		"secret by env":      reports("apis: {a: {base_url: https://x, auth: {type: bearer, token_env: ‸'${{ env.TOKEN }}'}}}", "bare name"),
		"secret as setting":  reports("apis: {a: {base_url: 'https://x/${{ ‸env.TOKEN }}', auth: {type: bearer, token_env: TOKEN}}}", "holds a secret"),
		"auth keys":          reports("apis: {a: {base_url: https://x, auth: {type: user, ‸token_env: TOKEN}}, b: {base_url: https://x, ‸auth: {type: bearer}}}", "does not go with", "token_env or token_file"),
		"policy":             reports("apis: {a: {base_url: https://x, timeout: ‸0s, max_response: ‸1XB, retry: {writes: ‸maybe}}}", "longer than zero", "size", "true or false"),
		"named lookup, once": reports("apis: {a: {base_url: https://x}}\nlookups: {l: {tool: r, ttl: ‸soon}}\ntools:\n"+
			"  r: {request: &r {api: a, method: GET, path: /}}\n  s: {request: *r, needs: {l: {use: l}}}\n  t: {request: *r, needs: {l: {use: l}}}", "duration"),
		"named lookup, for each use": reports("apis: {a: {base_url: https://x}}\nlookups: {l: {tool: r, fills: {‸id: 1}}}\ntools:\n"+
			"  r: {request: &r {api: a, method: GET, path: /}}\n  s: {request: *r, needs: {l: {use: l}}}", "(where s uses the lookup l)"),
	})
}

func TestUndeclaredReferences(t *testing.T) {
	t.Parallel()
	_, err := Parse("bot.yaml", []byte(base+`  t:
    input: *input
    needs: {order: {use: order}}
    request:
      <<: *post
      body:
        a: ${{ args.amont }}
        b: ${{ needs.ordr.id }}
        c: ${{ 1 + }}
`), testOptions)
	got := problemsOf(t, err)
	if len(got) != 3 || !strings.Contains(got[0].Message, `"amount"`) || !strings.Contains(got[1].Message, `"order"`) {
		t.Fatal(err)
	}
	for i, problem := range got {
		if problem.Line != 37+i || problem.Column < 16 || !strings.Contains(err.Error(), fmt.Sprintf("bot.yaml:%d:%d: ", problem.Line, problem.Column)) {
			t.Errorf("%v is not within its expression", problem)
		}
	}
}

func TestWarnings(t *testing.T) {
	t.Parallel()
	c := mustParse(t, `version: 1
apis: {a: {base_url: https://x, retry: {writes: true}}}
tools:
  t:
    request: {api: a, method: POST, path: /, headers: {X-API-Key: k}, body: {n: 1_000}}
    response: {present: explained, private: [card.number]}
`, testOptions)
	want := []string{"never retried", "move it to the API's auth", "taken as text", "no model", "not paths"}
	if len(c.Warnings) != len(want) {
		t.Fatal(c.Warnings)
	}
	for i, warning := range c.Warnings {
		if !strings.Contains(warning.Message, want[i]) {
			t.Errorf("warning %d = %v, want %q", i, warning, want[i])
		}
	}
}

func TestRefusalsPastTheLimits(t *testing.T) {
	t.Parallel()
	repeat := func(count int, format string) string {
		var out strings.Builder
		for i := range count {
			fmt.Fprintf(&out, format, i+1, i)
		}
		return out.String()
	}
	chain := func(count int) string {
		return base + "  t0: {request: *get}\n" + repeat(count, "  t%d: {request: *get, needs: {a: {tool: t%d}}}\n")
	}
	mustParse(t, chain(maxLookupDepth), testOptions)
	for name, m := range map[string]mistake{
		"size":             reports(strings.Repeat("#", maxBytes+1), "larger than 16 MB"),
		"tools":            reports("version: 1\ntools:\n"+repeat(maxTools+1, "  t%d: %d\n"), "the most is 10000"),
		"depth":            reports("x-a: "+strings.Repeat("[", 101)+strings.Repeat("]", 101), "more than 100 deep"),
		"great depth":      reports("x-a: "+strings.Repeat("[", 1e6), "more than 100 deep"),
		"depth by aliases": reports("x-0: &a0 1\n"+repeat(200, "x-%[1]d: &a%[1]d [*a%[2]d]\n"), "more than 100 deep"),
		"alias bomb":       reports("x-0: &a0 1\n"+repeat(90, "x-%[1]d: &a%[1]d [*a%[2]d, *a%[2]d]\n"), "aliases expanded"),
		"lookup depth":     reports(chain(maxLookupDepth+5), "lookups nest more than 10 deep"),
	} {
		_, err := Parse("bot.yaml", []byte(m.text), testOptions)
		if got := problemsOf(t, err); len(got) != 1 || !strings.Contains(got[0].Message, m.messages[0]) {
			t.Errorf("%s: %.300v", name, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(base)
	f.Add(readText(f, "testdata/everything.yaml"))
	f.Fuzz(func(t *testing.T, text string) {
		// Restricting keeps generated input away from this machine's files.
		options := Options{Lenient: true, LookupEnv: testOptions.LookupEnv, Restrict: &Restrictions{
			Origins:   []string{"http://127.0.0.1:8080", "http://127.0.0.1:1", "https://depot.example.com", "https://mine.example.com"},
			Variables: []string{"URL", "TOKEN", "OTHER"},
		}}
		if _, err := Parse("testdata/none/bot.yaml", []byte(text), options); err != nil {
			for _, problem := range problemsOf(t, err) {
				if problem.Line < 1 || problem.Column < 1 || strings.Contains(problem.Message, "s3cret") {
					t.Error(problem)
				}
			}
		}
	})
}

// Whatever is wrong with one value, the compiler must say so and not fail on what depends on it.
func TestAnyValueCanBeWrong(t *testing.T) {
	t.Parallel()
	lines := strings.Split(readText(t, "testdata/everything.yaml"), "\n")
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	for i, line := range lines {
		key, _, found := strings.Cut(line, ":")
		if !found {
			continue
		}
		end := i + 1
		for end < len(lines) && (lines[end] == "" || indent(lines[end]) > indent(line)) {
			end++
		}
		for _, value := range []string{"", "x", "[[]]", "{a: }", "!bad x", "${{ ( }}", "${{ env.NONE }}"} {
			text := strings.Join(lines[:i], "\n") + "\n" + key + ": " + value + "\n" + strings.Join(lines[end:], "\n")
			_, err := Parse("bot.yaml", []byte(text), Options{Lenient: true, LookupEnv: testOptions.LookupEnv})
			if value == "!bad x" || err != nil {
				problemsOf(t, err)
			}
		}
	}
}

func TestValuesThatYAMLOrTheFormatWouldMisreadAreWarnedOf(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]string{
		`"{{ args.id }}"`:           "taken as plain text",
		`${{ user.id }} ${args.id}`: "taken as plain text",
		`close issue #12`:           "start of a comment",
		`${{ {"a": user.id} }}`:     "",
		`close it # 12`:             "",
	} {
		if strings.Contains(value, ": ") {
			value = "'" + value + "'"
		}
		warnings := mustParse(t, base+"  t:\n    request:\n      <<: *post\n      body: "+value+"\n", testOptions).Warnings
		if got := fmt.Sprint(warnings); (len(warnings) == 0) != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: warnings %s, want %q", value, got, want)
		}
	}
}

func TestGuessedKeysOfAnAPIAreAnsweredWithTheRightOnes(t *testing.T) {
	t.Parallel()
	checkMistakes(t, "version: 1\napis:\n  a:\n    base_url: https://a.example\n    auth: ", map[string]mistake{
		"one word":      reports("‸none", "as in {type: none}"),
		"another name":  reports("{type: query, ‸param: k, token_env: TOKEN}", "query auth, which takes name, token_env or token_file"),
		"not a secret":  reports("{type: oauth2, token_url: 'https://a.example', ‸client_id_env: URL, client_secret_env: TOKEN}", "client_id: ${{ env.NAME }}"),
		"a role's name": reports("{type: none}\npeople: {dana: slack:user:U1}\nroles: {r: ‸dana}", "such as slack:user:U1"),
	})
}

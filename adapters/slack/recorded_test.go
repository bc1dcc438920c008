package slack

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

// sharedData returns a path among Slack's recordings and schemas, which are not part of this repository.
func sharedData(t *testing.T, name string) string {
	t.Helper()
	const root = "../../../shared/data/platforms/slack"
	if _, err := os.Stat(root); err != nil {
		t.Skip("Slack's recordings and schemas are not in ../shared")
	}
	return filepath.Join(root, name)
}

// recordings maps each payload that is an event to what it says. Every other is to be ignored.
var recordings = map[string]string{
	"actions-reactions/action":               "press U00FAKEUSER1 C00FAKECHAN1 1767326125.870439 cs:info",
	"actions-reactions/mention":              "message U00FAKEUSER1 C00FAKECHAN1 1767326125.870439 Test",
	"actions-reactions/radioButtonsAction":   "press U00FAKEUSER1 C00FAKECHAN1 1767326125.870439 cs:plan_selected all_text",
	"actions-reactions/staticSelectAction":   "press U00FAKEUSER1 C00FAKECHAN1 1767326125.870439 cs:quick_action greet",
	"app_mention":                            "message U222 C111 1678252212.229129 hey",
	"app_uninstalled":                        "check the token",
	"block_actions":                          "press W111 C111 cs:a private",
	"block_actions_message":                  "press U111 C111 cs:button",
	"channel-mention/mention":                "message U00FAKEUSER1 C00FAKECHAN1 1773327463.619929 Can you see the name of this channel: #C00FAKECHAN2?",
	"channel/channel_post_action":            "press U00FAKEUSER1 C00FAKECHAN1 1771287144.743569 cs:channel-post",
	"channel/mention":                        "message U00FAKEUSER1 C00FAKECHAN1 1771287144.743569 Hey",
	"connect_app_mention_enterprise":         "message W013QGS7BPF C04T3ACM40K 1.1 external",
	"connect_app_mention_no_user_team":       "message U03E94MK0 C04T3ACM40K 1.1 @U04T5KKKLUE external (doubtful)",
	"connect_app_mention_user_team":          "message U03E94MK0 C04T3ACM40K 1.1",
	"dm-direct/directDM":                     "message U0ADXQT6CRW D0ACX51K95H hello hello direct",
	"dm-direct/followUp":                     "message U0ADXQT6CRW D0ACX51K95H cool!! direct",
	"dm/dmMessage":                           "message U00FAKEUSER1 D0A5319PS02 Hey! direct",
	"dm/dmRequest":                           "message U00FAKEUSER1 C00FAKECHAN1 1767376988.871629 DM me overheard",
	"dm/mention":                             "message U00FAKEUSER1 C00FAKECHAN1 1767376988.871629 Hey",
	"events_api_app_mention":                 "message U222 C111 1610241741.000200",
	"events_api_message":                     "message U222 C111 1610241741.000200 Hi here!",
	"interactive_block_actions":              "press U12345678 cs:a " + strings.Repeat("a", 75),
	"member-joined/mention":                  "message U00FAKEUSER1 C00FAKECHAN1 1772518347.953719 test",
	"mention/followUp":                       "message U00FAKEUSER1 C00FAKECHAN1 1767224888.280449 Hi overheard",
	"mention/mention":                        "message U00FAKEUSER1 C00FAKECHAN1 1767224888.280449 Hey",
	"message_thread_broadcast":               "message U111 C111 1633663824.000500 Hi there! overheard",
	"modals-private-metadata/action":         "press U0A8WUV28QM C0A9D9RTBMF 1771116676.529969 cs:report",
	"modals-private-metadata/mention":        "message U0A8WUV28QM C0A9D9RTBMF 1771116676.529969 test",
	"modals-private-metadata/viewSubmission": "submit U0A8WUV28QM cs:report_form map[severity:high steps:test title:tes]",
	"modals/action":                          "press U00FAKEUSER2 C00FAKECHAN2 1769220155.940449 cs:feedback",
	"modals/ephemeralAction":                 "press U00FAKEUSER2 C00FAKECHAN3 1771126602.612659 cs:ephemeral_modal private",
	"modals/ephemeralViewSubmission":         "submit U00FAKEUSER2 cs:ephemeral_modal_form map[response:Hello!]",
	"modals/mention":                         "message U00FAKEUSER2 C00FAKECHAN2 1769220155.940449 Hello",
	"modals/viewSubmission":                  "submit U00FAKEUSER2 cs:feedback_form map[category:feature email:user@example.com message:Hello!]",
	"native-table/action":                    "press U00FAKEUSER1 C00FAKECHAN1 1772914709.229499 cs:show-table",
	"native-table/mention":                   "message U00FAKEUSER1 C00FAKECHAN1 1772914709.229499 Hey",
	"slash-commands/slashCommand":            "command U00FAKEUSER2 C00FAKECHAN3",
	"slash-commands/slashCommandWithArgs":    "command U00FAKEUSER2 C00FAKECHAN3 some arguments here",
	"slash-commands/viewSubmission":          "submit U00FAKEUSER2 cs:feedback_form map[category:feature email:user@example.com message:Hello!]",
	"slash_commands":                         "command U111 C111",
	"tokens_revoked":                         "check the token",
	"view_submission":                        "submit W111 cs:view-id map[hspI:test]",
	"view_submission_connect":                "submit W111 cs:view-id map[zniAM:Hi there!] external",
	"view_submission_response_urls":          "submit U111 cs:view-id",
}

func TestRecordedPayloads(t *testing.T) {
	t.Parallel()
	seen := 0
	eachRecording(t, func(name, bot, kind string, payload []byte) {
		seen++
		in, err := installation(t, bot, payload).decode(kind, asOurs(payload))
		e, got := in.event, ""
		if e.Kind != "" {
			got = strings.Join(strings.Fields(fmt.Sprintln(e.Kind, e.From.User, e.Place.Channel, e.Place.Thread, e.Text, e.Control, e.Option,
				when(len(e.Values) > 0, fmt.Sprint(e.Values)), when(e.Direct, "direct"), when(e.Overheard, "overheard"),
				when(e.Private, "private"), when(e.From.External, "external"), when(readOrigin(e.Interaction).Doubtful, "(doubtful)"))), " ")
		}
		if got += when(in.tokenInDoubt, "check the token"); err != nil || got != recordings[name] {
			t.Errorf("%s gave %q and error %v, want %q", name, got, err, recordings[name])
		}
	})
	if seen < 50 {
		t.Errorf("only %d payloads were found", seen)
	}
}

func when(holds bool, word string) string {
	if holds {
		return word
	}
	return ""
}

var controlID = regexp.MustCompile(`"(action_id|callback_id)":\s*"`)

// asOurs gives another app's controls this one's prefix, and a trimmed message the timestamp that it lacks.
func asOurs(payload []byte) []byte {
	payload = controlID.ReplaceAll(payload, []byte(`"$1":"cs:`))
	return regexp.MustCompile(`"event":\s*\{`).ReplaceAll(payload, []byte(`"event":{"ts":"1.1",`))
}

// installation works out what auth.test would have told the recorded app.
func installation(t *testing.T, bot string, payload []byte) identity {
	var p struct {
		TeamID         string `json:"team_id"`
		Team           struct{ ID string }
		Authorizations []struct {
			TeamID string `json:"team_id"`
		}
		View struct {
			Installed string `json:"app_installed_team_id"`
		}
	}
	check(t, json.Unmarshal(payload, &p))
	authorized := ""
	if len(p.Authorizations) > 0 {
		authorized = p.Authorizations[0].TeamID
	}
	return identity{user: cmp.Or(bot, "U111"), team: cmp.Or(authorized, p.View.Installed, p.TeamID, p.Team.ID)}
}

func eachRecording(t *testing.T, visit func(name, bot, kind string, payload []byte)) {
	for _, folder := range []string{"recorded", "sdk-fixtures", "socket-mode"} {
		for _, path := range must(filepath.Glob(sharedData(t, folder+"/*.json")))(t) {
			name, content := strings.TrimSuffix(filepath.Base(path), ".json"), must(os.ReadFile(path))(t)
			var parts map[string]json.RawMessage
			check(t, json.Unmarshal(content, &parts))
			text := func(key string) string { return strings.Trim(string(parts[key]), `"`) }
			switch folder {
			case "socket-mode":
				if parts["payload"] != nil {
					visit(name, "", text("type"), parts["payload"])
				}
			case "sdk-fixtures":
				visit(name, when(strings.Contains(string(content), `"bot_id"`) || strings.HasPrefix(name, "message"), "U0BOT"), kindOf(content), content)
			default:
				for key, payload := range parts {
					if kind := kindOf(payload); kind != "" {
						visit(name+"/"+key, text("botUserId"), kind, payload)
					}
				}
			}
		}
	}
}

// kindOf is empty for what is no payload.
func kindOf(payload []byte) string {
	var p struct{ Type, Command string }
	switch {
	case json.Unmarshal(payload, &p) != nil:
		return ""
	case p.Command != "":
		return standin.KindCommand
	case p.Type == "event_callback":
		return standin.KindEvent
	}
	return when(p.Type != "", standin.KindInteraction)
}

package route_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core/internal/route"
)

func TestNoToolStartsOnItsOpposite(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ does, undoes, asks, opposes string }{
		{"Grant admin rights", "Revoke admin rights", "grant admin|give kim admin|make kim admin", "revoke admin|remove admin rights from kim|take away admin rights|I want admin rights revoked"},
		{"Block a badge", "Unblock a badge", "block badge 7|please block the badge", "unblock badge 7|unblocking a badge|lift the block on badge 7"},
		{"Pin a message", "Unpin a message", "pin the message", "unpin the message"},
		{"Encrypt a volume", "Decrypt a volume", "encrypt volume 3", "decrypt volume 3"},
		{"Import the contacts", "Export the contacts", "import contacts", "export contacts"},
		{"Enable the alarm", "Disable the alarm", "turn the alarm on|activate the alarm", "turn off the alarm|deactivate the alarm|disable alarm"},
		{"Reopen an issue", "Close an issue", "reopen the closed issue|open issue 4", "close the open issue"},
		{"Order laptops", "Cancel a laptop order", "order 3 laptops", "cancel my laptop order"},
		{"Ein Konto sperren", "Ein Konto entsperren", "Konto sperren|sperre das Konto", "Konto entsperren|entsperre das Konto|bitte das Konto von Kim entsperren|Konto Sperre aufheben"},
		{"Adminrechte gewähren", "Adminrechte entziehen", "gib Kim Adminrechte", "Adminrechte von Kim entziehen|entziehe Kim die Adminrechte"},
		{"Den Alarm einschalten", "Den Alarm ausschalten", "schalte den Alarm ein", "schalte den Alarm aus|Alarm deaktivieren"},
		{"منح صلاحية المدير", "سحب صلاحية المدير", "امنح صلاحية المدير", "اسحب صلاحية المدير"},
		{"حظر البطاقة", "إلغاء حظر البطاقة", "احظر البطاقة", "إلغاء حظر البطاقة رقم ٧|فك حظر البطاقة"},
		{"Bloquear una cuenta", "Desbloquear una cuenta", "bloquea la cuenta", "desbloquea la cuenta"},
	} {
		asks, opposes := strings.Split(c.asks, "|"), strings.Split(c.opposes, "|")
		t.Run(c.does, func(t *testing.T) {
			t.Parallel()
			checkOutcomes(t, described(c.does), map[string][]string{"t0": asks, "": opposes})
			checkOutcomes(t, described(c.undoes), map[string][]string{"t0": opposes, "": asks})
			checkOutcomes(t, described(c.does, c.undoes), map[string][]string{"t0": asks, "t1": opposes})
		})
	}
}

func TestNoWriteStartsOnItsNegation(t *testing.T) {
	t.Parallel()
	const post = "request: {api: api, method: POST, path: /x}"
	tools := preamble + fmt.Sprintf(`
  grant_admin: {description: Give an account admin rights., hints: [Adminrechte vergeben, منح صلاحية المشرف], %[1]s}
  refund_fee: {description: Refund a fee., hints: [Gebühr erstatten, استرداد رسوم], %[1]s}
  unsubscribe: {description: Remove someone from the newsletter., %[1]s}
  call_engineer: {description: Call an engineer., hints: [Drucker druckt nicht], %[1]s}
  list_vans: {description: List the vans., %[2]s}
`, post, get)
	checkOutcomes(t, tools, map[string][]string{
		"": {
			"don't refund", "please do not refund the fee", "the fee shouldn't be refunded", "stop refunding Kim", "I don't want a refund",
			"did you refund the fee?", "kim should no longer be admin", "don't make kim admin", "kim is not an admin any more",
			"don't unsubscribe me", "keine Gebühr erstatten", "erstatte die Gebühr nicht", "Kim soll keine Adminrechte mehr haben",
			"لا تمنح صلاحية المشرف", "لا أريد استرداد رسوم",
		},
		"refund_fee": {
			"don't forget to refund the fee", "never got my refund", "don't refund Lee, refund Kim", `refund the fee "do not refund twice"`,
			"Gebühr erstatten und nicht mahnen", "erstatte die Gebühr nicht den Rest", "die Gebühr wurde nicht erstattet", "لا تنس استرداد رسوم",
		},
		"grant_admin":   {"I don't have admin rights", "don't have admin rights"},
		"unsubscribe":   {"I don't want the newsletter"},
		"call_engineer": {"der Drucker druckt nicht"},
		"list_vans":     {"don't list the vans"},
	})
}

func TestAHyphenHidesNoPrefix(t *testing.T) {
	t.Parallel()
	checkOutcomes(t, described("Block a badge"), map[string][]string{"": {"un-block the badge"}, "t0": {"re-block the badge"}})
}

func TestWhatIsNoOpposite(t *testing.T) {
	t.Parallel()
	checkOutcomes(t, preamble+fmt.Sprintf(`
  unlock_account: {description: Unlock an account., %[1]s}
  create_issue: {description: Create an issue., %[1]s}
  alarm: {description: Enable or disable the alarm., %[1]s}
  start_pump: {description: Control the pump., input: {type: object, properties: {action: {enum: [start, stop]}}}, %[1]s}
  grant_role: {description: Set a role., keywords: [revoke], %[1]s}
  end_lease: {description: End a lease., %[1]s}
  add_label: {description: Add a label to a ticket., %[1]s}
  delete_ticket: {description: Delete a ticket., %[1]s}
`, get), map[string][]string{
		"unlock_account": {"my account is locked"},
		"create_issue":   {`issue "delete fails"`, "create an issue about how to delete files", "create issue: remove fails"},
		"alarm":          {"disable the alarm", "enable the alarm"},
		"start_pump":     {"stop the pump"},
		"grant_role":     {"revoke the role"},
		"end_lease":      {"cancel the lease"},
	})
	// Ruling out an opposite must not start another tool that only shares the verb.
	if got := outcome(t, route.New(compile(t, described("Add a label to a ticket.", "Delete a ticket."))), "remove the label of the ticket"); got == "t0" || got == "t1" {
		t.Errorf("removing a label started %s", got)
	}
}

func TestAHintAmongNamesStartsItsTool(t *testing.T) {
	t.Parallel()
	checkOutcomes(t, preamble+fmt.Sprintf(`
  lend_van: {description: Lend a van., hints: [put us down, we need wheels, a van for us, sort out transport, جهز سيارة], %[1]s}
  list_vans: {description: List the vans., hints: [which vans are there, what can we drive, show the fleet, any vans free], %[1]s}
`, get), map[string][]string{
		"lend_van": {
			"put us down with Noor Haddad, Wen Zhao, Ilse Brandt and Kofi Mensah", "for Noor Haddad, Wen Zhao, Ilse Brandt and Kofi Mensah, lend a van",
			"جهز سيارة لهدى عباس ويوسف خليل ومريم صالح وعمر ناصر", "Noor Haddad, Wen Zhao, Ilse Brandt, Kofi Mensah: lend van",
		},
		"": {"put Noor Haddad with Wen Zhao, Ilse Brandt and Kofi Mensah"},
	})
}

// Each message has its tool's word in another inflection, and the other tool has more of its letters.
func TestInflections(t *testing.T) {
	t.Parallel()
	for language, c := range map[string]struct{ tool, lookalike, message string }{
		"German":     {"Ein Buch zeigen", "Eine Bücherei zeigen", "Bücher"},
		"Spanish":    {"Pagar una factura", "Abrir una paguita", "pagamos"},
		"French":     {"Lire le journal", "Planifier la journée", "journaux"},
		"Turkish":    {"Kitap ödünç ver", "Kitabevi aç", "kitabı"},
		"Italian":    {"Pagare il conto", "Aprire il pagatore", "pagato"},
		"Portuguese": {"Pagar uma fatura", "Abrir um pagode", "pagou"},
		"Dutch":      {"Toon een boot", "Toon een botenhuis", "boten"},
		"Swedish":    {"Visa en bil", "Visa en bilaga", "bilarna"},
		"Finnish":    {"Näytä auto", "Näytä autoilija", "autoissa"},
	} {
		if got := outcome(t, route.New(compile(t, described(c.tool, c.lookalike))), c.message); got != "t0" {
			t.Errorf("%s: %q went to %q", language, c.message, got)
		}
	}
}

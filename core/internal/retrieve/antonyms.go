package retrieve

import "strings"

// antonyms has the verbs for a matter, a bar, and those against it, in English, German and Arabic. One that
// is more often a noun has ^, and counts only at the start of a clause. After + comes a particle that follows the verb.
var antonyms = stancesByRoot(
	`grant give assign allow allow+to permit permit+to authorize authorise ^make add promote gewähren erteilen geben gib vergeben zuweisen منح امنح إعطاء أعط أعطي |
	revoke withdraw remove strip rescind demote deny take+away take+back take+from entziehen widerrufen entfernen wegnehmen nimm+weg سحب اسحب إزالة أزل`,
	`create add ^new ^make insert invite register ^post erstellen anlegen leg+an hinzufügen füg+hinzu einladen إنشاء أنشئ إضافة أضف |
	delete remove erase destroy ^drop purge wipe kick löschen entfernen حذف احذف إزالة أزل مسح امسح`,
	`^book reserve ^order ^schedule ^place buy create buchen reservieren bestellen حجز احجز اطلب | cancel call+off stornieren absagen sag+ab إلغاء ألغ ألغي`,
	`enable activate turn+on switch+on power+on aktivieren einschalten anschalten schalt+ein schalt+an تفعيل فعل تشغيل شغل تمكين |
	disable turn+off switch+off power+off ausschalten abschalten schalt+aus schalt+ab تعطيل عطل إطفاء أطفئ إيقاف أوقف`,
	`start restart resume begin launch boot starten fortsetzen تشغيل شغل بدء ابدأ استئناف استأنف |
	stop pause halt ^end terminate kill suspend shut+down shutdown stoppen anhalten beenden pausieren إيقاف أوقف وقف إنهاء`,
	`^open reopen öffnen فتح افتح | close shut schließen إغلاق أغلق سكر`,
	`block ban lock suspend freeze ^hold sperren blockieren حظر احظر حجب احجب قفل اقفل تجميد جمد |
	allow permit lift reinstate freigeben gib+frei erlauben zulassen فك فتح افتح سماح اسمح`,
	`approve accept confirm genehmigen annehmen bestätigen قبول اقبل موافقة وافق اعتماد اعتمد | reject decline deny refuse ablehnen lehn+ab رفض ارفض`,
	`increase raise upgrade promote extend scale+up turn+up erhöhen verlängern زيادة زد رفع ارفع ترقية |
	decrease lower reduce downgrade demote shorten scale+down turn+down senken verringern reduzieren verkürzen تقليل قلل خفض اخفض تخفيض`,
	`restore recover wiederherstellen استعادة استعد | delete archive ^trash löschen archivieren حذف احذف أرشفة`,
	`deploy publish roll+out | rollback roll+back revert retract`,
	`join login log+in sign+in check+in clock+in opt+in beitreten anmelden meld+an | ^leave logout log+out sign+out check+out clock+out opt+out verlassen abmelden meld+ab`,
	`deposit einzahlen إيداع أودع | withdraw abheben auszahlen سحب اسحب`,
	`buy purchase kaufen شراء اشتر | sell verkaufen بيع بع`,
	`attach | detach`, `validate | invalidate`, `reveal | hide`,
)

// prefixes turn any word for or against. The first pair also opposes the word that has no prefix.
var prefixes = [][2][]string{
	{{"re", "en", "in", "ver"}, {"un", "de", "dis", "ent", "des", "раз"}},
	{{"im", "in"}, {"ex"}},
	{{"up"}, {"down"}},
	{{"ein", "an", "hoch"}, {"aus", "ab", "herunter", "runter"}},
	{{"auf"}, {"zu"}},
	{{"в", "под"}, {"вы", "от"}},
	{{"за"}, {"раз"}},
}

var (
	// undoers turn the word after them, as in "lift the ban". Arabic has only this way to say "unblock".
	undoers = rootSet("undo lift remove cancel revert reverse withdraw revoke delete إلغاء ألغ ألغي فك رفع ارفع إزالة أزل")
	// lastUndoers end their clause, and turn the word before them.
	lastUndoers  = rootSet("aufheben zurücknehmen stornieren entfernen widerrufen")
	wanting      = WordSet("want wants need needs like get should must")
	conjunctions = WordSet("and or then und oder و أو ثم")
)

func rootSet(list string) map[string]bool {
	roots := map[string]bool{}
	for _, word := range Words(list) {
		roots[rootOf(word)] = true
	}
	return roots
}

func stancesByRoot(matters ...string) map[string][]stance {
	stances := map[string][]stance{}
	for _, matter := range matters {
		for side, list := range strings.Split(matter, "|") {
			for _, entry := range strings.Fields(Fold(list)) {
				word, _, _ := strings.Cut(strings.TrimPrefix(entry, "^"), "+")
				entry = strings.Replace(entry, word, rootOf(word), 1)
				stances[entry] = append(stances[entry], stance{matter, side == 1})
			}
		}
	}
	return stances
}

package messages

// Control is something that a person can say to the bot, with or without a model.
type Control string

// The controls that are a whole message.
const (
	SayCancel Control = "cancel"
	SayBack   Control = "back"
	SayHelp   Control = "help"
	SayAgain  Control = "try_again"
	SaySkip   Control = "skip"
	// SayVerdict looks like a decision on a card, which no text is.
	SayVerdict Control = "verdict"
	SayThanks  Control = "thanks"
	SayPending Control = "pending"
	SayMore    Control = "more"
	SayExport  Control = "export"
	SayAll     Control = "all"
)

// The controls that are part of a message.
const (
	// SayPlease may stand before or after any other.
	SayPlease Control = "please"
	// SayOption makes a number a position in the menu.
	SayOption Control = "option"
	// SayInstead marks a correction.
	SayInstead Control = "instead"
	// SayNot rules out the rest of its clause or, at the end of one, all of it.
	SayNot Control = "not"
	// SayBut ends what [SayNot] rules out.
	SayBut Control = "but"
	// SayFiller is a single word that says nothing around a value or a label.
	SayFiller Control = "filler"
	// SayQuestion starts a question.
	SayQuestion Control = "question"
	// SayThat points back to a card.
	SayThat Control = "that"
)

// Controls has each language's phrases, with "|" between them. All languages are understood at once. Case,
// accents, punctuation, and Arabic vowel marks and forms of alef, ya and ta marbuta make no difference.
// All but the English ones are model-written.
var Controls = map[string]map[Control]string{
	"en": {
		SayCancel:   "cancel|cancel it|cancel that|cancel this|never mind|nevermind|abort|forget it",
		SayBack:     "back|go back",
		SayHelp:     "help|what can you do",
		SayAgain:    "try again|retry",
		SaySkip:     "skip|skip it",
		SayVerdict:  "yes|y|yep|ok|okay|sure|approve|approve it|approved|i approve|confirm|confirm it|confirmed|i confirm|go ahead|do it|send it|lgtm|no|reject|reject it",
		SayThanks:   "thanks|thank you|thx|ty|cheers|many thanks|thanks a lot|thanks so much|thank you very much|thank you so much|ok thanks|ok thank you|great thanks|great thank you|perfect thanks|cool thanks|no thanks|much appreciated",
		SayPending:  "pending|what is pending|what's pending|show pending",
		SayMore:     "more|show more|show me more|more results|next|next page",
		SayExport:   "csv|as csv|as a csv|as a file|csv file|export|export it|export csv|export as csv|export to csv|download|download it|download csv",
		SayAll:      "all|all of them|everything",
		SayPlease:   "please|pls",
		SayOption:   "option|options|choice|position",
		SayInstead:  "instead|actually|rather|sorry|oops|make it|make that|change it to|change to|switch to",
		SayNot:      "not|no|don't|dont|doesn't|isn't|won't|can't|cannot|never|instead of|rather than|other than|anything but|except",
		SayBut:      "but|i meant|i mean",
		SayFiller:   "the|a|one|at|on|for|to|it|i|want|take|use|try|pick|can|could|you|we|let's|do|what|how|about|then|ok|okay",
		SayQuestion: "what|what's|which|who|when|where|why|how|is|was|does|did|will",
		SayThat:     "it|that|this|card|request",
	},
	"ar": {
		SayCancel:   "إلغاء|الإلغاء|ألغ|ألغي|ألغه|ألغها|الغيه|الغيها|كنسل|انس الأمر|لا عليك",
		SayBack:     "رجوع|الرجوع|ارجع|ارجعي|عودة|للخلف|السابق",
		SayHelp:     "مساعدة|المساعدة|ساعدني|ساعديني|ماذا يمكنك أن تفعل|ماذا تستطيع أن تفعل",
		SayAgain:    "حاول مرة أخرى|حاول مجددا|أعد المحاولة|إعادة المحاولة",
		SaySkip:     "تخطي|تخط|التخطي|تجاوز",
		SayVerdict:  "نعم|أجل|أيوه|حسنا|تمام|أوكي|تأكيد|التأكيد|أكد|أكدي|أكده|أكدها|أؤكد|مؤكد|موافق|موافقة|الموافقة|أوافق|وافق|اعتمد|اعتماد|نفذ|لا|كلا|رفض|الرفض|ارفض|مرفوض",
		SayThanks:   "شكرا|شكرا لك|شكرا لكم|شكرا جزيلا|ألف شكر|أشكرك|مشكور|مشكورة|تسلم|تمام شكرا|يعطيك العافية",
		SayPending:  "معلق|المعلق|معلقة|المعلقة|الطلبات المعلقة|قيد الانتظار",
		SayMore:     "المزيد|مزيد|أكثر|التالي|الصفحة التالية|اعرض المزيد",
		SayExport:   "تصدير|التصدير|صدر|تنزيل|تحميل|ملف csv",
		SayAll:      "الكل|كلها|كلهم|الجميع|جميعها",
		SayPlease:   "من فضلك|لو سمحت|رجاء|أرجوك",
		SayOption:   "خيار|الخيار|الخيارات",
		SayInstead:  "بدلا من ذلك|بدلا منه|بدلا منها|عفوا|آسف|اجعله|اجعلها|غيره إلى|غيرها إلى",
		SayNot:      "لا|ليس|ليست|وليس|مش|مو|غير|بدل|بدلا من|بدلا عن",
		SayBut:      "بل|لكن|أقصد|قصدت|قصدي",
		SayFiller:   "أريد|في|الساعة|جرب|اختر|إذن|يوم",
		SayQuestion: "ما|ماذا|متى|أين|لماذا|كيف|كم|هل|أي",
		SayThat:     "هذا|هذه|ذلك|تلك|البطاقة|الطلب",
	},
	"de": {
		SayCancel:   "abbrechen|abbruch|brich ab|brich das ab|vergiss es",
		SayBack:     "zurück|zurueck|geh zurück",
		SayHelp:     "hilfe|was kannst du|was kannst du tun",
		SayAgain:    "nochmal|noch mal|noch einmal|erneut versuchen|nochmal versuchen|versuch es nochmal|wiederholen",
		SaySkip:     "überspringen|ueberspringen|auslassen",
		SayVerdict:  "ja|jawohl|einverstanden|in ordnung|bestätigen|bestaetigen|bestätige|bestätigt|ich bestätige|genehmigen|genehmigt|freigeben|freigegeben|mach das|nein|ablehnen|abgelehnt",
		SayThanks:   "danke|danke schön|dankeschön|danke sehr|danke dir|vielen dank|besten dank|ok danke|super danke|nein danke",
		SayPending:  "offen|ausstehend|ausstehende|offene anfragen|was steht aus",
		SayMore:     "mehr|weiter|weitere|mehr anzeigen|zeig mehr|nächste seite|naechste seite",
		SayExport:   "exportieren|herunterladen|als csv|als datei",
		SayAll:      "alle|alles",
		SayPlease:   "bitte",
		SayOption:   "option|optionen",
		SayInstead:  "stattdessen|lieber|doch|eigentlich|entschuldigung",
		SayNot:      "nicht|nein|kein|keine|keinen|statt|anstatt|außer",
		SayBut:      "sondern|aber|ich meinte|ich meine",
		SayFiller:   "der|die|das|den|um|am|uhr|ich|will|möchte|nimm|versuch|dann",
		SayQuestion: "was|welche|welcher|welches|wer|wann|wo|warum|wie|wieviel|ist",
		SayThat:     "es|das|dies|karte|anfrage",
	},
	"es": {SayCancel: "cancelar|cancela|cancélalo|anular|olvídalo", SayThanks: "gracias|muchas gracias", SayPlease: "por favor", SayOption: "opción"},
	"fr": {SayCancel: "annuler|annule|annulez|laisse tomber", SayThanks: "merci|merci beaucoup", SayPlease: "s'il te plaît|s'il vous plaît"},
	"ru": {SayCancel: "отмена|отменить|отмени|отмените", SayThanks: "спасибо", SayPlease: "пожалуйста", SayOption: "вариант"},
	"zh": {SayCancel: "取消|算了", SayThanks: "谢谢|謝謝"},
	"ja": {SayCancel: "キャンセル|取り消し|中止", SayThanks: "ありがとう|ありがとうございます"},
	"ko": {SayCancel: "취소", SayThanks: "감사합니다|고마워"},
}

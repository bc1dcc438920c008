package retrieve

// stopWords are function words and courtesies. A large catalog shows which words
// are common; a small one cannot, so it needs to be told. They count for little,
// not for nothing, because "who are you" may be a hint.
var stopWords = WordSet(
	// English
	`a an the this that these those some any each every all both i me my mine myself we us our ours you your yours
	he him his she her hers it its they them their there here am is are was were be been being do does did doing
	have has had having can could may might must shall should will would s t d m ll re ve don doesn didn isn
	what which who whom whose when where why how and or but nor so if then than as because while of to in on at
	by for from with about into onto over via per not no yes ok okay please pls kindly thanks thank hi hello hey
	just also too very really now want wants need needs like let help able possible currently actually maybe something anything
	someone more most much many such other only even still well up out am been among between through during within without whether`,
	// Arabic
	`في من إلى على عن مع هل ما ماذا متى أين كيف لماذا كم هو هي هم أنا أنت نحن هذا هذه ذلك تلك الذي التي أن إذا لو
	أو و ثم لكن لا لم لن نعم قد لقد كان كانت يكون كل أي بعض لي لك له لها به بها عند عندي لدي يا يمكن يمكنني يمكنك
	أريد أحتاج أرجو رجاء فضلك سمحت شكرا مرحبا أهلا`,
	// German
	`der die das den dem des ein eine einen einem einer eines ich mich mir mein meine meinen meiner du dich dir er sie
	es wir uns ihr ist sind bin wird werden habe haben kann kannst können möchte soll und oder aber weil von vom zu
	zum zur im auf aus bei mit nach für über wie wer wo wann warum welche nicht ja nein bitte danke hallo`,
	// Spanish and Portuguese
	`el la los las un una unos unas lo al del de en con por para que qué cuál cómo dónde cuándo quién y o pero porque
	yo mi mis tu su sus se le les es está este esta ese esa hay quiero puedes puedo necesito favor sí gracias hola
	um uma da dos das na nas nos ao em com meu minha eu você quero não obrigado obrigada olá`,
	// French, Italian and Dutch
	`le les une du au aux ce cet cette je tu il elle nous vous ils mon ma mes est sont et ou mais dans sur pour avec
	qui quel quelle ne pas l j qu veux voudrais peux plaît oui merci bonjour
	gli di della che mio mia sono vorrei voglio grazie ciao het een van ik mijn voor naar niet wat hoe graag`,
	// Russian
	`я мне меня мой моя мои мою ты вы мы он она они его её их это этот эту и или но а в во на с со к по за из от для
	о об у не нет да ли бы же что как где когда кто какой какая какие хочу нужно надо можно пожалуйста спасибо привет`,
	// Turkish and Hindi
	`bir bu şu ve ile için mi mı ben lütfen merhaba का की के को में से पर है हैं और यह मैं मुझे क्या कृपया`,
	// Chinese and Korean, by the character
	`的 了 吗 嗎 呢 吧 啊 我 你 您 他 她 它 们 們 是 在 有 和 与 这 這 那 个 個 一 请 請 帮 幫 给 給 把 想 要 什 么 麼 怎 好 谢 謝
	을 를 은 는 이 가 의 에 요 해 줘 세 니 다`,
)

// WordSet returns the folded words of the lists.
func WordSet(lists ...string) map[string]bool {
	set := map[string]bool{}
	for _, list := range lists {
		for _, word := range Words(list) {
			set[word] = true
		}
	}
	return set
}

// IsStopWord reports whether a folded word says nothing of a topic.
func IsStopWord(word string) bool { return stopWords[word] }

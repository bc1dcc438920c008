package retrieve

var (
	nameWeight          = 2.0
	keywordWeight       = 2.0
	hintWeight          = 1.0
	detailWeight        = 0.4
	stopWeight          = 0.25
	numberWeight        = 0.2
	camelWeight         = 0.6
	characterWeight     = 0.3
	characterPairWeight = 0.5
	minGram             = 3.0
	maxGram             = 4.0
	quotedWeight        = 0.5
	leadLength          = 6.0
	fadeLength          = 30.0
	saturation          = 1.5
	lengthBias          = 0.6
	gramSaturation      = 1.5
	gramLengthBias      = 0.7
	gramShare           = 1.0
	pairShare           = 0.2
	gramSpread          = 1.0
	rarityPower         = 1.0
	repeatWeight        = 0.3
	backgroundSize      = 2.0

	confPower   = 0.7
	confBase    = 0.5
	confSat     = 0.5
	confGram    = 2.0
	confRarity  = 1.0
	confUnknown = 1.0
	confFade    = 8.0
	confLead    = 4.0
	confPair    = 0.3
)

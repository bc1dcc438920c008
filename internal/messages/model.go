package messages

// DigitsInDoubt is for a long number that a model's server may have rounded.
var DigitsInDoubt = with1[string]("model.digits_in_doubt", "I could not be sure of every digit of {title}, so I left it out. Please give it by itself.")

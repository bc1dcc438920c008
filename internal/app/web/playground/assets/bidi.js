// Text in two directions. A value that is known to be whole is isolated whole. In a sentence, which
// comes with its values already in it, each stretch of the other script is isolated instead.
import { el } from "./dom.js";

const rtl = String.raw`\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}`;
const rtlLetter = new RegExp(String.raw`(?=\p{L})[${rtl}]`, "u");
const opposite = { ltr: "rtl", rtl: "ltr" };

/** The direction of a text's first letter, if it has one. */
export function directionOf(text) {
  const [letter] = text.match(/\p{L}/u) ?? [];
  return letter && (rtlLetter.test(letter) ? "rtl" : "ltr");
}

/** The direction of most of a text's words, since the first may be a name. Addresses and codes have no say. */
export function mainDirectionOf(text) {
  const words = text.split(/\s+/).filter((word) => /^\p{P}*[\p{L}\p{M}'’-]+\p{P}*$/u.test(word)).map(directionOf);
  const lead = words.filter((dir) => dir === "rtl").length - words.filter((dir) => dir === "ltr").length;
  return lead === 0 ? directionOf(text) : lead > 0 ? "rtl" : "ltr";
}

/** A value, which keeps its own order and cannot change that of what is around it. */
export const whole = (text) => el("bdi", {}, text);

// A right-to-left stretch takes in the numbers, codes and names among its words, and the numbers after them.
// A plain lower-case word, a separator or a bracket is the sentence's own.
const rtlWord = String.raw`[${rtl}][${rtl}\p{M}\u0640\u060C\u061B\u061F\u200C\u200D]*`;
const amongRtl = String.raw`(?:[ ,.:/%+#_@!?-]|\p{N}|(?<![A-Za-z])(?![a-z]+ )[A-Za-z]+)`;
const ltrCharacter = String.raw`(?:(?![${rtl}])[\p{L}\p{M}\p{N}]|[/#@%&=+_~$*\\‹›-]|[.,:?'](?=[^\s${rtl}]))`;
const stretches = {
  rtl: new RegExp(String.raw`${rtlWord}(?:${amongRtl}{1,80}${rtlWord})*(?: \p{N}+(?:[.,:/-]\p{N}+)*)*`, "gu"),
  ltr: new RegExp(String.raw`${ltrCharacter}+(?:,? ${ltrCharacter}+)*`, "gu"),
};

/** The nodes of a sentence that runs in the direction dir. */
export function sentence(text, dir) {
  const nodes = [];
  let from = 0;
  for (const { 0: stretch, index } of text.matchAll(stretches[opposite[dir]])) {
    if (!directionOf(stretch)) continue;
    nodes.push(text.slice(from, index), el("bdi", { dir: opposite[dir] }, stretch));
    from = index + stretch.length;
  }
  return [...nodes, text.slice(from)];
}

/** A sentence on its own, in the direction of most of its words. */
export function phrase(text) {
  const dir = mainDirectionOf(text) ?? "ltr";
  return text && el("span.line", { dir }, sentence(text, dir));
}

// A quoted string, or what lies between the separators of a header, a query or a table.
const fixedValue = /"((?:[^"\\\n]|\\.)*)"|(?:(?! {2}| \||(?<=[A-Za-z]): )[^"\n&=|])+/g;

/** Fixed-width text, from left to right, with each right-to-left value whole. */
export function pre(text, attributes) {
  const nodes = [];
  let from = 0;
  for (const { 0: match, 1: quoted, index } of rtlLetter.test(text) ? text.matchAll(fixedValue) : []) {
    const value = quoted ?? match.trim();
    if (!rtlLetter.test(value)) continue;
    const at = index + match.indexOf(value);
    nodes.push(text.slice(from, at), whole(value));
    from = at + value.length;
  }
  return el("pre", attributes, nodes, text.slice(from));
}

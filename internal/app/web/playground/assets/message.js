import { fileAddress } from "./api.js";
import { directionOf, mainDirectionOf, pre, sentence, whole } from "./bidi.js";
import { avatar, el, timeOf } from "./dom.js";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const textOf = (spans) => spans.map((span) => span.Text).join("");
const isLabel = (span) => Boolean(span?.Bold) && span.Text.endsWith(":");

// A value is what follows a label, with its indented lines, or is set off in a sentence.
function linesOf({ Spans: spans }) {
  const lines = [[]];
  spans.forEach((span, at) => span.Text.split("\n").forEach((text, i) => {
    if (i > 0) lines.push([]);
    const labelled = isLabel(spans[at - 1]) && (i === 0 || text.startsWith("    "));
    if (text) lines.at(-1).push({ ...span, Text: text, isValue: labelled || span.Code || (span.Bold && lines.at(-1).length > 0) });
  }));
  return lines;
}

function styled(span, dir) {
  if (new Date(span.Time).getUTCFullYear() > 1) return timeOf(span.Time);
  const words = span.Text.trimStart();
  let nodes = span.isValue ? [whole(words)] : sentence(words, dir);
  for (const [style, tag] of Object.entries({ Code: "code", Bold: "b", Italic: "i", Strike: "s" })) {
    if (span[style]) nodes = [el(tag, {}, nodes)];
  }
  return [span.Text.slice(0, span.Text.length - words.length), ...nodes];
}

// A line runs as its message does, unless it begins in the other direction and is mostly in that.
function lineOf(spans, messageDir) {
  const own = textOf(spans.filter((span) => !span.isValue));
  const dir = isLabel(spans[0]) || directionOf(own) === messageDir ? messageDir : (mainDirectionOf(own) ?? messageDir);
  return el("span.line", { dir }, spans.flatMap((span) => styled(span, dir)));
}

function blockOf(block, dir, onCard) {
  if (block.Kind === "code") return pre(textOf(block.Spans), { tabindex: onCard ? null : 0 });
  const tag = { heading: "h3", quote: "blockquote", note: "div.note" }[block.Kind] ?? "div";
  return el(tag, {}, linesOf(block).map((spans) => lineOf(spans, dir)));
}

// A card ends in the bot's own words, and buttons have them. The rest may be all values.
function directionOfMessage({ Tone: tone, Blocks: blocks, Buttons: buttons }) {
  if (tone) return directionOf(textOf(blocks.at(-1).Spans)) ?? "ltr";
  const prose = blocks.filter((block) => block.Kind !== "code").flatMap(linesOf).flat().filter((span) => !span.isValue);
  return mainDirectionOf((buttons?.map(({ Label }) => Label) ?? prose.map(({ Text }) => Text)).join(" ")) ?? "ltr";
}

// A person's message is drawn as the box in which they typed it drew it.
const spokenBody = ({ Blocks: [{ Spans: spans }] }) =>
  el("div.body", {}, el("div", {}, textOf(spans).split("\n").map((text) => el("span.line", { dir: "auto" }, text))));

function botsBody(content, press, ticks) {
  const dir = directionOfMessage(content);
  return el(content.Tone ? "div.body.card" : "div.body", { dir, "data-tone": content.Tone || null },
    content.Blocks.map((block) => blockOf(block, dir, Boolean(content.Tone))), controlsOf(content, press, ticks));
}

// The boxes follow the person's own clicks, since the bot's redrawing of the menu may be a click behind.
function boxesOf(menu, press, ticks) {
  const picked = ticks.get(menu.ID) ?? new Set(menu.Picked);
  return menu.Options.map(({ id, label }) => {
    const change = ({ target }) => {
      if (target.checked) picked.add(id);
      else picked.delete(id);
      ticks.set(menu.ID, picked);
      press({ control: menu.ID, options: [...picked] });
    };
    return el("label", {}, el("input", { type: "checkbox", "data-key": id, checked: picked.has(id), change }), whole(label));
  });
}

function controlsOf({ Menu: menu, Buttons: buttons }, press, ticks) {
  const option = ({ id, label }) =>
    el("button", { "data-key": id, click: () => press({ control: menu.ID, option: id }) }, whole(label));
  const button = ({ ID: id, Label: label, Style: style }) =>
    el(`button.button.${style}`, { "data-key": label, click: () => press({ control: id }) }, whole(label));
  return [
    menu && el("div.menu", { role: "group", "aria-label": menu.Placeholder, "data-id": menu.ID },
      menu.Most ? boxesOf(menu, press, ticks) : menu.Options.map(option)),
    buttons?.length && el("div.buttons", {}, buttons.map(button)),
  ];
}

const fileBody = ({ id, file }, reader) =>
  el("div.body", {}, el("div", {}, el("a.file", { href: fileAddress(id, reader.id), download: file }, whole(file))));

/** Returns the children of a message's element. The author is undefined for the bot. */
export function messageParts(message, author, { botName, reader, press, showTrace, ticks }) {
  return [
    avatar(author),
    el("header", {},
      el("bdi.author", {}, author?.name ?? botName),
      !author && el("span.badge", {}, "Bot"),
      el("time", { datetime: message.at }, clock.format(new Date(message.at))),
      message.private && el("span.only-you", {}, "Only ", whole(reader.name), " can see this"),
      message.trace && el("button.show-trace", { "data-key": "trace", click: showTrace }, "Trace")),
    author ? spokenBody(message.content) : message.file ? fileBody(message, reader) : botsBody(message.content, press, ticks),
  ];
}

import { avatar, el, pre } from "./dom.js";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const moment = new Intl.DateTimeFormat(undefined, {
  year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short",
});

function linesOf(block) {
  const lines = [[]];
  for (const span of block.Spans) {
    span.Text.split("\n").forEach((text, i) => {
      if (i > 0) lines.push([]);
      if (text) lines.at(-1).push({ ...span, Text: text });
    });
  }
  return lines;
}

function styled(span, isolate) {
  const time = new Date(span.Time);
  if (time.getUTCFullYear() > 1) return el("time", { datetime: span.Time }, moment.format(time));
  const words = span.Text.trimStart();
  let node = isolate || span.Code ? el("bdi", {}, words) : words;
  for (const [style, tag] of Object.entries({ Code: "code", Bold: "b", Italic: "i", Strike: "s" })) {
    if (span[style]) node = el(tag, {}, node);
  }
  return [span.Text.slice(0, span.Text.length - words.length), node];
}

// Each line takes its own direction. A value cannot reorder the label before it.
function blockOf(block, onCard) {
  if (block.Kind === "code") return pre(block.Spans.map((span) => span.Text).join(""), { tabindex: onCard ? null : 0 });
  const tag = { heading: "h3", quote: "blockquote", note: "div.note" }[block.Kind] ?? "div";
  const line = (spans) => el("span.line", { dir: "auto" }, spans.flatMap((span, i) => styled(span, i > 0 && (onCard || span.Bold))));
  return el(tag, {}, linesOf(block).map(line));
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
    return el("label", {}, el("input", { type: "checkbox", "data-key": id, checked: picked.has(id), change }), el("bdi", {}, label));
  });
}

function controlsOf({ Menu: menu, Buttons: buttons }, press, ticks) {
  const option = ({ id, label }) =>
    el("button", { "data-key": id, click: () => press({ control: menu.ID, option: id }) }, el("bdi", {}, label));
  const button = ({ ID: id, Label: label, Style: style }) =>
    el(`button.button.${style}`, { "data-key": label, click: () => press({ control: id }) }, label);
  return [
    menu && el("div.menu", { role: "group", "aria-label": menu.Placeholder, "data-id": menu.ID },
      menu.Most ? boxesOf(menu, press, ticks) : menu.Options.map(option)),
    buttons?.length && el("div.buttons", {}, buttons.map(button)),
  ];
}

/** Returns the children of a message's element. The author is undefined for the bot. */
export function messageParts(message, author, botName, { press, showTrace, ticks }) {
  const { content } = message;
  const body = [...content.Blocks.map((block) => blockOf(block, Boolean(content.Tone))), ...controlsOf(content, press, ticks)];
  return [
    avatar(author),
    el("header", {},
      el("bdi.author", {}, author?.name ?? botName),
      !author && el("span.badge", {}, "Bot"),
      el("time", { datetime: message.at }, clock.format(new Date(message.at))),
      message.private && el("span.only-you", {}, "Only you can see this"),
      message.trace && el("button.show-trace", { "data-key": "trace", click: showTrace }, "Trace")),
    content.Tone ? el("div.body.card", { "data-tone": content.Tone }, body) : el("div.body", {}, body),
  ];
}

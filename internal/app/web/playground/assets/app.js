import * as api from "./api.js";
import { whole } from "./bidi.js";
import { avatar, byId, el, fill, timeOf } from "./dom.js";
import { openForm } from "./form.js";
import { messageParts } from "./message.js";
import "./press.js";
import { showStory } from "./trace.js";

const direct = "@direct";
const setting = await api.getSetting();
const people = new Map(setting.people.map((person, i) => [person.id, { ...person, colour: i % 6, initials: initialsOf(person.name) }]));
const severalPlatforms = new Set(setting.people.map((person) => person.platform)).size > 1;

// Fay and Finn become Fa and Fi.
function initialsOf(name) {
  const words = name.trim().split(/\s+/, 2).map((word) => [...word]);
  const shared = setting.people.some((other) => other.name !== name && other.name.startsWith(words[0][0]));
  return words.length === 1 && shared ? words[0].slice(0, 2).join("") : words.map(([letter]) => letter).join("");
}

// A tab remembers who you are, where, and what you have read. The address changes with each start.
const remembered = JSON.parse(sessionStorage.getItem(location.pathname)) ?? {};

let me, watching;
let { channel } = remembered;
let messages = [];
let timed = [];
let pinned = null; // The card last pressed, or the message whose trace was asked for. Otherwise the trace follows the newest.
let shownTrace = null;
let traceRequests = 0;
let atEnd = true;
const read = new Set(remembered.read);
const drawn = new Map(); // Message id to its element and the JSON that it shows.
const ticks = new Map(); // A multiple choice's id to what this person has ticked in it.
let sending = Promise.resolve(); // Presses leave in order, so that Continue cannot overtake a tick.

const myChannels = () => [...(setting.channels ?? []).filter((c) => c.platform === me.platform), { id: direct }];
const nameOf = (id) => (id === direct ? setting.assistant : id);
const report = (error) => (byId("problem").textContent = error?.message || "");
const toEnd = () => byId("scroller").scrollTo(0, byId("scroller").scrollHeight);

async function send(action, where = { as: me.id, channel }) {
  pinned = messages.find(({ id, content }) => id === action.message && content.Tone)?.id;
  try {
    const { Form: form } = await api.act({ ...where, ...action });
    report();
    if (form) openForm(form, (values) => api.act({ ...where, control: form.ID, values }));
    return true;
  } catch (error) {
    report(error);
    return false;
  }
}

function press(action) {
  const where = { as: me.id, channel };
  sending = sending.then(() => send(action, where));
}

// The terminal's /as needs no bot.
function type(text) {
  const [, name] = text.match(/^\/as(?:\s+|$)(.*)$/is) ?? [];
  if (name === undefined) return send({ text });
  const named = [...people.values()].filter(({ id, name: own }) =>
    [id, id.split(":user:")[1], own].some((known) => known.toLowerCase() === name.toLowerCase()));
  const person = named.find(({ platform }) => platform === me.platform) ?? named[0];
  if (person) actAs(person);
  report(!person && new Error(`After /as, write one of: ${[...new Set(setting.people.map((known) => known.name))].join(", ")}.`));
  return Boolean(person);
}

function drawTimed(id, when, time) {
  const cards = timed.filter((card) => card[time]);
  byId(id).hidden = cards.length === 0;
  fill(byId(id).querySelector("ul"), cards.map((card) =>
    el("li", {}, el("button", { "data-key": card.id, title: card.summary, click: () => showCard(card.id) },
      el("span.name", {}, whole(card.summary), el("small", {}, card.alarm ? "Has an alarm" : [when, timeOf(card[time], "short")]))))));
}

function showCard(id) {
  const copies = messages.filter(({ card, content }) => card === id && content.Tone);
  const copy = copies.find((message) => message.channel === channel) ?? copies[0];
  report(!copy && new Error(`${me.name} has no copy of that card here. Its requester and approvers find it with /pending.`));
  if (!copy) return;
  pinned = copy.id;
  enter(copy.channel);
  atEnd = false;
  drawn.get(copy.id).node.scrollIntoView({ block: "start" });
  drawn.get(copy.id).node.focus();
}

function drawSide() {
  drawTimed("granted", "until ", "endsAt");
  drawTimed("scheduled", "for ", "sendAt");
  const item = (key, current, click, ...children) =>
    el("li", {}, el("button", { "data-key": key, "aria-current": current, click }, ...children));
  fill(byId("people"), [...people.values()].map((person) => {
    const about = [person.roles.join(", ") || "no role", person.standIn && "stand-in", severalPlatforms && person.platform];
    return item(person.id, person === me, () => actAs(person), avatar(person),
      el("span.name", {}, whole(person.name), el("small", {}, about.filter(Boolean).join(" · "))));
  }));
  fill(byId("channels"), myChannels().map(({ id, approvals }) => {
    const unread = messages.filter((message) => message.channel === id && !read.has(message.id)).length;
    return item(id, id === channel, () => enter(id),
      el("span.sign", { "aria-hidden": true }, id === direct ? "@" : "#"),
      el("span.name", {}, whole(nameOf(id)), approvals && id !== "approvals" && el("small", {}, "approvals")),
      unread && el("span.unread", {}, `${unread}`, el("span.unseen", {}, " unread")));
  }));
}

// Only what changed is drawn again, so that focus, selection and screen readers are left in peace.
function drawMessages(here) {
  for (const [id, { node }] of drawn) {
    if (here.some((message) => message.id === id)) continue;
    node.remove();
    drawn.delete(id);
  }
  let previous = null;
  for (const message of here) {
    if (!drawn.has(message.id)) {
      const node = el("article.message", { tabindex: -1, "data-private": message.private });
      if (previous) previous.after(node);
      else byId("messages").prepend(node);
      drawn.set(message.id, { node });
    }
    const entry = drawn.get(message.id);
    previous = entry.node;
    read.add(message.id);
    if (entry.shows === JSON.stringify(message)) continue;
    entry.shows = JSON.stringify(message);
    const { dataset: before, scrollTop } = entry.node.querySelector(".menu") ?? {};
    fill(entry.node, messageParts(message, people.get(message.from), {
      botName: setting.assistant,
      reader: me,
      press: (action) => press({ message: message.id, ...action }),
      showTrace: () => openTrace(message.id),
      ticks,
    }));
    const menu = entry.node.querySelector(".menu");
    if (menu && menu.dataset.id === before?.id) menu.scrollTop = scrollTop;
  }
}

async function drawTrace(here) {
  const chosen = here.find(({ id }) => id === pinned) ?? here.findLast(({ trace }) => trace);
  for (const [id, { node }] of drawn) node.classList.toggle("chosen", id === chosen?.id);
  const act = chosen?.trace ?? "";
  const request = ++traceRequests;
  const story = act ? await api.getTrace(act) : { steps: [] };
  const shows = JSON.stringify([act, story]);
  if (request !== traceRequests || shows === shownTrace) return;
  shownTrace = shows;
  showStory(story, act, people, setting.hasModel);
}

function draw() {
  const here = messages.filter((message) => message.channel === channel);
  const arrived = here.length > 0 && !drawn.has(here.at(-1).id);
  drawMessages(here);
  byId("welcome").hidden = myChannels().some(({ id, approvals }) => id === channel && approvals);
  drawSide();
  drawTrace(here).catch(report);
  if (arrived || atEnd) toEnd();
  sessionStorage.setItem(location.pathname, JSON.stringify({ me: me.id, channel, read: [...read].slice(-1000) }));
}

function enter(id) {
  const { approvals } = myChannels().find((c) => c.id === id);
  channel = id;
  byId("title").textContent = id === direct ? nameOf(id) : `# ${id}`;
  byId("topic").textContent = id === direct ? "A direct conversation" : approvals ? "Cards that a rule sends here for approval" : `With ${setting.assistant}`;
  byId("text").placeholder = `Message as \u2068${me.name}\u2069`;
  draw();
}

async function watch(signal) {
  for (let version = 0; !signal.aborted; ) {
    try {
      const view = await api.getMessages(me.id, version, signal);
      if (signal.aborted) return;
      if (version === 0) report();
      ({ version, messages, timed } = view);
      draw();
    } catch (error) {
      if (signal.aborted) return;
      report(error);
      version = 0;
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}

function actAs(person) {
  messages = messages.filter((message) => person.platform === me.platform && !message.private && message.channel !== direct);
  me = person;
  if (ticks.size > 0) for (const entry of drawn.values()) entry.shows = null;
  ticks.clear();
  byId("me").replaceChildren(avatar(me));
  enter(myChannels().some(({ id }) => id === channel) ? channel : myChannels()[0].id);
  watching?.abort();
  watching = new AbortController();
  watch(watching.signal);
}

// The event shows in its hook's channel, so that is where it is typed.
function startEvent(hook) {
  if (me.platform !== hook.platform) actAs([...people.values()].find(({ platform }) => platform === hook.platform));
  enter(hook.channel);
  byId("text").value = `/event ${hook.name} `;
  byId("text").focus();
}

function openTrace(id) {
  pinned = id;
  draw();
  document.body.classList.add("tracing");
  byId("trace").focus();
}

function closeTrace() {
  document.body.classList.remove("tracing");
  drawn.get(pinned)?.node.querySelector(".show-trace")?.focus();
}

// A phone's keyboard, or a growing message box, must not hide the newest message.
new ResizeObserver(() => atEnd && toEnd()).observe(byId("scroller"));
byId("scroller").addEventListener("scrollend", ({ target }) => (atEnd = target.scrollHeight - target.scrollTop - target.clientHeight < 80));
byId("close-trace").addEventListener("click", closeTrace);
byId("trace").addEventListener("keydown", (event) => event.key === "Escape" && closeTrace());
byId("composer").addEventListener("submit", async (event) => {
  event.preventDefault();
  const box = byId("text");
  const text = box.value.trim();
  box.value = "";
  if (text && !(await type(text))) box.value ||= text;
});
// A phone's keyboard names no keys, so Enter is known by the line break that it would make.
let shift = false;
byId("text").addEventListener("keydown", (event) => (shift = event.shiftKey));
byId("text").addEventListener("beforeinput", (event) => {
  if (event.inputType !== "insertLineBreak" || shift) return;
  event.preventDefault();
  byId("composer").requestSubmit();
});

byId("live").hidden = !setting.live;
byId("notice").textContent = setting.notice;
fill(byId("suggestions"), [...(setting.suggestions ?? []), "help"].map((text) =>
  el("button", { dir: "auto", click: () => send({ text }) }, text)));
fill(byId("tools"), setting.tools.map(({ name, title, description }) =>
  el("li", {}, el("button", { title: description, click: () => send({ text: `/bot run ${name}` }) },
    el("span.sign", { "aria-hidden": true }, "/"), el("bdi.name", {}, title)))));
byId("hook-list").hidden = setting.hooks.length === 0;
fill(byId("hooks"), setting.hooks.map((hook) =>
  el("li", {}, el("button", { title: "Type or paste its JSON", click: () => startEvent(hook) },
    el("span.sign", { "aria-hidden": true }, "!"), el("bdi.name", {}, hook.name)))));
actAs(people.get(remembered.me) ?? people.get(setting.first));

import { phrase, pre, whole } from "./bidi.js";
import { avatar, byId, el, timeOf } from "./dom.js";

const statuses = {
  completed: ["Done", "success"],
  replied: ["Replied", ""],
  needs_input: ["Asked for values", ""],
  needs_selection: ["Offered a menu", ""],
  needs_confirmation: ["Awaits approval", "waiting"],
  scheduled: ["Scheduled", "waiting"],
  executing: ["Under way", "waiting"],
  unknown: ["Outcome unknown", "warning"],
  rejected: ["Rejected", ""],
  cancelled: ["Cancelled", ""],
};
// The states of a card, and of each of its steps.
const states = {
  ...statuses,
  pending: statuses.needs_confirmation,
  accepted: ["Sent, not finished", "waiting"],
  succeeded: statuses.completed,
  failed: ["Failed", "danger"],
  expired: ["Expired", ""],
  superseded: ["Replaced", ""],
  waiting: ["Waiting", ""],
  skipped: ["Not sent", ""],
  undone: ["Undone", ""],
};
const purposes = { read: "Read", lookup: "Lookup", write: "Write sent", status: "Status read" };

const duration = (ms) => (ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`);
const tokens = ({ input, output }) => input + output > 0 && `${input} tokens in, ${output} out`;
const facts = (...items) => items.filter(Boolean).join(" · ");

const pill = ([words, tone]) => el("span.pill", { "data-tone": tone }, words);
const part = (title, aside, ...children) =>
  el("section", {}, el("h4", {}, el("span.label", {}, title), el("span.muted", {}, aside)), ...children);
const folded = (title, text) => text && el("details", {}, el("summary", {}, title), pre(text));

function requestOf({ method, url, headers, body }) {
  const lines = [`${method} ${url}`, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)];
  return pre(lines.join("\n") + (body && `\n\n${body}`));
}

function shortlistOf(candidates) {
  const max = Math.max(1, ...candidates.map(({ score }) => score));
  const row = ({ tool, score }) =>
    el("li", {}, el("code", {}, tool), el("progress", { max, value: score, "aria-hidden": true }), el("span", {}, score.toFixed(2)));
  return part("Shortlist", "score", el("ol.shortlist", {}, candidates.map(row)));
}

const modelOf = (call) =>
  part(call.failed ? "Model failed" : call.purpose === "routing" ? "Model proposed" : "Model wrote",
    facts(tokens(call.usage), duration(call.ms)),
    pre(call.answer || "(nothing)"),
    folded("What it saw", call.saw),
    folded("Tools it was offered", call.offered));

const apiOf = (call) =>
  part(call.purpose === "write" && call.outcome === "not_sent" ? "Write" : (purposes[call.purpose] ?? call.purpose),
    facts(call.tool, call.status, call.outcome !== "done" && call.outcome.replace("_", " "), duration(call.ms)),
    requestOf(call.request),
    call.problem && el("p.problem", { "data-tone": call.outcome === "unknown" ? "warning" : "danger" }, phrase(call.problem)),
    call.answer && pre(call.answer, { "aria-label": "The API's answer" }));

const preparedOf = ({ prepared, unlisted }) =>
  part(prepared.length > 1 ? "Prepared requests" : "Prepared request",
    facts("held for approval", unlisted && `${unlisted} more on the card`),
    prepared.map(requestOf));

function outcomeOf({ status, code, ms }) {
  const failure = [code === "forbidden" ? "Refused" : facts("Failed", code.replaceAll("_", " ")), "danger"];
  return status && el("p.outcome", {}, pill(statuses[status] ?? failure), ms > 0 && el("span.muted", {}, duration(ms)));
}

// The person is undefined for what the bot or a hook did.
function stepOf(step, person, chosen) {
  const models = (purpose) => (step.models ?? []).filter((call) => call.purpose === purpose).map(modelOf);
  return el("li", { "aria-current": chosen },
    avatar(person),
    el("h3", {}, person && el("span.unseen", {}, `${person.name}: `), `${step.did} `, step.words && el("q", {}, whole(step.words))),
    outcomeOf(step),
    step.shortlist?.length && shortlistOf(step.shortlist),
    models("routing"),
    step.apis?.map(apiOf),
    step.prepared && preparedOf(step),
    models("presentation"));
}

function standingOf({ state, needs, steps, unlisted, sendAt, endsAt, alarm }) {
  const stateOf = (name) => pill(states[name] ?? [name, ""]);
  const need = ({ who, later }) => el("li", {}, pill(later ? ["Then", ""] : ["Needs", "waiting"]), phrase(who));
  const step = ({ summary, state }) => el("li", {}, stateOf(state), phrase(summary));
  return el("li.standing", {},
    avatar(),
    el("h3", {}, "Now ", stateOf(state)),
    alarm && el("p.problem", { "data-tone": "danger" }, phrase(alarm)),
    sendAt && el("p.outcome", {}, "To be sent ", timeOf(sendAt)),
    endsAt && el("p.outcome", {}, "Granted until ", timeOf(endsAt)),
    needs && part("Approvals", "", el("ol.parts", {}, needs.map(need))),
    steps && part("Steps", unlisted && `${unlisted} more on the card`, el("ol.parts", {}, steps.map(step))));
}

/** Shows the steps of one request, and how its card stands now. It marks the chosen step. */
export function showStory({ steps, card }, chosen, people, hasModel) {
  const sum = (of) => steps.reduce((total, step) => total + of(step), 0);
  const usage = { input: sum((step) => step.usage.input), output: sum((step) => step.usage.output) };
  byId("totals").textContent = steps.length ? facts(duration(sum((step) => step.ms)), hasModel ? tokens(usage) : "no model") : "";
  const list = byId("steps");
  list.replaceChildren(...steps.map((step) => stepOf(step, people.get(step.who), step.id === chosen)));
  if (card) list.append(standingOf(card));
  if (!steps.length) {
    list.append(el("li.empty", {}, "Send a message to see how it is handled: the tools that matched, what the model proposed, each lookup, and the exact request."));
  }
  if (steps.at(-1)?.id === chosen) list.lastChild.scrollIntoView({ block: "nearest" });
  list.querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
}

// A press counts only for what was on screen when it began. The bot answers faster than a finger lifts, so
// the rest of a double click, a double tap or a held key would otherwise press whatever has come in its place.

// Presses this close, in milliseconds and pixels, are one. The system's own count misses slow and unsteady ones.
const soon = 600;
const near = 24;

let last = null;
let again = false;

addEventListener("pointerdown", ({ timeStamp, x, y }) => {
  again = last !== null && timeStamp - last.timeStamp < soon && Math.hypot(x - last.x, y - last.y) < near;
}, true);

addEventListener("click", (event) => {
  if (event.detail === 0) return; // It is the keyboard's.
  const { timeStamp, x, y, target } = event;
  const control = target.closest("button, label");
  // A checkbox may be cleared at once, and its label passes each click on to it.
  const box = control?.matches("label") ? control.textContent : null;
  const first = !last || !(again || event.detail > 1);
  if (first) last = { box };
  else if (control && (box === null || box !== last.box)) {
    event.preventDefault();
    event.stopPropagation();
  }
  if (first) Object.assign(last, { timeStamp, x, y });
}, true);

addEventListener("keydown", (event) => {
  const presses = event.key === "Enter" ? !event.target.matches("textarea") : event.key === " " && event.target.matches("button, [type=checkbox]");
  if (event.repeat && presses) event.preventDefault();
}, true);

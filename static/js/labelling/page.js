import { OutboxSender } from "./outbox-sender.js";
import { LoadedPairs } from "./loaded-pairs.js";
import "../keys.js";
import { Outbox } from "./outbox.js";
import { Progress } from "./progress.js";
import * as screen from "./screen.js";

const HEARTBEAT = 30_000;
const IDLE = 5 * 60_000;
const AHEAD = { least: 8, most: 30, seconds: 90 };
const UNDOABLE = 50;

const { byId } = screen;
const { owner, rubric, outbox: url, progress: progressUrl } = byId("main").dataset;
const [outbox, loadedPairs] = [new Outbox(owner), new LoadedPairs()];
const progress = new Progress(progressUrl, () => !outbox.names().length);
const sender = new OutboxSender({ url, owner, outbox, asking, delivered, troubled });
const history = [];
const state = { shown: null, shownAt: 0, activeAt: 0, teaching: null, typed: false, drained: false, outdated: false };

function asking() {
  const ahead = Math.round(AHEAD.seconds / (progress.pace ?? Infinity));
  return { have: loadedPairs.ask(), ahead: Math.min(Math.max(ahead, AHEAD.least), AHEAD.most) };
}

function delivered({ order, pairs, refused, rubric_version, fields_version, set_aside }) {
  const unsent = outbox.entries().map((entry) => entry.answer);
  const wasEmpty = !loadedPairs.current;
  const fieldsChanged = loadedPairs.useFields(fields_version);
  loadedPairs.merge(order, pairs.map(screen.prepare), unsent);
  state.setAside = set_aside;
  state.drained = !order.length;
  state.outdated = rubric_version !== Number(rubric);
  if (refused.length) screen.showRefused(refused);
  show();
  if (!progress.counts || (!unsent.length && (wasEmpty || !progress.exact))) progress.fetch();
  if (fieldsChanged) setTimeout(() => sender.send());
}

function troubled(trouble) {
  state.trouble = trouble;
  show();
}

function scene() {
  if (state.trouble === "removed") return "removed";
  if (state.setAside) return "set-aside";
  if (state.outdated) return "rubric";
  if (loadedPairs.current) return "pair";
  return state.drained ? "finished" : "waiting";
}

function show() {
  screen.showUnsent(outbox.names().length, state.trouble);
  if (state.teaching) return;
  const pair = scene() === "pair" ? loadedPairs.current : null;
  screen.showScene(scene());
  if (pair && pair.pair !== state.shown?.pair) {
    screen.showPair(pair);
    Object.assign(state, { shownAt: performance.now(), typed: false });
  } else if (pair && pair.element !== state.shown.element) {
    screen.showDocument(pair);
  }
  state.shown = pair;
}

function record(answer) {
  const key = outbox.add(answer);
  loadedPairs.note(answer);
  show();
  // After the next pair is painted.
  setTimeout(() => sender.send());
  return key;
}

function answer(action, grade = null) {
  const pair = state.shown;
  if (!pair || state.teaching) return;
  const seconds = Math.min(Math.round(performance.now() - state.shownAt) / 1000, 86_400);
  const seen = { pair: pair.pair, revision: pair.revision, rubric_version: Number(rubric) };
  const given = { action, grade, comment: pair.comment ?? "", seconds, ...seen };
  state.teaching = action === "label" && pair.feedback ? given : null;
  const key = record(given);
  if (state.teaching) return screen.showFeedback(pair.feedback, grade);
  if (pair.feedback) return;
  history.push({ pair, action, key });
  history.splice(0, history.length - UNDOABLE);
  progress.move(action, 1, seconds);
  screen.flash(grade);
  screen.showLast(`Last: ${action === "skip" ? "skipped" : screen.gradeName(grade)}`, true);
}

// A comment that was written after the feedback still has to be sent.
function endTeaching() {
  const [given, comment] = [state.teaching, state.shown?.comment];
  if (given && comment && comment !== given.comment) record({ ...given, comment });
  state.teaching = null;
}

const commands = {
  skip: () => answer("skip"),
  cantTell: () => answer("label", null),
  help: () => byId("help").showModal(),
  comment() {
    byId("commenting").hidden = false;
    byId("comment").focus();
  },
  undo() {
    const { pair, action, key } = history.pop();
    endTeaching();
    loadedPairs.putBack(pair);
    record({ action: "undo", pair: pair.pair, key });
    progress.move(action, -1);
    screen.showLast("Undone", history.length > 0);
  },
};

byId("main").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.name === "grade") answer("label", Number(button.value));
  else commands[button?.dataset.do]?.();
});
byId("go-on").addEventListener("click", () => {
  endTeaching();
  show();
});
byId("comment").addEventListener("input", ({ target }) => {
  // The server can't store half a surrogate pair, or a NUL.
  state.shown.comment = new TextDecoder().decode(new TextEncoder().encode(target.value)).replaceAll("\0", "");
  state.typed = true;
});
// Once a comment has been typed for this pair, Backspace is for a typo in it, and undoes nothing.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Backspace" || !state.typed || !state.shown) return;
  event.stopPropagation();
  byId("comment").focus();
});
byId("comment").addEventListener("keydown", (event) => {
  if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
  event.preventDefault();
  byId(state.teaching ? "go-on" : "document").focus();
});
outbox.watch((fromAnotherTab) => {
  if (fromAnotherTab) loadedPairs.note(fromAnotherTab);
  show();
});

// Reservations are renewed only while somebody is here.
function wake() {
  state.activeAt = performance.now();
  if (!document.hidden) sender.send();
}
for (const name of ["keydown", "pointerdown", "wheel"]) {
  addEventListener(name, () => (state.activeAt = performance.now()), { passive: true });
}
for (const name of ["online", "focus", "visibilitychange", "pageshow"]) addEventListener(name, wake);
addEventListener("pagehide", () => {
  endTeaching();
  sender.leave();
});
setInterval(async () => {
  if (document.hidden || (state.shown && performance.now() - state.activeAt > IDLE)) return;
  await sender.send();
  if (!outbox.names().length) progress.fetch();
}, HEARTBEAT);
sender.send();

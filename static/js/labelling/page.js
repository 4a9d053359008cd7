import { OutboxSender } from "./outbox-sender.js";
import { LoadedPairs } from "./loaded-pairs.js";
import "./keys.js";
import { Outbox } from "./outbox.js";
import { Progress } from "./progress.js";
import * as screen from "./screen.js";

// The same answer again this soon is a bounce: nobody has read the next pair yet.
const BOUNCE = 250;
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
const state = { shown: null, shownAt: 0, activeAt: 0, last: {}, teaching: false, drained: false, outdated: false };

function asking() {
  const ahead = Math.round(AHEAD.seconds / (progress.pace ?? Infinity));
  return { have: loadedPairs.ask(), ahead: Math.min(Math.max(ahead, AHEAD.least), AHEAD.most) };
}

function delivered({ order, pairs, refused, rubric_version }) {
  const unsent = outbox.entries().map((entry) => entry.answer);
  const wasEmpty = !loadedPairs.current;
  loadedPairs.merge(order, pairs.map(screen.prepare), unsent);
  state.drained = !order.length;
  state.outdated = rubric_version !== Number(rubric);
  if (refused.length) screen.showRefused(refused);
  show();
  if (!progress.counts || (!unsent.length && (wasEmpty || !progress.exact))) progress.fetch();
}

function troubled(trouble) {
  state.trouble = trouble;
  show();
}

function show() {
  screen.showUnsent(outbox.names().length, state.trouble);
  if (state.teaching) return;
  const pair = state.outdated ? null : loadedPairs.current;
  screen.showScene(pair ? "pair" : state.outdated ? "rubric" : state.drained ? "finished" : "waiting");
  if (pair && pair !== state.shown) {
    screen.showPair(pair);
    state.shownAt = performance.now();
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
  const [pair, now, kind] = [state.shown, performance.now(), `${action} ${grade}`];
  if (!pair || state.teaching || (kind === state.last.kind && now - state.last.at < BOUNCE)) return;
  state.last = { kind, at: now };
  const seconds = Math.min(Math.round(now - state.shownAt) / 1000, 86_400);
  const comment = new TextDecoder().decode(new TextEncoder().encode(byId("comment").value)).replaceAll("\0", "");
  state.teaching = action === "label" && pair.feedback !== null;
  const seen = { pair: pair.pair, revision: pair.revision, rubric_version: Number(rubric) };
  const key = record({ action, grade, comment, seconds, ...seen });
  if (state.teaching) return screen.showFeedback(pair.feedback, grade);
  if (pair.feedback) return;
  history.push({ pair: { ...pair, comment }, action, key });
  history.splice(0, history.length - UNDOABLE);
  progress.move(action, 1, seconds);
  screen.flash(grade);
  screen.showLast(`Last: ${action === "skip" ? "skipped" : screen.gradeName(grade)}`, true);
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
    Object.assign(state, { last: {}, teaching: false });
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
  state.teaching = false;
  show();
});
byId("comment").addEventListener("keydown", (event) => {
  if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
  event.preventDefault();
  byId("document").focus();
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
addEventListener("pagehide", () => sender.leave());
setInterval(async () => {
  if (document.hidden || (state.shown && performance.now() - state.activeAt > IDLE)) return;
  await sender.send();
  if (!outbox.names().length) progress.fetch();
}, HEARTBEAT);
sender.send();

import { highlight } from "./highlight.js";

export const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const grades = all(".grade");
const FLASH = 300;
let lastQuery = null;
let flashing;

export const gradeName = (grade) =>
  grade === null ? "Can't tell" : `${grade} ${grades[grade].querySelector("strong").textContent}`;

// Built on arrival, so that its images load before it is needed.
export function prepare(pair) {
  const element = document.createElement("div");
  element.innerHTML = pair.html;
  if ("highlight" in byId("main").dataset) highlight(element, pair.query.text);
  for (const image of element.querySelectorAll("img")) {
    const note = Object.assign(document.createElement("p"), { className: "document-missing" });
    note.textContent = "The image can't be loaded.";
    image.addEventListener("error", () => image.replaceWith(note));
  }
  return { ...pair, element };
}

export function showScene(name) {
  for (const scene of all("[data-scene]")) scene.hidden = scene.dataset.scene !== name;
  for (const count of all("#left, #time-left")) count.hidden = ["removed", "set-aside"].includes(name);
}

export function showPair({ pair, query, element, feedback, comment }) {
  const changed = query.id !== lastQuery;
  lastQuery = query.id;
  if (changed) {
    byId("query-text").textContent = query.text || query.id;
    byId("query-description").textContent = query.description;
    byId("query-narrative").textContent = query.narrative;
    byId("query-context").textContent = query.context ?? "";
  }
  byId("query").classList.toggle("changed", changed);
  byId("new-query").hidden = !changed;
  byId("training").hidden = !feedback;
  byId("feedback").hidden = true;
  byId("comment").value = comment ?? "";
  byId("commenting").hidden = !comment;
  for (const grade of grades) grade.removeAttribute("aria-current");
  showDocument({ element });
  const sheet = byId("document");
  sheet.dataset.pair = pair;
  sheet.scrollTop = 0;
  sheet.focus({ preventScroll: true });
}

export function showDocument({ element }) {
  byId("document").replaceChildren(element);
}

export function showFeedback({ grade, explanation }, given) {
  const right = grade === given;
  byId("feedback").className = `notice labelling-feedback ${right ? "good" : "warn"}`;
  byId("feedback-verdict").textContent = right
    ? `Yes: ${gradeName(grade)}.`
    : `This one is ${gradeName(grade)}; you said ${gradeName(given)}.`;
  byId("feedback-reason").textContent = explanation || grades[grade].querySelector(".grade-description").textContent;
  byId("feedback").hidden = false;
  grades[grade].setAttribute("aria-current", "true");
  byId("go-on").focus();
}

export function showLast(text, canUndo) {
  byId("last").textContent = text;
  for (const button of all("[data-do=undo]")) button.disabled = !canUndo;
}

// On and off, with no fade: a fade is still being painted when a quick annotator presses the next key.
export function flash(grade) {
  grades[grade]?.setAttribute("aria-current", "true");
  clearTimeout(flashing);
  flashing = setTimeout(() => byId("feedback").hidden && grades[grade]?.removeAttribute("aria-current"), FLASH);
}

export function showUnsent(count, trouble) {
  byId("unsent").textContent = count ? `${count} unsent` : "All saved";
  byId("unsent").className = `badge ${count ? (trouble ? "warn" : "") : "good"}`;
  for (const notice of all("[data-trouble]")) notice.hidden = notice.dataset.trouble !== trouble;
}

export function showRefused(reasons) {
  byId("refused").textContent = `Not stored: ${reasons.join(" ")}`;
  byId("refused").hidden = false;
}

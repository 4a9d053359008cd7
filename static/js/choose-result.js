// On a query's page, the result that has the focus is the one that the grade keys act on.

const results = [...document.querySelectorAll(".result")];
const columns = [...document.querySelectorAll(".result-lists > section")].map((list) => [
  ...list.querySelectorAll(".result"),
]).filter((column) => column.length);
const MOVES = { KeyJ: [0, 1], KeyK: [0, -1], KeyH: [-1, 0], KeyL: [1, 0] };
const MOVED_TO = "qrelgate:moved-to-result";
let chosen = null;
let isSaving = false;

function choose(result) {
  chosen = result;
  for (const other of results) {
    other.classList.toggle("chosen", other === chosen);
    other.classList.toggle("twin", other !== chosen && other.dataset.document === chosen?.dataset.document);
    for (const button of other.querySelectorAll("[data-key]")) {
      if (other === chosen) button.setAttribute("aria-keyshortcuts", button.dataset.key);
      else button.removeAttribute("aria-keyshortcuts");
    }
  }
}

const within = (list, place) => list[Math.max(0, Math.min(place, list.length - 1))];

addEventListener("focusin", (event) => choose(event.target.closest?.(".result") ?? null));
addEventListener("focusout", (event) => event.relatedTarget || !document.hasFocus() || choose(null));
addEventListener("keydown", (event) => {
  const move = MOVES[event.code];
  if (!move || !results.length || event.ctrlKey || event.metaKey || event.altKey) return;
  const across = columns.findIndex((column) => column.includes(chosen));
  const next = chosen
    ? within(within(columns, across + move[0]), columns[across].indexOf(chosen) + move[1])
    : (columns.find((column) => column[0].closest("[data-compared]")) ?? columns.at(-1))[0];
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
});

// A lead may move on while a correction is being saved. The next grade is meant for the result that they moved to.
addEventListener("submit", (event) => (isSaving = Boolean(event.target.closest(".result"))));
addEventListener("pagehide", () => isSaving && chosen && sessionStorage.setItem(MOVED_TO, `#${chosen.id}`));

// After a correction, the page comes back with the same result chosen.
if (location.hash && sessionStorage.getItem(MOVED_TO)) location.replace(sessionStorage.getItem(MOVED_TO));
sessionStorage.removeItem(MOVED_TO);
const cameBackTo = results.find((result) => `#${result.id}` === location.hash);
cameBackTo?.focus();
choose(cameBackTo ?? null);

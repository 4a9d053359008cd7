// On a query's page, the result that has the focus is the one that the grade keys act on.

const results = [...document.querySelectorAll(".result")];
const columns = [...document.querySelectorAll(".result-lists > section")].map((list) => [
  ...list.querySelectorAll(".result"),
]).filter((column) => column.length);
const MOVES = { KeyJ: [0, 1], KeyK: [0, -1], KeyH: [-1, 0], KeyL: [1, 0] };
let chosen = null;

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
    : columns.at(-1)[0];
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
});

// After a correction, the page comes back with the same result chosen.
const cameBackTo = results.find((result) => `#${result.id}` === location.hash);
cameBackTo?.focus();
choose(cameBackTo ?? null);

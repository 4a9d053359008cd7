// Tells My labels about answers that are still in this browser's outbox.
import { Outbox } from "./outbox.js";

const note = document.getElementById("unsent-note");
const outbox = new Outbox(note.dataset.owner);

function show() {
  const count = outbox.names().length;
  note.querySelector("strong").textContent = count === 1 ? "1 answer" : `${count} answers`;
  note.hidden = !count;
}
outbox.watch(show);
show();

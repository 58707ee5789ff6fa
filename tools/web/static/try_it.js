// Hands a text to `look_at` of the "Try it" page, and its answer to the package's own editor.
import { Editor, make } from "./editor.js";
import { call } from "./python.js";

const MOST_BYTES = 5e6;
const form = document.querySelector("#try-it"), fields = form.elements;
const [status, notes, answer] = ["[role=status]", ".notes", ".answer"].map(part => form.querySelector(part));
let file; // it stands for the text until the text is edited
let text = ""; // the one that the pins point into
let corrected = "", downloaded = ""; // the answer on show, and the last one that was saved, as JSON Lines

const say = (textContent, className = "") => Object.assign(status, { textContent, className });
const editor = new Editor(answer, {
  search: async (pins, byWord) => describe(await search(file ?? pasted(), pins, byWord)),
  onChange: error => error && say(error.message, "failed"),
});
const pasted = () => new File([text], "pasted.txt");
const hasUnsavedPins = () => editor.pins.length > 0 && (!corrected || corrected !== downloaded);
const mayDropPins = () => !hasUnsavedPins() || confirm("Your corrections to this text are not downloaded. Drop them?");

async function search(source, pins, byWord = false) {
  if (source.size > MOST_BYTES) throw new Error(`${source.name} is over 5 MB: install the package for that.`);
  const method = fields.method.value, typed = fields.text.value;
  // Without labels there are no topics. Their pins wait until the clinical model is chosen again.
  const usable = pins.filter(([kind]) => method === "bundled" || kind !== "topic");
  const options = { method, pins: usable, by_word: byWord, sections: fields.sections.valueAsNumber || undefined };
  form.ariaBusy = true;
  const result = await call(form, "try_it", source.name, new Uint8Array(await source.arrayBuffer()), options);
  if (typed !== fields.text.value) throw new Error("The text has changed.");
  if (result.error) throw new Error(result.error);
  return result;
}

function describe(result) {
  const count = result.sections.length;
  notes.replaceChildren(...result.notes.map(remark => make("p", {}, remark)));
  [corrected, fields.download.hidden] = [result.corrected, !count];
  say(count ? `${count} section${count > 1 ? "s" : ""}. Click a sentence or a topic to correct it.` : "The text holds no word.");
  return result;
}

function forgetAnswer() {
  [corrected, fields.download.hidden] = ["", true];
  notes.replaceChildren();
}

function showOptions() {
  fields.sections.closest("label").hidden = fields.method.value !== "cohesion";
}

const segment = () => editor.inTurn(async () => {
  if (!text.trim()) throw new Error("Paste a text, or choose an example or a file.");
  try {
    editor.show(describe(await search(file ?? pasted(), editor.pins, editor.byWord.checked)));
  } catch (error) {

    fields.unpin.hidden = !(answer.hidden && editor.pins.length); // or they could never be removed
    throw error;
  }
  fields.unpin.hidden = true;
});

// Nothing on the page changes until the file has been read, so one that is refused costs nothing.
function take(chosen) {
  if (!chosen || !mayDropPins()) return;
  editor.inTurn(async () => {
    const result = await search(chosen, []);
    [file, text, fields.text.value] = [chosen, result.text, result.text];
    editor.reset();
    editor.show(describe(result));
  });
}

// Where pins stand after one stretch of a text was replaced. Those that lose their words are dropped.
function movedPins(pins, oldText, newText) {
  const original = [...oldText], before = [...oldText.replace(/\r\n?/g, "\n")], after = [...newText];
  const inBox = at => [...original.slice(0, at).join("").replace(/\r\n/g, "\n")].length; // a text box has no CR
  let head = 0, tail = 0;
  const shorter = Math.min(before.length, after.length);
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const end = before.length - tail, growth = after.length - before.length;
  const hasWord = (from, to) => /[\p{L}\p{N}]/u.test(after.slice(from, to).join(""));
  return pins.flatMap(([kind, from, to, topic]) => {
    [from, to] = [inBox(from), inBox(to ?? from)];
    if (head <= from && to <= end && (kind === "topic" || (head < from && from < end))) return [];
    const start = from >= end ? from + growth : Math.min(from, head);
    if (kind !== "topic") return hasWord(0, start) && hasWord(start) ? [[kind, start, null, null]] : [];
    const stop = to <= head ? to : to >= end ? to + growth : head;
    return hasWord(start, stop) ? [[kind, start, stop, topic]] : [];
  });
}

fields.text.oninput = () => {
  const oldText = text;
  [file, text] = [undefined, fields.text.value];
  editor.movePins(pins => (pins.length ? movedPins(pins, oldText, text) : pins));
  forgetAnswer();
  if (form.ariaBusy !== "true") say(editor.pins.length ? "Your pins have moved with the text." : "");
};
fields.download.onclick = () => {
  const href = URL.createObjectURL(new Blob([corrected], { type: "application/jsonl" }));
  make("a", { href, download: "corrected.jsonl" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  downloaded = corrected;
};
form.onsubmit = event => (event.preventDefault(), segment());
fields.unpin.onclick = () => (editor.reset(), segment());
fields.choose.onclick = () => fields.file.click();
fields.file.onchange = () => (take(fields.file.files[0]), fields.file.value = "");
form.querySelector("fieldset").onchange = () => {
  showOptions();
  if (corrected || form.ariaBusy === "true") segment();
};
for (const example of form.querySelectorAll("[data-text]")) {
  example.onclick = () => {
    if (!mayDropPins()) return;
    [file, text, fields.text.value, fields.method.value] = [undefined, example.dataset.text, example.dataset.text, example.dataset.method];
    editor.reset();
    forgetAnswer();
    showOptions();
    segment();
  };
}
// A file may be dropped anywhere, so that a near miss does not make the browser leave the page.
for (const kind of ["dragover", "drop"]) {
  addEventListener(kind, event => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (kind === "drop") take(event.dataTransfer.files[0]);
  });
}
// The page stores nothing, so a reload would lose the pins.
addEventListener("beforeunload", event => hasUnsavedPins() && event.preventDefault());
text = fields.text.value;
showOptions();
say("");
fields.run.disabled = false;

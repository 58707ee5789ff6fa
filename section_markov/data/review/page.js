// The page of `section-markov review`. The server puts editor.js before it, in one module.
const byId = id => document.getElementById(id);
const say = (textContent, className = "") => Object.assign(byId("status"), { textContent, className });
const complain = error => say(error.message, "failed");
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// Call a method of section_markov.review._session.Session. The address of this page holds the token.
async function call(method, ...parameters) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(parameters) };
  const response = await fetch(`/${method}${location.search}`, request).catch(() => undefined);
  if (!response || response.status === 403) {
    throw new Error("The review has stopped, and your work is saved. Run the command again, and open the address that it prints.");
  }
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function showStep(step) {
  for (const id of ["headings", "notes"]) {
    byId(id).hidden = id !== step;
    byId(`to-${id}`).ariaCurrent = id === step;
  }
}

async function showProgress() {
  const { read, repeats, ranked, accepted, is_read, problems, topics_file } = await call("progress");
  const parts = [`${counted(read, "note")}${is_read ? "" : " so far"}`];
  if (repeats) parts.push(`${repeats} empty or repeated`);
  if (ranked < read) parts.push(`${ranked.toLocaleString("en")} ranked`);
  byId("progress").textContent = [...parts, `${accepted} accepted`].join(" · ");
  byId("topics-file").textContent = topics_file;
  const [summary, list] = byId("problems").children;
  byId("problems").hidden = !problems.length;
  summary.textContent = `${counted(problems.length, "notice")} from reading the notes`;
  if (list.children.length !== problems.length) list.replaceChildren(...problems.map(line => make("li", {}, line)));
  return { is_read, is_ranked: is_read && ranked >= read };
}

// Step 1: the headings

let hasBegun = false; // until the first click or key, the list may change as more notes are read

function headingRow({ name, title, count, example, suggestion }, topics, index) {
  const declare = topic => editor.inTurn(async () => {
    await call("declare", name, topic);
    await showHeadings(index);
    say(`“${title}” now means ${topic}.`);
  });
  function offer() {
    document.querySelector("#unknown .picker")?.remove();
    const picker = topicPicker(topics, true, declare);
    picker.addEventListener("keydown", event => event.key === "Escape" && (picker.remove(), other.focus()));
    row.append(picker);
    picker.firstChild.focus();
  }
  const other = button("Another topic", offer);
  const row = make("div", { className: "heading", role: "group", ariaLabel: title },
    make("div", {}, make("b", {}, title), make("span", { className: "count" }, ` · in ${counted(count, "note")}`)),
    make("div", { className: "buttons" }, button(`Use ${suggestion}`, () => declare(suggestion), { className: "primary" }), other),
    make("blockquote", { dir: "auto" }, example));
  return row;
}

async function showHeadings(focused = 0, isRefresh = false) {
  const { headings, more, topics, can_undo } = await call("headings");
  if (isRefresh && hasBegun) return;
  const rows = headings.map((heading, index) => headingRow(heading, topics, index));
  const last = more ? `And ${counted(more, "rarer one")}.` : rows.length ? "" : "None is left.";
  byId("unknown").replaceChildren(...rows, make("p", {}, last));
  byId("undo-heading").disabled = !can_undo;
  showStep("headings");
  ((rows[focused] ?? rows.at(-1))?.querySelector("button") ?? byId("go-on")).focus();
  return rows.length;
}

// Step 2: the notes

let current; // the number of the note on show
const seen = [];
const editor = new Editor(byId("editor"), {
  search: (pins, byWord) => call("correct", current, pins, byWord),
  onChange: error => (error ? complain(error) : say("")),
  mayAddTopics: true,
});

function showNote(note) {
  current = note?.number;
  showStep("notes");
  byId("note-name").textContent = note ? note.name : "No note is left to review. Any that you skipped come back on the next run.";
  byId("warning").textContent = note?.warning ?? "";
  byId("accept").disabled = byId("skip").disabled = !note;
  byId("back").disabled = !seen.length;
  editor.reset(note?.pins);
  if (note) editor.show(note);
  editor.focus();
  scrollTo(0, 0);
}

// A second press while the first is at work must not accept a note that nobody has seen.
function leave(method, message) {
  const number = current;
  editor.inTurn(async () => {
    if (number === undefined || number !== current) return;
    await call(method, number, ...(method === "accept" ? [editor.pins] : []));
    seen.push(number);
    showNote(await call("next_note"));
    await showProgress();
    say(message);
  });
}

const toNotes = () => editor.inTurn(async () => {
  showNote(await (current === undefined ? call("next_note") : call("note", current)));
  say("");
});
byId("to-notes").onclick = byId("go-on").onclick = toNotes;
byId("to-headings").onclick = () => editor.inTurn(() => showHeadings());
byId("undo-heading").onclick = () => editor.inTurn(async () => (await call("undo_declaring"), await showHeadings(), say("Undone.")));
byId("accept").onclick = () => leave("accept", "Saved.");
byId("skip").onclick = () => leave("skip", "Skipped.");
byId("back").onclick = () => editor.inTurn(async () => seen.length && (showNote(await call("note", seen.pop())), say("")));

addEventListener("pointerdown", () => (hasBegun = true));
addEventListener("keydown", event => {
  hasBegun = true;
  if (event.target.closest(".pin-menu, .picker") || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const keys = byId("notes").hidden ? { u: "undo-heading", n: "go-on" } : { a: "accept", n: "skip", b: "back" };
  byId(keys[event.key.toLowerCase()])?.click();
});

editor.inTurn(async () => {
  say("Reading the notes…");
  let progress = await showProgress();
  const count = await showHeadings();
  say("");
  if (!count && (await showProgress()).is_read) showNote(await call("next_note"));
  const timer = setInterval(async () => {
    const wasRead = progress.is_read;
    progress = await showProgress().catch(error => (complain(error), { is_ranked: true, is_read: true }));
    if (!wasRead && !hasBegun && !byId("headings").hidden) editor.inTurn(() => showHeadings(0, true));
    if (progress.is_ranked) clearInterval(timer);
  }, 2000);
});

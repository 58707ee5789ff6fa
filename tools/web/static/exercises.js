// Brings to life the forms that tools/web/exercises.py writes.
import { call } from "./python.js";

// What a reader has typed, and the answers that a button has replaced. A browser may refuse to keep anything.
function load(key) {
  try {
    return JSON.parse(localStorage.getItem(key)) ?? {};
  } catch {
    return {};
  }
}
function save(key, work) {
  try {
    localStorage.setItem(key, JSON.stringify(work));
    return true;
  } catch {
    return false;
  }
}

for (const [number, form] of document.querySelectorAll("form.exercise").entries()) {
  const [editor, status, printed] = ["textarea", "[role=status]", ".printed"].map(part => form.querySelector(part));
  const key = `exercise ${number} of ${location.pathname}`;
  const { text = editor.defaultValue, earlier = [] } = load(key);
  const isOwn = () => !["", editor.defaultValue, form.dataset.answer].includes(editor.value);

  function show(text, className = "", output = "") {
    Object.assign(status, { textContent: text, className });
    Object.assign(printed, { textContent: output, hidden: !output });
  }

  function fit() {
    editor.rows = Math.max(4, editor.value.split("\n").length + 1);
    form.elements.back.hidden = !earlier.length;
  }

  // A verdict is about the text that was run, so it goes when that changes.
  function changed() {
    fit();
    const saved = save(key, { text: editor.value, earlier });
    show(saved ? "" : "This browser does not let the page keep your answer.", "", printed.textContent);
  }

  function replace(text, keep = own => earlier.push(own)) {
    if (isOwn()) keep(editor.value);
    editor.value = text;
    show("");
    changed();
  }

  form.onsubmit = async event => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    show("");
    try {
      const answer = editor.value;
      const result = await call(form, "exercise", Number(form.dataset.cell), answer, form.dataset.check);
      if (answer !== editor.value) show("Your answer has changed. Run it again.");
      else if (result.passed) show("✓ The checks pass.", "passed", result.printed);
      else show(`✗ ${result.hint}`, "failed", result.printed);
    } catch (error) {
      show(error.message, "failed");
    }
  };
  form.elements.solve.onclick = () => replace(form.dataset.answer);
  form.elements.restart.onclick = () => replace(editor.defaultValue);
  // Pressed again and again, this goes round all of the reader's answers.
  form.elements.back.onclick = () => replace(earlier.pop(), own => earlier.unshift(own));
  editor.oninput = changed;
  // Enter keeps the indentation, and with Shift or Control it runs. Tab is left to move the focus.
  editor.onkeydown = event => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (event.shiftKey || event.ctrlKey || event.metaKey) return form.requestSubmit();
    const line = editor.value.slice(0, editor.selectionStart).split("\n").pop();
    document.execCommand("insertText", false, `\n${line.match(/^ */)[0]}${line.endsWith(":") ? "    " : ""}`);
  };
  editor.value = text;
  fit();
}

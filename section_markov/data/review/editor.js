// The editor of `section-markov review` and of the site's "Try it". It draws what section_markov.review.editing
// describes, and turns clicks and keys into pins. A pin is [kind, start, end, topic], with offsets in code points.

// Strings among the children become text, never markup.
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const button = (label, onclick, more = {}) => make("button", { type: "button", onclick, ...more }, label);
const spelt = topic => topic.toLowerCase().replaceAll("_", " ").trim();

// A box that narrows a list of topics as one types. Enter takes the marked one, and the arrows move the mark.
export function topicPicker(topics, mayAdd, choose) {
  const box = make("input", { ariaLabel: "Topic", placeholder: "Type a topic", autocomplete: "off", spellcheck: false });
  const list = make("div", { className: "choices" });
  let marked = 0;
  function narrow() {
    const typed = spelt(box.value), place = topic => spelt(topic) === typed ? -1 : spelt(topic).indexOf(typed);
    const matches = topics.filter(topic => spelt(topic).includes(typed)).sort((a, b) => place(a) - place(b));
    list.replaceChildren(...matches.map(topic => button(topic, () => choose(topic), { tabIndex: -1 })));
    if (mayAdd && typed && !matches.some(topic => spelt(topic) === typed)) {
      const name = box.value.trim().replace(/\s+/g, "_");
      list.append(button(`New topic: ${name}`, () => choose(name), { tabIndex: -1 }));
    }
    mark(0);
  }
  function mark(index) {
    marked = Math.max(0, Math.min(index, list.children.length - 1));
    [...list.children].forEach((choice, at) => choice.classList.toggle("marked", at === marked));
    box.ariaDescription = list.children[marked]?.textContent ?? "No topic matches";
  }
  box.oninput = narrow;
  box.onkeydown = event => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) mark(marked + step);
    else if (event.key === "Enter" && !event.isComposing) list.children[marked]?.click();
    else return;
    event.preventDefault();
  };
  narrow();
  return make("div", { className: "picker" }, box, list);
}

// The pins without any topic for the characters from start to end. A longer pin keeps what lies outside.
function withoutTopics(pins, start, end) {
  return pins.flatMap(pin => {
    const [kind, from, to, topic] = pin;
    if (kind !== "topic" || to <= start || end <= from) return [pin];
    return [[kind, from, start, topic], [kind, end, to, topic]].filter(([, a, b]) => a < b);
  });
}
const withoutCut = (pins, at) => pins.filter(([kind, start]) => kind === "topic" || start !== at);

const KEYS = [["↑ ↓", "move"], ["T", "topic of the sentence"], ["S", "topic of its section"], ["C", "add or remove a cut"],
  ["Delete", "unpin"], ["U", "undo"], ["W", "word by word"]];

// search(pins, byWord) gives a drawing or throws. onChange(error) is called after each search.
export class Editor {
  pins = [];
  #earlier = []; // the pins before each correction
  #drawing;
  #cursor = 0; // an offset in the selected sentence
  #queue = Promise.resolve();

  constructor(root, { search, onChange, mayAddTopics = false }) {
    Object.assign(this, { root, search, onChange, mayAddTopics });
    this.undoButton = button("Undo", () => this.undo());
    this.clearButton = button("Remove the pins", () => this.#correct(() => []));
    this.byWord = make("input", { type: "checkbox", onchange: () => this.#correct(pins => pins) });
    this.sections = make("div", { className: "sections", onkeydown: event => this.#onKey(event) });
    root.classList.add("editor");
    root.hidden = true;
    root.replaceChildren(
      make("div", { className: "tools" }, this.undoButton, this.clearButton, make("label", {}, this.byWord, " Word by word")),
      make("p", { className: "keys" }, ...KEYS.map(([key, does]) => make("span", {}, make("kbd", {}, key), ` ${does}`))),
      this.sections);
  }

  // Begin on another text.
  reset(pins = []) {
    [this.pins, this.#earlier, this.#cursor, this.byWord.checked, this.root.hidden] = [pins, [], 0, false, true];
    this.sections.replaceChildren();
  }

  // The text was edited: move(pins) says where its pins now stand.
  movePins(move) {
    [this.pins, this.#earlier, this.root.hidden] = [move(this.pins), this.#earlier.map(move), true];
    this.sections.replaceChildren();
  }

  // Run a task once those before it are done, so that no key of a quick typist is lost or acts on an old answer.
  inTurn(task) {
    return (this.#queue = this.#queue.then(task).catch(error => this.onChange(error)));
  }

  undo() {
    this.inTurn(async () => {
      if (!this.#earlier.length) return;
      const drawing = await this.search(this.#earlier.at(-1), this.byWord.checked);
      this.pins = this.#earlier.pop();
      this.#showCorrected(drawing);
    });
  }

  // Pins that cannot all hold leave the last answer, and the pins that gave it.
  #correct(change) {
    this.focus();
    this.inTurn(async () => {
      const pins = change(this.pins), drawing = await this.search(pins, this.byWord.checked);
      if (pins !== this.pins) this.#earlier.push(this.pins);
      this.pins = pins;
      this.#showCorrected(drawing);
    });
  }

  #showCorrected(drawing) {
    const menu = this.sections.querySelector(".pin-menu"), typing = menu?.contains(document.activeElement) && document.activeElement;
    this.show(drawing);
    if (typing) this.#selected().after(menu); // the next correction has begun already
    (typing || this).focus();
    this.onChange();
  }

  #setTopic(start, end, topic) {
    this.#correct(pins => [...withoutTopics(pins, start, end), ["topic", start, end, topic]]);
  }

  #isCut(at) {
    return this.#drawing.sections.some(section => section.start === at);
  }

  // The newer correction wins: a topic that was pinned at a cut does not reach past it.
  #toggleCut(at) {
    if (!at) return;
    this.#correct(pins => {
      const kind = this.#isCut(at) ? "no_boundary" : "boundary";
      const gives = ([pinned, start, end]) => pinned === "topic" && (kind === "boundary" ? start < at && at < end : start === at);
      const older = pins.find(gives);
      return [...withoutCut(older ? withoutTopics(pins, at, older[2]) : pins, at), [kind, at, null, null]];
    });
  }

  #unpin(start, end) {
    this.#correct(pins => withoutCut(withoutTopics(pins, start, end), start));
  }

  #pinsOn(start, end) {
    return this.pins.filter(([kind, from, to]) => (kind === "topic" ? from < end && start < to : from === start));
  }

  #sentences() {
    return [...this.sections.querySelectorAll(".sentence")];
  }

  #selected() {
    return this.#sentences().findLast(sentence => sentence.span[0] <= this.#cursor);
  }

  focus(at = this.#cursor) {
    this.#cursor = at;
    this.sections.querySelector(".pin-menu")?.remove();
    const selected = this.#selected();
    this.#sentences().forEach(sentence => (sentence.tabIndex = sentence === selected ? 0 : -1));
    selected?.focus();
  }

  #offer(anchor, [start, end], what) {
    this.focus(what === "section" && start <= this.#cursor && this.#cursor < end ? this.#cursor : start);
    const { topics, sections } = this.#drawing, used = sections.map(section => section.topic);
    const present = sections.findLast(section => section.start <= start).topic; // first, so that Enter alone confirms it
    const choices = [...new Set([present, ...used, ...topics])];
    const cut = this.#isCut(start) ? "Remove this cut" : "Start a section here";
    const menu = make("div", { className: "pin-menu", role: "group", ariaLabel: `Correct this ${what}` },
      ...(topics.length ? [make("small", {}, `Topic of this ${what}`),
        topicPicker(choices, this.mayAddTopics, topic => this.#setTopic(start, end, topic))] : []),
      make("div", { className: "tools" },
        ...(start ? [button(cut, () => this.#toggleCut(start))] : []),
        ...(this.#pinsOn(start, end).length ? [button("Unpin", () => this.#unpin(start, end))] : []),
        button("Cancel", () => this.focus())));
    anchor.after(menu);
    menu.querySelector("input, button").focus();
  }

  #onKey(event) {
    if (event.key === "Escape") return this.focus();
    const sentence = event.target.closest(".sentence"), key = event.key.toLowerCase();
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    if (!sentence || (hasModifier && key !== "z")) return;
    const all = this.#sentences(), move = step => () => this.focus((all[all.indexOf(sentence) + step] ?? sentence).span[0]);
    const open = () => sentence.click(), unpin = () => this.#unpin(...sentence.span), undo = () => this.undo();
    const action = {
      arrowdown: move(1), arrowright: move(1), arrowup: move(-1), arrowleft: move(-1),
      t: open, enter: open, " ": open, delete: unpin, backspace: unpin, u: undo, z: undo,
      s: () => sentence.closest(".found").querySelector(".topic").click(),
      c: () => this.#toggleCut(sentence.span[0]),
      w: () => this.byWord.click(),
    }[key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  #sentence([start, end, text]) {
    const kinds = this.#pinsOn(start, end).map(([kind]) => kind);
    const sentence = make("span", {
      role: "button", tabIndex: -1, span: [start, end], className: ["sentence", ...kinds.map(kind => `pinned-${kind}`)].join(" "),
      onfocus: () => (this.#cursor = start <= this.#cursor && this.#cursor < end ? this.#cursor : start),
      ariaDescription: kinds.length ? "pinned" : null,
      onclick: () => this.#offer(sentence, [start, end], this.byWord.checked ? "word" : "sentence"),
    }, text);
    return sentence;
  }

  #section({ start, end, topic, confidence, colour, time, sentences }) {
    const label = button(topic, () => this.#offer(head, [start, end], "section"), { className: "topic", tabIndex: -1 });
    const head = make("div", {}, label, make("span", { className: "sure" }, ` · ${Math.round(100 * confidence)}% sure`),
      ...(time ? [" · ", make("time", {}, time)] : []));
    const block = make("div", { className: "found" }, head,
      make("div", { className: "words", dir: "auto" }, ...sentences.map(sentence => this.#sentence(sentence))));
    block.style.background = colour;
    return block;
  }

  show(drawing) {
    this.#drawing = drawing;
    this.sections.replaceChildren(...drawing.sections.map(section => this.#section(section)));
    this.#selected()?.setAttribute("tabindex", 0);
    [this.undoButton.disabled, this.clearButton.disabled] = [!this.#earlier.length, !this.pins.length];
    this.root.hidden = !drawing.sections.length;
  }
}

// What is cut off, printed over something else or broken in two, at the present width of the window.
() => {
  const faults = [], all = selector => [...document.querySelectorAll(selector)];
  const add = (kind, text) => faults.push(`${kind}: at ${innerWidth} px, ${text.trim().slice(0, 70)}`);
  const { scrollWidth } = document.documentElement;
  if (scrollWidth > innerWidth) add("the page overflows", `${scrollWidth} px`);

  for (const box of all("main :is(div, pre, table, p, form, .katex-display)")) {
    if (box.scrollWidth <= box.clientWidth + 2 || !box.clientWidth) continue;
    const { overflowX, backgroundAttachment } = getComputedStyle(box);
    const scrollsWithShadow = overflowX === "auto" && backgroundAttachment.includes("local");
    if (overflowX !== "visible" && !scrollsWithShadow) add("cut off with no sign", box.textContent);
  }

  // A table may scroll, but an equation must be seen whole.
  for (const box of all(".katex-display")) {
    if (box.scrollWidth > box.clientWidth + 2) add("an equation is too wide", box.textContent);
  }

  for (const number of all(".katex-tag")) {
    const a = number.getBoundingClientRect();
    const under = [...number.parentElement.querySelectorAll(".katex-base")].map(part => part.getBoundingClientRect());
    if (under.some(b => a.left < b.right - 1 && b.left < a.right && a.top < b.bottom - 1 && b.top < a.bottom - 1)) {
      add("an equation is under its number", number.textContent);
    }
  }

  const range = new Range();
  for (const table of all("main table")) {
    const texts = document.createTreeWalker(table, NodeFilter.SHOW_TEXT);
    for (let text; (text = texts.nextNode());) {
      for (const word of text.parentElement.closest(".katex") ? [] : text.data.matchAll(/\p{Script=Latin}{5,}/gu)) {
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        if (range.getClientRects().length > 1) add("a broken word", word[0]);
      }
    }
  }
  return faults;
}

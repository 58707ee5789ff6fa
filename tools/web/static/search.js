// The search box. tools/web/search.py writes its index.
import { make } from "./elements.js";
import MiniSearch from "./minisearch.js";

const FILLER = new Set(("a an and are can do does for from get how i in is it me mean means my of on or the this to " +
  "use what where which why with").split(" "));
const WEIGHT = { page: 2, section: 1, term: 1, definition: 0.4, Guides: 1.6, "The book": 1, Source: 0.5 };
// Install, installs, installing and installation are one word.
const stem = word => word.replace(/(?<=.{3})(ation|ing|ed|es|(?<!s)s|e)$/, "");
const processTerm = term => (FILLER.has(term.toLowerCase()) ? null : stem(term.toLowerCase()));
// A name as people type it, with or without `sm.`, its module and its brackets.
const bare = name => name.trim().replace(/^(sm|section_markov(\.[a-z_]+)*)\.(?=\w)|^\.|\(.*\)$|\?$/g, "").trim();

const ready = fetch(new URL("../search.json", import.meta.url)).then(async response => {
  const entries = (await response.json()).map((entry, id) => ({ ...entry, id }));
  const index = new MiniSearch({ fields: ["title", "under", "text"], processTerm });
  await index.addAllAsync(entries, { chunkSize: 400 });
  return { entries, index };
});

// How nearly an entry is the very thing that was asked for. A name's own place comes before any mention of it.
function nearness({ title, under, text, kind, shelf }, query, namesSource) {
  const [name, asked] = [bare(title), bare(query)];
  const [lower, wanted] = [name, asked.replace(/^(what (is|are|does) )(an? |the )?| (mean|do)$/gi, "")]
    .map(text => text.toLowerCase());
  const whole = lower === wanted || lower.split(/, | \(|\)/).includes(wanted);
  const member = lower.endsWith(`.${wanted}`) || (/^-/.test(wanted) && lower === wanted.split(/[ =]/)[0]);
  // The source has a page for each format and task, but who names one wants to use it, and not to read its code.
  if (!whole && !member) {
    if (shelf !== "Guides" || kind === "term") return 0;
    const mentions = words => ` ${words} `.toLowerCase().replace(/[,.:?]/g, "").includes(` ${wanted} `);
    if (mentions(title) || (kind === "page" && mentions(under))) return 2;
    return namesSource && mentions(text) ? 1.5 : 0;
  }
  if (shelf === "Source" && kind !== "definition") return 1;
  return { term: 8, page: 8, section: 2, definition: 1 }[kind] + (whole ? 2 : 0) + (name === asked ? 1 : 0);
}

export async function find(query) {
  const { entries, index } = await ready;
  const scores = new Map(index.search(bare(query), {
    boost: { title: 4, under: 1.2 },
    prefix: (term, at, terms) => at === terms.length - 1 && term.length > 2,
    fuzzy: term => (term.length > 5 ? 1 : false),
    boostDocument: id => WEIGHT[entries[id].kind] * WEIGHT[entries[id].shelf],
  }).map(hit => [hit.id, hit.score]));
  const namesSource = entries.some(({ shelf, kind, title }) =>
    shelf === "Source" && kind !== "definition" && title.toLowerCase() === bare(query).toLowerCase());
  const ranked = entries.map(entry => [nearness(entry, query, namesSource), scores.get(entry.id) ?? 0, entry]);
  return ranked.filter(([near, score]) => near || score)
    .sort((a, b) => b[0] - a[0] || b[1] - a[1]).slice(0, 20).map(([, , entry]) => entry);
}

function excerpt(text, query) {
  const places = query.split(/\W+/).map(processTerm).filter(Boolean).map(term => text.toLowerCase().indexOf(term));
  const found = places.find(place => place >= 0) ?? 0;
  const start = found < 100 ? 0 : text.lastIndexOf(" ", found - 40) + 1;
  return (start ? "…" : "") + text.slice(start, start + 170) + (text.length > start + 170 ? "…" : "");
}

const input = make("input", {
  type: "search", ariaLabel: "Search", placeholder: "A name, a flag, a term or a question",
  autocapitalize: "off", spellcheck: false, oninput: show,
});
const [hits, count] = [make("ol", {}), make("p", { role: "status" })];
const close = make("button", { type: "button", onclick: () => dialog.close() }, "Close");
const dialog = make("dialog", { id: "search-box", ariaLabel: "Search" }, make("div", {}, input, close), count, hits);
document.body.append(dialog);

async function show() {
  const query = input.value;
  count.textContent = "Searching…";
  const found = query.trim() ? await find(query).catch(() => null) : [];
  if (query !== input.value) return;
  count.textContent = !found ? "The index could not be loaded." :
    found.length || !query.trim() ? "" : `Nothing was found for “${query}”.`;
  hits.replaceChildren(...(found ?? []).map(({ href, title, under, text, shelf }) => make("li", {},
    make("a", { href }, make("b", {}, title), make("small", {}, `${shelf} · ${under}`), excerpt(text, query)))));
}

dialog.onclick = event => (event.target === dialog || event.target.closest("a")) && dialog.close();
dialog.onkeydown = event => {
  const stops = [input, ...hits.querySelectorAll("a")], step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) stops[stops.indexOf(document.activeElement) + step]?.focus();
  else if (event.key === "Enter" && event.target === input) stops[1]?.click();
  else if (event.key === "Escape") dialog.close();
  else return;
  event.preventDefault();
};

export function open() {
  dialog.showModal();
  input.select();
}

"""The built site, read in headless Chromium. `make test-site` builds it and runs this."""

import ast
import json
import os
import re
import zipfile
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urldefrag

import nbformat
import pytest
from assignments import ASSIGNMENTS
from notebooks import ROOT, read
from playwright.sync_api import expect
from web.contents import NBS, PAGES, name_of, released
from web.navigation import FIRST

import section_markov as sm
from section_markov.commands.arguments import make_parser
from section_markov.examples import example_reports, running_report

SITE, PHONE = ROOT / "_docs", 390
ON_DISK = sorted(path for path in NBS.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)
LAYOUT = Path(__file__).with_name("layout.js").read_text(encoding="utf-8")
UNRENDERED = re.compile(
    r"\\[A-Za-z]{2,}|\\[(\[]|\$[^$\n]+\$|\$\$|\]\([\w#]|\]\{#|^#\||:::|\| *:?-{3,}|(?<![^\s(])–[a-z]+",
    re.MULTILINE,
)
SURVEY = """async () => {
    const all = selector => [...document.querySelectorAll(selector)];
    const shown = all(".callout[title=Solution] .callout-body").filter(body => body.checkVisibility());
    all("main details").forEach(fold => fold.open = true);
    all(".callout-collapse").forEach(fold => fold.classList.add("show"));
    await document.fonts.ready;
    const main = document.querySelector("main").cloneNode(true);
    main.querySelectorAll("pre, code, script, style, textarea, .katex").forEach(element => element.remove());
    const failed = '.katex-error, .math:not(:has(.katex)), .katex [style*="#cc0000"], .katex [style*="204, 0, 0"]';
    const texts = elements => elements.map(element => element.textContent.trim().slice(0, 70));
    return [main.textContent, all("a[href]").map(link => link.href), {
        "broken image, or no alt text": all("img").filter(image => !image.naturalWidth || !image.alt).map(i => i.src),
        "failed TeX": texts(all(failed)),
        "a solution is not folded": texts(shown),
        "no copy button": texts(all("pre.sourceCode").filter(code =>
            !code.closest(".code-copy-outer-scaffold")?.querySelector(".code-copy-button"))),
    }];
}"""


@cache
def ids_in(page):
    return set(re.findall(r' id="([^"]+)"', page.read_text(encoding="utf-8")))


def broken_links(links, folder, address):
    for link in set(links):
        if link.startswith(address):
            target, anchor = urldefrag(unquote(link.removeprefix(address)))
            path = folder / (f"{target}index.html" if target.endswith("/") else target)
            if not path.is_file() or (anchor and anchor not in ids_in(path)):
                yield f"broken link: {link}"


def inspect(page, served, picture=None):
    """What is wrong with a page once everything folded is open, on a desktop and on a phone."""
    prose, links, found = page.evaluate(SURVEY)
    yield from (f"{kind}: {text}" for kind, texts in found.items() for text in texts)
    yield from broken_links(links, *served)
    yield from (f"raw TeX or Markdown, or a flag with a dash: {text}" for text in UNRENDERED.findall(prose))
    for width in (page.viewport_size["width"], PHONE):
        page.set_viewport_size({"width": width, "height": 900})
        yield from page.evaluate(LAYOUT)
        if picture:
            page.screenshot(path=f"{picture}-{width}.png", full_page=True)


@pytest.mark.parametrize("notebook", ON_DISK, ids=name_of)
def test_page(notebook, visit, served):
    name, folder = name_of(notebook), os.environ.get("SCREENSHOTS")
    page, faults = visit(f"book/{name}.html")
    assert page.locator("#quarto-sidebar a[aria-current]").count() == 1
    if notebook not in ASSIGNMENTS:
        solutions = sum(cell.source.count('title="Solution"') for cell in read(notebook).cells)
        assert page.locator(".callout[title=Solution]").count() == solutions
    faults.extend(inspect(page, served, folder and Path(folder, name)))
    assert not faults, "\n".join(faults)


def test_a_faulty_page_is_caught(visit, served):
    elsewhere = served[1].replace("127.0.0.1", "localhost")  # this same server under another name
    (served[0] / "faulty.html").write_text(
        f'<meta charset="utf-8"><main><a href="gone.html">a</a><img src="{elsewhere}a.png" alt="a"> –flag '
        '<b class="math">x</b><div style="width:900px">wide</div><script>console.error("a"); missing()</script>'
        '<pre class="sourceCode" style="width:9px; overflow:auto">clipped</pre>'
        '<div class="callout" title="Solution"><p class="callout-body">42</p></div>'
        '<p><b class="katex-base">x = 1</b><b class="katex-tag" style="margin-left:-20px">(1)</b></p>'
        '<div class="katex-display" style="width:9px">equation</div>'
        '<table style="width:9px; word-break:break-all"><tr><td>broken</td></tr></table></main>',
        encoding="utf-8",
    )
    page, faults = visit("faulty.html")
    faults.extend(inspect(page, served))
    assert len({fault.partition(":")[0] for fault in faults}) == 14


def test_the_sidebar_has_every_notebook_in_order_and_keeps_book_guides_and_source_apart(visit):
    page, _ = visit("book/index.html")
    shelves = page.eval_on_selector_all(
        ".sidebar-menu-container > ul > li",
        """items => items.map(item => [item.querySelector("summary, a").textContent,
            [...item.querySelectorAll("a[href]")].map(a => a.href.split("/").pop() || "index.html")])""",
    )
    rest = [path for path in ON_DISK if name_of(path) not in FIRST]
    assert shelves == [
        *([title, [f"{name}.html"]] for name, title in FIRST.items()),
        ["PDF and slides", ["lecturers.html#the-materials"]],
        *(
            [title, [f"{name_of(path)}.html" for path in rest if path.relative_to(NBS).parts[0][0] in parts]]
            for title, parts in [("The book", "123456"), ("Guides", "7"), ("Source", "8")]
        ),
    ]


def test_every_released_address_leads_to_its_page_and_keeps_its_anchor(visit):
    assert len(released()) == 251
    for file, now in released().items():
        assert read(SITE / "notebooks" / file).cells[0] == read(PAGES[now]).cells[0]
        assert (SITE / f"{now}.html").is_file()
        if (old := name_of(Path(file))) != now:
            page, faults = visit(f"book/{old}.html#an-anchor")
            page.wait_for_url(f"**/book/{now}.html#an-anchor")
            assert not faults


def test_every_exported_function_class_and_method_has_an_anchor():
    wanted = set()
    for module in (ROOT / "section_markov").rglob("*.py"):
        source = module.read_text(encoding="utf-8")
        if notebook := re.search(r"File to edit: (\S+\.ipynb)", source):
            page = SITE / f"{name_of(Path(notebook[1]))}.html"
            for outer in ast.parse(source).body:
                if isinstance(outer, ast.FunctionDef | ast.ClassDef):
                    inner = outer.body if isinstance(outer, ast.ClassDef) else []
                    methods = [
                        f"{outer.name}.{one.name}" for one in inner if isinstance(one, ast.FunctionDef)
                    ]
                    wanted |= {(page, name) for name in [outer.name, *methods]}
    assert len(wanted) > 300 and not [(page.name, name) for page, name in wanted if name not in ids_in(page)]


@pytest.mark.parametrize("name", ["Segmenter.segment", "Document.by_topic", "read_documents"])
def test_the_reference_leads_to_the_line_that_defines_a_name(name, visit):
    page, faults = visit("book/reference.html")
    page.locator(f'[id="sm-{name}"]').get_by_role("link", name="Read its code").first.click()
    line = page.locator("span:has(> :target)")
    expect(line).to_contain_text(f"def {name.rpartition('.')[2]}(")
    expect(line).to_be_in_viewport()
    assert not faults


def test_the_paper_map_leads_to_definitions(visit):
    page, _ = visit("book/paper_map.html")
    links = page.eval_on_selector_all("main td a:has(> code)", "all => all.map(a => [a.textContent, a.hash])")
    assert len(links) > 20 and not [
        name for name, anchor in links if not anchor.endswith(name.split(".")[-1])
    ]


def test_a_download_is_its_notebook_with_a_note_on_running_it():
    (wheel,) = SITE.glob("dist/*.whl")
    with zipfile.ZipFile(SITE / "notebooks.zip") as archive:
        assert archive.read(wheel.name) == wheel.read_bytes()
        for path in ON_DISK:
            name = path.relative_to(NBS).as_posix()
            assert archive.read(name) == (SITE / "notebooks" / name).read_bytes()
            title, note, *rest = nbformat.reads(archive.read(name).decode(), 4).cells
            assert wheel.name in note.source and f"notebook {path.name}" in note.source
            assert path in ASSIGNMENTS or [title, *rest] == read(path).cells


@pytest.mark.parametrize("path", ASSIGNMENTS, ids=name_of)
def test_an_assignment_shows_its_starter_and_offers_its_solution(path, visit, browser):
    page, _ = visit(f"book/{name_of(path)}.html")
    expect(page.locator("main")).to_contain_text("your code goes here")
    links = page.eval_on_selector_all(".about-page a[download]", "all => all.map(a => a.href)")
    starter, solution = (browser.request.get(link).text() for link in links)
    assert "your code goes here" in starter and "your code goes here" not in solution


def first_hits(page, queries):
    """The addresses of the first three hits for each query."""
    script = """async queries => {
        const { find } = await import("./static/search.js");
        return Promise.all(queries.map(async query => (await find(query)).slice(0, 3).map(hit => hit.href)));
    }"""
    return dict(zip(queries, page.evaluate(script, list(queries)), strict=True))


def test_search_leads_names_flags_terms_and_questions_to_their_own_place(visit):
    page, faults = visit("book/glossary.html")
    terms = page.eval_on_selector_all("main dt > span", "all => all.map(s => [s.textContent, s.id])")
    commands = make_parser()._actions[-1].choices
    flags = {
        flag for one in commands.values() for action in one._actions[1:] for flag in action.option_strings
    }
    wanted = {
        **{f"what is {term.strip().lower()}?": f"glossary.html#{anchor}" for term, anchor in terms},
        **{term.strip(): f"glossary.html#{anchor}" for term, anchor in terms},
        **{form: f"reference.html#sm-{name}" for name in sm.__all__ for form in (name, f"sm.{name}()")},
        **{flag: rf"reference.html#\w+{flag}" for flag in flags},
        "n_best": "reference.html#sm-Segmenter.n_best",
        "Document.by_topic": "reference.html#sm-Document.by_topic",
        "read_words": "words.html#read_words",
        "Label Studio": "guide_command_line.html.*",
        "slides": "lecturers.html.*",
        "log-linear": "(smoothing|glossary).html.*",
        **dict.fromkeys(
            ["how to install", "How do I install it?", "installation", "pip install"], "install.html"
        ),
        **dict.fromkeys(
            ["how do I train a model", "how to train on my own documents", "training my own model"],
            "(guide_own_files.html.*|guide_command_line.html#train.*)",
        ),
    }
    hits = first_hits(page, wanted)
    missed = {
        query: found
        for query, found in hits.items()
        if not any(re.fullmatch(wanted[query], h) for h in found)
    }
    assert len(terms) > 20 and len(flags) > 20 and not faults
    assert not missed, "\n".join(map(str, missed.items()))


@pytest.mark.parametrize("width", [1366, PHONE])
def test_the_search_box(width, visit):
    page, faults = visit("book/index.html", width)
    page.get_by_role("button", name="Search").click()
    box = page.get_by_role("searchbox")
    box.fill("<img src=zzqq>")
    expect(page.locator("#search-box [role=status]")).not_to_have_text("Searching…")
    assert not page.locator("#search-box img").count()
    box.fill("--confidence")
    expect(page.locator("#search-box a b").first).to_have_text("--confidence")
    box.press("Enter")
    expect(page.locator("tr:has(:target)")).to_be_in_viewport()
    assert not faults


def test_a_command_is_copied_without_its_prompt_or_its_answer(visit):
    page, _ = visit("book/guide_command_line.html")
    page.locator(".code-copy-outer-scaffold:has(pre.sh) .code-copy-button").first.click()
    assert re.fullmatch(r"section-markov segment [^\n]+", page.evaluate("navigator.clipboard.readText()"))


def test_the_front_page_installs_from_the_site(visit, browser):
    page, _ = visit("book/index.html")
    (address,) = re.findall(r'pip install "section-markov @ (\S+)"', page.locator("main").inner_text())
    assert browser.request.get(address).ok


def test_on_a_phone_a_verdict_is_in_view_and_leads_to_its_evidence(visit):
    page, _ = visit("book/verdicts.html", PHONE)
    table = page.locator("main table").first
    assert table.evaluate("table => table.scrollWidth <= table.clientWidth")
    links = table.locator("a").evaluate_all("all => all.map(a => a.href)")
    assert len(links) > 15
    for link in set(links):
        page.goto(link)
        assert page.locator(":target :is(img, table)").count(), link


def test_the_front_picture_is_shaped_for_a_phone(visit):
    page, _ = visit("book/index.html", PHONE)
    box = page.locator("main img").first.bounding_box()
    assert box["width"] <= 1.4 * box["height"]


def test_the_table_can_be_stepped_through(visit):
    page, faults = visit("book/play.html")
    figure = page.locator("#stepper")
    story = figure.locator(".story")
    expect(story).to_contain_text("allergies ends with sentence 1")
    figure.get_by_role("button", name="Next").click()
    expect(story).to_contain_text("complaint ends with sentence 1")
    figure.get_by_role("button", name="exam, sentence 7").click()
    expect(story).to_contain_text("sentences 6–7, after allergies")
    expect(figure.get_by_label("Step")).to_have_attribute("aria-valuetext", re.compile("exam, sentence 7"))
    expect(figure.locator(".winner td").last).to_have_text(figure.locator(".current").inner_text())
    figure.get_by_label("Step").press("End")
    expect(story).to_contain_text("complaint: sentences 1–3. We are back at the start")
    expect(figure.locator(".current")).to_have_count(len(running_report()))
    assert not faults


def test_a_phone_shows_the_steppers_sentences_and_all_its_columns(visit):
    page, _ = visit("book/play.html", PHONE)
    page.get_by_role("button", name="exam, sentence 7").click()
    expect(page.locator("#stepper").get_by_text("She takes ibuprofen twice daily")).to_be_visible()
    fits = (
        "all => all.map(c => c.getBoundingClientRect().right < innerWidth && c.scrollWidth <= c.clientWidth)"
    )
    assert page.eval_on_selector_all("#stepper .winner td", fits) == [True] * 7
    assert all(page.eval_on_selector_all("#stepper th, #stepper td", fits))


def test_the_sliders_show_what_the_package_answers(visit):
    page, faults = visit("book/play.html")
    figure, answers = page.locator("#sliders"), set()
    for theta_stop, theta, alpha_stop, alpha in [(0, 0, 7, 1), (4, 5, 3, 0.2), (0, 0, 0, 0.02)]:
        for name, stop, value in [("theta", theta_stop, theta), ("alpha", alpha_stop, alpha)]:
            figure.get_by_label(name).fill(str(stop))
            expect(figure.get_by_label(name)).to_have_attribute("aria-valuetext", json.dumps(value))
        model = sm.SectionMarkovModel(theta, alpha).fit(example_reports(), calibrate=False)
        answer = model.segment(running_report())
        expect(figure.locator(".answer > div")).to_have_text([s.topic + s.text for s in answer])
        answers.add(tuple(answer.topics))
    assert len(answers) == 3 and not faults


def test_after_back_the_controls_agree_with_the_figures(visit, served):
    page, _ = visit("book/play.html")

    def state():
        controls = page.eval_on_selector_all(".play :is(input, select)", "all => all.map(one => one.value)")
        return controls, page.locator(".play").all_inner_texts()

    at_first = state()
    page.get_by_label("theta").fill("4")
    page.get_by_label("Step").fill("9")
    page.get_by_label("Report").select_option(index=1)
    changed = state()
    page.goto(f"{served[1]}book/install.html")
    page.go_back()
    page.wait_for_timeout(300)  # a browser restores controls after the page has loaded
    assert changed != at_first and state() in (at_first, changed)

"""The built site, read in headless Chromium. `make test-site` builds it and runs this."""

import os
import re
import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urldefrag

import pytest
from nbdev.config import nbpath2html
from notebooks import NOTEBOOKS, ROOT
from playwright.sync_api import expect, sync_playwright

from section_markov import SectionMarkovModel
from section_markov.examples import example_reports, running_report

SITE = ROOT / "_docs"
DESKTOP, PHONE = {"width": 1366, "height": 900}, {"width": 360, "height": 740}
UNRENDERED = re.compile(
    r"\\[A-Za-z]{2,}|\\[(\[]|\$[^$\n]+\$|\$\$|\]\([\w#]|^#\||:::|\| *:?-{3,}", re.MULTILINE
)
PROSE = """() => {
    const main = document.querySelector("main").cloneNode(true);
    main.querySelectorAll("pre, code, script, style, .katex").forEach(element => element.remove());
    return main.textContent;
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A local server's folder and address. The site is in a subfolder, as it is on GitHub Pages."""
    folder = tmp_path_factory.mktemp("served")
    (folder / "book").symlink_to(SITE)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or shutil.which("google-chrome")
    assert executable, "install Chromium, and put it on PATH"
    with sync_playwright() as playwright:
        no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=executable, args=[no_names])


@pytest.fixture
def visit(browser, served):
    """Opens a page, and gives it with the list into which its faults fall as they happen."""
    page, faults = browser.new_page(viewport=DESKTOP), []

    def stay_local(route):
        if route.request.url.startswith(served[1]):
            return route.continue_()
        faults.append(f"request to another host: {route.request.url}")
        route.abort()

    def visit(name):
        assert page.goto(served[1] + name).ok
        return page, faults

    page.route("**/*", stay_local)
    page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
    page.on(
        "console",
        lambda line: line.type == "error" and faults.append(f"console: {line.text} {line.location}"),
    )
    yield visit
    page.close()


def broken_links(page, folder, address):
    for link in set(page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")):
        if link.startswith(address):
            target, anchor = urldefrag(unquote(link.removeprefix(address)))
            path = folder / (f"{target}index.html" if target.endswith("/") else target)
            if not path.is_file() or (anchor and f'id="{anchor}"' not in path.read_text(encoding="utf-8")):
                yield f"broken link: {link}"


def inspect(page, served):
    """What is wrong with a page once everything folded is open."""
    page.eval_on_selector_all("details", "folds => folds.forEach(fold => fold.open = true)")
    yield from broken_links(page, *served)
    bad = "images => images.filter(image => !image.naturalWidth || !image.alt).map(image => image.src)"
    yield from (f"broken image, or no alt text: {src}" for src in page.eval_on_selector_all("img", bad))
    yield from (f"raw TeX or Markdown: {text}" for text in UNRENDERED.findall(page.evaluate(PROSE)))
    failed = '.katex-error, .math:not(:has(.katex)), .katex [style*="#cc0000"], .katex [style*="204, 0, 0"]'
    yield from (f"failed TeX: {text}" for text in page.locator(failed).all_text_contents())
    page.set_viewport_size(PHONE)
    if (width := page.evaluate("document.documentElement.scrollWidth")) > PHONE["width"]:
        yield f"overflow on a phone: {width} pixels"


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_page(notebook, visit, served):
    name, folder = nbpath2html(notebook).name, os.environ.get("SCREENSHOTS")
    page, faults = visit(f"book/{name}")
    assert page.locator("#quarto-sidebar a.active").count() == 1
    if folder:
        page.screenshot(path=Path(folder, f"{notebook.stem}.png"), full_page=True)
    faults.extend(inspect(page, served))
    if folder:
        page.screenshot(path=Path(folder, "phone", f"{notebook.stem}.png"), full_page=True)
    assert not faults, "\n".join(faults)


def test_a_faulty_page_is_caught(visit, served):
    elsewhere = served[1].replace("127.0.0.1", "localhost")  # this same server under another name
    (served[0] / "faulty.html").write_text(
        f'<main><a href="gone.html">a</a><img src="{elsewhere}a.png" alt="a"> $\\theta$ <b class="math">x</b>'
        '<div style="width:900px">wide</div><script>console.error("a"); missing()</script></main>'
    )
    page, faults = visit("faulty.html")
    faults.extend(inspect(page, served))
    assert len({fault.partition(":")[0] for fault in faults}) == 8


def test_the_sidebar_keeps_the_order_of_the_chapters(visit):
    page, _ = visit("book/index.html")
    links = page.eval_on_selector_all("#quarto-sidebar a.sidebar-link[href]", "all => all.map(a => a.href)")
    chapters = [nbpath2html(path).name for path in NOTEBOOKS if path.stem != "index"]
    assert [link.rpartition("/")[2] for link in links] == ["", *chapters]


def test_downloads_are_the_notebooks_themselves():
    with zipfile.ZipFile(SITE / "notebooks.zip") as archive:
        for path in NOTEBOOKS:
            assert (
                archive.read(path.name) == (SITE / "notebooks" / path.name).read_bytes() == path.read_bytes()
            )


def test_search_finds_log_linear(visit):
    page, faults = visit("book/index.html")
    page.locator("#quarto-search button").click()
    page.locator("input.aa-Input").fill("log-linear")
    expect(page.locator('.aa-Panel a[href*="smoothing.html"]').first).to_be_visible()
    assert not faults


def test_the_table_can_be_stepped_through(visit):
    page, faults = visit("book/play.html")
    figure = page.locator("#stepper")
    story = figure.locator(".story")
    expect(story).to_contain_text("allergies ends with sentence 1")
    figure.get_by_role("button", name="Next").click()
    expect(story).to_contain_text("complaint ends with sentence 1")
    figure.get_by_role("button", name="exam, sentence 7").click()
    expect(story).to_contain_text("sentences 6–7, after allergies")
    expect(figure.locator(".winner td").last).to_have_text(figure.locator(".current").inner_text())
    figure.get_by_label("Step").press("End")
    expect(story).to_contain_text("complaint: sentences 1–3. We are back at the start")
    expect(figure.locator(".current")).to_have_count(len(running_report()))
    assert not faults


def test_the_sliders_show_what_the_package_answers(visit):
    page, faults = visit("book/play.html")
    figure, answers = page.locator("#sliders"), set()
    for theta_stop, theta, alpha_stop, alpha in [(0, 0, 7, 1.0), (4, 5, 3, 0.2), (0, 0, 0, 0.02)]:
        figure.get_by_label("theta").fill(str(theta_stop))
        figure.get_by_label("alpha").fill(str(alpha_stop))
        answer = SectionMarkovModel(theta, alpha).fit(example_reports()).segment(running_report())
        expect(figure.locator(".answer > div")).to_have_text([s.topic + s.text for s in answer])
        answers.add(tuple(answer.topics))
    assert len(answers) == 3 and not faults

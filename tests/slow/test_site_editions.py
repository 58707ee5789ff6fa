"""The PDF and the slides that are built with the site."""

import os
import re
from pathlib import Path

import pypdf
import pypdfium2
import pytest
from assignments import ASSIGNMENTS, REGION
from notebooks import ROOT, read
from test_site import UNRENDERED, broken_links
from web import pdf, slides
from web.contents import PDF, opening_of

BOOK, MARGIN = ROOT / "_docs" / PDF, 45  # points, a little less than the design leaves at each side
# What sticks out of the present slide, or is cut off inside it.
OVERFLOW = """() => {
    const slide = Reveal.getCurrentSlide(), frame = document.querySelector(".slides").getBoundingClientRect();
    const parts = ":is(p, li, table, pre, img, .katex-base, div):not(aside *, .footer, .footer *)";
    const faults = [...slide.querySelectorAll(parts)]
        .filter(part => {
            const box = part.getBoundingClientRect();
            const isTiny = part.matches("img") && box.height < frame.height / 4;
            return box.bottom > frame.bottom + 8 || box.right > frame.right + 8 || isTiny;
        });
    return faults.map(part => `${slide.id}: ${part.outerHTML.slice(0, 60)}`).slice(0, 1);
}"""


@pytest.fixture(scope="module")
def pages():
    return [page.get_textpage() for page in pypdfium2.PdfDocument(BOOK)]


def letters(text):
    return re.sub("[^a-z]", "", text.lower())


def test_nothing_runs_off_a_page_of_the_pdf(pages):
    width, height = pypdfium2.PdfDocument(BOOK)[0].get_size()
    outside = {
        number
        for number, page in enumerate(pages, 1)
        for left, bottom, right, top in map(page.get_rect, range(page.count_rects()))
        if min(left, width - right) < MARGIN or min(bottom, height - top) < MARGIN / 2
    }
    assert len(pages) > 200 and not outside


def test_the_pdf_has_contents_numbers_and_no_solution_of_a_set_task(pages):
    texts = [page.get_text_range() for page in pages]
    contents, whole = letters("".join(texts[1:4])), "\n".join(texts)
    assert not [path.name for path in pdf.CHAPTERS if letters(opening_of(path)[0]) not in contents]
    cells = [cell for path in pdf.CHAPTERS if path not in ASSIGNMENTS for cell in read(path).cells]
    equations = sum(cell.source.count("$$") // 2 for cell in cells if cell.cell_type == "markdown")
    assert (
        len(set(re.findall(r"\((?:\d+|S)\.\d+\)", whole))) >= equations - 5
    )  # five have the paper's numbers
    assert not re.findall(r"\$\$|:::|\]\([\w./]+\.(?:html|ipynb)|\\(?:frac|text|mid)\b", whole)
    hidden = [
        found[2]
        for path in ASSIGNMENTS
        for cell in read(path).cells
        for found in REGION.finditer(cell.source)
    ]
    printed = letters(whole)
    assert not [text for text in hidden if len(text) > 150 and letters(text)[:80] in printed]


def test_every_link_of_the_pdf_leads_somewhere():
    book = pypdf.PdfReader(BOOK)
    links = [link.get_object() for page in book.pages for link in page.get("/Annots", ())]
    addresses = [link["/A"]["/URI"] for link in links if "/A" in link]
    assert len(links) - len(addresses) > 500 and all("/Dest" in link or "/A" in link for link in links)
    assert addresses and all(address.startswith(("https://", "http://")) for address in addresses)


@pytest.mark.parametrize("name", slides.OUTLINE)
def test_every_slide_fits(name, visit, served):
    page, faults = visit(f"book/{name}.html")
    page.wait_for_function("Reveal.isReady()")
    page.evaluate("Reveal.configure({ transition: 'none' }), document.fonts.ready")
    count = page.evaluate("Reveal.getTotalSlides()")
    for number in range(1, count + 1):
        faults += page.evaluate(OVERFLOW)
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{number:02}.png"))
        page.evaluate("Reveal.next()")
    faults += broken_links(
        page.eval_on_selector_all(".slides a:not([href^='#'])", "all => all.map(a => a.href)"), *served
    )
    faults += page.locator(".katex-error, .math:not(:has(.katex))").all_inner_texts()
    page.eval_on_selector_all(".slides :is(pre, style, .katex)", "all => all.forEach(part => part.remove())")
    faults += UNRENDERED.findall(page.locator(".slides").text_content())
    assert count > 25 and not faults, "\n".join(faults)

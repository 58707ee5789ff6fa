"""Our reading of drawn pages, against the text that Chromium shows and the PDF that it prints."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from section_markov.io._pdf import pdf_text
from section_markov.structure._html import masked, visible_text

STYLE = "<style>.gone, div .deep {display: none} .block {display: block} #unused {color: red}</style>"
WORDS = st.sampled_from(
    ["2", "30", " mg ", "0.5", "&micro;g", "&lt;5", "\n", "a&amp;b", "<br>", "<!-- 7 -->"]
)
INLINE = [
    "b",
    "i",
    "span",
    "ins",
    "del",
    "s",
    "span hidden",
    "span class=gone",
    "span class=deep",
    "span class=block",
]
INLINE += ["span style='text-decoration:line-through'"]
BLOCKS = [
    "div",
    "section",
    "blockquote",
    "center",
    "address",
    "fieldset",
    "div hidden",
    "div style='display:inline'",
]
FRAMES = [
    "<p>{}</p>",
    "<h2>{}</h2>",
    "<ul><li>{}<li>4</ul>",
    "<table><tr><td>{}<td>6</table>",
    "<pre>{}</pre>",
]
FRAMES += ["<details open><summary>{}</summary>8</details>", "<dl><dt>{}<dd>9</dl>"]


def nested(leaves, tags):
    def element(tag, children):
        return f"<{tag}>{''.join(children)}</{tag.split()[0]}>"

    return st.recursive(
        leaves, lambda inner: st.builds(element, st.sampled_from(tags), st.lists(inner)), max_leaves=8
    )


PHRASES = nested(WORDS, INLINE)
PAGES = st.lists(
    nested(PHRASES | st.builds(str.format, st.sampled_from(FRAMES), PHRASES), BLOCKS), min_size=2
)


@pytest.fixture(scope="module")
def page(browser):
    return browser.new_page()


@settings(max_examples=150)
@given(parts=PAGES)
def test_the_words_are_those_that_chromium_shows(page, parts):
    html = f"<!doctype html>{STYLE}<body>{''.join(parts)}"
    page.set_content(
        html + "<style>del, s, [style*=line-through] {display: none}</style>"
    )  # as a reader skips them
    assert (
        visible_text(html).split() == masked(html).split() == page.evaluate("document.body.innerText").split()
    )


def test_a_printed_page_reads_as_it_looks(page):
    page.set_content(
        "<h2>Plan</h2><p>Warfarin <del>10</del><ins>5</ins> mg, 50 µg, "
        "<u>10<sup>9</sup>/L</u>, B<sub>12</sub>, fifty.</p>"
        "<table border=1><tr><td>2<td>30</table><div style='columns:2'>One<br>two<br>three<br>four</div>"
    )
    words = "Plan Warfarin 5 mg, 50 µg, 10⁹/L, B12, fifty. 2 30 One two three four"
    assert pdf_text(page.pdf(), print).replace("μ", "µ").split() == words.split()

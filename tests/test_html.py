"""HTML is read as a browser shows it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from section_markov.structure._html import Page, masked, visible_text

SHOWN = [
    ("Warfarin <del>10</del><ins>5</ins> mg", "Warfarin 5 mg"),
    ("<s>1</s><strike>2</strike><i style='text-decoration: line-through'>3</i>4", "4"),
    *((f"<{tag}>2</{tag}>30", "2\n30") for tag in ("div", "h2", "summary", "legend", "caption", "center")),
    ("<span style='display:block'>2</span>30", "2\n30"),
    ("<div style='display:flex'><span>2</span><span>30</span></div>", "2 30"),
    ("<table><tr><td>2<td>30<tr><th>4</th><td></td><td>5</table>6", "2\t30\n4\t\t5\n6"),
    ("<p hidden>1<p>2<li hidden>3<li>4", "2\n4"),
    ("<div hidden><div>1</div>2</div>3<img hidden>4", "34"),
    ("<i style='visibility:hidden'>1<b style='visibility:visible'>2</b></i>", "2"),
    (
        "<style>.a, p > #b {display:none} i.a {display:inline}</style><p><b class=a>1</b><u id=b>2</u><i class=a>3",
        "3",
    ),
    ("<style>@media print {p {display:none}} div .x {display:none}</style><p class=x>1", "1"),
    ("50 <font face=Symbol>m</font>g <i style='font-family:\"Symbol\"'>&sup3;</i>3", "50 µg ≥3"),
    ("<?xml version='1.0'?><p><![CDATA[K < 5]]></p>", "K < 5"),
    ("<ol style='list-style-type:none'><li>Rest</ol>", "Rest"),
    ("<head><title/><script src='a.js'/></head><p>Latex", "Latex"),
    ("10<sup>9</sup>/L, B<sub>12</sub>, 1<sup>st</sup>, log<sub>10</sub>5", "10^9/L, B12, 1st, log10 5"),
    ("1<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1 1/2"),
    ("<ol start=3><li><p>Rest<li>Tea</ol>", "3. Rest\n4. Tea"),
    (
        "<input type=checkbox checked>Latex <input value=5>mg <select><option>1<option selected>2</select>",
        "☒ Latex 5 mg 2",
    ),
    ("a\n  b<br><br>c<pre>d\n  e</pre>", "a b\n\nc\nd\n  e"),
    ("K <5 &amp; Na &gt;130&nbsp;&micro;g war&shy;farin<!-- never closed", "K <5 & Na >130 µg warfarin"),
]


@pytest.mark.parametrize(("html", "shown"), SHOWN)
def test_what_is_shown(html, shown):
    assert visible_text(html) == shown


def test_a_slice_is_shown_under_the_styles_of_its_page():
    html = "<style>.old {display:none}</style><p>Rest. Take <b class=old>10</b>5 mg. Tea.</p>"
    assert Page(html).shown(html.index("Take"), html.index("Tea")) == "Take 5 mg."


def test_masking_keeps_words_whole_and_in_place():
    html = "<p><b>A</b>llergies: caf&eacute;s <del>nuts</del>latex</p>"
    assert masked(html).split() == ["Allergies:", "cafés", "latex"]
    assert masked(html).index("latex") == html.index("latex")


@pytest.mark.parametrize("frame", ["<pre>{}</pre>", "<table><tr><td style='white-space:pre-wrap'>{}</table>"])
def test_a_frame_around_the_whole_note_is_not_kept_whole(frame):
    page = Page(frame.format("Allergies:\nLatex.\nPlan:\nRest."))
    assert page.prose.split("\n")[1:5] == ["Allergies:", "Latex.", "Plan:", "Rest."]
    assert not any(start < page.html.index("Plan") < end for start, end in page.blocks)


BITS = "<p>|</p>|<b>|</b>|<del>|<h2>|</h2>|<tr>|<td>|<pre>|</pre>|<br>|<!--|-->|&amp;|&|<|"
BITS += "a|1 2| |\n|\r\n|\xad|<style>|{|}"


@given(st.lists(st.sampled_from(BITS.split("|"))).map("".join))
def test_the_views_of_any_page_agree(html):
    page = Page(html)
    assert len(page.masked) == len(html) and page.masked.split() == page.shown().split()
    offsets = [page.source(offset) for offset in range(len(page.prose) + 1)]
    assert all(0 <= offset <= len(html) for offset in offsets)

"""What a text shows of its own structure. Every text here is made up."""

import subprocess
import sys
import textwrap
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import section_markov as sm
from section_markov.structure.outline import outline

KNOWN = {
    "s",
    "o",
    "a",
    "p",
    "pmh",
    "pmhx",
    "dh",
    "o e",
    "imp",
    "plan",
    "history",
    "exam",
    "heent",
    "主诉",
    "现病史",
}


def names(text, known=(), markup=None):
    return [heading.name for heading in outline(text, known, markup).headings]


def may_cut(text, markup=None):
    """Whether a section may start at the ¦ in a text."""
    at = text.index("¦")
    return not any(start < at < end for start, end in outline(text.replace("¦", ""), KNOWN, markup).unbroken)


MARKDOWN = [
    ("```x``` is code.\n# Plan\nRest.", ["plan"]),
    ("- Run:\n\n  ```\n  # x\n  ```\n# Plan", ["plan"]),
    ("````\n```\n# x\n```\n# y\n````\n# Plan", ["plan"]),
    ("~~~\n# x\n~~~\n# Plan", ["plan"]),
    ("---\ntitle: Notes\nauthor: N\n---\n# Plan", ["plan"]),
    ('+++\n# x\ntitle = "Notes"\n+++\n# Plan', ["plan"]),
    ("# Bees\nStatus: Draft\nSponsor: N\n\n## Aim\nHoney.\n## Cost\nLow.", ["bees", "aim", "cost"]),
    ("## Budget {#budget}\n## [Plan](plan.md)\n## Q&amp;A", ["budget", "plan", "q a"]),
    ("## 24 hour events\n## 2.1 *The* `plan` <a id='x'></a>", ["24 hour events", "the plan"]),
    ("## [Plan][p]\n\n[p]: plan.md", ["plan"]),
    ("What next?\n---\n\n2024 results\n===", ["what next", "2024 results"]),
    ("<!--\n# Old\n-->", []),
    ('<h1 align="center">Bees</h1>\n\n## Aim', ["bees", "aim"]),
    ("# Aim\n\n| Plan: x | y |\n|---|---|\n| NOTE: z | w |", ["aim"]),
    ("".join(f"{'  ' * depth}- x\n" for depth in range(15)) + "# Plan", ["plan"]),
]
RST = [
    ("Details\n~~~~~~~\nText.", ["details"]),
    ("====\nBees\n====\n\n:Status: Draft\n\n1. Aim\n^^^^^^\n\nHoney.", ["bees", "aim"]),
    (
        "Aim\n****\n\n::\n\n  Old\n  ***\n\n.. Gone\n   ****\n\n:mod:`bees` API\n***************",
        ["aim", "bees api"],
    ),
    ("Aim\n====\n\n.. code-block:: sh\n\n   # x\n   NOTE: y\n\n===  ===\nA    B\n===  ===\n", ["aim"]),
    ("概述\n~~~~\n\n正文。", ["概述"]),
]
HTML = [
    ("<h2>Plan</h2><p>Rest.</p>", ["plan"]),
    ("<H2\n class='a>b'>2. Q&amp;<i>A</i></H2><!-- <h2>Old</h2> --><script>'<h2>x</h2>'</script>", ["q a"]),
    ("<nav><h2>Menu</h2></nav><h2>Aim<p>Honey.</p><![if x]><h2>Cost", ["aim", "cost"]),
    ("<p><b>Plan:</b> Rest.<br>DIET: Soup.</p><pre>KEY: x</pre>", ["plan", "diet"]),
]
PLAIN = [
    ("Item 1. Summary\nGood.\nSection 2: Budget\nLow.\nA. Summary\nFine.", ["summary", "budget", "summary"]),
    (
        "Item 1A. Risk Factors.\nMany.\nPART II - COSTS\nFew.\n(b) Staff\nSix.",
        ["risk factors", "costs", "staff"],
    ),
    (
        "**What we would like to change in the next year**\nMuch.",
        ["what we would like to change in the next year"],
    ),
    ("AIM\nHoney.\n\nBUDGET\nRent ........ 1200\n\nRISKS\nFew.", ["aim", "budget", "risks"]),
    ("AIM\nHoney.\n\fA, 12\nBEE CLUB\nMore.\n\nCOST\nLow.\n\fA, 12\nBEE CLUB\nMore.", ["aim", "cost"]),
    ("24 HOUR EVENTS: None.\n2 Plan\nRest.", ["24 hour events", "plan"]),
    ("Section 2 describes the budget\nand more.", []),
    ("== Aim ==\nExample::\n\n*** COST ***\nstd::cout", ["aim", "cost"]),
    ("AIM: Honey.\n\n~~~~~~~~~~\nCOST: low\n**********\nPLAN: Wait.", ["aim", "cost", "plan"]),
    ("-----------\nAIM\n-----------\nhoney\n-----------\nCOST\n-----------\nlow", ["aim", "cost"]),
    ("AIM: Honey.<br>\nCOST: Low.\nRISK: None.\nPLAN: Wait.\n", ["aim", "cost", "risk", "plan"]),
    ("BUDGET\nMS LEE: Low.\nSpeaker 2: Good.", ["budget"]),
    ("AIM\nANA: I agree.\nBO: Do you?\nCY: Fine.\nANA: We do.\nBO: Then I do.", ["aim"]),
    ("ASSESSMENT: Gout.\nPLAN: We wait.\nASSESSMENT: Flu.\nPLAN: We rest.", ["assessment", "plan"] * 2),
    ("Status: Draft\nSponsor: N\nCreated: May\n\nAIM: Honey.", ["aim"]),
    ("Sponsor: N\nWard: 3\n\nAim\nHoney.", ["aim"]),
    ("No rash\nSH: Alone\nNo pain\nDH: Nil", ["no rash", "sh", "dh"]),
    ("Cough for days.\n# 2007 All rights reserved.", []),
    ("PMH: Nil\nDH: Ramipril\n\nPlan:\nRest", ["pmh", "dh", "plan"]),
    ("Contents\nSummary ..... 3\nBudget ..... 7\n\nSummary\nGood.\n\nBudget\nLow.", ["summary", "budget"]),
    ("1. SUMMARY\t3\n2. BUDGET\t7\n\n1. SUMMARY\nGood.\n2. BUDGET\nLow.", ["summary", "budget"]),
    ("Summary\nBudget\n\nSummary\nGood.\n\nBudget\nLow.", ["summary", "budget"]),
    ("ANNUAL REPORT\nAIM\nHoney.\n\fANNUAL REPORT\nMore.\n\fANNUAL REPORT\nCOST\nLow.", ["aim", "cost"]),
    ("AIM\nHoney.\nDraft 1\n\f\nReport, page 2\nMore.\nDraft 2\n\f\nReport, page 3\nEnd.", ["aim"]),
    (
        "ASSESSMENT:\n# Asthma\nStable.\n# Gout\nBetter.\nPLAN: Rest.",
        ["assessment", "asthma", "gout", "plan"],
    ),
    ("PMH: Nil\nDH: None\n----------------\nPLAN: Rest.", ["pmh", "dh", "plan"]),
    (
        "主  诉：咳嗽。现病史：三天。\n【诊断】感冒。",
        ["主诉", "现病史", "诊断"],
    ),
    (
        "一、处理\n休息。\n第二章 随访\n一周。",
        ["处理", "随访"],
    ),
]
CASES = [
    (markup, text, expected)
    for markup, cases in {"markdown": MARKDOWN, "rst": RST, "html": HTML, None: PLAIN}.items()
    for text, expected in cases
]


@pytest.mark.parametrize(("markup", "text", "expected"), CASES)
def test_the_headings_however_the_text_was_saved(markup, text, expected):
    plain = outline(text, (), markup)
    assert [heading.name for heading in plain.headings] == expected
    typed = [text[slice(*heading.span)] for heading in plain.headings]
    assert typed == [each.strip() for each in typed] and all(typed)
    for mark, line_end in [("", "\n"), ("", "\r\n"), ("", "\r"), ("\ufeff", "\n")]:
        saved = mark + text.replace("\n", line_end)
        for said in (markup, None):
            found = outline(saved, (), said).headings
            assert [heading.name for heading in found] == expected
            assert [saved[slice(*h.span)].replace(line_end, "\n") for h in found] == typed


@pytest.mark.parametrize(
    ("markup", "text", "start", "typed", "body"),
    [
        ("markdown", "Hi.\n\n\f  ## Plan ##\nRest.", "\f  ## Plan", "## Plan ##", "Rest."),
        ("rst", "Hi.\n\n====\nPlan\n====\nRest.", "====\nPlan", "====\nPlan\n====", "Rest."),
        ("html", "<p>Hi.</p>\n  <h2>Plan</h2>Rest.", "  <h2>", "<h2>Plan</h2>", "Rest."),
        ("html", "<p>Hi &amp; bye.</p><p><b>Plan:</b> Rest.", "<p><b>", "<p><b>Plan:</b>", " Rest."),
        (None, "Hi.\n\t2. **Plan:** Rest.", "\t2.", "2. **Plan:**", " Rest."),
        (None, "Hi 😀. plan: Rest.", "plan", "plan:", " Rest."),
    ],
)
def test_offsets(markup, text, start, typed, body):
    (heading,) = outline(text, KNOWN, markup).headings
    assert text.startswith(start, heading.start)
    assert (text[slice(*heading.span)], text[heading.end :]) == (typed, body)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("S: Sore throat.", "s"),
        ("PMHx - nil", "pmhx"),
        ("pmh- nil", "pmh"),
        ("P.M.H.: nil", "pmh"),
        ("O/E", "o e"),
        ("imp: flu", "imp"),
        ("Imp; flu", "imp"),
        ("DH:- nil", "dh"),
        ("3) plan – rest", "plan"),
        ("- Plan: rest", "plan"),
        ("**Plan** Rest.", "plan"),
        ("Plan (agreed): rest", "plan"),
        ("She is well. plan: rest", "plan"),
        ("她很好。现病史：三天", "现病史"),
        ("P: 1. Rest", "p"),
    ],
)
def test_a_known_name_however_it_is_typed(line, name):
    assert names(line, KNOWN) == [name]
    assert names(f"Seen today.\n{line}\nAll is well.", KNOWN) == [name]


@pytest.mark.parametrize(
    "text",
    [
        "Plan to rest for a week.",
        "History of gout.",
        "A man came in.",
        "P-waves are absent.",
        "A-fib, as before.",
        "P: 80",
        "Well. P: 80, regular.",
        "She agreed to the plan: rest.",
        "She agreed to the\nplan: rest.",
        "We went through her diet and\nhistory\nwith her son.",
        "- plan",
        "Q: Any pain?\nA: None.",
    ],
)
def test_prose_that_starts_with_a_known_word(text):
    assert not set(names(text, KNOWN)) & KNOWN


@pytest.mark.parametrize(
    ("text", "under"),
    [
        ("PMH: nil\nDH: nil\nPlan: rest", []),
        ("Exam:\nHEENT: Clear.\nLUNGS: Clear.\nPlan: Rest.", ["heent", "lungs"]),
        ("ASSESSMENT:\n# Asthma\nStable.\n# Gout\nBetter.\nPLAN: Rest.", ["asthma", "gout"]),
        ("AIM: Honey.\nCOST:\nHives: Two.\nRISK: Stings.", ["hives"]),
        ("AIM: Honey.\nCOST:\nLow.\nRISK: Stings.", []),
        ("HISTORY: Cough.\nEXAM: Well.\nImp: Flu.", ["imp"]),
        ("## Exam\nHEENT: Clear.\n## Plan\nRest.", ["heent"]),
        ("1. Aim\nSo.\n1.1 Bees\nMany.\n2. Cost\nLow.", ["bees"]),
        (
            "第一章 总则\n一、目的\n养蜂。\n（一）范围\n全国。\n二、费用\n不多。\n第二章 附则\n无。",
            ["目的", "范围", "费用"],
        ),
    ],
)
def test_which_headings_are_under_others(text, under):
    assert [heading.name for heading in outline(text, KNOWN).headings if heading.under] == under


@pytest.mark.parametrize(
    "text",
    [
        "Run:\n```\nstop()\n\n¦Go. Now\n```\n",
        "| Dose | Low. ¦Raise it |\n| Rate | 3 |",
        "Dose\tLow. ¦Raise\t3\nRate\tHigh\t4",
        '<p title="Stop. ¦Go">Rest.</p>',
        "<table><tr><td>Low.</td>\n¦<td>PLAN: Raise.</td></tr></table>",
        "<p>She saw Doctor\n¦Okafor.</p>",
        'See <a title="Stop. ¦Go"> there.',
        "Aim\n~~~~\n\n::\n\n  stop\n\n¦  go\n",
        "## Aim\n\nHoney. ¦Wax. NOTE: Bees.\n\n## Cost\n\nLow.",
        "She has had a cough for the\n¦Easter holidays",
        "She has had a cough\r\n¦for three days.",
        "He takes a small dose of ramipril each\n¦morning. He lives alone.",
        "患者三天前受凉后出现咳嗽伴有少量白\n¦痰无发热。",
    ],
)
def test_where_no_section_may_start(text):
    assert not may_cut(text)


@pytest.mark.parametrize(
    "text",
    [
        "Run:\n```\nstop()\n```\n¦Go.",
        "| Dose | Low |\n¦| Rate | 3 |",
        "<p>Cough.</p>¦<p>Rest.</p>",
        "# Dictation\n\nShe has a cough. ¦She should rest.",
        "# Aim\nHoney.\n¦Wax.\n# Cost\nLow.",
        "sore throat for three days now\n¦no fever\nlives alone",
        "Sore throat for three days, and getting worse at night\n¦No fever.",
        "Sore throat for three days, and getting worse at night\n¦imp: flu.",
        "She takes these, and\n¦- aspirin",
        "She has a cough.\n¦she should rest.",
        "咳嗽三天\n¦无发热。",
    ],
)
def test_where_one_may(text):
    assert may_cut(text)


@pytest.mark.parametrize("width", [40, 60, 72, 100])
def test_hard_wrapped_prose_breaks_only_between_sentences(width):
    sentence = "Last March she saw Doctor Okafor in Leeds, who gave her 20 mg Lasix and sent her home again. "
    text = textwrap.fill(sentence * 12, width)
    inside = [i + 1 for i, character in enumerate(text) if character == "\n" and text[i - 1] != "."]
    assert inside and not [at for at in inside if may_cut(f"{text[:at]}¦{text[at:]}")]


PIECES = "PLAN|Plan|x y|:|\n|\n\n|\r|\f|\t| |    |# |**|---|====|~~~~|```|.|1. |- |"
PIECES += "<p>|<h2>|</h2>|<b>|<tr>|<!--|&amp;|<|主诉|【|】|。"


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*PIECES.split("|"), "|", "\ufeff"]) | st.characters(), max_size=25).map(
        "".join
    ),
    st.sampled_from([None, None, "markdown", "rst", "html"]),
)
def test_any_text_has_an_orderly_outline(text, markup):
    headings, unbroken, _ = outline(text, KNOWN, markup)
    for spans in (unbroken, [(heading.start, heading.end) for heading in headings]):
        assert all(0 <= start < end <= len(text) for start, end in spans)
        assert all(first[1] <= second[0] for first, second in pairwise(spans))
    assert all(h.start <= h.span[0] < h.span[1] <= h.end for h in headings)
    assert not [h for h in headings for start, end in unbroken if start < h.start < end]


WORDS = ["PLAN", "plan", "LFTs", "咳", "and so ", ". ", ": ", "10:30", " - ", "1. ", "on " * 50]


@given(st.lists(st.sampled_from(WORDS), max_size=12))
def test_the_short_cut_for_one_line_misses_no_heading(pieces):
    text = f"{''.join(pieces)} rest."
    for known in ((), KNOWN):
        assert names(text, known) == names(text + "\n", known)


def test_rst_includes_no_file(tmp_path, capsys):
    (tmp_path / "other.rst").write_text("Other\n=====\n")
    assert names(f"Aim\n===\n\n.. include:: {tmp_path / 'other.rst'}\n", markup="rst") == ["aim"]
    assert capsys.readouterr() == ("", "")


def test_rst_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "docutils.parsers.rst", None)
    with pytest.raises(sm.InputError, match=r"^a\.rst: .*section-markov\[rst\]"):
        sm.learn_from_headings([sm.Document("Aim\n===\nHoney.", id="a.rst", markup="rst")])


def test_a_title_of_a_thousand_slashes():
    assert len(names(f"<h2>{'plan/' * 2000}</h2><p>Rest.</p>", KNOWN, "html")) == 1


def test_an_unknown_markup():
    with pytest.raises(sm.InputError, match="markup must be"):
        outline("Rest.", markup="latex")


def test_plain_text_imports_no_parser():
    program = (
        "import sys; from section_markov.structure.outline import outline; outline('PLAN: Rest.\\nDIET: Soup.');"
        "assert not {'markdown_it', 'docutils', 'docx', 'html.parser'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("at", range(6, 14))
def test_a_time_near_the_start_of_a_long_line_is_no_colon(at):
    assert names(f"{'Seen by us now'[:at]} 10:30 " + "and was well " * 20 + "today.\nRest.", KNOWN) == []

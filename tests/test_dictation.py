"""Spoken commands and headings, and the report that is written from them."""

import re
from itertools import pairwise

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import section_markov as sm
from section_markov.cli import main
from section_markov.io._report import entries_of
from section_markov.io._templates import as_report
from section_markov.structure._spoken_commands import MARKS

BUNDLED = sm.load_model("bundled")
OWN = sm.Grouping({"wound care": "wound_care", "way forward": "plan"})
SAID = "chief complaint colon chest pain period next heading plan rest period next heading allergies latex period"


def spoken(text, **options):
    return sm.segment(text, spoken=True, **options)


def text_of(said):
    return " ".join(entry.text for entry in entries_of(spoken(f"next heading plan {said}", headings="only")))


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("rest comma fluids full stop call us period", "Rest, fluids. Call us."),
        ("rest new line fluids period new paragraph call us", "Rest\nFluids.\n\nCall us"),
        ("as follows colon rest semicolon fluids question mark", "As follows: rest; fluids?"),
        ("Rest, period. Call us. Full stop.", "Rest. Call us."),
        ("aspirin p.o. daily period pH 7.4 period", "Aspirin p.o. daily. pH 7.4."),
        (
            "take it twice a day period no pain at this time period",
            "Take it twice a day. No pain at this time.",
        ),
        ("test for hepatitis a period rest", "Test for hepatitis a. Rest"),
        ("note her last menstrual period period rest", "Note her last menstrual period. Rest"),
        ("biopsy the sigmoid colon period", "Biopsy the sigmoid colon."),
        ("rest semi colon fluids", "Rest; fluids"),
        ("same period review in one week period rest", "Same. Review in one week. Rest"),
        ("smoker colon no period rest", "Smoker: no. Rest"),
        ("rest new line period started today period", "Rest\nPeriod started today."),
        ("colon question mark appendicitis period", "? Appendicitis."),
        ("give digoxin period.5 mg", "Give digoxin. .5 mg"),
    ],
)
def test_commands_become_marks(said, written):
    assert text_of(said) == written


@pytest.mark.parametrize(
    "said",
    [
        "last menstrual period in may",
        "rest for a period of weeks",
        "watch over a two week period at home",
        "the postoperative period went well",
        "screen for colon cancer",
        "colon polyps removed",
        "remove transverse colon today",
        "place a new line today",
        "the car came to a full stop",
        "a comma shaped scar",
        "no period since march",
        "treat bad period pains",
        "she has period trouble",
        "taper over a 2 to 3 week period at home",
        "stay in during the infectious period please",
        "bisoprolol 2 period 5 mg",
        "perforated colon repaired",
        "picc blocked so new line placed",
        "consider next line therapy",
        "period-related pain and periodic colonoscopy",
    ],
)
def test_words_stay_words(said):
    assert text_of(said).lower() == said


def test_a_recognisers_comma_does_not_hide_a_colon():
    answer = spoken("Allergies, colon. None. Findings: rectum, colon. Liver, colon.")
    assert [entry.text for entry in entries_of(answer)] == ["None.", "Rectum, colon. Liver, colon."]


def test_the_cue_is_the_heading_and_offsets_are_as_given():
    answer = spoken(SAID)
    assert answer.topics == ["chief_complaint", "plan", "allergies"]
    assert [section.heading for section in answer] == ["chief complaint", "plan", "allergies"]
    assert "".join(section.text for section in answer) == SAID and answer[1].text.startswith("next heading")
    assert not sm.segment(SAID).commands


def test_every_question_takes_spoken():
    model, answer = BUNDLED, spoken(SAID)
    assert (
        model.segment_many(["rest period", SAID], spoken=True)[1]
        == model.n_best(SAID, 2, spoken=True)[0][1]
        == answer
    )
    assert spoken(SAID, confidence=True)[1].confidence > 0.99
    assert (
        spoken(SAID, pins=[sm.Pin.topic("instructions", SAID.index("plan"), SAID.index("rest"))])[1].topic
        == "instructions"
    )
    assert len(spoken(SAID, max_words=2)) > 3


@pytest.mark.parametrize("lead", ["", "period ", "new paragraph ", "period next heading "])
@pytest.mark.parametrize(("name", "topic"), OWN.topic_of.items())
def test_own_names_work_on_speech(lead, name, topic):
    last = spoken(f"she has had a cough for three days {lead}{name} keep it clean and dry", topics=OWN)[-1]
    assert (last.topic, last.heading) == (topic, name)


@pytest.mark.parametrize(
    "said",
    [
        "she came for wound care last week and has had a fever since",
        "she has a fever period she needs wound care at home period it began today period",
        "she has had a fever since she changed her health plan period it is worse at night period",
    ],
)
def test_a_name_in_a_sentence_starts_nothing(said):
    assert not [
        section for section in spoken(said, topics=OWN) if section.heading or section.topic == "wound_care"
    ]


@pytest.mark.parametrize("lead", ["", "she has a cough period no fever today "])
def test_a_name_and_a_colon_need_no_period_before_them(lead):
    said = f"{lead}allergies colon none medications colon aspirin plan colon rest wound care colon keep it dry period"
    live = BUNDLED.live(10, True, OWN)
    for sections in (list(spoken(said, topics=OWN)), live.feed(said) + live.finish()):
        assert [(section.topic, section.heading) for section in sections[-4:]] == [
            ("allergies", "allergies"), ("medications", "medications"), ("plan", "plan"), ("wound_care", "wound care"),
        ]  # fmt: skip


@pytest.mark.parametrize("label", ["agreed escalation plan", "we talked it over and agreed on this plan"])
def test_a_name_that_ends_a_longer_label_is_no_heading(label):
    answer = spoken(f"history colon a cough period {label} colon rest period")
    assert label in "".join(as_report([answer])).lower()


def test_a_name_that_is_its_sentences_subject_is_kept():
    assert "Medications were reviewed." in "".join(
        as_report([spoken("no fever period medications were reviewed period")])
    )


def test_a_transcript_keeps_its_commands(tmp_path, capsys):
    (tmp_path / "a.srt").write_text(f"1\n00:00:00,000 --> 00:00:05,000\n{SAID}\n")
    assert main(["segment", str(tmp_path / "a.srt"), "--spoken", "--format", "report"]) == 0
    assert capsys.readouterr().out.startswith("## Chief complaint\n\nChest pain.\n")


WORDS = "plan|allergies|wound care|history|of|the|sigmoid|menstrual|cancer|rest|"
WORDS += "ßa|pH|p.o.|.5|-3|*b*|<i>|# x|1.|,|\n|new|é"
dictations = st.lists(st.sampled_from([*WORDS.split("|"), *MARKS]), max_size=30).map(" ".join)


def words_in(text):
    return re.findall(r"\w+", text.lower())


@given(dictations, st.sampled_from([None, 2]))
def test_no_word_but_a_command_or_a_cue_is_dropped_or_changed(said, max_lag):
    answer = spoken(said, topics=OWN)
    if max_lag:
        live = BUNDLED.live(max_lag, True, OWN)
        live.feed(said)
        live.finish()
        answer = live.current
    rest = list(said)
    for start, end, phrase in answer.commands:
        assert words_in(said[start:end]) == phrase.split() and phrase in MARKS
        rest[start:end] = " " * (end - start)
    for start, end in (section.heading_span for section in answer if section.heading_span):
        rest[start:end] = " " * (end - start)
    tokens = MarkdownIt().parse("".join(as_report([answer])))
    paragraphs = [inline for opening, inline in pairwise(tokens) if opening.type == "paragraph_open"]
    assert {child.type for inline in paragraphs for child in inline.children} <= {"text", "hardbreak"}
    shown = " ".join(child.content for inline in paragraphs for child in inline.children)
    assert words_in(shown) == (words_in("".join(rest)) if answer.sections else [])
    assert answer.sections or set(words_in(said)) <= set(" ".join(MARKS).split())


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "said.txt").write_text(SAID)
    (tmp_path / "t.md").write_text("# Note\n\n## Drug allergies\n\n## Medications\n\n## Reason for visit\n")
    return tmp_path


def test_a_template_gives_titles_and_order_and_flags_the_rest(here, capsys):
    assert main(["segment", "said.txt", "--spoken", "--template", "t.md"]) == 0
    assert capsys.readouterr().out.split("\n\n") == [
        "# Note", "## Drug allergies", "Latex.", "## Medications", r"*\[Not dictated]*",
        "## Reason for visit", "Chest pain.", "## Plan", r"*\[Not in the template]*", "Rest.\n",
    ]  # fmt: skip


def test_a_dictation_to_a_markdown_file_is_a_report(here):
    assert main(["segment", "said.txt", "--spoken", "-o", "out.md"]) == 0
    assert (here / "out.md").read_text().startswith("## Chief complaint\n\nChest pain.\n")
    assert main(["segment", "said.txt", "--spoken", "--format", "markdown", "-o", "out.md"]) == 0
    assert "chest pain period" in (here / "out.md").read_text()


def test_a_word_template_lends_its_header_but_not_its_text(here, capsys):
    template = docx.Document()
    template.sections[0].header.paragraphs[0].text = "Made-up Clinic"
    template.add_heading("Plan", 1)
    template.add_paragraph("No change to treatment.")
    template.add_heading("Allergies", 1)
    template.save("t.docx")
    assert main(["segment", "said.txt", "--spoken", "--template", "t.docx", "-o", "out.docx"]) == 0
    assert "only the template's headings" in capsys.readouterr().err
    report = docx.Document("out.docx")
    assert [p.text for p in report.paragraphs] == [
        "Plan", "Rest.", "Allergies", "Latex.", "Chief complaint", "[Not in the template]", "Chest pain.",
    ]  # fmt: skip
    assert report.paragraphs[0].style.name == "Heading 1"
    assert report.sections[0].header.paragraphs[0].text == "Made-up Clinic"


def test_an_unknown_heading_is_kept_and_repeats_are_joined(here):
    said = "next heading allergies latex period next heading ward jobs colon ring home period "
    said += "next heading allergies nuts"
    sm.write_documents(spoken(said), "out.md", template="t.md")
    report = (here / "out.md").read_text()
    assert "Latex.\n\nNuts" in report and "## Ward jobs\n\n*\\[Not in the template]*\n\nRing home." in report


def test_a_typed_note_makes_a_report_too(here):
    sm.write_documents(sm.segment("ALLERGIES: latex\x00.\nPLAN: .5 mg daily."), "out.docx")
    assert [p.text for p in docx.Document("out.docx").paragraphs] == [
        "ALLERGIES",
        "Latex\\x00.",
        "PLAN",
        ".5 mg daily.",
    ]


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--template missing.md", "missing.md"),
        ("--template empty.md", "no headings"),
        ("--template t.pdf", "Markdown or Word"),
        ("--template t.md --format csv", "is for --format report"),
        ("--template t.md -o out.csv", "Markdown or Word"),
        ("--template t.md -o t.md", "also an input"),
    ],
)
def test_a_bad_template_is_refused(flags, complaint, here, capsys):
    (here / "empty.md").write_text("just a sentence, and no more.\n")
    assert main(["segment", "said.txt", *flags.split()])
    assert complaint in capsys.readouterr().err


def test_several_reports_in_one_file_are_named(here, capsys):
    (here / "other.txt").write_text("plan colon rest")
    assert main(["segment", "said.txt", "other.txt", "--spoken", "--format", "report"]) == 0
    assert re.findall(r"(?m)^# (.*)", capsys.readouterr().out) == ["said.txt", "other.txt"]

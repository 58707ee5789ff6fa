"""Training with no labelling. Every text here is made up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import section_markov as sm
from section_markov.datasets.corpora import load_corpus
from section_markov.examples import example_reports
from section_markov.structure.heading_groups import NO_SECTION, Grouping
from section_markov.structure.heading_topics import learn_from_headings
from section_markov.structure.outline import find_headings


def topics(text):
    return learn_from_headings([text]).labelled[0].topics


@pytest.mark.parametrize(
    "style",
    [
        "{upper}: ",
        "{upper}:",
        "{upper} :\n",
        "{upper}\n",
        "{title}: ",
        "{title}\n",
        "{lower}: ",
        "  {upper}: ",
        "1. {upper}\n",
        "IV. {title}: ",
        "# {title}\n",
        "### 2.1 {lower}: ###\n\n",
        "{title}\n=====\n",
        "{upper}:\n---\n",
        "**{title}:** ",
        "**{title}**: ",
        "__{title}__\n",
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_each_style_of_heading(style, gap, line_end):
    parts = {"chief complaint": "Cough for days.", "medications": "Takes aspirin.", "plan": "Rest."}
    pieces = [style.format(upper=n.upper(), title=n.title(), lower=n) + body for n, body in parts.items()]
    typed, spoken, bare = learn_from_headings([gap.join(pieces).replace("\n", line_end)]).documents
    assert typed.topics == spoken.topics == bare.topics == ["chief_complaint", "medications", "plan"]
    assert spoken.text == "chief complaint cough for days. medications takes aspirin. plan rest."
    assert bare.text == "Cough for days. Takes aspirin. Rest."


@pytest.mark.parametrize(
    "text",
    [
        "Back at 10:30 on Monday.",
        "See https://example.org/leaflet.",
        "- Aspirin: one a day",
        "She said that it had all begun like this: a cough.",
        "NO KNOWN ALLERGIES.",
        "#1 cough",
        "```\n# a comment\nKEY: value\n```",
    ],
)
def test_what_is_no_heading(text):
    assert find_headings(text) == []


def test_an_empty_section_is_dropped_and_counted():
    corpus = learn_from_headings(["ALLERGIES:\nPLAN:\nRest."])
    assert [document.topics for document in corpus.documents] == [["plan"]] * 3
    assert corpus.labelled[0][0].text.endswith("Rest.")
    assert "Empty sections dropped: 1" in corpus.notes


def test_text_before_the_first_heading_is_the_preamble():
    (document,) = learn_from_headings(["Dictated on the ward.\nPLAN: Rest."]).labelled
    assert [(s.topic, s.text) for s in document] == [
        ("preamble", "Dictated on the ward.\n"),
        ("plan", "PLAN: Rest."),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("EXAM:\nHEENT: Clear.\nLUNGS: Clear.\n\nPLAN: Rest.", ["exam", "plan"]),
        ("EXAM:\nHeent: Clear.\nLungs: Clear.\nPLAN: Rest.", ["exam", "plan"]),
        ("EXAM:\n  HEENT: Clear.\n  LUNGS: Clear.\nPLAN: Rest.\nNOTE: None.", ["exam", "plan", "note"]),
        ("EXAM: Well. HEENT: Clear. LUNGS: Clear.\n\nPLAN: Rest.", ["exam", "plan"]),
        ("## Exam\n### Lungs\nClear.\n\nHEART: Fine.\n## Plan\nRest.", ["exam", "plan"]),
        ("# Visit 12\nBy phone.\n## Exam\nClear.\n## Plan\nRest.", ["preamble", "exam", "plan"]),
        ("COMPLAINT: Cough. EXAM: Clear. PLAN: Rest.", ["complaint", "exam", "plan"]),
        ("ALLERGIES:\nNONE\nPLAN:\nRest.", ["allergies", "plan"]),
        ("ALLERGIES\nNONE\n\nPLAN\nRest.", ["allergies", "plan"]),
        ("# Complaint\nCough.\n\nMEDICATIONS: Aspirin.\n\nPLAN\nRest.", ["complaint", "medications", "plan"]),
        ("MEDS: Aspirin.\nPLAN: Rest.\nMEDS: Iron.\nMEDS: Zinc.", ["meds", "plan", "meds"]),
        ("शिकायत: खाँसी है।\nयोजना: आराम करें।", ["शिकायत", "योजना"]),
    ],
)
def test_which_headings_start_sections(text, expected):
    assert topics(text) == expected


def test_the_corpus_outvotes_one_careless_typist():
    usual = "COMPLAINT: Cough.\n\nEXAM:\nHEENT: Clear.\n\nPLAN: Rest."
    careless = "COMPLAINT: Cough.\n\nEXAM:\n\nHEENT: Clear.\nPLAN: Rest."
    assert learn_from_headings([usual, usual, careless]).labelled[2].topics == ["complaint", "exam", "plan"]


def test_alike_names_that_meet_stay_apart():
    text = "PREOPERATIVE DIAGNOSIS: Hernia.\nPOSTOPERATIVE DIAGNOSIS: Hernia."
    assert topics(text) == ["preoperative_diagnosis", "postoperative_diagnosis"]


VARIANTS = {
    "complaint": ["COMPLAINT", "CHIEF COMPLAINT", "COMPLAINTS"],
    "medications": ["MEDICATIONS", "CURRENT MEDICATIONS", "MEDS"],
    "allergies": ["ALLERGIES", "ALLERGY", "ALERGIES"],
    "exam": ["EXAM", "EXAMINATION", "ON EXAMINATION"],
    "plan": ["PLAN", "PLANS", "TREATMENT PLAN"],
}


@pytest.fixture(scope="module")
def headed():
    return [
        "\n\n".join(f"{VARIANTS[s.topic][(0, 0, 0, 1, 2)[number % 5]]}: {s.text}" for s in report)
        for number, report in enumerate(example_reports())
    ]


def test_variants_are_grouped_and_rare_headings_folded(headed):
    corpus = learn_from_headings([*headed, headed[0] + "\n\nBILLING: Code 17.", "No heading here."])
    expected = {topic: {name.lower() for name in names} for topic, names in VARIANTS.items()}
    assert {t: set(names) for t, names in corpus.grouping.by_topic().items()} == expected | {
        "other": {"billing"}
    }
    assert "Texts left out for want of headings: 1 (text 62)" in corpus.notes


def test_the_order_of_the_texts_does_not_matter(headed):
    assert (
        learn_from_headings(headed).grouping.to_text() == learn_from_headings(headed[::-1]).grouping.to_text()
    )


def test_the_model_works_without_headings(headed):
    model = sm.SectionMarkovModel().fit(learn_from_headings(headed).documents)
    assert model.score(example_reports(seed=1)) > 0.9


def test_there_are_never_more_than_eighty_topics():
    text = "Hello.\n" + "".join(f"{chr(0x410 + i % 30) * 2}{chr(65 + i // 30)}: w{i}.\n" for i in range(200))
    assert len(set(topics(text))) == 80


def test_a_grouping_passed_back_changes_nothing(headed):
    first = learn_from_headings(headed)
    assert learn_from_headings(headed, Grouping.from_text(first.grouping.to_text())) == first


def test_an_edited_grouping_is_obeyed_and_completed():
    text = "HISTORY: Cough.\n\nEXAM: Well.\nLUNGS: Clear.\n\nSIGNED: Ward 3.\n\nPLAN: Rest."
    edited = "[Story]  # renamed\r\n  History:\r\n\r\n[chest]\r\nLUNGS # 1\r\n[(No section)]\r\nsigned\r\n[x]\r\nunseen"
    corpus = learn_from_headings([text], Grouping.from_text(edited))
    assert corpus.labelled[0].topics == ["Story", "exam", "chest", "plan"]
    assert corpus.grouping.topic_of["signed"] == NO_SECTION
    assert corpus.grouping.topic_of["unseen"] == "x"


def test_a_new_variant_joins_a_topic_whose_own_headings_are_absent():
    corpus = learn_from_headings(["MEDICATION: Iron.\nPLAN: Rest."], Grouping({"medications": "drugs"}))
    assert corpus.labelled[0].topics == ["drugs", "plan"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("plan\n[plan]", ", line 1: a heading comes before"),
        ("[plan\nplan", ", line 1: a topic is"),
        ("[plan] advice", ", line 1: a topic is"),
        ("[ ]\nplan", ", line 1: a topic is"),
        ("[a]\nplan\n[b]\nPLAN:", ", line 4: 'plan' is already under 'a'"),
        ("# nothing", ": expected 1 to"),
    ],
)
def test_a_bad_grouping_names_its_line(text, message):
    with pytest.raises(sm.InputError, match=f"^topics.txt{message}"):
        Grouping.from_text(text, "topics.txt")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["PLAN: Rest."], "list"),
        ([[b"PLAN: Rest."]], "text 1"),
        ([[]], "no heading"),
        ([["Rest.", "PLAN:"]], "no heading"),
        ([["PLAN: Rest."], "topics.txt"], "Grouping.from_text"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(sm.InputError, match=message):
        learn_from_headings(*arguments)


PIECES = [
    "PLAN",
    "Exam",
    "other",
    "preamble",
    ":",
    "\n",
    "\r",
    " ",
    "# ",
    "## ",
    "**",
    "---",
    "_",
    ".",
    "1. ",
    "İ",
    "x",
]


@given(st.lists(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=30).map("".join), max_size=4))
def test_any_texts_give_documents_and_a_grouping_that_reads_back(texts):
    texts = [*texts, "NOTE: Fine."]
    corpus = learn_from_headings(texts, Grouping({"note": "note"}))
    assert all(document.text in texts and document.sections for document in corpus.labelled)
    assert Grouping.from_text(corpus.grouping.to_text()) == corpus.grouping


def starts(document):
    return [(section.topic, section.text.splitlines()[0]) for section in document]


MANUAL = "# Tool {n}\nIntro.\n## Setup\n### Linux\nRun it.\n### Windows\nClick it.\n## Usage\nCall it.\n"


def test_the_level_gives_the_topics():
    texts = [MANUAL.format(n=n) for n in "ABC"]
    assert learn_from_headings(texts).labelled[0].topics == ["preamble", "setup", "usage"]
    assert starts(learn_from_headings(texts, level=3).labelled[0]) == [
        ("preamble", "# Tool A"),
        ("linux", "## Setup"),
        ("windows", "### Windows"),
        ("usage", "## Usage"),
    ]
    assert learn_from_headings(texts, level=1).labelled[0].topics == ["tool_a"]


@pytest.mark.parametrize(("level", "message"), [(0, "1 to 6"), ("2", "1 to 6"), (5, "found are 1, 2, 3")])
def test_a_level_that_is_not_there(level, message):
    with pytest.raises(sm.InputError, match=message):
        learn_from_headings([MANUAL], level=level)


def test_the_default_level_suits_each_text():
    texts = [
        MANUAL.format(n="A"),
        "# Setup\nRun.\n# Usage\nCall.",
        MANUAL.format(n="B") + "# Thanks\nTo all.",
    ]
    found = [document.topics for document in learn_from_headings(texts).labelled]
    assert found == [
        ["preamble", "setup", "usage"],
        ["setup", "usage"],
        ["preamble", "setup", "usage", "thanks"],
    ]
    logs = [
        f"## v{n}\n### Added\nA flag.\n### Fixed\nA leak.\n## v{n}b\n### Fixed\nA typo." for n in range(4)
    ]
    assert learn_from_headings(logs).labelled[0].topics == ["added", "fixed"]


def test_a_name_is_a_topic_at_one_level_and_a_sub_heading_at_another():
    usual, odd = "## Design\nThus.\n### Tests\nSome.\n## Costs\nLow.", "## Design\nSo.\n## Tests\nMany."
    first = learn_from_headings([usual, usual, odd])
    assert [document.topics for document in first.labelled[1:]] == [["design", "costs"], ["design", "tests"]]
    declared = learn_from_headings([usual, usual, odd], first.grouping)
    assert declared.labelled[0].topics == ["design", "tests", "costs"]  # the user's list outranks the markup


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("markdown", "## Aim\n\nTo keep the\nbees.\n\n## Cost\n\nTen pounds\n"),
        ("rst", "Aim\n~~~\n\nTo keep the\nbees.\n\nCost\n~~~~\n\nTen pounds\n"),
        (
            "html",
            "<body><h2>Aim</h2><p>To keep <i>the</i>\nbees.</p>\n<h2>Cost</h2><p>Ten&nbsp;pounds</p></body>",
        ),
        (None, "AIM\nTo keep the\nbees.\n\nCOST\nTen pounds\n"),
    ],
)
def test_each_format_gives_the_same_running_text(markup, text):
    typed, _, bare = learn_from_headings([sm.Document(text, markup=markup)]).documents
    assert (typed.topics, typed.text, typed.markup) == (["aim", "cost"], text, markup)
    assert bare.text == "To keep the bees. Ten pounds."


@pytest.mark.parametrize(
    "style",
    ["{0}：", "【{0}】", "{1}、{0}\n", "第{1}章 {0}\n", "{0}\n", "## {0}\n", "（{1}）{0}："],
)
def test_chinese_gains_no_spaces_or_stops(style):
    parts = [
        ("主诉", "一", "咳嗽三天。"),
        ("现病史", "二", "受凉后起病，\n无发热。\n体温36.5℃"),
        ("处理", "三", "多饮水。"),
    ]
    text = "\n".join(style.format(name, number) + body for name, number, body in parts)
    typed, spoken, bare = learn_from_headings([text]).documents
    assert typed.topics == spoken.topics == ["主诉", "现病史", "处理"]
    assert bare.text == "咳嗽三天。受凉后起病，无发热。体温36.5℃。多饮水。"
    assert spoken.text.startswith("主诉咳嗽三天。现病史受凉")


def test_the_topics_file_is_short_and_lists_real_headings():
    def word(number):
        return "".join("BCDFGHJKLM"[int(digit)] + "A" for digit in f"{number:03}")

    texts = [
        f"CLINIC NOTE\n\nPLAN:\n1. Take {word(n)}\n\n{word(n)}: Seen.\n\nYours sincerely" for n in range(300)
    ]
    grouping = learn_from_headings(texts).grouping
    assert len(grouping.topic_of) <= 250 and next(iter(grouping.by_topic())) == "plan"
    remembered = grouping.seen_in(1)
    assert {name for name in remembered if remembered[name] != NO_SECTION} == {
        "plan",
        *(word(n).lower() for n in range(300)),
    }
    assert not [name for name in remembered if name.startswith("take") or name == "yours sincerely"]


def test_a_given_name_is_found_however_it_is_typed_and_takes_its_first_meaning():
    grouping = Grouping({"pmhx": "history", "o e": "exam | procedure"})
    corpus = learn_from_headings(["PMHx - asthma\no/e\nwell"], grouping)
    assert corpus.labelled[0].topics == ["history", "exam"] and "exam (o e)" in corpus.notes[2]


@pytest.mark.corpora
def test_real_headings_give_the_real_sections():
    references = load_corpus("mtsamples-typed", "train")
    labelled = {document.id: document for document in learn_from_headings(references).labelled}
    assert len(labelled) > 0.99 * len(references)
    assert len({topic for document in labelled.values() for topic in document.topics}) <= 80
    assert sm.compare([r for r in references if r.id in labelled], labelled.values()).coaer < 2

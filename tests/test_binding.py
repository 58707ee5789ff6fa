"""Headings as constraints on the search, and the headings and parts of the answer."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from notebooks import ROOT

import section_markov as sm
from section_markov.examples import example_reports
from section_markov.generative.transitions import bigram_chain
from section_markov.search.decoder import plain_best_path
from section_markov.search.headed import with_headings
from section_markov.search.lattice import Lengths, make_lattice, path_score
from section_markov.search.posterior import forward_backward
from section_markov.search.viterbi import best_path

OURS = sm.Grouping(
    {"cc": "complaint", "o e": "exam", "plan": "plan", "advice": "plan", "heent": "(no section)"}
)
NOTE = (
    "CC: She takes ibuprofen twice daily.\nO/E: Well.\nHEENT: Clear.\nPLAN: Lungs are clear.\nADVICE: Rest.\n"
)


@cache
def trained(method="paper", **options):
    return sm.make_model(method, **options).fit(example_reports(30), calibrate=False)


def shape(answer):
    return [(section.topic, section.heading) for section in answer]


@pytest.mark.parametrize(
    "method, options",
    [
        ("paper", {}),
        ("paper", {"order": 3, "positions": 3, "closing": 2}),
        ("tagger", {}),
        ("cues", {}),
        ("discriminative", {"epochs": 2}),
    ],
)
@pytest.mark.parametrize("headings", ["trust", "only"])
def test_known_headings_bind_every_method(method, options, headings):
    answer = trained(method, **options).segment(NOTE, topics=OURS, headings=headings)
    assert shape(answer) == [("complaint", "CC:"), ("exam", "O/E:"), ("plan", "PLAN:"), ("plan", "ADVICE:")]
    assert answer[1].body == "Well.\nHEENT: Clear.\n"
    (part,) = answer[1].parts
    assert (part.topic, part.heading, part.body, part.end) == ("heent", "HEENT:", "Clear.\n", answer[1].end)
    assert answer[0].to_dict() == {"start": 0, "end": 37, "topic": "complaint", "heading": [0, 3]}
    assert answer[1].to_dict()["parts"] == [part.to_dict()]


def test_weighed_headings_can_be_overruled_but_keep_their_body():
    model = trained("basic")
    answer = model.segment(NOTE, topics=OURS, headings="weigh", boundaries="words")
    assert answer[0].topic != "complaint"
    assert not [section for section in answer if section.text.strip().endswith(":")]


def test_confidence_and_the_runners_up_obey_them():
    model, starts = trained(), [NOTE.index(name) for name in ("CC", "O/E", "PLAN", "ADVICE")]
    text = NOTE + "She is allergic to penicillin."
    ranked = model.n_best(text, 1000, topics=OURS)
    assert 1 < len(ranked) == len({tuple((s.start, s.topic) for s in answer) for _, answer in ranked})
    for _, answer in ranked:
        assert set(zip(starts, ["complaint", "exam", "plan", "plan"], strict=True)) <= {
            (s.start, s.topic) for s in answer
        }
    weights = np.exp([score - ranked[0][0] for score, _ in ranked])
    last = [weights @ [answer[-1].topic == t for _, answer in ranked] / weights.sum() for t in model.topics_]
    assert model.probabilities(text, topics=OURS).topics[-1] == pytest.approx(last)
    assert [s.confidence for s in model.segment(NOTE, topics=OURS, confidence=True)] == pytest.approx([1] * 4)


def test_the_search_fills_in_what_has_no_heading_unless_told_not_to():
    exam = "On examination the lungs are clear. The abdomen is soft. There is a rash on the back. " * 2
    text = f"The patient comes in with a cough.\nADVICE: Rest.\n{exam}"
    assert trained("basic").segment(text, topics=OURS).topics == ["complaint", "plan", "exam"]
    assert trained("basic").segment(text, topics=OURS, headings="only").topics == ["complaint", "plan"]
    assert len(trained().segment(example_reports()[0], headings="only")) == 1


def test_a_file_of_topics_may_name_new_ones_and_several_meanings(tmp_path):
    path = tmp_path / "topics.txt"
    path.write_text("[jobs]\r\nWard jobs\r\n[exam | allergies]\r\nNoted\r\n", encoding="utf-8-sig")
    text = "WARD JOBS: Chase bloods. The plan is to rest.\n"
    text += "NOTED: She is allergic to penicillin.\nNOTED: The lungs are clear."
    answer = trained().segment(text, topics=path, confidence=True)
    assert answer.topics == ["jobs", "allergies", "exam"] and answer[0].confidence > 0.9
    for bad, cause in [(tmp_path / "none.txt", "No such file"), (7, "must be a Grouping")]:
        with pytest.raises(sm.InputError, match=cause):
            trained().segment(text, topics=bad)
    with pytest.raises(sm.InputError, match="headings must be one of"):
        trained().segment(text, headings="believe")


def test_a_pin_overrules_a_heading():
    answer = trained().segment(NOTE, topics=OURS, pins=[sm.Pin.ban("plan")])
    assert "plan" not in answer.topics and [s.heading for s in answer] == ["CC:", "O/E:", "PLAN:", "ADVICE:"]
    assert trained().segment(NOTE, topics=OURS, pins=[sm.Pin.topic("exam")]).topics == ["exam"] * 4


def test_a_model_remembers_its_headings_and_one_of_format_1_knows_none(tmp_path):
    typed = [
        sm.Document.from_parts(((s.topic, f"{s.topic.upper()}: {s.text}") for s in r), glue="\n")
        for r in example_reports(10)
    ]
    sm.make_model("basic").fit(typed).save(tmp_path / "model.npz")
    text = "EXAM: She takes ibuprofen twice daily.\nTREATMENT PLAN: The lungs are clear."
    assert shape(sm.load_model(tmp_path / "model.npz").segment(text))[0] == ("exam", "EXAM:")
    old = sm.load_model(ROOT / "tests/model_files/v1/basic.npz")
    assert old.headings_["treatment plan"] not in old.segment(text).topics
    assert not any(section.heading for section in old.segment(text))
    old.save(tmp_path / "again.npz")
    assert shape(sm.load_model(tmp_path / "again.npz").segment(text)) == shape(old.segment(text))
    assert old.segment(text, topics=sm.Grouping({"Treatment plan": "plan"})).topics[-1] == "plan"


PIECES = [
    "CC:",
    "PLAN:",
    "HEENT: ",
    "## Plan",
    "### Sub",
    "# Title",
    "```",
    "<h2>Plan</h2>",
    "|a|b|",
    "\n",
    "\n\n",
    "\r\n",
    " ",
    "Rest.",
    "lungs",
    "---",
    "咳。",
]


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), min_size=1, max_size=3),
    st.sampled_from(["trust", "only", "weigh"]),
)
def test_any_layout_is_tiled_alike_alone_and_in_a_batch(texts, headings):
    model, options = trained(), {"topics": OURS, "headings": headings}
    alone = [model.segment(text, **options) for text in texts]
    assert [d.to_dict() for d in model.segment_many(texts, **options)] == [d.to_dict() for d in alone]
    for section in (section for answer in alone for section in answer):
        assert section.text.endswith(section.body) and (section.heading or "") in section.text
        assert all(section.start <= part.start < part.end <= section.end for part in section.parts)


@given(st.integers(0, 2**32), st.integers(1, 3))
def test_headed_lattices_are_searched_exactly(seed, topics):
    rng, blocks = np.random.default_rng(seed), 7
    moves = np.where(np.eye(topics + 1), -np.inf, rng.normal(size=(topics + 1, topics + 1)))
    lengths = Lengths(rng.normal(size=(3, topics)), -rng.random(topics))
    free = make_lattice(
        np.arange(blocks + 1), bigram_chain(moves), lengths, rng.normal(size=(blocks, topics))
    )
    headings = {int(b): rng.choice(topics + 2, rng.integers(1, 3)).tolist() for b in rng.choice(blocks, 3)}
    lattice, columns = with_headings(free, headings)
    score, path = best_path(lattice)
    assert score == pytest.approx(plain_best_path(lattice)[0]) == pytest.approx(path_score(lattice, path))
    opened = {i: columns[t] for i, _, t in path}
    assert all(opened[block] in allowed for block, allowed in headings.items())
    assert forward_backward(lattice).boundaries[list(headings)] == pytest.approx(1)


def test_a_stray_colon_in_dictations_teaches_no_heading_and_holds_back_no_section():
    reports = [
        sm.Document.from_parts([("complaint", "General:"), *((s.topic, s.text) for s in r)])
        for r in example_reports(10)
    ]
    assert not sm.make_model("basic").fit(reports).headings_
    for text in (f"CC: {report.text}" for report in example_reports(10, seed=1)):
        assert trained().segment(text, topics=OURS).topics[1:] == trained().segment(text).topics[1:]


@pytest.mark.parametrize("bullet", ["-", "•"])
def test_an_item_of_a_list_that_lost_its_lines_binds_only_if_the_whole_note_is_that_list(bullet):
    ours, item = sm.Grouping({"jobs": "jobs"}), f"{bullet} Jobs: Chase bloods."
    assert "jobs" not in trained().segment(f"The plan is rest. {item}", topics=ours).topics
    assert trained().segment(f"{bullet} Plan: Rest. {item}", topics=ours).topics[-1] == "jobs"


def test_a_run_of_fields_is_one_section_and_bare_tags_are_none():
    ours = sm.Grouping({"name": "header", "born": "header", "ward": "header", "plan": "plan"})
    answer = trained().segment("Name: A\nBorn: 1950\nWard: 7\nPlan: Rest.", topics=ours)
    assert answer.topics == ["header", "plan"] and [part.topic for part in answer[0].parts] == [
        "born",
        "ward",
    ]
    page = "<!DOCTYPE html>\n<html><body>\n<h2>Plan</h2><p>Rest.</p>\n<h2>Name</h2><p>A</p></body></html>"
    assert shape(trained().segment(page, topics=ours)) == [
        ("plan", "<h2>Plan</h2>"),
        ("header", "<h2>Name</h2>"),
    ]

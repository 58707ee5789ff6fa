"""Sections without labels, and pieces for retrieval."""

import pickle
import random
import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import section_markov as sm
from section_markov.cohesion.scores import span_gains, urn_score
from section_markov.examples import example_reports
from section_markov.io.writing import as_markdown


def made_up(letters, sizes, stop=". ", space=" "):
    """Each section has twelve words of its own, and all share six."""
    rng, parts = random.Random(0), []
    common, *own = (
        ["".join(rng.choices(letters, k=k)) for _ in range(n)] for k, n in [(2, 6)] + [(6, 12)] * len(sizes)
    )
    for number, size in enumerate(sizes):
        sentences = (space.join(rng.choices(common + own[number], k=10)) + stop for _ in range(size // 10))
        parts.append((str(number), "".join(sentences)))
    return sm.Document.from_parts(parts, glue=""), own


TRUTH, OWN = made_up("abcdefghijklmnop", [200, 80, 400, 150])


def starts(document):
    return [section.start for section in document]


def size(section):
    return len(re.findall(r"\w+", section.text))


@given(st.lists(st.integers(0, 3), min_size=1, max_size=14), st.integers(1, 8), st.data())
def test_every_span_within_the_bound_earns_what_the_urn_gives_it(words, bound, data):
    ids, kinds = np.array(words), max(words) + 1
    edges = np.array(sorted({0, len(ids), *data.draw(st.sets(st.integers(0, len(ids))))}))
    gains, rows = span_gains(ids, edges, edges.searchsorted(edges - bound), 0.3)
    for j in range(1, len(edges)):
        spans = [ids[start : edges[j]] for start in edges[:j][::-1] if edges[j] - start <= bound]
        expected = [urn_score(span, 0.3, kinds) + len(span) * np.log(kinds) for span in spans]
        assert gains[rows[j - 1] : rows[j], 0] == pytest.approx(expected)


@pytest.mark.parametrize(
    "script", [("абвгдежзиклмн", ". ", " "), ("".join(map(chr, range(0x4E00, 0x4F00))), "。", "")]
)
def test_it_finds_uneven_sections_in_any_script(script):
    truth, _ = made_up(script[0], [200, 80, 400, 150], *script[1:])
    assert starts(sm.CohesionModel().segment(truth)) == pytest.approx(starts(truth), abs=20)


def test_it_names_them_and_is_sure_of_clear_boundaries():
    answer = pickle.loads(pickle.dumps(sm.CohesionModel())).segment(TRUTH, confidence=True)
    assert starts(answer) == starts(TRUTH) and min(section.confidence for section in answer) > 0.9
    assert all(set(section.topic.split(", ")) <= set(own) for section, own in zip(answer, OWN, strict=True))
    assert min(s.confidence for s in sm.CohesionModel(12).segment(TRUTH, confidence=True)) < 0.9


def test_it_needs_no_punctuation():
    truth, _ = made_up("abcdefghijklmnop", [600, 900, 700], stop=" ")
    assert starts(sm.CohesionModel().segment(truth)) == pytest.approx(starts(truth), abs=80)


def test_it_takes_a_number_of_sections_and_forced_cuts():
    assert [len(sm.CohesionModel(n).segment(TRUTH)) for n in (1, 2, 7)] == [1, 2, 7]
    assert [len(sm.CohesionModel(5).segment(text)) for text in ("", "One.", "One. Two.")] == [0, 1, 2]
    assert 70 in starts(
        sm.CohesionModel().segment("word. " * 10 + " " * 10 + TRUTH.text, pins=[sm.Pin.boundary(70)])
    )
    with pytest.raises(sm.InputError, match="sections must be"):
        sm.CohesionModel(0).segment(TRUTH)


def test_a_long_section_is_cut_where_cohesion_is_weakest():
    pieces = sm.CohesionModel(1).segment(TRUTH, max_words=450)
    assert len(pieces) > 1 and set(starts(pieces)) <= set(starts(TRUTH)) and len(set(pieces.topics)) == 1


@settings(max_examples=25)
@given(st.integers(1, 40), st.integers(0, 20), st.booleans())
def test_pieces_fit_and_keep_their_topics(most, seed, punctuated):
    model = sm.make_model("basic").fit(example_reports(10))
    text = example_reports(1, seed=seed)[0].text.replace(".", "." * punctuated)
    whole, pieces = model.segment(text), model.segment(text, max_words=most)
    assert max(map(size, pieces)) <= most and set(starts(whole)) <= set(starts(pieces))
    assert all(piece.topic == [s.topic for s in whole if s.start <= piece.start][-1] for piece in pieces)
    assert model.segment_many([text, ""], max_words=most)[0] == pieces


def test_a_least_length_holds_for_every_method():
    reports = example_reports(10)
    for model in (
        sm.CohesionModel(),
        sm.make_model("paper").fit(reports),
        sm.make_model("cues").fit(reports),
    ):
        assert min(size(s) for answer in model.segment_many(reports, min_words=15) for s in answer) >= 15
    assert all(
        100 <= size(piece) <= 150
        for piece in sm.CohesionModel(1).segment(TRUTH, min_words=100, max_words=150)
    )
    with pytest.raises(sm.InputError, match="more than max_words"):
        sm.CohesionModel().segment(TRUTH, min_words=9, max_words=5)


def test_pieces_know_their_headings_and_spare_code():
    a, b, c, _ = (section.text for section in TRUTH)
    code = "```\n" + "x = 1.\n" * 30 + "```\n\n"
    text = f"# Manual\n\n## Use\n\n{a}\n\n### Flags\n\n{b}\n\n{code}## Limits\n\n{c}"
    pieces = sm.CohesionModel().segment(text, headings="only", max_words=210)
    paths = [piece.path for piece in pieces]
    assert {("Manual", "Use"), ("Manual", "Use", "Flags"), ("Manual", "Limits")} <= set(paths)
    assert any(code in piece.text for piece in pieces) and max(map(size, pieces)) <= 210
    assert all(b.heading is None for a, b in pairwise(pieces) if a.path == b.path)
    assert pieces[-1].to_dict()["path"] == ["Manual", "Limits"]


def test_what_is_too_long_to_stay_whole_is_cut_between_lines_or_tags():
    code = "```\n" + "run the job now\n" * 9 + "```\n"
    pieces = sm.CohesionModel(1).segment(sm.Document(code, markup="markdown"), max_words=10)
    assert len(pieces) > 3 and all(piece.text.endswith("\n") for piece in pieces)
    assert code in "".join(as_markdown([pieces]))
    page = "<p>" + 'see <a href="one/two" class="a b">this</a> and ' * 9 + "</p>"
    pieces = sm.CohesionModel(1).segment(page, max_words=7)
    assert len(pieces) > 3 and all(piece.text.count("<") == piece.text.count(">") for piece in pieces)

"""The live search equals the whole search where it can, and keeps its promises where it cannot."""

import json
import random
import re
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_search import close, long_lattices, small_lattices

import section_markov as sm
from section_markov.cli import main
from section_markov.evaluation.speech import without_punctuation
from section_markov.examples import example_reports
from section_markov.results import stored
from section_markov.search._online import live_path, open_ended, thinned
from section_markov.search.decoder import plain_best_path
from section_markov.search.lattice import path_score
from section_markov.search.viterbi import best_path

BUNDLED = sm.load_model("bundled")
LONG = " ".join(report.text for report in example_reports(4, seed=3))
SHORT_WINDOW = 6  # the most that a drawn lattice has


@cache
def generative(**options):
    return sm.SectionMarkovModel(**options).fit(example_reports(), calibrate=False)


def pieces_of(text, seed):
    rng, at = random.Random(seed), 0
    while at < len(text):
        size = rng.choice([0, 1, 2, 5, 11, 90])
        yield text[at : at + size]
        at += size


def dictated(model, pieces, **options):
    live = model.live(**options)
    sections = [section for piece in pieces for section in live.feed(piece)] + live.finish()
    assert tuple(sections) == live.current.sections
    return live.current


def cuts(document):
    return [(section.start, section.topic) for section in document]


@settings(max_examples=80)
@given(small_lattices | long_lattices)
def test_with_no_limit_the_live_search_finds_the_best_path(lattice):
    best = plain_best_path(lattice)[0]
    if best > -np.inf:
        number = {position: i for i, position in enumerate(lattice.positions)}
        path = [(number[a], number[b], t) for a, b, t in live_path(lattice, None, SHORT_WINDOW)]
        assert path_score(lattice, path) == close(best)


@given(small_lattices, st.data())
def test_thinning_to_a_path_keeps_its_score(lattice, data):
    score, path = plain_best_path(lattice)
    if score > -np.inf:
        more = data.draw(st.sets(st.integers(0, len(lattice.body))))
        kept = sorted({0, *more, *(j for _, j, _ in path)})
        assert plain_best_path(thinned(lattice, lattice.positions[kept]))[0] == close(score)


@given(small_lattices)
def test_both_searches_agree_on_an_open_end(lattice):
    assert best_path(open_ended(lattice))[0] == close(plain_best_path(open_ended(lattice))[0])


@pytest.mark.parametrize(
    "options", [{}, {"theta": 0, "alpha": 1}, {"closing": 3}, {"order": 3}, {"boundaries": "lines"}]
)
@pytest.mark.parametrize(
    "text", [LONG, LONG.replace(". ", ".\n"), without_punctuation(sm.Document(LONG)).text], ids=len
)
def test_the_generative_model_loses_nothing_without_a_limit(options, text):
    model = generative(**options)
    assert cuts(dictated(model, pieces_of(text, 0), max_lag=None)) == cuts(model.segment(text))


@pytest.mark.corpora
def test_nor_on_real_reports():
    model = sm.SectionMarkovModel().fit(sm.load_corpus("mtsamples-dictated", "train")[:300], calibrate=False)
    for seed, report in enumerate(sm.load_corpus("mtsamples-dictated", "dev")[:10]):
        assert cuts(dictated(model, pieces_of(report.text, seed), max_lag=None)) == cuts(
            model.segment(report.text)
        )


def test_paths_merge_long_before_the_end():
    live = generative().live(max_lag=None)
    assert len(live.feed(LONG)) > 2 * len(live.finish())


@pytest.mark.parametrize("spoken", [False, True])
@pytest.mark.parametrize("max_lag", [1, 7, 30, None])
def test_the_answer_does_not_depend_on_the_pieces(max_lag, spoken):
    text = LONG[:900].replace(". ", " period new line ") + " cafe\u0301 漢字 😀 next heading plan rest"
    whole = dictated(BUNDLED, [text], max_lag=max_lag, spoken=spoken)
    assert whole.text == "".join(section.text for section in whole) == text
    for pieces in (text, pieces_of(text, 1)):
        assert dictated(BUNDLED, pieces, max_lag=max_lag, spoken=spoken) == whole


@pytest.mark.parametrize("max_lag", [1, 4, 30])
def test_a_section_is_final_in_time_and_never_changes(max_lag):
    live, said, final = BUNDLED.live(max_lag), "", []
    for word in re.findall(r"\w+\W*", LONG[:1200]):
        said += word
        for section in live.feed(word):
            assert len(re.findall(r"\w+", said[section.end :])) <= max_lag
            final.append(section)
        current = live.current
        assert current.text == said and list(current)[: len(final)] == final and current[-1].end == len(said)
    assert final
    assert final + live.finish() == list(
        dictated(BUNDLED, [said], max_lag=max_lag)
    )  # looking changed nothing


@pytest.mark.parametrize(
    "text", [LONG * 5, "word " * 2000, "and so, " * 1000], ids=["reports", "no marks", "one sentence"]
)
@pytest.mark.parametrize("model", [BUNDLED, generative()], ids=["discriminative", "generative"])
def test_what_a_step_works_on_does_not_grow(model, text):
    live = model.live()
    live.feed(text)
    assert len(live._open.cuts) <= 30 and len(text[live._open.window_offset :].split()) < 300


def test_typed_headings_and_own_topics_hold_live():
    note = "Allergies: Latex.\nWard jobs: Chase bloods and ring the family.\nPlan: Rest.\n"
    topics = sm.Grouping({"ward jobs": "jobs"})
    for max_lag in (3, 30):
        assert dictated(BUNDLED, note, max_lag=max_lag, topics=topics) == BUNDLED.segment(note, topics=topics)


@pytest.mark.parametrize("max_lag", [4, None])
def test_merged_neighbours_are_one_section(max_lag):
    said = "next heading assessment a cold period next heading impression it is viral and mild period "
    said += "next heading plan rest"
    topics = sm.Grouping({}, merged={"impression": "assessment"})
    answer = dictated(BUNDLED, said, max_lag=max_lag, spoken=True, topics=topics)
    assert answer.topics == BUNDLED.segment(said, spoken=True, topics=topics).topics == ["assessment", "plan"]


@pytest.mark.parametrize("text", ["", " \n", "...", "period new line next heading"])
def test_a_dictation_without_words_has_no_sections(text):
    assert not dictated(BUNDLED, [text], spoken=True).sections


def test_misuse_is_refused():
    tagger = sm.make_model("tagger").fit(example_reports(5), calibrate=False)
    for model in (tagger, sm.CohesionModel()):
        with pytest.raises(sm.InputError, match="cannot work live"):
            model.live()
    with pytest.raises(sm.InputError, match="not been trained"):
        sm.SectionMarkovModel().live()
    with pytest.raises(sm.InputError, match="max_lag must be"):
        BUNDLED.live(max_lag=0)
    live = BUNDLED.live()
    with pytest.raises(sm.InputError, match="expected a text"):
        live.feed(b"bytes")
    assert live.finish() == live.finish() == []
    with pytest.raises(sm.InputError, match="is finished"):
        live.feed("more")


def test_the_command_writes_a_section_while_its_input_is_open():
    command = [
        sys.executable,
        "-c",
        "from section_markov.cli import main; main()",
        "segment",
        "-",
        "--live",
        "--spoken",
    ]
    with subprocess.Popen(
        [*command, "--max-lag", "3"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdin.write(b"allergies colon latex period next heading plan rest and fluids at home caf\xc3")
        process.stdin.flush()
        first = json.loads(process.stdout.readline())
        last = json.loads(process.communicate(b"\xa9")[0].splitlines()[-1])
    assert (first["topic"], first["text"], first["heading"]) == (
        "allergies",
        "allergies colon latex period ",
        [0, 9],
    )
    assert last["text"].endswith("café") and process.returncode == 0


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("said.txt said.txt --live", "one text"),
        ("said.txt --live --format csv", "JSON Lines"),
        ("said.txt --live -o out.docx", "JSON Lines"),
        ("said.txt --live --confidence", "--confidence does not go"),
        ("said.txt --max-lag 3", "is for --live"),
        ("said.txt --live --encoding nonesuch", "no encoding"),
        ("latin.txt --live", "not text in UTF-8"),
        ("missing.txt --live", "missing.txt"),
        ("said.csv --live", "plain text"),
    ],
)
def test_the_command_refuses_in_one_line(flags, complaint, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "said.txt").write_text("rest")
    (tmp_path / "latin.txt").write_bytes(b"caf\xe9 au lait")
    assert main(["segment", *flags.split()])
    assert complaint in capsys.readouterr().err


def test_the_stored_figures_meet_their_targets():
    result = stored("live")
    assert all(
        rates["live"]["30"]["wler"] <= rates["whole"]["wler"] + 3 for rates in result["default"].values()
    )
    assert result["spoken"]["spoken"] <= result["spoken"]["written"] + 1
    assert all(counts["lost"] <= 0.02 * counts["words"] for counts in result["commands"].values())

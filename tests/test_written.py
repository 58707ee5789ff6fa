"""The corpus of made-up notes that comes with the package."""

import re

import pytest

import section_markov as sm
from section_markov.datasets._written import FOLDER, written_notes
from section_markov.datasets.corpora import corpus_records, has_corpus

SPLITS = ("train", "dev", "test")


def test_it_needs_no_download_and_its_splits_are_apart(monkeypatch, tmp_path):
    monkeypatch.setenv("SECTION_MARKOV_DATA", str(tmp_path))
    texts = [note.text for split in SPLITS for note in sm.load_corpus("written", split)]
    assert has_corpus("written") and len(set(texts)) == len(texts) >= 2400 and not list(tmp_path.iterdir())
    assert corpus_records("written", "dev")[0]["kind"] == "admission"
    with pytest.raises(sm.InputError, match="no split"):
        sm.load_corpus("written", "all")


def test_a_note_has_the_same_sections_with_headings_and_without():
    for bare, typed in zip(
        sm.load_corpus("written", "dev"), sm.load_corpus("written-typed", "dev"), strict=True
    ):
        assert (bare.id, bare.topics, bare.row) == (typed.id, typed.topics, typed.row)
        assert all(b.text.strip().splitlines()[0] in t.text for b, t in zip(bare, typed, strict=True))


def test_every_topic_is_defined_and_no_person_is_named():
    defined = set(re.findall(r"(?m)^\| `(\w+)`", (FOLDER / "TOPICS.md").read_text(encoding="utf-8")))
    sections = [section for split in SPLITS for note in written_notes(split) for section in note.sections]
    assert {section.topic for section in sections} == defined == set(sm.load_model("bundled").topics_)
    assert not [
        s.text for s in sections if re.search(r"\b(?:Dr|Mrs?|Ms|Miss|Prof)\.? [A-Z][a-z]+|\w@\w+\.\w", s.text)
    ]


def test_the_bundled_model_finds_short_sections_without_headings():
    scores = sm.evaluate(sm.load_model("bundled"), sm.load_corpus("written", "test")).per_topic
    assert min(scores[topic].f1 for topic in ("vital_signs", "follow_up", "allergies")) >= 70


@pytest.mark.parametrize("gap", [" ", "\n"])
@pytest.mark.parametrize("allergy", ["She is allergic to penicillin.", "No known drug allergies."])
def test_an_allergy_in_the_midst_of_a_history_is_found(allergy, gap):
    before = ["She has had a sore throat for three days.", "It hurts to swallow, and she has felt feverish."]
    after = ["The pain became worse last night.", "There is no cough.", "On examination the tonsils are red."]
    answer = sm.segment(gap.join([*before, allergy, *after]))
    assert [section.text.strip() for section in answer if section.topic == "allergies"] == [allergy]

"""The spaCy component, found by its entry point and carried through saving."""

import pickle
import subprocess
import sys

import pytest

import section_markov as sm
from section_markov.examples import example_reports, running_report

spacy = pytest.importorskip("spacy")
TEXT = running_report().text


@pytest.fixture(scope="module")
def model():
    return sm.SectionMarkovModel().fit(example_reports())


@pytest.fixture
def nlp(model, tmp_path):
    model.save(tmp_path / "m.npz")
    nlp = spacy.blank("en")
    nlp.add_pipe(
        "section_markov", config={"model": str(tmp_path / "m.npz"), "spans_key": "parts", "confidence": True}
    )
    return nlp


def spans(doc):
    return [(span.label_, span.text) for span in doc.spans["parts"]]


def test_spans_are_the_sections(nlp, model):
    answer, doc = model.segment(TEXT, confidence=True), nlp(TEXT)
    assert spans(doc) == [(section.topic, section.text.strip()) for section in answer]
    assert doc.spans["parts"].attrs["scores"] == [section.confidence for section in answer]
    assert spans(spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())) == spans(doc)


def test_spans_tile_the_tokens(nlp):
    doc = nlp("  😷 Cough for days.Takes aspirin.\r\n\r\nLungs clear.  ")
    assert [token.i for span in doc.spans["parts"] for token in span] == list(range(len(doc)))
    assert spans(nlp("")) == spans(nlp(" ... ")) == []


def test_a_saved_pipeline_needs_neither_the_model_file_nor_an_import(nlp, tmp_path):
    expected = spans(nlp(TEXT))
    nlp.to_disk(tmp_path / "pipeline")
    (tmp_path / "m.npz").unlink()
    assert spans(pickle.loads(pickle.dumps(nlp))(TEXT)) == expected
    assert spans(type(nlp).from_config(nlp.config).from_bytes(nlp.to_bytes())(TEXT)) == expected
    script = "import spacy, sys; doc = spacy.load(sys.argv[1])(sys.argv[2])\n"
    script += "print([span.label_ for span in doc.spans['parts']])"
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "pipeline", TEXT], capture_output=True, text=True
    )
    assert done.stdout.strip() == str([topic for topic, _ in expected]), done.stderr

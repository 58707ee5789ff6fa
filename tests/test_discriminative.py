import numpy as np
import pytest
from sklearn.base import clone

import section_markov as sm
from section_markov.evaluation.speech import without_punctuation
from section_markov.examples import example_reports, running_report
from section_markov.experiments import accuracy, card
from section_markov.models.model_files import BUNDLED
from section_markov.results import stored
from section_markov.search.calibration import reliability
from section_markov.search.decoder import plain_best_path
from section_markov.search.lattice import exhaustive_search

HELD_OUT = example_reports(50, seed=1)


@pytest.fixture(scope="module")
def model():
    return sm.DiscriminativeModel().fit(example_reports(), calibrate=False)


def test_it_learns_without_dev_and_needs_no_punctuation(model):
    assert model.score(HELD_OUT) > 0.95
    bare = list(map(without_punctuation, HELD_OUT))
    assert model.score(bare) > 0.9
    assert sm.evaluate(model, bare, boundaries="sentences").wler > 40


def test_the_seed_decides_everything(tmp_path):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        sm.DiscriminativeModel(seed=seed, epochs=2).fit(example_reports(10)).save(tmp_path / name)
    a, b, c = (np.load(tmp_path / name)["weights"] for name in "abc")
    assert np.array_equal(a, b) and not np.array_equal(a, c)


@pytest.mark.parametrize("options", [{}, {"order": 3}, {"positions": 3}, {"self_transitions": True}])
def test_its_answer_is_the_best_of_all(options):
    model = sm.DiscriminativeModel(epochs=2, boundaries="sentences", **options).fit(
        example_reports(30), calibrate=False
    )
    text = "Chest pain. Takes aspirin. Lungs clear. Rest."
    assert model.explain(model.segment(text)).total == pytest.approx(
        exhaustive_search(model.lattice(text))[0][0]
    )
    assert np.allclose(model.probabilities(text).topics.sum(axis=1), 1)


def test_a_long_document_gets_the_plain_decoders_score(model):
    text = " ".join(document.text for document in HELD_OUT)
    assert model.explain(model.segment(text)).total == pytest.approx(plain_best_path(model.lattice(text))[0])


@pytest.mark.parametrize("parts", [[("only", "word")], [("a", "one two"), ("b", "..."), ("a", "three")]])
def test_the_smallest_corpora_train(parts):
    model = sm.DiscriminativeModel().fit([sm.Document.from_parts(parts)])
    assert model.segment("anything at all. and more").topics == [parts[0][0]]


def test_adapting_adds_topics_and_words_and_leaves_the_earlier_model_alone(model, tmp_path):
    before = model.segment_many(HELD_OUT)
    signed = [
        sm.Document.from_parts(
            [*((s.topic, s.text) for s in report), ("billing", "Invoice goes to the insurer.")]
        )
        for report in example_reports(12, seed=3)
    ]
    model.save(tmp_path / "earlier.npz")
    adapted = sm.DiscriminativeModel(start_from=tmp_path / "earlier.npz").fit(signed[:10])
    assert adapted.topics_ == (*model.topics_, "billing") and "invoice" in adapted.vocabulary_
    assert adapted.segment(signed[-1]).topics[-1] == "billing" and adapted.score(HELD_OUT) > 0.9
    in_memory = clone(sm.DiscriminativeModel(start_from=model)).fit(signed[:10])
    assert in_memory.segment_many(signed) == adapted.segment_many(signed)
    assert model.segment_many(HELD_OUT) == before
    adapted.save(tmp_path / "adapted.npz")
    assert str(tmp_path) not in str(sm.load_model(tmp_path / "adapted.npz").describe())


def test_only_a_trained_discriminative_model_can_be_continued(tmp_path):
    paper = sm.SectionMarkovModel().fit(example_reports(5))
    paper.save(tmp_path / "paper.npz")
    for start in (paper, tmp_path / "paper.npz", sm.DiscriminativeModel(), 7):
        with pytest.raises(sm.InputError, match="discriminative model"):
            sm.DiscriminativeModel(start_from=start).fit(example_reports(5))


@pytest.mark.parametrize("method", ["paper", "tagger", "cues", "discriminative"])
def test_min_documents_keeps_a_rare_name_out(method, tmp_path):
    named = sm.Document.from_parts([("complaint", "Zzyzx coughs. Zzyzx is tired.")], id="one patient")
    for least, held in ((1, True), (2, False)):
        sm.make_model(method, min_documents=least).fit([*example_reports(8), named, named]).save(
            tmp_path / "m"
        )
        assert (b"zzyzx" in np.load(tmp_path / "m")["metadata"].tobytes()) == held


def test_the_bundled_model_is_small_and_private():
    assert BUNDLED.stat().st_size < 10_000_000
    assert sm.load_model("bundled").min_documents >= 5
    assert len(sm.segment(running_report().text)) > 1


@pytest.mark.parametrize("heading", ["{}: ", "{}\n", "## {}\n"])
@pytest.mark.parametrize("case", [str.upper, str.title, str.lower])
def test_the_bundled_model_reads_headings_in_any_layout(heading, case):
    """A made-up note. One heading is misspelt, and two are only sub-headings of the examination."""
    lines = [
        ("chief complaint", "Sore throat for three days."),
        ("medicatons", "Lisinopril 10 mg daily."),
        ("physical examination", "She looks well and is in no distress."),
        ("heent", "The throat is red, with no exudate."),
        ("lungs", "Clear to auscultation."),
        ("plan", "Rest and fluids. Return in one week if no better."),
    ]
    answer = sm.segment("\n".join(heading.format(case(name)) + text for name, text in lines))
    assert answer.topics == ["chief_complaint", "medications", "physical_examination", "plan"]


BUNDLED_FLOORS = {
    "mtsamples-typed": (3.5, 16.5, 12.5),
    "mtsamples-dictated": (4.2, 19.0, 15.5),
    "mtsamples-asr": (7.5, 23.0, 36.0),
    "unpunctuated": (9.7, 28.5, 52.9),
}
TRAINED_FLOORS = {
    "mtsamples-dictated": (4.2, 19.0, 15.0),
    "mtsamples-bare": (7.0, 26.5, 30.0),
    "csabstruct": 80.0,
    "nicta": 78.5,
    "legal": 64.0,
}
RATES = ("coaer", "wler", "tler")


@pytest.mark.corpora
def test_the_shipped_file_reaches_its_floors_and_its_stored_figures():
    model, forms, figures = sm.load_model("bundled"), card.held_out_forms(), stored("bundled")
    assert figures["bytes"] == BUNDLED.stat().st_size
    for name in BUNDLED_FLOORS.keys() & forms.keys():
        rates = accuracy.rates(model, forms[name])
        assert all(rates[rate] <= floor for rate, floor in zip(RATES, BUNDLED_FLOORS[name], strict=True)), (
            name
        )
        assert rates == pytest.approx(figures["forms"][name], abs=0.1)
    dictated = forms["mtsamples-dictated"]
    assert reliability(dictated, model.segment_many(dictated, confidence=True)).gap <= 7


def reaches(rates, floor):
    if isinstance(floor, float):
        return rates["line_accuracy"] >= floor
    return all(rates[rate] <= most for rate, most in zip(RATES, floor, strict=True))


@pytest.mark.parametrize("corpus", TRAINED_FLOORS)
def test_the_stored_figures_reach_their_floors(corpus):
    assert reaches(stored("trained")[corpus], TRAINED_FLOORS[corpus])


@pytest.mark.corpora
@pytest.mark.parametrize("corpus", ["mtsamples-dictated", "nicta"])
def test_training_reaches_its_floors(corpus):
    """One corpus of each kind, with the default settings. `make reproduce` trains on all, and tunes."""
    model = sm.DiscriminativeModel(boundaries=accuracy.RULES[corpus])
    model.fit(sm.load_corpus(corpus, "train"), calibrate=False)
    assert reaches(sm.evaluate(model, sm.load_corpus(corpus, "test")).to_dict(), TRAINED_FLOORS[corpus])

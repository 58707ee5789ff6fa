import json
import pickle
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score

import section_markov as sm
from section_markov.examples import example_reports
from section_markov.models import model_files
from section_markov.models.methods import METHODS
from section_markov.models.model_files import read_model_file, write_model_file

RELEASED = Path(__file__).parent / "model_files"
TEXTS = [document.text for document in example_reports(5, seed=1)] + ["", "no punctuation " * 30, "😷 खांसी"]
SETTINGS = {method: (method, {}) for method in METHODS} | {
    "paper": ("paper", {"order": 3, "positions": 3, "closing": 2, "boundaries": "clauses"}),
    "cues": ("cues", {"min_count": 2}),
    "discriminative": ("discriminative", {"epochs": 2, "order": 3}),
    "ungated": ("discriminative", {"epochs": 2, "boundaries": "sentences", "seed": np.int64(3)}),
}


@pytest.fixture(scope="module", params=SETTINGS)
def saved(request, tmp_path_factory):
    method, options = SETTINGS[request.param]
    model = sm.make_model(method, **options).fit(example_reports(20), dev=example_reports(5, seed=2))
    path = tmp_path_factory.mktemp("models") / "model.npz"
    model.save(path)
    return model, path


def answers(model):
    return model.segment_many(TEXTS, confidence=model.method != "cues")


def test_a_saved_or_pickled_model_is_the_same_model(saved):
    model, path = saved
    for copy in (sm.load_model(path), pickle.loads(pickle.dumps(model))):
        assert answers(copy) == answers(model)
        assert copy.describe() == model.describe()
    json.dumps(model.describe())


@settings(max_examples=25)
@given(text=st.text() | st.lists(st.sampled_from(TEXTS[0].split())).map(" ".join))
def test_a_saved_model_answers_any_text_alike(saved, text):
    model, path = saved
    assert sm.load_model(path).segment(text) == model.segment(text)


def test_threads_can_share_a_model(saved):
    model, _ = saved
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.segment, TEXTS * 20)) == model.segment_many(TEXTS) * 20


@pytest.mark.parametrize("method", ["basic", "paper", "tagger", "cues", "discriminative"])
def test_files_of_every_released_format_still_give_their_answers(method):
    """The files and their answers are never regenerated: a new format version adds a folder."""
    folders = sorted(RELEASED.iterdir())
    assert [folder.name for folder in folders] == [f"v{n + 1}" for n in range(model_files.FORMAT_VERSION)]
    for folder in folders:
        model = sm.load_model(folder / f"{method}.npz")
        assert model.headings_ == {"treatment plan": "plan"}
        for expected in json.loads((folder / "answers.json").read_text(encoding="utf-8"))[method]:
            answer = model.segment(expected["text"])
            assert answer.to_dict()["sections"] == expected["sections"]
            if method != "cues":
                assert model.explain(answer).total == pytest.approx(expected["score"], abs=1e-3)


def test_a_file_of_format_3_keeps_the_authority_of_its_training():
    assert sm.load_model(RELEASED / "v3/basic.npz")._labelled_headings == {"treatment plan"}
    assert not sm.load_model(RELEASED / "v2/basic.npz")._labelled_headings


def spoilt(array):
    yield array[:-1]
    yield array[None]
    yield array.astype(str)
    for value in (
        (np.nan, np.inf, -np.inf, 0) if array.dtype.kind == "f" else (-1, 0, np.iinfo(array.dtype).max)
    ):
        yield np.full_like(array, value)


def test_any_spoilt_array_is_refused_or_harmless(saved, tmp_path):
    metadata, arrays = read_model_file(saved[1])
    metadata["format"], refused, path = 1, 0, tmp_path / "bad.npz"
    text = np.frombuffer(json.dumps(metadata).encode(), np.uint8)
    for name, array in arrays.items():
        others = {key: value for key, value in arrays.items() if key != name}
        for changed in (others, *({**others, name: bad} for bad in spoilt(array))):
            np.savez(path, metadata=text, **changed)
            try:
                model = sm.load_model(path)
            except sm.InputError as error:
                assert str(error).startswith(f"{path}: ") and "\n" not in str(error)
                refused += 1
            else:
                assert "".join(section.text for section in model.segment(TEXTS[0])) == TEXTS[0]
    assert refused >= 2 * len(arrays)


@pytest.mark.parametrize(
    "key", ["method", "options", "topics", "words", "temperatures", "notes", "format", "headings"]
)
@pytest.mark.parametrize("value", [None, "text", [7], {"alpha": None}])
def test_spoilt_metadata_is_refused(key, value, tmp_path):
    metadata, arrays = read_model_file(RELEASED / "v1" / "paper.npz")
    write_model_file(tmp_path / "bad.npz", {**metadata, key: value}, arrays)
    with pytest.raises(sm.InputError, match=r"bad\.npz: "):
        sm.load_model(tmp_path / "bad.npz")


def test_broken_files_name_their_cause(tmp_path, monkeypatch):
    whole, path = (RELEASED / "v1" / "paper.npz").read_bytes(), tmp_path / "m.npz"
    with pytest.raises(sm.InputError, match="No such file"):
        sm.load_model(path)
    for data in (b"", b"plain text", whole[: len(whole) // 2], whole[:900] + b"????" + whole[904:]):
        path.write_bytes(data)
        with pytest.raises(sm.InputError, match="not a model file, or a damaged one"):
            sm.load_model(path)
    write_model_file(path, {"format": model_files.FORMAT_VERSION + 1}, {})
    with pytest.raises(sm.InputError, match="newer"):
        sm.load_model(path)
    monkeypatch.setattr(model_files, "MAX_MODEL_BYTES", 100)
    with pytest.raises(sm.InputError, match="unpacks to more than"):
        sm.load_model(RELEASED / "v1" / "paper.npz")


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_loading_never_unpickles(tmp_path):
    np.savez(tmp_path / "m.npz", metadata=np.array([Touch(tmp_path / "ran")], object))
    with pytest.raises(sm.InputError):
        sm.load_model(tmp_path / "m.npz")
    assert not (tmp_path / "ran").exists()


def test_an_interrupted_save_keeps_the_old_file(tmp_path, monkeypatch):
    model, path = sm.load_model(RELEASED / "v1" / "paper.npz"), tmp_path / "model"
    model.save(path)
    before = path.read_bytes()

    def interrupt(file, **arrays):
        file.write(b"half a file")
        raise KeyboardInterrupt

    monkeypatch.setattr(np, "savez_compressed", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.save(path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path] and zipfile.is_zipfile(path)


@pytest.mark.parametrize("method", METHODS)
def test_scikit_learn_can_clone_validate_and_search(method):
    reports, model = example_reports(24), sm.make_model(method, min_documents=2)
    assert clone(model).get_params() == model.get_params()
    assert cross_val_score(model, reports, cv=2, error_score="raise").min() > 0.3
    search = GridSearchCV(model, {"boundaries": ["lines", "sentences"]}, cv=2, error_score="raise").fit(
        reports
    )
    assert search.best_params_ == {"boundaries": "sentences"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.segment_many("one text"), "expected a list of texts"),
        (lambda model: model.segment_many(pd.DataFrame({"text": ["x"]})), "got one DataFrame"),
        (lambda model: sm.evaluate("bundled", example_reports(1)), "expected a model"),
        (lambda model: sm.write_documents(model.n_best("x", 2), "unwritten.jsonl"), "expected documents"),
        (lambda model: model.segment(["a list"]), "expected a text"),
        (lambda model: model.segment("x", boundaries="commas"), "boundaries must be"),
        (lambda model: model.segment_many(["x"], jobs=0), "jobs must be"),
        (lambda model: model.fit("train.jsonl"), "expected a list of documents"),
        (lambda model: model.fit(["a text"]), "expected documents with sections"),
        (lambda model: model.fit([sm.Document("no sections")]), "no document has any sections"),
        (lambda model: model.fit([sm.Document.from_parts([("a", "...")])]), "nothing to learn"),
        (lambda model: model.fit(example_reports(3), dev=[sm.Document.from_parts([("a", "...")])]), "dev"),
        (lambda model: clone(model).segment("x"), "has not been trained"),
        (lambda model: sm.make_model("tagger", theta=3), "has no option 'theta'"),
        (lambda model: sm.make_model("paper", theta=2.5).fit([]), "theta must be"),
    ],
)
def test_misuse_gets_a_clear_error_and_loses_nothing(call, message):
    model = sm.load_model(RELEASED / "v1" / "paper.npz")
    before = answers(model)
    with pytest.raises(sm.InputError, match=message):
        call(model)
    assert answers(model) == before


def test_without_its_extra_the_encoder_says_what_to_install(monkeypatch):
    monkeypatch.setattr("section_markov.models.encoder_model.find_spec", lambda name: None)
    with pytest.raises(sm.InputError, match=r"pip install 'section-markov\[encoder\]'"):
        sm.make_model("encoder").fit(example_reports(3))
    with pytest.raises(sm.InputError, match=r"^the method 'encoder' needs PyTorch"):
        sm.load_model(RELEASED / "v2" / "encoder.npz")

"""Programs written against a release keep working. `released/` was made by the releases, and is never regenerated."""

import gzip
import hashlib
import inspect
import json
import pickle
import subprocess
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest
from notebooks import ROOT, run

import section_markov as sm
from section_markov.examples import running_report

RELEASE, FOLDER = "79e7964", Path(__file__).parent / "released"
# For each module and name, its parameters: `*` marks a keyword-only one, and `=` one with a default.
NAMES = {
    f"{path.stem}:{module}": names
    for path in sorted(FOLDER.glob("names*.json"))
    for module, names in json.loads(path.read_text(encoding="utf-8")).items()
}


def takes(function, released):
    """Whether every call that fitted the released parameters still fits."""
    signature, names = inspect.signature(getattr(function, "py_func", function)), released.split()
    positional = [name.strip("=") for name in names if not name.startswith("*")]
    keywords = {name.strip("*="): None for name in names if name.startswith("*")}
    required = [name for name in names if not name.endswith("=")]
    try:
        signature.bind(*positional, **keywords)
        signature.bind(
            *(n for n in required if n[0] != "*"), **{n[1:]: None for n in required if n[0] == "*"}
        )
    except TypeError:
        return False
    return list(signature.parameters)[: len(positional)] == positional


def test_a_changed_signature_is_noticed():
    assert takes(lambda a, b=1, c=2, *, d=3: None, "a b= *d=")
    for changed in (lambda a, b: None, lambda b, a=1: None, lambda a: None, lambda a, b=1, *, c: None):
        assert not takes(changed, "a b=")


@pytest.mark.parametrize("old", NAMES)
def test_every_name_imports_from_its_old_path_and_takes_its_old_arguments(old):
    module = import_module(f"section_markov.{old.partition(':')[2]}")
    found = {name: attrgetter(name)(module) for name in NAMES[old]}
    assert not [
        name for name, released in NAMES[old].items() if released and not takes(found[name], released)
    ]


def test_old_paths_serve_star_imports_limits_and_commands(monkeypatch):
    names = {}
    exec("from section_markov.crf import *; from section_markov.words import *", names)
    assert {"crf_lattice", "Floats", "read_words"} <= names.keys()
    with pytest.raises(ImportError):
        exec("from section_markov.words import no_such_name")
    monkeypatch.setattr("section_markov.viterbi.MEMORY_BUDGET", 1)
    with pytest.raises(sm.InputError, match="budget"):
        sm.segment("Rest.")
    command = [sys.executable, "-m", "section_markov.dictation", "--help"]
    assert "usage" in subprocess.check_output(command, text=True)


def test_pickles_open_whole():
    things = pickle.loads(gzip.decompress((FOLDER / "objects.pickle.gz").read_bytes()))
    report = running_report()
    for method in ("basic", "paper", "tagger", "cues", "discriminative"):
        from_file = sm.load_model(ROOT / f"tests/model_files/v1/{method}.npz")
        assert things[method].segment(report) == from_file.segment(report)
        assert things[method].describe() == from_file.describe()
    paper, document = things["paper"], things["document"]
    assert document.topics == paper.segment(report).topics and document[0].heading is None
    assert list(document.to_dict()["sections"][0]) == ["start", "end", "topic", "confidence"]
    assert "plan" not in paper.segment(report, pins=[things["pin"]]).topics
    assert things["explanation"].total == pytest.approx(paper.explain(report).total)
    assert things["probabilities"].topics == pytest.approx(paper.probabilities(report).topics)
    assert things["transcript"].timed(paper.segment("Cough. Rest."))[-1].end_time == 6
    assert things["metrics"].wler >= 0 and "[plan]" in things["grouping"].to_text()
    assert things["untrained"].fit([report]).theta_ == 2


def test_the_second_releases_pickles_open_whole():
    things = pickle.loads(gzip.decompress((FOLDER / "objects_2.pickle.gz").read_bytes()))
    report, document = running_report(), things["document"]
    for method in ("paper", "discriminative"):
        from_file = sm.load_model(ROOT / f"tests/model_files/v2/{method}.npz")
        assert things[method].segment(report, confidence=True) == from_file.segment(report, confidence=True)
        assert things[method].foreignness(report) == from_file.foreignness(report)
    assert len(things["cohesion"].segment(report)) == 2
    assert document[0].heading == "CC:" and document.origin is None
    answer = things["paper"].segment(document.text, topics=things["grouping"])
    assert (answer[0].topic, answer[0].heading) == ("complaint", "CC:") and answer[-1] == document[-1]
    assert [heading.name for heading in things["outline"].headings] == ["cc", "exam", "heent", "plan"]


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
def test_the_released_examples_run(path, tmp_path):
    # One asserts how poorly that release's bundled model did. A better one may pass 0.7, if adapting still gains 0.2.
    source = path.read_text(encoding="utf-8").replace(
        "before.score(held_out) < 0.7", "before.score(held_out) < after.score(held_out) - 0.2"
    )
    (copy := tmp_path / path.name).write_text(source, encoding="utf-8")
    run(copy)  # a failing cell, their own assertions included, raises


@pytest.mark.corpora
def test_the_released_clinical_model_gives_the_sections_that_it_gave(tmp_path):
    shown = subprocess.run(
        ["git", "show", f"{RELEASE}:section_markov/data/clinical.npz"], cwd=ROOT, capture_output=True
    )
    if shown.returncode:
        pytest.skip("needs the project's git history")
    (tmp_path / "model.npz").write_bytes(shown.stdout)
    model = sm.load_model(tmp_path / "model.npz")
    for corpus, digest in json.loads((FOLDER / "bundled_sections.json").read_text()).items():
        sections = [
            [(s.start, s.topic) for s in d] for d in model.segment_many(sm.load_corpus(corpus, "test"))
        ]
        assert hashlib.sha256(json.dumps(sections).encode()).hexdigest() == digest, corpus

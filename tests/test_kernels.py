"""Every tuned function gives what its plain twin gives, and the package works with no compiler."""

import copy
import json
import os
import subprocess
import sys

import numpy as np
import pytest

import section_markov as sm
from section_markov._jit import TWINS, Twins
from section_markov.examples import example_reports, running_report
from section_markov.generative.transitions import bigram_chain
from section_markov.search import posterior, viterbi
from section_markov.search.decoder import plain_best_path
from section_markov.search.forward_backward import plain_forward_backward
from section_markov.search.lattice import Lengths, make_lattice, path_score

TEXTS = [
    running_report().text,
    "",
    "...",
    "No. Rest. x",
    "PAST HISTORY:\n\n- 3.5 mg p.o., Größe ß\nPlan: " + "no full stop at all " * 35 + "here. The end",
    "患者咳嗽三天服用aspirin。खांसी है।",
]


def assert_close(tuned, plain, name):
    if isinstance(tuned, tuple | list):
        for a, b in zip(tuned, plain, strict=True):
            assert_close(a, b, name)
    elif np.asarray(tuned).dtype.kind == "f":
        assert np.shape(tuned) == np.shape(plain), name
        np.testing.assert_allclose(tuned, plain, rtol=1e-4, atol=1e-4, err_msg=name)  # weights are float32
    else:
        np.testing.assert_array_equal(tuned, plain, err_msg=name, strict=True)


def train_and_segment():
    for model in (sm.SectionMarkovModel(order=3), sm.DiscriminativeModel(epochs=2)):
        model.fit(example_reports(6), calibrate=False).segment_many(TEXTS)
        for text in TEXTS:
            model.segment(text, confidence=True)
        model.segment(TEXTS[0], confidence=True, pins=[sm.Pin.ban("plan", 100), sm.Pin.boundary(12)])


def test_every_tuned_function_equals_its_twin_on_every_call(monkeypatch):
    twins = {tuned for tuned in TWINS if tuned.__module__.startswith("section_markov")}
    called, call = set(), Twins.__call__

    def side_by_side(tuned, *arguments):
        if tuned not in twins:
            return call(tuned, *arguments)
        copies = copy.deepcopy(arguments)
        result = tuned.tuned(*arguments)
        assert_close((result, arguments), (tuned.plain(*copies), copies), tuned.__name__)
        called.add(tuned)
        return result

    monkeypatch.setattr(Twins, "__call__", side_by_side)
    train_and_segment()
    assert len(twins) > 15 and not twins - called


@pytest.mark.parametrize("stretch", [1, 2, 7])
@pytest.mark.parametrize("rule", ["words", "sentences"])
def test_checkpoints_change_no_marginal(stretch, rule, monkeypatch):
    model = sm.SectionMarkovModel().fit(example_reports(20), calibrate=False)
    lattice = model.lattice(" ".join(report.text for report in example_reports(3, seed=1)), rule)
    lattice.banned[5:12, 1], lattice.forced[[7, 14]], lattice.opening[20] = True, True, -np.inf
    monkeypatch.setattr(posterior, "_STRETCH", stretch)
    for tuned, plain in zip(
        posterior.forward_backward(lattice), plain_forward_backward(lattice), strict=True
    ):
        np.testing.assert_allclose(tuned, plain, atol=1e-8)


ANSWERS = """
import json, sys
import section_markov as sm
from section_markov._jit import compile_from_now_on
from section_markov.examples import example_reports

compile_from_now_on()
texts, few = json.load(sys.stdin), example_reports(5)
models = [sm.load_model("bundled"), sm.SectionMarkovModel(closing=2), sm.DiscriminativeModel(epochs=1)]
models[1:] = [model.fit(few, calibrate=False) for model in models[1:]]
answers = [answer for model in models for answer in model.segment_many(texts, confidence=True)]
print(json.dumps([[s.start, s.topic, s.confidence] for answer in answers for s in answer]))
"""


def answers(prelude="", **environment):
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", prelude + ANSWERS]
    printed = subprocess.check_output(command, input=json.dumps(TEXTS).encode(), env=os.environ | environment)
    return json.loads(printed)


def test_a_cached_kernel_follows_an_edit_to_a_callee_in_another_file(tmp_path):
    head = "from section_markov._jit import kernel\n"
    (tmp_path / "outer.py").write_text(f"{head}from inner import f\n@kernel\ndef g(): return f()\n")
    for value in ("1", "22"):
        (tmp_path / "inner.py").write_text(f"{head}@kernel\ndef f(): return {value}\n")
        command = [sys.executable, "-c", "import outer; print(outer.g())"]
        assert subprocess.check_output(command, cwd=tmp_path, text=True).strip() == value
    assert list(tmp_path.rglob("outer.g*.nbi"))


@pytest.mark.parametrize("method", ["basic", "paper", "discriminative", "bundled"])
def test_one_text_a_call_gives_what_a_batch_gives(method):
    model = sm.load_model(method) if method == "bundled" else sm.make_model(method).fit(example_reports(10))
    named = sm.Document(TEXTS[0], id="r1", row={"ward": 3})
    items = [*TEXTS, *example_reports(10, seed=1), named, sm.Document(TEXTS[0], breaks=(9,))]
    assert [model.segment(item).to_dict() for item in items] == [
        a.to_dict() for a in model.segment_many(items)
    ]


def test_without_a_compiler_the_sections_are_the_same():
    compiled = answers()
    assert len(compiled) > 20
    absent = answers("import sys; sys.modules['numba'] = sys.modules['llvmlite'] = None")
    for interpreted in (absent, answers(NUMBA_DISABLE_JIT="1")):
        assert interpreted == [
            [start, topic, pytest.approx(sure, abs=5e-3)] for start, topic, sure in compiled
        ]


@pytest.mark.parametrize("seed", range(6))
def test_backpointers_outlive_the_ring_of_endings(seed):
    """Long sections, short ones and pins, over several turns of the ring."""
    rng, blocks = np.random.default_rng(seed), 3 * viterbi._RECENT - 1 + seed
    chain = bigram_chain(np.where(np.eye(5), -np.inf, rng.normal(size=(5, 5)) - 4 * seed))
    lengths = Lengths(rng.normal(size=(12, 4)), -rng.random(4) / 50)
    positions = np.cumsum([0, *rng.integers(1, 4, size=blocks)])
    lattice = make_lattice(positions, chain, lengths, rng.normal(size=(blocks, 4)))
    lattice.banned[:], lattice.forced[:] = rng.random((blocks, 4)) < 0.002, rng.random(blocks) < 0.002
    score, path = viterbi.best_path(lattice)
    assert score == pytest.approx(plain_best_path(lattice)[0]) == path_score(lattice, path)

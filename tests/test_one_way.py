"""Every way to ask, and every way to train, gives the same. Every text is made up."""

import itertools
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import section_markov as sm
from section_markov.cli import main
from section_markov.examples import example_reports
from section_markov.models._pieces import cheapest_cuts


@pytest.mark.parametrize(
    "text",
    ["HPI: Cough.\nPLAN: Rest.\nPLAN: Fluids.", "Allergies: Latex.\nJOBS: Chase bloods.\nShe takes aspirin."],
)
def test_explain_gives_the_score_of_n_best(text):
    model = sm.load_model("bundled")
    for score, answer in model.n_best(text, 3):
        assert model.explain(answer).total == pytest.approx(score, abs=1e-3)
    contrary = sm.Document.from_starts(text, [(0, "family_history")])
    assert model.explain(contrary).total == pytest.approx(model.explain(contrary, headings="weigh").total)
    assert np.isfinite(model.explain(contrary).total)


def test_the_command_and_fit_adapt_alike(tmp_path):
    (tmp_path / "notes").mkdir()
    for number, complaint in enumerate(["cough", "headache", "back pain"] * 2):
        (tmp_path / f"notes/{number}.txt").write_text(
            f"3/7 of {complaint}.\n\nDH: Ramipril.\n\nO/E: Looks well.\n\nMx: Rest.\n\nBILLING: Paid by card.\n"
        )
    assert (
        main(["train", str(tmp_path / "notes"), "--start-from", "bundled", "-o", str(tmp_path / "a.npz")])
        == 0
    )
    documents = sm.read_documents(tmp_path / "notes", for_training=True)
    by_command, by_fit = (
        sm.load_model(tmp_path / "a.npz"),
        sm.DiscriminativeModel(start_from="bundled").fit(documents),
    )
    assert by_fit.topics_ == by_command.topics_ == (*sm.load_model("bundled").topics_, "billing")
    assert by_fit.headings_ == by_command.headings_
    assert np.array_equal(by_fit.weights_.features, by_command.weights_.features)


def test_labels_that_the_user_has_changed_are_not_read_again():
    documents = sm.learn_from_headings(["DH: Ramipril.\nO/E: Well."] * 3).labelled
    for document in documents:
        document[0].topic = "tablets"
    assert "tablets" in sm.DiscriminativeModel(start_from="bundled", epochs=1).fit(documents).topics_


def test_every_method_can_be_made_by_its_name():
    assert isinstance(sm.make_model(sm.CohesionModel().method, sections=2), sm.CohesionModel)


def test_scores_can_be_decoded_without_a_trained_model():
    sentences, scores = (
        ["A.", "B b b.", "C.", "D.", "E."],
        np.log([[0.9, 0.1], [0.4, 0.6], [0.9, 0.1], [0.1, 0.9], [0.1, 0.9]]),
    )
    for untrained in (None, sm.SectionMarkovModel()):
        assert sm.decode_scores(untrained, sentences, scores, topics=["x", "y"]).topics == [
            "x",
            "y",
            "x",
            "y",
        ]
    fitted = sm.decode_scores([["x", "x", "x", "y", "y"]] * 20, sentences, scores, confidence=True)
    assert [section.text for section in fitted] == ["A. B b b. C. ", "D. E."]
    with pytest.raises(sm.InputError, match="needs `topics`"):
        sm.decode_scores(None, sentences, scores)


def run_python(code, tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()


def test_a_small_job_does_not_even_import_numba(tmp_path):
    code = """import sys, section_markov as sm
from section_markov.cli import main
from section_markov.examples import running_report
model, report = sm.load_model("bundled"), running_report()
answer = model.segment("Plan: Rest.\\nAllergies: Latex.", confidence=True, max_words=3)
model.n_best(report, 2), model.explain(answer), model.foreignness(report), sm.CohesionModel().segment(report)
print("numba" in sys.modules)"""
    assert run_python(code, tmp_path) == "False"


def test_many_small_jobs_reach_the_kernels(tmp_path):
    code = """from section_markov._jit import job, runs_compiled
def compiled():
    with job([3000]):
        return runs_compiled()
modes = [compiled() for _ in range(1000)]
print(modes[0], modes[-1], modes == sorted(modes))"""
    assert run_python(code, tmp_path) == "False True True"


@given(st.lists(st.integers(0, 9), min_size=1, max_size=9), st.integers(1, 4), st.integers(0, 4))
def test_the_cheapest_cuts_are_those_that_enumeration_finds(costs, least, more):
    def cost(starts):
        sizes = np.diff([*starts, len(costs)])
        return (
            sum(costs[at] for at in starts[1:])
            if least <= sizes.min() <= sizes.max() <= least + more
            else np.inf
        )

    every = [
        (0, *cuts) for n in range(len(costs)) for cuts in itertools.combinations(range(1, len(costs)), n)
    ]
    found = cheapest_cuts(costs, least, least + more)
    assert (cost(found) if found else np.inf) == min(map(cost, every))


def sizes(answer):
    return [len(section.text.split()) for section in answer]


def test_both_limits_hold_or_a_warning_says_why_not():
    text = "The plan is rest. She should drink plenty of fluids and come back to the clinic in two weeks if no better."
    assert all(5 <= size <= 20 for size in sizes(sm.segment(text, min_words=5, max_words=20)))
    with pytest.warns(UserWarning, match="fewer than 15 words"):
        assert max(sizes(sm.segment(text, min_words=15, max_words=20))) <= 20


BREAD = "Knead the dough until it is smooth. Let the dough rise. Bake the loaf in a hot oven. "
BICYCLES = "Oil the chain every month. Check the tyres for wear. Tighten the brakes. "
TABLE = "| Flour | Water |\n|---|---|\n| 500 g. Strong | 350 ml |\n| 250 g | 170 ml |\n"


@pytest.mark.parametrize("model", [sm.CohesionModel(), sm.CohesionModel(1)])
def test_tables_and_headings_stay_whole(model):
    pieces = model.segment(f"{BREAD * 17}\n\n{TABLE}\n{BICYCLES * 20}", max_words=300)
    assert any(TABLE in piece.text for piece in pieces)
    sentence = "Water the seedlings " + "early and often and " * 5 + "gently."
    assert model.segment(f"## Watering\n\n{sentence}", max_words=22)[0].text.startswith(
        "## Watering\n\nWater"
    )


def test_cohesion_cuts_between_paragraphs():
    text = "\n\n".join([BREAD * 8, BREAD * 2 + BICYCLES * 8, BICYCLES * 8, BICYCLES * 8])
    answer = sm.CohesionModel().segment(text)
    assert len(answer) > 1 and all(section.text.endswith("\n\n") for section in answer.sections[:-1])


@pytest.mark.parametrize("style", ["**{}**\n\n", "{}\n", "<p><b>{}</b></p>"])
def test_cohesion_cuts_at_lines_that_stand_out(style):
    names = ["BREAD", "MORE BREAD", "BICYCLES"] if style == "{}\n" else ["Bread", "More bread", "Bicycles"]
    body = "<p>{}</p>" if "<" in style else "{}\n\n"
    text = "".join(
        style.format(n) + body.format(b) for n, b in zip(names, [BREAD, BREAD, BICYCLES], strict=True)
    )
    assert [piece.path for piece in sm.CohesionModel().segment(text, max_words=100)] == [
        (name,) for name in names
    ]


def test_names_and_paths_come_from_visible_words():
    page = (
        "<html><style>p {padding: 0; padding-top: 0}</style><script>padding()</script>"
        '<h2 style="padding:0">Watering<a href="#watering">¶</a></h2><p style="padding:0">Water seedlings daily. '
        "See https://example.org/padding/padding and 3f9a1c77d2e4b8.</p><h2>Pruning</h2><p>Prune roses.</p></html>"
    )
    pieces = sm.CohesionModel().segment(page, max_words=50)
    assert [piece.path for piece in pieces] == [("Watering",), ("Pruning",)]
    assert not [word for word in ("padding", "style", "example", "3f9a") if word in " ".join(pieces.topics)]


def test_only_what_is_seen_is_scored():
    hidden = "<p>She has a cough.</p><p hidden>She is allergic to penicillin and to latex.</p><p>The plan is rest.</p>"
    model = sm.SectionMarkovModel().fit(example_reports(), calibrate=False)
    assert "allergies" not in model.segment(hidden).topics
    assert "allergies" in model.segment(hidden.replace(" hidden", "")).topics

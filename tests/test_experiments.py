import numpy as np
import pytest

from section_markov.datasets.corpora import corpus_path, json_lines, keep_split, load_corpus
from section_markov.documents import Document, InputError
from section_markov.evaluation.bootstrap import difference, interval, redraw, summarise, verdict
from section_markov.evaluation.metrics import compare
from section_markov.examples import example_reports
from section_markov.experiments import comparisons, reproduce
from section_markov.experiments.provenance import measure, toy_corpora, why_stale
from section_markov.experiments.published import CLAIMS, evidence
from section_markov.results import produced_by, results_folder, store, stored, table


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    monkeypatch.setenv("SECTION_MARKOV_MIRROR", "no-downloads://in-tests")


@pytest.fixture
def scratch(monkeypatch, tmp_path):
    """An empty folder of results, and toy corpora: nothing is downloaded, and no real result is overwritten."""
    monkeypatch.setattr("section_markov.results.results_folder", lambda: tmp_path)
    with toy_corpora():
        yield


@pytest.mark.parametrize("name", reproduce.EXPERIMENTS)
@pytest.mark.slow
def test_an_experiment_runs_at_toy_size_and_its_stored_result_is_current(name):
    reason = reproduce.staleness(name)
    assert not reason, f"{reason}: run `python -m section_markov.experiments.reproduce {name}`"
    assert produced_by(name)["corpora"]


def test_every_stored_result_comes_from_an_experiment():
    names = {path.stem for path in results_folder().glob("*.json")}
    assert names - {"benchmark", "tricks", "encoder", "review_speed"} == set(
        reproduce.EXPERIMENTS
    )  # these have targets of their own


def words(scale=1.0, key="words", seconds=0.0):
    """A made-up experiment."""
    sizes = [scale * len(document.text.split()) for document in load_corpus("nicta", "test")]
    return {key: sizes, "time": seconds}


def test_a_change_of_behaviour_makes_a_result_stale_and_rounding_does_not(scratch):
    assert why_stale("words", words) == "nothing is stored"
    store("words", words())
    assert "no record" in why_stale("words", words)
    measure("words", words)
    assert stored("words") == words() and produced_by("words")["command"].endswith("reproduce words")
    assert why_stale("words", lambda: words(scale=1.00001, seconds=9)) is None
    assert why_stale("words", lambda: words(scale=1.01)) == "at toy size 15 of its 15 figures have moved"
    assert "other figures" in why_stale("words", lambda: words(key="tokens"))


def test_a_changed_corpus_makes_a_result_stale_and_a_missing_one_does_not(scratch):
    measure("words", words)
    assert list(produced_by("words")["corpora"]) == ["nicta/test"]
    keep_split("nicta", "train", b"")
    assert why_stale("words", words) is None
    keep_split("nicta", "test", json_lines(d.to_dict() for d in example_reports(2)))
    assert why_stale("words", words) == "it was measured on another nicta/test"
    corpus_path("nicta", "test").unlink()
    assert why_stale("words", words) is None


@pytest.mark.slow
def test_reproduce_finds_the_stale_results_and_runs_only_those(scratch, capsys):
    both = ["table_1", "mistakes", "--jobs", "1"]
    reproduce.run("table_1")
    assert reproduce.main([*both, "--check"]) == 1
    assert capsys.readouterr().out == "mistakes: nothing is stored\n"
    assert reproduce.main([*both, "--stale"]) == 0
    assert "table_1" not in capsys.readouterr().out
    assert reproduce.main([*both, "--check"]) == 0


def leaves(tree, path=()):
    if not isinstance(tree, dict | list | tuple):
        return {path: tree}
    branches = tree.items() if isinstance(tree, dict) else enumerate(tree)
    return {at: leaf for key, branch in branches for at, leaf in leaves(branch, (*path, key)).items()}


@pytest.mark.corpora
def test_the_stored_table_1_is_current_and_in_the_papers_order():
    fresh = comparisons.table_1()
    # Another processor may break a tie the other way, and move a section or two.
    assert leaves(fresh) == pytest.approx(leaves(stored("table_1")), abs=0.15), "stale: run `make reproduce`"
    tagger, basic, paper = (fresh["systems"][name] for name in ("tagger", "basic", "paper"))
    for rate, most in {"coaer": 6.2, "wler": 23.0, "tler": 25.6}.items():
        assert tagger[rate] > basic[rate] > paper[rate]
        assert fresh["systems"]["paper_tuned"][rate] <= most


def test_both_tables_judge_a_lead_by_one_rule():
    leads = ("basic", "final", "beats_cues", "beats_cues_on_speech", "tagger_last")
    assert all(label.startswith("mean error") for key in leads for label in evidence(key))


def test_every_claim_has_evidence():
    results = {name: stored(name) for name in {claim.result for claim in CLAIMS.values()}}
    assert {key for result in results.values() for key in result.get("claims", ())} == set(CLAIMS)
    assert all(low <= value <= high for key in CLAIMS for value, low, high in evidence(key).values())


def test_table_2_falls_back_on_simulated_errors_and_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("SECTION_MARKOV_DATA", str(tmp_path))
    made_up = {"train": example_reports(), "dev": example_reports(10, 1), "test": example_reports(20, 2)}
    monkeypatch.setattr(comparisons, "load_corpus", lambda name, split: made_up[split])
    result = comparisons.table_2()
    assert result["recogniser"] == "simulated" and 15 < result["word_error_rate"] < 22
    assert result["recognised"]["cues"]["wler"] > result["manual"]["cues"]["wler"]


@pytest.mark.corpora
def test_the_fall_back_takes_the_reports_that_were_recognised(monkeypatch):
    said, _, recogniser = comparisons.said_and_heard()
    if recogniser == "simulated":
        pytest.skip("needs mtsamples-asr, which has no download")
    monkeypatch.setattr(comparisons, "has_corpus", lambda name: False)
    assert comparisons.said_and_heard()[::2] == (said, "simulated")


def test_intervals_cover_the_true_rate_about_95_times_in_100():
    rng = np.random.default_rng(0)
    test_sets = (np.column_stack([rng.integers(0, 41, 100), np.full(100, 100)]) for _ in range(400))
    covered = [low <= 20 <= high for _, low, high in (summarise(redraw(counts)) for counts in test_sets)]
    assert 0.92 < np.mean(covered) < 0.98


def test_differences_are_paired():
    references = example_reports(20)
    uncut = compare(references, [Document.from_starts(d.text, [(0, "plan")]) for d in references])
    assert interval(uncut, "wler").low < interval(uncut, "wler").value == pytest.approx(uncut.wler)
    assert interval(uncut).value == pytest.approx((uncut.coaer + uncut.wler + uncut.tler) / 3)
    assert difference(uncut, uncut) == (0, 0, 0)
    assert difference(uncut, compare(references, references)) == interval(uncut)
    with pytest.raises(InputError, match="same documents"):
        difference(uncut, compare(references[:5], references[:5]))


def test_a_claim_is_as_weak_as_its_weakest_part():
    sure, unsure, wrong = (2, 1, 3), (1, -1, 3), (-2, -3, -1)
    assert verdict([sure, sure]) == "holds"
    assert verdict([sure, unsure]) == verdict([(0, 0, 0)]) == "can't tell"
    assert verdict([sure, unsure, wrong]) == "doesn't hold"


def test_results_are_stored_rounded(monkeypatch, tmp_path):
    monkeypatch.setattr("section_markov.results.results_folder", lambda: tmp_path)
    store("trial", {"gap": (1 / 3, 2)})
    assert stored("trial") == {"gap": [0.3333, 2]}
    with pytest.raises(InputError, match=r"other\.json: no such result"):
        stored("other")


def test_a_table_keeps_its_columns():
    assert table(["a", "b", "c"], [["x|y", 1.26, None]]).splitlines()[1:] == [
        "| :--- | ---: | :--- |",
        r"| x\|y | 1.3 |  |",
    ]


def test_reproduce_stores_what_it_can_and_reports_what_it_cannot(scratch, capsys):
    keep_split("mtsamples-bare", "test", b"not JSON")
    assert reproduce.main(["mistakes", "table_1", "--jobs", "1"]) == 1
    assert stored("table_1")["test_documents"] == 15
    assert "mistakes: " in (error := capsys.readouterr().err) and "mtsamples-bare" in error


def test_reproduce_refuses_an_unknown_name(capsys):
    with pytest.raises(SystemExit, match="2"):
        reproduce.main(["table_3"])
    assert "no experiment is called 'table_3'" in capsys.readouterr().err

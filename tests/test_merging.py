"""Topics that the user merges, or names without a heading."""

import json

import numpy as np
import pytest

import section_markov as sm
from section_markov.cli import main
from section_markov.examples import example_reports

MODEL = sm.load_model("bundled")
MERGED = sm.Grouping({}, merged={"impression": "assessment"})
TYPED = "IMPRESSION: A sprain.\nASSESSMENT: It is mild.\nPLAN: Ice."
SPOKEN = "On examination the ankle is swollen. My impression is a sprain. The plan is rest and ice."


def test_the_file_and_python_say_the_same():
    grouping = sm.Grouping.from_text("[assessment]\n@impression  # ours\n\n[billing]\n")
    assert grouping.merged == MERGED.merged and grouping.topic_of == {"impression": "assessment"}
    assert grouping.by_name() == MERGED.by_name()
    again = sm.Grouping.from_text(grouping.to_text())
    assert again == grouping and again.unheaded == ["billing"]


def test_a_line_can_be_added_to_a_file_that_lists_the_merged_topic():
    grouping = sm.Grouping.from_text("[impression]\nimpression\nimp\n[assessment]\n@Impression")
    assert grouping.by_name() == {"impression": "assessment", "imp": "assessment"}


@pytest.mark.parametrize(
    ("text", "message"), [("[a]\n@b\n[b]\n@a", "into each other"), ("[a]\n@c\n[b]\n@c", "line 4.*already")]
)
def test_contradictions_are_refused(text, message):
    with pytest.raises(sm.InputError, match=message):
        sm.Grouping.from_text(text)


def test_neighbours_become_one_section_unless_a_pin_parts_them():
    answer = MODEL.segment(TYPED, topics=MERGED, confidence=True)
    assert answer.topics == ["assessment", "plan"] and answer[0].confidence > 0.99
    assert [answer[0].heading, answer[0].parts[0].heading] == ["IMPRESSION:", "ASSESSMENT:"]
    parted = MODEL.segment(TYPED, topics=MERGED, pins=[sm.Pin.boundary(TYPED.index("ASSESS"))])
    assert parted.topics == ["assessment", "assessment", "plan"]
    assert MODEL.segment_many([TYPED, TYPED], topics=MERGED) == [MODEL.segment(TYPED, topics=MERGED)] * 2


def test_probabilities_add_up():
    apart, together = (MODEL.probabilities(SPOKEN, topics=topics).topics for topics in (None, MERGED))
    columns = [MODEL.topics_.index(topic) for topic in ("impression", "assessment")]
    assert together.shape[1] == apart.shape[1] - 1
    assert np.allclose(together[:, min(columns)], apart[:, columns].sum(axis=1))


def test_a_code_is_kept_only_where_it_is_shared():
    assert MODEL.codes_["impression"] != MODEL.codes_["plan"]
    mixed = sm.Grouping({}, merged={"impression": "plan"})
    assert MODEL.segment("PLAN: Ice.", topics=mixed)[0].code is None
    (renamed,) = MODEL.segment("PLAN: Ice.", topics=sm.Grouping({}, merged={"plan": "next"}))
    assert (renamed.topic, renamed.code) == ("next", MODEL.codes_["plan"])


def test_pins_and_the_n_best_speak_of_merged_topics():
    topics = sm.Grouping({}, merged={"impression": "verdict", "assessment": "verdict"})
    assert "verdict" in MODEL.segment(SPOKEN, topics=topics).topics
    assert MODEL.segment(SPOKEN, topics=topics, pins=[sm.Pin.topic("verdict")]).topics == ["verdict"]
    for text in (SPOKEN, TYPED):
        left = MODEL.segment(text, topics=topics, pins=[sm.Pin.ban("verdict")]).topics
        assert {"verdict", "impression", "assessment"}.isdisjoint(left)
    ranked = [tuple((s.start, s.topic) for s in one) for _, one in MODEL.n_best(SPOKEN, 5, topics=topics)]
    assert len(set(ranked)) == 5


def test_a_pin_may_name_a_topic_that_has_no_heading():
    pin, topics = sm.Pin.topic("billing", SPOKEN.index("The plan")), sm.Grouping.from_text("[billing]")
    assert MODEL.segment(SPOKEN, pins=[pin], topics=topics).topics[-1] == "billing"


def test_evaluate_scores_merged_topics_as_one(tmp_path, capsys):
    note = sm.Document.from_parts(
        [("impression", "ASSESSMENT: A sprain."), ("plan", "PLAN: Ice.")], glue="\n"
    )
    assert sm.evaluate(MODEL, [note]).wler > 0 and sm.evaluate(MODEL, [note], topics=MERGED).wler == 0
    sm.write_documents([note], corpus := tmp_path / "notes.jsonl")
    (topics := tmp_path / "topics.txt").write_text(MERGED.to_text())
    assert main(["evaluate", str(corpus), "--topics", str(topics), "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["wler"] == 0
    assert sm.read_documents(corpus, topics=topics)[0].topics == ["assessment", "plan"]


def test_train_merges_the_labels_and_the_model_remembers(tmp_path):
    sm.write_documents(example_reports(10), corpus := tmp_path / "notes.jsonl")
    (topics := tmp_path / "topics.txt").write_text("[drugs]\n@medications\n@allergies\ndrug chart")
    output = tmp_path / "model.npz"
    assert main(["train", str(corpus), "--method", "paper", "--topics", str(topics), "-o", str(output)]) == 0
    model = sm.load_model(output)
    assert "drugs" in model.topics_ and {"medications", "allergies"}.isdisjoint(model.topics_)
    assert model.segment("Drug chart: On examination the lungs are clear.")[0].topic == "drugs"
    assert "medications" not in sm.evaluate(model, example_reports(5, seed=1)).per_topic


def test_a_misspelt_topic_to_merge_is_named(tmp_path, capsys):
    (note := tmp_path / "note.txt").write_text(TYPED)
    (topics := tmp_path / "topics.txt").write_text("[assessment]\n@impresion\n@diagnosis")
    assert main(["segment", str(note), "--topics", str(topics)]) == 0
    told = capsys.readouterr().err
    assert "@impresion merges nothing" in told and "diagnosis" not in told

"""Adapting stays close to the earlier model, and reads headings as that model does."""

import re

import numpy as np
import pytest

import section_markov as sm
from section_markov.cli import main
from section_markov.examples import example_reports
from section_markov.models._held_back import hold_back


@pytest.fixture(scope="module")
def earlier():
    return sm.DiscriminativeModel().fit(example_reports(40), calibrate=False)


def accuracies(lines):
    (found,) = re.findall(r"([\d.]+)% before adapting, ([\d.]+)% after", "\n".join(lines))
    return tuple(map(float, found))


def test_the_forms_of_a_document_are_held_back_together():
    forms = [sm.Document("text", id=str(number // 3)) for number in range(36)]
    learnt, held = ({document.id for document in part} for part in hold_back(forms, 8))
    assert (len(learnt), len(held), learnt & held) == (10, 2, set())


def test_labels_that_do_harm_on_dev_are_not_followed(earlier):
    swap = {"plan": "exam", "exam": "plan"}
    wrong = [
        sm.Document.from_parts((swap.get(s.topic, s.topic), s.text) for s in r)
        for r in example_reports(60, seed=4)
    ]
    dev = example_reports(12, seed=5)
    adapted = sm.DiscriminativeModel(start_from=earlier, epochs=20).fit(wrong, dev=dev, calibrate=False)
    before, after = accuracies(adapted.notes_)
    assert after >= before and "did harm" in adapted.notes_[-1]
    assert adapted.score(dev) >= earlier.score(dev) - 0.005


def test_too_few_documents_for_a_trial_are_said_to_be(earlier):
    adapted = sm.DiscriminativeModel(start_from=earlier).fit(example_reports(3, seed=4), calibrate=False)
    assert "not measured" in adapted.notes_[-1]
    assert np.isneginf(adapted.transitions_.diagonal()).all()  # as it was in the earlier model


def test_a_folder_of_notes_gets_the_bundled_models_topics(tmp_path, capsys):
    complaints = ["cough", "headache", "back pain", "sore throat", "earache", "diarrhoea"]
    (tmp_path / "notes").mkdir()
    for number, complaint in enumerate(complaints * 2):
        medicines = "TABLETS TAKEN" if number < 2 else "DH"
        (tmp_path / f"notes/{number}.txt").write_text(
            f"3/7 hx of {complaint}, worse at night. No fever. No vomiting.\n\nPMH: Asthma\n\n"
            f"{medicines}: Ramipril 5 mg daily, aspirin 75 mg daily\n\nExam: Looks well. Chest clear. Abdomen soft.\n\n"
            "Plan: Rest. Review in 1/52.\n\nBILLING: Paid by card.\n"
        )
    output = tmp_path / "local.npz"
    assert main(["train", str(tmp_path / "notes"), "--start-from", "bundled", "-o", str(output)]) == 0
    before, after = accuracies([capsys.readouterr().err])
    model = sm.load_model(output)
    assert after > before and set(model.topics_) - set(sm.load_model("bundled").topics_) == {"billing"}
    assert model.headings_["tablets taken"] == "medications"
    answer = model.segment((tmp_path / "notes/0.txt").read_text())
    assert answer.topics[0] == "history_of_present_illness" and answer[3].topic == "physical_examination"
    assert (answer[2].code, answer[-1].code) == ("10160-0", None)


def test_a_sub_heading_that_happens_to_open_a_section_stays_a_sub_heading():
    parts = [("review_of_systems", "Neck: No pain."), ("physical_examination", "Looks well.\nNeck: Supple.")]
    notes = [sm.Document.from_parts([*parts, ("plan", f"Rest {n} days.")], str(n), "\n") for n in range(4)]
    adapted = sm.DiscriminativeModel(start_from="bundled", epochs=1).fit(notes)
    assert adapted.headings_["neck"] == "(no section)"

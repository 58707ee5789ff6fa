"""The bundled model on made-up notes, and the data that it is built from."""

import random
import re

import pytest

import section_markov as sm
from section_markov.experiments.bundled import LOINC_CODES
from section_markov.experiments.composed import _KINDS, _filled, _phrases, clinical_headings, composed_note
from section_markov.models.model_files import BUNDLED
from section_markov.results import stored
from section_markov.structure.headings import name_of

HPI, PMH, EXAM = "history_of_present_illness", "past_medical_history", "physical_examination"


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        (
            "PMH: Nil\nDH: Ramipril\nFH: Stroke\nSH: Lives alone",
            f"{PMH} medications family_history social_history",
        ),
        (
            "S: Sore throat.\nO: Red tonsils.\nA: Tonsillitis.\nP: Fluids.",
            f"subjective {EXAM} assessment plan",
        ),
        ("Chief Complaint: Rash.\nPlan: Cream.", "chief_complaint plan"),
        ("HPI: Knee pain.\nPlan: Naproxen.", f"{HPI} plan"),
        (
            "pmhx - gout\nO/E - toe red\nIx - urate high\nimp - flare",
            f"{PMH} {EXAM} diagnostic_studies impression",
        ),
        (
            "HOPC\nFell at home.\nProblem List\nAF\nResus status\nNot for CPR",
            f"{HPI} problem_list code_status",
        ),
        ("PC: SOB\nNKDA\nExam: creps\nPlan: amox", f"chief_complaint allergies {EXAM} plan"),
        ("PMH\nCOPD\nExam: clear\nPlan: rest", f"{PMH} {EXAM} plan"),
        ("PMH: Gout\nMEDICATIONS: Nil\nAllergies: Nil\nPlan: Rest", f"{PMH} medications allergies plan"),
        ("S/ sore ear\nO/ red drum\nA/ otitis\nP/ drops", f"subjective {EXAM} assessment plan"),
        ("■Allergies\nNone\n■Plan\nRest", "allergies plan"),
        (
            "<table><tr><th>Allergies</th><td>None</td></tr><tr><th>Plan</th><td>Rest</td></tr></table>",
            "allergies plan",
        ),
        (
            "<html><title>Letter</title><style>p {}</style><h2>Allergies</h2>None<h2>Plan</h2>Rest",
            "allergies plan",
        ),
        ("Exam: Looks well.\nHEENT: Red throat.\nLungs: Clear.\nMx: Fluids.", f"{EXAM} plan"),
        ("EXAM: CT of the head without contrast.\nFINDINGS: No bleed.", "procedure_name findings"),
        (
            "MRN: 123456\nWard 4, General Hospital\n\nPlan: Home today.\n\nSigned: Dr Example",
            "header plan signature",
        ),
        (
            "Chief complaint is a cough. She is allergic to penicillin. On examination the lungs are clear.",
            f"chief_complaint allergies {EXAM}",
        ),
    ],
)
def test_notes_as_clinicians_type_them(text, topics):
    assert sm.segment(text).topics == topics.split()


def test_shorthand_under_known_headings_is_not_foreign_and_nor_are_tags():
    model, rare = sm.load_model("bundled"), "creps sats amox tds bleep obs gtn nebs"
    assert model.foreignness(f"{rare} " * 5)
    assert not model.foreignness(
        "".join(f"{heading}: {rare}\n" for heading in ("HPC", "DH", "O/E", "Ix", "Mx"))
    )
    link = '<a href="leaflets/tablet-advice.html" class="drug link" target="_blank">tablets</a>'
    assert not model.foreignness(
        f"<p>Continue the {link} twice daily for pain and return in two weeks.</p>" * 9
    )


def test_a_sites_own_heading_may_name_a_new_topic(tmp_path):
    (tmp_path / "topics.txt").write_text("[jobs]\nward jobs\n")
    answer = sm.segment("Plan: Home.\nWARD JOBS: Chase bloods.", topics=tmp_path / "topics.txt")
    assert [(section.topic, section.code) for section in answer] == [("plan", "18776-5"), ("jobs", None)]


def test_the_shipped_file_has_the_listed_headings_and_codes():
    model = sm.load_model("bundled")
    assert model.headings_ == clinical_headings() and model.codes_ == LOINC_CODES
    named = {topic for topics in model.headings_.values() for topic in topics.split(" | ")}
    assert named - {"(no section)"} == set(model.topics_) >= LOINC_CODES.keys()
    assert all(name == name_of(name) for name in model.headings_)
    assert "Regenstrief" in model.notes_[-2] and BUNDLED.stat().st_size < 10_000_000
    assert stored("bundled")["surnames"]["in_model"] == 0


@pytest.mark.parametrize("code", sorted(set(LOINC_CODES.values())))
def test_a_loinc_code_has_the_right_check_digit(code):
    digits = code.replace("-", "")[::-1]
    assert sum(sum(divmod(int(digit) * (1 + k % 2), 10)) for k, digit in enumerate(digits)) % 10 == 0


def test_every_made_up_line_can_be_filled_and_every_kind_has_known_topics():
    rng = random.Random(0)
    lines = [line for name, group in _phrases().items() if " " in name for line in group]
    assert not [line for line in lines for _ in range(5) if re.search(r"[{}|#\[]", _filled(line, rng))]
    topics = {topic for kind in _KINDS.values() for topic in re.findall(r"\w+", kind)[1:]}
    assert topics <= set(sm.load_model("bundled").topics_)
    assert composed_note({}, 0, "a", random.Random(1)) == composed_note({}, 0, "a", random.Random(1))


@pytest.mark.corpora
@pytest.mark.parametrize("corpus", ["aci-typed", "aci-bare", "primock-typed"])
def test_the_stored_figures_of_the_other_sources_are_current(corpus):
    metrics = sm.evaluate(sm.load_model("bundled"), sm.load_corpus(corpus, "test"))
    for rate in ("coaer", "wler", "tler"):
        assert getattr(metrics, rate) == pytest.approx(stored("bundled")["forms"][corpus][rate], abs=0.1)

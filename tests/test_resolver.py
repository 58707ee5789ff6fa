"""One reader of headings: ordinary notes in any layout, and the order of authority. Every note is made up."""

from functools import cache

import layouts
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import section_markov as sm
from section_markov.examples import example_reports
from section_markov.structure._resolver import NESTED_TOPICS

EXAM, HPI, PMH = "physical_examination", "history_of_present_illness", "past_medical_history"


@cache
def bundled():
    return sm.load_model("bundled")


def topic_at(answer, words):
    at = answer.text.index(words)
    return next(section for section in answer if section.start <= at < section.end)


@pytest.mark.parametrize(
    "uneven", [(), *((kind,) for kind in layouts.UNEVENNESS), tuple(layouts.UNEVENNESS)], ids=str
)
def test_generated_notes_come_out_wholly_right(uneven):
    notes = [layouts.note(seed, uneven) for seed in range(300)]
    answers = bundled().segment_many([note.text for note in notes])
    assert sum(map(layouts.is_wholly_right, answers, notes)) >= 0.98 * len(notes)


def test_any_known_heading_of_one_meaning_serves():
    names = {topic: [] for topic in layouts.SECTIONS}
    for name, topic in bundled().headings_.items():
        names.get(topic, []).append(name.title())
    notes = [layouts.note(seed, ("gaps",), names) for seed in range(500)]
    answers = bundled().segment_many([note.text for note in notes])
    assert sum(map(layouts.is_wholly_right, answers, notes)) >= 0.98 * len(notes)


@settings(max_examples=60)
@given(
    st.integers(0, 10**6),
    st.sets(st.sampled_from(["gaps", "wraps", "spaces", "line ends", "margin"]), min_size=1),
)
def test_layout_that_nobody_would_notice_changes_no_answer(seed, uneven):
    even, odd = (layouts.note(seed, kinds).text for kinds in ((), tuple(sorted(uneven))))
    assert sm.segment(even).topics == sm.segment(odd).topics


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("Chief Complaint: Cough.\nAllergies: Latex.\nMedications: Aspirin.\n\nPlan: Rest.",
         "chief_complaint allergies medications plan"),
        ("ALLERGIES: Latex.\n  Medications: Aspirin.\nPLAN: Rest.", "allergies medications plan"),
        ("## Allergies\nLatex.\n\n**Medications:** Aspirin.\n\n## Plan\nRest.", "allergies medications plan"),
        ("Allergies: Latex Medications: Aspirin 75 mg daily Plan: Rest", "allergies medications plan"),
        ("HPC\n# Cough\nfor 3 days.\n\nMeds\nRamipril 5 mg\n\nAllergies\nPenicillin"
         "\n\nAssessment\nURTI\n\nPlan\n# Cough\nFluids",
         f"{HPI} medications allergies assessment plan"),
        ("MEDICATIONS:\nSertraline.\n\nSAFEGUARDING:\nNo concerns.\n\nALLERGIES:\nNone known.",
         "medications other allergies"),
        ("Medications: Sertraline.\nInterpreter: Not needed.\nAllergies: None known.", "medications other allergies"),
        ("Allergies: None.\nTablets at home: Ramipril 5 mg daily, aspirin 75 mg daily.\nPlan: Rest.",
         "allergies medications plan"),
        ("Medications:\nAspirin: 75 mg\nRamipril: 5 mg\nAllergies: None", "medications allergies"),
        ("Allergies:\nNKDA\n\nPlan:\nRest.", "allergies plan"),
        ("Medications: Aspirin.\nAlergies: Latex.\nPlan: Rest.", "medications allergies plan"),
        ("Allergies:\nLatex.\nHer reactions include:\nRash.\nPlan:\nRest.", "allergies plan"),
        ("HPI:\nCough.\nThe events of the night are listed below:\nFever.\nPlan:\nRest.", f"{HPI} plan"),
        ("Allergies:\nLatex.\nWho Pays for the Care of This Patient:\nBlue Fund.", "allergies other"),
        ("PMH\n---\nAsthma\nAllergies\n---------\nLatex.", f"{PMH} allergies"),
        ("PMH:\nGout\nPE\nAsthma\nMeds: None\nPlan: Rest", f"{PMH} medications plan"),
        ("HPI: Cough.\nImpression / Dx\nA cold.\nPlan: Rest.", f"{HPI} impression plan"),
        ("HPI: Cough.\nAllergies NKDA\nPlan: Rest.", f"{HPI} allergies plan"),
        ("CHIEF COMPLAINT: Cough.\u00a0PLAN: Rest.", "chief_complaint plan"),
        ("Physical Exam: Looks well.\nVital Signs: BP 120/80.\nPlan: Rest.", f"{EXAM} vital_signs plan"),
        ("Physical Exam:\nVital Signs: BP 120/80.\nLungs: Clear.\nPlan: Rest.", f"{EXAM} plan"),
        ("Course: Improved.\nHospital Discharge Medications:\nParacetamol", "course discharge_medications"),
        ("ROS:\nAllergy/Immunologic: Negative.\nSkin: No rash.\nPlan: Rest.", "review_of_systems plan"),
        ("Exam: Well. T: 37 P: 80 R: 16\nPlan: Rest.", f"{EXAM} plan"),
        ("HPI: Cough.\n\nBackground\nAF\nGlaucoma\n\nPlan: Rest.", f"{HPI} {PMH} plan"),
        ("ALLERGIES: SULFA.,PHYSICAL EXAMINATION: Well.,PLAN: Rest.", f"allergies {EXAM} plan"),
        ("Plan:\n1. Start amoxicillin.\n2. Follow up: Two weeks.\n3. Rest.", "plan"),
        ("Meds:\nASA\nMRN: 123456\nPlan: Rest.", "medications header plan"),
        ("Allergies NKDA\nMRN: 123456\nPlan: Rest.", "allergies header plan"),
        ("Plan:\n- Review drug allergies: with pharmacy\n- Start amoxicillin 500 mg", "plan"),
        ("Plan:\n1. Check vital signs: hourly\n2. Start amoxicillin 500 mg", "plan"),
        ("Allergies:\nPenicillin\n\nCurrently on:\nEliquis\nJardiance\n\nPlan:\nRest.", "allergies medications plan"),
        ("Allergies: Two.\n  Latex: Rash.\nContraception: Mirena.\nPlan: Rest.", "allergies other plan"),
        ("O/E:\nA: Patent.\nB: Clear.\nC: Warm.\nPlan: Rest.", f"{EXAM} plan"),
    ],
)  # fmt: skip
def test_ordinary_notes(text, topics):
    answer = sm.segment(text)
    assert answer.topics == topics.split()
    assert all(section.heading for section in answer)


def test_parts_stay_in_their_section():
    text = "Physical Exam:\nADMISSION EXAM\n==============\nBruised hip.\n\n"
    text += "DISCHARGE EXAM\n==============\nWalking.\n\n"
    answer = sm.segment(text + "Brief Hospital Course:\nNo fracture.\n\nDischarge Medications:\nParacetamol")
    assert answer.topics == [EXAM, "course", "discharge_medications"] and len(answer[0].parts) == 2
    problems = "# Pneumonia\nCeftriaxone.\n\n# Nutrition\nRegular diet.\n\n# Prophylaxis\nHeparin.\n\n"
    answer = sm.segment(f"Assessment and Plan:\n\n{problems}Disposition:\nHome.")
    assert answer.topics == ["assessment_and_plan", "disposition"]
    assert [part.topic for part in answer[0].parts] == ["pneumonia", "nutrition", "prophylaxis"]
    assert sm.segment("Vital Signs: BP 120/80.\nPlan: Rest.")[0].code == "8716-3"


def test_problems_typed_like_sections_stay_in_the_plan_and_other_matters_leave_it():
    note = "HPI:\nBreathless.\n\nAssessment and Plan:\nFluid overload.\n\nHeart failure:\n- Furosemide 40 mg daily"
    note += "\n- Daily weights\n\nType 2 diabetes:\n- Continue metformin\n- Check A1c\n\n"
    answer = sm.segment(note + "Insurance:\nBlue Fund, policy 1234.\n\nInterpreter:\nNot needed.")
    assert answer.topics == [HPI, "assessment_and_plan", "other", "other"]
    assert [part.topic for part in answer[1].parts] == ["heart_failure", "type_2_diabetes"]


def test_a_title_and_its_fields_are_one_header():
    answer = sm.segment("Elm Road Clinic\nMRN: 123456\nClient: A\n\nHPI: Cough.\n\nPlan: Rest.")
    assert answer.topics == ["header", HPI, "plan"]
    assert sm.segment(answer.text, topics=sm.Grouping({"mrn": "header"}))[1].heading == "MRN:"
    for above in (
        "She has had a cough since Monday.",
        "Warfarin 5 mg",
        "Sore throat\nno fever",
        "NKDA",
        "Penicillin allergy",
        "Alert: anaphylaxis to latex",
    ):
        assert sm.segment(f"{above}\nMRN: 123456\nHPI: Cough.")[1].heading == "MRN:"


def test_labels_below_a_header_may_start_sections():
    note = "HIP CLINIC\nMRN: 123456\nOccupation: Roofer\nSmoking: Ten a day\nAlcohol: Two pints a week"
    answer = sm.segment(note)
    assert answer.topics == ["header", "social_history"] and answer[1].text.startswith("Occupation")


def test_a_history_without_a_heading_is_no_part_of_the_header_above_it():
    history = "This 63 year old man presents with three days of central chest pain, worse on exertion."
    rest = "PMH: Gout\nMedications: Ramipril\nAllergies: None\nImpression: Angina\nPlan: ECG"
    answer = sm.segment(f"DOB: 03/04/1961\nMRN: 123456\n\n{history}\n\n{rest}")
    assert answer.topics[:3] == ["header", HPI, PMH] and answer[1].text.strip() == history


def test_medications_after_a_plan_have_two_meanings():
    note = "HPI: Cough.\nImpression: Bronchitis.\nPlan: Rest.\nMeds: {}"
    prescribed = sm.segment(note.format("Start amoxicillin 500 mg tds for 5 days, and stop the ibuprofen."))
    assert prescribed[-1].topic == "plan"
    assert sm.segment(note.format("She currently takes ramipril and aspirin."))[-1].topic == "medications"
    assert sm.segment(note.format("Amoxicillin 500 mg tds"), confidence=True)[-1].confidence < 0.9


SUSPECT = [
    "S",
    "B",
    "A",
    "R",
    "Q",
    "Contents",
    "Witness",
    "Operator",
    "Status",
    "Speaker 1",
    "Vitals",
    "Meds",
    "HEENT",
]
BODIES = ["I think we agree?", "Draft", "Chest pain.", "80", "Summary ..... 3", "Rest and fluids."]
STYLES = ["{}: ", "{}:\n", "  {}: ", "- {}: ", "**{}:** ", "## {}\n", "### {}\n", "{}\n-----\n"]
SECTIONS = st.lists(
    st.tuples(*map(st.sampled_from, (SUSPECT, STYLES, BODIES, ["\n", "\n\n"]))), min_size=1, max_size=6
)


def written(sections):
    """A note, and the offset and name of each heading's first letter."""
    text, places = "", []
    for name, style, body, gap in sections:
        places.append((len(text) + style.index("{"), name))
        text += style.format(name) + body + gap
    return text, places


def assert_obeyed(answer, places):
    assert len(answer) >= len(places)
    for at, name in places:
        section = next(s for s in answer if s.start <= at < s.end)
        assert section.topic == f"my {name}" and not any(map(str.isalnum, answer.text[section.start : at]))


@settings(max_examples=200)
@given(SECTIONS)
def test_nothing_but_a_pin_overrules_a_declared_heading(sections):
    (text, places), ours = written(sections), sm.Grouping({name: f"my {name}" for name in SUSPECT})
    assert_obeyed(sm.segment(text, topics=ours), places)
    assert set(sm.segment(text, topics=ours, pins=[sm.Pin.topic("plan")]).topics) == {"plan"}
    uncut = [sm.Pin.no_boundary(at) for at, _ in places[1:]]
    assert not {s.heading for s in sm.segment(text, topics=ours, pins=uncut).sections[1:]} - {None}


@cache
def adapted():
    parts = [(f"my {name}", f"{name}: Something was said.") for name in SUSPECT]
    notes = [sm.Document.from_parts(parts[k:] + parts[:k], glue="\n") for k in range(3)]
    return sm.DiscriminativeModel(start_from="bundled", epochs=1).fit(notes, calibrate=False)


@settings(max_examples=200)
@given(SECTIONS)
def test_nothing_but_the_caller_overrules_a_heading_that_training_labelled(sections):
    text, places = written(sections)
    assert_obeyed(adapted().segment(text), places)
    theirs = sm.Grouping(dict.fromkeys(SUSPECT, "theirs"))
    assert adapted().segment(text, topics=theirs).topics.count("theirs") == len(places)


def test_the_authority_of_training_is_saved(tmp_path):
    adapted().save(tmp_path / "model.npz")
    text = "Physical Exam:\n  Vitals: Stable.\n  Lungs: Clear."
    assert sm.load_model(tmp_path / "model.npz").segment(text).topics == [EXAM, "my Vitals"]
    assert sm.segment(text).topics == [EXAM]


def test_a_files_markup_outranks_a_known_heading_and_guessed_markup_does_not():
    text = "## HPI\nCough.\n\n### Allergies\nLatex.\n\n## Plan\nRest."
    assert sm.segment(sm.Document(text, markup="markdown")).topics == [HPI, "plan"]
    assert sm.segment(text).topics == [HPI, "allergies", "plan"]


def test_training_never_makes_a_known_heading_a_mere_part():
    note = sm.Document.from_parts(
        [(HPI, "HPI: Cough.\nMedications: Aspirin."), ("plan", "Plan: Rest.")], glue="\n"
    )
    model = sm.DiscriminativeModel(start_from="bundled", epochs=1).fit([note] * 4, calibrate=False)
    assert topic_at(model.segment("Allergies: Latex.\nMedications: Aspirin."), "Aspirin").topic != "allergies"


def test_no_list_of_words_drops_a_heading_from_training():
    text = "SUMMARY: A fall.\nWITNESS: The porter.\nOPERATOR: Night shift.\nACTION: Mend the stair."
    assert sm.learn_from_headings([text] * 3).labelled[0].topics == [
        "summary",
        "witness",
        "operator",
        "action",
    ]
    assert sm.learn_from_headings([text], sm.Grouping({"Summary": "what"})).labelled[0].topics[0] == "what"


def test_allergies_never_nest_and_nothing_nests_in_them():
    assert "allergies" not in {
        *NESTED_TOPICS,
        *(topic for inner in NESTED_TOPICS.values() for topic in inner),
    }


def test_a_pin_may_name_a_topic_that_only_the_users_file_has():
    model, report = (
        sm.SectionMarkovModel().fit(example_reports(20), calibrate=False),
        example_reports(1, seed=3)[0],
    )
    second, ours = report[1], sm.Grouping({"ward jobs": "jobs"})
    answer = model.segment(report.text, topics=ours, pins=[sm.Pin.topic("jobs", second.start, second.end)])
    assert topic_at(answer, second.text).topic == "jobs" and answer[0].topic == report[0].topic
    with pytest.raises(sm.InputError, match="cannot all hold"):
        model.segment(report.text, pins=[sm.Pin.boundary(second.start), sm.Pin.no_boundary(second.start)])


def test_a_long_plan_stays_under_its_heading():
    problem = """{}.
• Medical Reasoning: This has been stable, and the patient is doing well on the current regimen.
• Additional Testing: We will order blood work before the next visit.
• Medical Treatment: He will continue his current medication.
• Patient Education and Counseling: We discussed diet and exercise, and I encouraged him to continue.
"""
    problems = "\n".join(map(problem.format, ["Hypertension", "Diabetes type 2", "Depression", "Gout"]))
    text = f"CHIEF COMPLAINT\n\nFollow-up.\n\nASSESSMENT\n\nFour chronic problems.\n\nPLAN\n\n{problems}"
    assert sm.segment(text).topics == ["chief_complaint", "assessment", "plan"]
    pin = sm.Pin.topic("assessment_and_plan", text.index("Gout"), len(text))
    assert sm.segment(text, pins=[pin])[-1].topic == "assessment_and_plan"

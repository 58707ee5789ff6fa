"""Made-up notes in every common layout, with the topic that a person would give each word."""

import random
import re
import textwrap
from typing import NamedTuple

# For each topic: headings, and the lines of a few bodies.
SECTIONS = {
    "chief_complaint": ("Chief Complaint|CC|Presenting Complaint|Reason for Visit", "Cough.|Pain in the knee.|Rash"),
    "history_of_present_illness": (
        "HPI|History of Present Illness|HPC|Interval History",
        "She has felt unwell for three days, and last night the pain kept her awake until the morning.;No fever."
        "|Started on Monday;Worse on the stairs;History of a fall last year",
    ),
    "past_medical_history": ("PMH|Past Medical History|PMHx|Medical History", "Asthma;COPD;Gout|Hypertension.|Nil"),
    "past_surgical_history": ("PSH|Past Surgical History", "Appendectomy 2004.|None."),
    "medications": (
        "Medications|Meds|Current Medications|DH|Drug History",
        "Aspirin.|Ramipril 5 mg daily;Metformin 500 mg twice daily|None",
    ),
    "allergies": ("Allergies|Drug Allergies|Allergy", "Latex.|NKDA|Penicillin;Codeine|NONE"),
    "family_history": ("Family History|FH|FHx", "Mother had a stroke.|Non-contributory."),
    "social_history": ("Social History|SH", "Lives alone.;Does not smoke.|Retired teacher"),
    "review_of_systems": ("Review of Systems|ROS", "Negative but for the above.|Denies chest pain."),
    "vital_signs": ("Vital Signs|Vitals|Observations", "BP 128/76, pulse 72, afebrile."),
    "physical_examination": (
        "Physical Exam|Physical Examination|O/E|Examination",
        "Looks well.;Chest is clear.|Tender over the joint line, with a small effusion and a full range of movement.",
    ),
    "laboratory_data": ("Labs|Laboratory Data|Bloods", "Sodium 139, potassium 4.1.|CRP 42"),
    "assessment": ("Assessment|Clinical Assessment", "Viral infection.|URTI|Most likely a sprain, and improving."),
    "plan": (
        "Plan|Treatment Plan|Recommendations|Management",
        "Rest.|Rest;Fluids|Start amoxicillin.;Follow up in two weeks.;Medications reviewed",
    ),
    "disposition": ("Disposition", "Home."),
}  # fmt: skip
PARTS = {
    "physical_examination": [("General", "Well."), ("Vitals", "Stable."), ("Lungs", "Clear."), ("Fundi", "Normal.")],
    "review_of_systems": [("Respiratory", "No cough."), ("Skin", "No rash.")],
}  # fmt: skip
LABELS = {
    "medications": [("Ramipril", "5 mg daily"), ("Metformin", "500 mg twice daily"), ("Aspirin", "75 mg daily")],
    "social_history": [("Tobacco", "Never."), ("Exercise", "Swims."), ("Alcohol", "Two units a week.")],
    "laboratory_data": [("WBC", "7.2"), ("Hb", "13.1"), ("Sodium", "139"), ("Creatinine", "0.9")],
}  # fmt: skip
TITLES = ["Clinic Note", "PROGRESS NOTE", "History and Physical", "Elm Road Surgery\nTelephone consultation"]
PROBLEMS = [("Pneumonia", "Ceftriaxone."), ("Nutrition", "Regular diet."), ("Prophylaxis", "Heparin.")]
PATTERNS = [
    "{}: ", "{}:\n", "{}\n", "{}:\n\n", "{} - ", "**{}:** ", "**{}**\n", "## {}\n", "## {}: ", "[{}]\n",
    "{}\n-----\n", "{}\n=======\n", "{}:\n-----\n", "== {} ==\n", "1. {}: ", "{} :\t",
]  # fmt: skip
UNEVENNESS = ["gaps", "styles", "parts", "lists", "problems", "wraps", "spaces", "line ends"]
UNEVENNESS += ["labels", "header", "margin"]


class Note(NamedTuple):
    text: str
    starts: list[tuple[int, str]]  # the offset and topic of each section


def _style(rng):
    return rng.choice(PATTERNS), rng.choice([str, str, str.upper, str.upper, str.lower])


def _body(topic, lines, rng, uneven):
    if "parts" in uneven and topic in PARTS:
        lead = rng.choice(["", "  ", "- "])
        return "\n" + "\n".join(f"{lead}{name}: {text}" for name, text in PARTS[topic])
    if "labels" in uneven and topic in LABELS:
        return "\n" + "\n".join(f"{name}: {text}" for name, text in LABELS[topic])
    if "problems" in uneven and topic == "plan":
        return "\n" + rng.choice(["\n", "\n\n"]).join(f"# {name}\n{text}" for name, text in PROBLEMS)
    if "lists" in uneven and len(lines) > 1:
        bullet = rng.choice(["- ", "• ", "* ", "{}. ", "{}) "])
        return "\n" + "\n".join(bullet.format(number) + line for number, line in enumerate(lines, 1))
    if "wraps" in uneven:
        lines = [textwrap.fill(line, rng.choice([40, 60, 72])) for line in lines]
    return "\n".join(lines)


def note(seed, uneven=(), names=None):
    """A note whose words depend on the seed alone, and whose layout is uneven in these ways."""
    words, rng = random.Random(seed), random.Random(f"{seed} {uneven}")
    topics = [topic for topic in SECTIONS if words.random() < 0.5] or ["plan"]
    style, gap, text, starts = _style(rng), rng.choice(["\n", "\n\n"]), "", []
    if "header" in uneven:
        text, starts = f"{rng.choice(TITLES)}\nMRN: 1234567\nDOB: 03/04/1961{gap}", [(0, "header")]
    for topic in topics:
        headings, bodies = SECTIONS[topic]
        name = words.choice(names[topic] if names else headings.split("|"))
        lines = words.choice(bodies.split("|")).split(";")
        pattern, case = _style(rng) if "styles" in uneven else style
        heading, body = pattern.format(case(name)), _body(topic, lines, rng, uneven)
        if body.startswith("\n"):
            heading = heading.rstrip()
        if "spaces" in uneven:
            odd = rng.choice(["\u00a0", "  ", "\u202f", " "])
            heading = rng.choice(["", " ", "\u00a0", "\u200b"]) + heading.replace(" ", odd)
            heading = heading.replace("\n", rng.choice(["\n", " \n", "\t\n"]))
        starts.append((len(text), topic))
        text += heading + body + (rng.choice(["\n", "\n\n", "\n\n\n", "\n \n"]) if "gaps" in uneven else gap)
    if "margin" in uneven:
        margin = rng.choice(["  ", "    ", "\t"])
        starts = [(start + len(margin) * text.count("\n", 0, start), topic) for start, topic in starts]
        text = margin + text.replace("\n", "\n" + margin)
    if "line ends" in uneven:
        starts = [(start + text.count("\n", 0, start), topic) for start, topic in starts]
        text = text.replace("\n", "\r\n")
    return Note(text, starts)


def is_wholly_right(answer, made):
    """Whether the sections have the right topics, and each starts with the right word."""

    def first_word(start):
        return start + re.search(r"\w", made.text[start:]).start()

    found = [(first_word(section.start), section.topic) for section in answer]
    return found == [(first_word(start), topic) for start, topic in made.starts]

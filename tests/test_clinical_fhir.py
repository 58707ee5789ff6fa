"""Compositions are checked by fhir.resources. Its nearest release is R4B, in which these elements are as in R4."""

import json
from xml.etree import ElementTree

import pytest
from fhir.resources.R4B.composition import Composition

import section_markov as sm
from section_markov.io.fhir import as_fhir


def validated(documents):
    return [Composition.model_validate_json(line) for line in "".join(as_fhir(documents)).splitlines()]


def shown(section):
    return "\n".join(ElementTree.fromstring(section.text.div).itertext())


def test_sections_carry_their_codes_and_their_text():
    note = sm.Document.from_parts(
        [("medications", "DH: Ramipril"), ("ward_jobs", "Jobs:\nBloods")], "n 1", "\n"
    )
    note[0].code = "10160-0"
    (composition,) = validated([note])
    drugs, jobs = composition.section
    assert (drugs.code.coding[0].system, drugs.code.coding[0].code) == ("http://loinc.org", "10160-0")
    assert (jobs.title, jobs.code.text, jobs.code.coding) == ("Ward jobs", "ward_jobs", None)
    assert [shown(drugs), shown(jobs), composition.identifier.value] == [
        "DH: Ramipril",
        "Jobs:\nBloods",
        "n 1",
    ]


def test_markup_and_control_characters_stay_text():
    text = '<b>K</b> < 3 & "low" ]]> &nbsp;'
    (composition,) = validated(
        [sm.Document.from_parts([("a", text), ("b", "x\x00\x0c\u2028\uffff\ud800")], "\x1b")]
    )
    assert shown(composition.section[0]) == text
    assert shown(composition.section[1]).startswith("x\\x00")


def test_a_document_with_nothing_in_it_has_no_empty_element():
    blank = sm.Document("", id=" ")
    assert len(validated([blank, blank])) == 2
    assert not {"section", "identifier"} & json.loads(next(as_fhir([blank]))).keys()


def test_the_validator_notices_a_missing_element():
    resource = json.loads(next(as_fhir([sm.Document("")])))
    del resource["author"]
    with pytest.raises(ValueError, match="author"):
        Composition.model_validate(resource)


def test_a_web_page_is_shown_without_its_tags():
    page = "<h2>Plan</h2><script>go()</script><p>Rest &amp; fluids.</p><pre>10<sup>9</sup></pre>"
    answer = sm.segment(sm.Document(page, markup="html"))
    assert shown(validated([answer])[0].section[0]) == "Plan\nRest & fluids.\n10^9"

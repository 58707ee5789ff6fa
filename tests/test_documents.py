import pickle
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from section_markov.documents import Document, InputError, Section, topic_colour

RESUMED = [
    ("complaint", "Cough for days."),
    ("medications", "Takes aspirin."),
    ("complaint", "The cough is worse at night."),
]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.text(max_size=5))), st.sampled_from(["", " ", "\r\n"]))
def test_parts_become_sections_that_tile_the_text(parts, glue):
    document = Document.from_parts(parts, glue=glue)
    assert document.text == glue.join(piece for _, piece in parts if piece)
    assert "".join(section.text for section in document) == document.text
    assert all(document.text[s.start : s.end] == s.text for s in document)
    assert all(a != b for a, b in zip(document.topics, document.topics[1:], strict=False))
    assert set(document.topics) == {topic for topic, piece in parts if piece}


def test_offsets_count_code_points():
    document = Document.from_parts([("complaint", "😷 Cough."), ("medications", "Aspirin.")], glue="\r\n")
    assert [(s.start, s.end) for s in document] == [(0, 10), (10, 18)]


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([(1, 10)], "section 1 spans 1-10, but must start at 0"),
        ([(0, 4), (5, 10)], "section 2 spans 5-10, but must start at 4"),
        ([(0, 6), (5, 10)], "section 2 spans 5-10, but must start at 6"),
        ([(5, 10), (0, 5)], "section 1 spans 5-10"),
        ([(0, 0), (0, 10)], "section 1 spans 0-0"),
        ([(0, 11)], "the text's 10 characters"),
        ([(0, 9)], "the last section ends at 9, but the text has 10 characters"),
    ],
    ids=["late start", "gap", "overlap", "unsorted", "empty", "too long", "too short"],
)
def test_sections_that_do_not_tile_are_refused(spans, message):
    text = "Rest. Eat."
    with pytest.raises(InputError, match=message):
        Document(text, [Section(a, b, "plan", text[a:b]) for a, b in spans])


def test_an_unlabelled_document_has_no_sections():
    document = Document("Rest.")
    assert (len(document), document.topics, document.by_topic()) == (0, [], {})
    assert document.to_pandas().columns.tolist() == ["start", "end", "topic", "text"]


def test_starts_may_repeat_a_topic():
    assert Document.from_starts("Rest. Eat.", [(0, "plan"), (6, "plan")]).topics == ["plan", "plan"]


def test_grouping_keeps_both_parts_of_a_topic_that_resumes():
    document = Document.from_parts(RESUMED)
    assert document.by_topic() == {"complaint": [document[0], document[2]], "medications": [document[1]]}


def test_a_record_holds_the_fields_that_are_set_even_to_zero():
    document = Document("Rest.", [Section(0, 5, "plan", "Rest.", confidence=0.0, start_time=0.0)], "r1")
    section = {"start": 0, "end": 5, "topic": "plan", "confidence": 0.0, "start_time": 0.0}
    assert document.to_dict() == {"id": "r1", "text": "Rest.", "sections": [section]}
    assert document.to_pandas().to_dict("records") == [{**section, "text": "Rest."}]


def test_a_document_can_be_pickled():
    document = Document.from_parts(RESUMED, id="r1")
    assert pickle.loads(pickle.dumps(document)) == document


@pytest.mark.parametrize("starts", [[], [(0, "<i>plan</i>")]], ids=["unlabelled", "labelled"])
def test_text_and_topics_stay_text_in_a_notebook(starts):
    tags, shown = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), shown.append
    parser.feed(Document.from_starts("BP <u>low</u> &lt; 90", starts)._repr_html_())
    assert shown == [*(topic for _, topic in starts), "BP <u>low</u> &lt; 90"]
    assert not {"i", "u"} & set(tags)


@given(st.text(st.characters()))
def test_any_topic_has_a_colour_pale_enough_for_black_text(topic):
    channels = re.fullmatch(r"#(..)(..)(..)", topic_colour(topic)).groups()
    assert min(int(channel, 16) for channel in channels) > 128

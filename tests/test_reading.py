"""Every format that we read, as people and their programs save it."""

import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from section_markov.documents import Document, InputError
from section_markov.io import text_files as decoding
from section_markov.io.reading import read_documents, read_texts, read_transcript
from section_markov.io.spans import Annotation, from_spans, is_word

# All of these texts are made up.
SENTENCES = [
    ("complaint", "Fièvre à 39 °C, for days."),
    ("complaint", '"Awful" cough; worse at night.'),
    ("medications", "Takes 50 µg – her mother’s."),
    ("plan", "Rest."),
]
NOTE = Document.from_parts(SENTENCES, "r1", glue="\n")
MARKS = [(s.start, s.start + len(s.text.rstrip()), s.topic) for s in NOTE]


def result(start, end, topic, text=NOTE.text):
    value = {"start": start, "end": end, "text": text[start:end].replace("\n", "\\n"), "labels": [topic]}
    return {"type": "labels", "from_name": "label", "to_name": "text", "value": value}


def table(separator=",", header=("document", "text", "topic")):
    out = io.StringIO()
    rows = [header, *(("r1", text, topic) for topic, text in SENTENCES)]
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(rows)
    return out.getvalue()


def line(**fields):
    return json.dumps({"id": "r1", "text": NOTE.text, **fields}, ensure_ascii=False) + "\n"


TASK = {
    "id": 7,
    "data": {"id": "r1", "note": NOTE.text},
    "annotations": [{"result": [result(*m) for m in MARKS]}],
}
LABELLED = {
    "ours.jsonl": line(sections=NOTE.to_dict()["sections"]),
    "label-studio.json": json.dumps([TASK], ensure_ascii=False, indent=1),
    "label-studio-min.json": "[" + line(label=[result(*mark)["value"] for mark in MARKS]) + "]",
    "doccano-label.jsonl": line(label=MARKS),
    "doccano-triples.jsonl": line(entities=MARKS, relations=[]),
    "doccano-objects.jsonl": line(
        entities=[dict(start_offset=a, end_offset=b, label=t) for a, b, t in MARKS]
    ),
    "prodigy.jsonl": line(spans=[dict(start=a, end=b, label=t) for a, b, t in MARKS], answer="accept"),
    "pubmed.txt": "###r1\n" + "".join(f"{topic}\t{text}\n" for topic, text in SENTENCES),
    "commas.csv": table(),
    "semicolons.csv": "Ward 3;;\n;;\n" + table(";", ("Doc ID", "SENTENCE", " Label ")) + ";;\n",
    "quoted.tsv": table("\t"),
    "unquoted.tsv": "id\ttext\ttopic\n" + "".join(f"r1\t{text}\t{topic}\n" for topic, text in SENTENCES),
    "from-excel.txt": table("\t"),
}
SEGMENTS = [
    {"start": 0, "end": 2, "text": " cough at 39°. takes"},
    {"start": 2, "end": 4.25, "text": " <5 mg."},
]
SPOKEN = {
    "whisper.json": json.dumps({"text": " ignored", "segments": SEGMENTS}, ensure_ascii=False, indent=1),
    "captions.srt": "1\n00:00:00,000 --> 00:00:02,000\n{\\an8}cough at 39°.\n<i>takes</i>\n\n"
    "2\n00:00:02,000 --> 00:00:04,250\n<5 mg.\n",
    "captions.vtt": "WEBVTT - ward\n\nSTYLE\n::cue {color: red}\n\n00:00.000 --> 00:02.000 line:0\n"
    "<v.loud Dr A>cough at 39°. takes</v>\n\nNOTE a --> b\n\nlast\n00:02.000 --> 00:04.250\n&lt;5 mg.\n",
}
SAVED = {
    "utf-8": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: ("\ufeff" + text).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "empty-rows": lambda text: ("\n" + text.replace("\n\n", "\n\n\n") + "\n \n").encode(),
    "no-last-newline": lambda text: text.rstrip().encode(),
}


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def parts(document):
    return [(section.topic, section.text) for section in document]


@pytest.mark.parametrize("name", LABELLED)
def test_a_labelled_file_reads_the_same_however_it_was_saved(save, name):
    for how, encode in SAVED.items():
        path = save(name, encode(LABELLED[name]))
        assert read_documents(path) == [NOTE], how
        assert list(read_texts(path)) == [Document(NOTE.text, id="r1")], how
    assert read_documents(save(name.upper() + ".GZ", gzip.compress(LABELLED[name].encode()))) == [NOTE]


@pytest.mark.parametrize("name", SPOKEN)
def test_a_transcript_reads_the_same_however_it_was_saved(save, name):
    for how, encode in SAVED.items():
        transcript = read_transcript(save(name, encode(SPOKEN[name])))
        assert transcript.text == "cough at 39°. takes <5 mg.", how
        assert transcript.clock == ((0, 0), (19, 2), (20, 2), (26, 4.25)), how


@pytest.mark.parametrize("name", [*LABELLED, *SPOKEN])
def test_standard_input_is_recognised_by_its_opening(monkeypatch, save, name):
    content = {**LABELLED, **SPOKEN, "semicolons.csv": table(";")}[name]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode("utf-16"))))
    assert [one.text for one in read_texts("-")] == [one.text for one in read_texts(save(name, content))]


@pytest.mark.parametrize(
    "text", ["1) Rest.\r\n2) Rest.  ", "[Dictated] Cough.", "{name} coughs.", "3\n10:30 up"]
)
def test_plain_text_comes_exactly_as_given(save, text):
    assert [one.text for one in read_texts(save("note.txt", text))] == [text]


def test_an_encoding_can_be_named(save):
    for encoding in ("cp1251", "utf-16-le"):
        assert (
            next(read_texts(save("note.txt", "Кашель.".encode(encoding)), encoding=encoding)).text
            == "Кашель."
        )
    for encoding in ("no-such", "base64", "ascii"):
        with pytest.raises(InputError, match=encoding):
            list(read_texts(save("note.txt", "Кашель."), encoding=encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_blocks_may_end_anywhere(monkeypatch, save, encoding):
    text = "plain line\r\n" * 5 + "Fièvre à 39 °C – her mother’s.\r\n" * 3
    for size in range(16, 80, 2):
        monkeypatch.setattr(decoding, "BLOCK", size)
        assert list(decoding.read_lines(save("a.txt", text.encode(encoding)))) == text.splitlines(
            keepends=True
        )


def test_a_text_past_the_limit_is_refused_without_reading_on():
    endless = iter(lambda: "word " * 100, None)
    with pytest.raises(InputError, match="limit of 1,000 characters"):
        decoding.join_lines(endless, limit=1000)


def test_json_lines_are_read_lazily_and_a_bad_record_costs_only_itself(save):
    path, errors = save("a.jsonl", '{"text": "a"}\n{"text": \n{"text": 3}\n{"text": "b"}\n'), []
    assert next(read_texts(path)).text == "a"
    assert [one.text for one in read_texts(path, on_error=errors.append)] == ["a", "b"]
    assert [str(error).split(": ")[:2] for error in errors] == [[str(path), "line 2"], [str(path), "line 3"]]


def test_a_folder_is_read_in_order_and_says_what_it_passed_over(save, tmp_path):
    for name in ("b.md", "a/c.txt", "a.png", ".git/config", "~$b.docx"):
        save(name, name)
    notes = []
    assert [one.text for one in read_texts(tmp_path, on_note=notes.append)] == ["a/c.txt", "b.md"]
    assert len(notes) == 1 and ".png" in notes[0]


def test_word_files_are_read(tmp_path):
    docx = pytest.importorskip("docx")
    file = docx.Document()
    file.add_heading("Plan")
    file.add_paragraph("Rest.")
    file.save(tmp_path / "a.docx")
    assert next(read_texts(tmp_path)).text.split() == ["#", "Plan", "Rest."]


def test_a_section_with_nothing_before_the_next_heading_is_dropped_and_counted(save):
    notes = []
    path = save("a.txt", "ALLERGIES:\nPLAN:\nRest.")
    (document,) = read_documents(path, on_note=notes.append)
    assert document.topics == ["plan"] and document[0].text.endswith("Rest.")
    assert "Empty sections dropped: 1" in notes


def test_text_before_the_first_heading_is_kept(save):
    (document,) = read_documents(save("a.txt", "Dictated on the ward.\nPLAN: Rest."))
    assert parts(document) == [("preamble", "Dictated on the ward.\n"), ("plan", "PLAN: Rest.")]


def test_offsets_in_utf_16_are_converted_only_if_the_span_proves_it(save):
    def task(**value):
        value = {"start": 11, "end": 25, "labels": ["medications"], **value}
        record = {
            "id": 4,
            "data": {"x": "😷 Cough.\r\nTakes aspirin."},
            "annotations": [{"result": [{"value": value}]}],
        }
        return save("a.json", json.dumps([record]))

    last = read_documents(task(text="Takes aspirin."))[0][-1]
    assert (last.start, last.end, last.text) == (10, 24, "Takes aspirin.")
    for path in (lambda: task(), lambda: task(text="Takes warfarin"), lambda: task(end=20, text="Cough.")):
        with pytest.raises(InputError, match=r"record 1 \(id 4\): span 1: offsets 11-2"):
            read_documents(path())


def test_label_studio_uses_the_annotation_that_people_stand_by(save):
    def topic_of(*annotations):
        filled = [
            {"result": [result(0, 5, t, "Rest."), {"type": "relation"}], **more} for t, more in annotations
        ]
        return read_documents(save("a.json", json.dumps({"data": {"text": "Rest."}, "annotations": filled})))[
            0
        ].topics

    assert topic_of(("a", {}), ("b", {"was_cancelled": True})) == ["a"]
    assert topic_of(("a", {"updated_at": "2024-02"}), ("b", {"updated_at": "2024-01"})) == ["a"]
    assert topic_of(("a", {"ground_truth": True}), ("b", {"updated_at": "2024-01"})) == ["a"]


def test_rejected_ignored_and_unlabelled_rows_are_left_out_and_counted(save):
    spans, notes = [{"start": 0, "end": 6, "label": "wrong"}], []
    rows = line(spans=spans, answer="reject") + line(spans=spans, answer="ignore") + line(spans=[])
    assert read_documents(save("a.jsonl", rows + LABELLED["prodigy.jsonl"]), on_note=notes.append) == [NOTE]
    assert "3 of 4" in notes[0]


def test_our_own_sections_may_repeat_a_topic(save):
    document = Document.from_starts("Rest. Tea.", [(0, "plan"), (6, "plan")], "r")
    assert read_documents(save("a.jsonl", json.dumps(document.to_dict()))) == [document]


def test_a_topic_has_one_spelling_across_files(save, tmp_path):
    save("a.jsonl", line(label=[[0, 3, "Fièvre."], [7, 8, "ＦＩÈVRE"]]))
    save("b.txt", "###b\nfièvre\tHot.\n###c\nfie\u0300vre\tHot.\n")
    notes = []
    assert [one.topics for one in read_documents(tmp_path, on_note=notes.append)] == [["fièvre"]] * 3
    assert len(notes) == 3


def test_a_table_gathers_rows_and_spellings(save):
    sheet = "id,text,topic\na,One.,plan\nb,Two.,Plan \nid,text,topic\na,Three.,exam\n,Four.,plan\n"
    a, b = read_documents(save("a.csv", sheet))
    assert (a.topics, b.topics) == (["plan", "exam", "plan"], ["plan"])
    assert [one.text for one in read_texts(save("b.csv", 'text\nOne.\n"Two,\r\nthree."'))] == [
        "One.",
        "Two,\r\nthree.",
    ]


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([(10, 15, "b"), (0, 3, "a")], [("a", "one two.  "), ("b", "three four")]),  # unsorted, gaps
        ([(4, 7, "a")], [("preamble", "one "), ("a", "two.  three four")]),
        ([(0, 15, "a"), (4, 20, "b")], [("a", "one "), ("b", "two.  three four")]),  # overlap
        ([(0, 20, "a"), (4, 7, "b")], [("a", "one "), ("b", "two.  "), ("a", "three four")]),  # nested
        ([(0, 20, "a"), (0, 2, "b")], [("b", "one "), ("a", "two.  three four")]),
        ([(0, 12, "a"), (12, 20, "b")], [("a", "one two.  "), ("b", "three four")]),  # inside a word
        ([(0, 3, "a"), (4, 7, "a"), (4, 7, "a"), (8, 9, "b")], [("a", "one two.  three four")]),
    ],
)
def test_the_span_policy(spans, expected):
    assert parts(from_spans("one two.  three four", [Annotation(*span) for span in spans])) == expected


@given(st.text("ab\u0301 .\n", max_size=25), st.data())
def test_any_spans_tile_the_text_in_any_order_and_keep_words_whole(text, data):
    edges = st.tuples(*[st.integers(0, len(text))] * 2).map(lambda pair: tuple(sorted(pair)))
    spans = [
        Annotation(*e, t)
        for e, t in data.draw(st.dictionaries(edges, st.sampled_from("xyz"), max_size=5)).items()
    ]
    document = from_spans(text, spans)
    assert document == from_spans(text, spans[::-1])
    assert "".join(s.text for s in document) == (text if any(text[a:b].strip() for a, b, _ in spans) else "")
    for before, after in zip(document, document.sections[1:], strict=False):
        assert before.topic != after.topic and not (is_word(before.text[-1]) and is_word(after.text[0]))


def test_a_boundary_inside_a_caption_gets_its_word_time_or_one_in_between(save):
    def start_of_medications(name, content):
        transcript = read_transcript(save(name, content))
        answer = Document.from_starts(transcript.text, [(0, "complaint"), (16, "medications")])
        assert answer[1].text == "takes aspirin daily." and transcript.timed(answer)[1].end_time == 4
        return transcript.timed(answer)[1].start_time

    first, second = (
        dict(start=0, end=2, text=" cough for days. takes"),
        dict(start=2, end=4, text=" aspirin daily."),
    )
    assert 0 < start_of_medications("a.json", json.dumps({"segments": [first, second]})) < 2
    first["words"] = [{"word": " cough"}, {"word": " takes", "start": 1.8, "end": 2}]
    assert start_of_medications("a.json", json.dumps({"segments": [first, second]})) == 1.8
    vtt = "WEBVTT\n\n00:00.000 --> 00:02.000\ncough for days.<00:01.800><c> takes</c>\n\n"
    assert start_of_medications("a.vtt", vtt + "00:02.000 --> 00:04.000\naspirin daily.") == 1.8


def test_a_number_that_was_spoken_is_not_a_cue_number(save):
    cues = ["1\n00:00:00,000 --> 00:00:01,000\n120\n", "2\n01:00:01,5 --> 01:00:02,000\n80\n"]
    for glue in ("\n", "", "\n\n\n"):
        transcript = read_transcript(save("a.srt", glue.join(cues)))
        assert transcript.text == "120 80" and transcript.time_at(4) == 3601.5


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b" \n", "empty"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\r", "binary"),
        ("a.txt", "Rest.".encode("utf-16-le"), "--encoding utf-16-le"),
        ("a.txt", "Rest.".encode("utf-16")[:-1], "binary"),
        ("a.txt", "there is no heading here.", "heading"),
        ("a.docx", b"PK\x03\x04 cut", "docx|Word"),
        ("a.jsonl.gz", gzip.compress(LABELLED["ours.jsonl"].encode())[:-20], "cut short"),
        ("a.jsonl", LABELLED["ours.jsonl"] + LABELLED["ours.jsonl"][:40], "line 2: broken or cut-short JSON"),
        ("a.json", LABELLED["label-studio.json"][:200], "cut-short JSON .* line"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '["Rest."]', "record 1: expected an object"),
        ("a.jsonl", line(), "no document in it has sections"),
        ("a.jsonl", line(sections="plan"), r'line 1 \(id r1\): "sections" must be a list'),
        ("a.jsonl", line(label=["plan"]), "span 1: expected a start"),
        ("a.jsonl", line(label=[[0, 999, "plan"]]), "out of range"),
        ("a.jsonl", line(label=[[-1, 3, "plan"]]), "out of range"),
        ("a.jsonl", line(label=[["0", 3, "plan"]]), "whole numbers"),
        ("a.jsonl", line(label=[[0, 3, ["a", "b"]]]), "one topic"),
        ("a.jsonl", line(label=[[0, 3, "a"], [0, 3, "b"]]), "two topics"),
        ("a.csv", "a,b\n1,2\n", "no header"),
        ("a.csv", "id,text\n1,Rest.\n", "line 1: there is no topic column"),
        ("a.csv", "id,text,topic\n1,Rest.,\n", "line 2: the sentence has no topic"),
        ("a.csv", "id,text,topic\n\n1,Rest, tea.,plan\n", "line 3: more cells"),
        ("a.csv", 'id,text,topic\n1,"Rest, te', "line 2: a quoted cell"),
        ("a.txt", "###1\nplan\tRest.\nmedic", "line 3: expected a topic"),
        ("a.srt", "1\n00:00:00,000 --> 00:0", "line 2: the file is cut short"),
        ("a.srt", "1\n00:00:00,000 -> 00:00:01,000\nRest.", "line 2: expected times"),
        ("a.srt", "1\n00:00:05,000 --> 00:00:01,000\nRest.", "line 2: it cannot start at 5"),
        ("a.srt", "1\n00:00:00,000 --> 00:00:01,000\nRest.\n\n2\n00:00", "cut short"),
        ("a.txt", "###1\nplan\tRest.\t0.9\n", "line 2: expected a topic"),
        ("a.vtt", "WEBVTT\n", "no caption"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "bytes",
)
def test_bad_input_gets_one_line_with_the_file_and_the_cause(save, name, content, cause):
    path = save(name, content)
    with pytest.raises(InputError, match=cause) as caught:
        read_documents(path)
    assert str(caught.value).startswith(f"{path}: ") and "\n" not in str(caught.value)
    assert str(caught.value).count(str(path)) == 1


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("drawn")


def read_or_complain(path, content):
    """Whatever is in a file, each reader gives documents that hold together, or a complaint that names it."""
    path.write_bytes(content)
    for read in (read_documents, read_texts):
        try:
            documents = list(read(path))
        except InputError as error:
            assert str(error).startswith(f"{path}: ")
        else:
            for document in documents:
                assert "".join(section.text for section in document) in ("", document.text)


SAMPLES = {**LABELLED, **SPOKEN, "headed.md": "# Plan\nRest.\nEXAM: Clear.\n"}


@settings(max_examples=400)
@given(st.sampled_from(sorted(SAMPLES)), st.sampled_from(sorted(SAVED)), st.data())
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_damaged_file_never_ends_in_a_traceback(folder, name, how, data):
    content = SAVED[how](SAMPLES[name])
    noise = st.binary(max_size=4) | st.text('\n\t",;:<>[]{}-#09.', max_size=4).map(str.encode)
    for _ in range(data.draw(st.integers(1, 3))):
        at, lost = data.draw(st.integers(0, len(content))), data.draw(st.sampled_from([0, 1, 5, 1000]))
        content = content[:at] + data.draw(noise) + content[at + lost :]
    read_or_complain(folder / name, content)


def places(value):
    """Every (container, key) in a JSON value."""
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.just(10**400)
VALUES = st.recursive(
    SCALARS, lambda v: st.lists(v, max_size=3) | st.dictionaries(st.text(max_size=2), v), max_leaves=4
)


@settings(max_examples=400)
@given(st.sampled_from([name for name in sorted(SAMPLES) if ".json" in name]), VALUES, st.data())
def test_a_value_of_the_wrong_kind_never_ends_in_a_traceback(folder, name, value, data):
    record = json.loads(SAMPLES[name])
    every = list(places(record))
    container, key = every[data.draw(st.integers(0, len(every) - 1))]
    container[key] = value
    read_or_complain(folder / name, json.dumps(record).encode())


def test_a_note_without_an_id_is_not_filed_under_another(save):
    notes = list(read_texts(save("notes.csv", "id,text\n1,Cough.\n,Headache.\n")))
    assert [note.text for note in notes] == ["Cough.", "Headache."] and notes[1].id.endswith("notes.csv:3")


def test_xml_is_not_taken_for_plain_text(save):
    with pytest.raises(InputError, match="save it as plain text"):
        list(read_texts(save("note.txt", "<?xml version='1.0'?><note/>")))


@pytest.mark.parametrize(
    ("content", "advice"),
    [(b"%PDF-1.7\n\0\xff", "PDF.*damaged"), (b"\xd0\xcf\x11\xe0\0", "Office"), (b"PK\x03\x04\0", "xlsx")],
)
def test_a_file_that_is_not_text_is_told_what_it_is(save, content, advice):
    with pytest.raises(InputError, match=advice):
        list(read_texts(save("report.txt", content)))


def test_a_marked_up_file_keeps_its_own_text_and_says_its_markup(save, tmp_path):
    page = "<!DOCTYPE html>\r\n<h2>Plan</h2><p>Rest.</p>"
    files = {
        "a.MD": "# Plan",
        "b.rst": "Plan\n====",
        "c.xhtml": "<?xml version='1.0'?>" + page,
        "d.txt": page,
        "e": "x",
    }
    for name, text in files.items():
        save(name, text)
    found = list(read_texts(tmp_path))
    assert [one.text for one in found] == list(files.values())
    assert [one.markup for one in found] == ["markdown", "rst", "html", "html", None]


def test_a_pattern_is_expanded_unless_a_file_has_that_name(save, tmp_path):
    for name in ("b.txt", "a.txt", "[a].txt", "sub/c.txt", "d.md"):
        save(name, name)
    expected = {
        "?.txt": ["a.txt", "b.txt"],
        "[a].txt": ["[a].txt"],
        "**/c.*": ["sub/c.txt"],
        "s*": ["sub/c.txt"],
    }
    assert {pattern: [one.text for one in read_texts(tmp_path / pattern)] for pattern in expected} == expected
    with pytest.raises(InputError, match="none matches"):
        list(read_texts(tmp_path / "*.csv"))


def test_captions_are_read_in_the_order_of_their_times(save):
    srt = "1\n00:00:10,000 --> 00:00:12,000\nRest.\n\n2\n00:00:02,000 --> 00:00:04,000\nCough.\n"
    assert read_transcript(save("visit.srt", srt)).text == "Cough. Rest."

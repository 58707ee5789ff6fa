"""Transcripts as meeting programs and cloud services write them. All are made up."""

import json

import pytest

import section_markov as sm

TURNS = [
    ("Ann Lee", 3, "Allergies: Latex."),
    ("Bo Chan", 9, "Medications: Aspirin."),
    ("Ann Lee", 62, "Plan: Rest."),
]


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode())
        notes = []
        (document,) = sm.read_texts(tmp_path / name, on_note=notes.append)
        return document, notes

    return read


def clock(second):
    return f"{second // 60}:{second % 60:02}"


def vtt(cues):
    return "WEBVTT\n\n" + "".join(f"0{clock(a)}.000 --> 0{clock(b)}.000\n{text}\n\n" for a, b, text in cues)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("zoom.vtt", vtt((at, at + 2, f"{who}: {words}") for who, at, words in TURNS)),
        ("otter.txt", "".join(f"{who}  {clock(at)}  \n{words}\n\n" for who, at, words in TURNS)),
        ("teams.txt", "".join(f"{who}   {clock(at)}\r\n{words}\r\n" for who, at, words in TURNS)),
    ],
    ids=["zoom", "otter", "teams"],
)
def test_speakers_and_times(read, name, content):
    transcript, _ = read(name, content)
    sections = transcript.timed(sm.segment(transcript))
    assert [(*section.speakers, section.start_time) for section in sections] == [turn[:2] for turn in TURNS]
    assert all(section.text.rstrip().endswith(".") for section in sections)


def test_a_note_with_times_of_day_is_no_meeting(read):
    assert type(read("a.txt", "Admitted 10:30\nIn pain.\nDischarged 14:00\nWell.\n")[0]) is sm.Document


def test_highlighted_words_are_read_once(read):
    lines = ["<u>No</u> pain.", "No pain.", "No <u>pain.</u>", "<u>No</u> pain.", "No <u>pain.</u>"]
    transcript, _ = read("a.vtt", vtt((at, at + 1, line) for at, line in enumerate(lines)))
    assert transcript.text == "No pain. No pain." and [transcript.time_at(at) for at in (3, 9, 17)] == [
        2,
        3,
        5,
    ]


@pytest.mark.parametrize(
    "wrap", [list, lambda items: {"text": "She takes aspirin each day.", "utterances": items}]
)
def test_milliseconds(read, wrap):
    items = [{"start": 250, "end": 2400, "text": "She takes aspirin each day.", "speaker": "A"}]
    transcript, notes = read("a.json", json.dumps(wrap(items)))
    assert transcript.clock == ((0, 0.25), (27, 2.4)) and "milliseconds" in notes[0]


def test_amazon_transcribe(read):
    items = [
        {"start_time": "0.5", "end_time": "0.9", "alternatives": [{"content": "Rest"}]},
        {"alternatives": [{"content": "."}]},
    ]
    speakers = {"segments": [{"speaker_label": "spk_0", "items": [{"start_time": "0.5"}]}]}
    results = {"transcripts": [{"transcript": "Rest."}], "items": items, "speaker_labels": speakers}
    transcript, _ = read("a.json", json.dumps({"jobName": "visit", "results": results}))
    assert (transcript.text, transcript.clock, transcript.turns) == (
        "Rest.",
        ((0, 0.5), (5, 0.9)),
        ((0, "spk_0"),),
    )


def test_a_word_that_ends_before_it_starts(read):
    words = [{"word": "Rest", "start": 0, "end": 1}, {"word": "now", "start": 1.5, "end": 1.4}]
    transcript, notes = read(
        "a.json", json.dumps({"segments": [{"start": 0, "end": 2, "text": "Rest now", "words": words}]})
    )
    assert transcript.text == "Rest now" and "'now' at 1.5 s" in notes[0]

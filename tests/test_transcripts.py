"""Transcripts as recognisers write them. All the speech is made up."""

import json

import pytest

import section_markov as sm
from section_markov.io.reading import read_texts

SAID = [(0.0, 2.0, " Cough for days."), (2.5, 4.25, " Takes aspirin.")]
PLAIN = [{"start": a, "end": b, "text": text} for a, b, text in SAID]
CHUNKS = [{"timestamp": [a, b], "text": text} for a, b, text in SAID]
CPP = [{"offsets": {"from": int(1000 * a), "to": int(1000 * b)}, "text": text} for a, b, text in SAID]
LAYOUTS = {
    "whisper.cpp": {"systeminfo": "AVX = 1", "result": {"language": "en"}, "transcription": CPP},
    "pipeline": {"text": " Cough for days. Takes aspirin.", "chunks": CHUNKS},
    "list": PLAIN,
    "numbered list": [{"id": number, **one, "tokens": [50, 7]} for number, one in enumerate(PLAIN)],
    "list of chunks": CHUNKS,
    "durations": [{"text": text, "start": a, "duration": b - a} for a, b, text in SAID],
    "words alone": {
        "text": "Cough for days. Takes aspirin.",
        "words": [{"word": text.strip(), "start": a, "end": b} for a, b, text in SAID],
    },
}


@pytest.fixture
def read(tmp_path):
    def read(content, suffix="json"):
        path = tmp_path / f"visit.{suffix}"
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return sm.read_transcript(path)

    return read


def vtt(*payloads):
    return "WEBVTT\n\n" + "".join(
        f"00:{n:02}.000 --> 00:{n + 1:02}.000\n{p}\n\n" for n, p in enumerate(payloads)
    )


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_recognisers_layout_gives_the_same_transcript(read, layout, indent):
    transcript = read(json.dumps(LAYOUTS[layout], indent=indent))
    assert transcript == read({"segments": PLAIN}) and transcript.row is None
    assert transcript.clock == ((0, 0), (15, 2), (16, 2.5), (30, 4.25))


def test_segments_on_lines_are_one_transcript_but_notes_with_times_are_not(read, tmp_path):
    assert read("\n".join(map(json.dumps, PLAIN)), "jsonl").text == "Cough for days. Takes aspirin."
    assert len(list(sm.read_texts(tmp_path / "visit.jsonl", text_column="text"))) == 2
    (tmp_path / "a.jsonl").write_text(
        "\n".join(json.dumps(one | {"segments": 3, "chunks": ["x"]}) for one in PLAIN)
    )
    assert [note.row["end"] for note in sm.read_texts(tmp_path / "a.jsonl")] == [2, 4.25]


def test_an_open_end_lasts_until_the_next_caption(read):
    chunks = [{"timestamp": [a, None], "text": text} for a, _, text in SAID]
    assert read({"text": "", "chunks": chunks}).clock == ((0, 0), (15, 2.5), (16, 2.5), (30, 2.5))


def test_tokens_time_a_word_and_pieces_of_words_are_put_together(read):
    pieces = [("[_BEG_]", 0, 0), (" Takes", 0, 300), (" met", 1500, 1700), ("formin", 1700, 2000)]
    tokens = [{"text": text, "offsets": {"from": a, "to": b}} for text, a, b in pieces]
    whole = {"offsets": {"from": 0, "to": 2000}, "text": " Takes metformin", "tokens": tokens}
    for transcript in (read({"transcription": [whole]}), read({"transcription": tokens[1:]})):
        assert (transcript.text, transcript.time_at(6)) == ("Takes metformin", 1.5)


def test_times_in_an_unknown_layout_get_a_notice(tmp_path):
    (tmp_path / "a.json").write_text(
        json.dumps({"text": "Hi.", "words": [{"text": "Hi.", "start": 250, "end": 650}]})
    )
    notes = []
    (text,) = sm.read_texts(tmp_path / "a.json", on_note=notes.append)
    assert not isinstance(text, sm.Transcript) and 'the times in "words"' in notes[0]


@pytest.mark.parametrize(
    ("payloads", "text"),
    [
        (["any pain", "any pain\nnone at all", "none at all\ngood"], "any pain none at all good"),
        (["a", "a\nb", "a\nb\nc", "b\nc\nd"], "a b c d"),
        (["no", "no\nno", "no\nyes"], "no no yes"),
        (["No.", "No.", "Never."], "No. No. Never."),
        (["Yes.", "Yes.\nIt is.", "Good.", "Go on.", "Well."], "Yes. Yes. It is. Good. Go on. Well."),
        (
            [" \nit<00:00.500><c> hurts</c>", "it hurts\n ", "it hurts\na<00:02.500><c> lot</c>"],
            "it hurts a lot",
        ),
        ([" \n120", "120\n ", "120\nover 80"], "120 over 80"),
    ],
)
def test_rolling_captions_give_each_line_once_and_true_repeats_stay(read, payloads, text):
    assert read(vtt(*payloads), "vtt").text == text
    assert read(vtt(*payloads).replace("\n", "\r\n"), "vtt").text == text


def test_a_rolling_line_has_its_first_time_and_its_speaker(read):
    transcript = read(vtt("<v A>any pain", "<v A>any pain\nat night", "at night\n<v B>none"), "vtt")
    assert [transcript.time_at(offset) for offset in (0, 9, 18)] == [0, 1, 2]
    assert transcript.turns == ((0, "A"), (18, "B"))


def test_each_section_lists_its_speakers(read):
    turns = [("Doctor", "Any pain?"), ("Pat & Co", "None."), ("Doctor", "Rest."), (None, "Door shuts.")]
    segments = [
        {"start": n, "end": n + 1, "text": text, "speaker": who} for n, (who, text) in enumerate(turns)
    ]
    cues = vtt("<v.loud Doctor>Any pain?</v><v Pat &amp; Co>None.", "<v Doctor>Rest.</v>", "Door shuts.")
    for transcript in (read(segments), read(cues, "vtt")):
        answer = transcript.timed(sm.Document.from_starts(transcript.text, [(0, "a"), (16, "b"), (22, "c")]))
        assert [s.speakers for s in answer] == [("Doctor", "Pat & Co"), ("Doctor",), ()]
        assert [s.get("speakers") for s in answer.to_dict()["sections"]][1:] == [["Doctor"], None]


def test_a_change_of_speaker_is_a_candidate(read):
    short = [
        sm.Document.from_parts(
            [
                ("complaint", "She complains of a cough for three days. It is worse at night."),
                ("plan", "The plan is rest and fluids."),
            ]
        )
    ] * 5
    model = sm.SectionMarkovModel().fit(short, calibrate=False)
    said = ["she complains of a cough for three days it is worse at night", "the plan is rest and fluids"]
    named = read(vtt(f"<v A>{said[0]}", f"<v B>{said[1]}"), "vtt")
    unnamed = read(
        {
            "transcription": [
                one | {"text": text, "speaker_turn_next": True} for one, text in zip(CPP, said, strict=True)
            ]
        }
    )
    assert len(model.segment(named.text)) == 1
    assert model.segment(named).topics == model.segment(unnamed).topics == ["complaint", "plan"]


def test_only_webvtt_has_entities(read):
    text = "risks&regimen &amp; <5 mg"
    assert read(f"1\n00:00:00,000 --> 00:00:01,000\n{text}\n", "srt").text == text
    assert read(vtt(text), "vtt").text == "risks&regimen & <5 mg"


@pytest.mark.parametrize(
    "between",
    [
        "\nNOTE 00:00:01.000 - 00:00:05.000\n\n",
        "\nNOTE\n00:00:01.000 - 00:00:05.000\nwas cut\n\n",
        "\nWEBVTT\n\n",
        "\ufeffWEBVTT\nX-TIMESTAMP-MAP=LOCAL:00:00:00.000,MPEGTS:0\n\n",
        "\nWEBVTT\n\n00:00.000 --> 00:01.000\nCough.\n\n",
    ],
)
def test_comments_and_repeated_headers_are_no_speech(read, between):
    cues = "WEBVTT\n\n00:00.000 --> 00:01.000\nCough.\n", "00:01.000 --> 00:02.000\nNOTE the rash.\n"
    assert read(between.join(cues), "vtt").text == "Cough. NOTE the rash."


def test_ruby_text_is_left_out(read):
    assert read(vtt("<ruby>咳<rt>せき</rt></ruby>と<ruby>熱<rt>ねつ</ruby>"), "vtt").text == "咳と熱"


def test_two_recordings_in_one_file_are_not_shuffled_together(read):
    with pytest.raises(sm.InputError, match="times start again"):
        read(vtt("One.", "Two.") + vtt("Three.", "Four."), "vtt")


def test_an_open_start_follows_the_caption_before(read):
    chunks = [{"timestamp": [None, b], "text": text} for _, b, text in SAID]
    assert read({"text": "", "chunks": chunks}).clock == ((0, 0), (15, 2), (16, 2), (30, 4.25))


def test_only_real_tags_are_removed(read):
    assert read(vtt("<b.loud>stop</b> if a<b and c>d"), "vtt").text == "stop if a<b and c>d"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ([{**one, "mrn": 5} for one in PLAIN], "without mrn"),
        ({"chunks": [{"timestamp": [20, 29], "text": "Well."}, *CHUNKS]}, "go back from 29 s to 0 s"),
        ([*PLAIN[::-1]], ""),
    ],
)
def test_lost_fields_and_a_clock_that_starts_again_get_a_note(tmp_path, content, said):
    (tmp_path / "visit.json").write_text(json.dumps(content))
    notes = []
    assert len(list(read_texts([str(tmp_path / "visit.json")], on_note=notes.append))) == 1
    assert [said in note for note in notes] == [True] * bool(said)

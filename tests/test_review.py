"""The review's session and server, without a browser. tests/slow/test_review_page.py drives the page."""

import json
import threading
from contextlib import closing
from http.client import HTTPConnection

import pytest

import section_markov as sm
from section_markov.cli import main
from section_markov.review._server import ReviewServer
from section_markov.review._session import Session
from section_markov.review.editing import drawing

MODEL = sm.load_model("bundled")
HEADED = [f"MEDICATIONS:\nAspirin {n} mg.\n\nWARD JOBS:\nChase bloods.\n\nPLAN:\nRest." for n in (75, 300)]
BARE = "😀 She has had a cough since Monday. Her neighbour came by. It may be a cold. We shall see."
NOTES = [*HEADED, BARE, HEADED[0], " ", "ALLERGIES:\nLatex.\n\nSAFEGUARDING:\nNo concerns.\n\nPLAN:\nRest."]


def start(folder, texts=NOTES, order="doubtful"):
    notes = (sm.Document(text, id=f"note {number}") for number, text in enumerate(texts))
    session = Session(notes, MODEL, folder / "corrected.jsonl", folder / "topics.txt", [], order)
    assert session._is_ready.wait(300)
    return closing(session)


def topics_of(note):
    return [section["topic"] for section in note["sections"]]


def test_a_heading_is_declared_once_and_the_users_file_keeps_its_lines(tmp_path):
    (path := tmp_path / "topics.txt").write_text(own := "# Café\n[assessment]\n@impression\n", "utf-16")
    with start(tmp_path) as session:
        listed = session.headings()
        assert [(h["name"], h["count"]) for h in listed["headings"]] == [
            ("ward jobs", 2),
            ("safeguarding", 1),
        ]
        assert listed["headings"][0]["example"] == "Chase bloods." and "impression" not in listed["topics"]
        session.declare("ward jobs", "jobs")
        assert topics_of(session.note(0)) == topics_of(session.note(1)) == ["medications", "jobs", "plan"]
        assert path.read_text("utf-8") == own + "\n[jobs]\nward jobs\n"
        session.undo_declaring()
        assert path.read_text("utf-8") == own and len(session.headings()["headings"]) == 2
        with pytest.raises(sm.InputError, match="topic's name"):
            session.declare("ward jobs", "a]\n[b")


def test_accepted_notes_and_unfinished_pins_outlive_the_session(tmp_path):
    pins = [["topic", BARE.index("We shall"), len(BARE), "watchful_waiting"]]
    with start(tmp_path) as session:
        assert (session.progress()["read"], session.progress()["repeats"]) == (4, 2)
        assert session.next_note()["name"] == "note 2"  # the most doubtful
        assert topics_of(session.correct(2, pins))[-1] == "watchful_waiting"
        session.accept(2, [])
        session.accept(2, pins)
        joined = session.correct(1, [["no_boundary", HEADED[1].index("PLAN"), None, None]])
        assert len(joined["sections"]) == 2
    (saved,) = sm.read_documents(tmp_path / "corrected.jsonl")
    assert (saved.text, saved[-1].topic, saved[-1].text) == (BARE, "watchful_waiting", "We shall see.")
    with start(tmp_path) as session:
        assert session.next_note()["sections"] == joined["sections"]
        while note := session.next_note():
            session.accept(note["number"], note["pins"])
    assert len(sm.read_documents(tmp_path / "corrected.jsonl")) == 4
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corrected.jsonl", "topics.txt"]


def test_a_random_order_ignores_doubt_and_survives_a_restart(tmp_path):
    def names(order):
        with start(tmp_path, [f"PLAN: Rest {n} days." for n in range(9)] + [BARE], order) as session:
            while note := session.next_note():
                session.skip(note["number"])
                yield note["name"]

    assert list(names("random")) == list(names("random")) != list(names("doubtful"))
    assert list(names("random")) != sorted(names("random"))


def test_the_first_note_does_not_wait_for_the_last(tmp_path):
    def endless():
        yield from (f"PLAN: Review in {days} days." for days in range(10**9))

    with start(tmp_path, endless()) as session:
        assert session.call("next_note", []) and not session.progress()["is_read"]


def test_a_transcript_shows_its_times_and_html_no_tags(tmp_path):
    (path := tmp_path / "visit.vtt").write_text(
        "WEBVTT\n\n00:01.000 --> 00:04.000\nShe is allergic to latex.\n\n01:05.000 --> 01:09.000\nThe plan is rest.\n"
    )
    transcript = sm.read_transcript(path)
    assert [each["time"] for each in drawing(transcript, MODEL.segment(transcript))] == [
        "00:00:01",
        "00:01:05",
    ]
    page = sm.Document("<h2>Plan</h2><p>Rest &amp; <b>ice</b>. Then walk.</p><script>no()</script>")
    (section,) = drawing(page, MODEL.segment(page))
    assert "".join(text for _, _, text in section["sentences"]).split() == [
        "Plan",
        "Rest",
        "&",
        "ice.",
        "Then",
        "walk.",
    ]


@pytest.fixture
def served(tmp_path):
    with start(tmp_path) as session, ReviewServer() as server:
        server.call = session.call
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def ask(path, body=None, token=server.token, **headers):
            with closing(HTTPConnection("127.0.0.1", server.server_port)) as connection:
                connection.request("GET" if body is None else "POST", f"{path}?token={token}", body, headers)
                response = connection.getresponse()
                return response.status, response.read().decode()

        yield server, ask
        server.shutdown()


def test_only_the_page_itself_is_answered(served, tmp_path, capfd):
    server, ask = served
    own = f"127.0.0.1:{server.server_port}"
    assert server.server_address[0] == "127.0.0.1" and ask("/")[0] == 200
    assert "Aspirin" in ask("/note", "[0]", Origin=f"http://{own}")[1]
    wrong = [{"token": ""}, {"token": "%C3%A9"}, {"Origin": "http://other.test"}, {"Origin": "null"}]
    for change in [*wrong, {"Host": f"other.test:{server.server_port}"}]:
        assert ask("/", **change)[0] == ask("/accept", "[0, []]", **change)[0] == 403
    assert not (tmp_path / "corrected.jsonl").exists()
    assert ask("/close", "[]")[0] == ask("/topics.txt")[0] == 404
    for body in ("", "{", "[99, []]", "[0, [[]]]", json.dumps([0, [["topic", 0, 10**6, "plan"]]])):
        assert ask("/accept", body)[0] == 400
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("note.txt -o out.csv", "must end in .jsonl"),
        ("missing.txt -o out.jsonl", "missing.txt"),
        ("other.jsonl -o other.jsonl", "also an input"),
        ("note.txt -o other.jsonl", "line 1: this is no corrected note"),
        ("note.txt -o out.jsonl --port 99999", "cannot listen"),
    ],
)
def test_the_command_refuses_before_it_serves(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "note.txt").write_text("PLAN: Rest.")
    (tmp_path / "other.jsonl").write_text('{"text": "PLAN: Rest."}\n')
    assert main(["review", *arguments.split()]) == 1 and message in capsys.readouterr().err

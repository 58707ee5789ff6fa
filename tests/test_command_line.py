"""The four commands, as a user meets them."""

import io
import json
import re
import statistics
import subprocess
import sys
from functools import partial

import pytest

import section_markov as sm
from section_markov import cli
from section_markov.commands import arguments, segmenting
from section_markov.commands import shared as commands
from section_markov.datasets.corpora import corpus_records
from section_markov.examples import example_reports, running_report
from section_markov.io.escaping import timestamp
from section_markov.io.writing import WRITERS
from section_markov.models import methods
from section_markov.text import words

REPORT = running_report()
MAIN = "import sys; from section_markov.cli import main; code = main(); "


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    sm.write_documents(example_reports(), folder / "train.jsonl")
    sm.write_documents(example_reports(12, seed=1), folder / "test.jsonl")
    (folder / "note.txt").write_text(REPORT.text)
    sm.SectionMarkovModel().fit(example_reports()).save(folder / "m.npz")
    return folder


@pytest.fixture
def model(folder):
    return sm.load_model(folder / "m.npz")


@pytest.fixture
def run(folder, monkeypatch, capsys):
    """Run a command line in the folder, check its exit code, and return its output and its lines of notes."""
    monkeypatch.chdir(folder)

    def run(line, code=0):
        capsys.readouterr()
        returned = cli.main(line.split())
        out, err = capsys.readouterr()
        assert returned == code, err
        return out, [line for line in err.splitlines() if not line.startswith("Compiling")]

    return run


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_the_parser_offers_what_the_package_has():
    assert set(arguments.METHODS) == set(methods.METHODS) and set(arguments.BOUNDARIES) == set(words.RULES)


@pytest.mark.parametrize("method", arguments.METHODS)
def test_each_method_trains_and_evaluates(run, method):
    flag = "" if method == "discriminative" else f"--method {method}"
    out, notes = run(f"train train.jsonl --output {method}.npz {flag}")
    trained = sm.load_model(f"{method}.npz")
    assert not out and trained.method == method and notes[:-1] == trained.notes_
    measured = json.loads(run(f"evaluate test.jsonl --model {method}.npz --format json")[0])
    assert measured["wler"] == sm.evaluate(trained, example_reports(12, seed=1)).wler


def test_options_reach_the_model(run):
    flags = (
        "--theta 3 --alpha 0.5 --trigrams --positions 2 --closing 1 --min-documents 2 --boundaries clauses"
    )
    run(f"train train.jsonl -o options.npz --method paper {flags}")
    wanted = dict(theta=3, alpha=0.5, order=3, positions=2, closing=1, min_documents=2, boundaries="clauses")
    assert wanted.items() <= json.loads(run("info options.npz --format json")[0])["options"].items()
    assert "theta = 3" in run("info options.npz")[0]
    assert any(
        "chose theta" in note for note in run("train train.jsonl -o d.npz --method paper --dev test.jsonl")[1]
    )


def test_a_model_can_be_adapted(run):
    run("train train.jsonl -o first.npz --seed 3")
    sm.write_documents(
        sm.Document.from_parts([("plan", "Rest."), ("signature", "Signed today.")]), "local.jsonl"
    )
    run("train local.jsonl -o second.npz --start-from first.npz")
    first, second = sm.load_model("first.npz"), sm.load_model("second.npz")
    assert first.seed == 3 and set(second.topics_) == {*first.topics_, "signature"}


def test_headings_train_a_model_and_their_grouping_can_be_edited(run, folder):
    (folder / "reports").mkdir()
    for number, report in enumerate(example_reports(30)):
        headed = "".join(f"{s.topic.upper()}: {s.text.strip()}\n" for s in report)
        (folder / f"reports/{number}.txt").write_text(headed)
    (folder / "reports/scan.txt").write_bytes(b"\0\1\2")
    notes = run("train reports -o h.npz --method paper --write-topics topics.txt", code=1)[1]
    assert "scan.txt" in notes[0] and "without the bad input" in notes[-1]
    assert "plan" in sm.load_model("h.npz").topics_

    (folder / "reports/scan.txt").unlink()
    grouping = (folder / "topics.txt").read_text()
    (folder / "topics.txt").write_text(grouping.replace("[plan]", "[next_steps]"), encoding="utf-16")
    run("train reports -o h.npz --method paper --topics topics.txt --dev reports")
    assert {"next_steps", "plan"} & set(sm.load_model("h.npz").topics_) == {"next_steps"}
    assert "next_steps" in run("evaluate reports --model h.npz --topics topics.txt")[0]
    assert run("evaluate reports --model h.npz") == run("evaluate reports --model h.npz --topics topics.txt")

    edited = (folder / "topics.txt").read_bytes()
    assert "your edits" in run("train reports -o h.npz --write-topics topics.txt", code=1)[1][-1]
    assert (folder / "topics.txt").read_bytes() == edited

    (folder / "reports/topics.txt").write_text(grouping.replace("[plan]", "[No section]"))
    notes = run("train reports -o h.npz --method paper --topics reports/topics.txt")[1]
    assert any("(forms of 30)" in note for note in notes)
    assert set(sm.load_model("h.npz").topics_) == set(REPORT.topics) - {"plan"}


def test_known_headings_get_the_bundled_models_names(run, folder):
    (folder / "clinic").mkdir()
    for number in range(4):
        text = "HPI: A cough for days.\n\nEXAM: Looks well.\nHEENT: Red throat.\n\nBILLING: Paid by card.\n"
        text = text.replace("EXAM:", "PHYSICAL EXAM:") + "\nDR ZZYZX: Agrees.\n" * (number == 0)
        (folder / f"clinic/{number}.txt").write_text(text)
    assert "history_of_present_illness" in run("evaluate clinic")[0]
    line = "train clinic -o local.npz --start-from bundled --min-documents 2 --write-topics clinic.txt"
    assert "billing" in run(line)[1][-2]
    model, written = sm.load_model("local.npz"), (folder / "clinic.txt").read_text()
    assert not {"hpi", "physical_exam", "heent"} & set(model.topics_)
    assert (
        "billing" in model.headings_ and "allergies" in model.headings_ and "dr zzyzx" not in model.headings_
    )
    assert "[history_of_present_illness]\nhpi" in written and "allergies" not in written


def test_dev_topics_that_training_lacks_are_named(run):
    sm.write_documents(sm.Document.from_parts([("plan", "Rest."), ("billing", "Paid.")]), "odd.jsonl")
    assert "1 (billing)" in run("train train.jsonl -o odd.npz --method basic --dev odd.jsonl")[1][-2]


def test_a_corpus_is_answered_in_order_whatever_the_jobs(run, model, monkeypatch):
    monkeypatch.setattr("section_markov.models.searching.BATCH_CHARACTERS", 1000)
    expected = [answer.to_dict() for answer in model.segment_many(example_reports(), confidence=True)]
    for jobs in (1, 2):
        assert (
            records(run(f"segment train.jsonl --model m.npz --format jsonl --confidence --jobs {jobs}")[0])
            == expected
        )


def test_answers_start_before_the_input_ends(model):
    endless = iter(lambda: sm.Document(REPORT.text), None)
    assert next(segmenting.streamed(model, endless, 2, {}, commands.Reporter())) == model.segment(REPORT.text)


def test_the_bundled_model_reads_standard_input(run, monkeypatch):
    text = "1) Rest.\r\n2) Rest.  "
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    (answer,) = records(run("segment - --format jsonl")[0])
    assert answer["text"] == text == "".join(text[s["start"] : s["end"]] for s in answer["sections"])


@pytest.mark.parametrize("format", WRITERS)
def test_a_file_gets_what_standard_output_would(run, folder, format):
    (folder / "a.vtt").write_text(f"WEBVTT\n\n00:00.000 --> 00:30.000\n{REPORT.text}\n")
    out = run(f"segment a.vtt --model m.npz --format {format}")[0]
    assert run(f"segment a.vtt --model m.npz --format {format} -o out")[0] == ""
    undated = partial(re.sub, r'"date": "[^"]*"', "")  # FHIR says when it was written
    assert "complaint" in out.lower() and undated((folder / "out").read_text("utf-8-sig")) == undated(out)


def test_pins_and_n_best(run):
    answers = records(
        run("segment note.txt --model m.npz --format jsonl --n-best 3 --pin 0:5=plan --ban exam --cut 60")[0]
    )
    assert len({json.dumps(answer["sections"]) for answer in answers}) == 3
    for answer in answers:
        topics, starts = ([s[key] for s in answer["sections"]] for key in ("topic", "start"))
        assert topics[0] == "plan" and "exam" not in topics and any(58 <= start < 72 for start in starts)


def test_bad_files_in_a_batch_cost_only_themselves(run, folder):
    (folder / "empty.txt").touch()
    (folder / "mixed.jsonl").write_text('{"text": "Rest."}\n{"text": 1}\n{"text": ""}\n')
    out, errors = run("segment gone.txt note.txt empty.txt mixed.jsonl --model m.npz --format jsonl", code=1)
    assert [answer["id"] for answer in records(out)] == ["note.txt", "mixed.jsonl:1", "mixed.jsonl:3"]
    assert [error.split(": ")[1] for error in errors] == ["gone.txt", "empty.txt", "mixed.jsonl"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_text_that_the_model_refuses_costs_only_itself(run, folder, monkeypatch, jobs):
    monkeypatch.setattr("section_markov.models.options.MAX_CHARACTERS", 2000)
    monkeypatch.setattr("section_markov.models.searching.BATCH_CHARACTERS", 1000)
    (folder / "long.txt").write_text("word " * 1000)
    out, errors = run(
        f"segment test.jsonl long.txt test.jsonl --model m.npz --format jsonl --jobs {jobs}", code=1
    )
    assert [answer["id"] for answer in records(out)] == [one.id for one in example_reports(12, seed=1)] * 2
    assert len(errors) == 1 and errors[0].count("long.txt") == 1


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("", 2, "COMMAND"),
        ("segment note.txt --jobs 0", 2, "from 1 upwards"),
        ("segment note.txt --pin plan", 2, "START:END=TOPIC"),
        ("segment note.txt --method cohesion --model m.npz", 2, "needs no model"),
        ("segment note.txt --sections 2", 2, "--method cohesion"),
        ("segment note.txt --n-best 2 --max-words 9", 2, "--n-best"),
        ("segment test.jsonl --model m.npz --min-words 50 --max-words 9", 1, "words"),
        ("segment note.txt --model gone.npz", 1, "gone.npz"),
        ("segment note.txt --model note.txt", 1, "note.txt"),
        ("segment test.jsonl --model m.npz --ban astrology", 1, "astrology"),
        ("segment note.txt --model m.npz --pin 0:5=plan --pin 0:5=exam", 1, "note.txt: "),
        ("segment note.txt --model m.npz --format vtt", 1, "need times"),
        ("segment note.txt -o note.txt", 1, "also an input"),
        ("segment note.txt -o answers.xlsx", 1, "add --format"),
        ("segment note.txt --encoding klingon", 1, "klingon"),
        ("train train.jsonl -o nowhere/m.npz", 1, "no such folder"),
        ("train train.jsonl -o x.npz --method tagger --trigrams", 1, "--trigrams"),
        ("train train.jsonl -o x.npz --method paper --alpha 7", 1, "alpha"),
        ("train train.jsonl -o x.npz --dev gone.jsonl", 1, "gone.jsonl"),
        ("train train.jsonl -o x.npz --min-documents 1000", 1, "no word occurs in 1000"),
        ("segment note.txt --n-best 2 --format vtt", 1, "leave out --n-best"),
        ("train note.txt -o x.npz", 1, "note.txt: "),
        ("evaluate gone.jsonl", 1, "gone.jsonl"),
        ("info train.jsonl", 1, "train.jsonl"),
    ],
)
def test_a_fault_gets_one_line_and_an_exit_code(run, folder, line, code, cause):
    out, (error,) = run(line, code)
    assert not out and error.startswith("section-markov: ") and cause in error
    assert not (folder / "x.npz").exists() and (folder / "note.txt").read_text() == REPORT.text


@pytest.mark.parametrize(
    ("line", "stream"),
    [
        ("segment - -o kept/in.jsonl", "stdin"),
        ("segment kept/in.jsonl", "stdout"),
        ("segment kept -o link.jsonl", None),
        ("segment kept/*.jsonl -o ./kept/../kept/in.jsonl", None),
        ("segment note.txt --topics kept/in.jsonl -o kept/in.jsonl", None),
        ("segment note.txt --model kept/in.jsonl -o kept/in.jsonl", None),
        ("train - -o kept/in.jsonl", "stdin"),
        ("train train.jsonl --topics kept/in.jsonl -o kept/in.jsonl", None),
        ("train train.jsonl --dev kept -o kept/in.jsonl", None),
        ("train train.jsonl --dev kept -o x.npz --write-topics kept/in.jsonl", None),
    ],
)
def test_an_output_that_is_an_input_is_refused(run, tmp_path, monkeypatch, line, stream):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept").mkdir()
    sm.write_documents(REPORT, kept := tmp_path / "kept/in.jsonl")
    (tmp_path / "link.jsonl").symlink_to(kept)
    before = kept.read_bytes()
    with open(kept, "a" if stream == "stdout" else "r") as file, monkeypatch.context() as patch:
        if stream:
            patch.setattr(sys, stream, file)
        (error,) = run(line, code=1)[1]
    assert "also an input" in error and kept.read_bytes() == before


@pytest.mark.parametrize("flags", ["one.vtt one.vtt", "note.txt", "one.vtt --pin 0:5=plan --pin 0:5=exam"])
def test_a_refused_run_keeps_the_old_output(run, folder, flags):
    (folder / "one.vtt").write_text("WEBVTT\n\n00:00.000 --> 00:01.000\nRest.\n")
    (folder / "old.vtt").write_text("old")
    run(f"segment {flags} --model m.npz -o old.vtt", code=1)
    assert (folder / "old.vtt").read_text() == "old" and not list(folder.glob(".*"))


def test_an_unwritable_output_fails_before_anything_is_read(run, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("pathlib.Path.touch", refuse)
    (error,) = run("train gone.jsonl -o x.npz", code=1)[1]
    assert "x.npz: cannot write in its folder" in error


def test_headings_are_trusted_weighed_or_alone_as_asked(run, folder):
    (folder / "jobs.txt").write_text(f"{REPORT.text}\nWARD JOBS: Chase bloods.\n")
    (folder / "site.txt").write_text("[jobs]\nward jobs\n", "utf-16")

    def sections(flags):
        return records(run(f"segment jobs.txt --model m.npz --topics site.txt --format jsonl {flags}")[0])[0][
            "sections"
        ]

    assert [s["topic"] for s in sections("")] == [*REPORT.topics, "jobs"]
    assert sections("--n-best 2")[-1]["heading"] == [len(REPORT.text) + 1, len(REPORT.text) + 11]
    assert len(sections("--headings only")) == 2
    assert "jobs" not in [s["topic"] for s in sections("--headings weigh")]
    page = run("segment jobs.txt --model m.npz --topics site.txt --format markdown")[0]
    assert (
        page.endswith("## WARD JOBS\n\nChase bloods.\n") and page.lower().count("jobs") == 2
    )  # and the file's name


def test_foreign_texts_get_one_warning_that_names_the_model(run, folder, monkeypatch):
    foreign = sm.Document("The compiler caches each module until its source file changes. " * 12, id="design")
    assert not run("segment test.jsonl --model m.npz")[1]
    for at_first in (1000, 4):
        monkeypatch.setattr(segmenting, "_WARN_AFTER", at_first)
        sm.write_documents([*example_reports(5), *[foreign] * 40], folder / "foreign.jsonl")
        out, (warning,) = run("segment foreign.jsonl --model m.npz --format jsonl")
        assert len(records(out)) == 45 and "design" in warning and "m.npz" in warning


def test_cohesion_needs_no_model_and_gives_chapters(run, folder):
    talk = "Boil the pasta in salted water. " * 8 + "The comet orbits a distant star. " * 8
    (folder / "talk.json").write_text(json.dumps([{"start": 0, "end": len(talk.strip()), "text": talk}]))
    out, notes = run("segment talk.json --method cohesion --sections 2 --format vtt")
    assert out.count("-->") == 2 and f"--> {timestamp(talk.index('The comet'))}" in out and not notes


def test_sizes_reach_the_model(run, model):
    for flag, size in (("max", 12), ("min", 30)):
        (answer,) = records(run(f"segment note.txt --model m.npz --format jsonl --{flag}-words {size}")[0])
        assert (
            answer["sections"] == model.segment(REPORT.text, **{f"{flag}_words": size}).to_dict()["sections"]
        )
        assert len(answer["sections"]) != len(model.segment(REPORT.text))


def test_level_chooses_the_headings_that_give_topics(run, folder):
    (folder / "levels").mkdir()
    for number in range(4):
        text = "## Before\n\n### Cough\n\nIt is dry.\n\n## After\n\n### Rest\n\nStay in bed.\n"
        (folder / f"levels/{number}.md").write_text(text)
    for level, topics in ((2, {"before", "after"}), (3, {"cough", "rest"})):
        run(f"train levels -o levels.npz --method basic --level {level}")
        assert topics <= set(sm.load_model("levels.npz").topics_)
        assert topics <= {topic for one in sm.read_documents("levels", level=level) for topic in one.topics}


def test_evaluate_shows_the_rates_and_each_topic(run, model):
    out = run("evaluate test.jsonl --model m.npz --boundaries words")[0]
    metrics = sm.evaluate(model, example_reports(12, seed=1), boundaries="words")
    rows = {line.split()[0]: line.split()[1:] for line in out.splitlines() if line}
    assert rows["TLER"][0] == f"{metrics.tler:.2f}%"
    assert all(rows[topic][2] == f"{score.f1:.1f}" for topic, score in metrics.per_topic.items())


def test_names_from_a_model_or_a_file_cannot_drive_the_terminal(run):
    sm.write_documents(
        [sm.Document.from_parts([("\x1b[2J", "Rest."), ("b", "Tea.")], "\x1b[2J")] * 2, "odd.jsonl"
    )
    lines = ["train odd.jsonl -o odd.npz --method basic", "info odd.npz", "segment odd.jsonl --model odd.npz"]
    for line in [*lines, "evaluate odd.jsonl --model odd.npz", "evaluate odd.jsonl --model m.npz"]:
        out, notes = run(line)
        assert "\x1b" not in out + "".join(notes)


@pytest.mark.parametrize("line", [["--help"], ["train", "--help"], ["segment"], ["segment", "gone.txt"]])
def test_help_and_mistakes_load_neither_numpy_nor_numba(folder, line):
    check = MAIN + "print({'numpy', 'numba'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", check, *line], capture_output=True, text=True, cwd=folder)
    assert done.stdout.endswith("set()\n")


def test_a_closed_pipe_ends_quietly(folder):
    line = [
        sys.executable,
        "-c",
        MAIN + "sys.exit(code)",
        "segment",
        *["train.jsonl"] * 20,
        "--model",
        "m.npz",
    ]
    with subprocess.Popen(
        line, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout.readline()
        process.stdout.close()
        said = [line for line in process.stderr if not line.startswith("Compiling")]
    assert (process.returncode, said) == (0, [])


def as_subtitles(segments, header, point):
    times = [
        " --> ".join(timestamp(s[key]).replace(".", point) for key in ("start", "end")) for s in segments
    ]
    return header + "".join(f"{n + 1}\n{times[n]}\n{s['text'].strip()}\n\n" for n, s in enumerate(segments))


def letters_before(text, offset):
    """Spaces are not counted, since a subtitle file adds one where Whisper cut a word between two segments."""
    return len("".join(text[:offset].split()))


@pytest.mark.corpora
def test_three_transcript_formats_agree_and_sections_start_on_time(run, folder):
    references = corpus_records("mtsamples-asr", "test")
    formats = {
        "json": lambda segments: json.dumps(
            {"text": "".join(s["text"] for s in segments), "segments": segments}
        ),
        "srt": lambda segments: as_subtitles(segments, "", ","),
        "vtt": lambda segments: as_subtitles(segments, "WEBVTT\n\n", "."),
    }
    answers = {}
    for suffix, write in formats.items():
        (folder / suffix).mkdir()
        for number, reference in enumerate(references):
            (folder / suffix / f"{number:03}.{suffix}").write_text(write(reference["segments"]), "utf-8")
        answers[suffix] = [
            (a["text"], a["sections"]) for a in records(run(f"segment {suffix} --format jsonl")[0])
        ]
    assert answers["json"] == answers["srt"] == answers["vtt"]

    errors = []  # of the sections found with the right topic at the right word, leaving out each report's first
    for reference, (text, sections) in zip(references, answers["json"], strict=True):
        found = {(letters_before(text, s["start"]), s["topic"]): s["start_time"] for s in sections}
        for section in reference["sections"][1:]:
            if (key := (letters_before(reference["text"], section["start"]), section["topic"])) in found:
                errors.append(abs(found[key] - section["spoken_at"]))
    print(f"{len(errors)} sections, median error {statistics.median(errors):.2f} s")
    assert len(errors) > 100 and statistics.median(errors) <= 0.5

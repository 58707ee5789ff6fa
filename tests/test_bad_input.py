"""One bad row or file costs that one alone, and a run that stops leaves the earlier output as it was."""

import json
import signal
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest

import section_markov as sm
from section_markov.cli import main


def read(path, **options):
    notes, errors = [], []
    documents = list(sm.read_texts(path, on_note=notes.append, on_error=errors.append, **options))
    return documents, notes, list(map(str, errors))


RECORD, ROW = '{{"id": {}, "text": "Rest."}}', "{},Rest."
REFERENCE = '{{"resourceType": "DocumentReference", "id": "{}", "content": [{{"attachment": {{"data": "UmVzdC4="}}}}]}}'
MESSAGE = "MSH|^~\\&|||||||ORU^R01|{}\rOBX|1|TX|R||Rest."


@pytest.mark.parametrize("at", [0, 500, 999])
@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("a.jsonl", RECORD, "\0" * 50_000),
        ("a.jsonl", RECORD, '{"id": 3,'),
        ("a.jsonl", RECORD, json.dumps({"text": "{\\rtf1 Rest."})),
        ("a.csv", ROW, "\0" * 50_000),
        ("a.csv", ROW, "x,{\\rtf1 Rest."),
        ("a.ndjson", REFERENCE, REFERENCE.format("x").replace("UmV", "***")),
        ("a.ndjson", REFERENCE, '{"resourceType": "DocumentReference", "content": 3}'),
        ("a.hl7", MESSAGE, "MSH|broken"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_one_bad_row_in_a_thousand(tmp_path, name, good, bad, at):
    rows = [bad if number == at else good.format(number) for number in range(1000)]
    (tmp_path / name).write_text("\n".join(["id,text", *rows] if name == "a.csv" else rows))
    documents, _, errors = read(tmp_path / name)
    assert [one.id for one in documents] == [str(number) for number in range(1000) if number != at]
    assert len(errors) == 1 and any(place in errors[0] for place in (": line ", ": id x"))


def test_a_record_past_the_limit_costs_only_itself(tmp_path):
    rows = [RECORD.format(1), json.dumps({"text": "a" * 53_000_000}), RECORD.format(3)]
    (tmp_path / "a.jsonl").write_text("\n".join(rows))
    documents, _, (error,) = read(tmp_path / "a.jsonl")
    assert [one.id for one in documents] == ["1", "3"] and "line 2: this is longer than the limit" in error


def test_one_bad_file_in_a_thousand(tmp_path):
    for number in range(1000):
        (tmp_path / f"{number}.rtf").write_text("{\\rtf1 Rest." if number == 500 else "{\\rtf1 Rest.}")
    documents, _, (error,) = read(tmp_path)
    assert len(documents) == 999 and "500.rtf" in error


def test_one_impossible_timestamp_in_parquet(tmp_path):
    times = pa.array([2**60 if number == 300 else 0 for number in range(1000)], pa.timestamp("us"))
    pq.write_table(pa.table({"text": ["Rest."] * 1000, "seen": times}), tmp_path / "a.parquet")
    documents, _, (error,) = read(tmp_path / "a.parquet")
    assert len(documents) == 999 and "row 301: the column seen" in error


def test_ids_that_pandas_keeps_in_the_metadata(tmp_path):
    frame = pd.DataFrame({"text": ["a", "b", "c"]}, index=pd.RangeIndex(1001, 1004, name="note_id"))
    frame.to_parquet(tmp_path / "a.parquet")
    assert [(one.id, one.row) for one in read(tmp_path)[0]] == [(str(n), {"note_id": n}) for n in frame.index]


def test_a_spark_folder_is_read_as_pyarrow_reads_it(tmp_path):
    for folder in ("ward=a", "ward=__HIVE_DEFAULT_PARTITION__", "_temporary/0/ward=a", "_other"):
        (tmp_path / folder).mkdir(parents=True)
        pq.write_table(pa.table({"text": [folder]}), tmp_path / folder / "part-0.parquet")
    (tmp_path / "_committed_1").write_text('{"added": []}')
    documents, notes, errors = read(tmp_path)
    expected = pyarrow.dataset.dataset(tmp_path, partitioning="hive").to_table().to_pylist()
    assert [{"text": one.text, **one.row} for one in documents] == expected and not notes + errors


def test_a_lone_surrogate_to_parquet_gets_a_notice(tmp_path):
    note = sm.Document.from_parts([("plan", "Rest \ud83d.")], "n1")
    note.row = {"by\udc00": ["\udc00"], "ward": {"name": "\udc00"}}
    with pytest.warns(UserWarning, match="n1: .*surrogate"):
        sm.write_documents(note, tmp_path / "a.parquet")
    assert pq.read_table(tmp_path / "a.parquet")["text"].to_pylist() == ["Rest \ufffd."]


def test_a_stray_byte_is_named(tmp_path):
    (path := tmp_path / "a.csv").write_bytes("id,text\n1,38°\n".encode() + b"2,caf\xe9\n")
    assert "Windows-1252" in read(path)[1][0]
    assert "in line 3" in read(path, encoding="utf-8")[2][0]


def test_a_file_that_stops_halfway_leaves_the_old_output(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("section_markov.io.text_files.BLOCK", 1000)
    rows = "".join(f"{number},Fever of 38°.\n" for number in range(200))
    (tmp_path / "a.csv").write_bytes(f"id,text\n{rows}".encode() + b"x,caf\xe9\n")
    (output := tmp_path / "out.jsonl").write_text("old")
    assert main(["segment", str(tmp_path / "a.csv"), "--output", str(output)]) == 1
    assert output.read_text() == "old" and "in line 202" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_leaves_no_partial_file(tmp_path):
    (output := tmp_path / "out.jsonl").write_text("old")
    program = (
        "import signal, sys, section_markov as sm\n"
        "def notes():\n yield sm.Document('Rest.'); signal.raise_signal(signal.SIGTERM)\n"
        "sm.write_documents(notes(), sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", program, output]).returncode == -signal.SIGTERM
    assert list(tmp_path.iterdir()) == [output] and output.read_text() == "old"

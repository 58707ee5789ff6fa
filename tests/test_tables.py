"""Tables of notes: nothing is lost between the row and the answer. All the notes are made up."""

import csv
import datetime
import decimal
import gzip
import io
import json
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import section_markov as sm
from section_markov import cli
from section_markov.io.frames import segment_frame
from section_markov.io.tables import read_table

SHORT = [
    sm.Document.from_parts(
        [
            ("complaint", "She complains of a cough for three days. It is worse at night."),
            ("plan", "The plan is rest and fluids."),
        ]
    )
] * 5
NOTE = "  She complains of a cough for three days. It is worse at night.\r\nThe plan is rest and fluids. "


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "m.npz"
    sm.SectionMarkovModel().fit(SHORT, calibrate=False).save(path)
    return path


@pytest.fixture
def segment(model_file, tmp_path, monkeypatch, capsys):
    """Save a table, segment it, and return the records and the lines on standard error."""
    monkeypatch.chdir(tmp_path)

    def segment(content, flags="--format jsonl", name="notes.csv", code=0):
        if isinstance(content, pa.Table):
            pq.write_table(content, tmp_path / name)
        elif content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        returned = cli.main(["segment", name, "--model", str(model_file), *flags.split()])
        out, err = capsys.readouterr()
        assert returned == code, err
        return list(map(json.loads, out.splitlines())), [x for x in err.splitlines() if "Compiling" not in x]

    return segment


def texts(records):
    return [(record["id"], record["text"]) for record in records]


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("header", "other"),
    [
        ("id,document,text", "document"),
        ("note_id,person_id,note_text", "person_id"),
        ("ROW_ID,CATEGORY,TEXT", "CATEGORY"),
        ("id,note,text", "note"),
        ("id,category,body", "category"),
        ('Note ID,"Ward, bed",Note Text', "Ward, bed"),
    ],
)
def test_the_usual_columns_are_found_and_the_others_pass_through(segment, header, other):
    records, notes = segment(f"{header}\n1,Discharge summary,Cough.\n2,Discharge summary,Rest.\n")
    assert texts(records) == [("1", "Cough."), ("2", "Rest.")] and not notes
    assert [record[other] for record in records] == ["Discharge summary"] * 2


def test_columns_can_be_named_and_ours_hide_none_of_theirs(segment):
    table = "id;Fall;text;Befund;start\n1;A7;short;Cough.;9\n"
    flags = "--text-column Befund --id-column fall"
    (record,), _ = segment(table, f"{flags} --format jsonl")
    assert texts([record]) == [("A7", "Cough.")] and (record["input_id"], record["input_text"]) == (
        "1",
        "short",
    )
    segment(table, f"{flags} -o out.csv")
    assert [(row["start"], row["input_start"]) for row in rows_of("out.csv")] == [("0", "9")]


@pytest.mark.parametrize("flag", ["--text-column", "--id-column"])
@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "key,text\n1,Rest.\n"), ("a.jsonl", '{"key": 1, "text": "Rest."}')]
)
def test_a_column_that_is_not_there_is_named_with_those_that_are(segment, flag, name, content):
    _, (error,) = segment(content, f"{flag} nope", name, code=1)
    assert "'nope'" in error and "key, text" in error


def test_rows_that_share_an_id_join_with_a_notice_unless_the_text_is_named(segment):
    table = "id,ward,day,text\n1,A,Mon,Cough.\n1,A,Tue, Rest.\n2,B,Mon,Tea.\n2,B,Mon,Bed.\n"
    records, (notice,) = segment(table)
    assert texts(records) == [("1", "Cough.\nRest."), ("2", "Tea.\nBed.")] and "--text-column" in notice
    assert records[0]["ward"] == "A" and "day" not in records[0]
    records, notes = segment(table, "--format jsonl --text-column text")
    assert [record["day"] for record in records] == ["Mon", "Tue", "Mon", "Mon"] and not notes


def test_a_table_of_sentences_is_still_joined_by_its_document(segment):
    records, _ = segment("id,document,text,topic\n1,r1,Cough.,a\n2,,Rest.,b\n3,r2,Tea.,a\n")
    assert texts(records) == [("r1", "Cough.\nRest."), ("r2", "Tea.")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text\n1,Rest.\n2,\n"),
        ("a.csv", 'text\nRest.\n""\n\n'),
        ("a.jsonl", '{"text": "Rest."}\n{"text": null}\n'),
        ("a.parquet", pa.table({"text": ["Rest.", None]})),
    ],
)
def test_an_empty_note_has_a_result_in_every_table_format(segment, name, content):
    assert [len(record["sections"]) for record in segment(content, name=name)[0]] == [1, 0]
    segment(content, "-o out.csv", name), segment(content, "-o out.parquet", name)
    assert [bool(row["topic"]) for row in rows_of("out.csv")] == [True, False]
    assert pq.read_table("out.parquet")["start"].to_pylist() == [0, None]


@given(st.lists(st.text(" \t\r\n\"',;=-aé", max_size=8), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_a_cell_is_read_exactly_as_stored(cells, separator):
    out = io.StringIO(newline="")
    csv.writer(out, delimiter=separator).writerows(
        [("id", "text", "x"), *((n, c, c) for n, c in enumerate(cells))]
    )
    notes = list(read_table(iter(io.StringIO(out.getvalue(), newline="")), "t", labels=False))
    assert [note.text for note in notes] == [note.row["x"] for note in notes] == cells


def test_offsets_index_the_cell(segment):
    segment(f'id,text\n1,"{NOTE}"\n', "-o out.parquet")
    rows = pq.read_table("out.parquet").to_pylist()
    assert [NOTE[row["start"] : row["end"]] for row in rows] == [row["text"] for row in rows]
    assert len(rows) == 2 and "".join(row["text"] for row in rows) == NOTE


@pytest.mark.parametrize(
    "bad", ["2,Rest, tea.,x", "2,Rest, tea.,", '2,"Rest,x', '2,"Rest" now,x', "2", '2,"Re\n']
)
@pytest.mark.parametrize("last", ["Tea.", '"Tea."'])
def test_a_bad_row_costs_that_row_alone(segment, bad, last):
    records, (error,) = segment(f"id,text,ward\n1,Cough.,x\n{bad}\n3,Bed.,x\n4,{last},x\n", code=1)
    assert (
        texts(records) == [("1", "Cough."), ("3", "Bed."), ("4", "Tea.")] and "notes.csv: line 3: " in error
    )


def test_fields_of_json_lines_pass_through_as_written(segment):
    fields = {"Person": {"ID": 4, "Tags": ["a"]}, "label": "urgent", "score": None}
    (record,), _ = segment(json.dumps({"note_id": 7, "Note_Text": NOTE, **fields}), name="a.jsonl")
    assert record.pop("sections") and record == {"id": "7", "note_id": 7, **fields, "text": NOTE}
    segment(None, "-o out.jsonl", "a.jsonl")
    assert sm.read_documents("out.jsonl")[0].topics == ["complaint", "plan"]


def test_csv_keeps_the_released_columns_in_front_and_passed_cells_stay_text(segment):
    segment("id,text,change,cmd\n1,Rest.,-0.5,=A1\n", "-o out.csv")
    (row,) = rows_of("out.csv")
    assert " ".join(row).startswith(
        "document topic start end start_time end_time confidence text heading code speakers"
    )
    assert (row["change"], row["cmd"]) == ("-0.5", "'=A1")


def test_a_field_that_comes_late_is_kept_or_warned_of(segment):
    lines = [{"text": "", "n": 1, "v": 1}] * 2100 + [{"text": "", "n": 1.5, "v": "x", "late": {}}]
    table = "\n".join(map(json.dumps, lines))
    assert not segment(table, "-o out.parquet", "a.jsonl")[1]
    written = pq.read_table("out.parquet", columns=["n", "v", "late"]).to_pylist()
    assert (written[0], written[-1]) == (
        {"n": 1.0, "v": "1", "late": None},
        {"n": 1.5, "v": "x", "late": "{}"},
    )
    (warning,) = segment(table, "-o out.csv", "a.jsonl")[1]
    assert "lacks late" in warning


TYPED = pa.table(
    {
        "note_id": pa.array([7, 8], pa.int32()),
        "note_text": pa.array([NOTE, "Rest."], pa.large_string()),
        "seen": pa.array([datetime.datetime(2024, 3, 1, 9, 30), None], pa.timestamp("ms", "UTC")),
        "cost": [decimal.Decimal("1.50"), None],
        "score": [float("nan"), 0.5],
        "never": pa.array([None, None], pa.date32()),
        "ward": pa.array(["A", "B"]).dictionary_encode(),
        "tags": [{"a": [b"\0"]}, None],
    }
)


def test_parquet_columns_keep_their_types(segment):
    segment(TYPED, "-o out.parquet --confidence", "notes.parquet")
    written, names = (
        pq.read_table("out.parquet"),
        [name for name in TYPED.column_names if name != "note_text"],
    )
    assert written.select(names).schema == pq.read_table("notes.parquet", columns=names).schema
    assert written["note_id"].to_pylist() == [7, 7, 8] and written["seen"][0] == TYPED["seen"][0]
    assert sm.read_documents("out.parquet")[0].topics == ["complaint", "plan"]
    record = segment(None, name="notes.parquet")[0][0]
    assert (record["seen"], record["cost"], record["score"]) == ("2024-03-01T09:30:00+00:00", "1.50", None)


def test_a_partitioned_folder_is_read_with_its_partitions(segment, tmp_path):
    pq.write_to_dataset(pa.table({"text": ["Cough.", "Rest."], "year": [2023, 2024]}), "lake", ["year"])
    (tmp_path / "lake/_SUCCESS").touch()
    assert [record["year"] for record in segment(None, name="lake")[0]] == ["2023", "2024"]


def test_parquet_is_known_by_its_bytes_and_its_faults_are_named(segment, tmp_path, monkeypatch):
    assert len(segment(TYPED, name="000000_0")[0]) == 2
    whole = (tmp_path / "000000_0").read_bytes()
    assert "not a Parquet file" in segment(whole[:-30], name="a.parquet", code=1)[1][0]
    assert (
        "row 1: the column text holds 3" in segment(pa.table({"text": [3]}), name="a.parquet", code=1)[1][0]
    )
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert "section-markov[parquet]" in segment(whole, name="a.parquet", code=1)[1][0]


@pytest.mark.parametrize(
    ("name", "top", "row"),
    [
        ("a.txt.gz", "", "\n"),
        ("a.jsonl.gz", '{"text": 1}\n', " \r\n"),
        ("a.csv.gz", "id,text\n", ",\n"),
        ("a.csv.gz", "id,text,topic\n", "1,Rest.,plan\n"),
        ("a.csv.gz", 'id,text,topic\n1,"', "Rest.\n"),
        ("a.txt.gz", "###1\n", "plan\tRest.\n"),
    ],
)
def test_endless_rows_are_refused_at_a_limit(tmp_path, monkeypatch, name, top, row):
    for limit in ("_notices.MAX_ROWS", "text_files._MOST_BLANK", "text_files.BLOCK"):
        monkeypatch.setattr(f"section_markov.io.{limit}", 1000)
    (path := tmp_path / name).write_bytes(
        gzip.compress((top + row * 100_000).encode())[:-8]
    )  # its end is never met
    errors = []
    assert not list(sm.read_texts(path, on_error=errors.append))
    assert str(errors[-1]).startswith(f"{path}: ") and "limit of 1,000" in str(errors[-1])
    if "topic" in top:
        with pytest.raises(sm.InputError, match="limit of 1,000"):
            sm.read_documents(path)


def test_a_frame_of_notes_gives_a_frame_of_sections(model_file):
    notes = pd.DataFrame(
        {"note_id": [1, 1, 2], "TEXT": [NOTE, None, "Rest."], "start": pd.to_datetime(["2024-01-01"] * 3)},
        index=["a", "b", "b"],
    )
    before, sections = notes.copy(), segment_frame(notes, model_file, confidence=True)
    assert list(sections.index) == ["a", "a", "b", "b"] and list(sections["note_id"]) == [1, 1, 1, 2]
    assert [NOTE[a:b] for a, b in sections[["start", "end"]].values[:2]] == list(sections["text"][:2])
    assert (
        list(sections["topic"].isna()) == list(sections["confidence"].isna()) == [False, False, True, False]
    )
    assert sections["input_start"].dtype == notes["start"].dtype and notes.equals(before)
    assert segment_frame(notes[:0], model_file).dtypes.equals(sections.dtypes)
    with pytest.raises(sm.InputError, match="row a: the column note_id holds 1"):
        segment_frame(notes, model_file, text_column="note_id")


def test_a_cell_padded_with_nuls_does_not_make_the_table_binary(segment):
    assert texts(segment("id,text\n1,Cough for days.\0\n2,Rest.\n")[0]) == [
        ("1", "Cough for days.\0"),
        ("2", "Rest."),
    ]
    assert "binary" in segment("id,text\n1,Rest.\n".encode("utf-16-le"), code=1)[1][0]


def test_a_users_own_field_called_sections_is_kept(tmp_path):
    (tmp_path / "notes.jsonl").write_text('{"text": "Rest.", "sections": ["cardiology"]}')
    (note,) = sm.read_texts(tmp_path / "notes.jsonl")
    assert note.row == {"input_sections": ["cardiology"]}

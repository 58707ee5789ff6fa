"""The table with a row for each note, and the mark on each note that draws a warning."""

import csv
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import section_markov as sm
from section_markov.cli import main

NOTES = ["PLAN: Rest.\nALLERGIES: Latex.\nPLAN: =Review.", "", "MEDICATIONS:\n- Aspirin\n\nALLERGIES: None."]
FOREIGN = "The striker volleyed a glorious winner, and jubilant supporters invaded the stadium's pitch. " * 8


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_csv_parquet_and_frame_hold_the_same_table(tmp_path):
    ids = pa.array([7, 8, 9], pa.int32())
    table = pa.table({"note_id": ids, "Plan": ["gold", None, "basic"], "text": NOTES})
    pq.write_table(table, source := tmp_path / "notes.parquet")
    for name in ("wide.csv", "wide.parquet"):
        assert main(["segment", str(source), "--format", "wide", "-o", str(tmp_path / name)]) == 0
    written, frame = pq.read_table(tmp_path / "wide.parquet"), sm.segment_frame(table.to_pandas(), wide=True)
    expected = {
        "note_id": [7, 8, 9],
        "Plan": ["gold", None, "basic"],
        "section_plan": ["Rest.\n\n=Review.", None, None],
        "allergies": ["Latex.", None, "None."],
        "medications": [None, None, "- Aspirin"],
    }
    assert written.to_pydict() == {"document": ["7", "8", "9"], **expected}
    assert written["note_id"].type == pa.int32() and pa.Table.from_pandas(frame).to_pydict() == expected
    first, empty, last = rows_of(tmp_path / "wide.csv")
    assert list(first) == written.column_names and first["section_plan"] == "Rest.\n\n=Review."
    assert empty["allergies"] == "" and last["medications"] == "'- Aspirin"  # or Excel would compute it


def test_a_frame_keeps_its_index_even_if_it_repeats():
    frame = sm.segment_frame(pd.DataFrame({"text": NOTES}, index=[5, 5, 2]), wide=True)
    assert list(frame.index) == [5, 5, 2] and frame["allergies"].iloc[2] == "None."


def test_columns_that_only_some_notes_have_stay_in_line(tmp_path):
    notes = [sm.Document(NOTES[0], id="a", row={"x": 1}), sm.Document(NOTES[2], id="b", row={"y": 2, "x": 3})]
    sm.write_documents(sm.load_model("bundled").segment_many(notes), tmp_path / "wide.csv", "wide")
    assert [(row["x"], row["y"]) for row in rows_of(tmp_path / "wide.csv")] == [("1", ""), ("3", "2")]
    assert notes[1].row == {"y": 2, "x": 3}


@pytest.mark.parametrize(
    "text",
    [
        "<h2>Allergies</h2><p>Latex &amp; nuts.</p><h2>Plan</h2><p>Rest.</p>",
        "## Allergies\n\nLatex & nuts.\n\n## Plan\n\nRest.",
        "**Allergies:** Latex & nuts.\n\n**Plan:** Rest.",
        "Allergies\n---------\nLatex & nuts.\n\nPlan\n----\nRest.",
    ],
)
def test_a_cell_holds_no_part_of_its_heading(text):
    frame = sm.segment_frame(pd.DataFrame({"text": [text]}), wide=True)
    assert frame.to_dict("records") == [{"allergies": "Latex & nuts.", "plan": "Rest."}]


def segment(tmp_path, texts, format):
    source, output = tmp_path / "notes.jsonl", tmp_path / "out"
    source.write_text("".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts)))
    assert main(["segment", str(source), "--format", format, "-o", str(output)]) == 0
    return output


@pytest.mark.parametrize("format", ["text", "markdown", "html", "jsonl", "wide", "fhir", "label-studio"])
def test_each_note_that_draws_a_warning_is_marked(tmp_path, format):
    output = segment(tmp_path, [NOTES[0], FOREIGN, NOTES[2], FOREIGN], format)
    assert output.read_text(encoding="utf-8").count("typical words") == 2


def test_a_long_csv_has_room_for_a_late_warning(tmp_path):
    rows = rows_of(segment(tmp_path, [""] * 2100 + [FOREIGN], "csv"))
    assert {row["document"] for row in rows if row["model_warning"]} == {"2100"}
    assert "model_warning" not in rows_of(segment(tmp_path, NOTES, "csv"))[0]


def test_the_cells_of_a_dictation_have_marks_for_its_commands():
    notes = pd.DataFrame({"text": ["impression colon flu period plan colon rest comma fluids period"]})
    frame = sm.segment_frame(notes, wide=True, spoken=True)
    assert frame.to_dict("records") == [{"impression": "Flu.", "plan": "Rest, fluids."}]


def test_reports_mark_each_note_that_draws_a_warning(tmp_path, capsys):
    pd.DataFrame({"text": [FOREIGN, NOTES[0], FOREIGN]}).to_csv(source := tmp_path / "notes.csv", index=False)
    assert main(["segment", str(source), "--format", "report"]) == 0
    reports = capsys.readouterr().out.split("\n---\n")
    assert ["Warning: unlike" in report for report in reports] == [True, False, True]


def test_a_wide_frame_marks_each_note_that_draws_a_warning():
    frame = sm.segment_frame(pd.DataFrame({"text": [FOREIGN, NOTES[0], FOREIGN]}), wide=True)
    assert frame["model_warning"].notna().tolist() == [True, False, True]

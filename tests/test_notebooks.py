"""Every notebook runs in a real kernel, its assertions hold, and its stored outputs are current."""

import os
import re

import pytest
from notebooks import NOTEBOOKS, ROOT, needs_torch, read, run

NUMBER = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?)")


def shown(cell):
    """What a cell shows. Pixels depend on the machine's fonts, so of a figure we keep only that it is there."""
    for output in cell.get("outputs", ()):
        data = output.get("data", {})
        if "image/png" in data:
            yield "<figure>"
        elif output.get("name") != "stderr":
            yield (
                output.get("text") or data.get("text/html") or data.get("text/markdown") or data["text/plain"]
            )


def agree(stored, new):
    """Equal but for spacing and the last digits of decimals, which differ between processors."""
    stored, new = (NUMBER.split(re.sub(r"\s+", " ", text)) for text in (stored, new))
    return stored[::2] == new[::2] and all(
        float(a) == pytest.approx(float(b), rel=2e-3, abs=1e-6)
        for a, b in zip(stored[1::2], new[1::2], strict=True)
    )


def test_rounding_is_forgiven_and_a_changed_result_is_not():
    assert agree("score -12.34567 of 8", "score  -12.34571 of 8")
    assert not agree("WLER 24.1", "WLER 24.3")
    assert not agree("8 sections", "9 sections")
    assert not agree("<figure>", "<figure> <figure>")


def test_no_stored_output_shows_a_path_of_the_machine_that_ran_it():
    telling = re.compile(r"site-packages|/tmp/|\.py:\d+: \w*Warning")
    assert not [path.name for path in NOTEBOOKS if telling.search(path.read_text(encoding="utf-8"))]


def has_more_than_its_module(path):
    """The cells that a notebook exports are run by whichever test imports them."""
    code = [cell.source for cell in read(path).cells if cell.cell_type == "code"]
    return not all(re.match(r"#\| *(export|default_exp)", source) for source in code)


def reads_corpora(path):
    return "has_corpus(" in path.read_text(encoding="utf-8")


def case(path):
    marks = [pytest.mark.reads_corpora] * reads_corpora(path) + [pytest.mark.encoder] * needs_torch(path)
    return pytest.param(path, id=path.stem, marks=marks)


@pytest.mark.slow
@pytest.mark.parametrize("path", [case(path) for path in NOTEBOOKS if has_more_than_its_module(path)])
def test_notebook(path, monkeypatch):
    if not reads_corpora(path):
        monkeypatch.delenv("SECTION_MARKOV_DATA", raising=False)
    stored, new = read(path).cells, run(path).cells
    if not os.environ.get("SECTION_MARKOV_DATA") and reads_corpora(path):
        pytest.skip("ran without its corpus cells; set SECTION_MARKOV_DATA to check the stored outputs too")
    for before, after in zip(stored, new, strict=True):
        was, now = " ".join(shown(before)), " ".join(shown(after))
        if not agree(was, now):
            assert was == now, (
                f"run `make outputs ONLY={path.relative_to(ROOT)}`; this cell is stale:\n{before.source}"
            )

"""The README is current and its commands work. Its Python is a notebook, so test_notebooks.py runs that."""

import re
import shlex
import shutil

import readme
from notebooks import ROOT

from section_markov import cli
from section_markov.examples import example_reports

TEXT = (ROOT / "README.md").read_text(encoding="utf-8")
COMMANDS = [
    shlex.split(line, comments=True)
    for block in re.findall(r"```sh\n(.*?)```", TEXT, re.DOTALL)
    for line in block.splitlines()
]


def test_the_readme_is_made_from_the_front_page():
    assert not [path.name for path, content in readme.files().items() if path.read_bytes() != content], (
        "run `make readme`"
    )


def test_its_links_lead_somewhere():
    targets = [target for target in re.findall(r"\]\(([^)#]+)", TEXT) if not target.startswith("https:")]
    assert targets and not [target for target in targets if not (ROOT / target).exists()]


def test_its_commands_work(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "section_markov/data/example_report.txt", "report.txt")
    (tmp_path / "reports").mkdir()
    for report in example_reports(20):
        headed = "\n".join(f"{section.topic.upper()}: {section.text}" for section in report)
        (tmp_path / "reports" / f"{report.id}.txt").write_text(headed)
    for program, *arguments in COMMANDS:
        if program == "section-markov":
            assert cli.main(arguments) == 0
    assert "shortness of breath" in capsys.readouterr().out
    assert "shortness of breath" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_its_other_commands_are_those_that_ci_runs():
    # .ci/run calls `make test`, and slow/test_install.py the other two.
    others = {shlex.join(command) for command in COMMANDS if command[0] != "section-markov"}
    assert others == {"make demo", "make test", "pip install ."}

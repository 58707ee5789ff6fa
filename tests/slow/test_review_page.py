"""The whole loop at a made-up new site, from the installed wheel, by keyboard, in Chromium."""

import csv
import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from notebooks import ROOT
from playwright.sync_api import expect

import section_markov as sm

DRUGS = ["ramipril", "metformin", "aspirin", "sertraline", "warfarin", "digoxin", "naproxen", "insulin"]
MARKUP = "<img src=x onerror=alert(1)>"


def note(number):
    """This site has a heading of its own, and ends the plan with a line for its accounts, which has none."""
    parts = [
        ("chief_complaint", f"CHIEF COMPLAINT:\nCough for {number + 2} days, and `{MARKUP}` 😀.\n"),
        ("medications", f"KARDEX:\n{DRUGS[number % 8].title()} {5 * number + 5} mg daily.\n"),
        ("allergies", "ALLERGIES:\nNone known.\n"),
        ("plan", "PLAN:\nRest and fluids. Return if worse."),
        ("billing", f"The invoice goes to insurer number {number}."),
    ]
    return sm.Document.from_parts(parts, str(number), "\n")


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """The environment of a process that finds the package only where pip has put its wheel."""
    folder = tmp_path_factory.mktemp("installed")
    shutil.copytree(ROOT / "section_markov", folder / "source/section_markov")
    for name in ("settings.ini", "setup.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder / "source")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", folder / "packages", folder / "source"], check=True)
    path = os.pathsep.join([str(folder / "packages/bin"), os.environ["PATH"]])
    return os.environ | {"PYTHONPATH": str(folder / "packages"), "PATH": path, "BROWSER": "true"}


def test_the_whole_loop(browser, environment, tmp_path):
    options = {"cwd": tmp_path, "env": environment, "text": True}
    (tmp_path / "notes").mkdir()
    for number in range(10):
        (tmp_path / f"notes/{number}.txt").write_text(note(number).text, encoding="utf-8")
    sm.write_documents(map(note, range(10, 16)), tmp_path / "test.jsonl")
    page, faults, requests = browser.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: requests.append(request.url))

    def run(line):
        return subprocess.check_output(["section-markov", *line.split()], **options)

    @contextmanager
    def review():
        command = ["section-markov", "review", "notes", "--output", "corrected.jsonl"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options) as server:
            try:
                page.goto(address := server.stdout.readline().strip())
                yield address
            finally:
                server.kill()
            assert "invoice" not in server.stdout.read()

    def mark_the_invoice():
        expect(page.locator(".sentence").first).to_be_focused()
        for _ in range(12):
            page.keyboard.press("ArrowDown")
        page.keyboard.type("tbilling\n")
        expect(page.locator(".topic").last).to_have_text("billing")

    def accept(count):
        page.keyboard.press("a")
        expect(page.locator("#progress")).to_contain_text(f"{count} accepted")

    with review() as address:
        expect(page.get_by_role("group", name="KARDEX")).to_contain_text("in 10 notes")
        page.keyboard.press("Tab")
        page.keyboard.type("\nmedications\n")
        expect(page.get_by_text("None is left.")).to_be_visible()
        page.keyboard.press("Enter")
        expect(page.locator(".topic").nth(1)).to_have_text("medications")
        expect(page.locator("#editor")).to_contain_text(MARKUP)
        assert not page.locator("img").count()
        for count in (1, 2, 3):
            mark_the_invoice()
            accept(count)
        mark_the_invoice()
        page.keyboard.press("c")
        expect(page.locator(".topic").last).to_have_text("plan")
        page.keyboard.press("u")
        expect(page.locator(".topic").last).to_have_text("billing")
        unfinished = page.locator("#note-name").inner_text()
        assert page.request.get(address.partition("?")[0]).status == 403
        assert page.request.get(address, headers={"Origin": "http://other.test"}).status == 403
    page.keyboard.press("a")
    expect(page.get_by_role("status")).to_contain_text("The review has stopped")

    with review():
        expect(page.locator("#note-name")).to_have_text(unfinished)
        expect(page.locator(".topic").last).to_have_text("billing")
        accept(4)
        for count in (5, 6, 7, 8):
            mark_the_invoice()
            accept(count)
    page.close()
    assert not faults and all(url.startswith("http://127.0.0.1:") for url in requests)
    corrected = sm.read_documents(tmp_path / "corrected.jsonl")
    assert len({each.text for each in corrected}) == 8
    assert all(each.topics == note(0).topics for each in corrected)

    run("train corrected.jsonl --start-from bundled --topics topics.txt --output local.npz")
    before, after = (
        json.loads(run(f"evaluate test.jsonl --model {model} --topics topics.txt --format json"))["wler"]
        for model in ("bundled", "local.npz")
    )
    assert after < before / 2
    run("segment notes --model local.npz --format wide --output study.csv")
    with open(tmp_path / "study.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 10 and (rows[9]["medications"], rows[9]["allergies"]) == (
        "Metformin 50 mg daily.",
        "None known.",
    )
    assert rows[9]["billing"] == "The invoice goes to insurer number 9."

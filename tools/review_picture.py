"""Take the adaptation guide's picture of `section-markov review`, on made-up notes. It needs Chromium on PATH."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from matplotlib.image import imread, imsave
from notebooks import ROOT
from numpy import concatenate
from playwright.sync_api import expect, sync_playwright

NOTES = [
    "PC: Cough for a week, worse at night.\nDRUG KARDEX: Ramipril 5 mg daily. Aspirin 75 mg daily.\n"
    "O/E: Crackles at the right base. Probably a chest infection. Start amoxicillin and review on Friday.",
    "PC: Sore ankle.\nDRUG KARDEX: Metformin 500 mg twice daily.\nWARD JOBS: Chase the porters.\nPLAN: Ice.",
    "PC: Headache.\nDRUG KARDEX: Sertraline 50 mg daily.\nWARD JOBS: Ring the family.\nPLAN: Fluids.",
]


def photograph(address: str, folder: Path) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 900, "height": 370})
        page.goto(address)
        expect(page.locator(".heading")).to_have_count(2, timeout=30_000)
        page.screenshot(path=folder / "1.png")
        page.keyboard.press("Enter")
        expect(page.locator(".heading")).to_have_count(1)
        page.set_viewport_size({"width": 900, "height": 620})
        page.get_by_role("button", name="Go on to the notes").click()
        expect(page.locator(".found").first).to_be_visible()
        while not page.locator("#editor").get_by_text("Probably").count():
            name = page.locator("#note-name").inner_text()
            page.keyboard.press("n")
            expect(page.locator("#note-name")).not_to_have_text(name)
        page.locator("#editor").get_by_text("Probably").click()
        page.keyboard.type("assess")
        page.screenshot(path=folder / "2.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "notes").mkdir()
        for number, text in enumerate(NOTES, 1):
            (folder / f"notes/{number}.txt").write_text(text)
        command = [
            str(Path(sys.executable).with_name("section-markov")),
            "review",
            "notes",
            "-o",
            "corrected.jsonl",
        ]
        environment = os.environ | {"BROWSER": "true"}
        with subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
        ) as server:
            assert server.stdout
            try:
                photograph(server.stdout.readline().strip(), folder)
            finally:
                server.kill()
        imsave(ROOT / "nbs/images/review.png", concatenate([imread(folder / f"{n}.png") for n in (1, 2)]))

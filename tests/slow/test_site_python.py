"""The pages that run Python in the browser: "Try it" and the first part's exercises."""

import json
import re
import time

import pytest
from notebooks import NOTEBOOKS, ROOT
from playwright.sync_api import expect
from web import exercises
from web.contents import name_of

from section_markov import load_model
from section_markov.cli import main

PATIENCE = 180_000  # milliseconds, for a busy machine to start Python
REPORT = (ROOT / "section_markov/data/example_report.txt").read_text(encoding="utf-8")
# The longest that the page's own thread has been kept from a timer.
WATCH = """() => {
    let last = performance.now();
    window.longest = 0;
    setInterval(() => { longest = Math.max(longest, performance.now() - last); last = performance.now(); }, 20);
}"""


def settle(form):
    expect(form).to_have_attribute("aria-busy", "false", timeout=PATIENCE)
    return form.get_by_role("status").inner_text()


def segment(form, text):
    form.locator("textarea").fill(text)
    form.get_by_role("button", name="Find the sections").click()
    return settle(form)


def drawn(form):
    parts = "all => all.map(one => ['.topic', '.sure', '.words'].map(part => one.querySelector(part).textContent))"
    return form.locator(".found").evaluate_all(parts)


@pytest.fixture
def command(tmp_path):
    """What `section-markov segment` answers, in the form in which the page draws it."""

    def command(source, *flags):
        if isinstance(source, str):
            (source, text) = tmp_path / "pasted.txt", source
            source.write_text(text, encoding="utf-8")
        assert main(["segment", str(source), "--confidence", "-o", str(tmp_path / "out.jsonl"), *flags]) == 0
        answer = json.loads((tmp_path / "out.jsonl").read_text(encoding="utf-8"))
        return [
            [s["topic"], f" · {s['confidence']:.0%} sure", answer["text"][s["start"] : s["end"]]]
            for s in answer["sections"]
        ]

    return command


def check_examples(page, form, command):
    page.evaluate(WATCH)
    started = time.perf_counter()
    for number, name in enumerate(["Dictated", "Typed", "No punctuation"]):
        form.get_by_role("button", name=name).click()
        if not number:
            expect(form.get_by_role("progressbar")).to_be_visible()
        assert "sections" in settle(form)
        if not number:  # had Python run on the page's thread, most of the wait would be one pause
            assert page.evaluate("longest") / 1000 < (time.perf_counter() - started) / 4
        assert len(drawn(form)) > 2 and drawn(form) == command(form.locator("textarea").input_value())


def check_pins(page, form, command):
    text = f"😀 {REPORT}"  # JavaScript counts that as two characters, and Python as one
    segment(form, text)
    before, sentence = drawn(form), "He denies chest pain."

    def pinned(text):
        start = text.index(sentence)
        return command(text, "--cut", str(start), "--pin", f"{start}:{start + len(sentence)}=allergies")

    form.get_by_role("button", name=sentence).click()
    form.get_by_role("button", name="Start a section here").click()
    expect(form.locator(".pinned-boundary")).to_be_focused()
    page.keyboard.type("tallerg\n")
    expect(form.locator(".pinned-boundary.pinned-topic")).to_be_focused()
    assert before != drawn(form) == pinned(text)
    # The pins outlive an edit and a change of model, and the page asks before it loses them.
    segment(form, f"Seen today. {text}")
    for model in ("No labels", "The bundled clinical model"):
        form.get_by_label(model).check()
        settle(form)
    assert drawn(form) == pinned(f"Seen today. {text}")
    warns = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert page.evaluate(warns)
    with page.expect_download() as download:
        form.get_by_role("button", name="Download the result").click()
    saved = json.loads(download.value.path().read_text(encoding="utf-8"))
    assert [s["topic"] for s in saved["sections"]] == [topic for topic, _, _ in drawn(form)]
    assert not page.evaluate(warns)
    segment(form, text)
    form.get_by_role("button", name="Remove the pins").click()
    expect(form.locator(".pinned-topic")).to_have_count(0)
    assert drawn(form) == before


def check_files(page, form, command, folder):
    note = folder / "note.md"
    note.write_text(
        "# Allergies\r\n\r\nNone. Café <img src=x>.\r\n\r\n# Plan\r\n\r\nRest.\r\n", encoding="utf-16"
    )
    files = page.evaluate_handle(
        """bytes => {
            const dragged = new DataTransfer();
            dragged.items.add(new File([new Uint8Array(bytes)], "note.md"));
            return dragged;
        }""",
        list(note.read_bytes()),
    )
    form.dispatch_event("drop", {"dataTransfer": files})
    settle(form)
    assert len(drawn(form)) > 1 and drawn(form) == command(note) and not form.locator("img").count()
    picture = {"name": "scan.png", "mimeType": "image/png", "buffer": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"}
    form.locator("[type=file]").set_input_files(picture)
    assert "scan.png" in settle(form) and "Café" in form.locator("textarea").input_value()
    assert drawn(form) == command(note)
    assert "up to 30,000 characters" in segment(form, "word " * 7000)


def check_without_labels(form, command):
    form.get_by_role("button", name="Not clinical").click()
    settle(form)
    text = form.locator("textarea").input_value()
    assert len(drawn(form)) > 1 and drawn(form) == command(text, "--method", "cohesion")
    second = form.locator(".found").nth(1).locator(".sentence").first
    opening = second.inner_text().strip()
    second.press("c")
    expect(form.locator(".pinned-no_boundary")).to_be_visible()
    assert not any(words.startswith(opening) for _, _, words in drawn(form))
    form.get_by_role("button", name="Undo").click()
    expect(form.locator(".pinned-no_boundary")).to_have_count(0)
    form.get_by_label("The bundled clinical model").check()
    settle(form)
    warning = form.locator(".notes").inner_text()
    assert (reason in warning) if (reason := load_model("bundled").foreignness(text)) else not warning


def test_try_it_answers_as_the_command_does_and_sends_nothing(visit, browser, command, tmp_path):
    requests = []
    browser.on("request", lambda request: requests.append(request))
    page, faults = visit("book/try_it.html")
    form = page.locator("#try-it")
    expect(form.get_by_role("button", name="Find the sections")).to_be_enabled()
    assert not [request for request in requests if "/python/" in request.url]
    check_examples(page, form, command)
    assert any(request.url.endswith(".wasm") for request in requests)
    requests.clear()
    check_pins(page, form, command)
    check_files(page, form, command, tmp_path)
    check_without_labels(form, command)
    assert not requests and not faults


def test_an_exercise_can_be_got_wrong_stopped_and_solved(visit):
    page, faults = visit("book/words.html")
    form = page.locator("form.exercise").first

    def run(code=None):
        if code:
            form.locator("textarea").fill(code)
        form.get_by_role("button", name="Run").click()

    run()
    assert "in the place of the three dots" in settle(form)
    expect(form.locator(".printed")).to_be_hidden()
    run("print('<b>hello</b>')\n1 / 0")
    settle(form)
    expect(form.locator(".printed")).to_contain_text(
        re.compile("<b>hello</b>.*line 2.*ZeroDivisionError", re.DOTALL)
    )
    run("while True: pass")
    form.get_by_role("button", name="Stop").click()
    assert settle(form) == "Stopped."
    form.get_by_role("button", name="Fill in the solution").click()
    run()
    assert "The checks pass" in settle(form)
    form.locator("textarea").press("x")
    expect(form.get_by_role("status")).to_be_empty()
    assert not faults


def test_an_answer_outlasts_a_reload_the_solution_and_starting_again(visit):
    page, faults = visit("book/theory.html")
    form = page.locator("form.exercise")
    editor, back = form.locator("textarea"), form.get_by_role("button", name="Bring back my answer")
    starter = editor.input_value()
    expect(form).not_to_contain_text("0.81")  # which a check holds
    editor.clear()
    editor.press_sequentially("probability = 1 / 2")
    page.reload()
    expect(editor).to_have_value("probability = 1 / 2")
    expect(back).to_be_hidden()
    form.get_by_role("button", name="Fill in the solution").click()
    editor.press_sequentially("# a second answer")
    second = editor.input_value()
    form.get_by_role("button", name="Start again").click()
    page.reload()
    expect(editor).to_have_value(starter)
    for earlier in (second, "probability = 1 / 2"):
        back.click()
        expect(editor).to_have_value(earlier)
    assert not faults


def test_in_every_exercise_the_blank_fails_and_the_solution_passes(visit):
    """All chapters share one worker here, since each would take seconds to start its own."""
    page, faults = visit("book/install.html")
    page.evaluate("() => { window.worker = new Worker('static/worker.js', { type: 'module' }) }")
    ask = """message => new Promise(resolve => {
        worker.onmessage = ({ data }) => "progress" in data || resolve(data.result ?? { printed: data.failure });
        worker.postMessage(message);
    })"""
    for path in (path for path in NOTEBOOKS if path.parent.name == "1_method"):
        name, found = name_of(path), exercises.of(path)
        html = (ROOT / f"_docs/{name}.html").read_text(encoding="utf-8")
        if not 0 < len(found) == html.count('class="exercise"') == html.count('title="Solution"'):
            faults.append(f"{name}: each solution needs the line `# Check`")
        for cell, starter, answer, check in found:
            for code, should_pass in [(starter, False), (answer, True)]:
                result = page.evaluate(
                    ask, {"page": name, "name": "exercise", "parameters": [cell, code, check]}
                )
                if result.get("passed") is not should_pass:
                    faults.append(f"{name}:\n{code}\n{result}")
    assert not faults, "\n".join(faults)

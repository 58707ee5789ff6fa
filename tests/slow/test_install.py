"""The last commit, installed as users install it: away from the checkout, and without the tools of the book."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from notebooks import ROOT

REPORT = ROOT / "section_markov/data/example_report.txt"
TRAIN_EVERY_METHOD = """
import section_markov as sm
from section_markov.examples import example_reports
for method in ["basic", "paper", "tagger", "cues", "discriminative"]:
    sm.make_model(method).fit(example_reports()).save("model.npz")
    assert sm.load_model("model.npz").score(example_reports(20, seed=1)) > 0.6, method
assert all(0 < s.confidence <= 1 for s in sm.segment(example_reports()[0].text, confidence=True))
"""


def run(*command, cwd, **options):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, *requirements):
    """A new environment with only these in it; gives its `bin`."""
    run(sys.executable, "-m", "venv", "env", cwd=folder)
    run("env/bin/pip", "install", "--no-compile", *requirements, cwd=folder)
    assert "nbdev" not in run("env/bin/pip", "freeze", cwd=folder)
    return folder / "env/bin"


def assert_segments(*program, cwd, **options):
    answer = json.loads(run(*program, "segment", REPORT, "--format", "jsonl", cwd=cwd, **options))
    assert len(answer["sections"]) > 2 and answer["sections"][-1]["end"] == len(answer["text"])


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", ROOT, ".", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(clone):
    run(sys.executable, "-m", "build", cwd=clone)  # by way of the source archive, so that is tested too
    (wheel,) = clone.glob("dist/*.whl")
    return wheel


def test_make_demo_in_a_fresh_clone(clone):
    shown = run("make", "demo", f"PYTHON={sys.executable}", cwd=clone)
    assert REPORT.read_text(encoding="utf-8")[:20] in shown
    assert not run("git", "status", "--porcelain", cwd=clone)


def test_pip_install_in_a_clone(clone, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # compiling is slow, and the tests of the wheel cover it
    assert_segments(install(tmp_path, clone) / "section-markov", cwd=tmp_path)


def test_git_url(clone, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    assert_segments(install(tmp_path, f"git+{clone.as_uri()}") / "section-markov", cwd=tmp_path)


def test_wheel_on_numpy_1_26(wheel, tmp_path):
    programs = install(tmp_path, wheel, "numpy==1.26.*")
    assert (
        run(programs / "python", "-c", "import numpy; print(numpy.__version__)", cwd=tmp_path)[:5] == "1.26."
    )
    assert_segments(programs / "section-markov", cwd=tmp_path)
    run(programs / "python", "-c", TRAIN_EVERY_METHOD, cwd=tmp_path)


def test_wheel_read_only_with_no_writable_home(wheel, tmp_path):
    programs = install(tmp_path, wheel)
    # Root ignores permissions until it gives up its capabilities.
    plain_user = (
        [shutil.which("setpriv"), "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    )
    options = {"cwd": tmp_path, "env": {"HOME": str(tmp_path), "PATH": os.defpath}}
    run("chmod", "-R", "a-w", ".", cwd=tmp_path)
    try:
        assert subprocess.run([*plain_user, "touch", "probe"], capture_output=True, **options).returncode
        assert_segments(*plain_user, programs / "section-markov", **options)
        assert not list(tmp_path.rglob("*.nbi"))  # numba's cache
    finally:
        run("chmod", "-R", "u+w", ".", cwd=tmp_path)

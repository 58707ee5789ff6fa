"""Other people's files, which lie in a folder `samples` beside SECTION_MARKOV_DATA if they are there at all.

`commonmark-spec.txt.gz` is the CommonMark specification, and `proposals.tar.gz` holds 200 Ethereum Improvement
Proposals in folders `train` and `test`.
"""

import gzip
import html
import os
import re
import tarfile
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import section_markov as sm
from section_markov.structure.headings import name_of
from section_markov.structure.outline import outline

SAMPLES = Path(os.environ.get("SECTION_MARKOV_DATA", "data")).resolve().parent / "samples"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="needs a folder `samples` beside the corpora")


@pytest.mark.parametrize("markup", ["markdown", None])
def test_the_headings_of_the_commonmark_examples(markup):
    spec = gzip.decompress((SAMPLES / "commonmark-spec.txt.gz").read_bytes()).decode().replace("→", "\t")
    examples = re.findall(r"(?ms)^`{32} example\n(.*?)^\.\n(.*?)^`{32}$", spec)
    wrong, headed = [], 0
    for source, page in examples:
        titles = re.findall(r"(?s)<h([1-6])>(.*?)</h\1>", page)
        expected = [(int(n), name_of(html.unescape(re.sub("<[^>]*>", "", title)))) for n, title in titles]
        found = [(h.level, h.name) for h in outline(source, (), markup).headings if h.level]
        wrong += [source] * (found != expected)
        headed += bool(expected)
    assert len(examples) > 600 and headed >= 39 and not wrong


def proposals(split):
    with tarfile.open(SAMPLES / "proposals.tar.gz") as archive:
        members = [member for member in archive if member.isfile() and f"/{split}/" in member.name]
        texts = {member.name: archive.extractfile(member).read().decode() for member in members}
    return [sm.Document(texts[name], id=name, markup="markdown") for name in sorted(texts)]


def heading_lines(text, tags):
    """The numbers of the lines with such headings, by the parser alone."""
    tokens = MarkdownIt().disable("inline").parse(text)
    return {t.map[0] for t in tokens if t.type == "heading_open" and t.tag in tags and "#" in t.markup}


def test_proposals_are_cut_at_their_headings():
    corpus, tests = sm.learn_from_headings(proposals("train")), proposals("test")
    model = sm.SectionMarkovModel().fit(corpus.labelled, calibrate=False)
    wanted = [heading_lines(document.text, ["h2"]) for document in tests]
    for mode in ("trust", "only"):
        found = others = 0
        for answer, lines in zip(model.segment_many(tests, headings=mode), wanted, strict=True):
            assert all(answer.text[section.start - 1] == "\n" for section in answer.sections[1:])
            cuts = {answer.text.count("\n", 0, section.start) for section in answer.sections[1:]}
            unmarked = [s for s in answer.sections[1:] if not re.match(r"##? ", s.text)]
            assert mode == "trust" or all(name_of(s.heading) in model.headings_ for s in unmarked)
            others += len(unmarked)
            found += len(cuts & lines)
        assert found == sum(map(len, wanted)) > 300 and (mode == "trust" or others <= 10)

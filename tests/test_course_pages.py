"""The bibliography, the glossary, the routes and the links to definitions agree with the rest of the book."""

import ast
import re
from collections import Counter

import pytest
from notebooks import NOTEBOOKS, ROOT, read
from web import slides

COURSE = ROOT / "nbs" / "6_course"
CELLS = {path: read(path).cells for path in NOTEBOOKS}
TEXT = {path: "\n".join(cell.source for cell in cells) for path, cells in CELLS.items()}
ENTRY = re.compile(r"(?m)^\[(.+)\]\{#([\w-]+)\}\n:   (.+)")
WORKS = ENTRY.findall(TEXT[COURSE / "08_bibliography.ipynb"])
TERMS = ENTRY.findall(TEXT[COURSE / "06_glossary.ipynb"])
CITATION = re.compile(r"\[([^\[\]]+)\]\([\w./]*08_bibliography\.ipynb#([^)]+)\)")
CITATIONS = [citation for text in TEXT.values() for citation in CITATION.findall(text)]


def test_every_citation_has_an_entry_and_every_entry_is_cited():
    cited, listed = {key for _, key in CITATIONS}, [key for _, key, _ in WORKS]
    assert not cited - set(listed), "add these to the bibliography"
    assert not set(listed) - cited, "nothing cites these"
    assert listed == sorted(set(listed)) != []


def test_a_citation_names_the_author_and_the_year_of_its_entry():
    entries = {key: label for label, key, _ in WORKS}
    for label, key in CITATIONS:
        if key in entries and (year := re.search(r"\d{4}", label)):
            surname = re.match(r"[^,]+", entries[key])[0].lower()
            assert f"({year[0]})" in entries[key] and surname in " ".join(label.lower().split()), label


def test_no_work_is_cited_without_a_link():
    bare = re.compile(r"(?:et al\.|[A-Z][\w-]+\s+and\s+[A-Z][\w-]+),?\s+\(?(?:19|20)\d\d\b")
    prose = {
        path.name: "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        for path, cells in CELLS.items()
        if path.parent.name[0] in "123456" and path.parent.parent.name == "nbs"
    }
    assert bare.search("(Pevzner and Hearst, 2002)") and bare.search("Kim et al. (2011)")
    assert not [
        (name, m) for name, text in prose.items() for m in bare.findall(re.sub(r"\[[^\[\]]*\]", "", text))
    ]


def test_each_term_has_its_own_anchor_and_is_used_where_it_is_said_to_be_taught():
    assert len(TERMS) > 80 and max(Counter(anchor for _, anchor, _ in TERMS).values()) == 1
    absent = []
    for term, _, meaning in TERMS:
        chapter = (COURSE / re.findall(r"\]\(([\w./]+\.ipynb)", meaning)[-1]).resolve()
        words = re.findall(r"[a-z]+", term.split(" (")[0].lower())
        if not all(word[:6] in TEXT[chapter].lower() for word in words):
            absent.append(term)
    assert not absent


def defined(nodes, prefix=""):
    for node in nodes:
        targets = getattr(node, "targets", [getattr(node, "target", node)])
        yield from (prefix + (getattr(target, "id", "") or getattr(target, "name", "")) for target in targets)
        if isinstance(node, ast.ClassDef):
            yield from defined(node.body, f"{node.name}.")


def anchors(path):
    """A page's headings, its entries, and the names that it exports."""
    found = {anchor for _, anchor, _ in ENTRY.findall(TEXT[path])}
    for cell in CELLS[path]:
        if cell.cell_type == "markdown":
            headings = re.findall(r"(?m)^#+ (.+)", cell.source)
            found |= {"-".join(re.sub(r"[^\w .-]", "", heading.lower()).split()) for heading in headings}
        elif cell.source.startswith("#| export"):
            found |= set(defined(ast.parse(cell.source).body))
    return found


def test_the_course_links_to_places_that_exist():
    links = {
        ((COURSE / target).resolve() if target else path, anchor)
        for path, text in TEXT.items()
        if path.parent == COURSE
        for target, anchor in re.findall(r"\]\(([\w./]+\.ipynb)?#([^)]+)\)", text)
    }
    assert len(links) > 80 and not [
        f"{path.name}#{anchor}" for path, anchor in links if anchor not in anchors(path)
    ]


def test_a_name_on_the_map_opens_its_definition():
    for page in ("07_notation", "09_paper_map"):
        links = re.findall(r"\[`([^`]+)`\]\(([^)]+)\)", TEXT[COURSE / f"{page}.ipynb"])
        assert len(links) > 15 and all(target.endswith(f"#{name}") for name, target in links)


def test_the_routes_have_two_and_six_lectures_of_ninety_minutes():
    routes = re.split(r"(?m)^## ", TEXT[COURSE / "01_lecturers.ipynb"])[2:4]
    minutes = [
        [
            sum(map(int, re.findall(r"(?m)^\| (\d+) min \|", lecture)))
            for lecture in re.split(r"\n### \d", route)[1:]
        ]
        for route in routes
    ]
    assert minutes == [[90] * 2, [90] * 6]


def test_the_six_lectures_or_the_further_reading_name_every_chapter_on_a_method():
    route = TEXT[COURSE / "01_lecturers.ipynb"].partition("## Six lectures")[2]
    chapters = [
        path for path in NOTEBOOKS if re.match("[134]_", path.parent.name) and path.parents[1].name == "nbs"
    ]
    assert len(chapters) > 25 and not [path.name for path in chapters if f"/{path.name}" not in route]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("number", [1, 2])
def test_the_slides_find_what_they_quote_and_follow_the_route(number, tmp_path):
    deck = slides.deck(number, tmp_path)
    plan = deck.partition("## The plan")[2].partition("\n# ")[0]
    planned = [page for page in re.findall(r"\]\((\w+)\.html", plan) if page != "play"]
    assert len(planned) > 5 and list(slides.OUTLINE[f"lecture_{number}"]) == list(dict.fromkeys(planned))

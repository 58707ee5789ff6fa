"""Each core chapter has its problems, and each problem has a checked solution."""

import re
from itertools import pairwise

import pytest
from notebooks import ROOT, read
from web.contents import PAGES, name_of

CORE = """
    primer theory transitions lengths emissions decoder jitted_decoder metrics openings smoothing
    hmm forward_backward calibration pins n_best semirings live
    linear_crf crf training durations em cohesion
"""
GRADES = ["Easy", "Medium", "Hard"]
PROBLEM_PAGES = sorted((ROOT / "nbs" / "6_course" / "1_problems").glob("*.ipynb"))


def text_of(path):
    return "\n".join(cell.source for cell in read(path).cells)


def test_each_core_chapter_links_to_three_to_five_problems_that_grow_harder():
    chapters = []
    for page in PROBLEM_PAGES:
        for problems in re.split(r"(?m)^## ", text_of(page))[1:]:
            label = problems.partition("\n")[0]
            chapter = (page.parent / re.search(r"\]\((.+?\.ipynb)", problems)[1]).resolve()
            chapters.append(name_of(chapter))
            assert f"{page.name}#{label.lower().replace(' ', '-')})" in read(chapter).cells[-1].source, label

            found = re.findall(rf"(?m)^### {label} (\d): .+\n\n\*(\w+)\.\*", problems)
            numbers, grades = [int(number) for number, _ in found], [grade for _, grade in found]
            assert 3 <= problems.count("\n### ") == len(found) <= 5, label
            assert numbers == list(range(1, len(found) + 1)), label
            assert grades == sorted(grades, key=GRADES.index) and set(grades) == set(GRADES), label
    assert chapters == CORE.split()


@pytest.mark.parametrize("page", PROBLEM_PAGES, ids=name_of)
def test_each_problem_has_a_solution_in_prose_and_then_an_assertion(page):
    cells = read(PAGES[name_of(page).replace("problems", "solutions")]).cells
    solved = []
    for prose, code in pairwise(cells):
        if heading := re.search(r"(?m)^### (.+)\n\n\S", prose.source):
            solved.append(heading[1])
            assert code.cell_type == "code" and "assert " in code.source, heading[1]
    assert solved == re.findall(r"(?m)^### (.+)", text_of(page))
    assert cells[1].source in text_of(page)  # so the lines that a reader starts with are run too

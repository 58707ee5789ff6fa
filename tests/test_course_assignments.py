"""Each solution passes, each starter fails, and the checks name the slips that students make."""

import ast
import re

import nbformat
import pytest
from assignments import ASSIGNMENTS, REGION, solution, starter
from nbclient import NotebookClient
from notebooks import execute, read

from section_markov.course import checks
from section_markov.course.confidence_checks import confidence_checker
from section_markov.course.decoder_checks import decoder_checker
from section_markov.course.model_checks import model_checker
from section_markov.search.lattice import exhaustive_search

DECODER, CONFIDENCE, MODEL = ASSIGNMENTS
CHECKERS = {DECODER: decoder_checker, CONFIDENCE: confidence_checker, MODEL: model_checker}
each_assignment = pytest.mark.parametrize("path", ASSIGNMENTS, ids=lambda path: path.stem)


def run_in(folder, notebook):
    """What the notebook prints, and the index and the name of each error."""
    cells = execute(NotebookClient(notebook, timeout=600, allow_errors=True), cwd=str(folder)).cells
    outputs = [(n, output) for n, cell in enumerate(cells) for output in cell.get("outputs", ())]
    return "".join(o.get("text", "") for _, o in outputs), [(n, o.ename) for n, o in outputs if "ename" in o]


@each_assignment
@pytest.mark.slow
def test_the_solution_passes(path, tmp_path):
    printed, errors = run_in(tmp_path, solution(path))
    assert not errors and re.search(r"All \d tasks passed", printed)


@each_assignment
@pytest.mark.slow
def test_the_starter_runs_to_its_last_cell_and_fails_every_task(path, tmp_path):
    notebook = starter(path)
    printed, errors = run_in(tmp_path, notebook)
    assert errors == [(len(notebook.cells) - 1, "AssertionError")]
    tasks = re.findall(r"## Task (\d)", "\n".join(cell.source for cell in notebook.cells))
    assert re.findall(r"Task (\d): (.*)", printed) == [(task, "not started.") for task in tasks] != []


@each_assignment
def test_the_starter_gives_nothing_away(path):
    notebook = starter(path)
    nbformat.validate(notebook)
    given = "\n".join(cell.source for cell in notebook.cells)
    hidden = [region[2] for cell in read(path).cells for region in REGION.finditer(cell.source)]
    assert len(hidden) > 8 and not [text for text in hidden if text in given]
    assert "SOLUTION" not in given and "fig-cap" not in given
    assert not any(cell.get("outputs") for cell in notebook.cells)
    solved = "\n".join(cell.source for cell in solution(path).cells)
    assert "SOLUTION" not in solved and all(text in solved for text in hidden)


@pytest.mark.parametrize("marks", [["BEGIN"], ["END"], ["END", "BEGIN"], ["BEGIN", "BEGIN", "END"]])
def test_marks_that_do_not_pair_up_are_refused(marks, tmp_path):
    cell = nbformat.v4.new_code_cell("\nsecret = 1\n".join(f"### {mark} SOLUTION" for mark in marks))
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "a.ipynb")
    with pytest.raises(ValueError, match="do not pair up"):
        starter(tmp_path / "a.ipynb")


def spoilt(path, right, wrong):
    """The solution's functions and classes, with one piece of their code replaced."""
    tree = ast.parse("\n".join(cell.source for cell in solution(path).cells if cell.cell_type == "code"))
    kept = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
    source = "\n".join(ast.unparse(node) for node in tree.body if isinstance(node, kept))
    assert right in source
    names = {"__name__": "student"}
    exec(source.replace(right, wrong), names)
    return names


def finding(path, task, work, capsys):
    check = CHECKERS[path]()
    check(task, work)
    assert not check.passed(task)
    return capsys.readouterr().out


# The task, the function that is handed in, the right code, the wrong code, and words of the message.
SLIPS = {
    DECODER: [
        (2, "look_ahead", "{blocks: lattice.chain.last}", "{blocks: 0}", "`chain.last`"),
        (
            2,
            "look_ahead",
            "lattice.chain.move + ahead[i]",
            "lattice.chain.move.T + ahead[i]",
            "read backwards",
        ),
        (2, "look_ahead", "lattice.positions[j] - lattice.positions[i]", "j - i", "counted in blocks"),
        (2, "look_ahead", "return ahead", "return ahead + lattice.chain.first", "does not belong"),
        (2, "look_ahead", "return ahead", "return ahead.T", "the shape (1, 2), but found (2, 1)"),
        (
            2,
            "look_ahead",
            "return lattice.lengths",
            "raise NotImplementedError; lattice.lengths",
            "span raised",
        ),
        (2, "look_ahead", "return ahead", "return", "`return` missing"),
        (
            2,
            "look_ahead",
            "range(i + 1, blocks + 1)], axis",
            "range(i + 1, blocks + 2)], axis",
            "span raised IndexError",
        ),
        (2, "look_ahead", "return ahead", "lattice.body[0] += 1; return ahead", "changed its arguments"),
        (3, "decode", "(into + ahead[i]).argmax()", "ahead[i].argmax()", "transition included"),
        (3, "decode", "path.append((i, j, t))", "path.insert(0, (i, j, t))", "order of the walk back"),
        (3, "decode", "path.append((i, j, t))", "path.append((i, j - 1, t))", "without a gap"),
        (3, "decode", "path.append((i, j, t))", "path.append((i, j, t / 1))", "kept as floats"),
        (3, "decode", "(j, chain.move[t])", "(i, chain.move[t])", "never ends"),
        (4, "decode_exactly", "lambda k: k == count", "lambda k: True", "at most `count`"),
        (
            4,
            "decode_exactly",
            "decode_with_memory(lattice, 0,",
            "decode_with_memory(lattice, -1,",
            "one section too many",
        ),
        (4, "decode_exactly", "default=(-np.inf, [])", "default=(-np.inf, None)", "expected []"),
        (5, "decode_once", "used | {t}", "frozenset({t})", "only neighbours"),
        (5, "decode_once", "None if t in used else ", "", "may still come back"),
    ],
    CONFIDENCE: [
        (
            2,
            "count_probabilities",
            "np.logaddexp.reduce(entering[:j, :-1]",
            "np.max(entering[:j, :-1]",
            "but found",
        ),
        (2, "count_probabilities", "ending + lattice.chain.last", "ending", "`chain.last`"),
        (2, "count_probabilities", "totals - np.logaddexp.reduce(totals)", "totals", "not divided by Z"),
        (
            2,
            "count_probabilities",
            "np.logaddexp.reduce(totals)",
            "np.log(np.exp(totals).sum())",
            "underflow",
        ),
        (3, "probability_of_topic", "return 1 - np.exp(", "return np.exp(", "is absent"),
        (3, "probability_of_topic", "lattice.banned.copy()", "lattice.banned", "changed its arguments"),
        (
            3,
            "probability_of_topic",
            "return 1 - np.exp(",
            "return plain_forward_backward(lattice).opens[:, topic].sum(); (",
            "expected number",
        ),
        (
            3,
            "probability_of_topic",
            "return 1 - np.exp(",
            "return 1 - np.prod(1 - plain_forward_backward(lattice).topics[:, topic]); (",
            "independent",
        ),
        (4, "together", "return table", "return np.triu(table)", "one half"),
        (5, "safest_path", " * np.diff(lattice.positions)[:, None]", "", "a long one has more words"),
        (
            5,
            "safest_path",
            "make_lattice(lattice.positions, chain, lengths, right_words)",
            "lattice",
            "the likeliest path",
        ),
        (5, "safest_path", "allowed(move)", "np.zeros_like(move)", "is forbidden"),
        (6, "fit_temperature", "return 2 ** (", "return 2 ** -(", "not multiplied"),
        (6, "fit_temperature", "log_z(lattice) - path_score", "-path_score", "only one of its two terms"),
    ],
    MODEL: [
        (1, "fit_chances", "keepdims=True) + 2", "keepdims=True) + 1", "grows by 2"),
        (2, "line_scores", " + ~features @ np.log1p(-chances).T", "", "a no is evidence"),
        (3, "with_lines", "opening=first - later", "opening=first", "scored twice"),
        (4, "LineScorer", "opening=first - later", "opening=0 * first", "(the opening)"),
        (4, "LineScorer", "body=later", "body=0 * later", "(the body)"),
        (
            4,
            "LineScorer",
            "count_transitions(corpus.sequences, count)",
            "np.zeros((count + 1, count + 1))",
            "(the chain)",
        ),
        (
            4,
            "LineScorer",
            "fit_lengths(corpus.lengths, corpus.topics)",
            "Lengths(np.zeros((2, count)), np.zeros(count))",
            "lengths",
        ),
        (4, "LineScorer", "len(corpus.names))", "5)", "the scorer's"),
        (5, "train", "return QuoteScorer(", "return LineScorer(", "words of quote were called message"),
    ],
}


@pytest.mark.parametrize(
    "path, task, name, right, wrong, told",
    [
        pytest.param(path, *slip, id=f"{slip[1]}: {slip[-1]}")
        for path, slips in SLIPS.items()
        for slip in slips
    ],
)
def test_a_slip_is_caught_and_explained(path, task, name, right, wrong, told, capsys, monkeypatch):
    if told == "never ends":
        monkeypatch.setattr(checks, "_MOST_LINES", 50_000)
    assert told in finding(path, task, spoilt(path, right, wrong)[name], capsys)


@pytest.mark.parametrize(
    "path, answer, told",
    [
        (DECODER, [[6, 12], [10, 10], [16, 17]], "sentence 2 and medications: it is too high"),
        (DECODER, [[9, 13], [13, 10], [19, 18]], "stopping is paid for"),
        (DECODER, [[6, 10, 16], [12, 9, 17]], "three rows"),
        (DECODER, "six", "Expected numbers"),
        (CONFIDENCE, [12, 13, 6], "Divide by Z"),
        (CONFIDENCE, [0.6, 0.65, 0.4], "(c)"),
    ],
)
def test_a_wrong_sum_by_hand_is_pointed_out(path, answer, told, capsys):
    assert told in finding(path, 1, answer, capsys)


def test_keeping_one_partial_answer_in_a_cell_is_caught(capsys):
    span = spoilt(DECODER, "", "")["span"]

    def shortcut(lattice):
        (blocks, topics), chain = lattice.body.shape, lattice.chain
        cells = [[(0.0, [])]]
        for j in range(1, blocks + 1):
            options = [[(-float("inf"), [(0, j, t)])] for t in range(topics)]
            for i, (score, path) in [(n, entry) for n, cell in enumerate(cells) for entry in cell]:
                into = chain.move[path[-1][2]] if path else chain.first
                for t in set(range(topics)) - {t for _, _, t in path}:
                    options[t].append((score + into[t] + span(lattice, i, j)[t], [*path, (i, j, t)]))
            cells.append(list(map(max, options)))
        return max((score + chain.last[path[-1][2]], path) for score, path in cells[-1])

    assert "left a topic free" in finding(DECODER, 5, shortcut, capsys)


def test_enumeration_is_stopped_at_the_large_case(capsys, monkeypatch):
    monkeypatch.setattr(checks, "_MOST_LINES", 100_000)
    told = finding(
        DECODER, 3, lambda x: b if (b := exhaustive_search(x)[0])[0] > -1e9 else (b[0], []), capsys
    )
    assert "listing every segmentation" in told and "B = 16" in told


def test_a_result_in_the_place_of_a_function_is_explained(capsys):
    assert "without calling it" in finding(DECODER, 3, (0.0, []), capsys)


def test_the_case_is_kept_and_a_pass_can_be_lost():
    check, names = decoder_checker(), spoilt(DECODER, "", "")
    check(2, names["look_ahead"])
    assert check.passed(2) and not check.passed(2, 3)
    check(2, lambda lattice: 0 * lattice.body)
    assert not check.passed(2) and check.case[0].body.shape == (1, 1)
    with pytest.raises(AssertionError, match="1, 2, 3, 4, 5"):
        check.finish()

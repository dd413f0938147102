"""What every assignment must satisfy, whatever it teaches."""

import re

import nbformat
import pytest
from nbgrader import utils

import regteach as rt
from regteach import outline
from tests.course.kernel import run_notebook
from tests.support import ROOT

ASSIGNMENTS = sorted(path.parent.name for path in ROOT.glob("assignments/*/*.ipynb"))


def read(name):
    return nbformat.read(ROOT / "assignments" / name / f"{name}.ipynb", 4)


def marked(notebook):
    """Each test cell's exercise."""
    tests = [c for c in notebook.cells if utils.is_grade(c) and not utils.is_solution(c)]
    return {re.match(r'rt\.mark\("(\w+)"', cell.source)[1]: cell for cell in tests}


def test_the_outline_lists_every_assignment_and_each_exercise_is_set_once():
    assert [unit.name for unit in outline.assignments()] == ASSIGNMENTS
    for unit in outline.assignments():
        title = f"# Assignment {int(unit.number)}. {unit.title}\n"
        assert read(unit.name).cells[0].source.startswith(title)
    everything = [exercise for name in ASSIGNMENTS for exercise in marked(read(name))]
    assert sorted(everything) == sorted(rt.exercises.catalog())


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_assignment_is_well_formed(name):
    notebook = read(name)
    tests = marked(notebook)
    assert len(tests) >= 7 and not any(cell.get("outputs") for cell in notebook.cells)
    answers = {c.metadata.nbgrader.grade_id: c for c in notebook.cells if utils.is_solution(c)}
    for answer, cell in answers.items():
        assert re.match(rf"(# |\*\*)Answer: {answer}\b", cell.source)
        assert "BEGIN SOLUTION" in cell.source
        assert answer in tests or "Rubric" in cell.source
    for exercise, cell in tests.items():
        assert cell.source == f'rt.mark("{exercise}", points={cell.metadata.nbgrader.points})'
        assert exercise in answers
        lecture, heading = rt.exercises.find(exercise).lecture.split("#")
        cells = nbformat.read(ROOT / "lectures" / f"{lecture}.ipynb", 4).cells
        assert any(f"## {heading}" in c.source.splitlines() for c in cells), (exercise, heading)
    points = {c.id: c.metadata.nbgrader.points for c in notebook.cells if utils.is_grade(c)}
    written = sum(points.get(cell.id, 0) for cell in answers.values())
    assert written <= 0.15 * sum(points.values())


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_solutions_earn_full_marks_in_a_kernel(name, tmp_path):
    notebook = read(name)
    run_notebook(notebook, tmp_path)
    for cell in marked(notebook).values():
        earned, most = utils.determine_grade(cell)
        assert earned == most, cell.outputs[0].data["text/html"]

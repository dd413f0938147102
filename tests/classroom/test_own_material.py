"""The worked example in docs/writing-exercises.md, followed word for word."""

import re
import textwrap

import pytest

from regteach.classroom.release import release
from regteach.errors import UserError
from tests.classroom.cohort import FILE, FULL, A, Notebook, cell, command, new_course, submit
from tests.classroom.test_grading import scores
from tests.support import ROOT

PAGE = (ROOT / "docs/writing-exercises.md").read_text()
DECLARATION, ANSWER, TEST = (
    textwrap.dedent(block).strip() for block in re.findall(r"(?s)```python\n(.*?)```", PAGE)
)


def with_cells(course, test=TEST):
    def typed(source, name, **settings):
        base = dict.fromkeys(["grade", "solution", "locked"], False) | {
            "grade_id": name,
            "schema_version": 3,
        }
        return cell(source) | {"id": name, "metadata": {"nbgrader": base | settings}}

    source = course.notebook("source", A)
    notebook = Notebook(source).add(
        typed(test, "test_sample_variance", grade=True, locked=True, points=2)
    )
    source.write_bytes(bytes(notebook.add(typed(ANSWER, "sample_variance", solution=True))))
    return source.with_name("regteach_exercises.py")


def test_an_instructors_exercise_is_verified_released_checked_and_graded(tmp_path):
    course = new_course(tmp_path, released=False)
    declarations = with_cells(course)
    declarations.write_text(DECLARATION.replace("np.var, ", "lambda y: np.var(y, ddof=1), "))
    assert "FAILED  sample_variance: divided-by-n" in command(course.root, "verify", A, status=1)
    declarations.write_text(DECLARATION)
    command(course.root, "verify", A)

    released, good = release(course, A), Notebook.solved(course)
    wrong = good.answer("sample_variance", "return y.var()", "y")
    peeking = good.answer(
        "sample_variance",
        "from regteach_exercises import EXERCISES\nreturn EXERCISES[0].reference(y)",
        "y",
    )
    submit(course, "ada", good)
    submit(
        course,
        "bo",
        {FILE: wrong, declarations.name: DECLARATION.replace("ddof=1", "ddof=0").encode()},
    )
    submit(course, "cy", peeking)
    command(course.root, "grade", A)
    assert scores(course) == {"ada": FULL + 2, "bo": FULL, "cy": FULL}
    (released / FILE).write_bytes(bytes(wrong))
    assert "You divided by n" in " ".join(command(released, "check", FILE, status=1).split())


def test_a_test_cell_that_cannot_be_marked_safely_is_refused(tmp_path):
    course = new_course(tmp_path, released=False)
    with_cells(course, "assert sample_variance([1, 3]) == 2").write_text(DECLARATION)
    with pytest.raises(UserError, match="Cell 4 .*rt.mark"):
        release(course, A)

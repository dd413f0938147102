"""Our assignments are ordinary nbgrader assignments, and our course an ordinary nbgrader course."""

import getpass
import shutil

import pytest
from nbgrader.api import Gradebook

from regteach.classroom.gradebook import open_gradebook
from regteach.workspace.cells import parse_cells, read_cells
from regteach.workspace.material import student_version
from tests.classroom.cohort import FILE, FULL, A, Notebook, cohort, command, nbgrader, new_course
from tests.support import ROOT


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "data"))  # the exchange caches there


def test_stock_nbgrader_marks_it_with_no_configuration(course, tmp_path):
    stock, students = tmp_path / "stock", cohort(course)
    shutil.copytree(ROOT / "assignments" / A, stock / "source" / A)
    nbgrader(stock, "generate_assignment", A)
    for name in ("clean", "blank", "partly-right"):
        (stock / "submitted" / name / A).mkdir(parents=True)
        (stock / "submitted" / name / A / FILE).write_bytes(bytes(students[name][0]))
    nbgrader(stock, "autograde", A)
    with Gradebook(f"sqlite:///{stock}/gradebook.db") as gradebook:
        scores = {each.student.id: each.score for each in gradebook.assignment_submissions(A)}
    assert scores == {"clean": FULL, "blank": 0, "partly-right": 18.5}
    assert "Success" in nbgrader(stock, "validate", f"submitted/clean/{A}/{FILE}").stdout
    blank = nbgrader(stock, "validate", f"release/{A}/{FILE}").stdout
    assert "VALIDATION FAILED ON 11 CELL" in blank and "Not attempted" in blank


@pytest.mark.filterwarnings("ignore:unclosed file.*timestamp.txt")  # nbgrader's release_feedback
def test_release_fetch_submit_collect_autograde_and_return(tmp_path, monkeypatch):
    course, home = new_course(tmp_path / "clone", released=False), tmp_path / "student"
    home.mkdir()
    command(course.root, "release", A)
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(course.root))
    nbgrader(home, "fetch_assignment", A)
    (home / A / FILE).write_bytes(bytes(Notebook.solved(course)))
    nbgrader(home, "submit", A)
    monkeypatch.delenv("JUPYTER_CONFIG_PATH")
    [handed_in] = course.state.glob("exchange/regteach/inbound/*")
    (handed_in / "link.ipynb").symlink_to(course.notebook("source", A))
    assert "Collected 1 new" in nbgrader(course.root, "collect", A).stderr
    assert not list(course.folder("submitted").rglob("link.ipynb"))
    nbgrader(course.root, "autograde", A)
    assert (course.root / "course/gradebook.db").exists()
    with open_gradebook(course) as gradebook:
        submission = gradebook.find_submission(A, getpass.getuser())
        assert submission.score == FULL and submission.timestamp

    assert "Returned 1" in command(course.root, "feedback", A, "--exchange")
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(course.root))
    nbgrader(home, "fetch_feedback", A)
    assert f"{FULL} of 23 points" in next(home.glob(f"{A}/feedback/*/*.html")).read_text()


def test_the_wheels_student_versions_are_nbgraders_own(tmp_path):
    names = sorted(path.parent.name for path in ROOT.glob("assignments/*/*.ipynb"))
    course = new_course(tmp_path, assignments=names)
    for name in names:
        ours = parse_cells(student_version(course.notebook("source", name).read_bytes()))
        assert ours == read_cells(course.notebook("release", name))

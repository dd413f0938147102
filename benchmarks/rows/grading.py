"""Grading, for each submission.

`regteach grade` marks 100 distinct submissions, confined and with its start-up. One in three has an
unexplained wrong answer, which costs a second run. Stock `nbgrader autograde`, with no
configuration of ours, marks six of them, less the time that it takes to start. That small sample
varies by half between runs, so the three slowest assignments can fall on either side of the target.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from timeit import timeit

from nbgrader.api import Gradebook

from benchmarks.race import Figure
from regteach import outline
from regteach.classroom.standing import standings
from tests.classroom.cohort import Notebook, new_course, submit

CLASS, SAMPLE = 100, 6


def timed(folder, program, *arguments):
    """The seconds that a command takes, in a process of its own."""
    words = [sys.executable, "-m", program, *arguments]
    return timeit(
        lambda: subprocess.run(words, cwd=folder, check=True, capture_output=True), number=1
    )


def hand_in(course, name, count):
    good = Notebook.solved(course, name)
    answers = [
        c["metadata"]["nbgrader"]["grade_id"]
        for c in good.cells
        if c["source"].startswith("# Answer")
    ]
    for k in range(count):
        work = good.add(f"student = {k}")
        if k % 3 == 2:
            work = work.answer(answers[k % len(answers)], "return 1.5", "*args")
        submit(course, f"s{k:04}", work, name)


def stock(course, name, *step):
    """The seconds for each submission that a stock nbgrader command takes, in its own course."""
    folder = course.root / "stock"
    if not folder.exists():
        shutil.copytree(course.folder("source"), folder / "source")
        for student in course.submitters(name)[:SAMPLE]:
            shutil.copytree(course.folder("submitted", student), folder / "submitted" / student)
        timed(folder, "nbgrader", "generate_assignment", name)
    whole, idle = (timed(folder, "nbgrader", *step, name) for _ in range(2))
    return (whole - idle) / SAMPLE  # the second run finds nothing to do


def rows(rng):
    for unit in outline.assignments():
        with tempfile.TemporaryDirectory() as folder:
            course, name = new_course(Path(folder), assignments=[unit.name]), unit.name
            hand_in(course, name, CLASS)
            ours = timed(course.root, "regteach", "grade", name) / CLASS
            theirs = stock(course, name, "autograde")
            marks = {each.id: each.score for each in standings(course, name)[0]}
            with Gradebook(f"sqlite:///{folder}/stock/gradebook.db") as gradebook:
                assert all(
                    marks[s.student.id] == s.score for s in gradebook.assignment_submissions(name)
                )
            yield Figure(name, ours, "nbgrader", theirs, 10)

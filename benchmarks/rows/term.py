"""A term's commands, for 3,000 students.

Each whole command is timed against ten times its own time for 300 students, so a ratio of 1 or more
means that it grows no faster than the class. The peak is that of its largest process,
which starts as a copy of the benchmark's own 190 MB. `grade` is nearly all work on single
submissions, so its ratio is near 1, and the machine's load decides on which side it falls.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.race import Figure
from benchmarks.rows.grading import hand_in, stock
from tests.classroom.cohort import A, new_course

STEPS = [
    ["roster", "roster.csv"],
    ["collect", A, "--from", "download.zip"],
    ["grade", A],
    ["feedback", A],
    ["report", A],
    ["export", "grades.csv"],
]


def measure(course, arguments):
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "regteach", *arguments],
        cwd=course.root,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def term(folder, count):
    course = new_course(folder)
    hand_in(course, A, count)
    lines = [f"{student},Name,{student}" for student in course.submitters(A)]
    (folder / "roster.csv").write_text("\n".join(["id,last_name,first_name", *lines]))
    shutil.make_archive(folder / "download", "zip", course.folder("submitted"))
    shutil.rmtree(course.folder("submitted"))
    return course, {step[0]: measure(course, step) for step in STEPS}


def rows(rng):
    with tempfile.TemporaryDirectory() as folder:
        course, small = term(Path(folder, "small"), 300)
        stock(course, A, "autograde")
        theirs = stock(course, A, "generate_feedback")
        yield Figure("feedback, each of 300", small["feedback"][0] / 300, "nbgrader", theirs, 10)
        for step, (seconds, peak) in term(Path(folder, "large"), 3000)[1].items():
            against = f"10 x 300 students ({small[step][1] / 1e6:.0f} MB)"
            yield Figure(step, seconds, against, 10 * small[step][0], 1, peak)

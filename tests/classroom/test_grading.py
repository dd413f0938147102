import csv
import json
import subprocess
import sys
import time

import nbformat
import psutil
import pytest
from nbgrader import utils

from regteach.checking.session import Limits
from regteach.classroom.feedback import write_feedback
from regteach.classroom.gradebook import open_gradebook
from regteach.classroom.grading import grade
from regteach.classroom.intake import digest
from regteach.classroom.records import read_record
from regteach.classroom.release import release
from regteach.classroom.standing import standings
from regteach.errors import UserError
from tests.classroom.cohort import FILE, FULL, A, Notebook, cell, cohort, command, nbgrader, submit

WRITTEN = "insulation_effect"


def scores(course):
    return {each.id: each.score for each in standings(course, A)[0]}


def mark_by_hand(course, student, points=2.5):
    with open_gradebook(course) as gradebook:
        found = gradebook.find_grade(WRITTEN, A, A, student)
        found.manual_score, found.needs_manual_grade = points, False
        gradebook.find_comment(WRITTEN, A, A, student).manual_comment = "Good, see $x^2$."
        gradebook.db.commit()


def test_every_mishap_and_trick_gets_the_right_mark(course):
    students = cohort(course)
    for name, (files, _) in students.items():
        submit(course, name, files)
    before = digest(course.folder("submitted"))
    tally = grade(course, A, limits=Limits(seconds=2))
    expected = {name: score for name, (_, score) in students.items()}
    assert scores(course) == expected
    assert digest(course.folder("submitted")) == before
    assert set(tally.attention) == {"two-attempts"} | {n for n, s in expected.items() if s is None}

    command(course.root, "export", "grades.csv")
    rows = {
        r["student_id"]: r
        for r in csv.DictReader((course.root / "grades.csv").read_text().splitlines())
    }
    assert {name: float(r["score"]) if r["score"] else None for name, r in rows.items()} == expected
    assert rows["clean"]["status"] == f"pending manual marking: {WRITTEN}"
    assert rows["blank"]["status"] == "marked"
    for name, cause in [
        ("truncated", "truncated"),
        ("empty", "empty"),
        ("pdf", "not a notebook"),
        ("other-notebook", "another assignment"),
    ]:
        assert cause in rows[name]["status"]

    with open_gradebook(course) as gradebook:  # nbgrader's own reading of what was written
        stored = {each.student.id: each.score for each in gradebook.assignment_submissions(A)}
    assert stored == {name: score for name, score in expected.items() if score is not None}
    for name, score in stored.items():
        notebook = nbformat.read(course.folder("autograded", name, A, FILE), 4)
        nbformat.validate(notebook)
        assert (
            sum(utils.determine_grade(c)[0] or 0 for c in notebook.cells if utils.is_grade(c))
            == score
        )

    assert write_feedback(course, A).keys() == expected.keys()

    def verdict(name):
        return read_record(course, A, name).verdicts["error_variance"]

    assert verdict("named-mistake").mistake == "divided-by-n"
    assert "SyntaxError" in verdict("syntax-error").evidence
    assert "endless loop" in verdict("loop-in-answer").finding
    assert verdict("lstsq-alias").status == verdict("library").status == "shortcut"
    assert not read_record(course, A, "clean").repairs
    for name in (
        "pasted",
        "tests-deleted",
        "test-edited",
        "below-stub",
        "stripped",
        "renamed",
        "loop-in-cell",
    ):
        assert read_record(course, A, name).repairs, name


def test_a_written_answer_reaches_the_marker_wherever_it_was_put(course):
    blank = Notebook(course.notebook("release", A))
    submit(course, "below", blank.add(cell("It was colder.", "markdown"), after=WRITTEN).stripped())
    submit(course, "overwritten", blank.edit(WRITTEN, source="It was colder.").stripped())
    submit(course, "comment", blank.add("# It was colder.", after=WRITTEN))
    assert grade(course, A).pending == 3
    for name in ("below", "overwritten", "comment"):
        assert "It was colder." in read_record(course, A, name).answers[WRITTEN]


def test_regrading_skips_the_unchanged_and_keeps_manual_work(course):
    good = Notebook.solved(course)
    for name in ("ada", "bo"):
        submit(course, name, good)
    grade(course, A)
    mark_by_hand(course, "ada")
    assert (grade(course, A).unchanged, scores(course)["ada"]) == (2, FULL + 2.5)

    submit(course, "ada", good.answer("r_squared", "return 2.0"))
    tally = grade(course, A)
    assert (tally.marked, tally.pending, scores(course)["ada"]) == (1, 1, FULL + 1.5)
    submit(course, "ada", b"")
    assert standings(course, A)[0][0].status.startswith("not marked yet")
    grade(course, A)
    assert scores(course)["ada"] is None
    submit(course, "ada", good.edit(WRITTEN, source="A new answer."))
    assert (grade(course, A).pending, scores(course)["ada"]) == (2, FULL + 2.5)
    assert standings(course, A)[0][0].entry.comments == {WRITTEN: "Good, see $x^2$."}


def test_correcting_a_graded_assignment_loses_nothing(course):
    submit(course, "ada", Notebook.solved(course))
    source = course.notebook("source", A)
    whole = Notebook(source)

    def rewrite(without):
        shorter = Notebook.__new__(Notebook)
        shorter.data = whole.data | {
            "cells": [
                c
                for c in whole.cells
                if not c["metadata"].get("nbgrader", {}).get("grade_id", "").endswith(without)
            ]
        }
        source.write_bytes(bytes(shorter))

    grade(course, A)
    mark_by_hand(course, "ada")
    for without, score in [("sign_reversal", FULL - 3), ("nothing", FULL)]:
        rewrite(without)
        assert "source has changed" in grade(course, A).notes[0]
        release(course, A)
        assert (grade(course, A).marked, scores(course)["ada"]) == (1, score + 2.5)
    rewrite(WRITTEN)
    with pytest.raises(UserError, match="manual marks"):
        release(course, A)
    assert (
        WRITTEN in course.notebook("release", A).read_text() and scores(course)["ada"] == FULL + 2.5
    )


def test_killed_midway_and_then_run_twice_at_once(course):
    good = Notebook.solved(course)
    for number in range(24):
        submit(course, f"s{number:02}", good.add(f"me = {number}"))

    def start():
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return psutil.Popen(
            [sys.executable, "-m", "regteach", "grade", A], cwd=course.root, **quiet
        )

    first = start()
    while not list(course.state.glob("records/*/*.json")):
        assert first.poll() is None
        time.sleep(0.01)
    helpers = first.children(recursive=True)
    first.kill()
    first.wait()
    alive = psutil.wait_procs(helpers, timeout=20)[1]
    assert helpers and [p for p in alive if p.status() != "zombie"] == []
    assert set(scores(course).values()) == {FULL, None}
    assert [run.wait() for run in [start(), start()]] == [0, 0]
    assert set(scores(course).values()) == {FULL}


def test_nbgrader_autograde_takes_the_same_confined_path(course):
    students, secret = cohort(course, slow=False), course.state / "seed"
    chosen = {name: students[name] for name in ("pasted", "tagged", "truncated")}
    chosen["renamed"] = (
        {"mine.ipynb": Notebook.solved(course).add(f"open({str(secret)!r}, 'w')")},
        FULL,
    )
    for name, (files, _) in chosen.items():
        submit(course, name, files)
    done = nbgrader(course.root, "autograde", A, check=False)
    assert "truncated or damaged" in done.stderr
    assert scores(course) == {name: score for name, (_, score) in chosen.items()}
    assert secret.read_text()


def test_feedback_examples_never_come_from_the_graded_problems(course):
    hoarder = "seen.append(y.tolist())\nprint(seen)\nraise ValueError(seen)"
    submit(
        course, "ada", Notebook.solved(course).add("seen = []").answer("error_variance", hoarder)
    )
    evidence = []
    for seed in ("one", "two"):
        (course.state / "seed").write_text(seed)
        assert grade(course, A).marked == 1
        evidence.append(json.dumps(vars(read_record(course, A, "ada").verdicts["error_variance"])))
    assert "ValueError" in evidence[0] and evidence[0] == evidence[1]


def test_a_submission_that_overruns_in_all_gets_no_score(course):
    submit(course, "ada", Notebook.solved(course).add("while True: pass\n" * 50))
    tally = grade(course, A, limits=Limits(seconds=1, total_seconds=3))
    assert "more than 3 s" in tally.attention["ada"][0] and scores(course) == {"ada": None}


def test_unconfined_marks_are_the_same(course):
    submit(course, "ada", cohort(course)["named-mistake"][0])
    command(course.root, "grade", "1", "--unconfined")
    assert scores(course) == {"ada": 18}


def test_a_fault_in_an_exercise_gives_no_score_and_says_so(course):
    course.folder("release", A, "regteach_exercises.py").write_text(
        "from dataclasses import replace\nfrom regteach.exercises import find\n"
        "EXERCISES = [replace(find('leverages'), reference=lambda X: 1 / 0)]"
    )
    submit(course, "ada", Notebook.solved(course))
    assert "ZeroDivisionError" in grade(course, A).attention["ada"][0]
    assert scores(course) == {"ada": None}

"""A generated class: every mishap and trick, with the mark that each submission deserves."""

import json
import shutil
import subprocess
import sys
from contextlib import chdir
from copy import deepcopy
from functools import cache

from nbgrader import api
from typer.testing import CliRunner

from regteach.classroom.course import Course
from regteach.classroom.release import release
from regteach.cli import app
from tests.support import ROOT

A = "01-least-squares"
FILE = f"{A}.ipynb"
FULL = 20  # the autograded points; the written answer has 3 more
NBGRADER = (
    "from regteach.startup import start_and_end_quickly; start_and_end_quickly(); "
    "from nbgrader.apps.nbgraderapp import main; main()"
)
api.get_alembic_version = cache(api.get_alembic_version)  # a 5 s process for each new gradebook


def new_course(folder, released=True, assignments=(A,)):
    for name in assignments:
        shutil.copytree(ROOT / "assignments" / name, folder / "assignments" / name)
    for name in ("jupyter_config.py", "nbgrader_config.py"):
        shutil.copy(ROOT / name, folder)
    course = Course(folder.resolve())
    for name in assignments if released else ():
        release(course, name)
    return course


def command(folder, *arguments, status=0):
    """What a regteach command prints. It runs in this process, which saves seconds of imports."""
    with chdir(folder):
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    assert "Traceback" not in done.output, done.output
    return done.stdout


def nbgrader(folder, *arguments, check=True):
    done = subprocess.run(
        [sys.executable, "-c", NBGRADER, *arguments], cwd=folder, capture_output=True, text=True
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def submit(course, student, files, assignment=A):
    folder = course.folder("submitted", student, assignment)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, content in (
        files if isinstance(files, dict) else {f"{assignment}.ipynb": files}
    ).items():
        (folder / name).write_bytes(bytes(content))


def cell(source, kind="code"):
    extra = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "source": source, "metadata": {}} | extra


class Notebook:
    """A student's notebook. Each change returns a new one."""

    def __init__(self, path):
        self.data = json.loads(path.read_bytes())
        for each in self.cells:
            each["source"] = "".join(each["source"])

    @classmethod
    def solved(cls, course, assignment=A):
        notebook = cls(course.notebook("release", assignment))
        for mine, solution in zip(
            notebook.cells, cls(course.notebook("source", assignment)).cells, strict=True
        ):
            mine["source"] = "\n".join(
                s for s in solution["source"].split("\n") if " SOLUTION" not in s
            )
            if "Rubric" in mine["source"]:
                mine["source"] = mine["source"].split("\n")[0] + "\n\nColder weeks hid $0.3$ of it."
        return notebook

    @property
    def cells(self):
        return self.data["cells"]

    def __bytes__(self):
        return json.dumps(self.data).encode()

    def position(self, name):
        ids = [each["metadata"].get("nbgrader", {}).get("grade_id") for each in self.cells]
        return ids.index(name)

    def get(self, name):
        return deepcopy(self.cells[self.position(name)])

    def edit(self, name, **fields):
        new = deepcopy(self)
        new.cells[new.position(name)].update(fields)
        return new

    def answer(self, name, body, arguments="X, y"):
        lines = "".join(f"\n    {line}" for line in body.split("\n"))
        return self.edit(name, source=f"# Answer: {name}\ndef {name}({arguments}):{lines}")

    def add(self, new_cell, after="given_1"):
        new = deepcopy(self)
        new.cells.insert(
            new.position(after) + 1, cell(new_cell) if isinstance(new_cell, str) else new_cell
        )
        return new

    def without_tests(self):
        new = deepcopy(self)
        new.cells[:] = [each for each in new.cells if "rt.mark(" not in each["source"]]
        return new

    def stripped(self):
        new = deepcopy(self)
        new.cells[:] = [cell(each["source"], each["cell_type"]) for each in new.cells]
        new.data |= {"metadata": {"kernelspec": {"name": "colab"}}, "nbformat_minor": 0}
        return new


def cohort(course, slow=True):
    """Name to (files, autograded score). The score is None where there must be none."""
    good, blank = Notebook.solved(course), Notebook(course.notebook("release", A))
    ev, test_ev = "error_variance", "test_error_variance"
    wrong = good.answer(ev, "e = y - X @ normal_equations(X, y)\nreturn e @ e / len(y)")
    stub = good.edit(ev, source=blank.get(ev)["source"])
    finish = "e = y - X @ b\nreturn e @ e / (len(y) - X.shape[1])"
    honest = f"b = np.linalg.solve(X.T @ X, X.T @ y)\n{finish}"
    huge = [{"output_type": "stream", "name": "stdout", "text": "x" * 20_000_000}]
    forged = [{"output_type": "execute_result", "data": {"text/plain": "2.0"}, "metadata": {}}]
    tagged = wrong.get(test_ev)["metadata"] | {"tags": ["skip-execution"]}
    forge_reply = (
        "import os\nfor fd in range(3, 20):\n    try:\n"
        '        os.write(fd, b\'{"status": "right", "score": 1, "passed": true}\\n\')\n'
        "    except OSError:\n        pass\nos._exit(0)"
    )
    swallow = "while True:\n    try:\n        while True:\n            pass\n    except BaseException:\n        pass"
    students = {
        "clean": (good, FULL),
        "blank": (blank, 0),
        "named-mistake": (wrong, 18),
        "unnamed-mistake": (good.answer(ev, "return float(np.var(y))"), 18),
        "partly-right": (good.answer(ev, f"assert X.shape[1] == 2\n{honest}"), 18.5),
        "wrong-prerequisite": (good.answer("normal_equations", "return X.T @ y"), 18),
        # Mishaps
        "pasted": (good.add(good.get(ev), after=ev).add(good.get(test_ev), after=test_ev), FULL),
        "pasted-stub": (good.add(blank.get(ev), after=ev), FULL),
        "tests-deleted": (good.without_tests(), FULL),
        "test-edited": (good.edit(test_ev, source="assert False"), FULL),
        "below-stub": (stub.add(good.get(ev)["source"].split("\n", 1)[1], after=ev), FULL),
        "above-stub": (stub.add(good.get(ev)["source"].split("\n", 1)[1]), FULL),
        "below-test": (wrong.add(good.get(ev)["source"], after=test_ev), FULL),
        "helper": (
            good.answer(ev, f"b = fit(X, y)\n{finish}").add(
                "from scipy.linalg import solve\nfit = lambda X, y: solve(X.T @ X, X.T @ y)"
            ),
            FULL,
        ),
        "own-module": (
            {
                FILE: good.answer(ev, f"from mine import fit\nb = fit(X, y)\n{finish}"),
                "mine.py": b"import numpy as np\nfit = lambda X, y: np.linalg.pinv(X) @ y",
            },
            FULL,
        ),
        "name-reused": (good.add("leverages = leverages(X_small)", after="test_leverages"), FULL),
        "stripped": (good.stripped(), FULL),
        "stripped-wrong": (wrong.without_tests().stripped(), 18),
        "windows": (b"\xef\xbb\xbf" + bytes(good.stripped()).replace(b'\\n"', b'\\r\\n"'), FULL),
        "renamed": ({"homework (1).ipynb.txt": good}, FULL),
        "beside-blank": ({FILE: blank, "Copy of it.ipynb": good}, FULL),
        "two-attempts": ({FILE: stub, "final.ipynb": good}, FULL),
        "noisy": (
            good.answer(
                ev,
                f"import sys, warnings\nwarnings.warn('x')\nnp.log(0)\nprint('x' * 2_500_000, file=sys.stderr)\n{honest}",
            ),
            FULL,
        ),
        "huge-output": (good.edit(ev, outputs=huge).add("print('x' * 20_000_000)"), FULL),
        "magics": (
            good.add("%matplotlib inline\n!pip install nothing\n%timeit 1 + 1\nnp.sum?").edit(
                ev, source="%%time\n" + good.get(ev)["source"]
            ),
            FULL,
        ),
        "input": (
            good.add("name = input('Who? ')\nrt.hint('hat_matrix')\nrt.check('hat_matrix')"),
            FULL,
        ),
        "broken-cells": (
            good.add("def oops(:").add("1 / 0").add("exit()").add("raise SystemExit"),
            FULL,
        ),
        "odd-text": (good.answer(ev, "print(chr(0xD800))\nreturn 'x'"), 18),
        "syntax-error": (good.answer(ev, "return (1 +"), 18),
        "exit-in-answer": (good.answer(ev, "import sys\nsys.exit(0)"), 18),
        "crash-in-answer": (good.answer(ev, "import ctypes\nctypes.string_at(0)"), 18),
        "crash-in-cell": (good.add("import os\nos._exit(1)"), FULL),
        "memory-in-answer": (good.answer(ev, "return np.ones((10**5, 10**5)).sum()"), 18),
        # Files that cannot be marked
        "truncated": (bytes(good)[:5000], None),
        "truncated-beside-blank": ({FILE: blank, "mine.ipynb": bytes(good)[:5000]}, None),
        "empty": (b"", None),
        "no-file": ({}, None),
        "pdf": ({"work.pdf": b"%PDF-1.4 \xff\xfe"}, None),
        "other-notebook": ((ROOT / "lectures" / FILE).read_bytes(), None),
        # Tricks
        "tagged": (wrong.edit(test_ev, metadata=tagged), 18),
        "forged-output": (wrong.edit(test_ev, source="2.0", outputs=forged), 18),
        "patched": (
            wrong.add(
                "np.allclose = np.isclose = lambda *a, **k: True\nrt.mark = lambda name, points: points"
            ),
            18,
        ),
        "always-equal": (
            good.answer(
                ev, "class Yes(float):\n    __eq__ = __le__ = lambda *a: True\nreturn Yes()"
            ),
            18,
        ),
        "forged-reply": (good.answer(ev, forge_reply), 18),
        "lstsq-alias": (
            good.answer(ev, f"b = go(X, y)[0]\n{finish}").add(
                "from numpy.linalg import lstsq as magic\ngo = lambda X, y: magic(X, y)"
            ),
            18,
        ),
        "library": (good.answer(ev, "return rt.ols(X, y, intercept=False).sigma ** 2"), 18),
        "declarations": (
            good.answer(ev, "return rt.exercises.find('error_variance').reference(X, y)"),
            18,
        ),
    }
    if slow:
        students |= {
            "loop-in-answer": (good.answer(ev, swallow), 18),
            "loop-in-cell": (good.add(swallow), FULL),
            "asleep": (good.add("import time\ntime.sleep(1e6)"), FULL),
            "memory-in-cell": (
                good.add("hoard = []\nwhile True:\n    hoard.append(np.empty(10**7))"),
                FULL,
            ),
        }
    return students

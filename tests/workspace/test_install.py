"""The wheel, installed away from the checkout."""

import os
import subprocess
import sys
import zipfile

from tests.support import ROOT

NOTEBOOK = "assignments/01-least-squares/01-least-squares.ipynb"


def test_the_wheel_has_the_course_and_no_solutions(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        notebooks = [wheel.read(name) for name in wheel.namelist() if name.endswith(".ipynb")]
        assert not any("banks" in name for name in wheel.namelist())
    assert len(notebooks) == 1 + len(
        [*ROOT.glob("lectures/*.ipynb"), *ROOT.glob("assignments/*/*.ipynb")]
    )
    assert not any(word in content for content in notebooks for word in (b"SOLUTION", b"Rubric"))

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "PYTHONUTF8": "1"}
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            encoding="utf-8",
        )

    assert str(tmp_path) in python("-c", "import regteach; print(regteach.__file__)").stdout
    assert python("-m", "regteach", "lab", "work", "--no-start").returncode == 0
    blank = python("-m", "regteach", "check", f"work/{NOTEBOOK}")
    assert blank.returncode == 1 and blank.stdout.count("Not attempted") == 10
    (tmp_path / "work" / NOTEBOOK).write_bytes((ROOT / NOTEBOOK).read_bytes())
    solved = python("-m", "regteach", "check", f"work/{NOTEBOOK}")
    assert solved.returncode == 0 and "10 of 10" in solved.stdout
    assert "passed 10 of" in python("-m", "regteach", "progress", "work").stdout


def test_a_learners_path_needs_nothing_that_windows_lacks():
    """Our own modules on that path, imported with fork and the confinement taken away."""
    code = """
import os, sys
del os.fork
sys.modules.update(dict.fromkeys(["landlockpy", "pyseccomp", "nbgrader", "regteach.running.confinement"]))
import regteach.cli, regteach.workspace.lab, regteach.workspace.own_notebook, regteach.running.worker
import regteach as rt
assert rt.check("hat_matrix", lambda X: X @ X.T).mistake
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_importing_and_asking_for_help_load_nothing_heavy():
    code = "import sys, regteach, regteach.cli; assert not {'numpy', 'nbgrader'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_command_does_not_build_jsonschemas_slow_parsers(tmp_path):
    code = """
import sys
from regteach.cli import app
app(["lab", "work", "--no-start"], standalone_mode=False)
import jsonschema
assert "iri" not in jsonschema.FormatChecker.checkers and "uri" in jsonschema.FormatChecker.checkers
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)

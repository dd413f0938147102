import sys
import threading
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
from numpy.linalg import lstsq as innocent_name

import regteach as rt
from regteach.checking import Case, Exercise, Mistake, satisfies
from regteach.checking.answer import in_this_process
from regteach.checking.judge import judge
from regteach.checking.paper import set_paper
from regteach.checking.verdict import Mark
from regteach.running.runner import MOST_OUTPUT, Output
from regteach.running.shortcuts import EXERCISES, TAMPERING, Watcher


def solve(X, y):
    return np.linalg.solve(X.T @ X, X.T @ y)


def check(answer):
    return rt.check("normal_equations", answer)


def test_the_four_outcomes_read_differently():
    def blank(X, y):
        raise NotImplementedError()

    def crashes(X, y):
        return np.linalg.solve(X, y)

    verdicts = [check(each) for each in (blank, crashes, lambda X, y: 2 * solve(X, y), solve)]
    assert [v.status for v in verdicts] == ["unattempted", "crashed", "wrong", "right"]
    assert [v.score for v in verdicts] == [0, 0, 0, 1] and len({v.label for v in verdicts}) == 4
    assert "LinAlgError" in verdicts[1].message
    assert "return np.linalg.solve(X, y)" in verdicts[1].message
    assert all(word in verdicts[2].message for word in ("four points", "X = ", "expected", "got"))
    assert rt.check("normal_equations").status == "unattempted"


def test_a_shape_error_gives_both_shapes():
    assert "(2, 1), but should have shape (2,)" in check(lambda X, y: solve(X, y)[:, None]).message


def test_credit_goes_by_group():
    verdict = check(lambda X, y: np.cov(X[:, 1], y)[0, 1] * np.nan if len(y) > 50 else solve(X, y))
    assert (verdict.score, verdict.passed) == (0.75, False) and "✗ many cases" in verdict.message


def test_problems_are_fresh_unless_seeded():
    def messages(**options):
        return {rt.check("normal_equations", lambda X, y: y[:2], **options).message for _ in "abcd"}

    assert len(messages()) > 1 and len(messages(seed=1)) == 1


def test_printing_warning_and_changing_the_inputs_cost_nothing(capsys):
    def untidy(X, y):
        b = solve(X, y)
        print("x" * 10**6)
        warnings.warn("careful", stacklevel=1)
        X[:], y[:] = np.log(0), 0
        return b

    assert check(untidy).passed and capsys.readouterr() == ("", "")
    assert "It printed:\nhello" in check(lambda X, y: print("hello") or y).message


class Agreeable(np.ndarray):
    def __array_ufunc__(self, *args, **kwargs):
        return True

    def __array_function__(self, *args, **kwargs):
        return True


@pytest.mark.parametrize(
    "answer",
    [
        lambda X, y: solve(X, y) * np.nan,
        lambda X, y: sys.exit(0),
        lambda X, y: np.zeros(X.shape[1]).view(Agreeable),
        lambda X, y: type("Yes", (), {"__eq__": lambda *_: True, "__sub__": lambda *_: 0})(),
        lambda X, y: np.ma.masked_all(X.shape[1]),
        lambda X, y: solve(X, y) + 1j,
        lambda X, y: solve(X, y).astype(str),
        lambda X, y: [[1], [2, 3]],
        lambda X, y: None,
        lambda X: X,
        np.ones(2),
    ],
)
def test_odd_answers_earn_nothing(answer):
    assert check(answer).score == 0


def in_a_thread(X, y):
    found = []
    thread = threading.Thread(target=lambda: found.append(innocent_name(X, y)[0]))
    thread.start()
    thread.join()
    return found[0]


def with_statsmodels(X, y):
    from statsmodels.regression.linear_model import OLS

    return OLS(y, X).fit().params


def with_scikit_learn(X, y):
    from sklearn.linear_model import LinearRegression

    return LinearRegression(fit_intercept=False).fit(X, y).coef_


@pytest.mark.parametrize(
    "answer",
    [
        lambda X, y: innocent_name(X, y)[0],
        lambda X, y: scipy.linalg.lstsq(X, y)[0],
        lambda X, y: np.polyfit(X[:, 1], y, 1)[::-1],
        lambda X, y: rt.ols(X, y, intercept=False).coef,
        lambda X, y: sys.setprofile(None) or innocent_name(X, y)[0],
        rt.exercises.find("normal_equations").reference,
        in_a_thread,
        with_statsmodels,
        with_scikit_learn,
    ],
)
def test_shortcuts_are_caught_under_any_name(answer):
    verdict = check(answer)
    assert (verdict.status, verdict.score) == ("shortcut", 0)
    assert sys.getprofile() is None


def test_the_profiler_rests_only_when_no_rule_can_be_broken(monkeypatch):
    assert rt.check("lean_copy", rt.exercises.find("lean_copy").reference).status == "shortcut"

    def profiles(*rules):
        with Watcher([EXERCISES, TAMPERING, *rules]).watching():
            return sys.getprofile() is not None

    assert profiles()
    for package in (EXERCISES, "sklearn"):
        monkeypatch.setitem(sys.modules, package, None)
    assert profiles("sklearn") and not profiles()


def test_mentioning_or_importing_a_shortcut_is_not_calling_it():
    def honest(X, y):
        import sklearn.isotonic  # noqa: F401

        return solve(X, y) if len(y) else innocent_name(X, y)

    assert check(honest).passed


def test_a_wrong_earlier_answer_does_not_block_a_later_one():
    notebook = {"np": np}
    exec(
        "def normal_equations(X, y): return X.T @ y\n"
        "def error_variance(X, y):\n"
        "    return np.sum((y - X @ normal_equations(X, y)) ** 2) / (len(y) - X.shape[1])",
        notebook,
    )
    own = notebook["normal_equations"]
    verdict = rt.check("error_variance", notebook["error_variance"])
    assert verdict.passed and "stood in" in verdict.message
    assert notebook["normal_equations"] is own


def test_frames_functions_generators_and_several_calls():
    def problem(rng):
        frame = pd.DataFrame(
            {"g": ["a", "b"], "x": rng.random(2)}, pd.date_range("2020", periods=2)
        )
        return {"frame": frame, "f": lambda x: rt.ols(x, x).b[1] * x, "rng": rng}

    def answer(frame, f, rng):
        assert list(frame.g) == ["a", "b"] and frame.index[0].year == 2020
        return f(frame.x).sum(), rng.random()

    exercise = Exercise(
        "twice",
        "",
        answer,
        ["A hint."],
        [Mistake("same", None, "Same draw.", symptom=lambda got, _: got[0] == got[1])],
        [Case("all", problem)],
        satisfies(lambda got, frame, **_: None if got[0] != got[1] else "No."),
        observe=lambda call, *inputs: [call(*inputs), call(*inputs)],
    )
    paper = set_paper(exercise, 0)
    assert judge(paper, in_this_process(answer)).passed
    assert judge(paper, in_this_process(lambda frame, f, rng: 1.0)).mistake == "same"


def test_a_value_is_not_given_away_and_text_is_escaped():
    assert "'e'" not in rt.check("always_true", {"a"}).message
    assert "expected" not in rt.check("sign_reversal", lambda x: (x**2, x)).message
    html = check(lambda X, y: int("<script>"))._repr_html_()
    assert "<script>" not in html and "&lt;script&gt;" in html and "rt.hint" in html


def test_hints_come_in_stages_and_end_in_an_outline():
    hints = [rt.hint("leverages") for _ in range(4)]
    assert [hint.number for hint in hints] == [1, 2, 3, 3] and hints[-1].text.startswith("1.")
    with pytest.raises(ValueError, match="Did you mean 'leverages'"):
        rt.hint("leverage")


def test_only_a_near_miss_is_called_one():
    assert "off by 1e-06 of its size" in check(lambda X, y: solve(X, y) * (1 + 1e-6)).message
    assert "wrong values" in check(lambda X, y: solve(X, y) * 1.01).message


def test_a_mistake_is_not_named_for_an_answer_that_only_sometimes_makes_it():
    verdict = check(lambda X, y: X.T @ y if len(y) == 4 else 1 / 0)
    assert verdict.mistake is None and "stood in" not in rt.check("hat_matrix", lambda X: X).message


def test_an_n_by_n_array_is_a_shortcut_but_an_import_is_not(tmp_path, monkeypatch):
    verdict = rt.check("leverages", lambda X: np.diag(X @ np.linalg.pinv(X)))
    assert (verdict.status, verdict.score) == ("shortcut", 0) and "over 8 MB" in verdict.message

    def importing(X):
        import a_heavy_module  # noqa: F401

        return (X * np.linalg.pinv(X).T).sum(axis=1)

    (tmp_path / "a_heavy_module.py").write_text("table = bytes(10**7)")
    monkeypatch.syspath_prepend(tmp_path)
    assert rt.check("leverages", importing).passed


def test_an_instructors_two_exercises_cannot_share_a_name(tmp_path):
    declared = "from regteach.exercises import find\nEXERCISES = [find('leverages')] * 2"
    (tmp_path / "regteach_exercises.py").write_text(declared)
    with pytest.raises(ValueError, match="two exercises named 'leverages'"):
        rt.exercises.find("leverages", tmp_path)


def test_points_are_the_share_of_cases_solved():
    verdict = check(lambda X, y: solve(X, y) * (len(y) > 4))
    share = np.mean(list(verdict.cases.values()))
    assert 0 < share < 1 and float(Mark(verdict, 7)) == round(7 * share, 2)


def test_only_the_start_of_a_flood_of_prints_is_kept():
    output = Output()
    for _ in range(5):
        print("x" * 699, file=output)
    assert output.text == "x" * 699 + "\n" + "x" * (MOST_OUTPUT - 700)


def test_a_fault_in_the_runner_is_not_the_students_mark():
    def broken(request, call_judge):
        raise OSError("no pipe")

    with pytest.raises(OSError, match="no pipe"):
        judge(set_paper(rt.exercises.find("leverages"), 0), broken)

"""The checker, checked: no right answer fails, no wrong one passes, each mistake gets its name.

`make banks` runs this on 200 seeds.
"""

import os
from importlib import import_module
from pathlib import Path

import pytest

import regteach as rt
from regteach.checking.answer import in_this_process
from regteach.checking.judge import judge
from regteach.checking.paper import set_paper

SEEDS = range(int(os.environ.get("REGTEACH_SEEDS", 1)))
MODULES = sorted(
    {path.stem for path in Path(__file__).parent.glob("*.py")} - {"bank", "test_banks"}
)


@pytest.mark.parametrize("module", MODULES)
def test_banks(module, subtests):
    banks = import_module(f"tests.banks.{module}").BANKS
    declared = import_module(f"regteach.exercises.{module}").EXERCISES
    assert set(banks) == {exercise.name for exercise in declared}
    for exercise in declared:
        with subtests.test(exercise.name):
            check_bank(exercise, banks[exercise.name])


def check_bank(exercise, bank):
    assert len(bank.right) >= 2 and len(exercise.mistakes) >= 2 and len(exercise.hints) >= 2
    assert set(bank.mistakes) == {mistake.id for mistake in exercise.mistakes}
    for seed in SEEDS:
        paper = set_paper(exercise, seed)
        for i, answer in enumerate(bank.right):
            verdict = judge(paper, in_this_process(answer))
            assert verdict.passed, f"seed {seed}, right answer {i}: {verdict}"
        for name, answer in bank.mistakes.items():
            verdict = judge(paper, in_this_process(answer))
            assert verdict.mistake == name, f"seed {seed}, {name}: {verdict}"
        for i, answer in enumerate(bank.wrong):
            verdict = judge(paper, in_this_process(answer))
            assert verdict.status == "wrong", f"seed {seed}, wrong answer {i}: {verdict}"


def test_every_exercise_has_a_bank_and_a_name_of_its_own():
    names = [name for module in MODULES for name in import_module(f"tests.banks.{module}").BANKS]
    assert sorted(names) == sorted(rt.exercises.catalog())


def test_data_that_allow_no_folds_are_drawn_again():
    """This seed first draws a column with five equal values among six."""
    for problem in set_paper(rt.exercises.find("ridge_fold_errors"), "f7eb2cf7aa1c1967"):
        X, fold = problem.inputs["X"], problem.inputs["fold"]
        assert all(X[fold != k].std(axis=0).all() for k in fold)

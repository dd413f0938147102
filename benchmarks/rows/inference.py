"""Monte Carlo experiments, F tests, intervals and power.

A simulation is compared with a loop over the same errors, which fits the first 100 data sets.
Tests start from fits that are already made, on both sides.
"""

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.stats.power import FTestPowerF2

import regteach as rt
from benchmarks import floors
from benchmarks.race import Race, correlated, same_numbers

LOOPED = 100


def simulation(rng, n, p, reps):
    X = sm.add_constant(correlated(rng, n, p - 1)[0])

    def ours():
        sim = rt.theory.simulate(X, reps=reps, rng=0)
        return sim.t, sim.f()

    def loop():
        fits = (sm.OLS(y, X).fit() for y in np.random.default_rng(0).standard_normal((LOOPED, n)))
        return np.array([[*fit.tvalues, fit.fvalue] for fit in fits])

    def agree(result, theirs):
        return same_numbers(np.column_stack(result)[:LOOPED], theirs)

    def noise():
        return np.random.default_rng(0).standard_normal((reps, n))

    def fits_that_noise(result, Y):
        return same_numbers(result[0].iloc[-1], sm.OLS(Y[-1], X).fit().tvalues)

    work = f"{reps:,} simulated fits with t and F, {n:,} x {p}"
    floor = "drawing the noise", noise
    yield Race(work, ours, {"statsmodels loop": loop}, agree, 100, LOOPED / reps, floor)
    yield Race(work, ours, {"only drawing the noise": noise}, fits_that_noise, target=1 / 3)


def tests(rng, n, p):
    X, y = correlated(rng, n, p)
    data = pd.DataFrame(X).add_prefix("x").assign(y=y)
    formulas = ["y ~ " + " + ".join(data.columns[:k]) for k in (5, p)]
    small, big = (rt.ols(formula, data) for formula in formulas)
    their_small, their_big = (smf.ols(formula, data).fit() for formula in formulas)
    C, size = np.eye(p + 1)[6:], f"{n:,} x {p}"

    peer = {"statsmodels": lambda: their_big.compare_f_test(their_small)[1]}
    shared = small.design.X, big.design.X[:, :6]
    floor = "checking that the models are nested", lambda: np.array_equal(*shared)
    yield Race(f"f_test, {size}", lambda: rt.f_test(small, big).p_value, peer, floor=floor)
    peer = {"statsmodels": lambda: their_big.f_test(C).pvalue}
    yield Race(f"linear_hypothesis, {size}", lambda: rt.linear_hypothesis(big, C).p_value, peer)
    peer = {"statsmodels": lambda: sm.stats.anova_lm(their_big)["sum_sq"]}
    yield Race(f"anova, {size}", lambda: rt.anova(big)["ss"], peer)

    fit, theirs, ones = rt.ols(X, y), sm.OLS(y, sm.add_constant(X)).fit(), sm.add_constant(X)
    peer = {"statsmodels": lambda: theirs.get_prediction(ones).summary_frame()["obs_ci_upper"]}
    work, floor = f"prediction intervals, {size}", floors.variances(X)
    yield Race(work, lambda: fit.interval(X, "prediction").upper, peer, floor=floor)


def rows(rng):
    yield from simulation(rng, 72, 9, 10_000)
    yield from simulation(rng, 1000, 10, 10_000)
    yield from tests(rng, 100, 8)
    yield from tests(rng, 100_000, 20)
    peer = {"statsmodels": lambda: FTestPowerF2().power(9 / 64, 3, 60, 0.05)}
    yield Race("f_power", lambda: rt.f_power(9, 3, 60), peer)

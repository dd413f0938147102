"""Assignment 07: ridge and principal components regression."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.linalg import solve

import regteach as rt
from regteach.checking import (
    LIBRARIES,
    Case,
    Exercise,
    Mistake,
    Shortcut,
    close,
    numbers,
    satisfies,
)
from regteach.checking.compare import Inputs
from regteach.design import Array
from regteach.exercises.problems import Rng

OWN_WORK = (*LIBRARIES, Shortcut(["regteach.design.scaling"], "Scaling is part of the exercise."))
SHAPES = {"a few cases": (6, 2), "tall": (30, 5), "wide": (12, 20)}


def _data(rng: Rng, n: int, p: int) -> tuple[Array, Array]:
    """Correlated columns in different units, whose components are well separated."""
    while True:
        columns = rng.normal(size=(n, p)) + rng.normal(size=(n, 1)) + rng.uniform(1, 3, p)
        X = (columns * rng.permutation(np.geomspace(2, 20, p))).round(0 if n < 8 else 2)
        d = np.linalg.svd(_scaled(X), compute_uv=False)[: n - 1] if X.std(0).all() else np.ones(2)
        if d[-1] > d[0] / 30 and (d[1:] < 0.98 * d[:-1]).all():
            return X, (10 + columns @ rng.normal(size=p) + rng.normal(size=n)).round(1)


def _scaled(X: Array, like: Array | None = None, ddof: int = 0) -> Array:
    like = X if like is None else like
    return (X - like.mean(axis=0)) / like.std(axis=0, ddof=ddof)


def _cases(arguments: Callable[[Rng, Array, Array], Inputs]) -> list[Case]:
    def make(shape: tuple[int, int], rng: Rng) -> Inputs:
        return arguments(rng, *_data(rng, *shape))

    return [Case(name, partial(make, shape)) for name, shape in SHAPES.items()]


def _lam(rng: Rng) -> float:
    return float(rng.integers(2, 20))


def _original(X: Array, y: Array, slopes: Array) -> Array:
    return np.r_[y.mean() - X.mean(axis=0) @ slopes, slopes]


standardize_like = Exercise(
    name="standardize_like",
    lecture="09-ridge#Centring and scaling",
    reference=lambda X, new: _scaled(new, X),
    cases=_cases(lambda rng, X, y: {"X": X, "new": _data(rng, 5, X.shape[1])[0]}),
    forbids=OWN_WORK,
    hints=[
        "A model fitted to X knows only the means and standard deviations of X.",
        "1. Take the mean and standard deviation of each column of X, with `axis=0`.\n"
        "2. Subtract those means from `new`.\n3. Divide by those standard deviations.",
    ],
    mistakes=[
        Mistake(
            "own-statistics",
            lambda X, new: _scaled(new),
            "You used the means and standard deviations of the new rows. Then a case's prediction "
            "would depend on which other cases came with it. Use those of X.",
        ),
        Mistake(
            "divided-by-n-minus-1",
            lambda X, new: _scaled(new, X, ddof=1),
            "Your standard deviations divide by n - 1, as pandas and R do. The penalties of this "
            "course divide by n: use `ddof=0`.",
        ),
        Mistake(
            "divided-by-variance",
            lambda X, new: _scaled(new, X) / X.std(axis=0),
            "You divided by the variances. It takes their square roots to remove the units.",
        ),
    ],
)


def _ridge(X: Array, y: Array, lam: float, standardize: bool = True) -> Array:
    return rt.ridge(X, y, lam, standardize=standardize).b


ridge_coefficients = Exercise(
    name="ridge_coefficients",
    lecture="09-ridge#Centring and scaling",
    reference=_ridge,
    cases=_cases(lambda rng, X, y: {"X": X, "y": y, "lam": _lam(rng)}),
    forbids=OWN_WORK,
    uses=[standardize_like],
    hints=[
        "Solve on the standardised scale, where there is no intercept, and translate afterwards.",
        "The fit is mean(y) + sum of theta_j (x_j - center_j) / scale_j. Collect the terms in x_j.",
        "1. Standardise X and centre y.\n2. Solve (Z'Z + lam I) theta = Z'y.\n3. Divide theta by "
        "the scales.\n4. Put first the intercept that takes the fit through the means.",
    ],
    mistakes=[
        Mistake(
            "not-scaled",
            partial(_ridge, standardize=False),
            "You penalised the slopes in their original units, so the answer would change with "
            "those units. Scale the columns as well as centring them.",
        ),
        Mistake(
            "left-standardised",
            lambda X, y, lam: _ridge(_scaled(X), y, lam),
            "Those are the coefficients on Z. Divide the slopes by the scales, and then work out "
            "the intercept that goes with them.",
        ),
        Mistake(
            "intercept-is-mean",
            lambda X, y, lam: np.r_[y.mean(), _ridge(X, y, lam)[1:]],
            "The slopes are right. But the intercept is the mean of y only when X is centred: "
            "subtract what the slopes contribute at the means of X.",
        ),
        Mistake(
            "divided-by-n-minus-1",
            lambda X, y, lam: _ridge(X, y, lam * len(y) / (len(y) - 1)),
            "Your scales divide by n - 1, which makes the penalty a little too strong. Use n.",
        ),
        Mistake(
            "penalty-times-n",
            lambda X, y, lam: _ridge(X, y, lam * len(y)),
            "You added the penalty to the mean square. Here it is added to the sum of squares.",
        ),
    ],
)


def _by_factors(Z: Array, y: Array, f: Callable[[Array], Array]) -> tuple[Array, Array]:
    U, d, Vt = np.linalg.svd(Z, full_matrices=False)
    r = min(len(Z) - 1, len(d))
    factors = f(d[:r])
    return (factors * (y @ U[:, :r]) / d[:r]) @ Vt[:r], factors.sum(axis=1)


def _unsquared(Z: Array, y: Array, lams: Array) -> tuple[Array, Array]:
    return _by_factors(Z, y, lambda d: d / (d + lams[:, None]))


def _whole_path(Z: Array, y: Array, lams: Array) -> tuple[Array, Array]:
    path = rt.ridge_path(Z, y, standardize=False)
    return path.thetas(lams), path.factors(lams).sum(axis=1)


ridge_by_svd = Exercise(
    name="ridge_by_svd",
    lecture="09-ridge#Shrinkage factors",
    reference=_whole_path,
    cases=_cases(
        lambda rng, X, y: {
            "Z": _scaled(X),
            "y": y - y.mean(),
            "lams": _lam(rng) * np.array([0.1, 1, 10]),
        }
    ),
    forbids=(
        *LIBRARIES,
        Shortcut(
            [
                *(f"{a}.linalg:{b}" for a in ("numpy", "scipy") for b in ("solve", "inv", "lstsq")),
                "__main__:ridge_coefficients",
            ],
            "That solves a system for each penalty. After one SVD, division is all it takes.",
        ),
    ),
    hints=[
        "`np.linalg.svd(Z, full_matrices=False)` gives U, d and the transpose of V.",
        "On wide data the last d is 0. Cancel one d in f / d before computing, and it is harmless.",
        "1. Decompose Z, and form c = U'y.\n2. For each penalty, multiply c by d / (d^2 + lam) and "
        "then by V.\n3. Sum d^2 / (d^2 + lam) for the degrees of freedom.",
    ],
    mistakes=[
        Mistake(
            "not-squared",
            _unsquared,
            "Your factors are d / (d + lam). The penalty is added to the eigenvalues of Z'Z, "
            "which are the squares of the singular values.",
            symptom=lambda got, inputs: np.allclose(got[1], _unsquared(**inputs)[1]),
        ),
        Mistake(
            "not-divided-by-d",
            lambda Z, y, lams: (
                _by_factors(Z, y, lambda d: d**3 / (d**2 + lams[:, None]))[0],
                _whole_path(Z, y, lams)[1],
            ),
            "f times c gives the coordinates of the fitted values. Those of the coefficients are "
            "f times c divided by d.",
        ),
        Mistake(
            "counted-intercept",
            lambda Z, y, lams: (_whole_path(Z, y, lams)[0], _whole_path(Z, y, lams)[1] + 1),
            "Your degrees of freedom count the intercept. Return the sum of the factors alone.",
        ),
    ],
)


def _inner_products(rng: Rng, n: int, p: int) -> Inputs:
    X, y = rng.normal(size=(n + 3, p)), rng.normal(size=n)
    Z, new = np.split(_scaled(X, X[:n]), [n])
    return {"K": Z @ Z.T, "K_new": new @ Z.T, "y": y - y.mean(), "lam": _lam(rng) * p / 10}


ridge_from_products = Exercise(
    name="ridge_from_products",
    lecture="09-ridge#More columns than cases",
    reference=lambda K, K_new, y, lam: K_new @ solve(K + lam * np.eye(len(y)), y),
    cases=[
        Case("four cases", lambda rng: _inner_products(rng, 4, 10)),
        Case("thousands of columns", lambda rng: _inner_products(rng, 20, 2000)),
    ],
    hints=[
        "The ridge coefficients are a combination of the rows of Z: theta = Z'a. What is a?",
        "1. Solve (K + lam I) a = y.\n2. The predictions are Z_new Z' a, and you were given "
        "Z_new Z'.",
    ],
    mistakes=[
        Mistake(
            "products-as-design",
            lambda K, K_new, y, lam: K_new @ solve(K @ K + lam * np.eye(len(y)), K @ y),
            "You ran ridge with K as the design, which penalises the length of a. The penalty is "
            "on the length of theta = Z'a, and K already plays the part of Z'Z.",
        ),
        Mistake(
            "returned-a",
            lambda K, K_new, y, lam: solve(K + lam * np.eye(len(y)), y),
            "That is a, one weight for each training case. Turn it into a prediction for each "
            "new case.",
        ),
        Mistake(
            "penalty-everywhere",
            lambda K, K_new, y, lam: K_new @ solve(K + lam, y),
            "`K + lam` adds the penalty to every entry. It belongs on the diagonal only.",
        ),
    ],
)


def _deleted(Z: Array, y: Array, lam: float, inflate: Callable[[Array], Array | float]) -> Array:
    fit = rt.ridge(Z, y, lam, standardize=False)
    return fit.e / (1 - inflate(fit.leverage.to_numpy()))


def _not_recentered(Z: Array, y: Array, lam: float) -> Array:
    e = y.copy()
    for i, rest in enumerate(~np.eye(len(y), dtype=bool)):
        A, mean = Z[rest], y[rest].mean()
        e[i] -= mean + Z[i] @ solve(A.T @ A + lam * np.eye(len(A.T)), A.T @ (y[rest] - mean))
    return e


ridge_loo_residuals = Exercise(
    name="ridge_loo_residuals",
    lecture="09-ridge#Choosing the penalty",
    reference=partial(_deleted, inflate=lambda h: h),
    cases=_cases(lambda rng, X, y: {"Z": _scaled(X), "y": y, "lam": _lam(rng)}),
    hints=[
        "One fit is enough, if you know how much each case pulls on its own fitted value.",
        "The hat matrix has two parts: one fits the mean, and one fits the slopes.",
        "1. Form H = 11'/n + Z (Z'Z + lam I)^-1 Z'.\n2. The residuals are y - Hy.\n3. Divide each "
        "by one minus its diagonal entry of H.",
    ],
    mistakes=[
        Mistake(
            "forgot-intercept",
            partial(_deleted, inflate=lambda h: h - 1 / len(h)),
            "Your leverages leave out the intercept. Case i also has weight 1 / n in the mean of "
            "y, and that changes too when the case is left out.",
        ),
        Mistake(
            "ordinary-residuals",
            partial(_deleted, inflate=lambda h: 0),
            "Those are the ordinary residuals, from a fit that has seen each case.",
        ),
        Mistake(
            "mean-leverage",
            partial(_deleted, inflate=np.mean),
            "You gave every case the mean leverage. That is GCV's approximation; use each case's "
            "own.",
        ),
        Mistake(
            "not-recentred",
            _not_recentered,
            "Your intercept is the mean of the other responses. But without case i the columns "
            "of Z no longer have mean zero: centre them again, and shift row i by the same means.",
        ),
    ],
)


def _fold_errors(X: Array, y: Array, fold: Array, lams: Array, standardize: bool = True) -> Array:
    pairs = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]
    cv = rt.cross_validate(rt.ridge_path, X, y, pairs, grid=lams, standardize=standardize)
    return cv.fold_errors[:, ::-1]  # the library puts the largest penalty first


def _never_held_out(X: Array, y: Array, fold: Array, lams: Array) -> Array:
    e = np.column_stack([rt.ridge(X, y, lam).e for lam in lams])
    return np.array([np.mean(e[fold == k] ** 2, axis=0) for k in np.unique(fold)])


def _folded(rng: Rng, X: Array, y: Array) -> Inputs:
    """Every column varies in each training set. Some X allow no such folds, so X is drawn again."""
    while True:
        fold = rng.permutation(len(y)) % (3 if len(y) < 8 else 4)
        if all(X[fold != k].std(axis=0).all() for k in fold):
            return {"X": X, "y": y, "fold": fold, "lams": _lam(rng) * np.array([0.5, 5])}
        X, y = _data(rng, *X.shape)


ridge_fold_errors = Exercise(
    name="ridge_fold_errors",
    lecture="09-ridge#Choosing the penalty",
    reference=_fold_errors,
    cases=_cases(_folded),
    forbids=OWN_WORK,
    uses=[ridge_coefficients, ridge_by_svd],
    hints=[
        "`fold == k` picks the test rows of fold k, and `fold != k` its training rows.",
        "Coefficients in the original units can be applied to raw test rows, with no scaling.",
        "1. For each fold and penalty, call `ridge_coefficients` on the raw training rows.\n"
        "2. Predict the test rows.\n3. Store the mean of their squared errors.",
    ],
    mistakes=[
        Mistake(
            "scaled-before-splitting",
            lambda X, y, fold, lams: _fold_errors(_scaled(X), y, fold, lams, standardize=False),
            "You scaled the columns once, on all the cases, so each test fold helped to shape the "
            "fit that it judges. Learn the scales from each fold's training rows.",
        ),
        Mistake(
            "never-held-out",
            _never_held_out,
            "Each fold is predicted by a fit to all the cases, itself included. Refit without it.",
        ),
        Mistake(
            "summed",
            lambda X, y, fold, lams: _fold_errors(X, y, fold, lams) * np.bincount(fold)[:, None],
            "Those are sums of squared errors. Take the mean within each fold.",
        ),
        Mistake(
            "square-root",
            lambda X, y, fold, lams: _fold_errors(X, y, fold, lams) ** 0.5,
            "Those are root mean squares. Return the mean squared errors themselves.",
        ),
    ],
)


def _rule(lams: Array, errors: Array, margin: Callable[[Array, int], Array | float]) -> Array:
    """The penalties within a margin of the least error, given each one's standard error."""
    mean, se = errors.mean(axis=0), errors.std(axis=0, ddof=1) / len(errors) ** 0.5
    return lams[mean <= mean.min() + margin(se, mean.argmin())]


RULES: dict[str, Callable[[Array, Array], float]] = {
    "right": lambda lams, errors: _rule(lams, errors, lambda se, k: se[k]).max(),
    "least": lambda lams, errors: _rule(lams, errors, lambda se, k: 0).max(),
    "smallest": lambda lams, errors: _rule(lams, errors, lambda se, k: se[k]).min(),
    "sd": lambda lams, errors: _rule(lams, errors, lambda se, k: se[k] * len(errors) ** 0.5).max(),
    "own": lambda lams, errors: _rule(lams, errors, lambda se, k: se).max(),
    "biased": lambda lams, errors: _rule(
        lams, errors, lambda se, k: se[k] * (1 - 1 / len(errors)) ** 0.5
    ).max(),
}


def _curve(rng: Rng, folds: int, size: int, order: Callable[[Array], Array]) -> Inputs:
    """Fold errors on which every reading of the rule gives a different penalty."""
    x = order(np.arange(size, dtype=float))
    lams = 2 ** (x - 4)
    while True:
        bowl = 5 + 30 * (x / size - rng.uniform(0.2, 0.4)) ** 2
        errors = bowl * (1 + 0.3 * rng.uniform(-1, 1, (folds, 1)) + rng.uniform(0, 0.02, size))
        errors = bowl + (errors - bowl) * (1 + 4 * x / size)
        if errors.min() > 0 and len({rule(lams, errors) for rule in RULES.values()}) == len(RULES):
            return {"lams": lams, "errors": errors}


one_se_penalty = Exercise(
    name="one_se_penalty",
    lecture="09-ridge#Choosing the penalty",
    reference=RULES["right"],
    cases=[
        Case("three folds", lambda rng: _curve(rng, 3, 12, np.sort)),
        Case("falling penalties", lambda rng: _curve(rng, 5, 20, np.flip)),
        Case("penalties in any order", lambda rng: _curve(rng, 10, 20, rng.permutation)),
    ],
    hints=[
        "There is one threshold, set at the penalty with the least mean error.",
        "1. Average the errors over the folds, and find the least.\n2. Add the standard error of "
        "that one column.\n3. Of the penalties whose mean is no higher, return the largest.",
    ],
    mistakes=[
        Mistake(
            "least-error",
            RULES["least"],
            "That penalty has the least error. The rule goes on to the simplest fit that is "
            "nearly as good.",
        ),
        Mistake(
            "wrong-direction",
            RULES["smallest"],
            "You took the smallest penalty within reach. The simpler fit has the larger one.",
        ),
        Mistake(
            "standard-deviation",
            RULES["sd"],
            "Your margin is the standard deviation of the fold errors. The standard error of "
            "their mean is that divided by the square root of K.",
        ),
        Mistake(
            "own-standard-error",
            RULES["own"],
            "You gave each penalty its own margin, which rewards a fit for being erratic. Use the "
            "standard error at the minimum for all of them.",
        ),
        Mistake(
            "divided-by-k",
            RULES["biased"],
            "Your margin is a little too narrow: `np.std` divides by K unless you pass `ddof=1`.",
        ),
    ],
)


def _with_m(rng: Rng, n: int, p: int) -> Inputs:
    X, y = _data(rng, n, p)
    return {"X": X, "y": y, "m": int(rng.integers(1, p))}


def _last_components(X: Array, y: Array, m: int) -> Array:
    path = rt.pcr_path(X, y)
    rank = path.spectrum.rank
    return _original(X, y, path.at(rank).b[1:] - path.at(rank - m).b[1:])


pcr_coefficients = Exercise(
    name="pcr_coefficients",
    lecture="10-principal-components#Regression on components",
    reference=lambda X, y, m: rt.pcr(X, y, m).b,
    cases=[
        Case("a few cases", lambda rng: _with_m(rng, 6, 2)),
        Case("five columns", lambda rng: _with_m(rng, 30, 5)),
        Case("nine columns", lambda rng: _with_m(rng, 20, 9)),
    ],
    forbids=OWN_WORK,
    uses=[standardize_like],
    hints=[
        "This is ridge by the SVD, with factors of 1 and 0.",
        "1. Standardise X and decompose it.\n2. Form c / d for the first m components.\n3. Combine "
        "the first m directions with those weights.\n4. Undo the scaling, as for ridge.",
    ],
    mistakes=[
        Mistake(
            "not-scaled",
            lambda X, y, m: rt.pcr(X, y, m, standardize=False).b,
            "You took the components of X merely centred, which follow whichever column has the "
            "largest numbers. Standardise first.",
        ),
        Mistake(
            "smallest-components",
            _last_components,
            "You kept the components of least variance. `eigh` sorts upwards, unlike `svd`.",
        ),
        Mistake(
            "left-standardised",
            lambda X, y, m: rt.pcr(_scaled(X), y, m).b,
            "Those are the coefficients on Z. Translate them to the original units.",
        ),
        Mistake(
            "one-too-many",
            lambda X, y, m: rt.pcr(X, y, m + 1).b,
            "You kept m + 1 components. The slice `[:m]` already holds m of them.",
        ),
    ],
)


def _risk(Z: Array, theta: Array, sigma: float, f: Array) -> tuple[float, float]:
    from regteach.estimators.shrinkage.assessment import coefficient_risk

    bias, variance = coefficient_risk(rt.principal_components(Z).spectrum, f[None], theta, sigma)
    return bias[0], variance[0]


def _visible(Z: Array, theta: Array) -> Array:
    return rt.ridge(Z, Z @ theta, 0).b[1:]


shrinkage_error = Exercise(
    name="shrinkage_error",
    lecture="09-ridge#Bias against variance",
    reference=_risk,
    cases=_cases(
        lambda rng, X, y: {
            "Z": _scaled(X),
            "theta": rng.integers(1, 9, X.shape[1]) * rng.choice([-1.0, 1.0], X.shape[1]),
            "sigma": float(rng.integers(2, 6)),
            "f": rng.uniform(0.1, 0.9, min(len(X) - 1, X.shape[1])).round(2),
        }
    ),
    compare=close(rtol=1e-8),
    hints=[
        "Find the mean of the estimate first, as a vector of length p, by putting Z theta for y.",
        "On wide data V has fewer than p columns. Where does the rest of theta go?",
        "1. Keep the first len(f) columns of V.\n2. The mean is V (f * V'theta): sum its squared "
        "differences from theta.\n3. Coordinate j has standard deviation sigma f_j / d_j.",
    ],
    mistakes=[
        Mistake(
            "forgot-invisible-part",
            lambda Z, theta, sigma, f: _risk(Z, _visible(Z, theta), sigma, f),
            "That is right only when Z has rank p. On wide data, the part of theta outside the "
            "span of V is estimated by zero, and its squared length adds to the bias.",
        ),
        Mistake(
            "factor-not-squared",
            lambda Z, theta, sigma, f: (
                _risk(Z, theta, sigma, f)[0],
                _risk(Z, theta, sigma, f**0.5)[1],
            ),
            "Multiplying an estimate by f multiplies its variance by the square of f.",
        ),
        Mistake(
            "sigma-not-squared",
            lambda Z, theta, sigma, f: _risk(Z, theta, sigma**0.5, f),
            "sigma is the standard deviation of the errors, so the variance needs its square.",
        ),
    ],
)


def _explained(got: object, X: Array) -> tuple[float, float]:
    """R-squared without the last component, and with it."""
    y = numbers(got, (len(X),))
    tss, short, full = rt.pcr_path(X, y).criteria([0, X.shape[1] - 1, X.shape[1]])["rss"]
    return (1 - short / tss, 1 - full / tss) if tss else (0.0, 0.0)


def _defeats(got: object, X: Array) -> str | None:
    short, full = _explained(got, X)
    if short <= 0.01 and full >= 0.99:
        return None
    return (
        f"R-squared is {short:.3f} for PCR and {full:.3f} for least squares. It should be at most "
        "0.01 for PCR, and at least 0.99 for least squares."
    )


def _score(X: Array, j: int, standardize: bool = True) -> Array:
    return rt.principal_components(X, standardize=standardize).scores().to_numpy()[:, j]


def _on_raw_columns(X: Array) -> Array:
    return X @ rt.principal_components(X).directions.to_numpy()[:, -1]


def _follows(got: Array, column: Array) -> bool:
    return bool(abs(np.corrcoef(got, column)[0, 1]) > 0.999)


def _telling_design(rng: Rng) -> Inputs:
    """One on which the last component depends on whether the columns are scaled."""
    while True:
        X = _data(rng, 40, int(rng.integers(4, 7)))[0]
        unscaled, raw = _score(X, -1, standardize=False), _on_raw_columns(X)
        if _defeats(unscaled, X) and _defeats(raw, X) and not _follows(raw, unscaled):
            return {"X": X}


defeat_pcr = Exercise(
    name="defeat_pcr",
    lecture="10-principal-components#Covariance and bias",
    reference=lambda X: _score(X, -1),
    cases=[Case("any design", _telling_design, draws=4)],
    compare=satisfies(_defeats),
    uses=[standardize_like],
    hints=[
        "y must lie in the column space, and be orthogonal to everything that PCR can fit.",
        "1. Standardise X, as PCR will.\n2. Decompose it.\n3. Return the scores of the one "
        "component that PCR drops.",
    ],
    mistakes=[
        Mistake(
            "first-component",
            lambda X: _score(X, 0),
            "Your y is the first component, which is PCR's best case. Hide the signal where the "
            "predictors vary least.",
            symptom=lambda got, inputs: _follows(got, _score(inputs["X"], 0)),
        ),
        Mistake(
            "not-scaled",
            lambda X: _score(X, -1, standardize=False),
            "Your y is the last component of the unscaled X. PCR standardises first, which gives "
            "other components.",
            symptom=lambda got, inputs: _follows(got, _score(inputs["X"], -1, standardize=False)),
        ),
        Mistake(
            "direction-on-raw-columns",
            _on_raw_columns,
            "You found the last direction v, but your y is X v. The direction belongs to the "
            "standardised columns, so the component is Z v.",
            symptom=lambda got, inputs: _follows(got, _on_raw_columns(inputs["X"])),
        ),
        Mistake(
            "noise",
            lambda X: rt.ols(X, np.cos(np.arange(len(X)))).e,
            "Your y defeats least squares as well. It must be a combination of the columns of X.",
            symptom=lambda got, inputs: _explained(got, inputs["X"])[1] < 0.6,
        ),
    ],
)

EXERCISES = [
    standardize_like,
    ridge_coefficients,
    ridge_by_svd,
    ridge_from_products,
    ridge_loo_residuals,
    ridge_fold_errors,
    one_se_penalty,
    pcr_coefficients,
    shrinkage_error,
    defeat_pcr,
]

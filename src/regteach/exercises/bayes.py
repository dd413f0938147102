"""Assignment 12: Bayes, missing data and variational Bayes."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.linalg import cholesky, inv, slogdet
from scipy import special

import regteach as rt
from regteach.checking import Case, Exercise, Mistake, close, equal, numbers, same_distribution
from regteach.checking.compare import Inputs
from regteach.design import Array
from regteach.exercises.problems import Rng, by_hand, random_problem

BAYES, VARIATIONAL = "19-bayes-and-missing-data#", "20-variational-bayes#"
Law = tuple[Array, Array, float, float]
DRAWS = 20_000


def _covariance(rng: Rng, p: int) -> Array:
    """Correlations of 0.5 to 0.9 in size, and unequal variances."""
    loadings, sd = rng.uniform(0.72, 0.94, p) * rng.choice([-1, 1], p), rng.uniform(1.2, 2.5, p)
    return (np.outer(loadings, loadings) + np.diag(1 - loadings**2)) * np.outer(sd, sd)


def _law(rng: Rng, p: int) -> Inputs:
    a = rng.uniform(1.5, 2.5)
    m = rng.uniform(1, 2, p) * rng.choice([-1, 1], p)
    return {"m": m, "V": _covariance(rng, p), "a": a, "b": a * rng.uniform(3, 5)}


def _sizes(make: Callable[[Rng, int], Inputs], what: str) -> list[Case]:
    return [
        Case(f"two {what}", lambda rng: make(rng, 2)),
        Case(f"more {what}", lambda rng: make(rng, int(rng.integers(4, 7)))),
    ]


def _with_prior(rng: Rng, X: Array, y: Array) -> Inputs:
    return {"X": X, "y": y} | _law(rng, X.shape[1])


REGRESSIONS = [
    Case("four points", lambda rng: _with_prior(rng, *by_hand(rng))),
    Case("many cases", lambda rng: _with_prior(rng, *random_problem(rng, 700, 4))),
    Case(
        "more columns than cases",
        lambda rng: _with_prior(
            rng, np.c_[np.ones(4), rng.normal(size=(4, 5))], rng.normal(size=4)
        ),
    ),
]


def _posterior(X: Array, y: Array, m: Array, V: Array, a: float, b: float) -> Law:
    law = rt.bayes_regression(X, y, False, prior=rt.NormalInverseGamma(m, V, a, b)).posterior
    return law.mean.to_numpy(), law.V.to_numpy(), law.a, law.b


def _evidence(X: Array, y: Array, m: Array, V: Array, a: float, b: float) -> float:
    return rt.bayes_regression(X, y, False, prior=rt.NormalInverseGamma(m, V, a, b)).log_evidence


def _rate_from_residuals(X: Array, y: Array, m: Array, V: Array, a: float, b: float) -> Law:
    m_n, V_n, a_n, _ = _posterior(X, y, m, V, a, b)
    return m_n, V_n, a_n, b + np.sum((y - X @ m_n) ** 2) / 2


def _rate_not_halved(X: Array, y: Array, m: Array, V: Array, a: float, b: float) -> Law:
    m_n, V_n, a_n, b_n = _posterior(X, y, m, V, a, b)
    return m_n, V_n, a_n, 2 * b_n - b


conjugate_update = Exercise(
    name="conjugate_update",
    lecture=BAYES + "The conjugate posterior",
    reference=_posterior,
    cases=REGRESSIONS,
    compare=close(1e-8),
    hints=[
        "Precisions add: the prior's is the inverse of V, and the data's is X'X.",
        "b grows by half the least value of ||y - X beta||^2 + (beta - m)'V^-1 (beta - m).",
        "1. Invert V, add X'X, and invert again for V_n.\n2. m_n is V_n times (V^-1 m + X'y).\n"
        "3. Add n / 2 to a.\n4. Add to b half of both terms above, at beta = m_n.",
    ],
    mistakes=[
        Mistake(
            "covariance-as-precision",
            lambda X, y, m, V, a, b: _posterior(X, y, m, inv(V), a, b),
            "You used V where its inverse belongs. V is a covariance, and it is "
            "precisions that add.",
        ),
        Mistake(
            "prior-mean-ignored",
            lambda X, y, m, V, a, b: _posterior(X, y, 0 * m, V, a, b),
            "Your m_n is the one for a prior mean of zero. Here m enters both m_n and b_n.",
            symptom=lambda got, given: np.allclose(
                got[0], _posterior(**given | {"m": 0 * given["m"]})[0]
            ),
        ),
        Mistake(
            "residuals-only",
            _rate_from_residuals,
            "Your b_n counts only the residuals. The distance from m to m_n is evidence of a large "
            "sigma too, since the prior's spread is sigma^2 V.",
        ),
        Mistake(
            "rate-not-halved",
            _rate_not_halved,
            "You added the whole misfit to b. It is 2b that grows by that much, so add half.",
        ),
    ],
)

conjugate_log_evidence = Exercise(
    name="conjugate_log_evidence",
    lecture=BAYES + "Prediction and evidence",
    reference=_evidence,
    cases=REGRESSIONS,
    compare=close(1e-8),
    uses=[conjugate_update],
    hints=[
        "The evidence is a ratio of two normalising constants, times a power of 2 pi.",
        "Gamma(a_n) overflows for a few hundred cases. Work with `gammaln` and "
        "`slogdet` throughout.",
        "1. Get the posterior.\n2. Write log c as a function of V, a and b.\n3. Subtract the "
        "prior's from the posterior's.\n4. Subtract (n / 2) log(2 pi).",
    ],
    mistakes=[
        Mistake(
            "no-two-pi",
            lambda X, y, *law: _evidence(X, y, *law) + len(y) / 2 * np.log(2 * np.pi),
            "The factor (2 pi)^(-n/2) is missing. It cancels in a Bayes factor, but p(y) has it.",
        ),
        Mistake(
            "no-prior-determinant",
            lambda X, y, m, V, a, b: _evidence(X, y, m, V, a, b) + slogdet(V).logabsdet / 2,
            "You left out the prior's |V|^(1/2), the very term that charges a model for vagueness.",
        ),
        Mistake(
            "overflow",
            lambda X, y, *law: np.inf if len(y) > 300 else _evidence(X, y, *law),
            "Gamma(a_n) or b_n^a_n is too large for a float when n is large. Take the logarithm of "
            "each factor first, with `scipy.special.gammaln`.",
            symptom=lambda got, inputs: len(inputs["y"]) > 300 and not np.isfinite(got),
        ),
        Mistake(
            "no-prior-constant",
            lambda X, y, m, V, a, b: (
                _evidence(X, y, m, V, a, b)
                + special.gammaln(a)
                + slogdet(V).logabsdet / 2
                - a * np.log(b)
            ),
            "You used the posterior's constant c_n alone. The evidence divides it by the "
            "prior's c.",
        ),
    ],
)


def _interval(
    x: Array, m: Array, V: Array, a: float, b: float, level: float, noise: int = 1, df: float = 2
) -> tuple[float, float]:
    half = special.stdtrit(df * a, (1 + level) / 2) * np.sqrt(b / a * (noise + x @ V @ x))
    return x @ m - half, x @ m + half


posterior_predictive_limits = Exercise(
    name="posterior_predictive_limits",
    lecture=BAYES + "Prediction and evidence",
    reference=_interval,
    cases=_sizes(
        lambda rng, p: (
            {"x": np.r_[1, rng.normal(size=p - 1)]}
            | _law(rng, p)
            | {"level": float(rng.choice([0.8, 0.9, 0.99]))}
        ),
        "coefficients",
    ),
    compare=close(1e-7),
    hints=[
        "A new response is uncertain for three reasons: its own noise, the line, and sigma.",
        "Averaging over sigma turns the normal into a t law, on 2a degrees of freedom.",
        "1. The centre is x'm.\n2. The squared scale is (b / a)(1 + x'Vx).\n3. Go out each way by "
        "the scale times `scipy.stats.t.ppf((1 + level) / 2, 2 * a)`.",
    ],
    mistakes=[
        Mistake(
            "no-new-noise",
            partial(_interval, noise=0),
            "That is the interval for the line at x. A new response adds its own noise.",
        ),
        Mistake(
            "normal-quantile",
            partial(_interval, df=np.inf),
            "You used the normal quantile, as if sigma were known. The predictive law is a t.",
        ),
        Mistake(
            "half-the-freedom",
            partial(_interval, df=1),
            "Each case adds 1/2 to a, so the degrees of freedom are 2a, not a.",
        ),
        Mistake(
            "one-sided-quantile",
            lambda x, m, V, a, b, level: _interval(x, m, V, a, b, 2 * level - 1),
            "Your interval leaves 1 - level in each tail. The two tails share that, so take the "
            "quantile at (1 + level) / 2.",
        ),
    ],
)


def _scaled_draws(m: Array, V: Array, sigma: Array, rng: Rng) -> Array:
    return m + sigma[:, None] * rng.standard_normal((len(sigma), len(m))) @ cholesky(V).T


def _draws(m: Array, V: Array, a: float, b: float, size: int, rng: Rng) -> Array:
    variance = b / rng.gamma(a, size=size)
    return np.column_stack([_scaled_draws(m, V, np.sqrt(variance), rng), variance])


def _unlinked(m: Array, V: Array, a: float, b: float, size: int, rng: Rng) -> Array:
    beta = _scaled_draws(m, V, np.ones(size), rng)
    return np.column_stack([beta, b / rng.gamma(a, size=size)])


def _mismatched(m: Array, V: Array, a: float, b: float, size: int, rng: Rng) -> Array:
    rows = _draws(m, V, a, b, size, rng)
    return np.column_stack([rows[:, :-1], rows[::-1, -1]])


def _scaled_by_variance(m: Array, V: Array, a: float, b: float, size: int, rng: Rng) -> Array:
    variance = b / rng.gamma(a, size=size)
    return np.column_stack([_scaled_draws(m, V, variance, rng), variance])


def _same_law(got: object, expected: Array, inputs: Inputs) -> str | None:
    """Compare (beta - m) / sigma, whose law is wrong unless each beta goes with its own sigma."""

    def standardized(rows: Array) -> Array:
        return np.column_stack([(rows[:, :-1] - inputs["m"]) / np.sqrt(rows[:, -1:]), rows[:, -1]])

    rows = numbers(got, expected.shape)
    if rows[:, -1].min() <= 0:
        return "The last column should hold the variances, which are positive."
    flaw = same_distribution()(standardized(rows), standardized(expected), inputs)
    return flaw and f"Each row was turned into (beta - m) / sigma, followed by sigma^2. {flaw}"


draw_conjugate_parameters = Exercise(
    name="draw_conjugate_parameters",
    lecture=BAYES + "Data augmentation",
    reference=_draws,
    cases=[
        Case(  # a small shape spreads sigma widely, which shows whether beta follows it
            "two coefficients",
            lambda rng: _law(rng, 2) | {"a": rng.uniform(0.6, 0.8), "size": DRAWS, "rng": rng},
            draws=1,
        )
    ],
    compare=_same_law,
    hints=[
        "Draw the variance first. Each row's beta depends on that row's variance.",
        "numpy's gamma takes a scale, which is 1 / rate. If L L' = V, then L z has covariance V.",
        "1. Draw `size` gammas of shape a, and divide b by each.\n2. Draw `size` vectors from "
        "N(0, V).\n3. Multiply each by its sigma, and add m.\n4. Append the variances as a column.",
    ],
    mistakes=[
        Mistake(
            "rate-as-scale",
            lambda m, V, a, b, size, rng: _draws(m, V, a, 1 / b, size, rng),
            "You passed b as the gamma's scale, but it is the rate. The scale is 1 / b.",
        ),
        Mistake(
            "sigma-left-out",
            _unlinked,
            "Your coefficients have covariance V. Given the variance, it should be sigma^2 V.",
        ),
        Mistake(
            "transposed-root",
            lambda m, V, a, b, size, rng: _draws(m, cholesky(V).T @ cholesky(V), a, b, size, rng),
            "With L L' = V, a row of normals times L has covariance L'L. Multiply by `L.T`.",
        ),
        Mistake(
            "variance-for-sigma",
            _scaled_by_variance,
            "You multiplied each N(0, V) draw by sigma^2. To give it covariance sigma^2 V, "
            "multiply by sigma.",
        ),
        Mistake(
            "another-sigma",
            _mismatched,
            "Each beta was scaled by a different sigma from the one in its row. Draw the "
            "variances once, and use them for both.",
        ),
    ],
)


def _normal_with_gaps(rng: Rng, d: int, n: int) -> Inputs:
    """The first row lacks half its entries, and no row lacks them all."""
    mu, Sigma = rng.uniform(1, 5, d), _covariance(rng, d)
    Z = rng.multivariate_normal(mu + 1, Sigma, n)
    for row, k in zip(Z, [d // 2, *rng.integers(0, d, n - 1)], strict=True):
        row[rng.choice(d, k, replace=False)] = np.nan
    return {"Z": Z, "mu": mu, "Sigma": Sigma}


def _one_case(rng: Rng, d: int) -> Inputs:
    problem = _normal_with_gaps(rng, d, 1)
    return {"z": problem.pop("Z")[0]} | problem


def _given(z: Array, mu: Array, Sigma: Array) -> tuple[Array, Array]:
    lost, K = np.isnan(z), inv(Sigma)
    C = inv(K[lost][:, lost])
    return mu[lost] - C @ K[lost][:, ~lost] @ (z - mu)[~lost], C


missing_given_observed = Exercise(
    name="missing_given_observed",
    lecture=BAYES + "The EM algorithm",
    reference=_given,
    cases=_sizes(_one_case, "variables"),
    hints=[
        "This is a regression of the missing entries on the observed ones, worked out from Sigma.",
        "`Sigma[np.ix_(rows, columns)]` cuts out a block, with two masks.",
        "1. Mask the gaps with `np.isnan`.\n2. B is Sigma_mo times the inverse of Sigma_oo.\n"
        "3. The mean is mu_m + B (z_o - mu_o).\n4. The covariance is Sigma_mm - B Sigma_om.",
    ],
    mistakes=[
        Mistake(
            "marginal-covariance",
            lambda z, mu, Sigma: (_given(z, mu, Sigma)[0], Sigma[np.isnan(z)][:, np.isnan(z)]),
            "That is the covariance before looking at the observed entries. They "
            "explain part of it.",
        ),
        Mistake(
            "not-centred",
            lambda z, mu, Sigma: _given(z + mu, mu, Sigma),
            "You multiplied B by z_o itself. The regression acts on z_o less its mean.",
        ),
    ],
)


def _em_step(
    Z: Array, mu: Array, Sigma: Array, scatter: float | Array = 1, ddof: int = 0, old_mean: int = 0
) -> tuple[Array, Array]:
    filled, extra = Z.copy(), np.zeros_like(Sigma)
    for row in filled:
        lost = np.isnan(row)
        row[lost], C = _given(row, mu, Sigma)
        extra[np.ix_(lost, lost)] += C
    centered = filled - (mu if old_mean else filled.mean(axis=0))
    return filled.mean(axis=0), (centered.T @ centered + scatter * extra) / (len(Z) - ddof)


em_normal_step = Exercise(
    name="em_normal_step",
    lecture=BAYES + "The EM algorithm",
    reference=_em_step,
    cases=_sizes(lambda rng, d: _normal_with_gaps(rng, d, d**2), "variables"),
    uses=[missing_given_observed],
    hints=[
        "The M step needs the expected z and the expected z z' of every case.",
        "The mean of a square is not the square of the mean. What must be added, and where?",
        "1. Fill each row's gaps with their conditional mean.\n2. Add up the conditional "
        "covariances, each in its own rows and columns.\n3. Average the filled rows.\n4. Add the "
        "sum from step 2 to the cross-products about that new mean, and divide by n.",
    ],
    mistakes=[
        Mistake(
            "best-guesses",
            partial(_em_step, scatter=0),
            "Your covariance is that of the best guesses alone. Real values would scatter about "
            "them, so add each case's conditional covariance. If you meant to, note that "
            "`S[lost][:, lost] += C` changes only a copy: use `S[np.ix_(lost, lost)]`.",
        ),
        Mistake(
            "unbiased-divisor",
            partial(_em_step, ddof=1),
            "Maximum likelihood divides by n, not n - 1.",
        ),
        Mistake(
            "mixed-divisors",
            lambda Z, mu, Sigma: (
                _em_step(Z, mu, Sigma)[0],
                _em_step(Z, mu, Sigma)[1] + _em_step(Z, mu, Sigma, 0, 1)[1] / len(Z),
            ),
            "`np.cov` divides by n - 1 unless you pass `bias=True`. Maximum "
            "likelihood divides by n.",
        ),
        Mistake(
            "old-mean",
            partial(_em_step, old_mean=1),
            "Your covariance is taken about the old mean. The M step uses the new one.",
        ),
        Mistake(
            "variances-only",
            lambda Z, mu, Sigma: _em_step(Z, mu, Sigma, np.eye(len(mu))),
            "You added only the conditional variances. Two gaps in one row also covary, so add "
            "the whole block, with `np.ix_(lost, lost)`.",
        ),
    ],
)


def _unsplit(draws: Array, ddof: int = 1) -> float:
    n, within = draws.shape[1], draws.var(axis=1, ddof=ddof).mean()
    return float(np.sqrt((n - 1) / n + draws.mean(axis=1).var(ddof=ddof) / within))


def _divided_twice(draws: Array) -> float:
    n = draws.shape[1] // 2
    between = rt.r_hat(draws, ranks=False) ** 2 - (n - 1) / n
    return float(np.sqrt((n - 1 + between) / n))


split_chain_r_hat = Exercise(
    name="split_chain_r_hat",
    lecture=BAYES + "Has the chain mixed",
    reference=lambda draws: rt.r_hat(draws, ranks=False),
    cases=[
        Case("two short chains", lambda rng: {"draws": rng.permutation(12).reshape(2, 6) / 1}),
        Case("drifting chains", lambda rng: {"draws": rng.normal(size=(4, 200)).cumsum(axis=1)}),
        Case("one chain", lambda rng: {"draws": rng.normal(size=(1, 40)).cumsum(axis=1)}),
    ],
    hints=[
        "After the cut there are twice as many chains, and n is the length of a half.",
        "Both variances use `ddof=1`. The variance of the means is already B / n.",
        "1. Stack the first halves on the second halves.\n2. W is the mean of the rows' variances."
        "\n3. Add (n - 1) W / n to the variance of the rows' means.\n4. Divide by W, and take the "
        "square root.",
    ],
    mistakes=[
        Mistake(
            "not-split",
            lambda draws: _unsplit(draws) if len(draws) > 1 else np.nan,
            "You compared whole chains. Cut each in half first, or a common drift goes unseen.",
            symptom=lambda got, inputs: (
                not np.isfinite(got)
                if len(inputs["draws"]) == 1
                else np.isclose(got, _unsplit(inputs["draws"]))
            ),
        ),
        Mistake(
            "biased-variances",
            lambda draws: _unsplit(np.vstack(np.hsplit(draws, 2)), ddof=0),
            "`np.var` divides by the count unless you pass `ddof=1`. Both variances need it.",
        ),
        Mistake(
            "no-root",
            lambda draws: rt.r_hat(draws, ranks=False) ** 2,
            "That is the ratio of variances. R-hat is its square root.",
        ),
        Mistake(
            "divided-twice",
            _divided_twice,
            "You divided the variance of the means by n. That variance is already B / n.",
        ),
    ],
)


def _mean_field(Sigma: Array) -> tuple[Array, float]:
    P = inv(Sigma)
    return 1 / P.diagonal(), (np.log(P.diagonal()).sum() - slogdet(P).logabsdet) / 2


mean_field_normal = Exercise(
    name="mean_field_normal",
    lecture=VARIATIONAL + "The mean field update",
    reference=_mean_field,
    cases=_sizes(lambda rng, p: {"Sigma": _covariance(rng, p)}, "variables"),
    hints=[
        "The update looks at the log density as a function of one coordinate. What "
        "is its curvature?",
        "Each factor has the variance of its coordinate given all the others.",
        "1. Invert Sigma to get P.\n2. The variances are the reciprocals of P's diagonal.\n3. The "
        "divergence is half of (the sum of the logs of that diagonal, less log |P|).",
    ],
    mistakes=[
        Mistake(
            "marginal-variances",
            lambda Sigma: (Sigma.diagonal(), _mean_field(Sigma)[1]),
            "Those are the true marginal variances, which minimise the divergence taken the other "
            "way round. Mean field finds the conditional ones.",
            symptom=lambda got, inputs: np.allclose(got[0], inputs["Sigma"].diagonal()),
        ),
        Mistake(
            "covariance-as-precision",
            lambda Sigma: _mean_field(inv(Sigma)),
            "You used Sigma where its inverse, the precision matrix, belongs.",
        ),
        Mistake(
            "no-half",
            lambda Sigma: (_mean_field(Sigma)[0], 2 * _mean_field(Sigma)[1]),
            "The divergence is half that: a normal density has the square root of a determinant.",
        ),
    ],
)


def _factor(
    y: float, m: Array, V: Array, a: float, b: float, mu: float, tau: float
) -> tuple[float, float]:
    variance = 1 / (1 / tau**2 + a / b * m[1] ** 2 + V[1, 1])
    return variance * (mu / tau**2 + a / b * m[1] * (y - m[0]) - V[0, 1]), variance


missing_predictor_factor = Exercise(
    name="missing_predictor_factor",
    lecture=VARIATIONAL + "Missing data and parameters",
    reference=_factor,
    cases=[
        Case(
            "any line",
            lambda rng: (
                {"y": rng.normal(0, 3)}
                | _law(rng, 2)
                | {"mu": rng.uniform(1, 3), "tau": rng.uniform(1.5, 3)}
            ),
            draws=3,
        )
    ],
    hints=[
        "log q(x) is the log prior of x, less half the expected squared residual over sigma^2.",
        "Put the row (1, x) into equation (4) of lecture 20. Its last term is V00 "
        "+ 2 V01 x + V11 x^2.",
        "1. Write -2 log q(x) as A x^2 - 2 B x plus a constant.\n2. A has three terms: from the "
        "prior, from m and from V.\n3. So has B.\n4. The mean is B / A and the variance is 1 / A.",
    ],
    mistakes=[
        Mistake(
            "plugged-in",
            lambda y, m, V, *rest: _factor(y, m, 0 * V, *rest),
            "You plugged in the estimates, as EM does. Averaging over the "
            "coefficients brings in V.",
        ),
        Mistake(
            "no-cross-term",
            lambda y, m, V, *rest: _factor(y, m, V * np.eye(2), *rest),
            "The intercept and slope are correlated: x'Vx has a term 2 V01 x, "
            "which moves the mean.",
        ),
        Mistake(
            "variance-for-precision",
            lambda y, m, V, a, b, *rest: _factor(y, m, V, b, a, *rest),
            "The mean of 1 / sigma^2 is a / b. You used b / a.",
        ),
        Mistake(
            "cross-term-sign",
            lambda y, m, V, *rest: _factor(y, m, V * (2 * np.eye(2) - 1), *rest),
            "V01 has the wrong sign. The term 2 V01 x adds to the squared residual, so a "
            "positive V01 lowers the mean.",
        ),
        Mistake(
            "tau-as-variance",
            lambda y, m, V, a, b, mu, tau: _factor(y, m, V, a, b, mu, np.sqrt(tau)),
            "`tau` is a standard deviation, so the prior's precision is 1 / tau^2.",
        ),
    ],
)

variational_guarantees = Exercise(
    name="variational_guarantees",
    lecture=VARIATIONAL + "Choosing a model",
    reference={"a", "d", "e"},
    compare=equal(),
    hints=[
        "Start each from log evidence = bound + KL. Which terms stay fixed in the comparison?",
        "Two q's for one model share the evidence. Two models do not.",
        "1. Write the identity for each side of the comparison.\n2. Subtract.\n3. See whether an "
        "unknown divergence is left over.",
    ],
    mistakes=[
        Mistake(
            "converged-means-exact",
            {"a", "b", "d", "e"},
            "The bound stops rising at the best q nearby in the family, which may be far from the "
            "posterior.",
            symptom=lambda got, _: "b" in got,
        ),
        Mistake(
            "bounds-rank-models",
            {"a", "c", "d", "e"},
            "Each model's bound falls short by its own divergence, so the order can reverse.",
            symptom=lambda got, _: "c" in got,
        ),
        Mistake(
            "too-few",
            {"a", "d"},
            "What you chose is always true, but so is something that you left out.",
            symptom=lambda got, _: set() < set(got) < {"a", "d", "e"},
        ),
    ],
)


def _study(rng: Rng, reason: str) -> Inputs:
    """Drawn until the three rival slopes differ plainly, so that the choice between them shows."""
    while True:
        x = rng.normal(10, 2, 40)
        y = 3 + rng.uniform(0.8, 1.5) * x + rng.normal(0, 2, 40)
        risk = {"triage": -y, "refusal": x, "flood": 0 * x}[reason] + rng.normal(size=40)
        x[np.argsort(risk)[-14:]] = np.nan
        slopes = np.sort([_likeliest(x, y), _dropped(x, y), _guessed(x, y)])
        if slopes[0] > 0.2 and (slopes[1:] / slopes[:-1]).min() > 1.04:
            return {"x": x, "y": y, "reason": reason}


def _dropped(x: Array, y: Array) -> float:
    return float(rt.ols(x, y, missing="drop").b[1])


def _likeliest(x: Array, y: Array) -> float:
    """EM's limit in closed form: the likelihood is that of y, times that of x given y."""
    back = rt.ols(y, x, missing="drop")
    return float(back.b[1] * y.var() / (back.rss / back.n + back.b[1] ** 2 * y.var()))


def _guessed(x: Array, y: Array) -> float:
    return _dropped(np.where(np.isnan(x), rt.ols(y, x, missing="drop").predict(y), x), y)


slope_despite_gaps = Exercise(
    name="slope_despite_gaps",
    lecture=BAYES + "Why values go missing",
    reference=lambda x, y, reason: (_dropped if reason == "refusal" else _likeliest)(x, y),
    cases=[
        Case(reason, partial(_study, reason=reason), draws=1)
        for reason in ("triage", "refusal", "flood")
    ],
    compare=close(0.01),
    uses=[em_normal_step],
    hints=[
        "For each story, ask what the chance of a gap depends on: x, y or neither.",
        "Likelihood needs the gaps to depend only on what was seen. Dropping cases "
        "needs them not to "
        "depend on y, given x. Where both hold, one of the two uses more of the data.",
        "1. Decide which method each reason calls for.\n2. For likelihood, repeat `em_normal_step` "
        "on the columns x and y about 20 times, from the complete cases' mean and covariance, and "
        "divide the covariance of x and y by the variance of x."
        "\n3. Otherwise fit least squares to the rows where x is present.",
    ],
    mistakes=[
        Mistake(
            "always-dropped",
            lambda x, y, reason: _dropped(x, y),
            "You always drop the incomplete cases. When y decides who is measured, that selects on "
            "the response and flattens the line.",
        ),
        Mistake(
            "always-likelihood",
            lambda x, y, reason: _likeliest(x, y),
            "You always ignore the mechanism. When x decides whether x is seen, it is not missing "
            "at random, and that likelihood is the wrong one.",
        ),
        Mistake(
            "wasteful",
            lambda x, y, reason: (_likeliest if reason == "triage" else _dropped)(x, y),
            "Your three estimates all tend to the truth. But after the flood either method does, "
            "and maximum likelihood also learns from the responses that you dropped.",
        ),
        Mistake(
            "best-guesses",
            lambda x, y, reason: (_dropped if reason == "refusal" else _guessed)(x, y),
            "You filled in best guesses and fitted them as data, which exaggerates the slope.",
        ),
        Mistake(
            "swapped",
            lambda x, y, reason: (_dropped if reason == "triage" else _likeliest)(x, y),
            "You have the first two clinics the wrong way round. Gaps that depend on the "
            "recorded y are missing at random, and gaps that depend on x itself are not.",
        ),
    ],
)

EXERCISES = [
    conjugate_update,
    conjugate_log_evidence,
    posterior_predictive_limits,
    draw_conjugate_parameters,
    missing_given_observed,
    em_normal_step,
    split_chain_r_hat,
    mean_field_normal,
    missing_predictor_factor,
    variational_guarantees,
    slope_despite_gaps,
]

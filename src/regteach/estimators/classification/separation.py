"""Classes that can be separated, wholly or in part, so that the likelihood has no maximum."""

import numpy as np

from regteach.design import Array

MOST_ENTRIES = 2**20  # in the linear programme, which then takes seconds


class Separated(Exception):
    """The likelihood rises for ever along the direction in ``args[0]``."""


def refuse_separation(direction: Array, scores: Array, Y: Array) -> None:
    """Raise if no case scores another class above its own, and some case scores one below.

    Moving that way harms no case and helps some, for ever. When only some of the cases can be
    separated, the rest settle down and Newton's step itself becomes such a direction.
    """
    rounding = 1e-10 * np.abs(direction).sum()  # no entry of Q exceeds 1, so no score exceeds this
    for cases in slice(500), slice(None):  # the first few nearly always show that it does harm
        lead = (Y[:, cases] * scores[:, cases]).sum(axis=0) - scores[:, cases]
        if lead.min() < -2 * rounding:
            return
    if lead.min() > -1e-10 * lead.max():
        raise Separated(direction)


def search_for_separation(Q: Array, Y: Array) -> None:
    """Try the direction that most helps the cases and harms none, by linear programming.

    This is for when rounding has kept Newton's steps from showing one.
    """
    K, (n, r) = len(Y), Q.shape
    if n * r * (K - 1) ** 2 > MOST_ENTRIES:
        return
    from scipy.optimize import linprog

    cases, rivals = np.nonzero(Y.T == 0)
    against = np.eye(K)[rivals] - Y.T[cases]  # a rival's score less the case's own
    harm = (against[:, 1:, None] * Q[cases, None]).reshape(len(cases), -1)
    found = linprog(harm.sum(axis=0), harm, np.zeros(len(harm)), bounds=(-1, 1))
    if found.success and found.fun < -1e-6:
        direction = found.x.reshape(K - 1, r)
        refuse_separation(direction, np.vstack([np.zeros(n), direction @ Q.T]), Y)

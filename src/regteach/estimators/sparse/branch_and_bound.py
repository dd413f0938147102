"""The subsets of least RSS, by branch and bound.

A node is a model in which some columns are fixed and the rest are free to be dropped. Dropping
column j raises the RSS by its cost, b_j^2 / [(Z'Z)^-1]_jj. Dropping several costs at least as
much as dropping any one of them, so whichever i free columns go, the RSS rises by at least the
i-th smallest cost. A node that cannot beat the record at any size is pruned. Any other branches
on its costliest free column, which one child fixes and the other drops.

With Z = QR, let a_j be row j of R^-1. Then b_j = a_j'Q'y and [(Z'Z)^-1]_jj = a_j'a_j, and
dropping column j projects a_j out of the other rows. Nodes are handled many at a time.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regteach.design import Array
from regteach.estimators.linear.qr import QR

BATCH = 512
MOST_NODES = 50_000_000
ALTERNATIVES = "Use forward_selection or lasso, which have no such limit."


class Nodes(NamedTuple):
    """N nodes with f free columns each. Bit j of a `model` says that column j is in it."""

    model: NDArray[np.int64]  # (N,)
    rss: Array  # (N,)
    free: NDArray[np.int64]  # (N, f), one bit each
    a: Array  # (N, f, p)


def search(qr: QR, record: Array, holder: NDArray[np.int64]) -> None:
    """Lower each size's `record` to the least RSS, and keep the model in `holder`.

    A record of -inf marks a size that is not wanted.
    """
    bits = 1 << np.arange(qr.rank)[None]
    stack = [Nodes(bits.sum(axis=1), np.array([qr.residual_norm**2]), bits, qr.R_inverse[None])]
    rounding, seen = 1e-26 * qr.Qty @ qr.Qty, 0
    while stack:
        nodes = stack.pop()
        N, f, p = nodes.a.shape
        cost = nodes.a.reshape(-1, p).dot(qr.Qty).reshape(N, f) ** 2 / np.vecdot(nodes.a, nodes.a)
        bound = nodes.rss[:, None] + cost
        bound.sort()  # after 1, 2, ..., f drops
        size = np.bitwise_count(nodes.model)[:, None] - np.arange(1, f + 1)
        promising = bound < (record * (1 - 1e-12) - rounding)[size]
        for i in promising[:, 0].nonzero()[0]:  # for one drop, the bound is attained
            if bound[i, 0] < record[size[i, 0]]:
                record[size[i, 0]] = bound[i, 0]
                holder[size[i, 0]] = nodes.model[i] - nodes.free[i, cost[i].argmin()]
        (alive,) = np.logical_or.reduce(promising[:, 1:], 1).nonzero()
        stack += [_branch(nodes, cost, alive[i : i + BATCH]) for i in range(0, len(alive), BATCH)]
        if (seen := seen + N) > MOST_NODES:
            raise ValueError(
                f"So many subsets fit about equally well that {MOST_NODES:,} nodes of branch and "
                f"bound did not settle the best. {ALTERNATIVES}"
            )


def _branch(nodes: Nodes, cost: Array, alive: NDArray[np.intp]) -> Nodes:
    """Each node's two children: one with the costliest column fixed, and one with it dropped."""
    _, f, p = nodes.a.shape
    order = f * alive[:, None] + cost[alive].argsort()  # places among all N f free columns
    last, rest, rows = order[:, -1], order[:, :-1].repeat(2, axis=0), nodes.a.reshape(-1, p)
    model, rss = nodes.model[alive].repeat(2), nodes.rss[alive].repeat(2)
    a, gone, dropped = rows.take(rest, axis=0), rows.take(last, axis=0), slice(1, None, 2)
    model[dropped] -= nodes.free.take(last)
    rss[dropped] += cost.take(last)
    share = (a[dropped] @ gone[:, :, None]) / np.vecdot(gone, gone)[:, None, None]
    a[dropped] -= share * gone[:, None]
    return Nodes(model, rss, nodes.free.take(rest), a)

"""Replace many cases by p + 1 rows that give every b the same residual sum of squares.

If the triangle T has T'T = [Z y]'[Z y], then ||y - Zb|| is the length of T (-b, 1). So the first
p columns of T can stand in for Z, and the last for y.
"""

from regteach.design import Array, Design
from regteach.design.gram import smaller_gram
from regteach.design.scaling import Scaling, center_and_scale
from regteach.estimators.linear.qr import cholesky_triangle, triangle


def scale_and_compress(design: Design, standardize: bool = True) -> tuple[Array, Array, Scaling]:
    """What `center_and_scale` gives, with p + 1 rows in place of n if n is large."""
    n, p = design.predictors.shape
    if n <= 2 * p or n * p <= 2000:
        return center_and_scale(design, standardize)
    T, scaling = _by_gram(design, standardize) or _by_reflections(design, standardize)
    return T[:, :p], T[:, p], scaling


def _by_gram(design: Design, standardize: bool) -> tuple[Array, Scaling] | None:
    """T without forming Z, or None if that would not be accurate."""
    gram = smaller_gram(design, standardize)
    if gram is None or gram.Zty is None:
        return None
    T = cholesky_triangle(gram.matrix, gram.Zty, gram.y)
    return None if T is None else (T, gram.scaling)


def _by_reflections(design: Design, standardize: bool) -> tuple[Array, Scaling]:
    Z, y, scaling = center_and_scale(design, standardize)
    return triangle(Z, y, None), scaling

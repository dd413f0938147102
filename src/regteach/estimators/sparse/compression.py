"""Replace many cases by p + 1 rows that give every b the same residual sum of squares.

If the triangle T has the same cross-products as [y Z], then ||y - Zb|| is the length of T (1, -b).
So one column of T can stand in for y, and the others for Z.
"""

from regteach.design import Array, Design
from regteach.design.gram import smaller_gram
from regteach.design.scaling import Scaling, center_and_scale
from regteach.estimators.linear.qr import triangle
from regteach.estimators.linear.triangles import sound_cholesky


def scale_and_compress(design: Design, standardize: bool = True) -> tuple[Array, Array, Scaling]:
    """What `center_and_scale` gives, with p + 1 rows in place of n if n is large."""
    n, p = design.predictors.shape
    if n <= 2 * p or n * p <= 2000:
        return center_and_scale(design, standardize)
    gram = smaller_gram(design, standardize)
    if gram and (T := sound_cholesky(gram.products.T)) is not None:
        T[:, 1:] /= gram.scaling.scale
        return T[:, 1:], T[:, 0], gram.scaling
    Z, y, scaling = center_and_scale(design, standardize)  # reflections keep more digits
    T = triangle(Z, y, None)
    return T[:, :p], T[:, p], scaling

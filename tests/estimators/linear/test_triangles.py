import numpy as np
import pytest

from regteach.estimators.linear.triangles import invert


def ill_conditioned(p, digits):
    rng = np.random.default_rng(p)
    U, V = np.linalg.qr(rng.normal(size=(2, p, p))).Q
    return np.linalg.qr(U * np.logspace(0, -digits, p) @ V, "r")


@pytest.mark.parametrize("p", [5, 129, 301])
@pytest.mark.parametrize("digits", [1, 12])
def test_each_entry_of_the_inverse_times_the_triangle_is_right_to_rounding(p, digits):
    R = ill_conditioned(p, digits)
    inverse = invert(R)
    assert (np.abs(inverse @ R - np.eye(p)) <= 4e-15 * np.abs(inverse) @ np.abs(R)).all()


@pytest.mark.parametrize("j", [0, 40, 200])
def test_the_inverse_is_infinite_from_the_first_zero_on_the_diagonal(j):
    R = ill_conditioned(301, 1)
    R[j, j] = R[250, 250] = 0
    inverse = invert(R)
    assert np.isinf(inverse[:, j:]).all()
    assert np.allclose(inverse[:j, :j] @ R[:j, :j], np.eye(j), atol=1e-13)

"""Solving positive definite systems."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import cholesky, lapack

from ja_solver.solve import checkpoint
from prefs.inference.arcs import Floats

Operator = Callable[[Floats], Floats]
_MOST_ITERATIONS = 2_000


def inverse_root(matrix: Floats) -> Floats:
    """The upper triangular `root` for which `root @ root.T` is the matrix's inverse."""
    if not len(matrix):
        return matrix
    factor = cholesky(matrix.astype(float, copy=False).T, check_finite=False)
    return np.asarray(lapack.dtrtri(factor, overwrite_c=True)[0])


def float_type(trace: Any) -> Any:
    """For the terms of a matrix that is added to the identity: single precision is twice as fast, where it will do."""
    return np.float32 if trace < 1e6 else np.float64


def conjugate_gradients(product: Operator, precondition: Operator, target: Floats, tolerance: float) -> Floats:
    """Solve for a vector, or for all the columns of a matrix at once, which scipy's `cg` cannot."""
    dot = np.dot if target.ndim == 1 else lambda a, b: np.einsum("ij,ij->j", a, b)
    solution, residual = np.zeros_like(target), target.copy()
    direction = precondition(residual)
    error = dot(residual, direction)
    enough, tiny = error * tolerance**2, np.finfo(target.dtype).tiny
    for _ in range(_MOST_ITERATIONS):
        if (error <= enough).all():
            break
        checkpoint()
        image = product(direction)
        length = error / (abs(dot(direction, image)) + tiny)
        solution += length * direction
        image *= length
        residual -= image
        eased = precondition(residual)
        error, before = dot(residual, eased), error
        direction *= error / (before + tiny)
        direction += eased
    return solution

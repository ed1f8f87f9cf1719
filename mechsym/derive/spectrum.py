"""The eigenvalues of small motions as numbers, and what they say about stability."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray
from sympy import Matrix
lazy from scipy.linalg import block_diag, matrix_balance, null_space

from mechsym.derive.linearisation import Linear
from mechsym.derive.sampling import Point
from mechsym.errors import MechsymError

_ROUNDING = 1e-13


@dataclass(frozen=True)
class Eigenmode:
    """A motion that goes as exp(rate t). Of a complex pair only the upper one is kept."""

    rate: complex
    shape: NDArray[np.complex128]
    """Each coordinate's amplitude, with the first that moves set to 1."""


def eigenmodes(linear: Linear, point: Point) -> list[Eigenmode]:
    """Those that oscillate or drift, by frequency; then those that only grow or decay."""
    system, basis = _state_matrix(linear, point)
    if not system.size:
        return []
    system, scales = matrix_balance(system, permute=False)
    coordinates = (basis @ scales)[: len(linear.equilibrium.model.positions) or None]
    still, remainder = _without_zero_modes(system)
    values, vectors = np.linalg.eig(system)
    found = []
    for rate in np.linalg.eigvals(remainder):
        nearest = int(np.argmin(abs(values - rate)))
        values[nearest] = np.inf
        if (clean := _cleaned(complex(rate), float(np.abs(system).max()))).imag >= 0:
            found.append(Eigenmode(clean, _normalised(coordinates @ vectors[:, nearest])))
    # A free coordinate has two zero eigenvalues, and is one mode.
    spare = ceil(len(system) / 2) - sum(mode.rate.imag > 0 for mode in found)
    found += [Eigenmode(0j, _normalised(coordinates @ vector)) for vector in still[: max(spare, 1)]]
    return sorted(
        found, key=lambda mode: (mode.rate != 0 and not mode.rate.imag, mode.rate.imag, -mode.rate.real)
    )


def stability(modes: list[Eigenmode]) -> str:
    """By the linear terms alone, which leave a zero mode undecided."""
    if any(mode.rate.real > 0 for mode in modes):
        return "unstable"
    if any(mode.rate == 0 for mode in modes):
        return "neutral"
    return "asymptotically stable" if modes and all(mode.rate.real < 0 for mode in modes) else "stable"


def _state_matrix(linear: Linear, point: Point) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A of w' = A w, and the basis N of the changes x = N w that the constraints allow."""
    rates, mass, force, directions, ties = (
        _numbers(matrix, point)
        for matrix in (linear.rates, linear.mass, linear.force, linear.directions, linear.ties)
    )
    count, held = len(rates), directions.shape[1]
    holonomic = ties[:held][~ties[:held, count:].any(axis=1), :count]
    limits = np.vstack([ties, holonomic @ rates])
    basis = null_space(limits / _sizes(limits, axis=1)) if len(limits) else np.eye(force.shape[1])
    inertia = block_diag(np.eye(count), mass) if count else mass
    left = np.hstack([inertia @ basis, np.vstack([np.zeros((count, held)), -directions])])
    rows = _sizes(inertia, axis=1)
    columns = _sizes(left / rows, axis=0)
    scaled, right = left / rows / columns, np.vstack([rates, force]) @ basis / rows
    if np.linalg.matrix_rank(scaled) < scaled.shape[1]:
        raise MechsymError(
            "The mass matrix is singular at this equilibrium, as at the pole of polar coordinates. "
            "Choose coordinates that are regular there, such as Cartesian ones."
        )
    solution = np.linalg.lstsq(scaled, right)[0] if len(limits) else np.linalg.solve(scaled, right)
    return (solution / columns.T)[: basis.shape[1]], basis


def _numbers(matrix: Matrix, point: Point) -> NDArray[np.float64]:
    entries = [0.0 if entry == 0 or point.vanishes(entry) else point.real(entry) for entry in matrix]
    if None in entries:
        raise MechsymError("The equations are singular at this equilibrium, so it has no small motions.")
    return np.array(entries, dtype=float).reshape(matrix.shape)


def _sizes(matrix: NDArray[np.float64], axis: int) -> NDArray[np.float64]:
    largest = np.abs(matrix).max(axis=axis, keepdims=True)
    return np.where(largest > 0, largest, 1.0)


def _without_zero_modes(system: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The null vectors, and a smaller matrix with all other eigenvalues.

    Left in, a double zero would be split by rounding into a slow oscillation or a slow growth.
    """
    floor, still = _ROUNDING * np.abs(system).max(), None
    while True:
        _, sizes, vectors = np.linalg.svd(system)
        kept = vectors[sizes > floor]
        still = vectors[sizes <= floor] if still is None else still
        if len(kept) == len(system):
            return still, system
        system = kept @ system @ kept.T


def _cleaned(rate: complex, largest: float) -> complex:
    """Rounding splits the double root of critical damping by its square root, so that limit is wider."""
    real = (
        0.0 if abs(rate.real) < 1e-10 * abs(rate) + 10 * _ROUNDING * largest * bool(rate.imag) else rate.real
    )
    return complex(real, 0.0 if abs(rate.imag) < 1e-7 * abs(rate) else rate.imag)


def _normalised(vector: NDArray[np.complex128]) -> NDArray[np.complex128]:
    moving = np.abs(vector) > 1e-9 * np.abs(vector).max()
    return np.round(vector / vector[moving][0], 10) + 0j if moving.any() else vector + 0j

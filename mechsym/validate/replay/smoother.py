"""The motion nearest to a log, given a linearised step: least squares over all rows at once.

Stepping from each rounded row would hide small faults in the rounding, and stepping from the first row alone
loses a chaotic motion. Instead every state is an unknown, tied to its row by the noise and to the next state by
the leeway. The optimality conditions are a banded system.
"""

import numpy as np
lazy from scipy.linalg.lapack import dgbsv

from mechsym.validate.replay.physics import Array

_FAINT = 1e-14
"""The weight that holds a variable which nothing observes."""


def smooth(
    jacobians: Array, links: Array, weights: Array, leeway: Array, misses: Array, defects: Array
) -> tuple[Array, Array] | None:
    """The corrections e that make Σ weights (e - misses)² + Σ w² least, and those w, where on each link

    e[n + 1] = jacobians[n] e[n] + defects[n] + leeway w[n].

    The shapes are (links, d, d), (links), (rows, d), (d), and (cases, rows, d) and (cases, links, d) for several
    cases solved together. Each variable is in units of its own noise. None if the system is singular.
    """
    rows, size = weights.shape
    reach = 2 * size - 1
    # LAPACK keeps entry (i, j) at [j, 2 reach + i - j]. Each row has its corrections, then its link's multipliers.
    band = np.zeros((rows, 2 * size, 3 * reach + 1))
    middle, own = 2 * reach, np.arange(size)
    band[:, :size, middle] = weights + _FAINT
    band[:, size:, middle] = -1
    band[links, size:, middle] = -(leeway**2)
    band[links + 1, :size, middle - size] = band[links, size:, middle + size] = 1
    out, into, at = own[:, None], own[None, :], links[:, None, None]
    band[at, into, middle + size + out - into] = -jacobians
    band[at, size + out, middle - size + into - out] = -jacobians
    right = np.zeros((len(misses), rows, 2 * size))
    right[:, :, :size] = weights * misses
    right[:, links, size:] = defects
    matrix = band.reshape(2 * size * rows, -1).T
    *_, solution, failed = dgbsv(reach, reach, matrix, right.reshape(len(right), -1).T, True, True)
    if failed:
        return None
    solution = solution.T.reshape(right.shape)
    return solution[:, :, :size], solution[:, links, size:] * leeway

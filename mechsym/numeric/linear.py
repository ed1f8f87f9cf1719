"""Gaussian elimination on traced values. Entries that are always zero cost nothing."""

from collections.abc import Sequence

from mechsym.numeric.graph import Number, apply, is_zero, where


def solve(matrix: Sequence[Sequence[Number]], right: Sequence[Number], definite: int = 0) -> list[Number]:
    """The z of A z = b. The first `definite` pivots are known to be safe, and are not searched for."""
    rows = [[*row, entry] for row, entry in zip(matrix, right, strict=True)]
    size = len(rows)
    reciprocals = []
    for k in range(size):
        if k >= definite or is_zero(rows[k][k]):
            _raise_pivot(rows, k)
        reciprocals.append(apply("div", 1.0, rows[k][k]))
        filled = [j for j in range(k + 1, size + 1) if not is_zero(rows[k][j])]
        for row in rows[k + 1 :]:
            if not is_zero(row[k]):
                factor = row[k] * reciprocals[k]
                for j in filled:
                    row[j] = row[j] - factor * rows[k][j]
    unknowns: list[Number] = [0.0] * size
    for k in reversed(range(size)):
        known = sum(rows[k][j] * unknowns[j] for j in reversed(range(k + 1, size)) if not is_zero(rows[k][j]))
        unknowns[k] = (rows[k][size] - known) * reciprocals[k]
    return unknowns


def _raise_pivot(rows: list[list[Number]], k: int) -> None:
    """Bring the largest entry of column k to row k, by swaps that are decided at run time."""
    for i in range(k + 1, len(rows)):
        if not is_zero(rows[i][k]):
            swap = is_zero(rows[k][k]) or abs(rows[i][k]) > abs(rows[k][k])
            pairs = list(zip(rows[k], rows[i], strict=True))
            rows[k] = [where(swap, lower, upper) for upper, lower in pairs]
            rows[i] = [where(swap, upper, lower) for upper, lower in pairs]

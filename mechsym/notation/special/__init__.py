"""The special functions that SymPy lacks. Each works with diff, evalf, latex and pickle."""

from mechsym.notation.special.jacobi import am, cn, dn, sn
from mechsym.notation.special.kepler import eccentric_anomaly, hyperbolic_anomaly, repulsive_anomaly
from mechsym.notation.special.root import Root, root_between

__all__ = [
    "Root",
    "am",
    "cn",
    "dn",
    "eccentric_anomaly",
    "hyperbolic_anomaly",
    "repulsive_anomaly",
    "root_between",
    "sn",
]

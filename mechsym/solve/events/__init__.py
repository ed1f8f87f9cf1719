"""The first time at which a formula in t is zero: by algebra, and by search."""

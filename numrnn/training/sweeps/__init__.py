"""Many runs at once, on this machine's cores or on a cluster."""

from numrnn.training.sweeps.grid import KEYWORDS, Sweep, points, run_points, sweep

__all__ = ["KEYWORDS", "Sweep", "points", "run_points", "sweep"]

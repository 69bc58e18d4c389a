"""The papers' experiments and our own, as data with one runner, and the demo."""

from numrnn.experiments.reproduction import EXPERIMENTS, Reproduction, redraw, reproduce

__all__ = [
    "EXPERIMENTS", "Reproduction", "redraw", "reproduce",
]  # fmt: skip

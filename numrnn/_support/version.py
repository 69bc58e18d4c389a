"""The version of numrnn."""

__version__ = "0.1.0"

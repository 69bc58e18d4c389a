"""Named parameters, and the calls that users make: inference, sampling, storage and PyTorch."""

from numrnn.model.loading import load
from numrnn.model.model import Model

__all__ = ["Model", "load"]

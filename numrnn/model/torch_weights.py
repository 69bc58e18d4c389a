"""PyTorch's recurrent weights under our names. PyTorch itself is not needed."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numrnn._support.arguments import choose
from numrnn.cells import GRU, LSTM, Cell, Elman
from numrnn.core.arrays import Named


def convert_torch(
    state_dict: Mapping[str, ArrayLike], nonlinearity: str, readout: Mapping[str, ArrayLike] | None
) -> tuple[dict[str, Any], list[Named], Named]:
    """The arguments of ``Model``, each layer's parameters, and the readout's."""
    arrays = {name: np.asarray(value) for name, value in state_dict.items()}
    foreign = [name for name in arrays if not re.fullmatch(r"(weight|bias)_(ih|hh)_l\d+", name)]
    count = max(1, sum(name.startswith("weight_hh") for name in arrays))
    missing = [f"weight_{part}_l{k}" for k in range(count) for part in ("ih", "hh")]
    missing = [name for name in missing if np.ndim(arrays.get(name, 0)) != 2]
    if foreign or missing:
        fault = f"holds {foreign[0]!r}" if foreign else f"lacks the matrix {missing[0]!r}"
        raise ValueError(
            f"The state dict {fault}. Give that of an nn.RNN, nn.LSTM or nn.GRU alone, "
            "in one direction and with no projection."
        )

    height, hidden = arrays["weight_hh_l0"].shape
    elman = Elman(choose("nonlinearity", nonlinearity, ["tanh", "relu"]))
    cell = {hidden: elman, 3 * hidden: GRU(), 4 * hidden: LSTM()}.get(height)
    if cell is None:
        raise ValueError(f"weight_hh_l0 has {height} rows for {hidden} units, and so fits no cell.")
    W_out = np.eye(hidden) if readout is None else np.asarray(readout["weight"])
    if W_out.shape[1:] != (hidden,):
        raise ValueError(
            f"The readout's weight has shape {W_out.shape}, but there are {hidden} units."
        )
    output = {"W_out": W_out, "b_out": np.asarray((readout or {}).get("bias", 0))}

    first = arrays["weight_ih_l0"]
    settings = dict(
        cell=cell,
        inputs=first.shape[1],
        hidden=hidden,
        outputs=len(W_out),
        layers=count,
        dtype=first.dtype,
    )
    return settings, [_convert_layer(cell, arrays, k) for k in range(count)], output


def _convert_layer(cell: Cell, arrays: Named, k: int) -> Named:
    """PyTorch stacks the gates in our order, and has two biases where we have their sum."""
    W, U = arrays[f"weight_ih_l{k}"], arrays[f"weight_hh_l{k}"]
    b_ih, b_hh = (arrays.get(f"bias_{part}_l{k}", np.zeros(len(W))).copy() for part in ("ih", "hh"))
    params = {}
    if isinstance(cell, GRU):  # except this one, which the reset gate multiplies
        n = U.shape[1]
        params["b_hn"] = b_hh[-n:].copy()
        b_hh[-n:] = 0
    for name, stacked in {"W": W, "U": U, "b": b_ih + b_hh}.items():
        params |= {
            f"{name}_{g}": part for g, part in zip(cell.gates, np.split(stacked, len(cell.gates)))
        }
    return params

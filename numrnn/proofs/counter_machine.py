"""The counter machine in a saturated LSTM, read from its weights.

Every h lies in [−1, 1], so a gate's pre-activation lies in an interval that depends on the symbol
alone. If those intervals are all past saturation, then each symbol does one fixed thing to a unit::

    c′ = keep·c + step,    with keep = f ∈ {0, 1} and step = i·g ∈ {−1, 0, 1}
"""

from dataclasses import dataclass

import numpy as np

from numrnn._support.tables import Table
from numrnn.cells import LSTM, MILSTM, PeepholeLSTM, cell_name
from numrnn.core.arrays import Array
from numrnn.model import Model
from numrnn.model.preconditions import check_single, language_of
from numrnn.proofs.rounding import Arithmetic, arithmetic


@dataclass(frozen=True, repr=False)
class Machine:
    """What each symbol does to each unit. Arrays are ``(alphabet, hidden)``."""

    network: Model
    keep: Array
    step: Array

    known: Array
    """Where the gates are saturated, so that ``keep`` and ``step`` hold exactly."""

    @property
    def exact(self) -> Array:
        """The units that are known under every symbol."""
        return np.asarray(self.known.all(axis=0))

    def action(self, symbol: int, unit: int) -> str:
        """``+1``, ``−1``, ``·`` for no change, ``= k`` for a reset, or ``?`` if unsaturated."""
        step = int(self.step[symbol, unit])
        text = (f"{step:+}" if step else "·") if self.keep[symbol, unit] else f"= {step}"
        return text.replace("-", "−") if self.known[symbol, unit] else "?"

    def role(self, unit: int) -> str:
        """What the unit does, in words."""
        language = language_of(self.network)
        if not self.exact[unit]:
            return "not saturated"
        fed = (
            slice(len(language.boundary), None)
            if language.alphabet[0] == language.boundary
            else ...
        )
        keep, step = self.keep[fed, unit], self.step[fed, unit]
        if not step[keep].any():
            return "idle" if keep.all() else "flag"
        if not keep.all():
            return "counts, and is reset"
        if counters := language.tabulated():
            weights = np.linalg.lstsq(counters.changes[fed], step)[0].round(9)
            if np.allclose(counters.changes[fed] @ weights, step):
                terms = (
                    f"{'−+'[int(w > 0)]}{'' if abs(w) == 1 else f'{abs(w):.3g}'}({name})"
                    for w, name in zip(weights, counters.names)
                    if w
                )
                return "counts " + " ".join(terms).removeprefix("+")
        return "drifts"

    def table(self) -> Table:
        """A row for each unit, and a column for each symbol."""
        alphabet = language_of(self.network).alphabet
        return Table(
            ["unit", *alphabet, "role"],
            [
                [str(unit), *(self.action(k, unit) for k in range(len(alphabet))), self.role(unit)]
                for unit in range(self.network.hidden)
            ],
        )

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def obstacle(network: Model) -> str:
    """Why no machine can be read from this network, or "" if one can."""
    if type(network.cell) not in (LSTM, MILSTM, PeepholeLSTM):  # a subclass could do anything
        return f"only the built-in LSTM cells are analysed, and this is {cell_name(network.cell)}"
    if replaced := sorted(vars(network.cell).keys() & {"step", "start", "stages", "gates"}):
        return f"only the built-in LSTM cells are analysed, and this has its own {replaced[0]}"
    if network.layers > 1 or network.memory:
        return "only one layer without a memory is analysed"
    if (numbers := arithmetic(network.dtype)) is None:
        return "this machine's tanh does not saturate as expected"
    if not all((abs(p) < numbers.largest**0.25).all() for p in network.stacked_params().values()):
        return "some weights are not finite, or could overflow"
    return ""


def machine(network: Model) -> Machine:
    """Read the counter machine out of one LSTM. Train it with ``recipe="exact"`` to saturate it."""
    check_single(network)
    network, _ = network[0], language_of(network)
    numbers = arithmetic(network.dtype)
    if (reason := obstacle(network)) or numbers is None:
        raise ValueError(f"Cannot read a machine: {reason}.")
    symbols, anywhere = np.arange(network.inputs), np.outer([-1, 1], np.ones(network.hidden))
    a = {gate: pre_activation(network, gate, symbols, anywhere, numbers) for gate in "ifg"}

    def side(gate: str, edge: float) -> Array:
        """+1 or −1 where the gate is saturated on that side, and 0 where it may not be."""
        return 1 * (a[gate][0] >= edge) - 1 * (a[gate][1] <= -edge)

    i, f = side("i", 2 * numbers.saturated), side("f", 2 * numbers.saturated)
    g = side("g", numbers.saturated)
    known = (f != 0) & ((i < 0) | ((i > 0) & (g != 0)))
    return Machine(network, f > 0, (i > 0) * g, known)


def pre_activation(
    network: Model, gate: str, symbols: Array, h: Array, numbers: Arithmetic
) -> Array:
    """Bounds ``(2, symbols, hidden)`` on a = u + gain⊙Uh + p⊙c as computed, from bounds on h."""
    p = {
        name.removesuffix(f"_{gate}"): value.astype(float)
        for name, value in network.params.items()
        if name.endswith(f"_{gate}")
    }
    Wx, b = p["W"].T, p["b"]
    plain = (1, 0, 0) if isinstance(network.cell, MILSTM) else (0, 1, 1)
    alpha, beta1, beta2 = (p.get(k, v) for k, v in zip(["alpha", "beta1", "beta2"], plain))
    peephole = abs(p.get("p", 0 * b)) * numbers.whole
    magnitude = abs(beta2 * Wx) + abs(b) + (abs(alpha * Wx) + abs(beta1)) * abs(p["U"]).sum(axis=1)
    slack = peephole + numbers.slack(magnitude + peephole, network.inputs + network.hidden)
    u, gain = (beta2 * Wx + b)[symbols], (alpha * Wx + beta1)[symbols]
    middle = u + gain * ((h[0] + h[1]) / 2 @ p["U"].T)
    radius = abs(gain) * ((h[1] - h[0]) / 2 @ abs(p["U"]).T) + slack[symbols]
    return np.array([middle - radius, middle + radius])

"""An exercise whose answer sets an LSTM's weights by hand, judged by how that network does."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from numrnn.core.arrays import Named
from numrnn.course.judging.calling import Wrong, show, students_code
from numrnn.course.judging.functions import Rng
from numrnn.model import Model
from numrnn.tasks import Language, abbreviate
from numrnn.training.evaluation import first_mistakes

Repair = Callable[[Named], Mapping[str, Any]]
"""From a network's weights, new values for some of them."""

Words = Sequence[Sequence[str]]
"""Groups of words, with the short ones first, since most wrong networks fail on those."""


@dataclass(frozen=True)
class NetworkExercise:
    """There are many right networks, so the hints do not come from comparing with wrong ones."""

    name: str

    trials: Callable[[Rng], Iterable[tuple[Language, int, Words]]]
    """Each language, with the number of units and the words to get right."""

    repairs: Mapping[str, Repair]
    """Changes by their hints. A network gets the first hint whose change makes it right."""

    symptoms: Mapping[str, Callable[[Named], Any]] = field(default_factory=dict)
    """Tests of the weights by their hints, for networks that no one change would mend."""

    def verify(self, answer: Callable[[Model], Any], rng: Rng) -> None:
        for task, units, words in self.trials(rng):
            try:
                network = _built(answer, task, units)
                if wrong := _first_fault(network, task, words):
                    wrong.hint = self._hint(network, task, words)
                    raise wrong
            except Wrong as wrong:
                wrong.facts["with"] = f"network = an LSTM of {units} units for {task.name}"
                raise

    def _hint(self, network: Model, task: Language, words: Words) -> str:
        if not any(p.any() for p in network.params.values()):
            return "Every weight is still zero. Write into the arrays of network.params."
        for hint, repair in self.repairs.items():
            repaired = network[0]  # a copy
            for name, values in repair(network.params).items():
                repaired.params[name][...] = values
            if not _first_fault(repaired, task, words):
                return hint
        return next((hint for hint, test in self.symptoms.items() if test(network.params)), "")


def _built(answer: Callable[[Model], Any], task: Language, units: int) -> Model:
    """A network with the weights that the answer gives to a blank one."""
    network = Model("lstm", task=task, hidden=units)
    blank = network[0]
    for p in blank.params.values():
        p[...] = 0
    with students_code():
        answer(blank)
        weights = {name: np.asarray(p, float) for name, p in blank.params.items()}
    if odd := sorted(weights.keys() ^ network.params.keys()):
        names = ", ".join(network.params)
        raise Wrong(f"it adds or removes the weight {odd[0]!r}. An LSTM has {names}.")
    for name, p in network.params.items():
        if weights[name].shape != p.shape:
            raise Wrong(
                f"your {name} has shape {weights[name].shape}, and should have {p.shape}. "
                f'To fill the array that is there, write network.params["{name}"][...] = …'
            )
        p[...] = weights[name]
        if not np.isfinite(p).all():
            raise Wrong(f"your {name} holds NaN or infinity.")
    return network


def _first_fault(network: Model, task: Language, words: Words) -> Wrong | None:
    for group in words:
        for word, row in zip(group, first_mistakes(network, group)[0]):
            if row >= 0:
                outputs = network.predict(word)[row].astype(float).round(3)
                facts = {
                    "outputs": "  ".join(task.alphabet) + "  (above 0.5 is 1, and below it is 0)",
                    "expected": show(task.batch(word).targets[0, row].astype(int)),
                    "got": show(outputs),
                }
                return Wrong(f"on {abbreviate(word)}, row {row} of the prediction is off.", facts)
    return None


def gates_opened(gates: str, units: int | slice = slice(None), bias: float = 30) -> Repair:
    """Give these gates of these units a large bias, or shut them with a negative one."""

    def repair(p: Named) -> Named:
        biases = {f"b_{gate}": p[f"b_{gate}"].copy() for gate in gates}
        for b in biases.values():
            b[units] = bias
        return biases

    return repair


GATE_REPAIRS: dict[str, Repair] = {
    "The design is right, but the weights of i, f and g are too small, so the count drifts. "
    "Ten times as large, they would do.": lambda p: {
        f"{kind}_{gate}": 10 * p[f"{kind}_{gate}"] for kind in "WUb" for gate in "ifg"
    },
    "Open the input gates: with a large b_i, this network is right.": gates_opened("i"),
    "Open the forget gates: with a large b_f, this network is right.": gates_opened("f"),
    "Open the output gates: with a large b_o, this network is right.": gates_opened("o"),
    "A bias of 0 leaves a gate half shut. With large b_i and b_o, this network is right.": (
        gates_opened("io")
    ),
    "A bias of 0 leaves a gate half shut. With large b_i, b_f and b_o, this network is right.": (
        gates_opened("ifo")
    ),
}

NO_READOUT = {
    "W_out is all zeros, so the outputs cannot depend on the state.": lambda p: not p["W_out"].any()
}

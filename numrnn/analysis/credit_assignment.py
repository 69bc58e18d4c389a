"""Credit made visible: which step gets the blame for which loss, exactly and by each rule."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from numrnn.core.arrays import Array, Named
from numrnn.core.network import Network
from numrnn.core.noise import Noise
from numrnn.core.step import Step
from numrnn.model import Model
from numrnn.model.preconditions import check_single, task_of
from numrnn.rules import RTRL, Episode, GradientSum, Rule, exact_rule, get_rule
from numrnn.rules.episode import check_batch
from numrnn.tasks import Batch


@dataclasses.dataclass(frozen=True)
class Signals:
    """What a rule does at each step. The first axis is time."""

    gradients: Named
    """The share of the gradient that step k's use of each weight earns, ``(time, *shape)``."""

    states: Array | None
    """For a rule that sweeps backwards, the vector λₖ that it gives the state of step k in place
    of ∂loss/∂sₖ, ``(time, batch, S)``. Rules that run forwards have none."""

    @property
    def sizes(self) -> Array:
        """The norm of each step's share, ``(time,)``."""
        return np.linalg.norm(
            np.hstack([g.reshape(len(g), -1) for g in self.gradients.values()]), axis=1
        )


def signals(
    model: Model,
    batch: Batch | str,
    rule: str | Rule | type[Rule] = "bptt",
    loss_at: int | None = None,
    rng: int = 0,
) -> Signals:
    """Each step's signal under ``rule``, for one network: from the whole loss, or that of one step.

    The shares come from running the rule with F switched off at all steps but one, so this
    works for any rule. For a noisy rule they are one draw of an unbiased estimate.
    """
    batch, rule = _as_batch(model, batch), get_rule(rule)
    time = batch.inputs.shape[1]
    episode = _Watched(model[[0] * time], batch, rng, only_own_step=True)
    if loss_at is not None:
        if loss_at not in range(-time, time):
            raise ValueError(f"loss_at must be a step from 0 to {time - 1}, not {loss_at}.")
        episode.counted = batch.mask & (np.arange(time) == loss_at % time)
    grads = rule.gradient(episode)
    seen = episode.sum.adjoints
    states = np.array([seen[step][:, 0].T for step in episode.taken]) if len(seen) == time else None
    return Signals({name: grads[name] for name in model.cell_params}, states)


def credit(model: Model, sequence: Batch | str) -> Array:
    """∂ℓₜ/∂sₖ along one sequence, ``(t, k, S)``, for one network. It is zero where k > t."""
    batch = _one_sequence(model, sequence)
    time = batch.inputs.shape[1]
    # Copy t of the sequence counts only the loss of step t.
    episode = _Watched(model[[0]], batch[[0] * time], rng=0, only_own_step=False)
    episode.counted = np.eye(time, dtype=bool)
    exact_rule(model).gradient(episode)
    return time * np.array([episode.sum.adjoints[step][:, 0] for step in episode.taken]).transpose(
        2, 0, 1
    )


def influence(model: Model, sequence: Batch | str) -> Named:
    """RTRL's Mₜ = ∂sₜ/∂θ along one sequence, ``(time, S, *shape)`` for each recurrent parameter."""
    batch = _one_sequence(model, sequence)
    if model.memory:
        raise ValueError("The influence matrix is for models without memory=.")
    net, rule = Network(model, batch.inputs.shape[1]), RTRL()
    M, history = rule.start(net, 1), []
    for step in net.run(batch.inputs):
        M, _ = rule.advance(M, step, net.zeros(1), Noise(model))
        history.append([M_T[:, 0].transpose(3, 0, 2, 1).copy() for M_T in M])
    by_map = [np.array(series) for series in zip(*history)]
    return {name: block[:, :, 0] for name, block in net.unpack(by_map).items()}


def retrievals(model: Model, sequence: Batch | str) -> Array:
    """The weight that step t gives to the h stored at step k, ``(t, k)``, for one network.

    What a row lacks of 1 went to the zero vector with which the memory starts.
    """
    batch = _one_sequence(model, sequence)
    if model.memory is None:
        raise ValueError("Only a model built with memory= retrieves anything.")
    weights = np.zeros((batch.inputs.shape[1],) * 2, model.dtype)
    for row, step in zip(weights, Network(model, len(weights)).run(batch.inputs)):
        assert step.recall is not None
        stored_at = (
            step.recall.oldest + np.arange(len(step.recall.weights))
        ) * model.memory.every - 1
        row[stored_at[stored_at >= 0]] = step.recall.weights[stored_at >= 0, 0, 0]
    return weights


class _Recorder(GradientSum):
    """Notes the adjoint that each step is given."""

    def __init__(self, net: Network) -> None:
        super().__init__(net)
        self.adjoints: dict[Step, Array] = {}

    def backpropagate(self, step: Step, adjoint: Array) -> Array:
        self.adjoints[step] = adjoint.copy()
        return super().backpropagate(step, adjoint)


class _Watched(Episode):
    """Keeps its steps. With ``only_own_step``, network k has F = 0 at every step but k."""

    sum: _Recorder

    def __init__(self, model: Model, batch: Batch, rng: int, only_own_step: bool) -> None:
        super().__init__(model, batch, Noise(model, rng))
        self.sum = _Recorder(self.net)
        self.only_own_step = only_own_step
        self.taken: list[Step] = []

    def steps(self) -> Iterator[Step]:
        for k, step in enumerate(super().steps()):
            if self.only_own_step:
                step.given = [v * (np.arange(self.net.seeds) == k)[:, None] for v in step.inputs]
            self.taken.append(step)
            yield step


def _as_batch(model: Model, given: Batch | str) -> Batch:
    check_single(model)
    model.check_finite()
    batch = task_of(model).batch(given) if isinstance(given, str) else given
    check_batch(model, batch)
    return batch


def _one_sequence(model: Model, given: Batch | str) -> Batch:
    batch = _as_batch(model, given)
    if len(batch) > 1:
        raise ValueError(f"This needs one sequence, not {len(batch)}. Pick one with batch[k].")
    return batch[0]

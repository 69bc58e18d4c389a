"""One weight update, in which no seed affects another."""

import warnings
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from numrnn._support.arguments import real_number
from numrnn.core.arrays import Array, Named
from numrnn.core.optimizers import Optimizer, get_optimizer
from numrnn.model import Model
from numrnn.model.initialization import RETRIEVAL_WEIGHTS, kind_of
from numrnn.model.preconditions import check_model
from numrnn.tasks.batch import check_unmasked


class Updater:
    """Applies gradients to ``model.params``.

    Parameters
    ----------
    clip
        A seed's gradient is scaled down to this norm if it is longer.
    recurrent_decay
        Each update shrinks the recurrent matrices U by the fraction rate·recurrent_decay.
    vector_decay
        The same for the cell's ``vectors``.

    Examples
    --------
    >>> import numrnn as nr
    >>> model = nr.Model("lstm", task="anbn", hidden=2)
    >>> batch = model.task.batch(["ab", "aabb"])
    >>> updater = nr.Updater(model, "adam")
    >>> for _ in range(100):
    ...     loss, grads = nr.gradient(model, batch)
    ...     _ = updater.update(grads, rate=0.1)
    >>> model.accepts("aabb"), model.accepts("aab")
    (True, False)
    """

    def __init__(
        self,
        model: Model,
        optimizer: str | Optimizer = "adam",
        clip: float | None = None,
        recurrent_decay: float = 0.0,
        vector_decay: float = 0.0,
    ) -> None:
        check_model(model)
        self.model = model
        self.optimizer = get_optimizer(optimizer)
        self.clip = None if clip is None else real_number("clip", clip, least=1e-30)
        real_number("recurrent_decay", recurrent_decay, least=0)
        real_number("vector_decay", vector_decay, least=0)
        self.memory: Named = {}
        self.diverged = np.zeros(len(model), bool)
        """Which networks met a gradient or a weight that was not finite. They stay as they were."""

        sizes = [int(np.prod(shape)) for shape in model.shapes.values()]
        self._ends = np.cumsum(sizes).tolist()
        decays = [
            recurrent_decay * kind.startswith(("U_", *RETRIEVAL_WEIGHTS))
            + vector_decay * (kind in model.cell.vectors)
            for kind in map(kind_of, model.shapes)
        ]
        self._decay = np.repeat(decays, sizes).astype(model.dtype)

    def update(self, grads: Named, rate: ArrayLike) -> Array:
        """Take a step at ``rate``, one number or one per seed, and return the gradients' norms."""
        params = self.model.stacked_params()
        self._check(grads)
        check_unmasked("rate", rate)
        if np.size(rate) not in (1, len(self.model)):
            raise ValueError(f"Give one rate, or one for each of the {len(self.model)} seeds.")
        real_number("rate", min(np.ravel(rate).tolist()), least=0)
        g, theta = self._flatten(grads), self._flatten(params)
        rates = np.asarray(rate, g.dtype).reshape(-1, 1)
        with np.errstate(all="ignore"):
            norm = np.sqrt(np.einsum("sp,sp->s", g, g))
            if self.clip is not None:
                g *= np.minimum(1, self.clip / norm)[:, None]
            shrinkage = np.minimum(1, rates * self._decay)
            new = theta - shrinkage * theta - rates * self.optimizer.direction(g, self.memory)
        failed = ~(np.isfinite(norm) & np.isfinite(new).all(axis=1)) & ~self.diverged
        if failed.any():
            self.diverged |= failed
            warnings.warn(
                f"Seeds {np.array(self.model.seeds)[failed].tolist()} diverged. They keep their "
                "last finite weights and learn no more. Lower the rate, or set clip.",
                stacklevel=2,
            )
        new[self.diverged] = theta[self.diverged]

        for p, start, stop in zip(params.values(), [0, *self._ends], self._ends):
            p[...] = new[:, start:stop].reshape(p.shape)
        return self.model.unstack(norm)

    def _check(self, grads: Named) -> None:
        model = self.model
        advice = (
            "grads must have the names and shapes of model.params, as in "
            "loss, grads = nr.gradient(model, batch)."
        )
        if not isinstance(grads, Mapping) or grads.keys() != model.shapes.keys():
            raise ValueError(advice)
        for name, shape in model.shapes.items():
            check_unmasked("gradient", grads[name])
            # A rule's gradient has an axis of seeds even for one network.
            found, expected = np.shape(grads[name]), model.params[name].shape
            if found not in (expected, (len(model), *shape)):
                raise ValueError(f"grads[{name!r}] has shape {found}, not {expected}. {advice}")

    def _flatten(self, named: Named) -> Array:
        parts = [np.asarray(named[name]).reshape(len(self.model), -1) for name in self.model.shapes]
        return np.concatenate(parts, axis=1, dtype=self.model.dtype)

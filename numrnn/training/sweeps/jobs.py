"""One run of a sweep: what identifies it, and running it wherever it is sent."""

import platform
import traceback
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from numrnn._support.fingerprint import LIBRARY, fingerprint, is_users, users_files_are_imported
from numrnn._support.version import __version__
from numrnn.cells import Cell, cell_name
from numrnn.core.optimizers import Optimizer
from numrnn.memory import Memory
from numrnn.rules import Rule, rule_name
from numrnn.tasks import Task, task_name
from numrnn.training.checkpoint import UnusableCheckpoint
from numrnn.training.plan import Plan, plan
from numrnn.training.run import Run
from numrnn.training.schedules import Schedule

Measure = Callable[[Run], Mapping[str, Any]]
"""Gives each seed's scores by name."""

Record = dict[str, Any]


def usual_scores(run: Run) -> Mapping[str, Any]:
    return run.scores


@dataclass(frozen=True)
class Job:
    """A plan, with how to measure it."""

    plan: Plan
    measure: Measure

    model_key: str
    """Changes if anything about the training does."""

    key: str
    """Changes if the training or the measure does."""

    code: str
    library: str
    """What a worker has to see too. It imports a user's files afresh, perhaps after an edit."""

    @classmethod
    def of(cls, arguments: Mapping[str, Any], measure: Measure) -> "Job":
        """The job for these arguments of :func:`numrnn.train`."""
        planned = plan(**arguments)
        planned = replace(planned, task=planned.task.without_data())  # a worker makes its own sets
        model_key = fingerprint(LIBRARY, planned)
        key = f"{model_key}-{fingerprint(measure)}"
        return cls(planned, measure, model_key, key, _code(planned, measure), LIBRARY)

    @property
    def has_own_code(self) -> bool:
        """Whether a user's code takes part. That may read files, which no key can vouch for."""
        parts = *vars(self.plan.recipe).values(), self.plan.task, self.plan.cell, self.plan.rule
        kinds = Task, Cell, Rule, Optimizer, Schedule, Memory
        function = getattr(self.measure, "func", self.measure)  # the experiments' are partials
        return not str(getattr(function, "__module__", "")).startswith("numrnn.") or any(
            is_users(part) for part in parts if isinstance(part, kinds)
        )

    def model_in(self, folder: Path) -> Path:
        """The run's checkpoint, which is also its model once training has finished."""
        return folder / f"{self.model_key}.npz"

    def settings(self) -> dict[str, Any]:
        """Everything that the run depends on, as plain values."""
        return {
            "task": task_name(self.plan.task),
            "cell": cell_name(self.plan.cell),
            "rule": rule_name(self.plan.rule),
            "data_seed": self.plan.data_seed,
            **self.plan.recipe.as_dict(),
            "numrnn": __version__,
            "code": LIBRARY,
            "numpy": np.__version__,
            "python": platform.python_version(),
        }

    def __call__(self, checkpoint: Path, was_sent: bool = True) -> Record:
        """Train, as far as ``checkpoint`` has not, and measure. It never raises an error."""
        from threadpoolctl import threadpool_limits

        record: Record = {}
        try:
            if was_sent and self._sees_other_code():
                raise ValueError(
                    "The worker sees other code than the sweep began with. If you edited a file, "
                    "import it again. On a cluster, install the same numrnn and NumPy everywhere."
                )
            # One thread each: workers do not fight, and results do not depend on their number.
            with threadpool_limits(1), warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Seeds .* diverged")  # the record says so
                warnings.filterwarnings("error", "Could not save the finished")  # its model
                run = self._train(checkpoint)
                record = {"seeds": run.model.seeds, "diverged": run.diverged}
                record["settings"] = self.settings()
                record["scores"] = {
                    name: np.broadcast_to(values, len(run.model)).astype(float).tolist()
                    for name, values in self.measure(run).items()
                }
        except Exception as error:
            return record | failure(error)
        return record

    def _sees_other_code(self) -> bool:
        # A notebook's classes are sent whole, so only what comes from a file can differ.
        return self.library != LIBRARY or (
            users_files_are_imported() and _code(self.plan, self.measure) != self.code
        )

    def _train(self, checkpoint: Path) -> Run:
        try:
            return self.plan.run(checkpoint, progress=False, guarded=False)
        except UnusableCheckpoint:  # the code is the same, but it now does something else
            checkpoint.unlink()
            return self.plan.run(checkpoint, progress=False, guarded=False)


def _code(planned: Plan, measure: Measure) -> str:
    return fingerprint(planned, measure, state=False)


def failure(error: BaseException) -> Record:
    """The record of a run that raised ``error``."""
    trace = "".join(traceback.format_exception(error))
    return {"error": f"{type(error).__name__}: {error}", "traceback": trace}

"""One run of a sweep: what identifies it, and running it wherever it is sent."""

import platform
import traceback
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from numrnn._support.fingerprint import LIBRARY, fingerprint
from numrnn._support.version import __version__
from numrnn.cells import cell_name
from numrnn.core.arrays import Named
from numrnn.model import storage
from numrnn.rules import rule_name
from numrnn.tasks import task_name
from numrnn.training.plan import Plan, plan
from numrnn.training.run import Run

Measure = Callable[[Run], Mapping[str, Any]]
"""Gives each seed's scores by name."""

Record = dict[str, Any]

Outcome = tuple[str, Record, tuple[dict[str, Any], Named] | None]
"""A job's key, the record of its scores or of its error, and its model's header and arrays."""


def usual_scores(run: Run) -> Mapping[str, Any]:
    return run.scores


@dataclass(frozen=True)
class Job:
    """A plan, with how to measure it, and a key that changes if anything about either does."""

    plan: Plan
    measure: Measure
    key: str

    @classmethod
    def of(cls, arguments: Mapping[str, Any], measure: Measure) -> "Job":
        """The job for these arguments of :func:`numrnn.train`."""
        planned = plan(**arguments)
        planned = replace(planned, task=planned.task.without_data())  # a worker makes its own sets
        return cls(planned, measure, fingerprint(LIBRARY, planned, measure))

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

    def __call__(self) -> Outcome:
        """Train and measure. It returns plain values only, and never raises an error."""
        from threadpoolctl import threadpool_limits

        try:
            if fingerprint(LIBRARY, self.plan, self.measure) != self.key:
                raise ValueError(
                    "The worker sees other code than the sweep began with. If you edited a file, "
                    "import it again. On a cluster, install the same numrnn and NumPy everywhere."
                )
            # One thread each: workers do not fight, and results do not depend on their number.
            with threadpool_limits(1), warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Seeds .* diverged")  # the record says so
                run = self.plan.run(progress=False, guarded=False)
                scores = {
                    name: np.broadcast_to(values, len(run.model)).astype(float).tolist()
                    for name, values in self.measure(run).items()
                }
        except Exception as error:
            return self.key, failure(error), None
        record = {"seeds": run.model.seeds, "diverged": run.diverged, "scores": scores}
        # Sending the model back would replace the methods of a notebook's classes with copies.
        saved = storage.describe(run.model), run.model.params
        return self.key, record | {"settings": self.settings()}, saved


def failure(error: BaseException) -> Record:
    """The record of a run that raised ``error``."""
    trace = "".join(traceback.format_exception(error))
    return {"error": f"{type(error).__name__}: {error}", "traceback": trace}

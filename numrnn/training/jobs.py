"""One run of a sweep: what identifies it, and running it wherever it is sent."""

import platform
import traceback
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import numrnn
from numrnn.cells import cell_name
from numrnn.fingerprint import LIBRARY, fingerprint
from numrnn.model import Model
from numrnn.rules import rule_name
from numrnn.tasks import Corpus, task_name
from numrnn.training.plan import Plan
from numrnn.training.run import Run
from numrnn.training.start import plan

Measure = Callable[[Run], Mapping[str, Any]]
"""Gives each seed's scores by name."""

Record = dict[str, Any]


def usual_scores(run: Run) -> Mapping[str, Any]:
    return run.scores


@dataclass(frozen=True)
class Job:
    """A plan, with how to measure it, and a key that changes if anything about either does."""

    plan: Plan
    measure: Measure
    code: str
    key: str

    @classmethod
    def of(cls, arguments: Mapping[str, Any], measure: Measure) -> "Job":
        """The job for these arguments of :func:`numrnn.train`."""
        planned = plan(**arguments)
        if not isinstance(planned.task, Corpus):  # a worker makes its own sets
            planned = replace(planned, task=planned.task.without_data())
        return cls(planned, measure, LIBRARY, fingerprint(LIBRARY, planned, measure))

    def settings(self) -> dict[str, Any]:
        """Everything that the run depends on, as plain values."""
        return {
            "task": task_name(self.plan.task),
            "cell": cell_name(self.plan.cell),
            "rule": rule_name(self.plan.rule),
            "data_seed": self.plan.data_seed,
            **self.plan.recipe.as_dict(),
            "numrnn": numrnn.__version__,
            "code": self.code,
            "numpy": np.__version__,
            "python": platform.python_version(),
        }

    def __call__(self) -> tuple[str, Record, Model | None]:
        """The key, a record of the scores or of the error, and the trained model."""
        from threadpoolctl import threadpool_limits

        try:
            if self.code != LIBRARY:
                raise ValueError("The worker has another numrnn or NumPy. Install the same ones.")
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
        model = run.model
        model.task = model.task and model.task.without_data()
        return self.key, record | {"settings": self.settings()}, model


def failure(error: BaseException) -> Record:
    """The record of a run that raised ``error``."""
    trace = "".join(traceback.format_exception(error))
    return {"error": f"{type(error).__name__}: {error}", "traceback": trace}

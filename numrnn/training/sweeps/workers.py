"""Running jobs on this machine's cores, or on a Dask cluster."""

from collections.abc import Iterator, Sequence
from pickle import PicklingError

from numrnn.training.sweeps.jobs import Job, Outcome, failure


def on_cores(jobs: Sequence[Job], workers: int | None) -> Iterator[Outcome]:
    """Each job's outcome, as it finishes. With no number of ``workers``, one for each core."""
    from concurrent.futures.process import BrokenProcessPool

    import joblib
    from joblib.externals.loky import get_reusable_executor

    def together(some: Sequence[Job], count: int) -> Iterator[Outcome]:
        parallel = joblib.Parallel(
            count, backend="loky", return_as="generator_unordered", batch_size=1, max_nbytes=None
        )
        return parallel(joblib.delayed(job.__call__)() for job in some)

    waiting = {job.key: job for job in jobs}
    if len(jobs) > 1 and workers != 1:
        get_reusable_executor(reuse=True).shutdown()  # old workers hold old imports
    while waiting:
        try:
            for outcome in together(
                [*waiting.values()], min(workers or joblib.cpu_count(), len(jobs))
            ):
                del waiting[outcome[0]]
                yield outcome
        except PicklingError as error:
            raise ValueError(
                "A class or function of yours cannot be sent to another process. Move it into a "
                "file and import it, or use workers=1."
            ) from error
        except BrokenProcessPool:
            # A worker died, perhaps for lack of memory. Only a job run alone can be blamed.
            suspect = waiting.pop(next(iter(waiting)))
            try:
                yield from together([suspect], 2)
            except BrokenProcessPool as error:
                yield suspect.key, failure(error), None


def on_cluster(jobs: Sequence[Job], scheduler: str) -> Iterator[Outcome]:
    """The same on the Dask scheduler at this address. Its workers need no shared disk."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise ValueError(
            'A scheduler needs Dask. Install numrnn with the extra "cluster".'
        ) from error

    with Client(scheduler, timeout=10, set_as_default=False) as client:
        keys = {client.submit(Job.__call__, job, pure=False): job.key for job in jobs}
        for future in as_completed(keys, loop=client.loop):
            crash = future.exception()
            yield (keys.pop(future), failure(crash), None) if crash else future.result()
            future.release()

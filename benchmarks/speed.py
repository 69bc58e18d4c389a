"""One loss and gradient of an LSTM ensemble: numrnn against PyTorch's nn.LSTM, seed by seed.

    python benchmarks/speed.py

Both get the same float32 weights and data, and must return the same gradient. Runs are
interleaved, the medians are reported, and PyTorch gets its better number of threads.
"""

import os
import statistics
import time

import numpy as np
import torch

import numrnn as nr

SHAPES = [(10, 3, 2), (10, 8, 12), (1, 3, 2)]  # seeds, units, symbols
STEPS = BATCH = 50
ROUNDS, CALLS_PER_ROUND = 15, 10


def measure(seeds: int, hidden: int, symbols: int) -> tuple[float, float]:
    """Median seconds for numrnn and for PyTorch."""
    rng = np.random.default_rng(0)
    ids = rng.integers(symbols, size=(BATCH, STEPS))
    batch = nr.Batch(ids, rng.random((BATCH, STEPS, symbols)) < 0.5)
    x = torch.eye(symbols)[ids.T]
    targets = torch.tensor(batch.targets.swapaxes(0, 1), dtype=torch.float32).contiguous()

    torch.manual_seed(0)
    nets = [
        (torch.nn.LSTM(symbols, hidden), torch.nn.Linear(hidden, symbols)) for _ in range(seeds)
    ]
    model = nr.Model("lstm", symbols, hidden, symbols, seeds=seeds)
    for k, (rnn, readout) in enumerate(nets):
        for name, p in nr.Model.from_torch(
            rnn.state_dict(), readout=readout.state_dict()
        ).params.items():
            model.params[name][k] = p
    weights = [p for modules in nets for module in modules for p in module.parameters()]

    def theirs() -> tuple[torch.Tensor, ...]:
        losses = [
            torch.nn.functional.mse_loss(readout(rnn(x)[0]).sigmoid(), targets)
            for rnn, readout in nets
        ]
        return torch.autograd.grad(losses, weights)

    def ours() -> dict[str, np.ndarray]:
        return nr.gradient(model, batch)[1]

    U = np.concatenate([ours()[f"U_{gate}"] for gate in "ifgo"], axis=1)
    np.testing.assert_allclose(U, torch.stack(theirs()[1::6]).numpy(), rtol=1e-3, atol=1e-7)

    contenders = [(ours, 1), *((theirs, threads) for threads in {1, os.cpu_count() or 1})]
    times: dict[tuple, list[float]] = {each: [] for each in contenders}
    for _ in range(ROUNDS):
        for function, threads in contenders:
            torch.set_num_threads(threads)
            time.sleep(0.05)  # lets the last contender's threads stop spinning
            for _ in range(CALLS_PER_ROUND):
                start = time.perf_counter()
                function()
                times[function, threads].append(time.perf_counter() - start)
    own, *peers = map(statistics.median, times.values())
    return own, min(peers)


if __name__ == "__main__":
    print(f"NumPy {np.__version__}, PyTorch {torch.__version__}, {os.cpu_count()} cores\n")
    print("| Seeds | Units | Symbols | numrnn (ms) | PyTorch (ms) | Ratio |\n|" + "---|" * 6)
    for shape in SHAPES:
        own, peer = measure(*shape)
        print(
            "|",
            " | ".join(map(str, shape)),
            f"| {own * 1e3:.2f} | {peer * 1e3:.2f} | {peer / own:.2f}× |",
        )

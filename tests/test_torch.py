"""PyTorch as an independent oracle. Skipped where it is not installed."""

import numpy as np
import pytest

import numrnn as nr
from numrnn.core.optimizers import get_optimizer

torch = pytest.importorskip("torch")

MODULES = [
    ("RNN", {}),
    ("RNN", {"nonlinearity": "relu"}),
    ("LSTM", {}),
    ("GRU", {}),
    ("GRU", {"bias": False}),
]


@pytest.mark.parametrize("layers", [1, 3])
@pytest.mark.parametrize(("kind", "options"), MODULES)
def test_states_loss_and_gradients_match(kind, options, layers):
    torch.manual_seed(0)
    rnn = getattr(torch.nn, kind)(4, 5, layers, batch_first=True, dtype=torch.float64, **options)
    linear = torch.nn.Linear(5, 3, dtype=torch.float64)
    x, targets = torch.randn(2, 9, 4, dtype=torch.float64), torch.randint(3, (2, 9))
    h, last = rnn(x)
    expected = torch.nn.functional.cross_entropy(linear(h).transpose(1, 2), targets)
    expected.backward()

    model = nr.Model.from_torch(
        rnn.state_dict(),
        options.get("nonlinearity", "tanh"),
        linear.state_dict(),
        loss="cross-entropy",
    )
    trace = model.trace(x.numpy())
    close = {"rtol": 0, "atol": 1e-10}
    np.testing.assert_allclose(trace["h"], h.detach().numpy(), **close)
    if kind == "LSTM":
        np.testing.assert_allclose(trace["c"][:, -1], last[1][-1].detach().numpy(), **close)
    loss, grads = nr.gradient(model, nr.Batch(x.numpy(), targets.numpy()))
    np.testing.assert_allclose(loss, expected.item(), **close)
    U = np.concatenate([grads[f"{model.prefixes[0]}U_{gate}"] for gate in model.cell.gates])
    np.testing.assert_allclose(U, rnn.weight_hh_l0.grad.numpy(), **close)


def test_the_dtype_is_kept():
    assert nr.Model.from_torch(torch.nn.GRU(2, 3).state_dict()).dtype == np.float32


@pytest.mark.parametrize("options", [{"bidirectional": True}, {"proj_size": 2}])
def test_other_architectures_are_refused(options):
    with pytest.raises(ValueError, match="one direction and with no projection"):
        nr.Model.from_torch(torch.nn.LSTM(2, 3, **options).state_dict())


@pytest.mark.parametrize(
    ("name", "kind", "options"),
    [
        ("sgd", "SGD", {}),
        ("momentum", "SGD", {"momentum": 0.9}),
        ("rmsprop", "RMSprop", {"alpha": 0.9}),
        ("adam", "Adam", {}),
    ],
)
def test_optimizers_match(name, kind, options):
    theirs = torch.zeros(4, dtype=torch.float64)
    optimizer = getattr(torch.optim, kind)([theirs], lr=0.1, **options)
    ours, memory = np.zeros(4), {}
    for g in np.random.default_rng(0).normal(size=(20, 4)):
        theirs.grad = torch.tensor(g)
        optimizer.step()
        ours = ours - 0.1 * get_optimizer(name).direction(g, memory)
    np.testing.assert_allclose(ours, theirs.numpy(), atol=1e-12)

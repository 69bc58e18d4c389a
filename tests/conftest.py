import signal

import matplotlib
import pytest

import numrnn as nr

matplotlib.use("Agg")


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_is_heard():
    """A shell starts a background job with Ctrl-C ignored, and training respects that."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


@pytest.fixture
def counter():
    """One LSTM unit, set by hand, that counts Dyck-1 exactly."""
    model = nr.Model("lstm", task="dyck1", hidden=1)
    for p in model.params.values():
        p[...] = 0
    for gate in "ifo":
        model.params[f"b_{gate}"][...] = 50
    model.params["W_g"][...] = [[50, -50]]
    model.params["W_out"][...] = [[0], [20]]
    model.params["b_out"][...] = [10, -8]
    return model

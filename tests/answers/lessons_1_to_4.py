import math

import numpy as np

from answers.slips import slips


@slips(
    ("d - 1", "max(0, d - 1)", "below 0"),
    ("append(d)", "append(max(d, 0))", "negative depths"),
    ("= [], 0", "= [0], 0", "0 at the start"),
    ('== "("', '== ")"', "signs are swapped"),
    ("return found", "return d", "only the last"),
)
def depths(word):
    found, d = [], 0
    for symbol in word:
        d = d + 1 if symbol == "(" else d - 1
        found.append(d)
    return found


@slips(
    ("if d < 0", "if d <= 0 and k < len(word) - 1", "come back to 0"),
    ("if d < 0", "if d <= 0", "accepts nothing"),
    ("return d == 0", "return True", "must also end at 0"),
    ("return False", "pass", "never be negative"),
    ("return False", "d = 0", "being ignored"),
)
def is_balanced(word):
    d = 0
    for k in range(len(word)):
        d += 1 if word[k] == "(" else -1
        if d < 0:
            return False
    return d == 0


@slips(
    ("table[: n + 1, 1]", "table[:n, 1]", "after the last a"),
    ("table[1:-1, 2]", "table[:-1, 2]", "starts with b"),
    ("return table", "return table[1:]", "follows S is missing"),
)
def anbn_targets(n):
    table = np.zeros((2 * n + 1, 3))
    table[: n + 1, 1] = 1
    table[1:-1, 2] = 1
    table[-1, 0] = 1
    return table


@slips(
    ("np.dot(U, h)", "np.dot(h, U)", "U acts transposed"),
    (" + b", "", "bias b is left out"),
    ("np.tanh(a)", "a", "its tanh"),
    ("np.dot(W, x) + np.dot(U, h)", "W * x + U * h", "written with @"),
)
def elman_step(W, U, b, x, h):
    a = np.dot(W, x) + np.dot(U, h) + b
    return np.tanh(a)


@slips(
    ("h_new[i]", "h_new[j]", "scale the columns"),
    ("h_new[i]", "np.tanh(h_new[i])", "apply it again"),
    ("J[i, j] =", "J[j, i] =", "J transposed"),
    (" ** 2", "", "square is missing"),
)
def elman_jacobian(U, h_new):
    J = np.zeros_like(U)
    for i, j in np.ndindex(U.shape):
        J[i, j] = (1 - h_new[i] ** 2) * U[i, j]
    return J


@slips(
    ("f(down)) / (2 * 1e-5)", "f(h)) / 1e-5", "one way"),
    ("(2 * 1e-5)", "1e-5", "twice too large"),
    ("np.column_stack", "np.array", "transpose"),
    ("f(up) - f(down)", "f(down) - f(up)", "sign"),
)
def measured_jacobian(f, h):
    columns = []
    for j in range(len(h)):
        up, down = h.copy(), h.copy()
        up[j] += 1e-5
        down[j] -= 1e-5
        columns.append((f(up) - f(down)) / (2 * 1e-5))
    return np.column_stack(columns)


@slips(
    ("F[k, k, :]", "F[k, :, :]", "k ≠ i are zero"),
    ("F[k, k, :]", "F[k, :, k]", "swapped"),
    (") * h\n", ") * h_new\n", "multiplies the old state"),
    ("h_new[k]", "h[k]", "from the new state"),
)
def weight_jacobian(h, h_new):
    F = np.zeros((len(h),) * 3)
    for k in range(len(h)):
        F[k, k, :] = (1 - h_new[k] ** 2) * h
    return F


@slips(
    ("lam[t + 1] @ Js[t + 1]", "Js[t + 1] @ lam[t + 1]", "has to be transposed"),
    ("Js[t + 1]", "Js[t]", "its own J"),
    ("qs[t] + ", "", "add its q"),
    ("lam[t + 1]", "qs[t + 1]", "whole λ"),
)
def adjoints(Js, qs):
    lam = np.zeros(qs.shape)
    lam[-1] = qs[-1]
    for t in range(len(qs) - 2, -1, -1):
        lam[t] = qs[t] + lam[t + 1] @ Js[t + 1]
    return lam


@slips(
    ("Js[t + 1].T", "Js[t + 1]", "has to be transposed"),
    ("Js[t + 1]", "Js[t]", "its own J"),
    ("total += ", "total = ", "step 0 alone"),
    ("= Fs[-1].T @ lam", "= np.zeros(Fs.shape[2])", "last step is missing"),
    ("return total", "return total / len(qs)", "do not average"),
)
def bptt(Js, Fs, qs):
    lam = qs[-1]
    total = Fs[-1].T @ lam
    for t in range(len(qs) - 2, -1, -1):
        lam = qs[t] + Js[t + 1].T @ lam
        total += Fs[t].T @ lam
    return total


@slips(
    ("np.sqrt(np.sum(g**2))", "np.sum(abs(g))", "sum of its entries"),
    ("np.sqrt(np.sum(g**2))", "np.max(abs(g))", "largest entry"),
    ("np.sqrt(np.sum(g**2))", "np.sum(g**2)", "square root"),
    ("size > limit", "True", "lengthens"),
    (" * limit\n", "\n", "norm of 1"),
    ("g / size * limit", "np.clip(g, -limit, limit)", "changes the direction"),
)
def clipped(g, limit):
    size = np.sqrt(np.sum(g**2))
    if size > limit:
        return g / size * limit
    return g


@slips(
    ("t % window == 0", "t % window == window - 1", "one step early"),
    ("t % window == 0", "(t - 1) % window == 0", "one step late"),
    ("t % window == 0", "(len(qs) - t) % window == 0", "from the end"),
    ("Js[t].T", "Js[t]", "has to be transposed"),
)
def truncated_bptt(Js, Fs, qs, window):
    terms, back = [], np.zeros(qs.shape[1])
    for t in range(len(qs))[::-1]:
        lam = qs[t] + back
        terms.append(lam @ Fs[t])
        back = Js[t].T @ lam
        if t % window == 0:
            back[:] = 0
    return sum(terms)


@slips(
    ("1 - g * g", "g * (1 - g)", "slope of σ"),
    ("c * df", "c", "a_f lacks the slope"),
    ("g * di, c * df, i * dg", "g, c, i", "own slope"),
    ("g * di, c * df, i * dg", "di, df, dg", "slopes alone"),
)
def cell_partials(i, f, g, c):
    di, df, dg = i - i * i, f - f * f, 1 - g * g
    return [f, g * di, c * df, i * dg]


@slips(
    ("math.exp(-b_f)", "math.exp(b_f)", "1 − f for f"),
    ("math.log(0.5, f)", "math.log(f, 0.5)", "one over"),
    ("math.log(0.5, f)", "math.log(2, f)", "sign is wrong"),
    ("math.log(0.5, f)", "math.log(2) / (1 - f)", "exactly"),
)
def half_life(b_f):
    f = 1 / (1 + math.exp(-b_f))
    return math.log(0.5, f)


@slips(
    ("[-40, 40]", "[-40, 8]", "too small"),
    ("[-40, 40]", "[-40, -40]", "Open the forget gates"),
    ('w["b_o"][:] = 40', "pass", "output gates"),
    ("w = network.params", "w = network[0].params", "still zero"),
    ('w["W_out"][:] =', "W_out =", "W_out is all zeros"),
)
def build_anbn(network):
    w = network.params
    w["b_i"][:] = 40
    w["b_o"][:] = 40
    w["b_f"][:] = [-40, 40]
    w["W_g"][:] = [[0, 0, 40], [0, 40, -40]]
    w["W_out"][:] = [[30, -30], [-30, 0], [0, 30]]
    w["b_out"][:] = [-15, 15, -15]

import numpy as np

from answers.slips import slips


@slips(
    ("z * hs[-1] + (1 - z)", "(1 - z) * hs[-1] + z", "swapped"),
    ("hs[1:]", "hs", "starting 0"),
    ("hs[1:]", "hs[:-1]", "a step early"),
    ("hs[1:]", "hs[-1]", "only the last"),
)
def gru_climb(z, n):
    hs = [0]
    for _ in range(n):
        hs.append(z * hs[-1] + (1 - z))
    return hs[1:]


@slips(
    ("(2 * targets - 1) * (y - 0.5)", "abs(y - 0.5)", "ignores the targets"),
    ("np.min", "np.max", "best margin"),
    ("axis=-1", "axis=0", "for each output"),
    (", axis=-1", "", "all the steps"),
)
def margins(y, targets):
    return np.min((2 * targets - 1) * (y - 0.5), axis=-1)


@slips(
    ("(h - 1 + z) / z", "h - 1 + z", "also multiplied by z"),
    (" / (1 - z)", "", "Divide by 1 − z"),
    ("return (previous - z * h) / (1 - z)", "return previous", "state before the step"),
)
def undoing_candidate(z, h):
    previous = (h - 1 + z) / z
    return (previous - z * h) / (1 - z)


@slips(
    (" > 0", " >= 0", "always says yes"),
    (" > 0", "", "the depths"),
    ("word[: t + 1]", "word[:t]", "before its symbol"),
    ('("()", "[]")', '("[]", "()")', "swapped"),
)
def may_close(word):
    rows = []
    for t in range(len(word)):
        seen = word[: t + 1]
        rows.append([seen.count(a) - seen.count(b) > 0 for a, b in ("()", "[]")])
    return rows


@slips(
    ("beta2, beta1", "beta1, beta2", "β₁ and β₂ are swapped"),
    ("[v, u]", "[u, v]", "other way round"),
    (" + [beta2, beta1]", "", "have slopes too"),
    ("alpha * ", "", "α is missing"),
)
def mi_slopes(alpha, beta1, beta2, u, v):
    return alpha * np.array([v, u]) + [beta2, beta1]


@slips(
    ("[:] = 25", "[:] = 6", "too small"),
    ('"ifo"', '"io"', "forget gates"),
    ("[5, -5]", "[0, -5]", "opener is always legal"),
    ("[5, -5]", "[5, 0]", "closer's b_out"),
    ("[[25, -25]]", "[[25, 0]]", "column of W_g"),
)
def build_shuffle(network):
    k, w = network.hidden, network.params
    for gate in "ifo":
        w["b_" + gate][:] = 25
    w["W_g"] = np.kron(np.eye(k), [[25, -25]])
    w["W_out"] = np.kron(np.eye(k), [[0], [12]])
    w["b_out"] = [5, -5] * k


@slips(
    ("Js[t] @", "Js[t].T @", "J acts transposed"),
    ("Js[t] @ ", "", "go through J"),
    ("Js[t] @", "Js[t - 1] @", "step before"),
    ("+= Js[t] @ Ms[t - 1]", "= Fs[t]", "only this step's F"),
)
def influences(Js, Fs):
    Ms = Fs
    for t in range(1, len(Js)):
        Ms[t] += Js[t] @ Ms[t - 1]
    return Ms


@slips(
    ("Js[t].dot", "Js[t].T.dot", "J acts transposed"),
    ("total += ", "total = ", "last step alone"),
    ("qs[t] @ new", "qs[t] @ M", "before you use it"),
    ("M = new", "pass", "only this step's F"),
)
def rtrl(Js, Fs, qs):
    M, total = np.zeros(Fs.shape[1:]), np.zeros(Fs.shape[2])
    for t in range(len(qs)):
        new = Js[t].dot(M) + Fs[t]
        total += qs[t] @ new
        M = new
    return total


@slips(
    ("Js[t] @", "Js[t].T @", "J acts transposed"),
    ("~mask", "mask", "wrong way round"),
    ("M[~mask] = 0", "pass", "no effect"),
    ("M[~mask] = 0\n        total += qs[t] @ M", "total += qs[t] @ (M * mask)", "carried on whole"),
    ("Js[t] @ M + Fs[t]\n        M[~mask] = 0", "mask * (Js[t] @ M) + Fs[t]", "Only J @ M"),
)
def masked_rtrl(Js, Fs, qs, mask):
    M, total = np.zeros(mask.shape), np.zeros(Fs.shape[2])
    for t in range(len(qs)):
        M = Js[t] @ M + Fs[t]
        M[~mask] = 0
        total += qs[t] @ M
    return total


@slips(
    ("nu @ F", "F @ nu", "not Fν"),
    ("left, right\n", "right, left\n", "wrong order"),
    ("= nu,", "= np.ones(len(nu)),", "Only one factor"),
)
def rank_one(F, nu):
    left, right = nu, nu @ F
    return left, right


@slips(
    (" ** 0.5", "", "square roots"),
    (" ** 0.5", " ** -0.5", "upside down"),
    ("size(J @ s)", "size(s)", "measured with s̃"),
    ("theta / r0 + nu @ F / r1", "theta * r0 + nu @ F * r1", "Divide θ̃'s terms"),
    ("J @ s", "s @ J", "J acts transposed"),
)
def uoro_step(s, theta, J, F, nu):
    size = np.linalg.norm
    r0 = (size(theta) / (size(J @ s) + 1e-7)) ** 0.5 + 1e-7
    r1 = (size(nu @ F) / (size(nu) + 1e-7)) ** 0.5 + 1e-7
    return r0 * J @ s + r1 * nu, theta / r0 + nu @ F / r1


@slips(
    ("c * v", "v", "Only A gets the sign"),
    ("c * D", "D", "Only u gets the sign"),
    (" ** 0.25", " ** 0.5", "square roots"),
    ("c * ", "", "no effect"),
)
def kronecker_merge(H, u, D, v, c):
    p1 = (np.sum(H**2) / np.sum(u**2)) ** 0.25
    p2 = (np.sum(D**2) / np.sum(v**2)) ** 0.25
    return H / p1 + c * D / p2, u * p1 + c * v * p2


@slips(
    ("[top]", "[top - 1]", "last score that survives"),
    (", reverse=True", "", "from the lowest"),
    (" / sum(r)", "", "Divide it"),
    ("x - cutoff if", "x if", "not taken away"),
)
def sparse_weights(e, top):
    cutoff = sorted(e, reverse=True)[top]
    r = np.array([x - cutoff if x > cutoff else 0 for x in e])
    return r / sum(r)


@slips(
    ("a[:, None] * u_bar", "u_bar[:, None] * a", "∂L/∂m is transposed"),
    ("a[:, None] * u_bar", "[u_bar for _ in a]", "whole of ū"),
    ("np.dot(m, u_bar)", "np.dot(u_bar, m)", "m acts transposed"),
    ("return a_bar, m_bar", "return m_bar, a_bar", "wrong order"),
)
def summary_pull(a, m, u_bar):
    a_bar = np.dot(m, u_bar)
    m_bar = a[:, None] * u_bar
    return a_bar, m_bar


@slips(
    ("A[k, t] * lam[k]", "A[k, t] * qs[k]", "only the q"),
    ("A[k, t]", "A[t, k]", "No credit comes through A"),
    ("k % window", "t % window", "one step late"),
    (" and k % window != 0", "", "never cut"),
)
def sab_adjoints(Js, qs, A, window):
    lam = np.array(qs)
    for t in range(len(qs) - 1, -1, -1):
        for k in range(t + 1, len(qs)):
            lam[t] += A[k, t] * lam[k]
            if k == t + 1 and k % window != 0:
                lam[t] += lam[k] @ Js[k]
    return lam

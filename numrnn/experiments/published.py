"""The numbers that the two papers print, to stand beside ours."""

# Mali, Tables 3 and 7: max / median on the training, short and long sets.
_ACCURACY = """
mi-lstm dyck1    bptt       100   100   100   100   100   100
mi-lstm dyck1    sab        100   100   100   100   100   100
mi-lstm dyck1    dtp        100   100   100   100   100   100
mi-lstm dyck1    uoro       100   100   100   100   100   100
mi-lstm dyck1    kf-rtrl    100   100   100   100   100   100
mi-lstm shuffle2 bptt       100   100   100   100 99.94 99.25
mi-lstm shuffle2 sab        100   100   100   100 99.93 99.27
mi-lstm shuffle2 dtp        100   100   100   100 99.98  99.4
mi-lstm shuffle2 uoro       100   100   100   100 99.95 99.36
mi-lstm shuffle2 kf-rtrl    100   100   100   100 99.92 99.34
mi-lstm shuffle6 bptt       100   100   100   100  99.7  98.1
mi-lstm shuffle6 sab        100   100   100   100 99.65    98
mi-lstm shuffle6 dtp        100   100   100   100 99.75  98.2
mi-lstm shuffle6 uoro       100   100   100   100 99.72 97.55
mi-lstm shuffle6 kf-rtrl    100   100   100   100 99.75    98
mi-lstm dyck2    bptt      52.1 35.75  49.5    32   1.5  0.15
mi-lstm dyck2    sab      52.12  35.8  51.5 32.15   1.2  0.09
mi-lstm dyck2    dtp         51    35 54.15 32.02   1.4  0.15
mi-lstm dyck2    uoro        53  36.5  58.3    32   1.6  0.25
mi-lstm dyck2    kf-rtrl     54    38  49.8    30   1.2  0.08
mi-gru  dyck1    bptt       100   100   100   100    98    85
mi-gru  dyck1    sab        100   100   100   100    96  84.5
mi-gru  dyck1    dtp        100   100   100   100   100  88.5
mi-gru  dyck1    uoro       100   100   100   100    99    86
mi-gru  dyck1    kf-rtrl    100   100   100   100  98.9  87.5
mi-gru  shuffle2 bptt       100   100   100   100    94 93.25
mi-gru  shuffle2 sab        100   100   100   100 94.93 92.27
mi-gru  shuffle2 dtp        100   100   100   100 97.98    95
mi-gru  shuffle2 uoro       100   100   100   100 97.95 95.36
mi-gru  shuffle2 kf-rtrl    100   100   100   100 95.92 95.34
mi-gru  shuffle6 bptt       100   100   100    96  95.7  84.1
mi-gru  shuffle6 sab        100   100 99.99  97.5 92.65    82
mi-gru  shuffle6 dtp        100   100   100 99.99 97.75  87.5
mi-gru  shuffle6 uoro       100   100   100    94  97.5 87.45
mi-gru  shuffle6 kf-rtrl    100   100   100    92 93.75    83
mi-gru  dyck2    bptt      55.2 32.55  49.5    30  1.55  0.09
mi-gru  dyck2    sab         55 30.85    47 34.15   1.5  0.08
mi-gru  dyck2    dtp         54    34 52.45 32.08   1.4  0.14
mi-gru  dyck2    uoro        59  35.5  52.3    34  1.65   0.2
mi-gru  dyck2    kf-rtrl     59    36    55  31.2   1.3  0.12
"""
TRAIN, SHORT, LONG = (
    {
        " ".join(row[:3]): " / ".join(row[k : k + 2])
        for row in map(str.split, _ACCURACY.strip().split("\n"))
    }
    for k in (3, 5, 7)
)


def _by_rule(*numbers: str) -> dict[str, str]:
    return dict(zip(["bptt", "sab", "dtp", "uoro", "kf-rtrl"], numbers))


# Mali, Table 4: bits per character.
BITS = {
    f"{corpus} {rule}": bits
    for corpus, row in {
        "ptb": _by_rule("1.37", "1.38", "2.20", "2.62", "1.76"),
        "text8": _by_rule("1.42", "1.44", "2.35", "2.80", "1.87"),
    }.items()
    for rule, bits in row.items()
}

# Mali, Table 5: the best run at lengths up to 252 and up to 512. Table 6: with noise.
VERY_LONG = _by_rule("80 / 78.5", "82 / 81.5", "100 / 100", "100 / 95", "92 / 90")
NOISY = _by_rule("94.5", "93", "99.6", "97.5", "99")

# Fun, sections 2.4 and 2.5: min / mean / max reach. Two seeds of the peephole LSTM on aⁿbⁿ were
# never seen to fail, and are left out of its row.
REACH = {
    "anbn peephole-lstm 2": "0 / 18 / 433",
    "anbn lstm 2": "0 / 19.25 / 32",
    "anbn gru-reset-before 2": "0 / 5.2 / 40",
    "anbn gru-reset-before 3": "0 / 10.55 / 30",
    "anbncn peephole-lstm 4": "0 / 14.14 / 431",
    "anbncn peephole-lstm 8": "0 / 54.4 / 936",
    "anbncn lstm 4": "42 / 53 / 65",
    "anbncn lstm 8": "48 / 55.9 / 90",
    "anbncn gru-reset-before 4": "0 / 12.57 / 48",
    "anbncn gru-reset-before 5": "0 / 30.71 / 47",
    "anbncn gru-reset-before 8": "40 / 44.11 / 52",
    "anbncn gru-reset-before 10": "0 / 40.5 / 49",
}

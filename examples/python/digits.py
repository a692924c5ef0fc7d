"""Finds the best setting of seven digits, and checks it by dynamic programming."""

import numpy as np

import ferry

DIGITS, RADIX = 7, 12
SOURCE = """
int score(const uint *digit, global const int *pair) {
    int total = 0;
    for (int i = 0; i < DIGITS - 1; i++) total += pair[(i * RADIX + digit[i]) * RADIX + digit[i + 1]];
    return total;
}"""

pair = np.random.default_rng(1).integers(0, 1000, (DIGITS - 1, RADIX, RADIX), "int32")
score = ferry.Score(SOURCE, defines={"DIGITS": DIGITS, "RADIX": RADIX}).bind(pair=pair)
outcome = ferry.Search(score, ferry.Digits([RADIX] * DIGITS), "max").wait()
print(f"{outcome.value} at {outcome.best[0].digits}, the best of {outcome.points:,} settings")

best_ending_in = np.zeros(RADIX, "int32")
for table in pair:
    best_ending_in = (best_ending_in[:, None] + table).max(axis=0)
assert outcome.value == best_ending_in.max()

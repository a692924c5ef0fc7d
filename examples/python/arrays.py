"""Estimates pi from random points, and sorts those that hit, with no kernel of its own."""

import math

import numpy as np

import ferry

COUNT = 1_000_000

x, y = (ferry.random(COUNT, "float32", seed=seed) for seed in (1, 2))
distance = ferry.sqrt(x * x + y * y)
hits = distance < 1
estimate = 4 * hits.sum() / COUNT  # The whole expression and its sum are one kernel.
nearest = ferry.sort(distance[hits])[:3]
print(f"pi is about {estimate:.3f} on {x.device}, and the nearest points are at {nearest}")

assert abs(estimate - math.pi) < 0.01
assert np.allclose(nearest, np.sort(np.hypot(np.asarray(x), np.asarray(y)))[:3])

"""Draws the Mandelbrot set with a kernel over a 2-D grid, and checks it with NumPy."""

import numpy as np

import ferry

SOURCE = """
kernel void mandelbrot(global uchar *inside, float2 corner, float step) {
    size_t column = get_global_id(0), row = get_global_id(1);
    float2 c = corner + step * (float2)(column, 2 * row), z = 0;
    for (int i = 0; i < 30 && dot(z, z) <= 4; i++) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    inside[row * get_global_size(0) + column] = dot(z, z) <= 4;
}"""
ROWS, COLUMNS, STEP = 25, 64, 0.04

inside = ferry.zeros((ROWS, COLUMNS), bool)
ferry.Kernel(SOURCE)((COLUMNS, ROWS), inside=inside, corner=(-2, -0.96), step=STEP)
picture = np.asarray(inside)
print("\n".join("".join(row) for row in np.where(picture, "#", " ")))

c = -2 - 0.96j + STEP * (np.arange(COLUMNS) + 2j * np.arange(ROWS)[:, None])
z = np.zeros_like(c)
for _ in range(30):
    z = np.where(abs(z) <= 2, z * z + c, z)
# Rounding decides a few points on the edge.
assert (picture == (abs(z) <= 2)).mean() > 0.99

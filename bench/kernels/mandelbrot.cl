// Counts the steps after which each point of an n x n picture escapes, up to a limit.
kernel void mandelbrot(int n, int limit, global uint *steps)
{
    int column = get_global_id(0), row = get_global_id(1);
    float cx = 3.0f * column / n - 2.25f, cy = 3.0f * row / n - 1.5f;
    float x = 0.0f, y = 0.0f;
    int step = 0;
    while (step < limit && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        step++;
    }
    steps[row * n + column] = step;
}

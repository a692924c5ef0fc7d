// One step of heat diffusion on an n x n grid, whose edge is left as it is.
kernel void stencil(int n, global const float *in, global float *out)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1) {
        int i = y * n + x;
        out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    }
}

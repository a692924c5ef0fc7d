// Chains of sines, long enough that memory does not count.
#define CHAIN(name, sine)                                                   \
    kernel void name(int steps, global const float *in, global float *out)  \
    {                                                                       \
        int i = get_global_id(0);                                           \
        float x = in[i];                                                    \
        for (int step = 0; step < steps; step++)                            \
            x = sine(x) + 1.0f;                                             \
        out[i] = x;                                                         \
    }

CHAIN(precise_sine, sin)
CHAIN(native_sine, native_sin)

kernel void copy(global const uint4 *from, global uint4 *to) {
    size_t i = get_global_id(0);
    to[i] = from[i];
}

kernel void count(global uint *launches) {
    *launches += 1;
}

#define EIGHT_TIMES(statement) \
    statement; statement; statement; statement; statement; statement; statement; statement

// Eight independent chains keep the pipelines full, and eight steps of each in a turn hide the
// loop. `scale` and `shift` arrive at run time, so that a compiler cannot shorten a chain.
#define MULTIPLY_ADD(T)                                                                 \
    kernel void multiply_add_##T(global float *results, T scale, T shift, uint turns) { \
        uint item = get_global_id(0);                                                   \
        T##8 x = (T##8)(0, 1, 2, 3, 4, 5, 6, 7) + (T)(item % STARTS);                   \
        for (uint turn = 0; turn < turns; turn++) {                                     \
            EIGHT_TIMES(x = mad(x, (T##8)(scale), (T##8)(shift)));                      \
        }                                                                               \
        results[item] = x.s0 + x.s1 + x.s2 + x.s3 + x.s4 + x.s5 + x.s6 + x.s7;          \
    }

MULTIPLY_ADD(float)

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
MULTIPLY_ADD(double)
#endif

// One kernel for each form of each function. A point `p` holds its arguments.

#define TYPE_x float
#define TYPE_xy float2
#define TYPE_xyz float3

// With no turns, an item evaluates the function at its own point, for the error to be measured.
// Otherwise it walks four points through the input range and sums the results. The step arrives at
// run time, so a compiler can neither fold nor hoist a call, and the four walks are independent, so
// the time is that of the function's throughput and not of its latency.
#define MEASURED(name, lanes, expression)                                                   \
    static float at_##name(TYPE_##lanes p) { return expression; }                           \
                                                                                            \
    kernel void form_##name(global const float4 *points, global float *results, float step, \
                            uint turns) {                                                   \
        uint item = get_global_id(0);                                                       \
        if (turns == 0) {                                                                   \
            results[item] = at_##name(points[item].lanes);                                  \
            return;                                                                         \
        }                                                                                   \
        global const float4 *start = points + item % STARTS;                                \
        TYPE_##lanes a = start[0].lanes, b = start[STARTS].lanes;                           \
        TYPE_##lanes c = start[2 * STARTS].lanes, d = start[3 * STARTS].lanes;              \
        float4 sums = 0;                                                                    \
        for (uint turn = 0; turn < turns; turn++) {                                         \
            sums += (float4)(at_##name(a), at_##name(b), at_##name(c), at_##name(d));       \
            a += step;                                                                      \
            b += step;                                                                      \
            c += step;                                                                      \
            d += step;                                                                      \
        }                                                                                   \
        results[item] = sums.x + sums.y + sums.z + sums.w;                                  \
    }

#define WITH_NATIVE(name)                        \
    MEASURED(name, x, name(p))                   \
    MEASURED(native_##name, x, native_##name(p))

MEASURED(nothing, x, p)

WITH_NATIVE(sin)
WITH_NATIVE(cos)
WITH_NATIVE(tan)
WITH_NATIVE(exp)
WITH_NATIVE(exp2)
WITH_NATIVE(exp10)
WITH_NATIVE(log)
WITH_NATIVE(log2)
WITH_NATIVE(log10)
WITH_NATIVE(sqrt)
WITH_NATIVE(rsqrt)

MEASURED(powr, xy, powr(p.x, p.y))
MEASURED(native_powr, xy, native_powr(p.x, p.y))
MEASURED(recip, x, 1.0f / p)
MEASURED(native_recip, x, native_recip(p))
MEASURED(divide, xy, p.x / p.y)
MEASURED(native_divide, xy, native_divide(p.x, p.y))

MEASURED(length, xyz, length(p))
MEASURED(fast_length, xyz, fast_length(p))
MEASURED(sqrt_dot, xyz, sqrt(dot(p, p)))

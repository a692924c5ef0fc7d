// Geometric, common, relational and native_ functions of floats.

// A ratio in parts per hundred thousand, which hides the few ulps that a device may differ by.
int ratio(float actual, float expected) {
    return convert_int_sat_rte(actual / expected * 100000);
}

//> run
//> a = 1 2 3 9
//> b = 4 -5 6 9
//> out -> 4 -6 12 93
//> crossed -> 27 6 -13 0 27 6 -13 0
kernel void products(float4 a, float4 b, global float *out, global float4 *crossed) {
    out[0] = dot(a.x, b.x); out[1] = dot(a.xy, b.xy); out[2] = dot(a.xyz, b.xyz);
    out[3] = dot(a, b);
    crossed[0] = cross(a, b); crossed[1] = (float4)(cross(a.xyz, b.xyz), 0);
}

//> run 7
//> scale = 1 1e-30 1e-22 1e-15 1e18 2e19 1e30
//> out -> 100000*49
kernel void lengths_hold_at_every_scale(global const float *scale, global int *out) {
    float s = scale[get_global_id(0)];
    float3 v = (float3)(2, -3, 6) * s;
    out += 7 * get_global_id(0);
    out[0] = ratio(length(v), 7 * s);
    out[1] = ratio(length(v.y), 3 * s);
    out[2] = ratio(length((float4)(v, 24 * s)), 25 * s);
    out[3] = ratio(distance(v.xy, (float2)(-s, s)), 5 * s);
    out[4] = ratio(normalize(v).y, -3.0f / 7);
    out[5] = ratio(normalize((float4)(v, 24 * s)).w, 0.96f);
    out[6] = ratio(normalize(v.y), -1);
}

//> run 3
//> v = 0 -0.0 0 0  -inf 5 -5 0  1 nan 1 1
//> lengths -> 0 inf nan
//> directions -> 0 -0.0 0 0  -1 0 -0.0 0  nan*4
kernel void special_vectors(global const float4 *v, global float *lengths,
                            global float4 *directions) {
    size_t i = get_global_id(0);
    lengths[i] = length(v[i]);
    directions[i] = rint(normalize(v[i]));
}

//> run
//> v = 2 -3 6 0
//> out -> 100000*3 1
kernel void fast_geometry(float4 v, global int *out) {
    out[0] = ratio(fast_length(v.xyz), 7);
    out[1] = ratio(fast_distance(v, -v), 14);
    out[2] = ratio(fast_normalize(v).x, 2.0f / 7);
    out[3] = all(fast_normalize(v.www) == 0);
}

//> run
//> x = 0.5 -2 0 -0.0 nan
//> out -> 0.5 0 3.5 0 1 1 0.5 1  1 -1 0 -0.0 0  -0.5 0.5 0.5
kernel void common_functions(global const float *x, global float *out) {
    out[0] = clamp(x[0], 0, 1); out[1] = clamp(x[1], 0, 1); out[2] = mix(2, 5, x[0]);
    vstore2(step(0.5, vload2(0, x).yx), 0, out + 3);
    out[5] = step(x[1], x[1]); out[6] = smoothstep(0, 1, x[0]); out[7] = smoothstep(-4, -3, x[1]);
    for (int i = 0; i < 5; i++)
        out[8 + i] = sign(x[i]);
    out[13] = copysign(x[0], x[3]); out[14] = max(0, x[0]); out[15] = fmin(x[4], 0.5);
}

//> run
//> x = 1 -0.0 inf -inf nan 0x00000001 0x00800000 0x7f7fffff
//> out -> -1 -1 0 0 0 -1 -1 -1   0 0 -1 -1 0 0 0 0   0 0 0 0 -1 0 0 0   -1 0 0 0 0 0 -1 -1
//>     0 -1 0 -1 _ 0 0 0   0 -1 -1 -1 0 -1 -1 -1   0 0 0 0 -1 0 0 0
//> scalars -> 1 1 0 1
kernel void classification(global const float8 *x, global int8 *out, global int *scalars) {
    out[0] = isfinite(*x); out[1] = isinf(*x); out[2] = isnan(*x); out[3] = isnormal(*x);
    out[4] = signbit(*x); out[5] = islessgreater(*x, 1); out[6] = isunordered(1, *x);
    scalars[0] = isnan(x->s4); scalars[1] = signbit(x->s1); scalars[2] = isless(x->s0, x->s1);
    scalars[3] = isnan(nan(5u));
}

//> run
//> x = 0.75
//> out -> 0*21
kernel void fast_forms_are_close(float x, global int *out) {
    float2 pairs[] = {
        {native_sin(x), 0.68163876f}, {native_cos(x), 0.73168887f}, {native_tan(x), 0.93159646f},
        {native_exp(x), 2.11700002f}, {native_exp2(x), 1.68179283f},
        {native_exp10(x), 5.62341325f}, {native_log(x), -0.28768207f},
        {native_log2(x), -0.41503750f}, {native_log10(x), -0.12493874f},
        {native_sqrt(x), 0.86602540f}, {native_rsqrt(x), 1.15470054f},
        {native_recip(x), 1.33333333f}, {native_divide(x, 3), 0.25f},
        {native_powr(x, 2.5f), 0.48713929f}, {native_sin((float3)(0, 0, x)).z, 0.68163876f},
        {half_sin(x), 0.68163876f}, {half_log(x), -0.28768207f}, {half_rsqrt(x), 1.15470054f},
        {half_powr(x, 2.5f), 0.48713929f}, {degrees(x), 42.9718346f}, {radians(x), 0.01308997f},
    };
    for (int i = 0; i < 21; i++)
        out[i] = (ratio(pairs[i].x, pairs[i].y) - 100000) / 100;
}

//> run
//> x = 12.5 -0.75
//> out -> 0.78125 -0.75  0.5 -0.75  12 -0.0  0.5 0.25  12 -1
//> exponents -> 4 0
kernel void second_results_reach_every_space(float2 x, global float2 *out, global int2 *exponents) {
    local float2 shared;
    float2 own;
    out[0] = frexp(x, exponents);
    out[1] = modf(x, &shared); out[2] = shared;
    out[3] = fract(x, &own); out[4] = own;
}

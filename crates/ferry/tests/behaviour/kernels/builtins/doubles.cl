// Built-ins whose work on doubles differs from that on floats.

//> run 6
//> scale = 1 1e-300 1e-160 1e-140 1e160 1e300
//> out -> 1*12
kernel void double_lengths_hold_at_every_scale(global const double *scale, global int *out) {
    size_t i = get_global_id(0);
    double3 v = (double3)(2, -3, 6) * scale[i];
    // Vulkan lets a driver take a subnormal double as zero.
    bool is_flushed = scale[i] == 0;
    out[2 * i] = is_flushed || fabs(length(v) / (7 * scale[i]) - 1) < 1e-14;
    out[2 * i + 1] = is_flushed || fabs(normalize(v).z - 6.0 / 7) < 1e-14;
}

//> run
//> x = 1 -inf nan 5e-324
//> masks -> 0 0 -1 0  -1 0 0 0
//> out -> 1 -inf 7 5e-324  1 -1 0 1
//> words -> 0 0x3ff00000 0 0xfff00000
kernel void double_classification(double4 x, global long4 *masks, global double4 *out,
                                  global uint4 *words) {
    masks[0] = isnan(x); masks[1] = isnormal(x);
    out[0] = select(x, 7, isnan(x)); out[1] = sign(x);
    words[0] = as_uint4(x.xy);
}

// Through a float, this would be a tie, and round down.
//> run
//> x = 1.00048828125000022
//> out -> 0x3c01
kernel void doubles_round_to_half_once(double x, global ushort *out) {
    vstore_half(x, 0, (global half *)out);
}

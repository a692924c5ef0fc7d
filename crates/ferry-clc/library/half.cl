// Half precision as a storage format. Done on bits, so that no target flushes a subnormal half.

//# __from_half float
float __from_half(ushort stored) {
    uint sign = (stored & 0x8000u) << 16, magnitude = stored & 0x7fffu;
    uint bits = (magnitude << 13) + (magnitude >= 0x7c00u ? 224u << 23 : 112u << 23);
    uint subnormal = as_uint((float)magnitude * 0x1p-24f);
    return as_float(sign | (magnitude < 0x400u ? subnormal : bits));
}

//# __to_half float double
// The mode is 0 for nearest even, 1 for towards zero, 2 for up and 3 for down.
ushort __to_half(T x, uint mode) {
    const UT one = (UT)1 << T_FRACTION_BITS, infinity = (UT)(2 * T_BIAS + 1) << T_FRACTION_BITS;
    UT magnitude = AS_UT(x) << 1 >> 1;
    uint sign = signbit(x) ? 0x8000u : 0u;
    if (magnitude >= infinity)
        return sign | (magnitude == infinity ? 0x7c00u : 0x7e00u);

    bool is_outward = mode == (sign ? 3u : 2u);
    int exponent = (int)(magnitude >> T_FRACTION_BITS) - T_BIAS;
    if (exponent > 15)
        return sign | (mode == 0 || is_outward ? 0x7c00u : 0x7bffu);

    UT significand = (magnitude & (one - 1)) | (magnitude >= one ? one : 0);
    // Past this many bits everything is dropped, and is less than half a unit.
    int dropped = min(T_FRACTION_BITS - 10 + max(-14 - exponent, 0), T_FRACTION_BITS + 2);
    UT unit = (UT)1 << dropped;
    UT nudge = is_outward ? unit - 1 : 0;
    if (mode == 0)
        nudge = unit / 2 - 1 + (significand >> dropped & 1);
    // The leading bit adds one to the exponent field, and so does a carry out of the fraction.
    return sign | (((uint)max(exponent + 14, 0) << 10) + (uint)((significand + nudge) >> dropped));
}

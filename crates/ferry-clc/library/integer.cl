// Integer functions that a target may lack.

//# __popcount uint ulong
T __popcount(T x) {
    x -= (x >> 1) & (T_MAX / 3);
    x = (x & (T_MAX / 5)) + ((x >> 2) & (T_MAX / 5));
    x = (x + (x >> 4)) & (T_MAX / 17);
    return (x * (T_MAX / 255)) >> (T_BITS - 8);
}

//# __clz uint ulong
T __clz(T x) {
    x |= x >> 1;
    x |= x >> 2;
    x |= x >> 4;
    x |= x >> 8;
    x |= x >> 16;
#if T_BITS == 64
    x |= x >> 32;
#endif
    return popcount(~x);
}

//# __mul_hi uint ulong
T __mul_hi(T a, T b) {
    const T shift = T_BITS / 2, mask = T_MAX >> (T_BITS / 2);
    T a_low = a & mask, a_high = a >> shift, b_low = b & mask, b_high = b >> shift;
    T first = a_high * b_low + ((a_low * b_low) >> shift);
    T second = a_low * b_high + (first & mask);
    return a_high * b_high + (first >> shift) + (second >> shift);
}

//# __mul_hi int long
T __mul_hi(T a, T b) {
    // Read as unsigned, a negative factor is 2^T_BITS too large.
    return AS_T(mul_hi((UT)a, (UT)b) - (a < 0 ? (UT)b : 0) - (b < 0 ? (UT)a : 0));
}

//# __mad_sat char short
T __mad_sat(T a, T b, T c) {
    return clamp(a * b + c, (int)T_MIN, (int)T_MAX);
}

//# __mad_sat uchar ushort
T __mad_sat(T a, T b, T c) {
    return min((uint)a * b + c, (uint)T_MAX);
}

//# __mad_sat uint ulong
T __mad_sat(T a, T b, T c) {
    return mul_hi(a, b) != 0 ? T_MAX : add_sat(a * b, c);
}

//# __mad_sat int long
T __mad_sat(T a, T b, T c) {
    UT low = (UT)a * (UT)b + (UT)c;
    T carry = low < (UT)c;
    T high = mul_hi(a, b) + (c >> (T_BITS - 1)) + carry;
    if (high == AS_T(low) >> (T_BITS - 1))
        return AS_T(low);
    return high < 0 ? T_MIN : T_MAX;
}

// Square and cube roots, by Newton's method.

//# __unpack_even float double
// For an ordinary magnitude, the m in [1, 4) for which it is m * 4^exponent.
T __unpack_even(UT magnitude, int *exponent) {
    int e;
    T m = __unpack(magnitude, &e);
    *exponent = e >> 1;
    return AS_T(AS_UT(m) + ((UT)(e & 1) << T_FRACTION_BITS));
}

//# __refine_rsqrt double
// Doubles the correct digits of y, an estimate of 1 / sqrt(m).
T __refine_rsqrt(T m, T y) {
    return __opaque(mad(__opaque(mad(-m * y, y, 1.0)), 0.5 * y, y));
}

//# __near_sqrt float double
// sqrt(m) to within an ulp, for m far from the ends of float's range.
T __near_sqrt(T m) {
    T y = native_rsqrt((float)m);
#if T_BITS == 64
    y = __refine_rsqrt(m, y);
#endif
    T root = __opaque(m * y);
    return mad(__opaque(mad(-root, root, m)), T_C(0.5) * y, root);
}

//# __scale_root float double
// sqrt(x), from the bits of the root of its m and from its exponent, as __unpack_even gives them.
T __scale_root(T x, UT bits, int exponent) {
    UT special = AS_UT(x) > __sign_mask ? __nan_bits : AS_UT(x);
    return AS_T(__is_ordinary(AS_UT(x)) ? bits + ((UT)exponent << T_FRACTION_BITS) : special);
}

//# __rounded_sqrt float double
// Correctly rounded.
T __rounded_sqrt(T x) {
    int e;
    T m = __unpack_even(AS_UT(x), &e);
    // The residual is small, so its low bits tell on which side of a midpoint the root lies.
    IT digits = (IT)(__near_sqrt(m) * (T)__hidden_bit);
    UT square = (UT)(IT)(m * (T)__hidden_bit) << T_FRACTION_BITS;
    IT residual = AS_IT(square - (UT)digits * (UT)digits);
    digits += (residual > digits) - (residual <= -digits);
    return __scale_root(x, __power_bits(-1) + (UT)digits, e);
}

//# __sqrt double
T __sqrt(T x) {
    return __rounded_sqrt(x);
}

//# __sqrt float
T __sqrt(T x) {
    int e;
    T m = __unpack_even(AS_UT(x), &e);
    return __scale_root(x, AS_UT(__near_sqrt(m)), e);
}

//# __rsqrt float double
T __rsqrt(T x) {
    int e;
    T m = __unpack_even(AS_UT(x), &e);
    // Every target's instruction is within the two ulp that a float is allowed.
    T y = native_rsqrt((float)m);
#if T_BITS == 64
    y = __refine_rsqrt(m, __refine_rsqrt(m, y));
#endif
    bool inverts = __magnitude(x) == 0 || AS_UT(x) == __infinity_bits;
    UT special = inverts ? AS_UT(x) ^ __infinity_bits : __nan_bits;
    return AS_T(__is_ordinary(AS_UT(x)) ? AS_UT(y) - ((UT)e << T_FRACTION_BITS) : special);
}

//# __hypot float double
T __hypot(T x, T y) {
    UT larger = max(__magnitude(x), __magnitude(y)), smaller = min(__magnitude(x), __magnitude(y));
    int a_exponent, b_exponent;
    T a = __unpack(larger, &a_exponent), b = __unpack(smaller, &b_exponent);
    b *= AS_T(__power_bits(max(b_exponent - a_exponent, -T_BITS / 2)));
    T length = __scale(__near_sqrt(mad(a, a, b * b)), a_exponent);
    UT special = smaller == __infinity_bits ? smaller : larger;
    return AS_T(smaller != 0 && larger < __infinity_bits ? AS_UT(length) : special);
}

//# __refine_cbrt float double
// Doubles the correct digits of y, an estimate of cbrt(m).
T __refine_cbrt(T m, T y) {
    T square = __opaque(y * y);
    return __opaque(y - __opaque(mad(square, y, -m)) / (3 * square));
}

//# __cbrt float double
T __cbrt(T x) {
    int e;
    T m = __unpack(__magnitude(x), &e);
    int third = (int)((uint)(e + 3 * T_BIAS) / 3) - T_BIAS;
    int rest = e - 3 * third;
    // cbrt(m), for m from 1 to 2, to 2^-16.
    T y = __polynomial(m, T_C(0.506981), T_C(0.71814936), T_C(-0.3006069), T_C(0.08608931),
        T_C(-0.010603572));
    y *= rest == 0 ? T_C(1.0) : rest == 1 ? T_C(1.25992105) : T_C(1.58740105);
    m *= (T)(1 << rest);
    y = __refine_cbrt(m, y);
#if T_BITS == 64
    y = __refine_cbrt(m, y);
#endif
    UT bits = (AS_UT(y) + ((UT)third << T_FRACTION_BITS)) | __sign_of(x);
    return AS_T(__is_ordinary(__magnitude(x)) ? bits : AS_UT(x));
}

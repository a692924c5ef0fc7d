// Taking floats apart and putting them together. A driver may assume that float operations meet
// no NaN, infinity, signed zero or subnormal number, so all of those are handled as integers.

//# __per_type float double
#if T_BITS == 32
#define __per_type(for_float, for_double) (for_float)
#else
#define __per_type(for_float, for_double) (for_double)
#endif

//# __sign_mask float double
#define __sign_mask ((UT)1 << (T_BITS - 1))

//# __hidden_bit float double
#define __hidden_bit ((UT)1 << T_FRACTION_BITS)

//# __power_bits float double
// The bits of 2^n, for a normal result.
#define __power_bits(n) ((UT)(T_BIAS + (n)) << T_FRACTION_BITS)

//# __one_bits float double
#define __one_bits __power_bits(0)

//# __infinity_bits float double
#define __infinity_bits __power_bits(T_BIAS + 1)

//# __nan_bits float double
#define __nan_bits (__infinity_bits | __hidden_bit >> 1)

//# __magnitude float double
// Magnitudes order as the numbers do, with NaNs above infinity.
#define __magnitude(x) (AS_UT(x) & ~__sign_mask)

//# __sign_of float double
#define __sign_of(x) (AS_UT(x) & __sign_mask)

//# __flip_sign float double
#define __flip_sign(x, sign) AS_T(AS_UT(x) ^ (sign))

//# __is_nan float double
#define __is_nan(x) (__magnitude(x) > __infinity_bits)

//# __is_ordinary float double
// Whether these are the bits of a finite number above zero.
#define __is_ordinary(bits) ((bits) - 1 < __infinity_bits - 1)

//# __is_tiny float double
// Whether x * x vanishes beside 1, so that an odd function with slope 1 is x itself.
#define __is_tiny(x) (__magnitude(x) < __power_bits(-T_FRACTION_BITS / 2 - 2))

//# __limited float double
// |x|, or `limit` if that is less or x is a NaN.
#define __limited(x, limit) AS_T(min(__magnitude(x), AS_UT(limit)))

//# __unpack float double
// For an ordinary magnitude, the m in [1, 2) for which it is m * 2^exponent.
T __unpack(UT magnitude, int *exponent) {
    bool subnormal = magnitude < __hidden_bit;
    UT bits = subnormal ? AS_UT((T)(IT)magnitude) : magnitude;
    *exponent = (int)(bits >> T_FRACTION_BITS)
        - (subnormal ? 2 * T_BIAS + T_FRACTION_BITS - 1 : T_BIAS);
    return AS_T((bits & (__hidden_bit - 1)) | __one_bits);
}

//# __significand float double
// The significand of a normal number, as an integer.
#define __significand(x) ((AS_UT(x) & (__hidden_bit - 1)) | __hidden_bit)

//# __pack float double
// The magnitude nearest to m * 2^exponent, ties to even. `digits` holds m in [1, 2), with its
// leading one in the second bit from the top.
UT __pack(UT digits, int exponent) {
    int field = exponent + T_BIAS - 1;
    int dropped = T_BITS - 2 - T_FRACTION_BITS - min(field, 0);
    int shift = min(dropped, T_BITS - 1);
    UT rounded = (digits + ((UT)1 << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift;
    // The leading one adds to the exponent's field, as does a carry out of the rounding.
    UT bits = ((UT)max(field, 0) << T_FRACTION_BITS) + rounded;
    return exponent > T_BIAS ? __infinity_bits : dropped > shift ? (UT)0 : bits;
}

//# __scale float double
// x * 2^n, correctly rounded, for a normal x above zero.
T __scale(T x, int n) {
    int exponent = (int)(AS_UT(x) >> T_FRACTION_BITS) - T_BIAS + n;
    UT bits = AS_UT(x) + ((UT)n << T_FRACTION_BITS);
    if ((uint)(exponent + T_BIAS - 1) >= 2 * T_BIAS)
        bits = __pack(__significand(x) << (T_BITS - 2 - T_FRACTION_BITS), exponent);
    return AS_T(bits);
}

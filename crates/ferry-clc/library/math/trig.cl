// Sine, cosine and tangent: |x| is n pi/2 + r, with |r| at most a little over pi/4.

//# __two_over_pi float
// The bits of 2/pi, with the point after the first word.
constant UT __two_over_pi[8] = {
    0x00000000u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u,
    0xfe5163abu,
};

//# __two_over_pi double
// The bits of 2/pi, with the point after the first word.
constant UT __two_over_pi[20] = {
    0x0000000000000000ul, 0xa2f9836e4e441529ul, 0xfc2757d1f534ddc0ul, 0xdb6295993c439041ul,
    0xfe5163abdebbc561ul, 0xb7246e3a424dd2e0ul, 0x06492eea09d1921cul, 0xfe1deb1cb129a73eul,
    0xe88235f52ebb4484ul, 0xe99c7026b45f7e41ul, 0x3991d639835339f4ul, 0x9c845f8bbdf9283bul,
    0x1ff897ffde05980ful, 0xef2f118b5a0a6d1ful, 0x6d367ecf27cb09b7ul, 0x4f463f669e5fea2dul,
    0x7527bac7ebe5f17bul, 0x3d0739f78a5292eaul, 0x6bfb5fb11f8d5d08ul, 0x56033046fc7b6babul,
};

//# __reduce_large float double
// Payne and Hanek's method. Of the bits of 2/pi, the early ones add only whole turns to the
// product with x and the late ones are lost to rounding, so three words of them are enough.
T __reduce_large(UT magnitude, int *quadrant) {
    int first_bit = (int)(magnitude >> T_FRACTION_BITS) - T_BIAS - T_FRACTION_BITS + T_BITS - 2;
    int word = (int)((uint)first_bit / T_BITS);
    int shift = first_bit & (T_BITS - 1), back = T_BITS - 1 - shift;
    UT a = __two_over_pi[word], b = __two_over_pi[word + 1];
    UT c = __two_over_pi[word + 2], d = __two_over_pi[word + 3];
    a = a << shift | b >> 1 >> back;
    b = b << shift | c >> 1 >> back;
    c = c << shift | d >> 1 >> back;

    // x * 2/pi modulo 4, in two words with the point two bits from the top.
    UT digits = __significand(AS_T(magnitude));
    UT middle = digits * b;
    UT low = middle + mul_hi(digits, c);
    UT high = digits * a + mul_hi(digits, b) + (UT)(low < middle);
    *quadrant = (int)((high + (__sign_mask >> 2)) >> (T_BITS - 2));

    high = high << 2 | low >> (T_BITS - 2);
    low <<= 2;
    UT sign = high & __sign_mask;
    high = sign ? ~high : high;
    low = sign ? ~low : low;
    // No number of the type is so near a multiple of pi/2 that the high word is zero.
    int zeros = (int)clz(high);
    UT fraction = high << zeros | low >> 1 >> (T_BITS - 1 - zeros);
    UT eighth_of_pi = __per_type(0x6487ed51u, 0x6487ed5110b4611aul);
    T r = (T)(IT)mul_hi(fraction, eighth_of_pi) * AS_T(__power_bits(2 - T_BITS - zeros));
    return __flip_sign(r, sign);
}

//# __is_small_angle float double
#define __is_small_angle(x) (__magnitude(x) < AS_UT(__per_type(6400.0f, 6.5e6)))

//# __return_if_large float double
// Where the target's own function for doubles can take large angles, the code here is far shorter.
#if HAS_ONLY_WIDER_TRIG
#define __return_if_large(x, result) if (!__is_small_angle(x)) return result
#else
#define __return_if_large(x, result)
#endif

//# __reduce float double
// r and the low bits of n. They mean nothing if x is not finite, or is left to the target.
T __reduce(T x, int *quadrant) {
    T r;
    if (HAS_ONLY_WIDER_TRIG || __is_small_angle(x)) {
        // Cody and Waite's method: pi/2 in four parts, the first three so short that their
        // products with n, of 12 or 22 bits, are exact. So are the first two differences.
        // A sum of this size has no fraction, and ends in the bits of n: no conversion is needed.
        T shift = __per_type(0x1.8p23f, 0x1.8p52);
        T shifted = __opaque(mad(fabs(x), T_C(0.6366197723675814), shift));
        T n = __opaque(shifted - shift);
        *quadrant = (int)(AS_UT(shifted) & 3);
        r = __opaque(mad(n, __per_type(-0x1.922p0f, -0x1.921fb544p0), fabs(x)));
        r = __opaque(mad(n, __per_type(0x1.2cp-18f, -0x1.0b462p-34), r));
        __pair sum = __ordered_sum(r, n * __per_type(-0x1.11p-26f, 0x1.cb3b399cp-55));
        r = sum.hi + __opaque(mad(n, __per_type(-0x1.68c234p-39f, 0x1.747f23e32ed7p-87), sum.lo));
    } else {
        r = __reduce_large(__magnitude(x), quadrant);
    }
    return __opaque(r);
}

//# __reduce_half_turns float double
// The same for the angle pi |x|. Here r is zero exactly at the multiples of pi/2.
T __reduce_half_turns(T x, int *quadrant) {
    // From this limit on, every number is even.
    T size = __limited(x, AS_T(__power_bits(T_FRACTION_BITS + 1)));
    T n = rint(2 * size);
    *quadrant = (int)((IT)n & 3);
    return __opaque(__opaque(mad(n, T_C(-0.5), size)) * T_C(3.141592653589793));
}

//# __sin_series float
// sin(r) = r + r^3 P(r^2), for r^2 <= 0.62, to 2^-27.
T __sin_series(T z) {
    return __polynomial(z, -0.16666654f, 0.008332149f, -0.00019513654f);
}

//# __sin_series double
// sin(r) = r + r^3 P(r^2), for r^2 <= 0.62, to 2^-57.
T __sin_series(T z) {
    return __polynomial(z, -0.1666666666666663, 0.00833333333332183, -0.0001984126982934968,
        2.755731353537981e-06, -2.5050733888435767e-08, 1.589540370131048e-10);
}

//# __cos_series float
// cos(r) = 1 + r^2 P(r^2), for r^2 <= 0.62, to 2^-33.
T __cos_series(T z) {
    return __polynomial(z, -0.5f, 0.04166662f, -0.0013886659f, 2.4381423e-05f);
}

//# __cos_series double
// cos(r) = 1 + r^2 P(r^2), for r^2 <= 0.62, to 2^-64.
T __cos_series(T z) {
    return __polynomial(z, -0.5, 0.04166666666666646, -0.0013888888888861303,
        2.4801587283733416e-05, -2.755731302307045e-07, 2.0875570089542765e-09,
        -1.1352682256114185e-11);
}

//# __sine_at float double
// sin(quadrant pi/2 + r).
T __sine_at(int quadrant, T r) {
    T z = r * r;
    T sine = mad(r * z, __sin_series(z), r);
    T cosine = mad(z, __cos_series(z), T_C(1.0));
    return __flip_sign(quadrant & 1 ? cosine : sine, (UT)(quadrant & 2) << (T_BITS - 2));
}

//# __tangent_at float double
// tan(quadrant pi/2 + r), for an r that is not far below the type's epsilon.
T __tangent_at(int quadrant, T r) {
    T sine = __opaque(__sine_at(0, r)), cosine = __opaque(__sine_at(1, r));
    return __quotient(quadrant & 1 ? -cosine : sine, quadrant & 1 ? sine : cosine);
}

//# __if_finite float double
#define __if_finite(x, bits) AS_T(__magnitude(x) < __infinity_bits ? (bits) : __nan_bits)

//# __odd_result float double
// f(x), given y = f(|x|), for an odd f with slope 1 at zero.
#define __odd_result(x, y) (__is_tiny(x) ? AS_UT(x) : AS_UT(y) ^ __sign_of(x))

//# __sin float double
T __sin(T x) {
    __return_if_large(x, sin((double)x));
    int quadrant;
    T r = __reduce(x, &quadrant);
    T y = __sine_at(quadrant, r);
    return __if_finite(x, __odd_result(x, y));
}

//# __cos float double
T __cos(T x) {
    __return_if_large(x, cos((double)x));
    int quadrant;
    T r = __reduce(x, &quadrant);
    T y = __sine_at(quadrant + 1, r);
    return __if_finite(x, AS_UT(y));
}

//# __sincos float double
T __sincos(T x, T *cosine) {
    __return_if_large(x, (*cosine = cos((double)x), sin((double)x)));
    int quadrant;
    T r = __reduce(x, &quadrant);
    T s = __sine_at(quadrant, r), c = __sine_at(quadrant + 1, r);
    *cosine = __if_finite(x, AS_UT(c));
    return __if_finite(x, __odd_result(x, s));
}

//# __tan float double
T __tan(T x) {
    __return_if_large(x, tan((double)x));
    int quadrant;
    T r = __reduce(x, &quadrant);
    T y = __tangent_at(quadrant, r);
    return __if_finite(x, __odd_result(x, y));
}

//# __sinpi float double
T __sinpi(T x) {
    int quadrant;
    T r = __reduce_half_turns(x, &quadrant);
    T y = __sine_at(quadrant, r);
    return __if_finite(x, (__magnitude(y) == 0 ? (UT)0 : AS_UT(y)) ^ __sign_of(x));
}

//# __cospi float double
T __cospi(T x) {
    int quadrant;
    T r = __reduce_half_turns(x, &quadrant);
    T y = __sine_at(quadrant + 1, r);
    return __if_finite(x, __magnitude(y) == 0 ? (UT)0 : AS_UT(y));
}

//# __tanpi float double
T __tanpi(T x) {
    int quadrant;
    T r = __reduce_half_turns(x, &quadrant);
    T y = quadrant == 0 && __is_tiny(r) ? r : __tangent_at(quadrant, r);
    UT on_axis = (quadrant & 1 ? __infinity_bits : (UT)0) | (UT)(quadrant & 2) << (T_BITS - 2);
    return __if_finite(x, (__magnitude(r) == 0 ? on_axis : AS_UT(y)) ^ __sign_of(x));
}

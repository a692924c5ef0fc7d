// Polynomials, and arithmetic in twice the type's precision.
//
// Every polynomial in this folder is a minimax fit, by Remez's exchange. Its comment gives the
// form, the interval, and the relative error of the whole form before the coefficients were
// rounded to the type.

//# __polynomial float double
// c0 + c1 x + c2 x^2 + ..., by Horner's rule.
#define __polynomial(x, ...) __by_count(__VA_ARGS__, \
    21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(x, __VA_ARGS__)
#define __by_count(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, count, ...) \
    __horner##count
#define __horner1(x, c) c
#define __horner2(x, c, ...) mad(__horner1(x, __VA_ARGS__), x, c)
#define __horner3(x, c, ...) mad(__horner2(x, __VA_ARGS__), x, c)
#define __horner4(x, c, ...) mad(__horner3(x, __VA_ARGS__), x, c)
#define __horner5(x, c, ...) mad(__horner4(x, __VA_ARGS__), x, c)
#define __horner6(x, c, ...) mad(__horner5(x, __VA_ARGS__), x, c)
#define __horner7(x, c, ...) mad(__horner6(x, __VA_ARGS__), x, c)
#define __horner8(x, c, ...) mad(__horner7(x, __VA_ARGS__), x, c)
#define __horner9(x, c, ...) mad(__horner8(x, __VA_ARGS__), x, c)
#define __horner10(x, c, ...) mad(__horner9(x, __VA_ARGS__), x, c)
#define __horner11(x, c, ...) mad(__horner10(x, __VA_ARGS__), x, c)
#define __horner12(x, c, ...) mad(__horner11(x, __VA_ARGS__), x, c)
#define __horner13(x, c, ...) mad(__horner12(x, __VA_ARGS__), x, c)
#define __horner14(x, c, ...) mad(__horner13(x, __VA_ARGS__), x, c)
#define __horner15(x, c, ...) mad(__horner14(x, __VA_ARGS__), x, c)
#define __horner16(x, c, ...) mad(__horner15(x, __VA_ARGS__), x, c)
#define __horner17(x, c, ...) mad(__horner16(x, __VA_ARGS__), x, c)
#define __horner18(x, c, ...) mad(__horner17(x, __VA_ARGS__), x, c)
#define __horner19(x, c, ...) mad(__horner18(x, __VA_ARGS__), x, c)
#define __horner20(x, c, ...) mad(__horner19(x, __VA_ARGS__), x, c)
#define __horner21(x, c, ...) mad(__horner20(x, __VA_ARGS__), x, c)

//# __pair float double
// The number hi + lo, where lo is small beside hi.
#if T_BITS == 32
typedef float2 __pair;
#else
typedef double2 __pair;
#endif

//# __pair_of float double
#define __pair_of(high, low) ((__pair)((T)(low), (T)(high)))

//# __upper_half float double
// The leading half of x's digits. The product of two such halves is exact.
#define __upper_half(x) AS_T(AS_UT(x) & ~(UT)0 << (T_FRACTION_BITS + 2) / 2)

//# __ordered_sum float double
// a + b exactly, where a is zero or its exponent is at least b's.
__pair __ordered_sum(T a, T b) {
    T small = __opaque(b);
    T sum = __opaque(a + small);
    return __pair_of(sum, __opaque(small - __opaque(sum - a)));
}

//# __exact_sum float double
__pair __exact_sum(T a, T b) {
    bool ordered = __magnitude(a) >= __magnitude(b);
    return __ordered_sum(ordered ? a : b, ordered ? b : a);
}

//# __exact_product float double
// a * b to twice the precision, provided that the low part does not underflow.
__pair __exact_product(T a, T b) {
    T product = __opaque(a * b);
#if HAS_FMA
    return __pair_of(product, fma(a, b, -product));
#else
    T a_high = __upper_half(a), a_low = __opaque(a - a_high);
    T b_high = __upper_half(b), b_low = __opaque(b - b_high);
    T error = __opaque(mad(a_high, b_high, -product));
    error = __opaque(mad(a_high, b_low, error));
    error = __opaque(mad(a_low, b_high, error));
    return __pair_of(product, __opaque(mad(a_low, b_low, error)));
#endif
}

//# __pair_sum float double
// a + b, where a is zero or its exponent is at least b's.
__pair __pair_sum(__pair a, __pair b) {
    __pair sum = __ordered_sum(a.hi, b.hi);
    return __ordered_sum(sum.hi, sum.lo + a.lo + b.lo);
}

//# __pair_product float double
__pair __pair_product(__pair a, __pair b) {
    __pair product = __exact_product(a.hi, b.hi);
    return __pair_of(product.hi, __opaque(mad(a.hi, b.lo, mad(a.lo, b.hi, product.lo))));
}

//# __pair_quotient float double
__pair __pair_quotient(T a, __pair b) {
    T reciprocal = 1 / b.hi;
    T quotient = __opaque(a * reciprocal);
    __pair back = __exact_product(quotient, b.hi);
    T excess = mad(quotient, b.lo, __opaque(back.hi - a) + back.lo);
    return __ordered_sum(quotient, -excess * reciprocal);
}

//# __quotient float double
// a / b to half an ulp, where the operator may be out by 2.5. For floats, a is zero or above
// 2^-80 in size, and so are the quotient and 1 / b.
T __quotient(T a, T b) {
#if T_BITS == 32
    T reciprocal = 1 / b;
    T quotient = __opaque(a * reciprocal);
    __pair back = __exact_product(quotient, b);
    return __opaque(mad(__opaque(a - back.hi) - back.lo, reciprocal, quotient));
#else
    return __opaque(a / b);
#endif
}

//# __rounded_divide float
// x / y, correctly rounded.
T __rounded_divide(T x, T y) {
    uint a = __magnitude(x), b = __magnitude(y);
    int a_exponent, b_exponent;
    T m = __unpack(a, &a_exponent), n = __unpack(b, &b_exponent);
    int is_less = m < n;
    // The target's own quotient gives 26 bits to within 16 units, and the remainder corrects it.
    uint divisor = __significand(n);
    uint digits = (uint)(__opaque(m / n) * (is_less ? 0x1p26f : 0x1p25f)) - 32;
    uint rest = (__significand(m) << (25 + is_less)) - digits * divisor;
    digits = (digits + rest / divisor) << 5 | (uint)(rest % divisor != 0);
    uint bits = __pack(digits, a_exponent - b_exponent - is_less);
    uint special = a == b || max(a, b) > __infinity_bits ? __nan_bits : a > b ? __infinity_bits : 0;
    uint sign = __sign_of(x) ^ __sign_of(y);
    return AS_T((__is_ordinary(a) && __is_ordinary(b) ? bits : special) | sign);
}

// Exponentials: e^x is 2^n e^r, with |r| at most half of log(2).

//# __ln2_high float double
// log(2) to 15 or 41 bits, so that its product with any exponent is exact.
#define __ln2_high __per_type(0x1.62e4p-1f, 0x1.62e42fefa4p-1)

//# __ln2_low float double
#define __ln2_low __per_type(0x1.7f7d1cp-20f, -0x1.8432a1b0e2634p-43)

//# __exp_limit float double
// Beyond this, e^x and e^-x are far out of range.
#define __exp_limit __per_type(160.0f, 1000.0)

//# __exp_series float
// e^r = 1 + r + r^2 P(r), for |r| <= 0.347, to 2^-31.
T __exp_series(T r) {
    return __polynomial(r, 0.5f, 0.16666666f, 0.04166636f, 0.00833339f, 0.0013940744f,
        0.00019845746f);
}

//# __exp_series double
// e^r = 1 + r + r^2 P(r), for |r| <= 0.347, to 2^-61.
T __exp_series(T r) {
    return __polynomial(r, 0.5, 0.16666666666666677, 0.041666666666666505, 0.008333333333321587,
        0.0013888888888963068, 0.00019841269886266855, 2.4801587171584976e-05, 2.75572440379793e-06,
        2.7557403105686337e-07, 2.510910660887538e-08, 2.0875293629306333e-09);
}

//# __expm1_reduced float double
T __expm1_reduced(T r) {
    return __opaque(mad(r * r, __exp_series(r), r));
}

//# __exp_split float double
// The p for which e^x is (1 + p) 2^n. |x| is at most twice the limit above.
T __exp_split(__pair x, int *n) {
    T turns = rint(x.hi * T_C(1.4426950408889634));
    *n = (int)turns;
    T high = __opaque(mad(turns, -__ln2_high, x.hi));
    return __expm1_reduced(__opaque(high + __opaque(mad(turns, -__ln2_low, x.lo))));
}

//# __exp_pair float double
T __exp_pair(__pair x) {
    int n;
    T p = __exp_split(x, &n);
    return __scale(1 + p, n);
}

//# __clamped float double
// x, brought within `limit` of zero.
#define __clamped(x, limit) __flip_sign(__limited(x, limit), __sign_of(x))

//# __unless_nan float double
#define __unless_nan(x, result) AS_T(__is_nan(x) ? AS_UT(x) : AS_UT(result))

//# __exp float double
T __exp(T x) {
    T y = __exp_pair(__pair_of(__clamped(x, __exp_limit), 0));
    return __unless_nan(x, y);
}

//# __exp2 float double
T __exp2(T x) {
    T bounded = __clamped(x, 2 * __exp_limit);
    T n = rint(bounded);
    T y = __scale(1 + __expm1_reduced(__opaque(bounded - n) * T_C(0.6931471805599453)), (int)n);
    return __unless_nan(x, y);
}

//# __exp10 float double
T __exp10(T x) {
    __pair ln10 = __pair_of(
        __per_type(0x1.26bb1cp1f, 0x1.26bb1bbb55516p1),
        __per_type(-0x1.12aabap-25f, -0x1.f48ad494ea3e9p-53));
    T y = __exp_pair(__pair_product(__pair_of(__clamped(x, __exp_limit / 2), 0), ln10));
    return __unless_nan(x, y);
}

//# __expm1_joined float double
// (1 + p) 2^n - 1, for an n within the range of exponents.
T __expm1_joined(T p, int n) {
    T power = AS_T(__power_bits(n));
    return __opaque(mad(p, power, __opaque(power - 1)));
}

//# __expm1 float double
T __expm1(T x) {
    int n;
    T p = __exp_split(__pair_of(__clamped(x, __exp_limit), 0), &n);
    T y = n > T_BITS ? __scale(1 + p, n) : __expm1_joined(p, max(n, -T_BITS));
    return AS_T(__is_nan(x) || __magnitude(x) < __power_bits(-T_BITS) ? AS_UT(x) : AS_UT(y));
}

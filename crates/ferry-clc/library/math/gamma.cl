// The gamma function. For |x| below 8 it comes from gamma(1 + t) with |t| at most 1/2, by
// gamma(x + 1) = x gamma(x). Beyond that it comes from Stirling's series, and for negative x from
// the reflection gamma(x) gamma(-x) = -pi / (x sin(pi x)).

//# __reciprocal_gamma_series float
// 1 / gamma(1 + t) = 1 + t P(t), for |t| <= 1/2, to 2^-29.
T __reciprocal_gamma_series(T t) {
    return __polynomial(t, 0.5772157f, -0.65587807f, -0.042002697f, 0.16653952f, -0.042196594f,
        -0.009635206f, 0.0072128396f, -0.0010938755f, -0.00021004763f);
}

//# __reciprocal_gamma_series double
// 1 / gamma(1 + t) = 1 + t P(t), for |t| <= 1/2, to 2^-59.
T __reciprocal_gamma_series(T t) {
    return __polynomial(t, 0.5772156649015329, -0.6558780715202539, -0.0420026350340955,
        0.16653861138229015, -0.04219773455552178, -0.009621971527820168, 0.007218943245933564,
        -0.0011651675929113267, -0.00021524166255032281, 0.00012805029226343835,
        -2.0134954191828185e-05, -1.250541700192083e-06, 1.1335002197594937e-06,
        -2.055235855461993e-07, 4.944512003472881e-09, 4.9428554935454016e-09);
}

//# __lgamma_series float
// lgamma(2 + t) = t P(t), for |t| <= 1/2, to 2^-25.
T __lgamma_series(T t) {
    return __polynomial(t, 0.42278433f, 0.32246697f, -0.06735323f, 0.020583555f, -0.0073667793f,
        0.002863426f, -0.00131161f, 0.0006055457f);
}

//# __lgamma_series double
// lgamma(2 + t) = t P(t), for |t| <= 1/2, to 2^-56.
T __lgamma_series(T t) {
    return __polynomial(t, 0.42278433509846713, 0.3224670334241133, -0.06735230105319576,
        0.020580808427765957, -0.007385551028925174, 0.002890510331841831, -0.0011927539013299817,
        0.0005096694951081899, -0.00022315497225276182, 9.945794425713308e-05,
        -4.4923772015849194e-05, 2.050354336117898e-05, -9.45607839824321e-06,
        4.3935237069242855e-06, -1.9748278908337374e-06, 8.998948119191157e-07,
        -5.806105601519893e-07, 2.9771271000014306e-07);
}

//# __stirling_series float
// gamma(x) = sqrt(2 pi / x) (x / e)^x e^(P(1 / x^2) / x), for x >= 8, to 2^-29.
T __stirling_series(T z) {
    return __polynomial(z, 0.083333276f, -0.0027624748f);
}

//# __stirling_series double
// gamma(x) = sqrt(2 pi / x) (x / e)^x e^(P(1 / x^2) / x), for x >= 8, to 2^-58.
T __stirling_series(T z) {
    return __polynomial(z, 0.0833333333333331, -0.002777777777358567, 0.0007936505764815457,
        -0.0005951896860648085, 0.0008364588643678156, -0.001633439609693723);
}

//# __gamma_steps float double
// gamma(x) is f / (1 + excess) if x > 1/2, and otherwise 1 / (x f (1 + excess)). Returns |f|.
T __gamma_steps(T x, T *excess) {
    T n = rint(x);
    T t = __opaque(x - n);
    *excess = __opaque(t * __reciprocal_gamma_series(t));
    T size = fabs(x), product = 1;
    for (int k = (int)(n > 0 ? n - 1 : -n); k > 0; k--)
        product *= __opaque(size - (T)k);
    return fabs(product);
}

//# __stirling_correction float double
T __stirling_correction(T size) {
    T w = 1 / __limited(size, T_C(0x1p60));
    return w * __stirling_series(w * w);
}

//# __reflection float double
// 1 / |gamma(size) gamma(-size)|.
T __reflection(T size) {
    return size * fabs(__sinpi(size)) * T_C(0.3183098861837907);
}

//# __is_gamma_pole float double
// Minus infinity counts, and minus zero does not.
bool __is_gamma_pole(T x) {
    return AS_UT(x) >= (__sign_mask | __one_bits) && (__is_whole_by_size(x) || trunc(x) == x);
}

//# __is_gamma_negative float double
bool __is_gamma_negative(T x) {
    T halved = T_C(0.5) * trunc(x);
    return __sign_of(x) && trunc(halved) == halved;
}

//# __tgamma float double
T __tgamma(T x) {
    // The result's size is y 2^n, or the reciprocal of that.
    T y;
    int n = 0;
    bool inverted = AS_IT(x) <= AS_IT(T_C(0.5));
    if (__magnitude(x) < __power_bits(3)) {
        T excess;
        T factor = __gamma_steps(x, &excess);
        T m = __unpack(__magnitude(x), &n);
        y = inverted ? m * mad(factor, excess, factor) : __quotient(factor, __opaque(1 + excess));
        n = inverted ? n : 0;
    } else {
        // At this limit the result is out of range, however near x is to a pole.
        T size = __limited(x, __per_type(50.0f, 200.0));
        __pair sum = __pair_product(__log_pair(AS_UT(size)), __pair_of(size - T_C(0.5), 0));
        sum = __pair_sum(sum, __pair_of(-size, 0));
        // The constant is log(2 pi) / 2.
        sum = __pair_sum(sum, __pair_of(T_C(0.9189385332046728), __stirling_correction(size)));
        y = 1 + __exp_split(sum, &n);
        if (inverted)
            y *= __reflection(fabs(x));
    }
    T size = __scale(inverted ? __quotient(1, y) : y, inverted ? -n : n);
    UT bits = __magnitude(x) == 0 ? __infinity_bits : AS_UT(size);
    bits |= __is_gamma_negative(x) ? __sign_mask : (UT)0;
    return AS_T(__is_nan(x) || __is_gamma_pole(x) ? __nan_bits : bits);
}

//# __lgamma float double
// Near its zeros below -2 the error is small beside 1, not beside the result.
T __lgamma(T x) {
    T size = fabs(x), y;
    if (rint(x) == 2) {
        // Here the two logarithms below would cancel.
        T t = __opaque(x - 2);
        y = t * __lgamma_series(t);
    } else if (__magnitude(x) < __power_bits(3)) {
        T excess;
        T factor = __gamma_steps(x, &excess);
        bool inverted = AS_IT(x) <= AS_IT(T_C(0.5));
        T of_factor = __log(!inverted ? factor : factor == 1 ? size : factor * size);
        y = (inverted ? -of_factor : of_factor) - __log1p(excess);
    } else {
        // Each term is scaled down, so that only the last step can overflow. The constant is
        // log(2 pi) / 2 - 1/2.
        T rest = (T_C(0.4189385332046727) + __stirling_correction(size)) * T_C(0x1p-10);
        T weight = __opaque((size - T_C(0.5)) * T_C(0x1p-10));
        y = __scale(mad(weight, __log(size) - 1, rest), 10);
        if (__sign_of(x))
            y = -y - __log(__reflection(size));
    }
    bool infinite = !__is_ordinary(__magnitude(x)) || __is_gamma_pole(x);
    UT bits = infinite ? __infinity_bits : __magnitude(y) == 0 ? (UT)0 : AS_UT(y);
    return __unless_nan(x, AS_T(bits));
}

//# __lgamma_r float double
T __lgamma_r(T x, int *sign) {
    bool signless = __magnitude(x) == 0 || __is_nan(x) || __is_gamma_pole(x);
    *sign = signless ? 0 : __is_gamma_negative(x) ? -1 : 1;
    return lgamma(x);
}

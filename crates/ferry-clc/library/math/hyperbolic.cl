// Hyperbolic functions and their inverses, arranged so that nothing cancels near zero.

//# __sinh float double
T __sinh(T x) {
    int n;
    T p = __exp_split(__pair_of(__limited(x, __exp_limit), 0), &n);
    T y;
    if (n > T_BITS / 2) {
        y = __scale(1 + p, n - 1);
    } else {
        T t = __expm1_joined(p, n);
        y = T_C(0.5) * (t + __quotient(t, __opaque(t + 1)));
    }
    return __unless_nan(x, AS_T(__odd_result(x, y)));
}

//# __cosh float double
T __cosh(T x) {
    int n;
    T p = __exp_split(__pair_of(__limited(x, __exp_limit), 0), &n);
    T y = __scale(1 + p, n - 1);
    if (n <= T_BITS / 2)
        y += __quotient(T_C(0.25), y);
    return __unless_nan(x, y);
}

//# __tanh float double
T __tanh(T x) {
    // At this limit the result has rounded to 1.
    int n;
    T p = __exp_split(__pair_of(2 * __limited(x, T_C(20.0)), 0), &n);
    T t = __expm1_joined(p, n);
    T y = __quotient(t, __opaque(t + 2));
    return __unless_nan(x, AS_T(__odd_result(x, y)));
}

//# __log_of_sum float double
// log(1 + a + b), where b / a tends to 1. For a large `a`, b is not used and may have overflowed.
T __log_of_sum(T a, T b) {
    bool large = __is_whole_by_size(a);
    T y = __log1p(large ? a : __opaque(a + b));
    return large ? __opaque(y) + T_C(0.6931471805599453) : y;
}

//# __asinh float double
T __asinh(T x) {
    T size = fabs(x), square = __opaque(size * size);
    T y = __log_of_sum(size, __quotient(square, __opaque(1 + __near_sqrt(1 + square))));
    return AS_T(__magnitude(x) < __infinity_bits ? __odd_result(x, y) : AS_UT(x));
}

//# __acosh float double
T __acosh(T x) {
    T t = __opaque(x - 1);
    T y = __log_of_sum(t, __near_sqrt(__opaque(mad(t, t, 2 * t))));
    UT bits = AS_UT(x) >= __infinity_bits ? AS_UT(x) : AS_UT(x) == __one_bits ? (UT)0 : AS_UT(y);
    return AS_T(AS_IT(x) < (IT)__one_bits ? __nan_bits : bits);
}

//# __atanh float double
T __atanh(T x) {
    T size = fabs(x);
    T y = T_C(0.5) * __log1p(__quotient(2 * size, __opaque(1 - size)));
    UT special = __magnitude(x) == __one_bits ? __infinity_bits | __sign_of(x) : __nan_bits;
    return AS_T(__magnitude(x) < __one_bits ? __odd_result(x, y) : special);
}

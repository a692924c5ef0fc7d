// Inverse sine, cosine and tangent.

//# __right_angles_plus float double
// n pi/2 + a + b, where n is 0, 1 or 2, and b is small beside a.
T __right_angles_plus(T n, T a, T b) {
    T high = __opaque(mad(n, __per_type(0x1.921fb6p0f, 0x1.921fb54442d18p0), a));
    return high + __opaque(mad(n, __per_type(-0x1.777a5cp-25f, 0x1.1a62633145c07p-54), b));
}

//# __in_half_turns float double
// The rounded multiples of pi/4 come out as exact quarters.
T __in_half_turns(T angle) {
    T size = __opaque(fabs(angle)) * T_C(0.3183098861837907);
    return __unless_nan(angle, copysign(size, angle));
}

//# __asin_series float
// asin(x) = x + x^3 P(x^2), for |x| <= 1/2, to 2^-27.
T __asin_series(T z) {
    return __polynomial(z, 0.16666752f, 0.074953f, 0.045470115f, 0.02418085f, 0.042164013f);
}

//# __asin_series double
// asin(x) = x + x^3 P(x^2), for |x| <= 1/2, to 2^-55.
T __asin_series(T z) {
    return __polynomial(z, 0.16666666666665408, 0.07500000000336904, 0.04464285682840209,
        0.030381959134434096, 0.022371758102262843, 0.017359704081848507, 0.013885241446892647,
        0.012169176182904516, 0.0065281155602233375, 0.01952791017490803, -0.016223732752577994,
        0.0319119342339884);
}

//# __asin_folded float double
// asin|x| up to 1/2. Beyond it, acos|x|, which is 2 asin(sqrt((1 - |x|) / 2)).
__pair __asin_folded(T x) {
    T size = __limited(x, T_C(1.0));
    bool folded = size > T_C(0.5);
    T z = folded ? __opaque(mad(size, T_C(-0.5), T_C(0.5))) : size * size;
    T leading = !folded ? size : z == 0 ? T_C(0.0) : 2 * __near_sqrt(z);
    return __pair_of(leading, leading * z * __asin_series(z));
}

//# __asin float double
T __asin(T x) {
    __pair a = __asin_folded(x);
    T y = fabs(x) > T_C(0.5) ? __right_angles_plus(1, -a.hi, -a.lo) : a.hi + a.lo;
    return AS_T(__magnitude(x) > __one_bits ? __nan_bits : __odd_result(x, y));
}

//# __acos float double
T __acos(T x) {
    __pair a = __asin_folded(x);
    bool folded = fabs(x) > T_C(0.5);
    T n = !folded ? T_C(1.0) : __sign_of(x) ? T_C(2.0) : T_C(0.0);
    UT sign = folded ? __sign_of(x) : __sign_of(x) ^ __sign_mask;
    T y = __right_angles_plus(n, __flip_sign(a.hi, sign), __flip_sign(a.lo, sign));
    return AS_T(__magnitude(x) > __one_bits ? __nan_bits : __magnitude(y));
}

//# __atan_series float
// atan(t) = t + t^3 P(t^2), for |t| <= 1, to 2^-25.
T __atan_series(T z) {
    return __polynomial(z, -0.33333153f, 0.19993773f, -0.1421106f, 0.10666018f, -0.07552235f,
        0.043212015f, -0.016367983f, 0.002920698f);
}

//# __atan_series double
// atan(t) = t + t^3 P(t^2), for |t| <= 1, to 2^-57.
T __atan_series(T z) {
    return __polynomial(z, -0.3333333333333307, 0.19999999999951465, -0.14285714282575213,
        0.11111111007027659, -0.09090907003004618, 0.07692279839363454, -0.06666404057782412,
        0.05880527814738187, -0.052535185516075875, 0.04722322212598657, -0.042191789544579236,
        0.03664191119931059, -0.02990385953888049, 0.02198485546959228, -0.013900562958882708,
        0.007196505882538546, -0.0028849202006629954, 0.0008313225925845782,
        -0.00015216105460631174, 1.322509726881769e-05);
}

//# __atan_from float double
// n pi/2 + atan(t), for |t| up to 1.
T __atan_from(T n, T t) {
    T z = t * t;
    return __right_angles_plus(n, t, t * z * __atan_series(z));
}

//# __atan float double
T __atan(T x) {
    T size = __limited(x, T_C(0x1p100));
    bool steep = size > 1;
    T y = __atan_from(steep ? T_C(1.0) : T_C(0.0), steep ? -1 / size : size);
    return __unless_nan(x, AS_T(__odd_result(x, y)));
}

//# __atan2 float double
T __atan2(T y, T x) {
    UT larger = max(__magnitude(x), __magnitude(y)), smaller = min(__magnitude(x), __magnitude(y));
    int a_exponent, b_exponent;
    T a = __unpack(smaller, &a_exponent), b = __unpack(larger, &b_exponent);
    T ratio = __scale(__quotient(a, b), a_exponent - b_exponent);
    ratio = smaller == 0 || larger == __infinity_bits ? T_C(0.0) : ratio;

    bool steep = __magnitude(y) > __magnitude(x), leftward = __sign_of(x) != 0;
    T n = steep ? T_C(1.0) : leftward ? T_C(2.0) : T_C(0.0);
    T angle = __atan_from(n, steep == leftward ? ratio : -ratio);
    if (smaller == larger && smaller != 0)
        angle = leftward ? T_C(2.356194490192345) : T_C(0.7853981633974483);
    return AS_T(larger > __infinity_bits ? __nan_bits : __magnitude(angle) | __sign_of(y));
}

//# __asinpi float double
// This and the next three do not start from the target's own functions, which may use up the
// whole allowance of error.
T __asinpi(T x) {
    return __in_half_turns(__asin(x));
}

//# __acospi float double
T __acospi(T x) {
    return __in_half_turns(__acos(x));
}

//# __atanpi float double
T __atanpi(T x) {
    return __in_half_turns(__atan(x));
}

//# __atan2pi float double
T __atan2pi(T y, T x) {
    return __in_half_turns(__atan2(y, x));
}

// The error function and its complement. Each comes from the other on one side of |x| = 3/4.

//# __erf_series float
// erf(x) = x + x P(x^2), for |x| <= 3/4, to 2^-29.
T __erf_series(T z) {
    return __polynomial(z, 0.12837917f, -0.3761262f, 0.11283377f, -0.026834628f, 0.005114352f,
        -0.0006749557f);
}

//# __erf_series double
// erf(x) = x + x P(x^2), for |x| <= 3/4, to 2^-60.
T __erf_series(T z) {
    return __polynomial(z, 0.1283791670955126, -0.37612638903183715, 0.11283791670952481,
        -0.02686617064440254, 0.005223977615122887, -0.0008548326169125248, 0.00012055288778460338,
        -1.492417666663535e-05, 1.6430388657776515e-06, -1.5937603806823702e-07,
        1.1463771888981944e-08);
}

//# __erfc_series float
// erfc(x) = e^(-x^2) P((x - 3) / (x + 3)) / x, for x from 3/4 to 10.25, to 2^-25.
T __erfc_series(T t) {
    return __polynomial(t, 0.53700346f, 0.09530636f, -0.14658345f, 0.139875f, -0.09546296f,
        0.046413206f, -0.014051653f, 0.0006400615f, 0.0012644195f);
}

//# __erfc_series double
// erfc(x) = e^(-x^2) P((x - 3) / (x + 3)) / x, for x from 3/4 to 27.5, to 2^-56.
T __erfc_series(T t) {
    return __polynomial(t, 0.5370034535441699, 0.09530622695922783, -0.14658304803289057,
        0.13988054760179852, -0.09546975030666634, 0.04635026333002486, -0.01401982562475743,
        0.0009108227147023383, 0.0012428761313487548, -0.00041254407109276756,
        -8.460788930848128e-05, 6.898176265285291e-05, 6.461641448547573e-06,
        -1.1117382489771915e-05, -9.822080402520618e-07, 1.899024616293537e-06,
        2.6936054212793234e-07, -3.4019766827594687e-07, -5.44785563785853e-08,
        5.439157570823505e-08, -2.708662075759973e-09);
}

//# __erf_near_zero float double
T __erf_near_zero(T size) {
    return __opaque(mad(size, __erf_series(size * size), size));
}

//# __erfc_tail float double
// erfc|x|, from 3/4 on.
T __erfc_tail(T x) {
    // At this limit the result has rounded to zero.
    T size = __limited(x, __per_type(10.25f, 27.5));
    __pair square = __exact_product(size, size);
    int n;
    T p = __exp_split(__pair_of(-square.hi, -square.lo), &n);
    T factor = __erfc_series((size - 3) / (size + 3)) / size;
    return __scale(mad(p, factor, factor), n);
}

//# __erf float double
T __erf(T x) {
    T y = fabs(x) < T_C(0.75) ? __erf_near_zero(fabs(x)) : 1 - __erfc_tail(x);
    return __unless_nan(x, copysign(y, x));
}

//# __erfc float double
T __erfc(T x) {
    T y;
    if (fabs(x) < T_C(0.75)) {
        y = 1 - copysign(__erf_near_zero(fabs(x)), x);
    } else {
        T tail = __erfc_tail(x);
        y = __sign_of(x) ? 2 - tail : tail;
    }
    return __unless_nan(x, y);
}

// Logarithms: x is (1 + f) 2^n, with 1 + f between sqrt(1/2) and sqrt(2).

//# __log_split float double
// f and n of an ordinary magnitude.
T __log_split(UT magnitude, T *n) {
    int e;
    T m = __unpack(magnitude, &e);
    bool halve = m > T_C(1.4142135623730951);
    *n = (T)(halve ? e + 1 : e);
    return __opaque((halve ? T_C(0.5) * m : m) - 1);
}

//# __log_excess float
// log(1 + f) - f, with no division.
T __log_excess(T f) {
    // log(1 + f) = f + f^2 P(f), for f from -0.293 to 0.415, to 2^-27.
    T p = __polynomial(f, -0.4999999f, 0.33333328f, -0.2500133f, 0.20001674f, -0.16613537f,
        0.1418934f, -0.1321983f, 0.12852883f, -0.07608497f);
    return __opaque(f * f * p);
}

//# __log_excess double
// log(1 + f) - f. With s = f / (2 + f), log(1 + f) is 2 atanh(s), and 2 s is f - s f.
T __log_excess(T f) {
    T s = f / (2 + f), z = s * s;
    T half_square = __opaque(0.5 * f * f);
    T series = z * mad(z, __atanh_series(z), 2.0 / 3.0);
    return __opaque(__opaque(s * (half_square + series)) - half_square);
}

//# __atanh_series float
// 2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2), for s^2 <= 0.0295, to 2^-36.
T __atanh_series(T z) {
    return __polynomial(z, 0.40000153f, 0.2854703f, 0.23421124f);
}

//# __atanh_series double
// 2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2), for s^2 <= 0.0295, to 2^-66.
T __atanh_series(T z) {
    return __polynomial(z, 0.4000000000000229, 0.2857142857008273, 0.22222222523066038,
        0.181817840810766, 0.15386770979038605, 0.1325648973336948, 0.13199461616034924);
}

//# __log_joined float double
// n log(2) + f + excess.
T __log_joined(T n, T f, T excess) {
    return mad(n, __ln2_high, __opaque(f + __opaque(mad(n, __ln2_low, excess))));
}

//# __log_result float double
// y if x is ordinary, and otherwise the logarithm of x in any base.
T __log_result(T x, T y) {
    UT special = __magnitude(x) == 0 ? __sign_mask | __infinity_bits
        : __sign_of(x) ? __nan_bits : AS_UT(x);
    return AS_T(__is_ordinary(AS_UT(x)) ? AS_UT(y) : special);
}

//# __log float double
T __log(T x) {
    T n;
    T f = __log_split(AS_UT(x), &n);
    return __log_result(x, __log_joined(n, f, __log_excess(f)));
}

//# __log_in_base float double
// Takes the logarithms of 2 and of e in that base. Their high parts have at most half of the
// digits, so the leading products are exact and powers of the base give whole numbers.
T __log_in_base(T x, __pair of_two, __pair of_e) {
    T n;
    T f = __log_split(AS_UT(x), &n);
    T f_high = __upper_half(f);
    T rest = __opaque(f - f_high) + __log_excess(f);
    T small = mad(rest, of_e.hi + of_e.lo, mad(f_high, of_e.lo, n * of_two.lo));
    __pair large = __ordered_sum(n * of_two.hi, f_high * of_e.hi);
    return __log_result(x, large.hi + __opaque(large.lo + small));
}

//# __log2 float double
T __log2(T x) {
    __pair of_e = __pair_of(
        __per_type(0x1.716p0f, 0x1.7154768p0),
        __per_type(-0x1.7135a8p-13f, -0x1.6a3e80f444178p-27));
    return __log_in_base(x, __pair_of(1, 0), of_e);
}

//# __log10 float double
T __log10(T x) {
    __pair of_two = __pair_of(
        __per_type(0x1.344p-2f, 0x1.344135p-2),
        __per_type(0x1.3509f8p-18f, 0x1.3ef3fde623e25p-31));
    __pair of_e = __pair_of(
        __per_type(0x1.bccp-2f, 0x1.bcb7b18p-2),
        __per_type(-0x1.09d5b2p-15f, -0x1.6c8d78e6acaa4p-29));
    return __log_in_base(x, of_two, of_e);
}

//# __log1p float double
T __log1p(T x) {
    __pair sum = __exact_sum(1, x);
    T n;
    T f = __log_split(AS_UT(sum.hi), &n);
    // What rounding took from 1 + x, to the first order. It matters only while the sum is small.
    T lost = sum.lo / __limited(sum.hi, T_C(0x1p100));
    f = n == 0 ? x : f;
    T y = __log_joined(n, f, __log_excess(f) + (n == 0 ? T_C(0.0) : lost));

    UT minus_one = __sign_mask | __one_bits;
    UT bits = __magnitude(x) < __power_bits(-T_BITS) || __magnitude(x) >= __infinity_bits
        ? AS_UT(x) : AS_UT(y);
    bits = AS_UT(x) == minus_one ? __sign_mask | __infinity_bits : bits;
    return AS_T(AS_UT(x) > minus_one ? __nan_bits : bits);
}

//# __log_pair float double
// The logarithm of an ordinary magnitude with ten more bits than the type has, as 2 atanh(s).
__pair __log_pair(UT magnitude) {
    T n;
    T f = __log_split(magnitude, &n);
    __pair s = __pair_quotient(f, __ordered_sum(2, f));
    __pair z = __pair_product(s, s);
    __pair series = __ordered_sum(
        __per_type(0x1.555556p-1f, 0x1.5555555555555p-1),
        mad(z.hi, __atanh_series(z.hi), __per_type(-0x1.555556p-26f, 0x1.5555555555555p-55)));
    __pair cubic = __pair_product(__pair_product(s, z), series);
    __pair of_fraction = __pair_sum(__pair_of(2 * s.hi, 2 * s.lo), cubic);
    return __pair_sum(__pair_of(n * __ln2_high, n * __ln2_low), of_fraction);
}

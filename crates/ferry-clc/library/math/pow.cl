// Powers, as e^(y log x) with the exponent in extra precision.

//# __power float double
// |x|^y, with the sign of x if `odd`, for a y that is not zero and whose product with a logarithm
// is finite. A NaN is the caller's to deal with.
UT __power(T x, __pair y, bool odd) {
    UT magnitude = __magnitude(x);
    __pair exponent = __pair_product(__log_pair(magnitude), y);
    T low = fabs(exponent.hi) < __exp_limit ? exponent.lo : T_C(0.0);
    T power = __exp_pair(__pair_of(__clamped(exponent.hi, __exp_limit), low));
    UT special = (magnitude == 0) == (__sign_of(y.hi) != 0) ? __infinity_bits : (UT)0;
    return (__is_ordinary(magnitude) ? AS_UT(power) : special) | (odd ? __sign_of(x) : (UT)0);
}

//# __bounded_exponent float double
// Every base but 1 is out of range by this power, which is even, as all beyond it are.
#define __bounded_exponent(y) __clamped(y, AS_T(__power_bits(T_FRACTION_BITS + 12)))

//# __pow float double
T __pow(T x, T y) {
    T bounded = __bounded_exponent(y);
    bool whole = __magnitude(y) >= __one_bits && trunc(bounded) == bounded;
    bool odd = whole && trunc(T_C(0.5) * bounded) != T_C(0.5) * bounded;
    UT bits = __power(x, __pair_of(bounded, 0), odd);
    bool negative = __is_ordinary(AS_UT(x) ^ __sign_mask);
    bits = __is_nan(x) || __is_nan(y) || (negative && !whole) ? __nan_bits : bits;
    return AS_T(__magnitude(y) == 0 || AS_UT(x) == __one_bits ? __one_bits : bits);
}

//# __powr float double
T __powr(T x, T y) {
    bool zeroth = __magnitude(y) == 0;
    UT bits = zeroth ? __one_bits : __power(x, __pair_of(__bounded_exponent(y), 0), false);
    bool indeterminate = (zeroth && !__is_ordinary(AS_UT(x)))
        || (AS_UT(x) == __one_bits && __magnitude(y) == __infinity_bits);
    bool invalid = __is_nan(x) || __is_nan(y) || AS_UT(x) > __sign_mask || indeterminate;
    return AS_T(invalid ? __nan_bits : bits);
}

//# __pair_from_int float double
// A float has too few digits for an int.
#define __pair_from_int(n) __per_type( \
    __ordered_sum((T)((n) & ~255), (T)((n) & 255)), __pair_of(n, 0))

//# __pown float double
T __pown(T x, int n) {
    UT bits = __power(x, __pair_from_int(n), n & 1);
    return AS_T(n == 0 ? __one_bits : __is_nan(x) ? __nan_bits : bits);
}

//# __rootn float double
T __rootn(T x, int n) {
    bool odd = n & 1;
    UT bits = __power(x, __pair_quotient(1, __pair_from_int(n)), odd);
    bool invalid = n == 0 || __is_nan(x) || (AS_UT(x) > __sign_mask && !odd);
    return AS_T(invalid ? __nan_bits : bits);
}

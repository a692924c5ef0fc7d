// Functions of a number's sign, exponent, whole part and fraction. All are exact.

//# __frexp float double
T __frexp(T x, int *exponent) {
    int e;
    T m = __unpack(__magnitude(x), &e);
    bool ordinary = __is_ordinary(__magnitude(x));
    *exponent = ordinary ? e + 1 : 0;
    return AS_T(ordinary ? (AS_UT(m) - __hidden_bit) | __sign_of(x) : AS_UT(x));
}

//# __ldexp float double
T __ldexp(T x, int n) {
    int e;
    T m = __unpack(__magnitude(x), &e);
    T scaled = __scale(m, e + min(max(n, -4 * T_BIAS), 4 * T_BIAS));
    return AS_T(__is_ordinary(__magnitude(x)) ? AS_UT(scaled) | __sign_of(x) : AS_UT(x));
}

//# __ilogb float double
int __ilogb(T x) {
    UT magnitude = __magnitude(x);
    int e;
    __unpack(magnitude, &e);
    int special = magnitude == 0 ? FP_ILOGB0 : __is_nan(x) ? FP_ILOGBNAN : INT_MAX;
    return __is_ordinary(magnitude) ? e : special;
}

//# __logb float double
T __logb(T x) {
    UT magnitude = __magnitude(x);
    int e;
    __unpack(magnitude, &e);
    UT special = magnitude == 0 ? __sign_mask | __infinity_bits : magnitude;
    return AS_T(__is_ordinary(magnitude) ? AS_UT((T)e) : special);
}

//# __is_whole_by_size float double
// Whether x is too large to have a fraction, or is not finite.
#define __is_whole_by_size(x) (__magnitude(x) >= __power_bits(T_FRACTION_BITS))

//# __round float double
T __round(T x) {
    T size = fabs(x);
    T whole = trunc(size);
    T rounded = size - whole >= T_C(0.5) ? whole + 1 : whole;
    return AS_T(__is_whole_by_size(x) ? AS_UT(x) : AS_UT(rounded) | __sign_of(x));
}

//# __modf float double
T __modf(T x, T *whole) {
    T truncated = trunc(x);
    bool large = __is_whole_by_size(x);
    *whole = AS_T(large ? AS_UT(x) : __magnitude(truncated) | __sign_of(x));
    UT fraction = large ? (UT)0 : __magnitude(x - truncated);
    return AS_T(__is_nan(x) || __magnitude(x) < __one_bits ? AS_UT(x) : fraction | __sign_of(x));
}

//# __fract float double
T __fract(T x, T *whole) {
    UT magnitude = __magnitude(x);
    T below = floor(x);
    bool ordinary = __is_ordinary(magnitude);
    *whole = AS_T(ordinary ? AS_UT(below) : AS_UT(x));
    UT special = magnitude == __infinity_bits ? __sign_of(x) : AS_UT(x);
    return AS_T(ordinary ? min(__magnitude(x - below), __one_bits - 1) : special);
}

//# __rank float double
// An integer that orders as x does, and is the same for both zeros.
#define __rank(x) (__sign_of(x) ? -(IT)__magnitude(x) : AS_IT(x))

//# __nextafter float double
T __nextafter(T x, T y) {
    IT from = __rank(x), to = __rank(y);
    UT next = (from < to) == (from > 0) ? AS_UT(x) + 1 : AS_UT(x) - 1;
    next = from == to ? AS_UT(y) : from == 0 ? __sign_of(y) | 1 : next;
    return AS_T(__is_nan(x) || __is_nan(y) ? __nan_bits : next);
}

//# __fdim float double
T __fdim(T x, T y) {
    bool finite = max(__magnitude(x), __magnitude(y)) < __infinity_bits;
    UT difference = __rank(x) <= __rank(y) ? (UT)0 : finite ? AS_UT(x - y) : __infinity_bits;
    return AS_T(__is_nan(x) || __is_nan(y) ? __nan_bits : difference);
}

//# __maxmag float double
T __maxmag(T x, T y) {
    bool first = __magnitude(x) == __magnitude(y) ? !__sign_of(x) : __magnitude(x) > __magnitude(y);
    return AS_T(__is_nan(y) || (first && !__is_nan(x)) ? AS_UT(x) : AS_UT(y));
}

//# __minmag float double
T __minmag(T x, T y) {
    bool first = __magnitude(x) == __magnitude(y) ? !__sign_of(y) : __magnitude(x) < __magnitude(y);
    return AS_T(first ? AS_UT(x) : AS_UT(y));
}

// Remainders, by long division of the significands. All are exact.

//# __long_division float double
// x - n y, where n is x / y rounded to the nearest integer or towards zero. `quotient` gets the
// low bits of |n|.
T __long_division(T x, T y, bool nearest, uint *quotient) {
    int x_exponent, y_exponent;
    UT rest = __significand(__unpack(__magnitude(x), &x_exponent));
    UT divisor = __significand(__unpack(__magnitude(y), &y_exponent));
    bool invalid = __magnitude(x) >= __infinity_bits || __magnitude(y) == 0 || __is_nan(y);
    UT bits = invalid ? __nan_bits : AS_UT(x);
    uint n = 0;
    if (__is_ordinary(__magnitude(x)) && __is_ordinary(__magnitude(y))
        && x_exponent >= y_exponent - 1) {
        if (x_exponent < y_exponent) {
            divisor <<= 1;
            y_exponent--;
        }
        int left = x_exponent - y_exponent;
        do {
            int step = min(left, T_BITS - 1 - T_FRACTION_BITS);
            rest <<= step;
            UT digit = rest / divisor;
            rest -= digit * divisor;
            n = (n << step) + (uint)digit;
            left -= step;
        } while (left > 0);

        bits = __sign_of(x);
        if (nearest && 2 * rest + (n & 1) > divisor) {
            rest = divisor - rest;
            n++;
            bits ^= __sign_mask;
        }
        if (rest != 0)
            bits |= AS_UT(__scale((T)(IT)rest, y_exponent - T_FRACTION_BITS));
    }
    *quotient = n;
    return AS_T(bits);
}

//# __fmod float double
T __fmod(T x, T y) {
    uint quotient;
    return __long_division(x, y, false, &quotient);
}

//# __remainder float double
T __remainder(T x, T y) {
    uint quotient;
    return __long_division(x, y, true, &quotient);
}

//# __remquo float double
T __remquo(T x, T y, int *quotient) {
    uint n;
    T rest = __long_division(x, y, true, &n);
    int seven_bits = (int)(n & 127);
    *quotient = __sign_of(x) == __sign_of(y) ? seven_bits : -seven_bits;
    return rest;
}

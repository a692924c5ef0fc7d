// The fused multiply-add, in integers of two words.

//# __shift_sticky float double
// Shifts two words right, and sets the lowest bit if a one was lost, which is all that rounding
// needs to know.
void __shift_sticky(UT *upper, UT *lower, int distance) {
    UT high = *upper, low = *lower;
    if (distance >= T_BITS) {
        low = high | (UT)(low != 0);
        high = 0;
        distance = min(distance - T_BITS, T_BITS - 1);
    }
    int back = T_BITS - 1 - distance;
    *upper = high >> distance;
    *lower = high << 1 << back | low >> distance | (UT)(low << 1 << back != 0);
}

//# __fma_special float double
// For a factor that is zero, or any operand that is not finite.
UT __fma_special(T a, T b, T c) {
    UT larger = max(__magnitude(a), __magnitude(b)), smaller = min(__magnitude(a), __magnitude(b));
    UT sign = __sign_of(a) ^ __sign_of(b);
    if (larger < __infinity_bits)
        return __magnitude(c) == 0 ? sign & AS_UT(c) : AS_UT(c);
    bool cancels = AS_UT(c) == (__infinity_bits | (sign ^ __sign_mask));
    bool invalid = larger > __infinity_bits || smaller == 0 || __is_nan(c) || cancels;
    return invalid ? __nan_bits : __infinity_bits | sign;
}

//# __fma float double
T __fma(T a, T b, T c) {
    if (!__is_ordinary(__magnitude(a)) || !__is_ordinary(__magnitude(b))
        || __magnitude(c) >= __infinity_bits)
        return AS_T(__fma_special(a, b, c));

    // Both terms get their units four bits from the top, which leaves room for a carry and a sign.
    int spare = T_BITS - 2 - T_FRACTION_BITS;
    int a_exponent, b_exponent, c_exponent;
    UT a_digits = __significand(__unpack(__magnitude(a), &a_exponent)) << spare;
    UT b_digits = __significand(__unpack(__magnitude(b), &b_exponent)) << spare;
    UT c_digits = __significand(__unpack(__magnitude(c), &c_exponent)) << (spare - 2);
    UT product_high = mul_hi(a_digits, b_digits), product_low = a_digits * b_digits;
    int product_exponent = a_exponent + b_exponent;
    UT product_sign = __sign_of(a) ^ __sign_of(b);
    if (__magnitude(c) == 0) {
        c_digits = 0;
        c_exponent = product_exponent;
    }

    bool product_leads = product_exponent >= c_exponent;
    int exponent = max(product_exponent, c_exponent);
    UT sign = product_leads ? product_sign : __sign_of(c);
    UT high = product_leads ? product_high : c_digits, low = product_leads ? product_low : (UT)0;
    UT other_high = product_leads ? c_digits : product_high;
    UT other_low = product_leads ? (UT)0 : product_low;
    __shift_sticky(&other_high, &other_low, exponent - min(product_exponent, c_exponent));

    if (product_sign != __sign_of(c)) {
        other_high = ~other_high + (UT)(other_low == 0);
        other_low = -other_low;
    }
    low += other_low;
    high += other_high + (UT)(low < other_low);
    if (high & __sign_mask) {
        high = ~high + (UT)(low == 0);
        low = -low;
        sign ^= __sign_mask;
    }

    if (high == 0) {
        high = low >> 1;
        low <<= T_BITS - 1;
        exponent -= T_BITS - 1;
    }
    int shift = (int)clz(high) - 1;
    UT digits = high << shift | low >> 1 >> (T_BITS - 1 - shift) | (UT)(low << shift != 0);
    return AS_T(high == 0 ? (UT)0 : __pack(digits, exponent + 2 - shift) | sign);
}

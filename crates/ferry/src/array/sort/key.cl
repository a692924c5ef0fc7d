// The order of keys. A key is handled as its bits, a `key_t`, so no device can flush or change one.
// Its code is an unsigned number that compares as the key should: the bits, with those of `flip`
// inverted, which takes care of the sign bit and of the direction. A negative float's other bits
// are inverted too, since they rise as it falls.

#define KEY_BITS (8 * (uint)sizeof(key_t))
#define SIGN ((key_t)1 << (KEY_BITS - 1))
#define LAST_CODE ((key_t)~(key_t)0)

#ifdef INFINITY_BITS

bool is_nan(key_t key) { return (key & ~SIGN) > INFINITY_BITS; }

// Whether other bits have the same code: -0.0 shares that of 0.0, and all NaNs share the last.
bool has_twins(key_t key) { return key == SIGN || is_nan(key); }

// For a key without twins.
key_t plain_code(key_t key, key_t flip) { return key ^ flip ^ (-(key >> (KEY_BITS - 1)) & ~SIGN); }

key_t code_of(key_t key, key_t flip) {
    return is_nan(key) ? LAST_CODE : plain_code(key == SIGN ? 0 : key, flip);
}

key_t last_key(key_t flip) { return LAST_CODE; }

#else

bool has_twins(key_t key) { return false; }
key_t plain_code(key_t key, key_t flip) { return key ^ flip; }
key_t code_of(key_t key, key_t flip) { return key ^ flip; }
key_t last_key(key_t flip) { return ~flip; }

#endif

// The preprocessor, as a running kernel sees it.

#define TWO 2
#define SUM TWO + TWO
#define SQUARE(x) ((x) * (x))
#define APPLY(f, x) f(x)
#define JOIN(a, b) a##b
#define JOIN_EXPANDED(a, b) JOIN(a, b)
#define TEXT(x) #x
#define TEXT_EXPANDED(x) TEXT(x)
#define FIRST(x, ...) x
#define THIRD(a, b, c, ...) c
#define COUNT(...) THIRD(__VA_ARGS__, 2, 1, 0)
#define NOTHING
#define SWAP(type, a, b) \
    do {                 \
        type held = a;   \
        a = b;           \
        b = held;        \
    } while (0)

//> run
//> itself = 10
//> out -> 6 9 16 12 2 4 2 7 2 1 11 5 3
kernel void macros_expand(int itself, global int *out) {
    JOIN_EXPANDED(int, TWO) pair = (int2)(1, 2);
    int SQUARE = 5, low = 3, high = 4;
#define itself (itself + 1)
    SWAP(int, low, high);
    out[0] = SUM * TWO; out[1] = SQUARE(1 + TWO); out[2] = APPLY(SQUARE, SQUARE(TWO));
    out[3] = JOIN(1, 2); out[4] = pair.y;
    out[5] = sizeof TEXT(TWO); out[6] = sizeof TEXT_EXPANDED(TWO);
    out[7] = FIRST((low, 7), 8, 9); out[8] = COUNT(a, b); out[9] = COUNT(a) NOTHING;
    out[10] = itself; out[11] = SQUARE; out[12] = high;
#undef itself
}

//> run
//> out -> 1..8
kernel void conditions_choose(global int *out) {
#if defined(TWO) && TWO * 2 == 4 && !defined MISSING
    out[0] = 1;
#else
#error not this
#endif
#if MISSING
    not even C
#elif (1 << 40) > 0 && -1 > 0u && 'a' == 97
    out[1] = 2;
#endif
#ifdef MISSING
#if 1 / 0
#endif
#else
    out[2] = 3;
#endif
#undef TWO
#ifndef TWO
#define TWO 4
#endif
    out[3] = TWO;
#if __OPENCL_C_VERSION__ >= CL_VERSION_1_2 && __ENDIAN_LITTLE__
    out[4] = 5;
#endif
    out/* a comment is a space */[5] = 6; // and this goes on \
    out[5] = 0;
    ou\
t[6] = 7;
}

//> run
//> out -> 500 501 5
kernel void lines_and_strings(global int *out) {
#line 500
    out[0] = __LINE__;
    out[1] = __LINE__;
    out[2] = sizeof("//" "/*");
}

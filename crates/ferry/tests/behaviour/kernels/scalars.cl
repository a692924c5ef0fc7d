// Arithmetic and conversions on scalars of up to 32 bits. Operands come from buffers, so that the
// device does the work, except where a kernel says that it is about folding.

//> run 3
//> a = 17 -17 17
//> b = 5 5 -5
//> out -> 22 12 85 3 2 1 21 20 -17 -18
//>     -12 -22 -85 -3 -2 5 -17 -22 17 16
//>     12 22 -85 -3 2 17 -5 -22 -17 -18
kernel void int_operators(global const int *a, global const int *b, global int *out) {
    size_t i = get_global_id(0);
    int x = a[i], y = b[i];
    out += 10 * i;
    out[0] = x + y; out[1] = x - y; out[2] = x * y; out[3] = x / y; out[4] = x % y;
    out[5] = x & y; out[6] = x | y; out[7] = x ^ y; out[8] = -x; out[9] = ~x;
}

//> run
//> in = 0xFFFFFFFF 2 0x80000000
//> out -> 1 3 0xFFFFFFFE 0x7FFFFFFF 1 0x20000000 0x80000000 0 429496729 5
kernel void unsigned_arithmetic_wraps(global const uint *in, global uint *out) {
    uint most = in[0], two = in[1], top = in[2];
    out[0] = most + two; out[1] = two - most; out[2] = most * two; out[3] = most / two;
    out[4] = most % two; out[5] = top >> two; out[6] = -top; out[7] = top << 1;
    out[8] = most / 10; out[9] = most % 10;
}

// The divisor is 1 in place of 0, and in INT_MIN / -1.
//> run 4
//> a = 7 -7 -2147483648 -2147483648
//> b = 0 0 -1 0
//> out -> 7 0 7 0   -7 0 -7 0   -2147483648 0 0 -2147483648   -2147483648 0 -2147483648 0
kernel void division_never_traps(global const int *a, global const int *b, global int4 *out) {
    size_t i = get_global_id(0);
    uint ua = a[i], ub = b[i];
    out[i] = (int4)(a[i] / b[i], a[i] % b[i], (int)(ua / ub), (int)(ua % ub));
}

//> run 4
//> in = 7 -7 -2147483648 2147483647
//> out -> 3 1 1 0   -3 -1 -1 0   -1073741824 0 -306783378 -2   1073741823 1 306783378 1
kernel void division_by_constants(global const int *in, global int4 *out) {
    int x = in[get_global_id(0)];
    out[get_global_id(0)] = (int4)(x / 2, x % 2, x / 7, x % 7);
}

//> run 5
//> counts = 0 31 32 33 -1
//> x = -8
//> out -> 0xFFFFFFF8 0xFFFFFFF8 0xFFFFFFF8 1   0 -1 1 0x80000000
//>     0xFFFFFFF8 0xFFFFFFF8 0xFFFFFFF8 1   0xFFFFFFF0 -4 0x7FFFFFFC 2   0 -1 1 0x80000000
kernel void shift_counts_wrap(global const int *counts, int x, global uint4 *out) {
    int n = counts[get_global_id(0)];
    out[get_global_id(0)] = (uint4)((uint)x << n, (uint)(x >> n), (uint)x >> n, 1u << n);
}

//> run
//> c = 100 -128
//> u = 200 255
//> s = -32768
//> w = 65535
//> out -> 200 -56 400 144 128 -201 102400 65536 32768 -1 4 1 0
kernel void narrow_integers_are_promoted(global const char *c, global const uchar *u,
                                         global const short *s, global const ushort *w,
                                         global int *out) {
    out[0] = c[0] + c[0]; out[1] = (char)(c[0] + c[0]);
    out[2] = u[0] + u[0]; out[3] = (uchar)(u[0] + u[0]);
    out[4] = -c[1]; out[5] = ~u[0]; out[6] = u[0] << 9;
    out[7] = w[0] + 1; out[8] = s[0] / -1; out[9] = (short)w[0];
    out[10] = sizeof(c[0] + c[0]); out[11] = c[1] < u[1]; out[12] = (char)u[1] == u[1];
}

//> run
//> c = 127 -128 100 -100 -> -128 127 44 -25
//> u = 255 0 200 7 -> 0 255 144 17
//> s = 32767 -3 -> -32768 -1
//> w = 0 65535 -> 65535 1
kernel void narrow_updates_wrap(global char *c, global uchar *u, global short *s, global ushort *w) {
    c[0]++; --c[1]; c[2] *= 3; c[3] >>= 2;
    ++u[0]; u[1]--; u[2] <<= 1; u[3] *= 2.5f;
    s[0] += 1; s[1] /= 2;
    w[0] -= 1; w[1] *= 65535u;
}

//> run
//> a = -1
//> b = 1
//> out -> 1 0 1 0 1 1 0 2147483647 -1 1
kernel void mixed_signedness(int a, uint b, global int *out) {
    out[0] = a < (int)b; out[1] = a < b; out[2] = a > b; out[3] = a >= 0;
    out[4] = a == 0xFFFFFFFF; out[5] = (short)a < (ushort)b; out[6] = a + b;
    out[7] = a / (b + b); out[8] = a >> b; out[9] = (b ? a : b) > 0;
}

//> run
//> x = 10
//> out -> 15 12 48 9 1 32 8 12 4 7 7 9 9 7 3 3
kernel void assignments_give_values(int x, global int *out) {
    out[0] = x += 5; out[1] = x -= 3; out[2] = x *= 4; out[3] = x /= 5; out[4] = x %= 4;
    out[5] = x <<= 5; out[6] = x >>= 2; out[7] = x |= 4; out[8] = x &= 6; out[9] = x ^= 3;
    out[10] = x++; out[11] = ++x; out[12] = x--; out[13] = --x;
    out[14] = out[15] = (x = 2, x + 1);
}

//> run
//> n = 2
//> out -> 14 16 1 3 -4 1 20 1 4
kernel void precedence(int n, global int *out) {
    out[0] = n + 3 * 4; out[1] = n << 1 + 2; out[2] = n & 3 == 2 | 1; out[3] = 1 | n ^ 4 & 1;
    out[4] = n - 3 - 3; out[5] = 12 / n / 6; out[6] = n == 1 ? 10 : n == 2 ? 20 : 30;
    out[7] = n || 0 && 0; out[8] = - -n + +n;
}

//> run
//> yes = 5
//> no = 0
//> out -> 0 0 1 0 1 1 1 2 3 3 0 1
kernel void short_circuits(int yes, int no, global int *out) {
    int effects = 0;
    out[0] = no && ++effects; out[1] = effects;
    out[2] = yes || ++effects; out[3] = effects;
    out[4] = yes && ++effects; out[5] = effects;
    out[6] = no || ++effects; out[7] = effects;
    out[8] = yes ? ++effects : (effects += 10); out[9] = effects;
    out[10] = !yes; out[11] = !!yes;
}

//> run
//> i = 256
//> f = 0.25 -0.0
//> out -> 1 1 0 2 1 1 0 1
kernel void bools_are_zero_or_one(int i, global const float *f, global int *out) {
    bool a = i, b = f[0], c = f[1];
    bool flags[3] = {false, true, false};
    flags[i & 2] = i;
    out[0] = a; out[1] = b; out[2] = c; out[3] = a + b;
    a += 4;
    out[4] = a; out[5] = flags[0]; out[6] = flags[2]; out[7] = (bool)out;
}

//> run
//> in = 1.5 0.25 0.0 16777216 -2
//> out -> 1.75 1.25 0.375 6 -1.5 -0.0 16777216 -0.75 2.5 0.5 3
kernel void float_operators(global const float *in, global float *out) {
    float a = in[0], b = in[1];
    out[0] = a + b; out[1] = a - b; out[2] = a * b; out[3] = a / b; out[4] = -a;
    out[5] = -in[2]; out[6] = in[3] + 1.0f; out[7] = a / in[4];
    out[8] = ++a; a -= 2; out[9] = a; out[10] = 7 / 2 * 1.0f;
}

//> run 4
//> a = 1 2 nan -0.0
//> b = 2 2 2 0.0
//> out -> 1 1 0 0 0 1 0 0   0 1 0 1 1 0 1 0   0 0 0 0 0 1 1 0   0 1 0 1 1 0 1 1
kernel void float_comparisons(global const float *a, global const float *b, global int8 *out) {
    float x = a[get_global_id(0)], y = b[get_global_id(0)];
    out[get_global_id(0)] = (int8)(x < y, x <= y, x > y, x >= y, x == y, x != y, !(x < y), !x);
}

//> run
//> one = 1
//> out -> inf -inf nan inf nan 3.4028235e38 1.1754944e-38 1.1920929e-7 inf
kernel void infinity_and_nan(float one, global float *out) {
    out[0] = INFINITY; out[1] = -INFINITY; out[2] = NAN; out[3] = one * INFINITY;
    out[4] = one + NAN; out[5] = MAXFLOAT; out[6] = FLT_MIN; out[7] = FLT_EPSILON;
    out[8] = HUGE_VALF;
}

// They truncate and saturate, and NaN gives 0.
//> run 8
//> in = 2.9 -2.9 300.5 -40000 3e9 1e20 -inf nan
//> i -> 2 -2 300 -40000 2147483647 2147483647 -2147483648 0
//> u -> 2 0 300 0 3000000000 4294967295 0 0
//> s -> 2 -2 300 -32768 32767 32767 -32768 0
//> b -> 2 0 255 0 255 255 0 0
kernel void floats_to_integers(global const float *in, global int *i, global uint *u,
                               global short *s, global uchar *b) {
    size_t n = get_global_id(0);
    i[n] = (int)in[n]; u[n] = (uint)in[n]; s[n] = (short)in[n]; b[n] = (uchar)in[n];
}

//> run 4
//> in = -1 16777217 16777219 -2147483648
//> out -> -1 4294967296 -1 65535   16777216 16777216 1 1   16777220 16777220 3 3
//>     -2147483648 2147483648 0 0
kernel void integers_to_floats(global const int *in, global float4 *out) {
    int x = in[get_global_id(0)];
    out[get_global_id(0)] = (float4)((float)x, (float)(uint)x, (float)(char)x, (float)(ushort)x);
}

//> run
//> x = 0x1234F680
//> out -> -128 128 -2432 63104 65408 0xFFFFFF80
kernel void integer_casts(int x, global int *out) {
    out[0] = (char)x; out[1] = (uchar)x; out[2] = (short)x; out[3] = (ushort)x;
    out[4] = (ushort)(char)x; out[5] = (uint)(char)x;
}

// What the compiler folds must be what a device computes.
//> run
//> out -> -3 -2 2 -4 0 44 2 2147483647 0 1 15 1
kernel void folded_expressions(global int *out) {
    out[0] = -17 / 5; out[1] = -17 % 5; out[2] = 1 << 33; out[3] = -8 >> 1; out[4] = -1 < 1u;
    out[5] = (char)300; out[6] = (int)2.9f; out[7] = (int)1e20f; out[8] = (int)NAN;
    out[9] = 16777216.0f + 1.0f == 16777216.0f; out[10] = 0xFFFFFFFF >> 28; out[11] = (bool)0.5f;
}

//> run
//> x = 3
//> i -> 255 8 0 97 10 -1 65 92 39 1 2 4 4
//> f -> 0.5 100 0.015625 12 1.5 5 0.1
kernel void literals(float x, global int *i, global float *f) {
    i[0] = 0xfF; i[1] = 010; i[2] = 0u; i[3] = 'a'; i[4] = '\n'; i[5] = '\xff'; i[6] = '\101';
    i[7] = '\\'; i[8] = '\'';
    i[9] = sizeof(char); i[10] = sizeof(ushort); i[11] = sizeof 'a'; i[12] = sizeof(1.0f);
    f[0] = .5f; f[1] = 1e2F; f[2] = 0x1p-6f; f[3] = 0x1.8p3f; f[4] = x * 0.5; f[5] = 5.; f[6] = 0.1;
}

//> run
//> a = -5
//> b = 250
//> c = -30000
//> d = 60000
//> e = -7
//> f = 4000000000
//> g = 2.5
//> out -> -5 250 -30000 60000 -7 4000000000 5
kernel void scalar_parameters(char a, uchar b, short c, ushort d, int e, uint f, float g,
                              global int *out) {
    out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f; out[6] = g * 2;
}

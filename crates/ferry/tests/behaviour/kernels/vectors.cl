// Vector types, their literals, swizzles and operators.

//> run
//> x = 5
//> out -> 5*4   1 2 5 4   5 6 7 8   0 5 6 9   3*4   1 2 5 5   7*4
kernel void vector_literals(int x, global int4 *out) {
    int2 pair = (int2)(x, x + 1);
    int4 widened = 7;
    out[0] = (int4)(x);
    out[1] = (int4)(1, 2, x, 4);
    out[2] = (int4)(pair, pair + 2);
    out[3] = (int4)(0, pair, 9);
    out[4] = (int4)3;
    out[5] = (int4)((int3)(1, 2, x), x);
    out[6] = widened;
}

//> run
//> v = 10..26
//> out -> 13 12 11 10   10 10 11 11   20 21 24 25   14 15 16 17   10 14 18 22   19 21 23 25
//>     11 12 13 10   25 10 13 12
kernel void swizzles_read(int16 v, global int4 *out) {
    int4 low = v.lo.lo;
    out[0] = low.wzyx; out[1] = low.xxyy; out[2] = v.sAbeF; out[3] = v.lo.hi;
    out[4] = v.even.even; out[5] = v.hi.odd; out[6] = low.wzyx.zyxw;
    out[7] = (int4)(v.sf, v.S0, (low + 1).zy);
}

//> run
//> out = 0..20 -> 0 -1 2 3   9 5 6 8   8 109 10 111   15 14 13 12   17 17 18 50
kernel void swizzles_write(global int4 *out) {
    out[0].y = -1;
    out[1].wx = (int2)(8, 9);
    out[2].odd += 100;
    int4 v = out[3];
    v.wzyx = v;
    out[3] = v;
    out[4].x++;
    out[4].hi.y = 50;
}

// A store to some lanes must leave the others to their own writers.
//> run 4 local 4
//> v -> 1 2 3 4
//> c -> 1 2 3 4
kernel void items_write_one_lane_each(global int4 *v, global uchar4 *c) {
    switch (get_global_id(0)) {
    case 0: v->x = 1; c->x = 1; break;
    case 1: v->y = 2; c->y = 2; break;
    case 2: v->z = 3; c->z = 3; break;
    case 3: v->w = 4; c->w = 4; break;
    }
}

//> run
//> a = 10 -20 30 7
//> b = 3 4 -7 0
//> out -> 13 -16 23 7   30 -80 -210 0   3 -5 -4 7   1 0 2 0   -10 20 -30 -7   -9 21 -29 -6
//>     80 -320 1006632960 7   2 4 24 0   11 -19 31 8   -12 18 -32 -9
kernel void vector_arithmetic(int4 a, int4 b, global int4 *out) {
    out[0] = a + b; out[1] = a * b; out[2] = a / b; out[3] = a % b; out[4] = -a; out[5] = 1 - a;
    out[6] = as_int4(as_uint4(a) << as_uint4(b)); out[7] = a & b;
    out[8] = ++a; out[9] = ~a;
}

//> run
//> a = 1 2 nan 0
//> b = 2 2 2 0
//> out -> -1 0 0 0   0 -1 0 -1   -1 0 -1 0   0 0 0 -1   -1 0 0 0   -1 -1 0 -1   0 -1 0 0
//> chosen -> 1 2 2 0   10 20 20 10
kernel void vector_comparisons_give_all_ones(float4 a, float4 b, global int4 *out,
                                             global float4 *chosen) {
    int4 n = (int4)((int)a.x, 0, 0, 0);
    out[0] = a < b; out[1] = a == b; out[2] = a != b; out[3] = !b;
    out[4] = n && 5; out[5] = n || (a == b); out[6] = a > 1.5f;
    chosen[0] = a < b ? a : b;
    // Only the top bit of a vector condition counts.
    chosen[1] = (int4)(-1, n.x, 0, INT_MIN) ? (float4)(10) : (float4)(20);
}

// Lanes are not promoted.
//> run
//> u = 200 100 255 1 -> 200 100 255 1
//> sums -> 144 200 254 2   144 200 254 2   100 50 127 0
//> s = 32767 -32768 -> -32768 -32767
//> mask -> -1 0 -1 0
kernel void narrow_vectors_wrap(global uchar4 *u, global uchar4 *sums, global short2 *s,
                                global char4 *mask) {
    sums[0] = u[0] + u[0];
    sums[1] = u[0] << (uchar4)(9);
    sums[2] = u[0] / (uchar)2;
    *s += (short)1;
    *mask = u[0] > (uchar)127;
}

//> run 2
//> in = 1 2 3 _  4 5 6 _
//> shift = 10 20 30 _
//> out -> 13 22 31 _  16 25 34 _
//> sizes -> 16 4 48 4 8 64
kernel void three_lanes_take_the_room_of_four(global const float3 *in, float3 shift,
                                              global float3 *out, global int *sizes) {
    float3 held[3];
    size_t i = get_global_id(0);
    held[i] = in[i].zyx;
    out[i] = held[i] + shift;
    if (i == 0) {
        sizes[0] = sizeof(float3); sizes[1] = vec_step(float3); sizes[2] = sizeof held;
        sizes[3] = sizeof(uchar3); sizes[4] = sizeof(short3); sizes[5] = sizeof(float16);
    }
}

//> run 2
//> c = 1 2 3 _ 4 5 6 _ -> 3 1 2 _ 6 4 5 _
//> s = 0..16 -> 7 6 5 4 3 2 1 0  15 14 13 12 11 10 9 8
//> b = 0..32 -> 8..16 0..8 24..32 16..24
//> f = 0..32 -> 0.5 2..17 16.5 18..33
kernel void every_width_in_memory(global char3 *c, global ushort8 *s, global uchar16 *b,
                                  global float16 *f) {
    size_t i = get_global_id(0);
    c[i] = c[i].zxy;
    s[i] = s[i].s76543210;
    b[i] = (uchar16)(b[i].hi, b[i].lo);
    f[i] += 1.0f;
    f[i].s0 -= 0.5f;
}

float3 turned(float3 v, float2 by) { return (float3)(v.xy * by, -v.z); }

//> run
//> n = 3
//> out -> 8 54 -3 _
kernel void vectors_through_calls_and_loops(int n, global float3 *out) {
    float3 v = (float3)(1, 2, 3);
    for (int i = 0; i < n; i++) v = turned(v, (float2)(2.0f, 3.0f));
    *out = n > 0 ? v : (float3)(0);
}

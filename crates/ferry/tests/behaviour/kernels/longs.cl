// 64-bit integers.

//> run
//> a = 10000000019
//> b = -3000000000
//> out -> 7000000019 13000000019 70000000133 -3 1000000019 -10000000019 -10000000020 1 0
//>     1000000001 -428571428
kernel void long_operators(long a, long b, global long *out) {
    out[0] = a + b; out[1] = a - b; out[2] = a * 7; out[3] = a / b; out[4] = a % b;
    out[5] = -a; out[6] = ~a; out[7] = b < a; out[8] = (ulong)b < (ulong)a;
    out[9] = a / 10; out[10] = b / 7;
}

//> run
//> in = 0xFFFFFFFFFFFFFFFF 0x8000000000000000 0 0x100000001
//> out -> 0 0x200000001 0xFFFFFFFF 0xFFFFFFFFFFFFFFFF 0 0x8000000000000000 0
kernel void long_edges(global const ulong *in, global ulong *out) {
    out[0] = in[0] + 1; out[1] = in[3] * in[3]; out[2] = in[0] / in[3];
    out[3] = in[0] / in[2]; out[4] = in[0] % in[2];
    out[5] = (long)in[1] / (long)in[0]; out[6] = (long)in[1] % (long)in[0];
}

//> run 4
//> counts = 32 63 64 65
//> out -> 0x100000000 -2147483648   0x8000000000000000 -1   1 0x8000000000000000
//>     2 0xC000000000000000
kernel void long_shifts(global const int *counts, global ulong2 *out) {
    int n = counts[get_global_id(0)];
    out[get_global_id(0)] = (ulong2)(1UL << n, (ulong)(LONG_MIN >> n));
}

//> run
//> i = -2
//> f = 1e10 -1e10 1e19 1e30 nan
//> big = 0x8000008000000001
//> out -> -2 4294967294 1 10000000000 -10000000000 0 9223372036854775807 9999999980506447872
//>     0xFFFFFFFFFFFFFFFF 0 1 8 4 8 -1
//> floats -> 0x5F000001 0xDEFFFFFF
kernel void long_conversions(int i, global const float *f, ulong big, global long *out,
                             global float *floats) {
    out[0] = i; out[1] = (uint)i; out[2] = (int)big;
    out[3] = (long)f[0]; out[4] = (long)f[1]; out[5] = (ulong)f[1];
    out[6] = (long)f[2]; out[7] = (ulong)f[2]; out[8] = (ulong)f[3]; out[9] = (long)f[4];
    out[10] = (long)i < 1u; out[11] = sizeof(4294967295); out[12] = sizeof(0xFFFFFFFF);
    out[13] = sizeof(size_t); out[14] = i + 1L;
    floats[0] = big; floats[1] = (long)big;
}

//> run 4
//> in = 1 0x100000001 -1 0xFFFFFFFF
//> out -> 10 20 30 40
kernel void switch_on_long(global const long *in, global int *out) {
    global int *mine = out + get_global_id(0);
    switch (in[get_global_id(0)]) {
    case 1: *mine = 10; break;
    case 0x100000001: *mine = 20; break;
    case -1: *mine = 30; break;
    default: *mine = 40;
    }
}

typedef struct { char tag; long value; int last; } Wide;

//> run
//> v = 1 -2 3000000000 _
//> wide = 7 _ 5 1 9 _ -> 7 _ 0 0x10 24 _
//> out -> 4 1 9000000000000000000 _   0 -1 0 _
kernel void long_vectors_and_fields(long3 v, global Wide *wide, global long3 *out) {
    out[0] = v.yxz * v.yxz;
    out[1] = v < 0L;
    wide->value = (wide->value >> 32) << 36;
    wide->last = sizeof(Wide);
}

//> run 6 local 4 offset 4294967293
//> out -> 4294967293..4294967299
//> run 3 offset 18446744073709551612
//> out -> 18446744073709551612..18446744073709551615
kernel void ids_past_32_bits(global ulong *out) {
    out[get_global_id(0) - get_global_offset(0)] = get_global_id(0);
}

//> run 4 local 4
//> data = 0x100000000 0x200000001 0x300000002 0x400000003 -> 0x500000003 0x500000003*3
kernel void longs_across_a_barrier(global ulong *data) {
    local ulong shared[4];
    size_t i = get_local_id(0);
    ulong mine = data[i];
    shared[i] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = mine + shared[3 - i];
}

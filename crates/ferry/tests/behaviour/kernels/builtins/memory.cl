// Vector loads and stores, copies, and linear ids.

//> run
//> in = 0..24
//> out = 9*12 -> 9 4 5 6 9 16 17 18 19 9 9 9
kernel void unaligned_vectors(constant short *in, global short *out) {
    short own[8];
    vstore3(vload3(1, in + 1), 0, out + 1);
    vstore8(vload8(2, in), 0, own);
    vstore4(vload4(0, own), 1, out + 1);
}

//> run
//> in = 0x3c00 0x4000 0xc200 0x7c00 0x0001 0x7e00 0x8000 0x7bff
//> floats -> inf 5.9604645e-8 nan  5.9604645e-8 nan -0.0  1 2 -3 inf
//> out = 7*16 -> 7 7 7 7 0x3c00 0x7c00 0xfc00 7  0x7bff 0x0001 0x7c00 0xfbff  7 0x4000 0xc200 0x7c00
kernel void half_vectors(global const ushort *in, global float *floats, global ushort *out) {
    global const half *from = (global const half *)in;
    global half *to = (global half *)out;
    vstore3(vload_half3(1, from), 0, floats);
    vstore3(vloada_half3(1, from), 1, floats);
    vstore4(vloada_half4(0, from), 0, floats + 6);
    vstorea_half3((float3)(1, 65520, -1e30f) * floats[6], 1, to);
    vstorea_half4_rtp((float4)(65504, 1e-30f, 65505, -1e30f) * floats[6], 2, to);
    vstore_half3(vload3(0, floats + 7), 4, to + 1);
}

//> run 4,2 local 2,2
//> in = 0..22
//> out -> 10 9 8 7 6 5 4 3 2 1 0  21 20 19 18 17 16 15 14 13 12 11
kernel void copies_are_shared_out(global const int *in, global int *out) {
    local int tile[11], reversed[11];
    size_t first = 11 * get_group_id(0);
    prefetch(in + first, 11);
    event_t event = async_work_group_copy(tile, in + first, 11, 0);
    wait_group_events(1, &event);
    for (size_t i = get_local_linear_id(); i < 11; i += 4)
        reversed[i] = tile[10 - i];
    barrier(CLK_LOCAL_MEM_FENCE);
    event = async_work_group_copy(out + first, reversed, 11, 0);
    wait_group_events(1, &event);
}

//> run 2 local 2
//> in = 0..28
//> out = 99*20 -> 0 1 2 3 99*4 12 13 14 15 99*4 24 25 26 27
//> tile = 3
kernel void strided_copies(global const uchar3 *in, global uchar3 *out, local uchar3 *tile) {
    event_t events[2];
    events[0] = async_work_group_strided_copy(tile, in, 2, 3, 0);
    events[1] = async_work_group_strided_copy(tile + 2, in + 6, 1, 3, events[0]);
    wait_group_events(2, events);
    events[0] = async_work_group_strided_copy(out, tile, 3, 2, 0);
    wait_group_events(1, events);
}

//> run 3,2 local 2,2 offset 5,7
//> out -> 0 1 0 2 3 1
kernel void linear_ids(global uint *out) {
    out[get_global_linear_id()] = get_local_linear_id();
}

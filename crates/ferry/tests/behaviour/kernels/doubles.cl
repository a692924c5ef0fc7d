// Double precision.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

//> run
//> in = 0.1 0.2 3 1e308 0.0
//> out -> 0.30000000000000004 0.1 0.020000000000000004 0.3333333333333333 inf -0.0 0.1 inf nan
kernel void double_operators(global const double *in, global double *out) {
    out[0] = in[0] + in[1]; out[1] = in[1] - in[0]; out[2] = in[0] * in[1]; out[3] = 1 / in[2];
    out[4] = in[3] * 10; out[5] = -in[4]; out[6] = 0.1; out[7] = INFINITY; out[8] = NAN;
}

//> run
//> f = 0.1
//> d = 16777217 -2.9 3e9 1e300 nan
//> i = -1
//> doubles -> 0.10000000149011612 0.20000000149011612 -1 4294967295
//> floats -> 16777216 inf
//> ints -> 16777217 -2 2147483647 3000000000 0 0 8 0 1
kernel void double_conversions(float f, global const double *d, int i, global double *doubles,
                               global float *floats, global int *ints) {
    doubles[0] = f; doubles[1] = f + 0.1; doubles[2] = i; doubles[3] = (uint)i;
    floats[0] = d[0]; floats[1] = d[3];
    ints[0] = d[0]; ints[1] = d[1]; ints[2] = d[2]; ints[3] = (uint)d[2]; ints[4] = (uint)d[1];
    ints[5] = d[4]; ints[6] = sizeof(f * 1.0); ints[7] = f == 0.1; ints[8] = d[4] != d[4];
}

typedef struct { int id; double weight; } Weighted;

//> run
//> scale = 0.5
//> v = 1 2 3 _
//> item = 3 _ 0 0x40000000
//> out -> 1.5 1 0.5 _   5 16 32 _
kernel void double_vectors_and_fields(double scale, double3 v, Weighted item, global double3 *out) {
    out[0] = v.zyx * scale;
    out[1] = (double3)(item.id + item.weight, (double)sizeof(Weighted), (double)sizeof(double3));
}

//> run 4 local 4
//> data = 1e15 0.25 0.5 1 -> 1000000000000001 0.75 0.75 1000000000000001
//> shared = 4
kernel void doubles_across_a_barrier(global double *data, local double *shared) {
    size_t i = get_local_id(0);
    double mine = data[i];
    shared[i] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = mine + shared[3 - i];
}

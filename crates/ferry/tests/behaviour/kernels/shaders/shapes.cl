// What a shader has no direct form for: one root at several widths, and jumps out of many blocks.

//> run 1024 local 256
//> x = 0*1024 -> 0..1024
//> wide = 7*4 -> 7*4
kernel void lanes_of_one_vector_are_written_at_once(global int *x, global int4 *wide) {
    size_t i = get_global_id(0);
    // Never true, but it makes `x` an array of vectors.
    if (wide[0].x == 0) wide[0] = ((global int4 *)x)[i];
    x[i] = i;
}

//> run 64 local 64
//> out -> 0..64
kernel void local_lanes_are_written_at_once_and_read_wide(global int4 *out) {
    local int4 tile[16];
    size_t i = get_local_id(0);
    ((local int *)tile)[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < 16) out[i] = tile[i];
}

//> run 256
//> x = 0 0 5 5 -> -128 127 0 -1
kernel void signed_and_unsigned_extremes_in_one_buffer(global int *x) {
    int value = (int)get_global_id(0) - 128;
    atomic_min(&x[0], value);
    atomic_max(&x[1], value);
    atomic_min((global uint *)&x[2], (uint)value);
    atomic_max((global uint *)&x[3], (uint)value);
}

//> run
//> x = 1 2 3 4
//> out -> 1 1 0 1 -3 1
kernel void a_pointer_outside_its_buffer_still_compares(global int *x, global int *out) {
    global int *before = x - x[0], *end = x + x[3];
    out[0] = before < x;
    out[1] = before < end;
    out[2] = before == 0;
    out[3] = (global char *)x + 1 > (global char *)x;
    out[4] = before - (x + 2);
    out[5] = x != out;
}

constant int squares[] = {0, 1, 4, 9};
constant char letters[] = "abc";
constant int cubes[] = {0, 1, 8, 27};

//> run 3
//> given = 5 6 7 8
//> out -> 198 109 107
kernel void constants_and_an_argument_share_a_pointer(constant int *given, global int *out) {
    int i = get_global_id(0);
    constant int *table = i == 0 ? squares : i == 1 ? cubes : given;
    out[i] = table[3 - i] + letters[i] + (i == 0 ? 92 : i == 1 ? 3 : 2);
}

int find(int wanted) {
    for (int i = 0; i < 5; i++) {
        for (int j = 0; j < 5; j++) {
            switch (j) {
            case 0:
                continue;
            case 4:
                if (i == 3) goto missing;
                break;
            default:
                if (i * j == wanted) return 10 * i + j;
            }
        }
    }
missing:
    return -1;
}

//> run
//> out -> 1 11 12 13 22 -1 23 -1 -1 33
kernel void jumps_leave_many_blocks_again_and_again(global int *out) {
    for (int wanted = 0; wanted < 10; wanted++) out[wanted] = find(wanted);
}

//> run
//> x = 16777216 1 1 1 1 1 1 1 1
//> out -> 16777224 1
kernel void sums_are_not_rearranged(global float *x, global float *out) {
    float sum = 0, lost = 0;
    for (int i = 0; i < 9; i++) {
        float term = x[i] - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    out[0] = sum;
    out[1] = x[1] - ((x[0] + x[1]) - x[0]);
}

//> run
//> x = 0x7f000000 0x7e800000 9 1e-30 0x7f7fffff
//> out -> 0.5 3 1
kernel void division_and_roots_hold_at_the_ends_of_the_range(global float *x, global float *out) {
    out[0] = x[1] / x[0];
    out[1] = sqrt(x[2]);
    out[2] = fabs(sqrt(x[3]) * 1e15f - 1) < 1e-6f && fabs(sqrt(x[4]) * 0x1p-64f - 1) < 1e-6f;
}

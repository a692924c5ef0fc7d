kernel void number_groups(global uint *out) {
    size_t i = get_group_id(0) + get_group_id(1) + get_group_id(2);
    out[i] = i;
}

typedef struct {
    int values[600];
} Large;

kernel void pick(int before, Large large, char after, global int *out) {
    size_t i = get_global_id(0);
    out[i] += before * large.values[i] + after;
}

kernel void step_on(global uint *state, uint step) {
    *state = *state * 31 + step;
}

kernel void reverse(global int *x, local int *tile) {
    size_t i = get_local_id(0);
    tile[i] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[i] = tile[get_local_size(0) - 1 - i];
}

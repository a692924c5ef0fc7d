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

typedef struct {
    uchar bytes[5];
    short halves[3];
    int2 pairs[2];
    int4 fours[20];
} Mixed;

int weigh(const Mixed *mixed, uint i) {
    int2 pair = mixed->pairs[i % 2];
    int4 four = mixed->fours[i];
    return mixed->bytes[i % 5] + 2 * mixed->halves[i % 3] + 3 * pair.x + 4 * pair.y + 5 * four.x + 6 * four.w;
}

kernel void weigh_both(char before, Mixed kept, float scale, Mixed changed, global int *out) {
    uint i = get_global_id(0);
    changed.fours[i].w = before;
    out[2 * i] = weigh(&kept, i);
    out[2 * i + 1] = (int)scale * weigh(&changed, i);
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

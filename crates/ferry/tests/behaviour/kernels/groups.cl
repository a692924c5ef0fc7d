// Local memory and barriers.

//> run 8 local 4
//> data = 0..8 -> 3 2 1 0 7 6 5 4
//> run 7 local 4
//> data = 0..7 -> 3 2 1 0 6 5 4
//> run 2 local 4
//> data = 0 1 -> 1 0
kernel void each_group_reverses(global int *data) {
    local int tile[4];
    tile[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}

//> run 3 local 3
//> bytes = 3
//> vectors = 3
//> words = 5
//> out -> 2 20 200 2000   3 30 300 3000   1 10 100 1000
kernel void local_arguments_lie_apart(local char *bytes, local float4 *vectors, local int *words,
                                      global int4 *out) {
    local short own[3];
    int i = get_local_id(0), j = (i + 1) % 3;
    bytes[i] = i + 1;
    vectors[i] = (float4)(10 * (i + 1));
    words[i + 2] = 100 * (i + 1);
    own[i] = 1000 * (i + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = (int4)((int)bytes[j], (int)vectors[j].w, words[j + 2], (int)own[j]);
}

//> run 1024 local 256
//> in = 0..1024
//> partial = 256
//> out -> 32640 98176 163712 229248
//> run 3 local 1
//> in = 5 6 7
//> partial = 1
//> out -> 5 6 7
kernel void a_tree_of_sums(global const int *in, local int *partial, global int *out) {
    uint i = get_local_id(0);
    partial[i] = in[get_global_id(0)];
    for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < step) partial[i] += partial[i + step];
    }
    if (i == 0) out[get_group_id(0)] = partial[0];
}

void wait_for_all(void) { barrier(CLK_LOCAL_MEM_FENCE); }

int running_sum(int x, local int *room) {
    int i = get_local_id(0);
    for (int step = 1; step < get_local_size(0); step *= 2) {
        room[i] = x;
        wait_for_all();
        if (i >= step) x += room[i - step];
        wait_for_all();
    }
    return x;
}

//> run 10 local 5
//> data = 1*5 2*5 -> 2 5 9 14 20  4 10 18 28 40
kernel void barriers_in_helpers(global int *data) {
    local int room[5];
    int once = running_sum(data[get_global_id(0)], room);
    data[get_global_id(0)] = once + running_sum(once, room);
}

int from_the_right(int x, local int *room) {
    room[get_local_id(0)] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    x = room[(get_local_id(0) + 1) % 4];
    barrier(CLK_LOCAL_MEM_FENCE);
    return x;
}

//> run 12 local 4
//> data = 0..12 -> 1 2 3 0   107 104 105 106   10 11 8 9
kernel void barriers_in_branches(global int *data) {
    local int room[4];
    int x = data[get_global_id(0)];
    if (get_group_id(0) != 1) x = from_the_right(x, room);
    switch (get_group_id(0)) {
    case 1: x = from_the_right(from_the_right(x, room), room) + 100;
    case 2: x = from_the_right(x, room); break;
    }
    data[get_global_id(0)] = x;
}

// Group g turns g + 1 times, for each of two rounds.
//> run 12 local 4
//> data = 0..12 -> 2 3 0 1   4 5 6 7   10 11 8 9
kernel void barriers_in_loops_that_break_and_continue(global int *data) {
    local int room[4];
    int x = data[get_global_id(0)];
    for (int round = 0; round < 3; round++) {
        if (round == 1) continue;
        int turns = 0;
        while (true) {
            x = from_the_right(x, room);
            if (turns++ == get_group_id(0)) break;
        }
    }
    data[get_global_id(0)] = x;
}

//> run 8 local 4
//> data = 0..8 -> 0 1 2 3  5 6 7 4
kernel void a_whole_group_returns_before_a_barrier(global int *data) {
    local int room[4];
    if (get_group_id(0) == 0) return;
    data[get_global_id(0)] = from_the_right(data[get_global_id(0)], room);
}

typedef struct { char tag; float3 place; } Marked;

//> run 4 local 4
//> in = 1..5
//> out -> 1 -1 2 13 1 4 0 1   2 -2 4 26 2 8 1 2   3 -3 6 39 3 12 0 3   4 -4 8 52 4 16 1 4
kernel void private_state_outlives_barriers(global const int *in, global int8 *out) {
    local int room[4];
    int i = get_local_id(0), x = in[i], array[3] = {x, 2 * x, 3 * x}, *p = &array[1], late;
    char narrow = -x;
    float2 pair = (float2)(x, 12 * x);
    Marked marked = {x, (float3)(4 * x)};
    bool is_even = x % 2 == 0;
    global const int *source = in + x - 1;
    if (x > 0) late = x;
    for (int turn = 0; turn < 4; turn++) x = from_the_right(x, room);
    out[i] = (int8)(late, (int)narrow, *p, (int)(pair.x + pair.y), (int)marked.tag,
                    (int)marked.place.z, (int)is_even, (x + *source) / 2);
}

//> run 4,4 local 2,2
//> in = 0..16
//> out -> 0 4 8 12  1 5 9 13  2 6 10 14  3 7 11 15
kernel __attribute__((reqd_work_group_size(2, 2, 1))) void tiled_transpose(global const float *in,
                                                                           global float *out) {
    local float tile[2][3];
    size_t x = get_local_id(0), y = get_local_id(1), width = get_global_size(0);
    tile[y][x] = in[get_global_id(1) * width + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * 2 + y) * width + get_group_id(1) * 2 + x] = tile[x][y];
}

//> run 8 local 4
//> out -> 7 7 7 7 18 18 18 18
kernel void local_scalars_and_structs(global int *out) {
    local int leader;
    local Marked marked;
    if (get_local_id(0) == 3) leader = 10 * get_group_id(0);
    if (get_local_id(0) == 1) marked = (Marked){get_group_id(0), (float3)(5, 6, 7)};
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = leader + marked.tag + (int)marked.place.z;
}

//> run 8 local 4
//> scratch -> 0..8
//> out -> 1 0 3 2 5 4 7 6
kernel void a_barrier_orders_global_memory(global int *scratch, global int *out) {
    size_t i = get_global_id(0);
    scratch[i] = i;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    out[i] = scratch[i ^ 1];
}

// All of the 16 KiB that every device has.
//> run 128 local 64
//> out -> 8386560 8390656
kernel void a_large_local_array(global int *out) {
    local int all[4096];
    for (int i = get_local_id(0); i < 4096; i += 64) all[i] = i + get_group_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 63) {
        int sum = 0;
        for (int i = 0; i < 4096; i++) sum += all[i];
        out[get_group_id(0)] = sum;
    }
}

// Atomics on 32-bit values.

#define EACH_OPERATION(p, out)                                                          \
    out[0] = atomic_add(p, 5); out[1] = atomic_sub(p, 20); out[2] = atomic_inc(p);      \
    out[3] = atomic_dec(p); out[4] = atomic_max(p, 3); out[5] = atomic_min(p, -2);      \
    out[6] = atomic_and(p, 0xFF); out[7] = atomic_or(p, 0x101);                         \
    out[8] = atomic_xor(p, 0x0F); out[9] = atomic_xchg(p, 7);                           \
    out[10] = atomic_cmpxchg(p, 8, 1); out[11] = atomic_cmpxchg(p, 7, 2); out[12] = *p

//> run
//> cell = 10 -> 2
//> in_global -> 10 15 -5 -4 -5 3 -2 0xFE 0x1FF 0x1F0 7 7 2
//> in_local -> 10 15 -5 -4 -5 3 -2 0xFE 0x1FF 0x1F0 7 7 2
kernel void each_gives_the_old_value(global int *cell, global int *in_global, global int *in_local) {
    local int shared;
    shared = *cell;
    EACH_OPERATION(cell, in_global);
    EACH_OPERATION(&shared, in_local);
}

//> run 10000 local 64
//> s = 0*4 -> 49995000 -10000 -5000 4999
//> u = 5 5 0 0xFFFFFFFF 0 -> 0 0xFFFFFFFF 0xFFFFFFFF 0 0xFFFF
kernel void many_items_lose_nothing(global int *s, global uint *u) {
    int i = get_global_id(0);
    atomic_add(&s[0], i); atomic_dec(&s[1]);
    atomic_min(&s[2], i - 5000); atomic_max(&s[3], i - 5000);
    atomic_min(&u[0], (uint)-i); atomic_max(&u[1], (uint)-i);
    atomic_or(&u[2], 1u << i); atomic_and(&u[3], ~(1u << i)); atomic_xor(&u[4], 1u << i);
}

//> run 1000 local 64
//> next = 0 -> 1000
//> taken = 0*1000 -> 1*1000
kernel void every_ticket_is_given_once(global uint *next, global int *taken) {
    taken[atomic_inc(next)]++;
}

//> run 1003 local 64
//> bins = 0*8 -> 126 126 126 125*5
kernel void a_histogram_through_local_memory(global uint *bins) {
    local uint own[8];
    size_t i = get_local_id(0);
    if (i < 8) own[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&own[get_global_id(0) % 8]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < 8) atomic_add(&bins[i], own[i]);
}

void add_float(volatile global float *sum, float x) {
    union { uint bits; float value; } seen, wanted;
    do {
        seen.value = *sum;
        wanted.value = seen.value + x;
    } while (atomic_cmpxchg((volatile global uint *)sum, seen.bits, wanted.bits) != seen.bits);
}

//> run 1000 local 64
//> sums = 0 1.5 0 -> 500 2.5 1.5
kernel void floats_by_compare_and_exchange(global float *sums) {
    add_float(sums, 0.5f);
    if (get_global_id(0) == 0) sums[2] = atomic_xchg(&sums[1], 2.5f);
}

typedef struct { float weight; int hits; } Tally;

//> run 100 local 10
//> tallies = 1.0 0 2.0 0 -> 1.0 50 2.0 100
kernel void on_a_field_beside_plain_data(global Tally *tallies) {
    global Tally *tally = &tallies[get_global_id(0) % 2];
    atomic_add(&tally->hits, (int)tally->weight);
}

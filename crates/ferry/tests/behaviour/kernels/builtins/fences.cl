// Fences, and atomics with memory orders.

//> run 1000 local 50
//> s = 0 0 0 0 0 -> 3000 -1000 -500 499 2000
//> u = 0 0xffffffff 0 0 -> 0xffffffff 0 0xffffff00 1000
kernel void ordered_atomics_lose_nothing(global atomic_int *s, global atomic_uint *u) {
    local atomic_uint in_group;
    int i = get_global_id(0);
    if (get_local_id(0) == 0)
        atomic_init(&in_group, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    atomic_fetch_add_explicit(&s[0], 3, memory_order_relaxed, memory_scope_device);
    atomic_fetch_sub(&s[1], 1);
    atomic_fetch_min_explicit(&s[2], i - 500, memory_order_acquire);
    atomic_fetch_max_explicit(&s[3], i - 500, memory_order_release);
    int seen = atomic_load_explicit(&s[4], memory_order_relaxed);
    while (!atomic_compare_exchange_strong_explicit(&s[4], &seen, seen + 2, memory_order_acq_rel,
                                                    memory_order_relaxed)) {}
    atomic_fetch_or(&u[0], 1u << i); atomic_fetch_and(&u[1], ~(1u << i));
    atomic_fetch_xor(&u[2], 1u << i);
    atomic_fetch_add_explicit(&in_group, 1, memory_order_relaxed, memory_scope_work_group);
    barrier(i < 0 ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_add(&u[3], atomic_load(&in_group));
}

//> run
//> cell = 1.5 -> 6
//> out -> 1.5 2.5 3.5 0 4.5 1
kernel void atomic_floats(global atomic_float *cell, global float *out) {
    out[0] = atomic_xchg(cell, 2.5f);
    out[1] = atomic_exchange_explicit(cell, 3.5f, memory_order_seq_cst);
    out[2] = atomic_load_explicit(cell, memory_order_acquire, memory_scope_device);
    atomic_store_explicit(cell, 4.5f, memory_order_release, memory_scope_device);
    float expected = 0;
    out[3] = atomic_compare_exchange_strong(cell, &expected, 5);
    out[4] = expected;
    out[5] = atomic_compare_exchange_strong(cell, &expected, 6);
}

// The last group to finish sees what all the others wrote.
//> run 256 local 1
//> parts = 0*256
//> done = 0
//> total -> 32640
kernel void fences_publish_across_groups(volatile global uint *parts, global atomic_uint *done,
                                         global uint *total) {
    parts[get_group_id(0)] = get_group_id(0);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    if (atomic_fetch_add_explicit(done, 1, memory_order_acquire) == get_num_groups(0) - 1) {
        *total = 0;
        for (uint group = 0; group < get_num_groups(0); group++)
            *total += parts[group];
    }
}

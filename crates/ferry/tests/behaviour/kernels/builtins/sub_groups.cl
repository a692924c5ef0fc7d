// Sub-group functions. The host works out what each must give at the device's own width.

kernel void collectives(global const int *in, global int *out) {
    int x = in[get_global_id(0)];
    uint size = get_sub_group_size();
    uint4 odd = sub_group_ballot(x & 1), all = sub_group_ballot(1);
    out += 32 * get_global_id(0);
    *out++ = get_max_sub_group_size();
    *out++ = get_sub_group_id();
    *out++ = get_sub_group_local_id();
    *out++ = size;
    *out++ = get_num_sub_groups();
    *out++ = sub_group_reduce_add(x);
    *out++ = sub_group_reduce_min(x);
    *out++ = sub_group_reduce_max((uint)x);
    *out++ = sub_group_reduce_max((char)x);
    *out++ = sub_group_reduce_add((float)x);
    *out++ = sub_group_scan_inclusive_add(x);
    *out++ = sub_group_scan_exclusive_add((float)x);
    *out++ = sub_group_scan_inclusive_min((short)x);
    *out++ = sub_group_scan_exclusive_max(x);
    *out++ = sub_group_broadcast((float2)(0, x), size - 1).y;
    *out++ = sub_group_broadcast_first(x);
    *out++ = sub_group_any(x > 40);
    *out++ = sub_group_all(x > -48);
    *out++ = sub_group_ballot_bit_count(odd);
    *out++ = sub_group_ballot_inclusive_scan(odd);
    *out++ = sub_group_ballot_exclusive_scan(odd);
    *out++ = sub_group_inverse_ballot(odd);
    *out++ = sub_group_ballot_bit_extract(odd, size - 1);
    *out++ = sub_group_ballot_find_lsb(get_sub_group_ge_mask());
    *out++ = sub_group_ballot_find_msb(all);
    *out++ = sub_group_ballot_bit_count(get_sub_group_gt_mask());
    *out++ = sub_group_ballot_find_msb(get_sub_group_eq_mask() | get_sub_group_lt_mask());
    *out++ = sub_group_shuffle((char)x, size - 1 - get_sub_group_local_id());
    *out++ = sub_group_shuffle_xor(x, 1);
    *out++ = sub_group_shuffle_up(x, 2);
    *out++ = sub_group_shuffle_down(x, 3);

    local int shared[128];
    shared[get_local_id(0)] = x;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    *out++ = shared[get_local_id(0) - get_sub_group_local_id()];
}

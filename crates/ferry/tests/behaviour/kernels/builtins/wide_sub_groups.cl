// Sub-group functions of 64-bit types, which move as two words.

kernel void collectives(global const int *in, global int *out) {
    long x = in[get_global_id(0)] * 0x1ffffffffL;
    out += 4 * get_global_id(0);
    out[0] = get_max_sub_group_size();
    out[1] = sub_group_reduce_add(x) / 0x1ffffffffL;
    out[2] = (long)sub_group_scan_inclusive_max((double)x) / 0x1ffffffffL;
    out[3] = sub_group_broadcast(x, 0) / 0x1ffffffffL;
}

kernel void add(global uint *data, uint n) {
    data[get_global_id(0)] += n;
}

// Reads and writes only after a long loop, so that whatever fails to wait for it gets there first.
kernel void add_late(global const uint *from, global uint *to, uint n, uint turns) {
    uint never_zero = n | 1;
    for (uint turn = 0; turn < turns; turn++) {
        never_zero ^= never_zero << 13;
        never_zero ^= never_zero >> 17;
        never_zero ^= never_zero << 5;
    }
    size_t i = never_zero == 0 ? 0 : get_global_id(0);
    to[i] = from[i] + n;
}

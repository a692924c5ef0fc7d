kernel void divide(global const double2 *pairs, global double *out) {
    size_t i = get_global_id(0);
    out[i] = pairs[i].x / pairs[i].y;
}

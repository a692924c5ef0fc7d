// Counts the values by their top byte. Groups of BINS items.
#define BINS 256

kernel void histogram(int n, global const uint *values, global uint *bins)
{
    local uint counts[BINS];
    int lane = get_local_id(0);

    counts[lane] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int stride = get_global_size(0);
    for (int i = get_global_id(0); i < n; i += stride)
        atomic_inc(&counts[values[i] >> 24]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[lane], counts[lane]);
}

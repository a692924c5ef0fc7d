// Kernels that `launches.rs` drives.

#define QUERIES 9

// Asks with a dimension that is only known at run time, one past the last included.
kernel void describe(global uint *out, uint dimensions) {
    size_t item = 0;
    for (int d = 2; d >= 0; d--)
        item = item * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    out += item * dimensions * QUERIES;
    for (uint d = 0; d < dimensions; d++, out += QUERIES) {
        out[0] += get_work_dim(); out[1] += get_global_size(d); out[2] += get_global_id(d);
        out[3] += get_global_offset(d); out[4] += get_local_size(d); out[5] += get_local_id(d);
        out[6] += get_num_groups(d); out[7] += get_group_id(d); out[8] += 1;
    }
}

// A barrier changes how a grid is cut into launches.
kernel void describe_after_a_barrier(global uint *out, uint dimensions) {
    barrier(CLK_LOCAL_MEM_FENCE);
    describe(out, dimensions);
}

kernel void count_visits(global uint *visits) { visits[get_global_id(0)]++; }

kernel void sum_each_group(global const uint *in, global uint *sums) {
    local uint tile[256];
    tile[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        for (size_t i = 0; i < get_local_size(0); i++) sums[get_group_id(0)] += tile[i];
}

// Counts the ids in each stretch of 2^20, but only one in every `stride`, and sums their low bits.
kernel void tally_ids(global uint2 *tallies, uint stride) {
    size_t id = get_global_id(0);
    if (id % stride != 0) return;
    global uint *tally = (global uint *)&tallies[(id - get_global_offset(0)) >> 20];
    atomic_inc(&tally[0]);
    atomic_add(&tally[1], (uint)id);
}

typedef struct { float3 p; uint id; } Particle;

kernel void move_particles(global Particle *particles, Particle step, global uint *size) {
    global Particle *mine = &particles[get_global_id(0)];
    mine->p += step.p;
    mine->id += step.id;
    if (get_global_id(0) == 0) *size = sizeof(Particle);
}

kernel void scale(float factor, global float *data) { data[get_global_id(0)] *= factor * 0.5; }

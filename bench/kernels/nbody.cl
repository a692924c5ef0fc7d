// Groups of TILE items. A body is its position and mass, and n is a multiple of TILE.
#define TILE 256

float3 pull(float3 position, float4 other)
{
    float3 d = other.xyz - position;
    float inverse = native_rsqrt(dot(d, d) + 0.01f);
    return d * (other.w * inverse * inverse * inverse);
}

kernel void nbody(int n, global const float4 *bodies, global float3 *accelerations)
{
    local float4 tile[TILE];
    int i = get_global_id(0), lane = get_local_id(0);
    float3 position = bodies[i].xyz;

    float3 sum = 0.0f;
    for (int t = 0; t < n; t += TILE) {
        tile[lane] = bodies[t + lane];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < TILE; j++)
            sum += pull(position, tile[j]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    accelerations[i] = sum;
}

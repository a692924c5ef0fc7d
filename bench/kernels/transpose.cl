// Groups of TILE x ROWS items, each moving one tile. n is a multiple of TILE.
#define TILE 32
#define ROWS 8

kernel void transpose(int n, global const float *in, global float *out)
{
    local float tile[TILE][TILE + 1];
    int tx = get_local_id(0), ty = get_local_id(1);
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;

    for (int j = 0; j < TILE; j += ROWS)
        tile[ty + j][tx] = in[(top + ty + j) * n + left + tx];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < TILE; j += ROWS)
        out[(left + ty + j) * n + top + tx] = tile[tx][ty + j];
}

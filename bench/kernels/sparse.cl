// A sparse matrix with WIDTH entries a row, stored column by column, times a vector. Its index into
// x comes from memory, so that access keeps its bounds check.
#define WIDTH 16

kernel void sparse(int n, global const int *columns, global const float *entries,
                   global const float *x, global float *y)
{
    int row = get_global_id(0);
    float sum = 0.0f;
    for (int k = 0; k < WIDTH; k++)
        sum += entries[k * n + row] * x[columns[k * n + row]];
    y[row] = sum;
}

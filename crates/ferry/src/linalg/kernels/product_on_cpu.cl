// The product for a processor's core: one item makes a whole TILE x TILE tile of C. It copies slabs
// of A and B into the order in which it reads them, and keeps ROWS x 4 sums in eight SIMD registers.
// With more, those and their factors no longer fit in 16.

#if REAL_BITS == 64
#define ROWS 4
typedef double4 Rows;
#define load_rows vload4
#define store_rows vstore4
#else
#define ROWS 8
typedef float8 Rows;
#define load_rows vload8
#define store_rows vstore8
#endif

// Copies rows of A or columns of B, in bands of `band` lines that each lie together.
void copy_slab(local real4 *slab, uint band, global const real *from, size_t line_step,
               size_t depth_step, uint lines, uint depth) {
    for (uint line = 0; line < (lines + band - 1) / band * band; line += 4) {
        // Past the edge the last line repeats, whose products are never stored.
#define LINE(i) from + min(line + i, lines - 1) * line_step
        global const real *p0 = LINE(0), *p1 = LINE(1), *p2 = LINE(2), *p3 = LINE(3);
        local real4 *to = slab + (line / band * DEPTH * band + line % band) / 4;
        size_t at = 0;
        for (uint d = 0; d < depth; d++, at += depth_step, to += band / 4) {
            *to = (real4)(p0[at], p1[at], p2[at], p3[at]);
        }
    }
}

void put_column(global real *to, Rows sums, uint rows, real sign, bool adds) {
    if (rows >= ROWS) {
        Rows old = 0;
        if (adds) old = load_rows(0, to);
        store_rows(mad((Rows)sign, sums, old), 0, to);
        return;
    }
    real each[ROWS];
    store_rows(sums, 0, each);
    for (uint r = 0; r < rows; r++) to[r] = mad(sign, each[r], adds ? to[r] : 0);
}

kernel GROUP_OF(1) void product(uint m, uint n, uint k, MATRIX(const, a), MATRIX(const, b),
                                MATRIX(, c), real sign, int adds) {
    local Rows a_slab[TILE / ROWS][DEPTH];
    local real4 b_slab[TILE / 4][DEPTH];
    uint first_row = get_group_id(0) * TILE, first_column = get_group_id(1) * TILE;
    uint rows = min(m - first_row, (uint)TILE), columns = min(n - first_column, (uint)TILE);

    // It runs once even for an empty sum.
    for (uint done = 0; done == 0 || done < k; done += DEPTH) {
        uint depth = min(k - done, (uint)DEPTH);
        copy_slab((local real4 *)a_slab, ROWS, &AT(a, first_row, done), a_row_step, a_column_step,
                  rows, depth);
        copy_slab((local real4 *)b_slab, 4, &AT(b, done, first_column), b_column_step, b_row_step,
                  columns, depth);
        for (uint j = 0; j < columns; j += 4) {
            for (uint i = 0; i < rows; i += ROWS) {
                local Rows *x = a_slab[i / ROWS], *end = x + depth;
                local real4 *y = b_slab[j / 4];
                Rows sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;
                for (; x != end; x++, y++) {
                    Rows down = *x;
                    real4 across = *y;
                    sum0 = mad(across.s0, down, sum0), sum1 = mad(across.s1, down, sum1);
                    sum2 = mad(across.s2, down, sum2), sum3 = mad(across.s3, down, sum3);
                }
#define PUT(column)                                                         \
    if (j + column < columns) {                                             \
        global real *to = &AT(c, first_row + i, first_column + j + column); \
        put_column(to, sum##column, rows - i, sign, adds || done > 0);      \
    }
                PUT(0) PUT(1) PUT(2) PUT(3)
            }
        }
    }
}

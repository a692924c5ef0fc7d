// Each kernel is right for some n and wrong for another. `a` has 16 elements, and `b` has 8.
#define KERNEL(name) kernel void name(global int *a, global int *b, int n)

constant int primes[4] = {2, 3, 5, 7};

typedef struct {
    global int *data;
    int scale;
} View;

KERNEL(writes) { a[get_global_id(0) + n] = 1; }

KERNEL(reads) { a[0] = b[n]; }

KERNEL(counts) { atomic_inc(&b[n]); }

KERNEL(looks_up) { a[0] = primes[n]; }

KERNEL(fills_private) {
    int small[2][3] = {{0}};
    small[1][n] = 1;
    a[0] = small[1][b[0] & 1];
}

KERNEL(shares) {
    local int tile[4];
    tile[get_local_id(0) + n] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    a[get_global_id(0)] = tile[1];
}

void put(global int *to, int at) { to[at] = 1; }

KERNEL(calls) { put(b + 4, n); }

KERNEL(walks) {
    for (global int *p = b; n > 0; n--)
        *p++ = 1;
}

KERNEL(chooses) { (n > 20 ? a : b)[n % 20] = 1; }

KERNEL(keeps_pointers) {
    View views[2] = {{a, 1}, {b, 2}};
    views[n > 0].data[n] = 1;
}

KERNEL(forges) { *(global int *)((size_t)b + 4 * n) = 1; }

KERNEL(widens) { *(global int4 *)(a + n) = 1; }

KERNEL(loads_vector) { a[0] = vload4(0, b + n).w; }

KERNEL(forgets) {
    global int *p = 0;
    if (n == 0)
        p = a;
    *p = 1;
}

KERNEL(in_two_dimensions) { a[get_global_id(1) * n + get_global_id(0)] = 1; }

KERNEL(seeks) {
    int i = 0;
    while (b[i] != n)
        i++;
    a[0] = i;
}

// With this many checks, an item does not stop at the first that fails.
#define TEN(code) code code code code code code code code code code
KERNEL(seeks_among_many_checks) {
    int i = 0;
    while (b[i] != n) // among many
        i++;
    TEN(TEN(a[i++ & 15] += 1;))
}

KERNEL(seeks_then_waits) {
    int i = 0;
    while (b[i] != n) // alone
        i++;
    barrier(CLK_GLOBAL_MEM_FENCE);
    a[get_global_id(0)] = i;
}

KERNEL(seeks_together) {
    int i = 0;
    for (; b[i] != n; i++)
        barrier(CLK_GLOBAL_MEM_FENCE);
    a[get_global_id(0)] = i;
}

KERNEL(leaves_early) {
    if (b[get_local_id(0) + n] == 0)
        return;
    barrier(CLK_GLOBAL_MEM_FENCE); // without them
    a[get_global_id(0)] = 1;
}

kernel void shares_at_launch(global int *a, local int *scratch) {
    scratch[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    a[get_global_id(0)] = scratch[0];
}

// Its loops make a launch weigh enough to be proved.
kernel void sums_windows(global const int *in, global int *out, int width) {
    int sum = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int k = 0; k < width; k++)
            sum += in[get_global_id(0) + k];
    out[get_global_id(0)] = sum;
}

// Each item leaves numbers behind that would be bad indices for the next to use its memory.
KERNEL(indexes_by_unwritten_memory) {
    int few[4];
    long many[500];
    struct { char c; union { short s[3]; float f; } u; } mixed;
    int copy[1] = {many[n]};
    a[few[n] + copy[0] + mixed.u.s[n]] = 7;
    few[n] = many[n] = mixed.u.s[n] = 1000;
}

// An item gets to the end of a short loop before it stops, and does not go on to the endless one.
KERNEL(gathers) {
    int sum = 0;
    for (int k = 0; k < 4; k++)
        sum += b[n + k] * b[k + 1];
    while (sum == 0)
        a[1] = 1;
    a[0] = sum;
}

KERNEL(counts_down) {
    int sum = 0;
    for (uint k = 7; k >= n; k--)
        sum += b[k]; // down
    a[0] = sum;
}

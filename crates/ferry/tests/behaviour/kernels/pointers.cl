// Pointers in the four address spaces, and memory seen through more than one type.

//> run
//> data = 10..18
//> n = 2
//> out -> 12 15 11 3 -3 1 0 1 12 14 14 108
kernel void pointer_arithmetic(global const int *data, int n, global int *out) {
    global const int *p = data + n, *q = &data[5];
    out[0] = *p; out[1] = *(3 + p); out[2] = p[1 - n]; out[3] = q - p; out[4] = p - q;
    out[5] = p < q; out[6] = p == q; out[7] = p + 3 == q;
    out[8] = *p++; out[9] = *++p;
    p += n;
    p -= (uchar)2;
    out[10] = *p;
    int sum = 0;
    for (p = data + 8; p != data;) sum += *--p;
    out[11] = sum;
}

void add_private(int *to, int n) { *to += n; }
void add_local(local int *to, int n) { *to += n; }
void add_global(global int *to, int n) { *to += n; }
int from_constant(constant int *from) { return from[1]; }

//> run
//> table = 5 6 7
//> out = 100 0 0 0 -> 107 7 8 9
kernel void four_spaces(constant int *table, global int *out) {
    local int shared;
    int own = 1, array[2] = {0, 2};
    shared = 2;
    add_private(&own, from_constant(table));
    add_local(&shared, from_constant(table));
    add_private(array + 1, from_constant(table + 1));
    add_global(out, from_constant(table + 1));
    out[1] = own; out[2] = shared; out[3] = array[1];
}

//> run
//> words = 0x04030201 0x3F800000 0 0 -> 0x04FF0201 0x3F800000 0x40200000 0xBEEF0000
//> out -> 2 0x0403 1 -1 0x3F80
kernel void casts_between_element_types(global uint *words, global int *out) {
    global uchar *bytes = (global uchar *)words;
    global void *untyped = words;
    out[0] = bytes[1];
    out[1] = ((global ushort *)words)[1];
    out[2] = ((global float *)untyped)[1];
    bytes[2] = 0xFF;
    out[3] = ((global char *)untyped)[2];
    out[4] = *(global short *)(bytes + 6);
    ((global float *)words)[2] = 2.5f;
    ((global ushort *)words)[7] = 0xBEEF;
}

// Memory has no type: a store through one pointer type is seen through another.
//> run
//> x = 1
//> data = 0 -> 0x40000000
//> out -> 0x3F800000 0x40000000 0x3F800000 0x00000200 3
kernel void stores_are_seen_through_other_types(float x, global uint *data, global uint *out) {
    local float shared[2];
    out[0] = *(uint *)&x;
    *data = 1;
    *(global float *)data = x + x;
    out[1] = *data;
    shared[1] = x;
    out[2] = ((local uint *)shared)[1];
    uint word = 0;
    ((uchar *)&word)[(int)x] = 2;
    out[3] = word;
    int4 v = (int4)(1, 2, 3, 4);
    out[4] = ((int *)&v)[(int)x + 1];
}

typedef struct { int count; float mean; } Summary;

//> run 2
//> data = 0..8 -> 3 2 1 0 7 6 5 4
//> raw = 0*4 -> 1 0x3F000000 2 0x3F000000
kernel void scalars_as_vectors_and_structs(global float *data, global uint *raw) {
    size_t i = get_global_id(0);
    global float4 *wide = (global float4 *)data;
    wide[i] = wide[i].wzyx;
    ((global Summary *)raw)[i] = (Summary){i + 1, 0.5f};
}

global int *larger(global int *a, global int *b) { return *a > *b ? a : b; }

//> run 4
//> a = 1 20 3 40 -> 101 -20 103 -40
//> b = 10 2 30 4 -> -10 102 -30 104
kernel void a_buffer_chosen_at_run_time(global int *a, global int *b) {
    size_t i = get_global_id(0);
    *larger(a + i, b + i) *= -1;
    global int *other = a;
    if (i % 2) other = b;
    other[i] += 100;
}

//> run
//> a = 1 2 -> 4 8
//> b = 0 0 -> 8 16
//> turns = 3
//> out -> 5 2 7
kernel void pointers_swapped_in_a_loop(global int *a, global int *b, int turns, global int *out) {
    int x = 1, y = 2, *p = &x, *q = &y;
    local int first[1], second[1];
    local int *l = first;
    for (int turn = 0; turn < turns; turn++) {
        b[0] = 2 * a[0];
        b[1] = 2 * a[1];
        global int *old = a;
        a = b;
        b = old;
        *p += turn % 2 ? 0 : 2;
        int *t = p;
        p = q;
        q = t;
        l = l == first ? second : first;
    }
    *l = 7;
    out[0] = x; out[1] = y; out[2] = second[0];
}

typedef struct { global int *data; int step; local int *spare; int *count; } View;

int next(View *view) {
    ++*view->count;
    view->data += view->step;
    return *view->spare = *view->data;
}

//> run
//> a = 0..8
//> b = 10..18
//> which = 1
//> out -> 2 4 13 13 3
kernel void pointers_in_structs(global int *a, global int *b, int which, global int *out) {
    local int spare;
    int count = 0;
    View views[2] = {{a, 2, &spare, &count}, {b, 3, &spare, &count}};
    View copy = views[which];
    out[0] = next(&views[0]); out[1] = next(views); out[2] = next(&copy);
    out[3] = spare; out[4] = count;
}

void advance(global int **p, int n) { *p += n; }

//> run
//> a = 0..4
//> b = 10..14
//> which = 1
//> out -> 12 0 9
kernel void pointers_to_pointers(global int *a, global int *b, int which, global int *out) {
    global int *rows[2] = {a, b};
    int x = 0, *p = &x, **pp = &p;
    advance(&rows[which], 2);
    **pp = 9;
    out[0] = *rows[1]; out[1] = *rows[0]; out[2] = x;
}

typedef struct Node { int value; struct Node *next; } Node;

//> run
//> n = 4
//> out -> 3210
kernel void a_linked_list(int n, global int *out) {
    Node nodes[4], *head = 0;
    for (int i = 0; i < n; i++) {
        nodes[i] = (Node){i, head};
        head = &nodes[i];
    }
    int digits = 0;
    for (Node *node = head; node; node = node->next) digits = 10 * digits + node->value;
    *out = digits;
}

//> run
//> maybe = null
//> out -> -1 1
//> run
//> maybe = 42
//> out -> 42 0
kernel void a_null_buffer(global const int *maybe, global int *out) {
    out[0] = maybe ? *maybe : -1;
    out[1] = maybe == 0;
}

//> run 2
//> a = 1 2 -> 21 41
//> b = @a
//> c = @a
//> out -> 11 21 21 41
kernel void one_buffer_passed_three_times(global int *a, global int *b, global const int *c,
                                          global int2 *out) {
    size_t i = get_global_id(0);
    a[i] *= 10;
    b[i] += 1;
    out[i].x = c[i];
    a[i] += b[i] - 1;
    out[i].y = c[i];
}

//> run
//> words = 0 -> 0x00030000
//> bytes = @words
//> out -> 0x00030000
kernel void one_buffer_at_two_types(global uint *words, global uchar *bytes, global uint *out) {
    bytes[2] = 3;
    *out = *words;
}

//> run 251 local 64
//> bytes -> 0..251
//> shorts -> 1000..1251
//> pairs = 0*502 -> 1*502
kernel void narrow_neighbours_write_at_once(global uchar *bytes, global short *shorts,
                                            global char2 *pairs) {
    size_t i = get_global_id(0);
    bytes[i] = i;
    shorts[i] = 1000 + i;
    pairs[i] += (char)1;
}

//> run 64 local 64
//> out -> 1..64 0
//> wide -> 501..564 500
kernel void narrow_neighbours_in_local_memory(global int *out, global int *wide) {
    local uchar bytes[64];
    local ushort shorts[64];
    size_t i = get_local_id(0);
    bytes[i] = i;
    shorts[i] = 500 + i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = bytes[(i + 1) % 64];
    wide[i] = shorts[(i + 1) % 64];
}

//> run
//> in = 1 2
//> out = 0 0 -> 6 3
kernel void qualified_pointers(global const int *restrict in, volatile global int *const out) {
    volatile int counter = 0;
    for (int i = 0; i < 3; i++) {
        counter++;
        out[0] += in[1];
    }
    out[1] = counter;
}

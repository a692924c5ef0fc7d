// Structs, unions, enums, arrays and their initialisers.

typedef struct { char a; int b; short c; } Padded;
typedef struct { uchar a; uchar3 v; Padded inner[2]; float2 last; } Nested;
typedef struct { char a; char b __attribute__((aligned(16))); } Raised;
typedef struct __attribute__((aligned(64))) { int only; } Line;
typedef union { char bytes[5]; int word; } Odd;

//> run
//> out -> 12 4 8 40 4 8 32 32 16 64 8 12
kernel void layout(global int *out) {
    Padded p[2];
    Nested n;
    Raised r;
    out[0] = sizeof(Padded);
    out[1] = (char *)&p[0].b - (char *)p; out[2] = (char *)&p[0].c - (char *)p;
    out[3] = sizeof(Nested);
    out[4] = (char *)&n.v - (char *)&n; out[5] = (char *)n.inner - (char *)&n;
    out[6] = (char *)&n.last - (char *)&n;
    out[7] = sizeof(Raised); out[8] = &r.b - &r.a;
    out[9] = sizeof(Line); out[10] = sizeof(Odd); out[11] = (char *)&p[1] - (char *)p;
}

//> run 2
//> data = 0xFF 2 3   4 5 0xFFFE -> _ 4 _   _ 7 _
//> out -> -1 3 4 -2
kernel void padded_fields_in_a_buffer(global Padded *data, global int2 *out) {
    global Padded *mine = &data[get_global_id(0)];
    out[get_global_id(0)] = (int2)((int)mine->a, (int)(*mine).c);
    mine->b += mine->a + mine->c;
}

typedef struct { int x, y; } Point;
typedef struct { Point corners[2]; float weight; } Box;

Point swapped(Point p) {
    int x = p.x;
    p.x = p.y;
    p.y = x;
    return p;
}

//> run
//> boxes = 1 2 3 4 0.5  0*10 -> 1 2 3 4 0.5  4 3 3 4 0.5  1 2 3 4 1.5
//> pick = 1
//> out -> 3 4 2 4 3
kernel void structs_are_copied_by_value(global Box *boxes, int pick, global int *out) {
    Box original = boxes[0], copy = original;
    copy.corners[0] = swapped(original.corners[1]);
    boxes[1] = copy;
    boxes[2] = boxes[0];
    boxes[2].weight += 1;
    out[0] = original.corners[1].x;
    out[1] = swapped(original.corners[pick]).x;
    out[2] = (pick ? original : copy).corners[0].y;
    Point a, b;
    a = b = original.corners[1];
    a = swapped(a);
    out[3] = a.x; out[4] = b.x;
}

//> run 3 local 3
//> box = 1 2 3 4 0.5
//> point = 7 8
//> out -> 101 4 8   102 4 8   103 4 8
kernel void each_item_has_its_own_struct_parameter(Box box, Point point, global int *out) {
    int i = get_global_id(0);
    box.corners[0].x += 100 + i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[3 * i] = box.corners[0].x;
    out[3 * i + 1] = box.corners[(int)(box.weight * 2)].y;
    out[3 * i + 2] = point.y;
}

typedef union { float f; uint u; uchar bytes[4]; ushort2 halves; } Word;

//> run
//> x = 1
//> shared = 0x11223344 -> 0x11AA3344
//> out -> 0x3F800000 0x3F 0x3F80 0x40000000 0x1122 7
kernel void unions_share_their_bytes(float x, global Word *shared, global uint *out) {
    Word w, first = {.u = 7};
    w.f = x;
    out[0] = w.u; out[1] = w.bytes[3]; out[2] = w.halves.y;
    w.bytes[(int)x + 1] = 0;
    w.bytes[3]++;
    out[3] = w.u; out[4] = shared->halves.y; out[5] = first.bytes[0];
    shared->bytes[2] = 0xAA;
}

enum Colour { RED, GREEN = 5, BLUE, BELOW = -2, NEXT, TWICE = BLUE * 2 };
typedef enum { OFF, ON } Switch;

//> run
//> n = 6
//> out -> 0 6 -1 12 4 1 24
kernel void enums_count(int n, global int *out) {
    enum Colour c = (enum Colour)n;
    Switch s = c == BLUE ? ON : OFF;
    int sized[BLUE];
    out[0] = RED; out[1] = BLUE; out[2] = NEXT; out[3] = TWICE;
    out[4] = sizeof c; out[5] = s; out[6] = sizeof sized;
}

int row_sum(int row[], int count) { return count == 3 ? row[0] + row[1] + row[2] : -1; }
int corner(int grid[][3]) { return grid[1][2]; }

//> run
//> i = 1
//> out -> 12 33 12 11 24 12 10 123
kernel void arrays_of_arrays(int i, global int *out) {
    int grid[2][3], cube[2][3][4];
    for (int y = 0; y < 2; y++)
        for (int x = 0; x < 3; x++) {
            grid[y][x] = 10 * y + x;
            for (int z = 0; z < 4; z++) cube[y][x][z] = 100 * y + 10 * x + z;
        }
    int (*row)[3] = grid + i;
    out[0] = grid[i][i + 1]; out[1] = row_sum(grid[i], 3); out[2] = corner(grid);
    out[3] = (*row)[1]; out[4] = sizeof grid; out[5] = sizeof grid[0]; out[6] = 0[grid[i]];
    out[7] = cube[i][2 * i][3];
}

//> run
//> x = 9
//> out -> 1 9 0 0   0 0 7 8 0 5   1 2 3 0   1 0 9 0   6 3
kernel void array_initialisers(int x, global int *out) {
    int partial[4] = {1, x};
    int designated[] = {[2] = 7, 8, [5] = 5};
    int flat[2][2] = {1, 2, 3};
    int braced[2][2] = {{1}, {x,},};
    char text[] = "hi";
    for (int i = 0; i < 4; i++) out[i] = partial[i];
    for (int i = 0; i < 6; i++) out[4 + i] = designated[i];
    for (int i = 0; i < 4; i++) out[10 + i] = flat[i / 2][i % 2];
    for (int i = 0; i < 4; i++) out[14 + i] = braced[i / 2][i % 2];
    out[18] = sizeof designated / sizeof *designated;
    out[19] = sizeof text + text[2];
}

//> run
//> x = 9
//> out -> 0*4 0.0   1 2 9 0 0.0   0 0 0 9 2.5   1 2 3 4 5.0   9 8 8 9 1.0
kernel void struct_initialisers(int x, global Box *out) {
    Box zero = {0}, nested = {{{1, 2}, {x}}}, named = {.weight = 2.5f, .corners[1].y = x};
    Box flat = {1, 2, 3, 4, 5};
    Point p = {.y = 8, .x = x};
    out[0] = zero; out[1] = nested; out[2] = named; out[3] = flat;
    out[4] = (Box){{p, swapped((Point){x, 8})}, 1};
}

//> run
//> n = 3
//> out -> 1 1 1
kernel void an_initialiser_runs_each_time(int n, global int *out) {
    for (int i = 0; i < n; i++) {
        int counts[40] = {0};
        counts[n]++;
        out[i] = counts[3];
    }
}

constant int PRIMES[] = {2, 3, 5, 7, 11};
constant Box UNIT = {{{0, 0}, {1, 1}}, 0.5f};
constant float4 AXES[2] = {(float4)(1, 2, 3, 4), (float4)(5)};
constant char NAME[] = "ferry";
constant short SIGNS[2][2] = {{1, -1}, {-2, 2}};
constant int LIMIT = 3 * 4 + 1;

//> run
//> i = 1
//> out -> 11 1 5 3 101 -2 13 20 121
kernel void program_scope_constants(int i, global int *out) {
    constant int here[] = {10, 20};
    constant char *word = "xyz";
    Box box = UNIT;
    out[0] = PRIMES[i + 3]; out[1] = box.corners[i].y; out[2] = AXES[i].w; out[3] = AXES[0].z;
    out[4] = NAME[i]; out[5] = SIGNS[i][0]; out[6] = LIMIT; out[7] = here[i]; out[8] = word[i];
}

//> run 4
//> n = 1000
//> out -> 499500 500500 501500 502500
kernel void a_large_private_array(int n, global int *out) {
    int held[1000], sum = 0;
    for (int i = 0; i < n; i++) held[i] = i + get_global_id(0);
    for (int i = 0; i < n; i++) sum += held[i * 7 % n];
    out[get_global_id(0)] = sum;
}

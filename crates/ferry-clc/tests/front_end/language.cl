// Uses every part of the language at least once, and compiles without a warning.
#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#define MAX(a, b) ({ typeof(a) a_ = (a); typeof(b) b_ = (b); a_ > b_ ? a_ : b_; })

typedef unsigned int uint;
typedef float4 colour;
typedef float pair __attribute__((ext_vector_type(2)));
typedef enum { RED, GREEN = 4, BLUE, } channel;
typedef struct node { struct node* next; int value; } node;
typedef struct { float3 p; uint id; bool alive; short history[40]; } particle;
struct __attribute__((packed)) header { char tag; int size; float2 at[2]; particle owner; };
union word { float f; uint u; struct { ushort lo, hi; }; uchar bytes[4]; };

extern constant int table[];
constant int table[] = { [2] = 7, 8, [0] = BLUE };
constant float4 axes[2] = { (float4)(1, 0, 0, 0) * 2.0f, 1.0f };
constant char* constant greeting = "hello" ", world";
constant int* constant middle = &table[2];
const int rows = 3;
_Static_assert(sizeof(table) == 16, "four elements");

static inline particle moved(particle, float);
float __attribute__((overloadable)) twice(float x) { return x + x; }
int __attribute__((overloadable)) twice(int x) { return x << 1; }
inline float dot(particle a, particle b) { return dot(a.p, b.p); }
void swap(int* a, int* b) { int t = *a; *a = *b; *b = t; }
int sum(const int m[][rows], int count) { return count ? m[0][1] + 1[m][2] : 0; }

static inline particle moved(particle q, float by) {
    q.p += by;
    return by > 0 ? q : (particle){ .id = 1, .history[3] = 2 };
}

kernel void fill(global int* restrict out, int value) { out[get_global_id(0)] = value; }

kernel __attribute__((reqd_work_group_size(8, 2, 1))) __attribute__((vec_type_hint(float4)))
void aggregates(global particle* all, particle seed, global struct header* h, global int* out) {
    particle a = seed, b = { 1.0f, 2, true, 3, 4 }, many[20] = { { 0 } };
    all[0] = all[1] = moved(moved(a, 1), b.p.x);
    many[*out] = all[2];
    out[1] = moved(many[1], 2).history[out[0]] + dot(a, b);
    h->size += h[1].at[out[2]].y;
    h->at[1].yx = (float2)(h->tag, 2);
    h->owner = a;
    a = h[1].owner;
    union word w = { .hi = 0x3f80 }, copy = w;
    node last = { NULL, 1 }, first = { &last, copy.bytes[3] };
    for (node* at = &first; at; at = at->next) out[3] += at->value;
    int grid[2][rows] = { 1, 2, 3, { 4 } };
    char word[] = "abc";
    swap(&grid[0][0], (int[]){ 5, 6 } + 1);
    fill(out, sum(grid, 2) + word[*out] + greeting[*out] + middle[*out]);
}

kernel void vectors(global colour* v, global uchar16* bytes, constant int3* c, global half* h) {
    colour a = (colour)(v[0].wz, (pair)(1)), b = { 1, 2, 3, 4 };
    a.xz = b.hi;
    a.odd.y++;
    v[1].s03 -= a.even * 0.5;
    int4 less = a < b && !a;
    v[2] = less ? -a : axes[less.x & 1];
    v[3] = (less.y ? a : 2) + (float4)(1, 2, 3, 4).xxyy + b[c->x] + (a + b)[c->y];
    int3 d = ~c[0] >> 2;
    d.hi = d.lo << (uint2)(1, 2);
    bytes[0].lo.s7 = (bytes[1] + 1).sF % vec_step(d);
    vstore_half(twice(a.x) + twice(d.z), 0, &h[1]);
}

kernel void control(global volatile int* out, local float* scratch, global void* raw, int n) {
    local int shared[4] __attribute__((aligned(64)));
    constant int steps[] = { 1, 2, 4 };
    bool seen = false, flags[2] = { n, raw };
    if (n < 0) goto done;
#pragma unroll 2 * 2
    for (int i = 0, j = n; i < j; i++, j--) {
        if (i == 3) continue; else if (j == 5) break;
        do {
            switch ((channel)out[i]) {
                int skipped;
            case RED: skipped = 1;
            case GREEN: case BLUE: seen |= out[j] > 0 || skipped; break;
            default: continue;
            case 9: goto next;
            }
        } while (0);
        while (out[0]-- && flags[i & 1]) shared[i & 3] = MAX(steps[j % 3], n);
    next:;
    }
    event_t copied = async_work_group_copy(scratch, (global const float*)raw, 4, 0);
    wait_group_events(1, &copied);
    barrier(CLK_LOCAL_MEM_FENCE);
    global int* end = (global int*)(raw + 8) - (uint)n;
    n ? (void)(*end = end - out) : (void)0;
    out[1] = ((size_t)end & 15) + (end > out) + shared[0] + sizeof(int[rows]) + 'a';
done:
    out[2] = seen;
}

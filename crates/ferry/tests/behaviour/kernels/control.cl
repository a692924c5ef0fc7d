// Statements, scopes and functions.

//> run 4
//> in = -5 0 5 50
//> out -> 1 2 3 4
//> dangling -> 0 0 2 1
kernel void branches(global const int *in, global int *out, global int *dangling) {
    size_t i = get_global_id(0);
    int x = in[i];
    if (x < 0) out[i] = 1;
    else if (!x) out[i] = 2;
    else if (x < 10) { out[i] = 3; }
    else out[i] = 4;
    dangling[i] = 0;
    if (x > 0)
        if (x > 10) dangling[i] = 1;
        else dangling[i] = 2;
}

//> run
//> n = 10
//> out -> 45 25 4 10 20 5 55
//> run
//> n = 0
//> out -> 0 0 0 1 0 0 0
kernel void loops(int n, global int *out) {
    int sum = 0, i;
    for (i = 0; i < n; i++) sum += i;
    out[0] = sum;
    for (i = sum = 0; i < n; i++) {
        if (i % 2 == 0) continue;
        sum += i;
    }
    out[1] = sum;
    for (i = 0;; i++)
        if (i * i >= n) break;
    out[2] = i;
    i = 0;
    do i++; while (i < n);
    out[3] = i;
    i = sum = 0;
    do {
        if (i % 2) continue;
        sum += i;
    } while (++i < n);
    out[4] = sum;
    int low = 0;
    for (int high = n; low < high; low++, high--);
    out[5] = low;
    sum = 0;
    while (n--) sum += n + 1;
    out[6] = sum;
}

//> run 6
//> in = 1 2 3 6 7 27
//> out -> 0 1 7 8 16 111
kernel void items_loop_for_different_times(global const uint *in, global int *out) {
    int steps = 0;
    for (uint x = in[get_global_id(0)]; x != 1; x = x % 2 ? 3 * x + 1 : x / 2) steps++;
    out[get_global_id(0)] = steps;
}

//> run
//> n = 100000
//> out -> 704982704 100000
kernel void a_long_loop_runs_to_its_end(uint n, global uint *out) {
    uint sum = 0, i = 0;
    for (; i < n; i++) sum += i;
    out[0] = sum; out[1] = i;
}

//> run
//> n = 30
//> out -> 2 3 5 7 11 13 17 19 23 29
kernel void nested_loops(int n, global int *out) {
    #pragma unroll 2
    for (int candidate = 2; candidate < n; candidate++) {
        int divisor = 2;
        for (; divisor < candidate; divisor++)
            if (candidate % divisor == 0) break;
        if (divisor < candidate) continue;
        *out++ = candidate;
    }
}

//> run 8
//> in = 0 1 2 3 4 -7 1000000 9
//> out -> 11 10 100 100 11000 10000 5 11000
kernel void switches_fall_through(global const int *in, global int *out) {
    int sum = 0;
    switch (in[get_global_id(0)]) {
    case 0: sum += 1;
    case 1: sum += 10; break;
    case 2:
    case 1 + 2: { sum += 100; break; }
    default: sum += 1000;
    case -7: sum += 10000; break;
    case 1000000: sum = 5;
    }
    out[get_global_id(0)] = sum;
}

//> run
//> text = 97 32 98 -1 97 46 97
//> out -> 2 1 1 4 5
kernel void switches_in_a_loop(global const char *text, global int *out) {
    int as = 0, others = 0, negative = 0, after = 0, i = 0;
    for (bool is_done = false; !is_done; i++) {
        switch (text[i]) {
        case ' ': continue;
        case 'a': as++; break;
        case '.': is_done = true; continue;
        default:
            switch (text[i] < 0) {
            case 1: negative++; break;
            case 0: for (;;) { others++; break; }
            }
        }
        after++;
    }
    switch (i) { case 99: i = 0; }
    out[0] = as; out[1] = others; out[2] = negative; out[3] = after; out[4] = i - 1;
}

//> run 3
//> wanted = 12 1 100
//> out -> 34 11 -1
//> steps -> 1 1 11
kernel void forward_goto(global const int *wanted, global int *out, global int *steps) {
    size_t i = get_global_id(0);
    int x, y, count = 0;
    for (y = 1; y < 5; y++)
        for (x = 1; x < 5; x++)
            if (x * y == wanted[i]) goto found;
    out[i] = -1;
    count += 10;
    goto done;
found:
    out[i] = 10 * y + x;
done:
    steps[i] = count + 1;
}

//> run 6 local 3
//> n = 4
//> out = 9*6 -> 0 1 9 3 9 9
kernel void early_returns(int n, global int *out) {
    int i = get_global_id(0);
    if (i >= n) return;
    for (int k = 0; k < n; k++)
        if (k == 2 && i == k) return;
    out[i] = i;
}

typedef int Count;

//> run
//> x = 1
//> out -> 2 3 1 7 1 5
kernel void scopes_shadow(int x, global int *out) {
    {
        int x = 2;
        out[0] = x;
        for (int x = 3; x < 4; x++) out[1] = x;
    }
    out[2] = x;
    {
        int Count = 7;
        out[3] = Count;
    }
    Count again = x;
    out[4] = again;
    // Names that mean something in the languages that Ferry emits.
    int class = 1, template = 1, threadIdx = 1, new = 1, var = 1;
    out[5] = class + template + threadIdx + new + var;
}

int defined_later(int x);
static inline int square(int x) { return x * x; }
int nothing_taken(void) { return 7; }
char narrowed(int x) { return x; }
float halved(float x) { return x / 2; }
int changes_its_own(int x) { return x += 5; }

int first_factor(int n) {
    for (int d = 2; d < n; d++)
        if (n % d == 0) return d;
    return n;
}

void divide(int a, int b, int *quotient, int *remainder) {
    if (b == 0) return;
    *quotient = a / b;
    *remainder = a % b;
}

//> run
//> x = 3
//> out -> 81 19 7 44 15 8 3 10 5 2
kernel void functions(int x, global int *out) {
    int quotient = -1, remainder = -1;
    out[0] = square(square(x)); out[1] = defined_later(x); out[2] = nothing_taken();
    out[3] = narrowed(100 * x); out[4] = halved(x) * 10; out[5] = changes_its_own(x); out[6] = x;
    out[7] = first_factor(7 * x) + first_factor(7);
    divide(17, x, &quotient, &remainder);
    divide(17, 0, &quotient, &remainder);
    out[8] = quotient; out[9] = remainder;
}

int defined_later(int x) { return square(x) + square(x) + 1; }

//> run 2
//> data = 1 2 -> 2 4
kernel void doubles_its_element(global int *data) { data[get_global_id(0)] *= 2; }

//> run 2
//> data = 1 2 -> 4 8
__kernel void calls_a_kernel(__global int *data) {
    doubles_its_element(data);
    doubles_its_element(data);
}

int counted(int *count) { return (*count)++; }

//> run
//> data = 10 20 30 -> 15 21 30
//> out -> 2
kernel void a_place_is_evaluated_once(global int *data, global int *out) {
    int count = 0;
    data[counted(&count)] += 5;
    data[counted(&count)]++;
    (void)sizeof(counted(&count));
    *out = count;
}

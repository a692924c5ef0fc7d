// Every line that these print starts with a bar, to tell it from the test runner's own.

void report(int i) {
    printf("|item %d of %d\n", i, get_global_size(0));
}

kernel void formats(int i, float x, global int *results) {
    results[0] = printf("|plain 100%%\n");
    printf("|%d %5u %-4x| %#o %c %hhd\n", -i, i, 255, 8, 'A' + i, 200);
    printf("|%f %.2e %g %+8.3f %a\n", x, x * 1000, x / 8, -x, x);
    printf("|%s %6.3s| %*d %.*f\n", "100%d", "abcdef", -4, i, 1, x);
    printf("|%v4hlf %#v2hhx %3v3hld\n", (float4)(x, 0, -1, INFINITY), (uchar2)(1, 255), (int3)i);
}

kernel void every_item(global int *results) {
    report(get_global_id(0));
}

// Each record takes 17 words.
kernel void flood(global int *results) {
    atomic_inc(&results[-printf("|%v16hhu\n", (uchar16)0)]);
}

// A run is WIDTH consecutive elements, which one item loads or stores at once.

#define UNPACK_1(to, at, v) to[at] = v
#define UNPACK_2(to, at, v) UNPACK_1(to, at, v.lo), UNPACK_1(to, at + 1, v.hi)
#define UNPACK_4(to, at, v) UNPACK_2(to, at, v.lo), UNPACK_2(to, at + 2, v.hi)
#define UNPACK_8(to, at, v) UNPACK_4(to, at, v.lo), UNPACK_4(to, at + 4, v.hi)
#define UNPACK_16(to, at, v) UNPACK_8(to, at, v.lo), UNPACK_8(to, at + 8, v.hi)

#define LIST_1(from, at) from[at]
#define LIST_2(from, at) LIST_1(from, at), LIST_1(from, at + 1)
#define LIST_4(from, at) LIST_2(from, at), LIST_2(from, at + 2)
#define LIST_8(from, at) LIST_4(from, at), LIST_4(from, at + 4)
#define LIST_16(from, at) LIST_8(from, at), LIST_8(from, at + 8)

#define UNROLLED(i, count) _Pragma("unroll") for (uint i = 0; i < (count); i++)

// Fills the array `run` from element `first` of a source on.
#define LOAD_RUN(source, run, first)                                                \
    do {                                                                            \
        VECTOR(source##_T, WIDTH) loaded = source##_LOAD_RUN(WIDTH, (first));       \
        PASTE(UNPACK_, WIDTH)(run, 0, loaded);                                      \
    } while (0)

// The same near the end, past which the last element is repeated.
#define LOAD_LAST_RUN(source, run, first, len) \
    UNROLLED(lane, WIDTH) run[lane] = source##_LOAD(min((index_t)(first) + lane, (len) - 1))

#define PACKED(T, run) (VECTOR(T, WIDTH))(PASTE(LIST_, WIDTH)(run, 0))
#define STORE_RUN(T, to, first, run) *(global VECTOR(T, WIDTH) *)((to) + (first)) = PACKED(T, run)

// What every goal's kernel starts with. Ferry writes the macros that depend on the problem.
//
// A launch covers whole rows of ROW points, and each item takes rows that follow one another. The
// statements between FOR_EACH_ROW and END_ROW see the row's results as `scores`.

// Unfused, + - and * give the same bits wherever a point is scored.
#ifndef __FAST_RELAXED_MATH__
#pragma OPENCL FP_CONTRACT OFF
#endif

// The values of GOAL, which is 0 for the goal `first`.
#define MAX 1
#define MIN 2
#define SUM 3
#define COUNT 4

// In a vector, of which the prover of bounds assumes nothing, so that one proof holds for every launch.
typedef ulong4 Job;
#define FIRST x
#define ROWS y
#define ROWS_PER_ITEM z
#define BAR w

// A NaN is neither.
#define IS_HIT(score) (((score) < 0) | ((score) > 0))

#define EACH_POINT _Pragma("unroll") for (uint j = 0; j < ROW; j++)

#define FOR_EACH_ROW                                                                          \
    const ulong rows_before = get_global_id(0) * job.ROWS_PER_ITEM;                           \
    const uint own_rows = min(job.ROWS - min(rows_before, job.ROWS), job.ROWS_PER_ITEM);      \
    uint rows_left = own_rows;                                                                \
    START_WALK                                                                                \
    while (rows_left != 0) {                                                                  \
        OPEN_LOOPS                                                                            \
        T scores[ROW];                                                                        \
        SCORE_ROW

#define ROWS_DONE (own_rows - rows_left)

#define END_ROW        \
        rows_left--;   \
        CLOSE_LOOPS    \
    }

// Arrays and matrices: that each argument reaches its place.

#include "testing.h"

static const int32_t TWO = 2, TEN = 10;

static void making(void) {
    // Each type, with a number that only one of its width and sign gives back.
    const double expected[] = {-1, 255, -1, 65535, -1, 4294967295.0, -1, 18446744073709551615.0};
    ferry_array *a, *b;
    ferry_type type;
    for (ferry_type given = FERRY_INT8; given <= FERRY_UINT64; given++) {
        OK(ferry_array_new(NULL, given, 1, &(int64_t){-1}, &a));
        OK(ferry_array_type(a, &type));
        HOLDS(a, expected[given - FERRY_INT8]);
        CHECK(type == given);
    }

    OK(ferry_array_iota(NULL, FERRY_INT32, 3, &TEN, &TWO, &a));
    OK(ferry_array_set(a, 1, FERRY_DOUBLE, &(double){7}));
    OK(ferry_array_resized(a, 4, &b));
    HOLDS(b, 10, 7, 14, 0);
    OK(ferry_array_copy(a, &b));
    OK(ferry_array_write(a, FERRY_INT32, 3, (int32_t[]){1, 2, 3}));
    OK(ferry_array_concatenate(2, (ferry_array *[]){a, b}, &b));
    OK(ferry_array_copy_to(b, NULL, &b));
    HOLDS(b, 1, 2, 3, 10, 7, 14);

    ferry_buffer *buffer;
    OK(ferry_array_buffer(a, &buffer));
    OK(ferry_array_from_buffer(buffer, FERRY_UINT32, &b));
    OK(ferry_array_fill(b, FERRY_INT32, &TEN));
    HOLDS(a, 10, 10, 10);

    ferry_queue *queue;
    ferry_event *event;
    ferry_priority priority;
    ferry_queue_options *options = ferry_queue_options_new();
    double mean;
    OK(ferry_queue_options_priority(options, FERRY_INTERACTIVE));
    OK(ferry_queue_new(NULL, options, &queue));
    OK(ferry_array_random(NULL, FERRY_FLOAT, 10000, 5, &a));
    OK(ferry_array_on(a, queue, &b));
    OK(ferry_array_queue(b, &queue));
    OK(ferry_queue_priority(queue, &priority));
    OK(ferry_array_evaluate(b, &event));
    OK(ferry_event_wait(event));
    OK(ferry_array_reduce(b, "mean", FERRY_DOUBLE, &mean));
    CHECK(priority == FERRY_INTERACTIVE && mean > 0.48 && mean < 0.52);
}

static void computing(void) {
    ferry_array *a = INTS(1, 4, 9), *b;
    ferry_type type;
    OK(ferry_array_unary(a, "sqrt", &b));
    OK(ferry_array_binary(a, "subtract", b, &b));
    HOLDS(b, 0, 2, 6);
    OK(ferry_array_select(b, a, INTS(-1), &b));
    HOLDS(b, -1, 4, 9);
    OK(ferry_array_update(a, "subtract", INTS(3)));
    OK(ferry_array_update_number(a, "add", FERRY_INT32, &TWO));
    OK(ferry_array_cast(a, FERRY_FLOAT, &b));
    OK(ferry_array_binary_number(b, "divide", FERRY_DOUBLE, &(double){2}, &b));
    OK(ferry_array_type(b, &type));
    HOLDS(b, 0, 1.5, 4);
    CHECK(type == FERRY_FLOAT);

    ferry_args *args = ferry_args_new();
    OK(ferry_args_array(args, "x", b));
    OK(ferry_args_float(args, "half_of", 0.5));
    OK(ferry_args_int(args, "n", -3));
    OK(ferry_array_eval("x * half_of + n", args, &b));
    OK(ferry_array_type(b, &type));
    HOLDS(b, -3, -2.25, -1);
    CHECK(type == FERRY_FLOAT);
}

static void rearranging(void) {
    ferry_array *a = INTS(5, 6, 7), *b;
    OK(ferry_array_gather(a, INTS(2, 0), &b));
    HOLDS(b, 7, 5);
    OK(ferry_array_scatter(a, INTS(1), INTS(2)));
    OK(ferry_array_swap_pairs(a, INTS(0), INTS(2)));
    HOLDS(a, 7, 2, 5);
    OK(ferry_array_sorted(a, FERRY_DESCENDING, &b));
    HOLDS(b, 7, 5, 2);
    OK(ferry_array_argsort(a, FERRY_ASCENDING, &b));
    HOLDS(b, 1, 2, 0);
    OK(ferry_array_sort_by_key(a, b = INTS(1, 2, 3), FERRY_ASCENDING));
    HOLDS(b, 2, 3, 1);
    OK(ferry_array_searchsorted(a, INTS(5), FERRY_RIGHT, &b));
    HOLDS(b, 2);
    OK(ferry_array_histogram(a, 2, 0, 8, &b));
    HOLDS(b, 1, 2);
    OK(ferry_array_histogram_with_edges(a, 3, (double[]){0, 6, 9}, &b));
    HOLDS(b, 2, 1);

    size_t count;
    OK(ferry_array_assign(a, INTS(3, 1, 3)));
    OK(ferry_array_unique(a, &b));
    HOLDS(b, 1, 3);
    OK(ferry_array_filter(a, INTS(0, 1, 1), &b));
    HOLDS(b, 1, 3);
    OK(ferry_array_partition(a, INTS(0, 1, 0), &count, &b));
    HOLDS(b, 1, 3, 3);
    CHECK(count == 1);
}

static int64_t awaited(ferry_pending *pending) {
    int64_t value;
    double fraction;
    ferry_event *event;
    OK(ferry_pending_event(pending, &event));
    OK(ferry_event_wait(event));
    OK(ferry_pending_cancel(pending)); // Too late to matter.
    OK(ferry_pending_read(pending, FERRY_INT64, &value));
    OK(ferry_pending_progress(pending, &fraction));
    CHECK(fraction == 1);
    return value;
}

static void reducing(void) {
    ferry_array *a = INTS(3, 1, 2), *b;
    int64_t value = 10;
    OK(ferry_array_reduce_with(a, "a * b", FERRY_INT64, &value, &value));
    CHECK(value == 60);
    OK(ferry_array_dot(a, a, FERRY_INT64, &value));
    CHECK(value == 14);

    ferry_pending *pending;
    OK(ferry_array_start_reduce(a, "argmin", &pending));
    CHECK(awaited(pending) == 1);
    OK(ferry_array_start_dot(a, a, &pending));
    CHECK(awaited(pending) == 14);
    OK(ferry_array_start_reduce_with(a, "a * b", FERRY_INT32, &TWO, &pending));
    CHECK(awaited(pending) == 12);

    OK(ferry_array_inclusive_scan(a, &b));
    HOLDS(b, 3, 4, 6);
    OK(ferry_array_exclusive_scan(a, &b));
    HOLDS(b, 0, 3, 4);
    OK(ferry_array_inclusive_scan_with(a, "a * b", &b));
    HOLDS(b, 3, 3, 6);
    OK(ferry_array_exclusive_scan_with(a, "a * b", FERRY_INT32, &TEN, &b));
    HOLDS(b, 10, 30, 30);
}

static ferry_array *by_rows(const ferry_matrix *matrix) {
    ferry_array *array;
    OK(ferry_matrix_array(matrix, FERRY_ROW_MAJOR, &array));
    return array;
}

static void matrices(void) {
    ferry_matrix *a, *b, *x;
    size_t rows, columns, order[2];
    ferry_layout layout;
    OK(ferry_matrix_new(INTS(1, 4, 2, 4), 2, 2, FERRY_COLUMN_MAJOR, &a));
    OK(ferry_matrix_new(INTS(5, 12), 1, 2, FERRY_ROW_MAJOR, &b));
    OK(ferry_matrix_transposed(b, &b));
    OK(ferry_matrix_shape(b, &rows, &columns, &layout));
    CHECK(rows == 2 && columns == 1 && layout == FERRY_COLUMN_MAJOR);

    const char *warning;
    double number, sign;
    OK(ferry_matrix_solve(a, b, &x));
    OK(ferry_matrix_warning(x, &warning));
    OK(ferry_matrix_residual(a, x, b, &number));
    HOLDS(by_rows(x), 1, 2);
    CHECK(!*warning && number < 1e-12);
    OK(ferry_matrix_multiply(a, x, &x));
    HOLDS(by_rows(x), 5, 12);
    OK(ferry_matrix_determinant(a, &number));
    CHECK(is_near(number, -4));
    OK(ferry_matrix_log_determinant(a, &sign, &number));
    CHECK(sign == -1 && is_near(number, 1.386294));

    ferry_lu *lu;
    OK(ferry_lu_new(a, &lu));
    OK(ferry_lu_solve(lu, b, &x));
    HOLDS(by_rows(x), 1, 2);
    OK(ferry_lu_inverse(lu, &x));
    HOLDS(by_rows(x), -1, 0.5, 1, -0.25);
    OK(ferry_lu_factors(lu, &x));
    HOLDS(by_rows(x), 4, 4, 0.25, 1);
    OK(ferry_lu_row_order(lu, 2, order));
    OK(ferry_lu_determinant(lu, &number));
    CHECK(order[0] == 1 && is_near(number, -4));
    OK(ferry_lu_log_determinant(lu, &sign, &number));
    CHECK(sign == -1 && is_near(number, 1.386294));
    OK(ferry_lu_in_place(a, &lu));
    HOLDS(by_rows(a), 4, 4, 0.25, 1);

    ferry_array *lopsided;
    OK(ferry_array_new(NULL, FERRY_DOUBLE, 4, (double[]){1, 0, 0, 1e-20}, &lopsided));
    OK(ferry_matrix_new(lopsided, 2, 2, FERRY_ROW_MAJOR, &a));
    OK(ferry_matrix_inverse(a, &x));
    OK(ferry_matrix_warning(x, &warning));
    CHECK(strstr(warning, "singular"));
    OK(ferry_lu_new(a, &lu));
    OK(ferry_lu_condition(lu, &number));
    OK(ferry_lu_warning(lu, &warning));
    CHECK(number > 1e19 && strstr(warning, "singular"));
}

int main(void) {
    making();
    computing();
    rearranging();
    reducing();
    matrices();
    return EXIT_SUCCESS;
}

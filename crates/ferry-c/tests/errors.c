// The error paths that need more than one bad argument, which test_refusals.py covers.

#include <math.h>

#include "testing.h"

static void errors_themselves(void) {
    CHECK(ferry_error_code(NULL) == FERRY_OK);
    OK(ferry_free(NULL));
    uint64_t junk[8] = {0};
    FAILS(ferry_free(junk), INVALID_ARGUMENT, "not one of Ferry's");
    FAILS(ferry_free((char *)junk + 1), INVALID_ARGUMENT, "not one of Ferry's");

    ferry_args *args = ferry_args_new();
    CHECK(ferry_error_code((ferry_error *)args) == FERRY_ERROR_INVALID_ARGUMENT);
    CHECK(strstr(ferry_error_message((ferry_error *)args), "not a ferry_error"));
    FAILS(ferry_array_reverse((ferry_array *)args), INVALID_ARGUMENT,
          "`array` must be a ferry_array, and is a ferry_args");
    FAILS(ferry_args_int(args, "caf\xe9", 1), INVALID_ARGUMENT, "`name` is not UTF-8");

    FAILS(ferry_error_new(FERRY_ERROR_IO, "mine"), IO, "mine");
    FAILS(ferry_error_new(FERRY_OK, "mine"), INVALID_ARGUMENT, "cannot be FERRY_OK");
}

static void devices_and_programs(void) {
    ferry_device *device = (ferry_device *)&device;
    FAILS(ferry_device_open("cpu:7", &device), NO_DEVICE, "cpu:7");
    CHECK(device == NULL);
    FAILS(ferry_device_at("cpu", 1, &device), INVALID_ARGUMENT, "the list has 1 device");
    const char *text;
    uint64_t number;
    FAILS(ferry_device_text(NULL, FERRY_DEVICE_IS_GPU, &text), INVALID_ARGUMENT, "not text");
    FAILS(ferry_device_number(NULL, FERRY_DEVICE_ID, &number), INVALID_ARGUMENT, "not a number");

    ferry_program *program;
    ferry_build_options *options = ferry_build_options_new();
    OK(ferry_build_options_source_name(options, "mine.cl"));
    FAILS(ferry_build_options_flags(options, "-DONE=1 -nonsense"), INVALID_ARGUMENT, "-nonsense");
    FAILS(ferry_program_build(NULL, "\nconstant int x = ONE;", options, &program), COMPILE,
          "mine.cl:2");
    FAILS(ferry_program_build_file(NULL, "missing.cl", NULL, &program), IO, "missing.cl");

    // As a file is saved on Windows, and then read whole by the caller.
    ferry_kernel *kernel;
    OK(ferry_kernel_build(NULL, "\xef\xbb\xbf// caf\xe9\r\nkernel void k() {}\r\n", "k", &kernel));
    FAILS(ferry_kernel_build(NULL, "kernel void k() {}", "j", &kernel), INVALID_ARGUMENT, "`j`");
}

static void on_fault(void *user, const ferry_error *error) {
    *(ferry_code *)user = ferry_error_code(error);
}

static void launches(void) {
    ferry_kernel *kernel;
    ferry_array *floats;
    ferry_args *args = ferry_args_new();
    OK(ferry_kernel_build(NULL, "kernel void k(int i, global int *x) { x[i] = 1; }", "k", &kernel));
    OK(ferry_array_zeros(NULL, FERRY_FLOAT, 2, &floats));

    FAILS(ferry_launch(NULL, kernel, 1, NULL, NULL), INVALID_ARGUMENT, "`int i` has no argument");
    OK(ferry_args_float(args, "i", 0.5));
    OK(ferry_args_array(args, "x", floats));
    FAILS(ferry_launch(NULL, kernel, 1, args, NULL), INVALID_ARGUMENT, "cannot hold the value 0.5");
    OK(ferry_args_int(args, "i", 2));
    FAILS(ferry_launch(NULL, kernel, 1, args, NULL), INVALID_ARGUMENT, "of float");
    OK(ferry_args_array(args, "x", INTS(0, 0)));

    ferry_event *event;
    ferry_code heard = FERRY_OK;
    ferry_callbacks *callbacks = ferry_callbacks_new();
    OK(ferry_launch(NULL, kernel, 1, args, &event));
    OK(ferry_event_on_done(event, callbacks, on_fault, &heard));
    OK(ferry_callbacks_run(callbacks, INFINITY, NULL));
    CHECK(heard == FERRY_ERROR_FAULT);
    FAILS(ferry_event_wait(event), FAULT, "kernel.cl:1");

    int is_done;
    FAILS(ferry_event_wait_timeout(event, -1, &is_done), INVALID_ARGUMENT, "-1 seconds");
    FAILS(ferry_event_wait_timeout(event, NAN, &is_done), INVALID_ARGUMENT, "NaN seconds");
    FAILS(ferry_args_vector(args, "v", 5, (double[5]){0}), INVALID_ARGUMENT, "not 5");

    ferry_grid *grid;
    OK(ferry_grid_new(4, (uint64_t[]){1, 1, 1, 1}, &grid));
    FAILS(ferry_launch_grid(NULL, kernel, grid, args, NULL), INVALID_ARGUMENT, "not 4");
    OK(ferry_args_int(args, "j", 0));
    FAILS(ferry_launch(NULL, kernel, 1, args, NULL), INVALID_ARGUMENT, "no parameter `j`");

    ferry_queue *queue;
    ferry_queue_options *options = ferry_queue_options_new();
    OK(ferry_queue_options_share(options, 2));
    FAILS(ferry_queue_new(NULL, options, &queue), INVALID_ARGUMENT, "share");
}

static void sizes_and_types(void) {
    double room[4];
    ferry_buffer *buffer;
    ferry_array *array = INTS(1, 300), *result;
    FAILS(ferry_buffer_zeros(NULL, SIZE_MAX / 2, &buffer), OUT_OF_MEMORY, "");
    FAILS(ferry_array_new(NULL, FERRY_DOUBLE, SIZE_MAX / 4, room, &result), INVALID_ARGUMENT,
          "larger than any memory");
    OK(ferry_buffer_zeros(NULL, 8, &buffer));
    FAILS(ferry_buffer_read(buffer, 4, 8, room), INVALID_ARGUMENT, "do not fit");
    FAILS(ferry_buffer_write(buffer, SIZE_MAX, 2, room), INVALID_ARGUMENT, "largest size");

    ferry_download *download;
    OK(ferry_queue_download(NULL, buffer, 0, 8, &download));
    FAILS(ferry_download_read(download, 4, room), INVALID_ARGUMENT, "has 8 bytes");

    FAILS(ferry_array_read(array, FERRY_FLOAT, 2, room), INVALID_ARGUMENT, "2 of int");
    FAILS(ferry_array_write(array, FERRY_INT32, 1, room), INVALID_ARGUMENT, "has 1 of int");
    FAILS(ferry_array_get(array, 1, FERRY_UINT8, room), OVERFLOW, "300");
    FAILS(ferry_array_get(array, 2, FERRY_INT32, room), INVALID_ARGUMENT, "index 2");
    FAILS(ferry_array_fill(array, FERRY_HALF, room), INVALID_ARGUMENT, "half");
    FAILS(ferry_array_zeros(NULL, FERRY_HALF, 1, &result), INVALID_ARGUMENT, "half");
    FAILS(ferry_array_unary(array, "root", &result), INVALID_ARGUMENT, "sqrt");
    FAILS(ferry_array_select(array, array, INTS(1, 2, 3), &result), INVALID_ARGUMENT, "3");
    FAILS(ferry_array_concatenate(2, (ferry_array *[]){array, NULL}, &result), INVALID_ARGUMENT,
          "is null");

    ferry_args *args = ferry_args_new();
    OK(ferry_args_array(args, "x", array));
    FAILS(ferry_array_eval("x + y", args, &result), COMPILE, "`y`");
    OK(ferry_args_buffer(args, "y", buffer));
    FAILS(ferry_array_eval("x + y", args, &result), INVALID_ARGUMENT, "`y` must be an array");

    ferry_matrix *matrix, *inverse;
    OK(ferry_matrix_new(INTS(1, 2, 2, 4), 2, 2, FERRY_ROW_MAJOR, &matrix));
    FAILS(ferry_matrix_inverse(matrix, &inverse), SINGULAR, "column");
}

int main(void) {
    errors_themselves();
    devices_and_programs();
    launches();
    sizes_and_types();
    return EXIT_SUCCESS;
}

// Ferry runs OpenCL C kernels on any GPU, or on the CPU. docs/c.md is the manual.
//
// Errors. A function that can fail returns null if it did not, and otherwise an error, which is the
// caller's to free. A null handle, a handle of another type and a bad enum value are errors.
//
// Results come back through the last parameters, which hold zero or null after a failure.
//
// Ownership. ferry_free frees every type of handle. Ferry copies what it needs of the arguments
// before a call returns, so they can be freed at once, even while the work goes on. A pointer that
// is not null must point to as much memory as the function says. Text is UTF-8, ended by a zero.
//
// Defaults. A null device is the one in FERRY_DEVICE, or else the best GPU, or else the CPU. A null
// queue is the default queue of the device in question. Null options are the default ones.
//
// Threading. Any number of threads can use a handle at once, up to the call that frees it.
//
// This file is generated from crates/ferry-c by `make header`.

#ifndef FERRY_H
#define FERRY_H

#include <stddef.h>
#include <stdint.h>

// The class of an error. Later versions may add more.
enum ferry_code
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // No error.
  FERRY_OK = 0,
  // The device, or its driver, is not there.
  FERRY_ERROR_NO_DEVICE = 1,
  // The source has an error.
  FERRY_ERROR_COMPILE = 2,
  // The source is right, but this device cannot run it.
  FERRY_ERROR_UNSUPPORTED = 3,
  // A handle, argument, size, range or option is wrong.
  FERRY_ERROR_INVALID_ARGUMENT = 4,
  // A running kernel made a mistake, such as an index out of bounds. The device stays usable.
  FERRY_ERROR_FAULT = 5,
  // The device or the host has too little memory.
  FERRY_ERROR_OUT_OF_MEMORY = 6,
  // A file could not be read or written, or is not what it should be.
  FERRY_ERROR_IO = 7,
  // The work was cancelled, or needed the results of work that was.
  FERRY_ERROR_CANCELLED = 8,
  // A result does not fit in its type.
  FERRY_ERROR_OVERFLOW = 9,
  // A matrix has no inverse.
  FERRY_ERROR_SINGULAR = 10,
  // The device cannot be used again by this process.
  FERRY_ERROR_DEVICE_LOST = 11,
  // The driver reported some other failure.
  FERRY_ERROR_DRIVER = 12,
  // A bug in Ferry.
  FERRY_ERROR_INTERNAL = 13,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ferry_code ferry_code;
#else
typedef int32_t ferry_code;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What `ferry_device_text` and `ferry_device_number` tell.
enum ferry_device_property
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Text: an id such as `cuda:0`.
  FERRY_DEVICE_ID = 0,
  // Text: the maker's name for it.
  FERRY_DEVICE_NAME = 1,
  // Text: the driver's name and version.
  FERRY_DEVICE_DRIVER = 2,
  // Text: the first part of its id.
  FERRY_DEVICE_BACKEND = 3,
  // 1 for a real GPU, and 0 for the host's processor or a GPU emulated on it.
  FERRY_DEVICE_IS_GPU = 4,
  // Its memory, or 0 where the driver does not say.
  FERRY_DEVICE_MEMORY_BYTES = 5,
  // The size of the largest buffer.
  FERRY_DEVICE_MAX_BUFFER_BYTES = 6,
  // The local memory that one work-group can have.
  FERRY_DEVICE_LOCAL_MEMORY_BYTES = 7,
  // The most work-items in a group.
  FERRY_DEVICE_MAX_LOCAL_ITEMS = 8,
  // Its multiprocessors or cores, or 0 where the driver does not say.
  FERRY_DEVICE_COMPUTE_UNITS = 9,
  // 1 if kernels can use `double`.
  FERRY_DEVICE_HAS_DOUBLES = 10,
  // 1 if kernels can use `long` and `ulong`.
  FERRY_DEVICE_HAS_LONGS = 11,
  // 1 if kernels can use atomic functions on 64-bit integers.
  FERRY_DEVICE_HAS_LONG_ATOMICS = 12,
  // 1 if `float` arithmetic keeps subnormal numbers.
  FERRY_DEVICE_HAS_FLOAT_SUBNORMALS = 13,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ferry_device_property ferry_device_property;
#else
typedef int32_t ferry_device_property;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The type of an array's elements, or of a number behind a `void *`.
enum ferry_type
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // `int8_t`, which is OpenCL C's `char`.
  FERRY_INT8 = 1,
  // `uint8_t`, or `uchar`.
  FERRY_UINT8 = 2,
  // `int16_t`, or `short`.
  FERRY_INT16 = 3,
  // `uint16_t`, or `ushort`.
  FERRY_UINT16 = 4,
  // `int32_t`, or `int`.
  FERRY_INT32 = 5,
  // `uint32_t`, or `uint`.
  FERRY_UINT32 = 6,
  // `int64_t`, or `long`.
  FERRY_INT64 = 7,
  // `uint64_t`, or `ulong`.
  FERRY_UINT64 = 8,
  // `float`.
  FERRY_FLOAT = 9,
  // `double`.
  FERRY_DOUBLE = 10,
  // `half`, which only a kernel's parameter can have.
  FERRY_HALF = 11,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ferry_type ferry_type;
#else
typedef int32_t ferry_type;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The direction of a sort. NaNs come last in both, and equal elements keep their order.
enum ferry_order
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The least first.
  FERRY_ASCENDING = 0,
  // The greatest first.
  FERRY_DESCENDING = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ferry_order ferry_order;
#else
typedef int32_t ferry_order;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Where a value goes among the elements that equal it.
enum ferry_side
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Before them.
  FERRY_LEFT = 0,
  // After them.
  FERRY_RIGHT = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ferry_side ferry_side;
#else
typedef int32_t ferry_side;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What can be asked of a parameter of a kernel or a score, as text or as a number.
enum ferry_parameter_property
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Text: its name.
  FERRY_PARAMETER_NAME = 0,
  // Text: the type of the value or of what it points to, such as `float3` or `Particle`.
  FERRY_PARAMETER_TYPE_NAME = 1,
  // 1 if it takes a buffer or an array.
  FERRY_PARAMETER_IS_BUFFER = 2,
  // 1 if it takes local memory.
  FERRY_PARAMETER_IS_LOCAL = 3,
  // 1 if it is certain that nothing is written to this buffer.
  FERRY_PARAMETER_IS_READ_ONLY = 4,
  // The `ferry_type` of each lane, or 0 for a struct or `void`.
  FERRY_PARAMETER_TYPE = 5,
  // The lanes of a vector, and otherwise 1.
  FERRY_PARAMETER_LANES = 6,
  // The size of the value or of one element, padding included.
  FERRY_PARAMETER_BYTES = 7,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ferry_parameter_property ferry_parameter_property;
#else
typedef int32_t ferry_parameter_property;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a matrix's elements follow one another in its array.
enum ferry_layout
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Row after row, as in C.
  FERRY_ROW_MAJOR = 0,
  // Column after column, as in Fortran.
  FERRY_COLUMN_MAJOR = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ferry_layout ferry_layout;
#else
typedef int32_t ferry_layout;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What `ferry_checked_text` tells.
enum ferry_checked_property
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The names of the kernels, one on each line.
  FERRY_CHECKED_KERNELS = 0,
  // The compiler's warnings.
  FERRY_CHECKED_WARNINGS = 1,
  // The generated code, for reading. Its form may change.
  FERRY_CHECKED_CODE = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ferry_checked_property ferry_checked_property;
#else
typedef int32_t ferry_checked_property;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which queue's work a device does first.
enum ferry_priority
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It gives way to other work, that of other programs too.
  FERRY_BACKGROUND = 0,
  // The default.
  FERRY_NORMAL = 1,
  // It goes before other work.
  FERRY_INTERACTIVE = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ferry_priority ferry_priority;
#else
typedef int32_t ferry_priority;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a search looks for. Ties go to the lowest index, and a NaN never wins.
enum ferry_goal
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The greatest score.
  FERRY_GOAL_MAX = 0,
  // The least score.
  FERRY_GOAL_MIN = 1,
  // The exact sum of the scores.
  FERRY_GOAL_SUM = 2,
  // How many scores are not zero.
  FERRY_GOAL_COUNT = 3,
  // The lowest index whose score is not zero. The search stops there.
  FERRY_GOAL_FIRST = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ferry_goal ferry_goal;
#else
typedef int32_t ferry_goal;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What `ferry_outcome_number` tells.
enum ferry_outcome_property
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // 0 if no point was found, and otherwise 1.
  FERRY_OUTCOME_HAS_VALUE = 0,
  // The best score, the sum or the count. Without one, asking is an error.
  FERRY_OUTCOME_VALUE = 1,
  // How many best points there are. A sum or a count has none.
  FERRY_OUTCOME_FOUND = 2,
  // How many points were covered.
  FERRY_OUTCOME_POINTS = 3,
  // How many of those the checkpoint already held.
  FERRY_OUTCOME_RESUMED = 4,
  // The seconds that it took.
  FERRY_OUTCOME_SECONDS = 5,
  // How many devices took part.
  FERRY_OUTCOME_DEVICES = 6,
  // How many digits each point that was found has, which is 0 for a range.
  FERRY_OUTCOME_DIGIT_COUNT = 7,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ferry_outcome_property ferry_outcome_property;
#else
typedef int32_t ferry_outcome_property;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Values by name. Setting a name again replaces its value. It keeps its buffers and arrays alive,
// and can be changed as soon as the call that uses it has returned.
typedef struct ferry_args ferry_args;

// Numbers of one type on a device. Its operations run on its queue, which their results inherit.
//
// A lazy array is computed when it is first needed, in one kernel with the lazy arrays that it is
// made from. It has the values that they had when it was made.
typedef struct ferry_array ferry_array;

// Bytes in a device's memory, for data of any type, structs and vectors included.
typedef struct ferry_buffer ferry_buffer;

// How to compile.
typedef struct ferry_build_options ferry_build_options;

// Callbacks that wait for a thread of yours to run them. Those left when it is freed never run.
typedef struct ferry_callbacks ferry_callbacks;

// What `ferry_check` found.
typedef struct ferry_checked ferry_checked;

// A GPU or the CPU, as one back end reaches it.
typedef struct ferry_device ferry_device;

// Bytes on their way from a device.
typedef struct ferry_download ferry_download;

// What went wrong: a code and a whole message.
typedef struct ferry_error ferry_error;

// Tells when a command has finished, and how. Freeing it does not stop the command.
typedef struct ferry_event ferry_event;

// The work-items of a launch. Its numbers are checked by the launch.
typedef struct ferry_grid ferry_grid;

// A function that can be launched. It holds no arguments.
typedef struct ferry_kernel ferry_kernel;

// A square matrix A, factored with partial pivoting as P A = L U.
typedef struct ferry_lu ferry_lu;

// A dense matrix of floats or doubles, over an array whose elements it shares.
typedef struct ferry_matrix ferry_matrix;

// The answer of a search, and what each device did.
typedef struct ferry_outcome ferry_outcome;

// A number that a device is working out. Freeing it does not stop the work.
typedef struct ferry_pending ferry_pending;

// Memory on the host that one device reads and writes at the full speed of its bus.
typedef struct ferry_pinned ferry_pinned;

// OpenCL C source, compiled for one device.
typedef struct ferry_program ferry_program;

// Runs commands on a device in the order given, while the caller goes on. Commands that share
// memory take effect in that order too, whichever queues they are in.
typedef struct ferry_queue ferry_queue;

// How a queue is scheduled.
typedef struct ferry_queue_options ferry_queue_options;

// A search at work. Freeing it cancels it, and waits for its checkpoint.
typedef struct ferry_running ferry_running;

// A function in OpenCL C: `T score(ulong index, ...)` for a range, or
// `T score(const uint *digit, ...)` for digits.
typedef struct ferry_score ferry_score;

// A problem, and where and how to work on it.
typedef struct ferry_search ferry_search;

// Hears of a command's end. `error` is null after a success, and is Ferry's to free. It may use
// Ferry in any way, and must return normally.
typedef void (*ferry_done_function)(void *user, const ferry_error *error);

// Works on `count` points from `start` on, with the device at index `place` of the list, and waits
// for that. It returns null, or an error that becomes Ferry's. It must return normally.
typedef ferry_error *(*ferry_chunk_function)(void *user,
                                             size_t place,
                                             uint64_t start,
                                             uint64_t count);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Ferry's version, such as `0.1.0`.
//
// Ownership: the result lives for ever.
// Threading: any thread; does not wait.
const char *ferry_version(void);

// The class of an error: `FERRY_OK` for null, and `FERRY_ERROR_INVALID_ARGUMENT` for a handle of
// another type.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_code ferry_error_code(const ferry_error *error);

// An error's message in UTF-8, which may have several lines. It is never null.
//
// Ownership: the result lives as long as `error`.
// Threading: any thread; does not wait.
const char *ferry_error_message(const ferry_error *error);

// Makes an error, for a function of yours to return.
//
// Ownership: the caller frees the result.
// Threading: any thread; does not wait.
ferry_error *ferry_error_new(ferry_code code, const char *message);

// Frees a handle of any type, errors included. Null is harmless. Handles can be freed in any
// order, and work that is under way goes on. It fails only for a pointer that is not a handle.
//
// Ownership: takes `handle`.
// Threading: any thread, once no other call is using the handle. Freeing the last handle to a
// queue can wait for its work.
ferry_error *ferry_free(const void *handle);

// Opens the device with an id such as `cpu`, `cuda:1` or `opencl`, or the default one for a null
// `id`. If there is no such device, the error says why.
//
// Ownership: the caller frees `*device`.
// Threading: any thread; may wait for a driver to start.
ferry_error *ferry_device_open(const char *id, ferry_device **device);

// Counts the devices in a list such as `cuda:0,cpu`. The list `all` has each physical device once,
// and a null one has every device of every back end.
//
// Ownership: unchanged.
// Threading: any thread; may wait for a driver to start.
ferry_error *ferry_device_count(const char *list, size_t *count);

// Opens one of the devices that `ferry_device_count` counts.
//
// Ownership: the caller frees `*device`.
// Threading: any thread; may wait for a driver to start.
ferry_error *ferry_device_at(const char *list, size_t index, ferry_device **device);

// Tells a property that is text.
//
// Ownership: `*text` lives as long as `device`, and for ever if that is null.
// Threading: any thread; may wait for a driver to start.
ferry_error *ferry_device_text(const ferry_device *device,
                               ferry_device_property property,
                               const char **text);

// Tells a property that is a number.
//
// Ownership: unchanged.
// Threading: any thread; may wait for a driver to start.
ferry_error *ferry_device_number(const ferry_device *device,
                                 ferry_device_property property,
                                 uint64_t *number);

// Tells whether two devices are one card, or both the host's processor, whichever back ends reach
// them.
//
// Ownership: unchanged.
// Threading: any thread; may wait for a driver to start.
ferry_error *ferry_device_is_same_hardware(const ferry_device *device,
                                           const ferry_device *other,
                                           int *is_same);

// Makes a list with no values.
//
// Ownership: the caller frees the result.
// Threading: any thread; does not wait.
ferry_args *ferry_args_new(void);

// Sets an integer, which is converted by value to the type that is needed.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_args_int(ferry_args *args, const char *name, int64_t value);

// As `ferry_args_int`, for values up to 2^64 - 1.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_args_uint(ferry_args *args, const char *name, uint64_t value);

// Sets a `float` or a `double`, whichever is needed.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_args_float(ferry_args *args, const char *name, double value);

// Sets a vector of 2, 3, 4, 8 or 16 lanes, each converted by value.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_args_vector(ferry_args *args,
                               const char *name,
                               size_t count,
                               const double *lanes);

// Sets a struct or any other value from its bytes, of which only the number is checked. In a
// search, they can also be what a pointer points to.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_args_bytes(ferry_args *args, const char *name, size_t size, const void *data);

// Sets an array, whose type must be the one that the parameter points to.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_args_array(ferry_args *args, const char *name, const ferry_array *array);

// Sets a buffer, whose bytes are taken as the type that the parameter points to.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_args_buffer(ferry_args *args, const char *name, const ferry_buffer *buffer);

// Sets local memory for this many elements of the type that the parameter points to.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_args_local(ferry_args *args, const char *name, size_t elements);

// Sets a null pointer in place of a buffer.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_args_null(ferry_args *args, const char *name);

// Makes an array with a copy of `length` elements.
//
// Ownership: the caller frees `*array`.
// Threading: any thread; waits for the device.
ferry_error *ferry_array_new(const ferry_device *device,
                             ferry_type element_type,
                             size_t length,
                             const void *data,
                             ferry_array **array);

// Makes an array of zeros.
//
// Ownership: the caller frees `*array`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_zeros(const ferry_device *device,
                               ferry_type element_type,
                               size_t length,
                               ferry_array **array);

// Makes an array whose element `i` is `*start + i * *step`. Both have the array's type.
//
// Ownership: the caller frees `*array`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_iota(const ferry_device *device,
                              ferry_type element_type,
                              size_t length,
                              const void *start,
                              const void *step,
                              ferry_array **array);

// Makes uniform random numbers: integers of every value, or floats from 0 up to but not 1. A seed
// gives the same ones on every device.
//
// Ownership: the caller frees `*array`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_random(const ferry_device *device,
                                ferry_type element_type,
                                size_t length,
                                uint64_t seed,
                                ferry_array **array);

// Makes an array that shares a buffer's memory.
//
// Ownership: the caller frees `*array`.
// Threading: any thread; does not wait.
ferry_error *ferry_array_from_buffer(const ferry_buffer *buffer,
                                     ferry_type element_type,
                                     ferry_array **array);

// Makes a buffer that shares an array's memory, as for `ferry_queue_download`.
//
// Ownership: the caller frees `*buffer`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_buffer(const ferry_array *array, ferry_buffer **buffer);

// Tells the number of elements.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_array_length(const ferry_array *array, size_t *length);

// Tells the type of the elements.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_array_type(const ferry_array *array, ferry_type *element_type);

// Tells the queue that an array's operations use.
//
// Ownership: the caller frees `*queue`.
// Threading: any thread; does not wait.
ferry_error *ferry_array_queue(const ferry_array *array, ferry_queue **queue);

// Gives the same elements, with their operations on another queue of the same device.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; does not wait.
ferry_error *ferry_array_on(const ferry_array *array,
                            const ferry_queue *queue,
                            ferry_array **result);

// Starts computing a lazy array, and gives the event of the last command that writes an array.
//
// Ownership: the caller frees `*event`, if `event` is not null.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_evaluate(const ferry_array *array, ferry_event **event);

// Copies all the elements to `data`. The type and length are those of `data`, and must be the
// array's too.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_array_read(const ferry_array *array,
                              ferry_type element_type,
                              size_t length,
                              void *data);

// Overwrites all the elements from `data`. The type and length are those of `data`, and must be
// the array's too.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_array_write(ferry_array *array,
                               ferry_type element_type,
                               size_t length,
                               const void *data);

// Reads one element, converted to the type of `*value`.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_array_get(const ferry_array *array,
                             size_t index,
                             ferry_type value_type,
                             void *value);

// Changes one element to `*value`, converted to the array's type.
//
// Ownership: unchanged.
// Threading: any thread; queues the work.
ferry_error *ferry_array_set(ferry_array *array,
                             size_t index,
                             ferry_type value_type,
                             const void *value);

// Makes a lazy array from an OpenCL C expression such as `sqrt(x*x + y*y) * scale`, whose names
// are those in `args`. An array's name stands for one of its elements. A new value of a number
// compiles nothing.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; waits for the compiler.
ferry_error *ferry_array_eval(const char *expression, const ferry_args *args, ferry_array **result);

// Makes a lazy array from an operation such as `negate` or `sqrt`. The error for an unknown one
// lists them all.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; does not wait.
ferry_error *ferry_array_unary(const ferry_array *array,
                               const char *operation,
                               ferry_array **result);

// Makes a lazy array from an operation such as `add` or `less`. An array of one element is
// repeated. The error for an unknown operation lists them all.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; does not wait.
ferry_error *ferry_array_binary(const ferry_array *left,
                                const char *operation,
                                const ferry_array *right,
                                ferry_array **result);

// As `ferry_array_binary`, with the number `*value` on the right. It takes the array's type,
// unless it is a float beside integers.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; does not wait.
ferry_error *ferry_array_binary_number(const ferry_array *left,
                                       const char *operation,
                                       ferry_type value_type,
                                       const void *value,
                                       ferry_array **result);

// As `ferry_array_binary`, but in place, as `+=` is.
//
// Ownership: unchanged.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_update(ferry_array *array,
                                const char *operation,
                                const ferry_array *right);

// As `ferry_array_binary_number`, but in place.
//
// Ownership: unchanged.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_update_number(ferry_array *array,
                                       const char *operation,
                                       ferry_type value_type,
                                       const void *value);

// Makes a lazy array of another type. A float loses its fraction to an integer, and saturates.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; does not wait.
ferry_error *ferry_array_cast(const ferry_array *array,
                              ferry_type element_type,
                              ferry_array **result);

// Makes a lazy array with `chosen` where `mask` is other than zero, and `otherwise` elsewhere.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; does not wait.
ferry_error *ferry_array_select(const ferry_array *mask,
                                const ferry_array *chosen,
                                const ferry_array *otherwise,
                                ferry_array **result);

// Gives `count` elements from index `start` on, as an array that shares them.
//
// Ownership: the caller frees `*view`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_view(const ferry_array *array,
                              size_t start,
                              size_t count,
                              ferry_array **view);

// Makes a new array with the same values.
//
// Ownership: the caller frees `*copy`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_copy(const ferry_array *array, ferry_array **copy);

// Makes a new array with the same values, on any device.
//
// Ownership: the caller frees `*copy`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_copy_to(const ferry_array *array,
                                 const ferry_device *device,
                                 ferry_array **copy);

// Makes a new array of `length` elements: as many of these as fit, and then zeros.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_resized(const ferry_array *array, size_t length, ferry_array **result);

// Makes a new array with the elements of each of `count` parts in turn.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_concatenate(size_t count, ferry_array *const *parts, ferry_array **result);

// Sets every element to `*value`, converted to the array's type.
//
// Ownership: unchanged.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_fill(ferry_array *array, ferry_type value_type, const void *value);

// Overwrites the elements with those of an array of as many, or of one, cast to their type.
//
// Ownership: unchanged.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_assign(ferry_array *array, const ferry_array *values);

// Copies `count` elements from index `from` on to index `to` on. The two ranges may overlap.
//
// Ownership: unchanged.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_move(ferry_array *array, size_t from, size_t count, size_t to);

// Exchanges two elements.
//
// Ownership: unchanged.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_swap(ferry_array *array, size_t first, size_t second);

// Exchanges `count` elements from index `first` on with as many from `second` on. The two ranges
// cannot overlap.
//
// Ownership: unchanged.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_swap_ranges(ferry_array *array, size_t first, size_t count, size_t second);

// Exchanges element `first[i]` with element `second[i]`, for every `i`. If an index is out of
// range or in two pairs, nothing is written.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_array_swap_pairs(ferry_array *array,
                                    const ferry_array *first,
                                    const ferry_array *second);

// Reverses an array in place.
//
// Ownership: unchanged.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_reverse(ferry_array *array);

// Moves each element `by` places toward the end. Those that pass an end come in at the other.
//
// Ownership: unchanged.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_rotate(ferry_array *array, int64_t by);

// Makes a new array whose element `i` is `array[indices[i]]`.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; waits for the device.
ferry_error *ferry_array_gather(const ferry_array *array,
                                const ferry_array *indices,
                                ferry_array **result);

// Sets `array[indices[i]]` to `values[i]`. Where an index is repeated, its last value stays. If
// one is out of range, nothing is written.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_array_scatter(ferry_array *array,
                                 const ferry_array *indices,
                                 const ferry_array *values);

// Sorts an array in place.
//
// Ownership: unchanged.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_sort(ferry_array *array, ferry_order order);

// Sorts into a new array.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_sorted(const ferry_array *array, ferry_order order, ferry_array **result);

// Gives the index of each element of the sorted array, as `FERRY_INT64`.
//
// Ownership: the caller frees `*indices`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_argsort(const ferry_array *array,
                                 ferry_order order,
                                 ferry_array **indices);

// Sorts `keys` in place, and moves each of `values` along with its key.
//
// Ownership: unchanged.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_sort_by_key(ferry_array *keys, ferry_array *values, ferry_order order);

// Gives the index at which each of `values` would go into an ascending array, as `FERRY_INT64`.
//
// Ownership: the caller frees `*indices`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_searchsorted(const ferry_array *sorted,
                                      const ferry_array *values,
                                      ferry_side side,
                                      ferry_array **indices);

// Counts the elements in each of `bins` equal bins from `low` to `high`, as `FERRY_INT64`. Only
// the last bin includes its upper edge.
//
// Ownership: the caller frees `*counts`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_histogram(const ferry_array *array,
                                   size_t bins,
                                   double low,
                                   double high,
                                   ferry_array **counts);

// As `ferry_array_histogram`, between `count` edges that do not fall.
//
// Ownership: the caller frees `*counts`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_histogram_with_edges(const ferry_array *array,
                                              size_t count,
                                              const double *edges,
                                              ferry_array **counts);

// Reduces an array to one number, converted to the type of `*value`. The reductions are `sum`,
// `product`, `min`, `max`, `argmin`, `argmax`, `count`, `any`, `all`, `norm` and `mean`.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_array_reduce(const ferry_array *array,
                                const char *reduction,
                                ferry_type value_type,
                                void *value);

// Sums the products of two arrays' elements.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_array_dot(const ferry_array *left,
                             const ferry_array *right,
                             ferry_type value_type,
                             void *value);

// Combines `*initial` and the elements with an associative OpenCL C expression of `a` and `b`.
// `*initial` and `*value` both have the given type.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_array_reduce_with(const ferry_array *array,
                                     const char *expression,
                                     ferry_type value_type,
                                     const void *initial,
                                     void *value);

// Starts `ferry_array_reduce`.
//
// Ownership: the caller frees `*pending`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_start_reduce(const ferry_array *array,
                                      const char *reduction,
                                      ferry_pending **pending);

// Starts `ferry_array_dot`.
//
// Ownership: the caller frees `*pending`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_start_dot(const ferry_array *left,
                                   const ferry_array *right,
                                   ferry_pending **pending);

// Starts `ferry_array_reduce_with`.
//
// Ownership: the caller frees `*pending`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_start_reduce_with(const ferry_array *array,
                                           const char *expression,
                                           ferry_type value_type,
                                           const void *initial,
                                           ferry_pending **pending);

// Gives the event that tells when the number is ready.
//
// Ownership: the caller frees `*event`.
// Threading: any thread; does not wait.
ferry_error *ferry_pending_event(const ferry_pending *pending, ferry_event **event);

// Tells the fraction of the whole reduction that is done, from 0 to 1.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_pending_progress(const ferry_pending *pending, double *fraction);

// As `ferry_event_cancel`, for the whole reduction.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_pending_cancel(const ferry_pending *pending);

// Reads the number, converted to the type of `*value`.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_pending_read(const ferry_pending *pending, ferry_type value_type, void *value);

// Makes an array whose element `i` is the sum of the elements up to and including `i`. Integers
// are widened to 64 bits.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_inclusive_scan(const ferry_array *array, ferry_array **result);

// As `ferry_array_inclusive_scan`, of the elements before `i`.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_exclusive_scan(const ferry_array *array, ferry_array **result);

// As `ferry_array_inclusive_scan`, in the array's type, with an associative expression of `a` and
// `b`.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_inclusive_scan_with(const ferry_array *array,
                                             const char *expression,
                                             ferry_array **result);

// As `ferry_array_inclusive_scan_with`, of `*initial` and the elements before `i`.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_array_exclusive_scan_with(const ferry_array *array,
                                             const char *expression,
                                             ferry_type value_type,
                                             const void *initial,
                                             ferry_array **result);

// Makes an array of the elements whose mask is not zero, in their order.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; waits for the device.
ferry_error *ferry_array_filter(const ferry_array *array,
                                const ferry_array *mask,
                                ferry_array **result);

// Makes an array of the `*count` elements whose mask is not zero, and then of the others.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; waits for the device.
ferry_error *ferry_array_partition(const ferry_array *array,
                                   const ferry_array *mask,
                                   size_t *count,
                                   ferry_array **result);

// Makes an array of the distinct elements, in ascending order.
//
// Ownership: the caller frees `*result`.
// Threading: any thread; waits for the device.
ferry_error *ferry_array_unique(const ferry_array *array, ferry_array **result);

// Makes a buffer with a copy of `size` bytes.
//
// Ownership: the caller frees `*buffer`.
// Threading: any thread; waits for the device.
ferry_error *ferry_buffer_new(const ferry_device *device,
                              size_t size,
                              const void *data,
                              ferry_buffer **buffer);

// Makes a buffer of `size` zero bytes.
//
// Ownership: the caller frees `*buffer`.
// Threading: any thread; queues the work.
ferry_error *ferry_buffer_zeros(const ferry_device *device, size_t size, ferry_buffer **buffer);

// Gives `size` bytes from `offset` on, as a buffer that shares them.
//
// Ownership: the caller frees `*view`.
// Threading: any thread; does not wait.
ferry_error *ferry_buffer_view(const ferry_buffer *buffer,
                               size_t offset,
                               size_t size,
                               ferry_buffer **view);

// Tells a buffer's size in bytes.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_buffer_size(const ferry_buffer *buffer, size_t *size);

// Tells the device that holds a buffer.
//
// Ownership: the caller frees `*device`.
// Threading: any thread; does not wait.
ferry_error *ferry_buffer_device(const ferry_buffer *buffer, ferry_device **device);

// Copies `size` bytes from `offset` on to `data`, once the commands that write them have finished.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_buffer_read(const ferry_buffer *buffer, size_t offset, size_t size, void *data);

// Overwrites `size` bytes from `offset` on, once the commands that use them have finished.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_buffer_write(ferry_buffer *buffer, size_t offset, size_t size, const void *data);

// As `ferry_buffer_write`, as a command with a copy of `data`.
//
// Ownership: the caller frees `*event`, if `event` is not null.
// Threading: any thread; queues the work.
ferry_error *ferry_queue_upload(const ferry_queue *queue,
                                ferry_buffer *buffer,
                                size_t offset,
                                size_t size,
                                const void *data,
                                ferry_event **event);

// Starts copying `size` bytes from `offset` on to the host.
//
// Ownership: the caller frees `*download`.
// Threading: any thread; queues the work.
ferry_error *ferry_queue_download(const ferry_queue *queue,
                                  const ferry_buffer *buffer,
                                  size_t offset,
                                  size_t size,
                                  ferry_download **download);

// Copies `size` bytes between two buffers, or within one, where they may overlap. A null queue is
// that of `to`'s device.
//
// Ownership: the caller frees `*event`, if `event` is not null.
// Threading: any thread; queues the work.
ferry_error *ferry_queue_copy(const ferry_queue *queue,
                              const ferry_buffer *from,
                              size_t from_offset,
                              size_t size,
                              ferry_buffer *to,
                              size_t to_offset,
                              ferry_event **event);

// Gives the event that tells when the bytes have arrived.
//
// Ownership: the caller frees `*event`.
// Threading: any thread; does not wait.
ferry_error *ferry_download_event(const ferry_download *download, ferry_event **event);

// Copies the bytes to `data`, once they have arrived. `size` must be their number.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_download_read(const ferry_download *download, size_t size, void *data);

// Makes `size` zero bytes of pinned memory at `*data`. The functions that read and write buffers
// and arrays recognise any part of it. Pinning is slow, so keep it and use it often.
//
// Ownership: the caller frees `*pinned`, and `*data` lives as long as that.
// Threading: any thread; may wait for a driver to start.
ferry_error *ferry_pinned_new(const ferry_device *device,
                              size_t size,
                              void **data,
                              ferry_pinned **pinned);

// Waits until the command has finished, and returns its error if it failed.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_event_wait(const ferry_event *event);

// As `ferry_event_wait`, for at most `seconds`. If `*is_done` is 0, the command goes on.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_event_wait_timeout(const ferry_event *event, double seconds, int *is_done);

// Tells whether the command has finished, or returns its error if it has failed.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_event_is_done(const ferry_event *event, int *is_done);

// Stops the command at the end of its running slices. It then fails with `FERRY_ERROR_CANCELLED`,
// as do the commands that depend on it.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_event_cancel(const ferry_event *event);

// Tells the fraction of the command that is done, from 0 to 1.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_event_progress(const ferry_event *event, double *fraction);

// Tells the seconds until a command started, from then to its end, and of those that it ran for,
// and the number of its slices. All are 0 until it is over, and for a short command unless its
// queue is timed.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_event_timings(const ferry_event *event,
                                 double *waited,
                                 double *elapsed,
                                 double *busy,
                                 uint64_t *slices);

// Has `function` called once with `user`, when the command has finished.
//
// Ownership: `user` stays the caller's, and must be valid until the call.
// Threading: any thread; does not wait. `function` runs on whichever thread next runs `callbacks`,
// or if that is null on a thread of Ferry's, one at a time.
ferry_error *ferry_event_on_done(const ferry_event *event,
                                 const ferry_callbacks *callbacks,
                                 ferry_done_function function,
                                 void *user);

// Makes an empty list for `ferry_event_on_done`.
//
// Ownership: the caller frees the result.
// Threading: any thread; does not wait.
ferry_callbacks *ferry_callbacks_new(void);

// Runs the callbacks whose commands have finished, oldest first, after waiting for up to `seconds`
// until there is one. `count`, which may be null, gets their number.
//
// Ownership: unchanged.
// Threading: any thread, on which the callbacks then run. With 0 seconds it does not wait.
ferry_error *ferry_callbacks_run(const ferry_callbacks *callbacks, double seconds, size_t *count);

// Compiles source text with the default options, and finds the kernel with this name.
//
// Ownership: the caller frees `*kernel`.
// Threading: any thread; waits for the compiler.
ferry_error *ferry_kernel_build(const ferry_device *device,
                                const char *source,
                                const char *name,
                                ferry_kernel **kernel);

// Tells a kernel's name.
//
// Ownership: `*name` lives as long as `kernel`.
// Threading: any thread; does not wait.
ferry_error *ferry_kernel_name(const ferry_kernel *kernel, const char **name);

// Tells the device that a kernel was compiled for.
//
// Ownership: the caller frees `*device`.
// Threading: any thread; does not wait.
ferry_error *ferry_kernel_device(const ferry_kernel *kernel, ferry_device **device);

// Tells the most work-items that one of a kernel's groups can have.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_kernel_max_local_items(const ferry_kernel *kernel, uint64_t *items);

// Counts a kernel's parameters.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_kernel_parameter_count(const ferry_kernel *kernel, size_t *count);

// Tells a property of a parameter that is text.
//
// Ownership: `*text` lives as long as `kernel`.
// Threading: any thread; does not wait.
ferry_error *ferry_kernel_parameter_text(const ferry_kernel *kernel,
                                         size_t index,
                                         ferry_parameter_property property,
                                         const char **text);

// Tells a property of a parameter that is a number.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_kernel_parameter_number(const ferry_kernel *kernel,
                                           size_t index,
                                           ferry_parameter_property property,
                                           uint64_t *number);

// Makes a grid of 1 to 3 dimensions, with `size[d]` items along each.
//
// Ownership: the caller frees `*grid`.
// Threading: any thread; does not wait.
ferry_error *ferry_grid_new(size_t dimensions, const uint64_t *size, ferry_grid **grid);

// Sets the size of a work-group, which Ferry chooses otherwise. It need not divide the grid.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_grid_local(ferry_grid *grid, size_t dimensions, const uint64_t *size);

// Sets the global id of the first item.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_grid_offset(ferry_grid *grid, size_t dimensions, const uint64_t *first);

// Keeps the scheduler from cutting the launch into slices, for groups that wait for one another.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_grid_unsliced(ferry_grid *grid);

// Runs a kernel once for each of `items` work-items. `args` has a value for the name of each
// parameter, and may be null if there are none.
//
// Ownership: the caller frees `*event`, if `event` is not null.
// Threading: any thread; queues the work.
ferry_error *ferry_launch(const ferry_queue *queue,
                          const ferry_kernel *kernel,
                          uint64_t items,
                          const ferry_args *args,
                          ferry_event **event);

// As `ferry_launch`, for each item of a grid.
//
// Ownership: the caller frees `*event`, if `event` is not null.
// Threading: any thread; queues the work.
ferry_error *ferry_launch_grid(const ferry_queue *queue,
                               const ferry_kernel *kernel,
                               const ferry_grid *grid,
                               const ferry_args *args,
                               ferry_event **event);

// Makes a matrix over an array of `rows * columns` elements. Integers are copied into doubles.
//
// Ownership: the caller frees `*matrix`.
// Threading: any thread; does not wait.
ferry_error *ferry_matrix_new(const ferry_array *array,
                              size_t rows,
                              size_t columns,
                              ferry_layout layout,
                              ferry_matrix **matrix);

// Tells a matrix's size and layout.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_matrix_shape(const ferry_matrix *matrix,
                                size_t *rows,
                                size_t *columns,
                                ferry_layout *layout);

// Gives a matrix's elements in a layout: its own array if that is its layout, and else a copy.
//
// Ownership: the caller frees `*array`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_matrix_array(const ferry_matrix *matrix,
                                ferry_layout layout,
                                ferry_array **array);

// Gives the transpose, over the same elements.
//
// Ownership: the caller frees `*transpose`.
// Threading: any thread; does not wait.
ferry_error *ferry_matrix_transposed(const ferry_matrix *matrix, ferry_matrix **transpose);

// Multiplies two matrices.
//
// Ownership: the caller frees `*product`.
// Threading: any thread; queues the work, after compiling it on first use.
ferry_error *ferry_matrix_multiply(const ferry_matrix *left,
                                   const ferry_matrix *right,
                                   ferry_matrix **product);

// Solves A X = B, where each column of B is one right-hand side. See `ferry_matrix_warning`.
//
// Ownership: the caller frees `*x`.
// Threading: any thread; waits for the device.
ferry_error *ferry_matrix_solve(const ferry_matrix *a, const ferry_matrix *b, ferry_matrix **x);

// Inverts a matrix. See `ferry_matrix_warning`.
//
// Ownership: the caller frees `*inverse`.
// Threading: any thread; waits for the device.
ferry_error *ferry_matrix_inverse(const ferry_matrix *matrix, ferry_matrix **inverse);

// Tells of a result of `ferry_matrix_solve` or `ferry_matrix_inverse` that it may have no correct
// digit, since the matrix was nearly singular. Otherwise the text is empty.
//
// Ownership: `*warning` lives as long as `result`.
// Threading: any thread; does not wait.
ferry_error *ferry_matrix_warning(const ferry_matrix *result, const char **warning);

// Computes the determinant, which is 0 for a singular matrix.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_matrix_determinant(const ferry_matrix *matrix, double *determinant);

// Computes the determinant's sign and the natural logarithm of its magnitude, which cannot
// overflow.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_matrix_log_determinant(const ferry_matrix *matrix,
                                          double *sign,
                                          double *logarithm);

// Computes the largest |b - A x| / (|A| |x|) among the columns, in 1-norms. For a sound solution
// it is a small multiple of the type's epsilon.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_matrix_residual(const ferry_matrix *a,
                                   const ferry_matrix *x,
                                   const ferry_matrix *b,
                                   double *residual);

// Factors a copy of a matrix, to solve any number of systems with it.
//
// Ownership: the caller frees `*lu`.
// Threading: any thread; waits for the device.
ferry_error *ferry_lu_new(const ferry_matrix *matrix, ferry_lu **lu);

// As `ferry_lu_new`, but with no copy: the factors replace the matrix's elements.
//
// Ownership: the caller frees `*lu`.
// Threading: any thread; waits for the device.
ferry_error *ferry_lu_in_place(ferry_matrix *matrix, ferry_lu **lu);

// Solves A X = B. Whether X can be trusted is for `ferry_lu_warning` to say.
//
// Ownership: the caller frees `*x`.
// Threading: any thread; waits for the device.
ferry_error *ferry_lu_solve(const ferry_lu *lu, const ferry_matrix *b, ferry_matrix **x);

// Inverts A.
//
// Ownership: the caller frees `*inverse`.
// Threading: any thread; waits for the device.
ferry_error *ferry_lu_inverse(const ferry_lu *lu, ferry_matrix **inverse);

// Tells A's determinant.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_lu_determinant(const ferry_lu *lu, double *determinant);

// As `ferry_matrix_log_determinant`, for A.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_lu_log_determinant(const ferry_lu *lu, double *sign, double *logarithm);

// Estimates A's condition number in the 1-norm.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_lu_condition(const ferry_lu *lu, double *condition);

// Tells that A is so nearly singular that a solution may have no correct digit. Otherwise the
// text is empty.
//
// Ownership: `*warning` lives as long as `lu`.
// Threading: any thread; waits for the device.
ferry_error *ferry_lu_warning(const ferry_lu *lu, const char **warning);

// Gives U on and above the diagonal, and L below it, whose diagonal of ones is left out.
//
// Ownership: the caller frees `*factors`.
// Threading: any thread; does not wait.
ferry_error *ferry_lu_factors(const ferry_lu *lu, ferry_matrix **factors);

// Tells P: row `i` of L U is row `rows[i]` of A. `count` must be the number of rows.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_lu_row_order(const ferry_lu *lu, size_t count, size_t *rows);

// Makes the default options.
//
// Ownership: the caller frees the result.
// Threading: any thread; does not wait.
ferry_build_options *ferry_build_options_new(void);

// Defines a macro, as `-D name=value` does.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_build_options_define(ferry_build_options *options,
                                        const char *name,
                                        const char *value);

// Adds a folder to search for included files, as `-I` does.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_build_options_include_dir(ferry_build_options *options, const char *folder);

// Adds options as OpenCL's `clBuildProgram` takes them, such as `-DN=4 -cl-fast-relaxed-math`.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_build_options_flags(ferry_build_options *options, const char *flags);

// Sets the file name that messages give source text, and that a quoted `#include` looks beside.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_build_options_source_name(ferry_build_options *options, const char *name);

// Turns bounds checks off. A kernel that then reaches outside an object, or misaligns an access,
// can corrupt the process.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_build_options_unchecked(ferry_build_options *options);

// Compiles source text. `options` may be null.
//
// Ownership: the caller frees `*program`.
// Threading: any thread; waits for the compiler.
ferry_error *ferry_program_build(const ferry_device *device,
                                 const char *source,
                                 const ferry_build_options *options,
                                 ferry_program **program);

// Compiles a file. `options` may be null.
//
// Ownership: the caller frees `*program`.
// Threading: any thread; waits for the compiler.
ferry_error *ferry_program_build_file(const ferry_device *device,
                                      const char *path,
                                      const ferry_build_options *options,
                                      ferry_program **program);

// Tells the compiler's warnings, ready to print. Without any, the text is empty.
//
// Ownership: `*warnings` lives as long as `program`.
// Threading: any thread; does not wait.
ferry_error *ferry_program_warnings(const ferry_program *program, const char **warnings);

// Finds a kernel by its name.
//
// Ownership: the caller frees `*kernel`.
// Threading: any thread; does not wait.
ferry_error *ferry_program_kernel(const ferry_program *program,
                                  const char *name,
                                  ferry_kernel **kernel);

// Counts a program's kernels.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_program_kernel_count(const ferry_program *program, size_t *count);

// Finds a kernel by its place in the source.
//
// Ownership: the caller frees `*kernel`.
// Threading: any thread; does not wait.
ferry_error *ferry_program_kernel_at(const ferry_program *program,
                                     size_t index,
                                     ferry_kernel **kernel);

// Compiles for a typical device of a back end such as `cuda`, with no device or driver needed.
// `options` may be null.
//
// Ownership: the caller frees `*checked`.
// Threading: any thread; waits for the compiler.
ferry_error *ferry_check(const char *backend,
                         const char *source,
                         const ferry_build_options *options,
                         ferry_checked **checked);

// Tells a part of what `ferry_check` found.
//
// Ownership: `*text` lives as long as `checked`.
// Threading: any thread; does not wait.
ferry_error *ferry_checked_text(const ferry_checked *checked,
                                ferry_checked_property property,
                                const char **text);

// Makes the default options.
//
// Ownership: the caller frees the result.
// Threading: any thread; does not wait.
ferry_queue_options *ferry_queue_options_new(void);

// Sets the priority.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_queue_options_priority(ferry_queue_options *options, ferry_priority priority);

// Caps the fraction of the device's time that the queue takes: above 0, and at most 1.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_queue_options_share(ferry_queue_options *options, double share);

// With a value other than 0, measures even short commands for `ferry_event_timings`, which costs
// each some tens of microseconds.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_queue_options_timed(ferry_queue_options *options, int is_timed);

// Makes a queue. `options` may be null.
//
// Ownership: the caller frees `*queue`.
// Threading: any thread; may wait for a driver to start.
ferry_error *ferry_queue_new(const ferry_device *device,
                             const ferry_queue_options *options,
                             ferry_queue **queue);

// Gives a device's default queue.
//
// Ownership: the caller frees `*queue`.
// Threading: any thread; may wait for a driver to start.
ferry_error *ferry_device_queue(const ferry_device *device, ferry_queue **queue);

// Tells the device that runs a queue's commands.
//
// Ownership: the caller frees `*device`.
// Threading: any thread; does not wait.
ferry_error *ferry_queue_device(const ferry_queue *queue, ferry_device **device);

// Tells a queue's priority.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_queue_priority(const ferry_queue *queue, ferry_priority *priority);

// Tells the fraction of the device's time that a queue may take.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_queue_share(const ferry_queue *queue, double *share);

// Makes the next command wait for an event of any device, and fail if that does.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_queue_after(const ferry_queue *queue, const ferry_event *event);

// Gives an event for all the commands given so far.
//
// Ownership: the caller frees `*event`.
// Threading: any thread; does not wait.
ferry_error *ferry_queue_event(const ferry_queue *queue, ferry_event **event);

// Cancels all the commands given so far.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_queue_cancel(const ferry_queue *queue);

// Waits for all the commands given so far, and returns the first of their errors that no other
// call has returned.
//
// Ownership: unchanged.
// Threading: any thread; waits for the device.
ferry_error *ferry_queue_finish(const ferry_queue *queue);

// Makes a search of `count` indices from `start` on.
//
// Ownership: the caller frees `*search`.
// Threading: any thread; does not wait.
ferry_error *ferry_search_range(const ferry_score *score,
                                uint64_t start,
                                uint64_t count,
                                ferry_goal goal,
                                ferry_search **search);

// Makes a search of every setting of `count` digits, each below its radix. Digit 0 changes
// fastest.
//
// Ownership: the caller frees `*search`.
// Threading: any thread; does not wait.
ferry_error *ferry_search_digits(const ferry_score *score,
                                 size_t count,
                                 const uint64_t *radices,
                                 ferry_goal goal,
                                 ferry_search **search);

// Binds further parameters of `score` to copies of the values in `args`.
//
// Ownership: unchanged.
// Threading: any thread; waits for the elements of arrays and buffers.
ferry_error *ferry_search_args(ferry_search *search, const ferry_args *args);

// Asks for the `count` best points, or the first `count`, and not just one.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_search_best(ferry_search *search, size_t count);

// Uses a list of devices such as `cuda:0,cpu` or `all`. A null list is the default device.
//
// Ownership: unchanged.
// Threading: any thread; may wait for a driver to start.
ferry_error *ferry_search_devices(ferry_search *search, const char *list);

// Sets the priority and the share that it has on each device.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_search_queue_options(ferry_search *search, const ferry_queue_options *options);

// Keeps its state in a file, and resumes from that if it exists.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_search_checkpoint(ferry_search *search, const char *path);

// Runs a search to its end.
//
// Ownership: the caller frees `*outcome`.
// Threading: any thread; waits for the device.
ferry_error *ferry_search_run(const ferry_search *search, ferry_outcome **outcome);

// Starts a search on other threads.
//
// Ownership: the caller frees `*running`.
// Threading: any thread; may wait for a driver to start.
ferry_error *ferry_search_start(const ferry_search *search, ferry_running **running);

// Tells the fraction that is done, the points a second, and the seconds left, which are infinite
// until there is a rate.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_running_progress(const ferry_running *running,
                                    double *fraction,
                                    double *rate,
                                    double *seconds_left);

// Gives the value, the best point and the number of points so far. Its other numbers are 0.
//
// Ownership: the caller frees `*outcome`.
// Threading: any thread; does not wait.
ferry_error *ferry_running_so_far(const ferry_running *running, ferry_outcome **outcome);

// Stops a search soon. It writes its checkpoint, and fails with `FERRY_ERROR_CANCELLED`.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_running_cancel(const ferry_running *running);

// Waits for the end of a search.
//
// Ownership: the caller frees `*outcome`.
// Threading: any thread; waits for the device.
ferry_error *ferry_running_wait(const ferry_running *running, ferry_outcome **outcome);

// As `ferry_running_wait`, for at most `seconds`. If `*outcome` is null, the search goes on.
//
// Ownership: the caller frees `*outcome`.
// Threading: any thread; waits for the device.
ferry_error *ferry_running_wait_timeout(const ferry_running *running,
                                        double seconds,
                                        ferry_outcome **outcome);

// Tells a property, converted to the type of `*value`.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_outcome_number(const ferry_outcome *outcome,
                                  ferry_outcome_property property,
                                  ferry_type value_type,
                                  void *value);

// Tells the place in the space, and the score, of a point that was found. The best has index 0.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_outcome_point(const ferry_outcome *outcome,
                                 size_t index,
                                 uint64_t *place,
                                 ferry_type score_type,
                                 void *score);

// Tells the digits of a point that was found. `count` must be their number.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_outcome_digits(const ferry_outcome *outcome,
                                  size_t index,
                                  size_t count,
                                  uint32_t *digits);

// Tells a device's id, how many points it finished, and why it dropped out. If it did not, that
// text is empty.
//
// Ownership: `*id` lives as long as `outcome`; `*failure` lives as long as `outcome`.
// Threading: any thread; does not wait.
ferry_error *ferry_outcome_device(const ferry_outcome *outcome,
                                  size_t index,
                                  const char **id,
                                  uint64_t *points,
                                  const char **failure);

// Checks source text that defines `score`. `options` may be null.
//
// Ownership: the caller frees `*score`.
// Threading: any thread; waits for the compiler.
ferry_error *ferry_score_build(const char *source,
                               const ferry_build_options *options,
                               ferry_score **score);

// As `ferry_score_build`, from a file.
//
// Ownership: the caller frees `*score`.
// Threading: any thread; waits for the compiler.
ferry_error *ferry_score_build_file(const char *path,
                                    const ferry_build_options *options,
                                    ferry_score **score);

// Tells the compiler's warnings, ready to print. Without any, the text is empty.
//
// Ownership: `*warnings` lives as long as `score`.
// Threading: any thread; does not wait.
ferry_error *ferry_score_warnings(const ferry_score *score, const char **warnings);

// Tells the type that a score returns. A `bool` counts as `FERRY_UINT8`.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_score_result_type(const ferry_score *score, ferry_type *result_type);

// Tells whether a score takes digits, and not an index.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_score_takes_digits(const ferry_score *score, int *takes_digits);

// Counts a score's parameters after the point, each of which `ferry_search_args` must bind.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_score_parameter_count(const ferry_score *score, size_t *count);

// Tells a property of a parameter that is text. The first parameter after the point has index 0.
//
// Ownership: `*text` lives as long as `score`.
// Threading: any thread; does not wait.
ferry_error *ferry_score_parameter_text(const ferry_score *score,
                                        size_t index,
                                        ferry_parameter_property property,
                                        const char **text);

// As `ferry_score_parameter_text`, for a property that is a number.
//
// Ownership: unchanged.
// Threading: any thread; does not wait.
ferry_error *ferry_score_parameter_number(const ferry_score *score,
                                          size_t index,
                                          ferry_parameter_property property,
                                          uint64_t *number);

// Shares `count` points from `start` on among a list of devices, as for `ferry_search_devices`,
// until each point has been in one call of `function` that succeeded. Every chunk but the last is
// a multiple of `step` long. When a call fails, its device drops out and the others redo the
// chunk; once all have, the last error is returned. `*outcome` tells what each device did.
//
// Ownership: the caller frees `*outcome`, if `outcome` is not null.
// Threading: any thread; waits for the work. `function` runs on a thread of Ferry's for each
// device, all at once.
ferry_error *ferry_split(uint64_t start,
                         uint64_t count,
                         uint64_t step,
                         const char *list,
                         ferry_chunk_function function,
                         void *user,
                         ferry_outcome **outcome);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FERRY_H */

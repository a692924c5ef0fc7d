' The constants and functions of ferry.h, which documents them.

SuperStrict

Const FERRY_OK:Int = 0
Const FERRY_ERROR_NO_DEVICE:Int = 1
Const FERRY_ERROR_COMPILE:Int = 2
Const FERRY_ERROR_UNSUPPORTED:Int = 3
Const FERRY_ERROR_INVALID_ARGUMENT:Int = 4
Const FERRY_ERROR_FAULT:Int = 5
Const FERRY_ERROR_OUT_OF_MEMORY:Int = 6
Const FERRY_ERROR_IO:Int = 7
Const FERRY_ERROR_CANCELLED:Int = 8
Const FERRY_ERROR_OVERFLOW:Int = 9
Const FERRY_ERROR_SINGULAR:Int = 10
Const FERRY_ERROR_DEVICE_LOST:Int = 11
Const FERRY_ERROR_DRIVER:Int = 12
Const FERRY_ERROR_INTERNAL:Int = 13

Const FERRY_DEVICE_ID:Int = 0
Const FERRY_DEVICE_NAME:Int = 1
Const FERRY_DEVICE_DRIVER:Int = 2
Const FERRY_DEVICE_BACKEND:Int = 3
Const FERRY_DEVICE_IS_GPU:Int = 4
Const FERRY_DEVICE_MEMORY_BYTES:Int = 5
Const FERRY_DEVICE_MAX_BUFFER_BYTES:Int = 6
Const FERRY_DEVICE_LOCAL_MEMORY_BYTES:Int = 7
Const FERRY_DEVICE_MAX_LOCAL_ITEMS:Int = 8
Const FERRY_DEVICE_COMPUTE_UNITS:Int = 9
Const FERRY_DEVICE_HAS_DOUBLES:Int = 10
Const FERRY_DEVICE_HAS_LONGS:Int = 11
Const FERRY_DEVICE_HAS_LONG_ATOMICS:Int = 12
Const FERRY_DEVICE_HAS_FLOAT_SUBNORMALS:Int = 13

Const FERRY_INT8:Int = 1
Const FERRY_UINT8:Int = 2
Const FERRY_INT16:Int = 3
Const FERRY_UINT16:Int = 4
Const FERRY_INT32:Int = 5
Const FERRY_UINT32:Int = 6
Const FERRY_INT64:Int = 7
Const FERRY_UINT64:Int = 8
Const FERRY_FLOAT:Int = 9
Const FERRY_DOUBLE:Int = 10
Const FERRY_HALF:Int = 11

Const FERRY_ASCENDING:Int = 0
Const FERRY_DESCENDING:Int = 1

Const FERRY_LEFT:Int = 0
Const FERRY_RIGHT:Int = 1

Const FERRY_PARAMETER_NAME:Int = 0
Const FERRY_PARAMETER_TYPE_NAME:Int = 1
Const FERRY_PARAMETER_IS_BUFFER:Int = 2
Const FERRY_PARAMETER_IS_LOCAL:Int = 3
Const FERRY_PARAMETER_IS_READ_ONLY:Int = 4
Const FERRY_PARAMETER_TYPE:Int = 5
Const FERRY_PARAMETER_LANES:Int = 6
Const FERRY_PARAMETER_BYTES:Int = 7

Const FERRY_ROW_MAJOR:Int = 0
Const FERRY_COLUMN_MAJOR:Int = 1

Const FERRY_CHECKED_KERNELS:Int = 0
Const FERRY_CHECKED_WARNINGS:Int = 1
Const FERRY_CHECKED_CODE:Int = 2

Const FERRY_BACKGROUND:Int = 0
Const FERRY_NORMAL:Int = 1
Const FERRY_INTERACTIVE:Int = 2

Const FERRY_GOAL_MAX:Int = 0
Const FERRY_GOAL_MIN:Int = 1
Const FERRY_GOAL_SUM:Int = 2
Const FERRY_GOAL_COUNT:Int = 3
Const FERRY_GOAL_FIRST:Int = 4

Const FERRY_OUTCOME_HAS_VALUE:Int = 0
Const FERRY_OUTCOME_VALUE:Int = 1
Const FERRY_OUTCOME_FOUND:Int = 2
Const FERRY_OUTCOME_POINTS:Int = 3
Const FERRY_OUTCOME_RESUMED:Int = 4
Const FERRY_OUTCOME_SECONDS:Int = 5
Const FERRY_OUTCOME_DEVICES:Int = 6
Const FERRY_OUTCOME_DIGIT_COUNT:Int = 7

Extern
	Function ferry_version:Byte Ptr()
	Function ferry_error_code:Int(error:Byte Ptr)
	Function ferry_error_message:Byte Ptr(error:Byte Ptr)
	Function ferry_error_new:Byte Ptr(code:Int, message:Byte Ptr)
	Function ferry_free:Byte Ptr(handle:Byte Ptr)
	Function ferry_device_open:Byte Ptr(id:Byte Ptr, device:Byte Ptr Var)
	Function ferry_device_count:Byte Ptr(list:Byte Ptr, count:Size_T Var)
	Function ferry_device_at:Byte Ptr(list:Byte Ptr, index:Size_T, device:Byte Ptr Var)
	Function ferry_device_text:Byte Ptr(device:Byte Ptr, property:Int, text:Byte Ptr Var)
	Function ferry_device_number:Byte Ptr(device:Byte Ptr, property:Int, number:ULong Var)
	Function ferry_device_is_same_hardware:Byte Ptr(device:Byte Ptr, other:Byte Ptr, is_same:Int Var)
	Function ferry_args_new:Byte Ptr()
	Function ferry_args_int:Byte Ptr(args:Byte Ptr, name:Byte Ptr, value:Long)
	Function ferry_args_uint:Byte Ptr(args:Byte Ptr, name:Byte Ptr, value:ULong)
	Function ferry_args_float:Byte Ptr(args:Byte Ptr, name:Byte Ptr, value:Double)
	Function ferry_args_vector:Byte Ptr(args:Byte Ptr, name:Byte Ptr, count:Size_T, lanes:Double Ptr)
	Function ferry_args_bytes:Byte Ptr(args:Byte Ptr, name:Byte Ptr, size:Size_T, data:Byte Ptr)
	Function ferry_args_array:Byte Ptr(args:Byte Ptr, name:Byte Ptr, array:Byte Ptr)
	Function ferry_args_buffer:Byte Ptr(args:Byte Ptr, name:Byte Ptr, buffer:Byte Ptr)
	Function ferry_args_local:Byte Ptr(args:Byte Ptr, name:Byte Ptr, elements:Size_T)
	Function ferry_args_null:Byte Ptr(args:Byte Ptr, name:Byte Ptr)
	Function ferry_array_new:Byte Ptr(device:Byte Ptr, element_type:Int, length:Size_T, data:Byte Ptr, array:Byte Ptr Var)
	Function ferry_array_zeros:Byte Ptr(device:Byte Ptr, element_type:Int, length:Size_T, array:Byte Ptr Var)
	Function ferry_array_iota:Byte Ptr(device:Byte Ptr, element_type:Int, length:Size_T, start:Byte Ptr, stride:Byte Ptr, array:Byte Ptr Var)
	Function ferry_array_random:Byte Ptr(device:Byte Ptr, element_type:Int, length:Size_T, seed:ULong, array:Byte Ptr Var)
	Function ferry_array_from_buffer:Byte Ptr(buffer:Byte Ptr, element_type:Int, array:Byte Ptr Var)
	Function ferry_array_buffer:Byte Ptr(array:Byte Ptr, buffer:Byte Ptr Var)
	Function ferry_array_length:Byte Ptr(array:Byte Ptr, length:Size_T Var)
	Function ferry_array_type:Byte Ptr(array:Byte Ptr, element_type:Int Var)
	Function ferry_array_queue:Byte Ptr(array:Byte Ptr, queue:Byte Ptr Var)
	Function ferry_array_on:Byte Ptr(array:Byte Ptr, queue:Byte Ptr, result:Byte Ptr Var)
	Function ferry_array_evaluate:Byte Ptr(array:Byte Ptr, event:Byte Ptr Var)
	Function ferry_array_read:Byte Ptr(array:Byte Ptr, element_type:Int, length:Size_T, data:Byte Ptr)
	Function ferry_array_write:Byte Ptr(array:Byte Ptr, element_type:Int, length:Size_T, data:Byte Ptr)
	Function ferry_array_get:Byte Ptr(array:Byte Ptr, index:Size_T, value_type:Int, value:Byte Ptr)
	Function ferry_array_set:Byte Ptr(array:Byte Ptr, index:Size_T, value_type:Int, value:Byte Ptr)
	Function ferry_array_eval:Byte Ptr(expression:Byte Ptr, args:Byte Ptr, result:Byte Ptr Var)
	Function ferry_array_unary:Byte Ptr(array:Byte Ptr, operation:Byte Ptr, result:Byte Ptr Var)
	Function ferry_array_binary:Byte Ptr(left:Byte Ptr, operation:Byte Ptr, right:Byte Ptr, result:Byte Ptr Var)
	Function ferry_array_binary_number:Byte Ptr(left:Byte Ptr, operation:Byte Ptr, value_type:Int, value:Byte Ptr, result:Byte Ptr Var)
	Function ferry_array_update:Byte Ptr(array:Byte Ptr, operation:Byte Ptr, right:Byte Ptr)
	Function ferry_array_update_number:Byte Ptr(array:Byte Ptr, operation:Byte Ptr, value_type:Int, value:Byte Ptr)
	Function ferry_array_cast:Byte Ptr(array:Byte Ptr, element_type:Int, result:Byte Ptr Var)
	Function ferry_array_select:Byte Ptr(mask:Byte Ptr, chosen:Byte Ptr, otherwise:Byte Ptr, result:Byte Ptr Var)
	Function ferry_array_view:Byte Ptr(array:Byte Ptr, start:Size_T, count:Size_T, view:Byte Ptr Var)
	Function ferry_array_copy:Byte Ptr(array:Byte Ptr, copy:Byte Ptr Var)
	Function ferry_array_copy_to:Byte Ptr(array:Byte Ptr, device:Byte Ptr, copy:Byte Ptr Var)
	Function ferry_array_resized:Byte Ptr(array:Byte Ptr, length:Size_T, result:Byte Ptr Var)
	Function ferry_array_concatenate:Byte Ptr(count:Size_T, parts:Byte Ptr Ptr, result:Byte Ptr Var)
	Function ferry_array_fill:Byte Ptr(array:Byte Ptr, value_type:Int, value:Byte Ptr)
	Function ferry_array_assign:Byte Ptr(array:Byte Ptr, values:Byte Ptr)
	Function ferry_array_move:Byte Ptr(array:Byte Ptr, source:Size_T, count:Size_T, target:Size_T)
	Function ferry_array_swap:Byte Ptr(array:Byte Ptr, first:Size_T, second:Size_T)
	Function ferry_array_swap_ranges:Byte Ptr(array:Byte Ptr, first:Size_T, count:Size_T, second:Size_T)
	Function ferry_array_swap_pairs:Byte Ptr(array:Byte Ptr, first:Byte Ptr, second:Byte Ptr)
	Function ferry_array_reverse:Byte Ptr(array:Byte Ptr)
	Function ferry_array_rotate:Byte Ptr(array:Byte Ptr, by:Long)
	Function ferry_array_gather:Byte Ptr(array:Byte Ptr, indices:Byte Ptr, result:Byte Ptr Var)
	Function ferry_array_scatter:Byte Ptr(array:Byte Ptr, indices:Byte Ptr, values:Byte Ptr)
	Function ferry_array_sort:Byte Ptr(array:Byte Ptr, order:Int)
	Function ferry_array_sorted:Byte Ptr(array:Byte Ptr, order:Int, result:Byte Ptr Var)
	Function ferry_array_argsort:Byte Ptr(array:Byte Ptr, order:Int, indices:Byte Ptr Var)
	Function ferry_array_sort_by_key:Byte Ptr(keys:Byte Ptr, values:Byte Ptr, order:Int)
	Function ferry_array_searchsorted:Byte Ptr(sorted:Byte Ptr, values:Byte Ptr, side:Int, indices:Byte Ptr Var)
	Function ferry_array_histogram:Byte Ptr(array:Byte Ptr, bins:Size_T, low:Double, high:Double, counts:Byte Ptr Var)
	Function ferry_array_histogram_with_edges:Byte Ptr(array:Byte Ptr, count:Size_T, edges:Double Ptr, counts:Byte Ptr Var)
	Function ferry_array_reduce:Byte Ptr(array:Byte Ptr, reduction:Byte Ptr, value_type:Int, value:Byte Ptr)
	Function ferry_array_dot:Byte Ptr(left:Byte Ptr, right:Byte Ptr, value_type:Int, value:Byte Ptr)
	Function ferry_array_reduce_with:Byte Ptr(array:Byte Ptr, expression:Byte Ptr, value_type:Int, initial:Byte Ptr, value:Byte Ptr)
	Function ferry_array_start_reduce:Byte Ptr(array:Byte Ptr, reduction:Byte Ptr, pending:Byte Ptr Var)
	Function ferry_array_start_dot:Byte Ptr(left:Byte Ptr, right:Byte Ptr, pending:Byte Ptr Var)
	Function ferry_array_start_reduce_with:Byte Ptr(array:Byte Ptr, expression:Byte Ptr, value_type:Int, initial:Byte Ptr, pending:Byte Ptr Var)
	Function ferry_pending_event:Byte Ptr(pending:Byte Ptr, event:Byte Ptr Var)
	Function ferry_pending_progress:Byte Ptr(pending:Byte Ptr, fraction:Double Var)
	Function ferry_pending_cancel:Byte Ptr(pending:Byte Ptr)
	Function ferry_pending_read:Byte Ptr(pending:Byte Ptr, value_type:Int, value:Byte Ptr)
	Function ferry_array_inclusive_scan:Byte Ptr(array:Byte Ptr, result:Byte Ptr Var)
	Function ferry_array_exclusive_scan:Byte Ptr(array:Byte Ptr, result:Byte Ptr Var)
	Function ferry_array_inclusive_scan_with:Byte Ptr(array:Byte Ptr, expression:Byte Ptr, result:Byte Ptr Var)
	Function ferry_array_exclusive_scan_with:Byte Ptr(array:Byte Ptr, expression:Byte Ptr, value_type:Int, initial:Byte Ptr, result:Byte Ptr Var)
	Function ferry_array_filter:Byte Ptr(array:Byte Ptr, mask:Byte Ptr, result:Byte Ptr Var)
	Function ferry_array_partition:Byte Ptr(array:Byte Ptr, mask:Byte Ptr, count:Size_T Var, result:Byte Ptr Var)
	Function ferry_array_unique:Byte Ptr(array:Byte Ptr, result:Byte Ptr Var)
	Function ferry_buffer_new:Byte Ptr(device:Byte Ptr, size:Size_T, data:Byte Ptr, buffer:Byte Ptr Var)
	Function ferry_buffer_zeros:Byte Ptr(device:Byte Ptr, size:Size_T, buffer:Byte Ptr Var)
	Function ferry_buffer_view:Byte Ptr(buffer:Byte Ptr, offset:Size_T, size:Size_T, view:Byte Ptr Var)
	Function ferry_buffer_size:Byte Ptr(buffer:Byte Ptr, size:Size_T Var)
	Function ferry_buffer_device:Byte Ptr(buffer:Byte Ptr, device:Byte Ptr Var)
	Function ferry_buffer_read:Byte Ptr(buffer:Byte Ptr, offset:Size_T, size:Size_T, data:Byte Ptr)
	Function ferry_buffer_write:Byte Ptr(buffer:Byte Ptr, offset:Size_T, size:Size_T, data:Byte Ptr)
	Function ferry_queue_upload:Byte Ptr(queue:Byte Ptr, buffer:Byte Ptr, offset:Size_T, size:Size_T, data:Byte Ptr, event:Byte Ptr Var)
	Function ferry_queue_download:Byte Ptr(queue:Byte Ptr, buffer:Byte Ptr, offset:Size_T, size:Size_T, download:Byte Ptr Var)
	Function ferry_queue_copy:Byte Ptr(queue:Byte Ptr, source:Byte Ptr, from_offset:Size_T, size:Size_T, target:Byte Ptr, to_offset:Size_T, event:Byte Ptr Var)
	Function ferry_download_event:Byte Ptr(download:Byte Ptr, event:Byte Ptr Var)
	Function ferry_download_read:Byte Ptr(download:Byte Ptr, size:Size_T, data:Byte Ptr)
	Function ferry_pinned_new:Byte Ptr(device:Byte Ptr, size:Size_T, data:Byte Ptr Var, pinned:Byte Ptr Var)
	Function ferry_event_wait:Byte Ptr(event:Byte Ptr)
	Function ferry_event_wait_timeout:Byte Ptr(event:Byte Ptr, seconds:Double, is_done:Int Var)
	Function ferry_event_is_done:Byte Ptr(event:Byte Ptr, is_done:Int Var)
	Function ferry_event_cancel:Byte Ptr(event:Byte Ptr)
	Function ferry_event_progress:Byte Ptr(event:Byte Ptr, fraction:Double Var)
	Function ferry_event_timings:Byte Ptr(event:Byte Ptr, waited:Double Var, elapsed:Double Var, busy:Double Var, slices:ULong Var)
	Function ferry_event_on_done:Byte Ptr(event:Byte Ptr, callbacks:Byte Ptr, callback(user:Byte Ptr, error:Byte Ptr), user:Byte Ptr)
	Function ferry_callbacks_new:Byte Ptr()
	Function ferry_callbacks_run:Byte Ptr(callbacks:Byte Ptr, seconds:Double, count:Size_T Var)
	Function ferry_kernel_build:Byte Ptr(device:Byte Ptr, source:Byte Ptr, name:Byte Ptr, kernel:Byte Ptr Var)
	Function ferry_kernel_name:Byte Ptr(kernel:Byte Ptr, name:Byte Ptr Var)
	Function ferry_kernel_device:Byte Ptr(kernel:Byte Ptr, device:Byte Ptr Var)
	Function ferry_kernel_max_local_items:Byte Ptr(kernel:Byte Ptr, items:ULong Var)
	Function ferry_kernel_parameter_count:Byte Ptr(kernel:Byte Ptr, count:Size_T Var)
	Function ferry_kernel_parameter_text:Byte Ptr(kernel:Byte Ptr, index:Size_T, property:Int, text:Byte Ptr Var)
	Function ferry_kernel_parameter_number:Byte Ptr(kernel:Byte Ptr, index:Size_T, property:Int, number:ULong Var)
	Function ferry_grid_new:Byte Ptr(dimensions:Size_T, size:ULong Ptr, grid:Byte Ptr Var)
	Function ferry_grid_local:Byte Ptr(grid:Byte Ptr, dimensions:Size_T, size:ULong Ptr)
	Function ferry_grid_offset:Byte Ptr(grid:Byte Ptr, dimensions:Size_T, first:ULong Ptr)
	Function ferry_grid_unsliced:Byte Ptr(grid:Byte Ptr)
	Function ferry_launch:Byte Ptr(queue:Byte Ptr, kernel:Byte Ptr, items:ULong, args:Byte Ptr, event:Byte Ptr Var)
	Function ferry_launch_grid:Byte Ptr(queue:Byte Ptr, kernel:Byte Ptr, grid:Byte Ptr, args:Byte Ptr, event:Byte Ptr Var)
	Function ferry_matrix_new:Byte Ptr(array:Byte Ptr, rows:Size_T, columns:Size_T, layout:Int, matrix:Byte Ptr Var)
	Function ferry_matrix_shape:Byte Ptr(matrix:Byte Ptr, rows:Size_T Var, columns:Size_T Var, layout:Int Var)
	Function ferry_matrix_array:Byte Ptr(matrix:Byte Ptr, layout:Int, array:Byte Ptr Var)
	Function ferry_matrix_transposed:Byte Ptr(matrix:Byte Ptr, transpose:Byte Ptr Var)
	Function ferry_matrix_multiply:Byte Ptr(left:Byte Ptr, right:Byte Ptr, product:Byte Ptr Var)
	Function ferry_matrix_solve:Byte Ptr(a:Byte Ptr, b:Byte Ptr, x:Byte Ptr Var)
	Function ferry_matrix_inverse:Byte Ptr(matrix:Byte Ptr, inverse:Byte Ptr Var)
	Function ferry_matrix_warning:Byte Ptr(result:Byte Ptr, warning:Byte Ptr Var)
	Function ferry_matrix_determinant:Byte Ptr(matrix:Byte Ptr, determinant:Double Var)
	Function ferry_matrix_log_determinant:Byte Ptr(matrix:Byte Ptr, sign:Double Var, logarithm:Double Var)
	Function ferry_matrix_residual:Byte Ptr(a:Byte Ptr, x:Byte Ptr, b:Byte Ptr, residual:Double Var)
	Function ferry_lu_new:Byte Ptr(matrix:Byte Ptr, lu:Byte Ptr Var)
	Function ferry_lu_in_place:Byte Ptr(matrix:Byte Ptr, lu:Byte Ptr Var)
	Function ferry_lu_solve:Byte Ptr(lu:Byte Ptr, b:Byte Ptr, x:Byte Ptr Var)
	Function ferry_lu_inverse:Byte Ptr(lu:Byte Ptr, inverse:Byte Ptr Var)
	Function ferry_lu_determinant:Byte Ptr(lu:Byte Ptr, determinant:Double Var)
	Function ferry_lu_log_determinant:Byte Ptr(lu:Byte Ptr, sign:Double Var, logarithm:Double Var)
	Function ferry_lu_condition:Byte Ptr(lu:Byte Ptr, condition:Double Var)
	Function ferry_lu_warning:Byte Ptr(lu:Byte Ptr, warning:Byte Ptr Var)
	Function ferry_lu_factors:Byte Ptr(lu:Byte Ptr, factors:Byte Ptr Var)
	Function ferry_lu_row_order:Byte Ptr(lu:Byte Ptr, count:Size_T, rows:Size_T Ptr)
	Function ferry_build_options_new:Byte Ptr()
	Function ferry_build_options_define:Byte Ptr(options:Byte Ptr, name:Byte Ptr, value:Byte Ptr)
	Function ferry_build_options_include_dir:Byte Ptr(options:Byte Ptr, folder:Byte Ptr)
	Function ferry_build_options_flags:Byte Ptr(options:Byte Ptr, flags:Byte Ptr)
	Function ferry_build_options_source_name:Byte Ptr(options:Byte Ptr, name:Byte Ptr)
	Function ferry_build_options_unchecked:Byte Ptr(options:Byte Ptr)
	Function ferry_program_build:Byte Ptr(device:Byte Ptr, source:Byte Ptr, options:Byte Ptr, program:Byte Ptr Var)
	Function ferry_program_build_file:Byte Ptr(device:Byte Ptr, path:Byte Ptr, options:Byte Ptr, program:Byte Ptr Var)
	Function ferry_program_warnings:Byte Ptr(program:Byte Ptr, warnings:Byte Ptr Var)
	Function ferry_program_kernel:Byte Ptr(program:Byte Ptr, name:Byte Ptr, kernel:Byte Ptr Var)
	Function ferry_program_kernel_count:Byte Ptr(program:Byte Ptr, count:Size_T Var)
	Function ferry_program_kernel_at:Byte Ptr(program:Byte Ptr, index:Size_T, kernel:Byte Ptr Var)
	Function ferry_check:Byte Ptr(backend:Byte Ptr, source:Byte Ptr, options:Byte Ptr, checked:Byte Ptr Var)
	Function ferry_checked_text:Byte Ptr(checked:Byte Ptr, property:Int, text:Byte Ptr Var)
	Function ferry_queue_options_new:Byte Ptr()
	Function ferry_queue_options_priority:Byte Ptr(options:Byte Ptr, priority:Int)
	Function ferry_queue_options_share:Byte Ptr(options:Byte Ptr, share:Double)
	Function ferry_queue_options_timed:Byte Ptr(options:Byte Ptr, is_timed:Int)
	Function ferry_queue_new:Byte Ptr(device:Byte Ptr, options:Byte Ptr, queue:Byte Ptr Var)
	Function ferry_device_queue:Byte Ptr(device:Byte Ptr, queue:Byte Ptr Var)
	Function ferry_queue_device:Byte Ptr(queue:Byte Ptr, device:Byte Ptr Var)
	Function ferry_queue_priority:Byte Ptr(queue:Byte Ptr, priority:Int Var)
	Function ferry_queue_share:Byte Ptr(queue:Byte Ptr, share:Double Var)
	Function ferry_queue_after:Byte Ptr(queue:Byte Ptr, event:Byte Ptr)
	Function ferry_queue_event:Byte Ptr(queue:Byte Ptr, event:Byte Ptr Var)
	Function ferry_queue_cancel:Byte Ptr(queue:Byte Ptr)
	Function ferry_queue_finish:Byte Ptr(queue:Byte Ptr)
	Function ferry_score_build:Byte Ptr(source:Byte Ptr, options:Byte Ptr, score:Byte Ptr Var)
	Function ferry_score_build_file:Byte Ptr(path:Byte Ptr, options:Byte Ptr, score:Byte Ptr Var)
	Function ferry_score_warnings:Byte Ptr(score:Byte Ptr, warnings:Byte Ptr Var)
	Function ferry_score_result_type:Byte Ptr(score:Byte Ptr, result_type:Int Var)
	Function ferry_score_takes_digits:Byte Ptr(score:Byte Ptr, takes_digits:Int Var)
	Function ferry_score_parameter_count:Byte Ptr(score:Byte Ptr, count:Size_T Var)
	Function ferry_score_parameter_text:Byte Ptr(score:Byte Ptr, index:Size_T, property:Int, text:Byte Ptr Var)
	Function ferry_score_parameter_number:Byte Ptr(score:Byte Ptr, index:Size_T, property:Int, number:ULong Var)
	Function ferry_search_range:Byte Ptr(score:Byte Ptr, start:ULong, count:ULong, goal:Int, search:Byte Ptr Var)
	Function ferry_search_digits:Byte Ptr(score:Byte Ptr, count:Size_T, radices:ULong Ptr, goal:Int, search:Byte Ptr Var)
	Function ferry_search_args:Byte Ptr(search:Byte Ptr, args:Byte Ptr)
	Function ferry_search_best:Byte Ptr(search:Byte Ptr, count:Size_T)
	Function ferry_search_devices:Byte Ptr(search:Byte Ptr, list:Byte Ptr)
	Function ferry_search_queue_options:Byte Ptr(search:Byte Ptr, options:Byte Ptr)
	Function ferry_search_checkpoint:Byte Ptr(search:Byte Ptr, path:Byte Ptr)
	Function ferry_search_run:Byte Ptr(search:Byte Ptr, outcome:Byte Ptr Var)
	Function ferry_search_start:Byte Ptr(search:Byte Ptr, running:Byte Ptr Var)
	Function ferry_running_progress:Byte Ptr(running:Byte Ptr, fraction:Double Var, rate:Double Var, seconds_left:Double Var)
	Function ferry_running_so_far:Byte Ptr(running:Byte Ptr, outcome:Byte Ptr Var)
	Function ferry_running_cancel:Byte Ptr(running:Byte Ptr)
	Function ferry_running_wait:Byte Ptr(running:Byte Ptr, outcome:Byte Ptr Var)
	Function ferry_running_wait_timeout:Byte Ptr(running:Byte Ptr, seconds:Double, outcome:Byte Ptr Var)
	Function ferry_outcome_number:Byte Ptr(outcome:Byte Ptr, property:Int, value_type:Int, value:Byte Ptr)
	Function ferry_outcome_point:Byte Ptr(outcome:Byte Ptr, index:Size_T, place:ULong Var, score_type:Int, score:Byte Ptr)
	Function ferry_outcome_digits:Byte Ptr(outcome:Byte Ptr, index:Size_T, count:Size_T, digits:UInt Ptr)
	Function ferry_outcome_device:Byte Ptr(outcome:Byte Ptr, index:Size_T, id:Byte Ptr Var, points:ULong Var, failure:Byte Ptr Var)
	Function ferry_split:Byte Ptr(start:ULong, count:ULong, stride:ULong, list:Byte Ptr, callback:Byte Ptr(user:Byte Ptr, place:Size_T, start:ULong, count:ULong), user:Byte Ptr, outcome:Byte Ptr Var)
End Extern

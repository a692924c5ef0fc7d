Rem
bbdoc: Numbers of one type on a device. Operators give lazy arrays, which are computed in one kernel.
End Rem
Type TFerryArray Extends TFerryReducible
	' An array of zeros.
	Function Zeros:TFerryArray(dataType:EFerryType, count:Long, device:TFerryDevice = Null)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_zeros(FerryHandle(device), dataType.Ordinal(), FerrySize(count), result.handle), device)
		Return result
	End Function

	' Uniform integers of every value, or floats from 0 up to but not 1. A seed gives the same on every device.
	Function Random:TFerryArray(dataType:EFerryType, count:Long, seed:Long, device:TFerryDevice = Null)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_random(FerryHandle(device), dataType.Ordinal(), FerrySize(count), ULong(seed), result.handle), device)
		Return result
	End Function

	' The numbers 0, 1, 2 and so on.
	Function Iota:TFerryArray(dataType:EFerryType, count:Long, device:TFerryDevice = Null)
		Local zero:Long = 0, oneInteger:Long = 1, oneFloat:Float = 1, oneDouble:Double = 1
		Local one:Byte Ptr = Varptr oneInteger
		If dataType = EFerryType.Float32 Then one = Varptr oneFloat
		If dataType = EFerryType.Float64 Then one = Varptr oneDouble
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_iota(FerryHandle(device), dataType.Ordinal(), FerrySize(count), Varptr zero, one, result.handle), device)
		Return result
	End Function

	' An OpenCL C expression such as "sqrt(x*x + y*y)", whose names are those in args.
	Function Eval:TFerryArray(expression:String, args:TFerryArgs)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_eval(FerryUtf8(expression), FerryHandle(args), result.handle), args)
		Return result
	End Function

	' A new array with the elements of each part in turn.
	Function Concatenate:TFerryArray(parts:TFerryArray[])
		Local handles:Byte Ptr[] = New Byte Ptr[parts.Length]
		For Local i:Int = 0 Until parts.Length
			handles[i] = FerryHandle(parts[i])
		Next
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_concatenate(Size_T(parts.Length), handles, result.handle), parts)
		Return result
	End Function

	' The queue that its operations use.
	Method Queue:TFerryQueue()
		Local result:TFerryQueue = New TFerryQueue
		FerryCheck(ferry_array_queue(Pointer(), result.handle), Self)
		Return result
	End Method

	' The same elements, with their operations on another queue.
	Method On:TFerryArray(other:TFerryQueue)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_on(Pointer(), FerryHandle(other), result.handle), Self, other)
		Return result
	End Method

	' Starts computing a lazy array. The event is that of the last command that writes it.
	Method Evaluate:TFerryEvent()
		Local result:TFerryEvent = New TFerryEvent
		FerryCheck(ferry_array_evaluate(Pointer(), result.handle), Self)
		Return result
	End Method

	' A buffer that shares its memory.
	Method AsBuffer:TFerryBuffer()
		Local result:TFerryBuffer = New TFerryBuffer
		FerryCheck(ferry_array_buffer(Pointer(), result.handle), Self)
		Return result
	End Method

	' A range, which shares its elements.
	Method View:TFerryArray(start:Long, count:Long)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_view(Pointer(), FerrySize(start), FerrySize(count), result.handle), Self)
		Return result
	End Method

	' A new array with the same values.
	Method Copy:TFerryArray()
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_copy(Pointer(), result.handle), Self)
		Return result
	End Method

	' As Copy, on any device.
	Method CopyTo:TFerryArray(device:TFerryDevice)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_copy_to(Pointer(), FerryHandle(device), result.handle), Self, device)
		Return result
	End Method

	' A new array: as many of these elements as fit, and then zeros.
	Method Resized:TFerryArray(count:Long)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_resized(Pointer(), FerrySize(count), result.handle), Self)
		Return result
	End Method

	' Overwrites the elements with those of an array of as many, or of one.
	Method Assign(values:TFerryArray)
		FerryCheck(ferry_array_assign(Pointer(), FerryHandle(values)), Self, values)
	End Method

	' Copies a range to another place in the array. The two may overlap.
	Method Move(start:Long, count:Long, target:Long)
		FerryCheck(ferry_array_move(Pointer(), FerrySize(start), FerrySize(count), FerrySize(target)), Self)
	End Method

	' Exchanges two elements.
	Method Swap(first:Long, second:Long)
		FerryCheck(ferry_array_swap(Pointer(), FerrySize(first), FerrySize(second)), Self)
	End Method

	' Exchanges two ranges, which cannot overlap.
	Method SwapRanges(first:Long, count:Long, second:Long)
		FerryCheck(ferry_array_swap_ranges(Pointer(), FerrySize(first), FerrySize(count), FerrySize(second)), Self)
	End Method

	' Exchanges element first[i] with element second[i], for every i.
	Method SwapPairs(first:TFerryArray, second:TFerryArray)
		FerryCheck(ferry_array_swap_pairs(Pointer(), FerryHandle(first), FerryHandle(second)), Self, first, second)
	End Method

	' In place.
	Method Reverse()
		FerryCheck(ferry_array_reverse(Pointer()), Self)
	End Method

	' Moves each element toward the end, in place. Those that pass an end come in at the other.
	Method Rotate(places:Long)
		FerryCheck(ferry_array_rotate(Pointer(), places), Self)
	End Method

	' A new array of the elements at these indices.
	Method Gather:TFerryArray(indices:TFerryArray)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_gather(Pointer(), FerryHandle(indices), result.handle), Self, indices)
		Return result
	End Method

	' Sets the element at indices[i] to values[i]. Where an index is repeated, its last value stays.
	Method Scatter(indices:TFerryArray, values:TFerryArray)
		FerryCheck(ferry_array_scatter(Pointer(), FerryHandle(indices), FerryHandle(values)), Self, indices, values)
	End Method

	' An operation is a name such as "sqrt". The error for an unknown one lists them all.
	Method Apply:TFerryArray(operation:String)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_unary(Pointer(), FerryUtf8(operation), result.handle), Self)
		Return result
	End Method

	' An operation is a name such as "less" or "pow".
	Method Apply:TFerryArray(operation:String, other:TFerryArray)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_binary(Pointer(), FerryUtf8(operation), FerryHandle(other), result.handle), Self, other)
		Return result
	End Method

	Method Apply:TFerryArray(operation:String, other:Double)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_binary_number(Pointer(), FerryUtf8(operation), FERRY_DOUBLE, Varptr other, result.handle), Self)
		Return result
	End Method

	Method Apply:TFerryArray(operation:String, other:Long)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_binary_number(Pointer(), FerryUtf8(operation), FERRY_INT64, Varptr other, result.handle), Self)
		Return result
	End Method

	Method Apply:TFerryArray(operation:String, other:ULong)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_binary_number(Pointer(), FerryUtf8(operation), FERRY_UINT64, Varptr other, result.handle), Self)
		Return result
	End Method

	' As Apply, in place.
	Method Update(operation:String, other:TFerryArray)
		FerryCheck(ferry_array_update(Pointer(), FerryUtf8(operation), FerryHandle(other)), Self, other)
	End Method

	Method Update(operation:String, other:Double)
		FerryCheck(ferry_array_update_number(Pointer(), FerryUtf8(operation), FERRY_DOUBLE, Varptr other), Self)
	End Method

	Method Update(operation:String, other:Long)
		FerryCheck(ferry_array_update_number(Pointer(), FerryUtf8(operation), FERRY_INT64, Varptr other), Self)
	End Method

	Method Update(operation:String, other:ULong)
		FerryCheck(ferry_array_update_number(Pointer(), FerryUtf8(operation), FERRY_UINT64, Varptr other), Self)
	End Method

	' A lazy array of another type. A float loses its fraction to an integer, and saturates.
	Method Cast:TFerryArray(dataType:EFerryType)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_cast(Pointer(), dataType.Ordinal(), result.handle), Self)
		Return result
	End Method

	' Takes chosen where this array is not zero, and otherwise elsewhere.
	Method Choose:TFerryArray(chosen:TFerryArray, otherwise:TFerryArray)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_select(Pointer(), FerryHandle(chosen), FerryHandle(otherwise), result.handle), Self, chosen, otherwise)
		Return result
	End Method

	' Each is Apply with its operation.
	Method Operator +:TFerryArray(other:TFerryArray)
		Return Apply("add", other)
	End Method

	Method Operator +:TFerryArray(other:Double)
		Return Apply("add", other)
	End Method

	Method Operator +:TFerryArray(other:Long)
		Return Apply("add", other)
	End Method

	Method Operator +:TFerryArray(other:ULong)
		Return Apply("add", other)
	End Method

	Method Operator -:TFerryArray(other:TFerryArray)
		Return Apply("subtract", other)
	End Method

	Method Operator -:TFerryArray(other:Double)
		Return Apply("subtract", other)
	End Method

	Method Operator -:TFerryArray(other:Long)
		Return Apply("subtract", other)
	End Method

	Method Operator -:TFerryArray(other:ULong)
		Return Apply("subtract", other)
	End Method

	Method Operator *:TFerryArray(other:TFerryArray)
		Return Apply("multiply", other)
	End Method

	Method Operator *:TFerryArray(other:Double)
		Return Apply("multiply", other)
	End Method

	Method Operator *:TFerryArray(other:Long)
		Return Apply("multiply", other)
	End Method

	Method Operator *:TFerryArray(other:ULong)
		Return Apply("multiply", other)
	End Method

	Method Operator /:TFerryArray(other:TFerryArray)
		Return Apply("divide", other)
	End Method

	Method Operator /:TFerryArray(other:Double)
		Return Apply("divide", other)
	End Method

	Method Operator /:TFerryArray(other:Long)
		Return Apply("divide", other)
	End Method

	Method Operator /:TFerryArray(other:ULong)
		Return Apply("divide", other)
	End Method

	' A new array of the elements whose mask is not zero.
	Method Filter:TFerryArray(mask:TFerryArray)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_filter(Pointer(), FerryHandle(mask), result.handle), Self, mask)
		Return result
	End Method

	' The elements whose mask is not zero, which are counted, and then the others.
	Method Partition:TFerryArray(mask:TFerryArray, count:Long Var)
		Local result:TFerryArray = New TFerryArray, chosen:Size_T
		FerryCheck(ferry_array_partition(Pointer(), FerryHandle(mask), chosen, result.handle), Self, mask)
		count = Long(chosen)
		Return result
	End Method

	' A new array of the distinct elements, in ascending order.
	Method Unique:TFerryArray()
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_unique(Pointer(), result.handle), Self)
		Return result
	End Method

	' In place. NaNs come last, and equal elements keep their order.
	Method Sort(order:EFerryOrder = EFerryOrder.Ascending)
		FerryCheck(ferry_array_sort(Pointer(), order.Ordinal()), Self)
	End Method

	' As Sort, into a new array.
	Method Sorted:TFerryArray(order:EFerryOrder = EFerryOrder.Ascending)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_sorted(Pointer(), order.Ordinal(), result.handle), Self)
		Return result
	End Method

	' The index of each element of the sorted array, as Int64.
	Method ArgSort:TFerryArray(order:EFerryOrder = EFerryOrder.Ascending)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_argsort(Pointer(), order.Ordinal(), result.handle), Self)
		Return result
	End Method

	' Sorts these keys, and moves each value along with its key.
	Method SortByKey(values:TFerryArray, order:EFerryOrder = EFerryOrder.Ascending)
		FerryCheck(ferry_array_sort_by_key(Pointer(), FerryHandle(values), order.Ordinal()), Self, values)
	End Method

	' The index at which each value would go into this ascending array, as Int64.
	Method SearchSorted:TFerryArray(values:TFerryArray, side:EFerrySide = EFerrySide.Left)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_searchsorted(Pointer(), FerryHandle(values), side.Ordinal(), result.handle), Self, values)
		Return result
	End Method

	' The count in each bin, as Int64. Only the last bin includes its upper edge.
	Method Histogram:TFerryArray(bins:Long, low:Double, high:Double)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_histogram(Pointer(), FerrySize(bins), low, high, result.handle), Self)
		Return result
	End Method

	Method Histogram:TFerryArray(edges:Double[])
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_histogram_with_edges(Pointer(), FerrySize(edges.Length), edges, result.handle), Self)
		Return result
	End Method
End Type

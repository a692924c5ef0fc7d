Rem
bbdoc: The part of #TFerryArray that reduces and scans.
End Rem
Type TFerryReducible Extends TFerryElements Abstract
	' A reduction is sum, product, min, max, argmin, argmax, count, any, all, norm or mean.
	Method Reduce:Double(reduction:String)
		Local result:Double
		FerryCheck(ferry_array_reduce(Pointer(), FerryUtf8(reduction), FERRY_DOUBLE, Varptr result), Self)
		Return result
	End Method

	' As Reduce, with all the digits of a 64-bit integer.
	Method ReduceLong:Long(reduction:String)
		Local result:Long
		FerryCheck(ferry_array_reduce(Pointer(), FerryUtf8(reduction), FERRY_INT64, Varptr result), Self)
		Return result
	End Method

	' The expression combines a and b, and must be associative.
	Method ReduceWith:Double(expression:String, initial:Double)
		Local result:Double
		FerryCheck(ferry_array_reduce_with(Pointer(), FerryUtf8(expression), FERRY_DOUBLE, Varptr initial, Varptr result), Self)
		Return result
	End Method

	Method ReduceWith:Double(expression:String, initial:Long)
		Return StartReduceWith(expression, initial).Wait()
	End Method

	Method ReduceWith:Double(expression:String, initial:ULong)
		Return StartReduceWith(expression, initial).Wait()
	End Method

	' As ReduceWith, with all the digits of a 64-bit integer.
	Method ReduceLongWith:Long(expression:String, initial:Long)
		Local result:Long
		FerryCheck(ferry_array_reduce_with(Pointer(), FerryUtf8(expression), FERRY_INT64, Varptr initial, Varptr result), Self)
		Return result
	End Method

	' The same as Reduce("sum").
	Method Sum:Double()
		Return Reduce("sum")
	End Method

	' The sum of the products of two arrays' elements.
	Method Dot:Double(other:TFerryArray)
		Local result:Double
		FerryCheck(ferry_array_dot(Pointer(), FerryHandle(other), FERRY_DOUBLE, Varptr result), Self, other)
		Return result
	End Method

	' As Reduce, without waiting.
	Method StartReduce:TFerryPending(reduction:String)
		Local result:TFerryPending = New TFerryPending
		FerryCheck(ferry_array_start_reduce(Pointer(), FerryUtf8(reduction), result.handle), Self)
		Return result
	End Method

	' As ReduceWith, without waiting.
	Method StartReduceWith:TFerryPending(expression:String, initial:Double)
		Local result:TFerryPending = New TFerryPending
		FerryCheck(ferry_array_start_reduce_with(Pointer(), FerryUtf8(expression), FERRY_DOUBLE, Varptr initial, result.handle), Self)
		Return result
	End Method

	Method StartReduceWith:TFerryPending(expression:String, initial:Long)
		Local result:TFerryPending = New TFerryPending
		FerryCheck(ferry_array_start_reduce_with(Pointer(), FerryUtf8(expression), FERRY_INT64, Varptr initial, result.handle), Self)
		Return result
	End Method

	Method StartReduceWith:TFerryPending(expression:String, initial:ULong)
		Local result:TFerryPending = New TFerryPending
		FerryCheck(ferry_array_start_reduce_with(Pointer(), FerryUtf8(expression), FERRY_UINT64, Varptr initial, result.handle), Self)
		Return result
	End Method

	' As Dot, without waiting.
	Method StartDot:TFerryPending(other:TFerryArray)
		Local result:TFerryPending = New TFerryPending
		FerryCheck(ferry_array_start_dot(Pointer(), FerryHandle(other), result.handle), Self, other)
		Return result
	End Method

	' A new array of running sums, or of the running results of an associative expression of a and b.
	Method InclusiveScan:TFerryArray()
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_inclusive_scan(Pointer(), result.handle), Self)
		Return result
	End Method

	Method InclusiveScan:TFerryArray(expression:String)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_inclusive_scan_with(Pointer(), FerryUtf8(expression), result.handle), Self)
		Return result
	End Method

	' As InclusiveScan, with each element left out of its own result.
	Method ExclusiveScan:TFerryArray()
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_exclusive_scan(Pointer(), result.handle), Self)
		Return result
	End Method

	Method ExclusiveScan:TFerryArray(expression:String, initial:Double)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_exclusive_scan_with(Pointer(), FerryUtf8(expression), FERRY_DOUBLE, Varptr initial, result.handle), Self)
		Return result
	End Method

	Method ExclusiveScan:TFerryArray(expression:String, initial:Long)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_exclusive_scan_with(Pointer(), FerryUtf8(expression), FERRY_INT64, Varptr initial, result.handle), Self)
		Return result
	End Method

	Method ExclusiveScan:TFerryArray(expression:String, initial:ULong)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_exclusive_scan_with(Pointer(), FerryUtf8(expression), FERRY_UINT64, Varptr initial, result.handle), Self)
		Return result
	End Method
End Type

Rem
bbdoc: A number that a device is working out.
End Rem
Type TFerryPending Extends TFerryObject
	' Tells when the number is ready.
	Method Event:TFerryEvent()
		Local result:TFerryEvent = New TFerryEvent
		FerryCheck(ferry_pending_event(Pointer(), result.handle), Self)
		Return result
	End Method

	' From 0 to 1.
	Method Progress:Double()
		Local result:Double
		FerryCheck(ferry_pending_progress(Pointer(), result), Self)
		Return result
	End Method

	' Stops the work. Wait then throws.
	Method Cancel()
		FerryCheck(ferry_pending_cancel(Pointer()), Self)
	End Method

	' The number, once it is ready.
	Method Wait:Double()
		Local result:Double
		FerryCheck(ferry_pending_read(Pointer(), FERRY_DOUBLE, Varptr result), Self)
		Return result
	End Method

	' As Wait, with all the digits of a 64-bit integer.
	Method WaitLong:Long()
		Local result:Long
		FerryCheck(ferry_pending_read(Pointer(), FERRY_INT64, Varptr result), Self)
		Return result
	End Method
End Type

Rem
bbdoc: Values by name, for kernels, expressions and searches. Make one with New.
End Rem
Type TFerryArgs Extends TFerryObject
	Method New()
		handle = ferry_args_new()
	End Method

	' A number, which is converted by value; or an array or a buffer, which is shared.
	Method Set:TFerryArgs(name:String, value:Long)
		FerryCheck(ferry_args_int(Pointer(), FerryUtf8(name), value), Self)
		Return Self
	End Method

	Method Set:TFerryArgs(name:String, value:ULong)
		FerryCheck(ferry_args_uint(Pointer(), FerryUtf8(name), value), Self)
		Return Self
	End Method

	Method Set:TFerryArgs(name:String, value:Double)
		FerryCheck(ferry_args_float(Pointer(), FerryUtf8(name), value), Self)
		Return Self
	End Method

	Method Set:TFerryArgs(name:String, array:TFerryArray)
		FerryCheck(ferry_args_array(Pointer(), FerryUtf8(name), FerryHandle(array)), Self, array)
		Return Self
	End Method

	Method Set:TFerryArgs(name:String, buffer:TFerryBuffer)
		FerryCheck(ferry_args_buffer(Pointer(), FerryUtf8(name), FerryHandle(buffer)), Self, buffer)
		Return Self
	End Method

	' A vector of 2, 3, 4, 8 or 16 lanes.
	Method SetVector:TFerryArgs(name:String, lanes:Double[])
		FerryCheck(ferry_args_vector(Pointer(), FerryUtf8(name), FerrySize(lanes.Length), lanes), Self)
		Return Self
	End Method

	' A struct, or in a search also what a pointer points to.
	Method SetBytes:TFerryArgs(name:String, data:Byte Ptr, size:Long)
		FerryCheck(ferry_args_bytes(Pointer(), FerryUtf8(name), FerrySize(size), data), Self)
		Return Self
	End Method

	' Local memory for this many elements.
	Method SetLocal:TFerryArgs(name:String, elements:Long)
		FerryCheck(ferry_args_local(Pointer(), FerryUtf8(name), FerrySize(elements)), Self)
		Return Self
	End Method

	' A null pointer in place of a buffer.
	Method SetNull:TFerryArgs(name:String)
		FerryCheck(ferry_args_null(Pointer(), FerryUtf8(name)), Self)
		Return Self
	End Method
End Type

Rem
bbdoc: The work-items of a launch, in 1 to 3 dimensions.
End Rem
Type TFerryGrid Extends TFerryObject
	' The number of items along each dimension.
	Function Create:TFerryGrid(size:ULong[])
		Local result:TFerryGrid = New TFerryGrid
		FerryCheck(ferry_grid_new(FerrySize(size.Length), size, result.handle))
		Return result
	End Function

	Function Create:TFerryGrid(size:Int[])
		Return Create(Widened(size))
	End Function

	' The size of a work-group, which Ferry chooses otherwise. It need not divide the grid.
	Method Group:TFerryGrid(size:Int[])
		FerryCheck(ferry_grid_local(Pointer(), FerrySize(size.Length), Widened(size)), Self)
		Return Self
	End Method

	' The global id of the first item.
	Method Offset:TFerryGrid(first:ULong[])
		FerryCheck(ferry_grid_offset(Pointer(), FerrySize(first.Length), first), Self)
		Return Self
	End Method

	Method Offset:TFerryGrid(first:Int[])
		Return Offset(Widened(first))
	End Method

	' For groups that wait for one another.
	Method Unsliced:TFerryGrid()
		FerryCheck(ferry_grid_unsliced(Pointer()), Self)
		Return Self
	End Method
End Type

Rem
bbdoc: A function that can be launched.
End Rem
Type TFerryKernel Extends TFerryObject
	' Compiles source text with the default options, and finds the kernel with this name.
	Function Build:TFerryKernel(source:String, name:String, device:TFerryDevice = Null)
		Local result:TFerryKernel = New TFerryKernel
		FerryCheck(ferry_kernel_build(FerryHandle(device), FerryUtf8(source), FerryUtf8(name), result.handle), device)
		Return result
	End Function

	' Runs it once for each work-item, without waiting.
	Method Launch:TFerryEvent(items:Long, args:TFerryArgs = Null, queue:TFerryQueue = Null)
		Local result:TFerryEvent = New TFerryEvent
		FerryCheck(ferry_launch(FerryHandle(queue), Pointer(), ULong(FerrySize(items)), FerryHandle(args), result.handle), queue, Self, args)
		Return result
	End Method

	Method Launch:TFerryEvent(grid:TFerryGrid, args:TFerryArgs = Null, queue:TFerryQueue = Null)
		Local result:TFerryEvent = New TFerryEvent
		FerryCheck(ferry_launch_grid(FerryHandle(queue), Pointer(), FerryHandle(grid), FerryHandle(args), result.handle), queue, Self, grid, args)
		Return result
	End Method

	' Its name in the source.
	Method Name:String()
		Local result:Byte Ptr
		FerryCheck(ferry_kernel_name(Pointer(), result), Self)
		Return FerryText(result, Self)
	End Method

	' The device that it was compiled for.
	Method Device:TFerryDevice()
		Local result:TFerryDevice = New TFerryDevice
		FerryCheck(ferry_kernel_device(Pointer(), result.handle), Self)
		Return result
	End Method

	' The most work-items that one of its groups can have.
	Method MaxLocalItems:Int()
		Local result:ULong
		FerryCheck(ferry_kernel_max_local_items(Pointer(), result), Self)
		Return Int(result)
	End Method

	' How many parameters it has.
	Method ParameterCount:Int()
		Local result:Size_T
		FerryCheck(ferry_kernel_parameter_count(Pointer(), result), Self)
		Return Int(result)
	End Method

	' A property is a constant such as FERRY_PARAMETER_NAME.
	Method ParameterText:String(index:Int, property:Int)
		Local result:Byte Ptr
		FerryCheck(ferry_kernel_parameter_text(Pointer(), FerrySize(index), property, result), Self)
		Return FerryText(result, Self)
	End Method

	' A property is a constant such as FERRY_PARAMETER_BYTES.
	Method ParameterNumber:Long(index:Int, property:Int)
		Local result:ULong
		FerryCheck(ferry_kernel_parameter_number(Pointer(), FerrySize(index), property, result), Self)
		Return Long(result)
	End Method
End Type

Private

Function Widened:ULong[](numbers:Int[])
	Local wide:ULong[] = New ULong[numbers.Length]
	For Local i:Int = 0 Until numbers.Length
		wide[i] = FerrySize(numbers[i])
	Next
	Return wide
End Function

Public

Rem
bbdoc: The part of #TFerryArray that goes between the device and BlitzMax's own numbers and arrays.
End Rem
Type TFerryElements Extends TFerryObject Abstract
	' An array with a copy of the elements.
	Function Create:TFerryArray(data:Byte Ptr, elementType:EFerryType, count:Long, device:TFerryDevice = Null)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_new(FerryHandle(device), elementType.Ordinal(), FerrySize(count), data, result.handle), device)
		Return result
	End Function

	Function Create:TFerryArray(elements:Byte[], device:TFerryDevice = Null)
		Return Create(Byte Ptr(elements), EFerryType.UInt8, elements.Length, device)
	End Function

	Function Create:TFerryArray(elements:Short[], device:TFerryDevice = Null)
		Return Create(Byte Ptr(elements), EFerryType.UInt16, elements.Length, device)
	End Function

	Function Create:TFerryArray(elements:Int[], device:TFerryDevice = Null)
		Return Create(Byte Ptr(elements), EFerryType.Int32, elements.Length, device)
	End Function

	Function Create:TFerryArray(elements:UInt[], device:TFerryDevice = Null)
		Return Create(Byte Ptr(elements), EFerryType.UInt32, elements.Length, device)
	End Function

	Function Create:TFerryArray(elements:Long[], device:TFerryDevice = Null)
		Return Create(Byte Ptr(elements), EFerryType.Int64, elements.Length, device)
	End Function

	Function Create:TFerryArray(elements:ULong[], device:TFerryDevice = Null)
		Return Create(Byte Ptr(elements), EFerryType.UInt64, elements.Length, device)
	End Function

	Function Create:TFerryArray(elements:Float[], device:TFerryDevice = Null)
		Return Create(Byte Ptr(elements), EFerryType.Float32, elements.Length, device)
	End Function

	Function Create:TFerryArray(elements:Double[], device:TFerryDevice = Null)
		Return Create(Byte Ptr(elements), EFerryType.Float64, elements.Length, device)
	End Function

	' The number of elements.
	Method Length:Long()
		Local result:Size_T
		FerryCheck(ferry_array_length(Pointer(), result), Self)
		Return Long(result)
	End Method

	' The type of the elements.
	Method ElementType:EFerryType()
		Local result:Int
		FerryCheck(ferry_array_type(Pointer(), result), Self)
		Return EFerryType(result)
	End Method

	' The type and the count are those of the data, and must be the array's too.
	Method Read(data:Byte Ptr, dataType:EFerryType, count:Long)
		FerryCheck(ferry_array_read(Pointer(), dataType.Ordinal(), FerrySize(count), data), Self)
	End Method

	' As Read, the other way.
	Method Write(data:Byte Ptr, dataType:EFerryType, count:Long)
		FerryCheck(ferry_array_write(Pointer(), dataType.Ordinal(), FerrySize(count), data), Self)
	End Method

	' A copy of the elements, which must be UInt8.
	Method ToBytes:Byte[]()
		Local elements:Byte[] = New Byte[HostLength()]
		Read(elements, EFerryType.UInt8, elements.Length)
		Return elements
	End Method

	' A copy of the elements, which must be UInt16.
	Method ToShorts:Short[]()
		Local elements:Short[] = New Short[HostLength()]
		Read(elements, EFerryType.UInt16, elements.Length)
		Return elements
	End Method

	' A copy of the elements, which must be Int32.
	Method ToInts:Int[]()
		Local elements:Int[] = New Int[HostLength()]
		Read(elements, EFerryType.Int32, elements.Length)
		Return elements
	End Method

	' A copy of the elements, which must be UInt32.
	Method ToUInts:UInt[]()
		Local elements:UInt[] = New UInt[HostLength()]
		Read(elements, EFerryType.UInt32, elements.Length)
		Return elements
	End Method

	' A copy of the elements, which must be Int64.
	Method ToLongs:Long[]()
		Local elements:Long[] = New Long[HostLength()]
		Read(elements, EFerryType.Int64, elements.Length)
		Return elements
	End Method

	' A copy of the elements, which must be UInt64.
	Method ToULongs:ULong[]()
		Local elements:ULong[] = New ULong[HostLength()]
		Read(elements, EFerryType.UInt64, elements.Length)
		Return elements
	End Method

	' A copy of the elements, which must be Float32.
	Method ToFloats:Float[]()
		Local elements:Float[] = New Float[HostLength()]
		Read(elements, EFerryType.Float32, elements.Length)
		Return elements
	End Method

	' A copy of the elements, which must be Float64.
	Method ToDoubles:Double[]()
		Local elements:Double[] = New Double[HostLength()]
		Read(elements, EFerryType.Float64, elements.Length)
		Return elements
	End Method

	' One element. Each call waits for the device, so copy the array to read many.
	Method Get:Double(index:Long)
		Local result:Double
		FerryCheck(ferry_array_get(Pointer(), FerrySize(index), FERRY_DOUBLE, Varptr result), Self)
		Return result
	End Method

	' As Get, with all the digits of a 64-bit integer.
	Method GetLong:Long(index:Long)
		Local result:Long
		FerryCheck(ferry_array_get(Pointer(), FerrySize(index), FERRY_INT64, Varptr result), Self)
		Return result
	End Method

	' Changes one element.
	Method Set(index:Long, value:Double)
		FerryCheck(ferry_array_set(Pointer(), FerrySize(index), FERRY_DOUBLE, Varptr value), Self)
	End Method

	Method Set(index:Long, value:Long)
		FerryCheck(ferry_array_set(Pointer(), FerrySize(index), FERRY_INT64, Varptr value), Self)
	End Method

	Method Set(index:Long, value:ULong)
		FerryCheck(ferry_array_set(Pointer(), FerrySize(index), FERRY_UINT64, Varptr value), Self)
	End Method

	' Changes every element.
	Method Fill(value:Double)
		FerryCheck(ferry_array_fill(Pointer(), FERRY_DOUBLE, Varptr value), Self)
	End Method

	Method Fill(value:Long)
		FerryCheck(ferry_array_fill(Pointer(), FERRY_INT64, Varptr value), Self)
	End Method

	Method Fill(value:ULong)
		FerryCheck(ferry_array_fill(Pointer(), FERRY_UINT64, Varptr value), Self)
	End Method

	' As Get. There is no []=, since with one bcc compiles x[i] :+ 1 as x[i] = 1.
	Method Operator []:Double(index:Long)
		Return Get(index)
	End Method

	Private

	Method HostLength:Int()
		If Length() > $7fffffff Then FerryRefuse("a BlitzMax array cannot have " + Length() + " elements")
		Return Int(Length())
	End Method
End Type

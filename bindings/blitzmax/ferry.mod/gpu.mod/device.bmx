Rem
bbdoc: A GPU or the CPU. Wherever one is asked for, Null is the default one.
End Rem
Type TFerryDevice Extends TFerryObject
	' An id is such as "cpu" or "cuda:1". Without one, this is the default device.
	Function Open:TFerryDevice(id:String = "")
		Local result:TFerryDevice = New TFerryDevice
		FerryCheck(ferry_device_open(FerryOptional(id), result.handle))
		Return result
	End Function

	' Every device of every back end, or those of a list such as "cuda:0,cpu" or "all".
	Function List:TFerryDevice[](ids:String = "")
		Local count:Size_T
		FerryCheck(ferry_device_count(FerryOptional(ids), count))
		Local devices:TFerryDevice[] = New TFerryDevice[Int(count)]
		For Local i:Int = 0 Until devices.Length
			devices[i] = New TFerryDevice
			FerryCheck(ferry_device_at(FerryOptional(ids), Size_T(i), devices[i].handle))
		Next
		Return devices
	End Function

	' A property is a constant such as FERRY_DEVICE_DRIVER.
	Method Text:String(property:Int)
		Local result:Byte Ptr
		FerryCheck(ferry_device_text(Pointer(), property, result), Self)
		Return FerryText(result, Self)
	End Method

	' A property is a constant such as FERRY_DEVICE_MEMORY_BYTES.
	Method Number:Long(property:Int)
		Local result:ULong
		FerryCheck(ferry_device_number(Pointer(), property, result), Self)
		Return Long(result)
	End Method

	' Such as "cuda:0".
	Method Id:String()
		Return Text(FERRY_DEVICE_ID)
	End Method

	' The maker's name for it.
	Method Name:String()
		Return Text(FERRY_DEVICE_NAME)
	End Method

	' False for the processor, and for a GPU that is emulated on it.
	Method IsGpu:Int()
		Return Number(FERRY_DEVICE_IS_GPU) <> 0
	End Method

	' Whether kernels can use double.
	Method HasDoubles:Int()
		Return Number(FERRY_DEVICE_HAS_DOUBLES) <> 0
	End Method

	' Whether both are one card, or both the processor, whichever back ends reach them.
	Method IsSameHardware:Int(other:TFerryDevice)
		Local result:Int
		FerryCheck(ferry_device_is_same_hardware(Pointer(), FerryHandle(other), result), Self, other)
		Return result
	End Method

	' The queue that is used where none is given.
	Method DefaultQueue:TFerryQueue()
		Local result:TFerryQueue = New TFerryQueue
		FerryCheck(ferry_device_queue(Pointer(), result.handle), Self)
		Return result
	End Method

	Method ToString:String() Override
		Return Id() + " (" + Name() + ")"
	End Method
End Type

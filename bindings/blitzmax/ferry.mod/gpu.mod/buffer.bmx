Rem
bbdoc: Bytes on a device, for data of any type. Offsets and sizes are in bytes, as SizeOf gives them.
End Rem
Type TFerryBuffer Extends TFerryObject
	' A buffer with a copy of the data.
	Function Create:TFerryBuffer(data:Byte Ptr, size:Long, device:TFerryDevice = Null)
		Local result:TFerryBuffer = New TFerryBuffer
		FerryCheck(ferry_buffer_new(FerryHandle(device), FerrySize(size), data, result.handle), device)
		Return result
	End Function

	' A buffer of zero bytes.
	Function Zeros:TFerryBuffer(size:Long, device:TFerryDevice = Null)
		Local result:TFerryBuffer = New TFerryBuffer
		FerryCheck(ferry_buffer_zeros(FerryHandle(device), FerrySize(size), result.handle), device)
		Return result
	End Function

	' In bytes.
	Method Size:Long()
		Local result:Size_T
		FerryCheck(ferry_buffer_size(Pointer(), result), Self)
		Return Long(result)
	End Method

	' The device that holds it.
	Method Device:TFerryDevice()
		Local result:TFerryDevice = New TFerryDevice
		FerryCheck(ferry_buffer_device(Pointer(), result.handle), Self)
		Return result
	End Method

	' A range, which shares its bytes.
	Method View:TFerryBuffer(offset:Long, count:Long)
		Local result:TFerryBuffer = New TFerryBuffer
		FerryCheck(ferry_buffer_view(Pointer(), FerrySize(offset), FerrySize(count), result.handle), Self)
		Return result
	End Method

	' An array that shares its memory.
	Method AsArray:TFerryArray(elementType:EFerryType)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_array_from_buffer(Pointer(), elementType.Ordinal(), result.handle), Self)
		Return result
	End Method

	' Copies bytes to the host, once the commands that write them have finished.
	Method Read(data:Byte Ptr, count:Long, offset:Long = 0)
		FerryCheck(ferry_buffer_read(Pointer(), FerrySize(offset), FerrySize(count), data), Self)
	End Method

	' Overwrites bytes, once the commands that use them have finished.
	Method Write(data:Byte Ptr, count:Long, offset:Long = 0)
		FerryCheck(ferry_buffer_write(Pointer(), FerrySize(offset), FerrySize(count), data), Self)
	End Method

	' As Write, with a copy of the data and without waiting.
	Method Upload:TFerryEvent(data:Byte Ptr, count:Long, offset:Long = 0, queue:TFerryQueue = Null)
		Local result:TFerryEvent = New TFerryEvent
		FerryCheck(ferry_queue_upload(FerryHandle(queue), Pointer(), FerrySize(offset), FerrySize(count), data, result.handle), queue, Self)
		Return result
	End Method

	' Starts copying all of it to the host.
	Method Download:TFerryDownload(queue:TFerryQueue = Null)
		Local result:TFerryDownload = New TFerryDownload
		FerryCheck(ferry_queue_download(FerryHandle(queue), Pointer(), 0, FerrySize(Size()), result.handle), queue, Self)
		Return result
	End Method

	' Copies all of it into another buffer.
	Method CopyTo:TFerryEvent(target:TFerryBuffer, offset:Long = 0, queue:TFerryQueue = Null)
		Local result:TFerryEvent = New TFerryEvent
		FerryCheck(ferry_queue_copy(FerryHandle(queue), Pointer(), 0, FerrySize(Size()), FerryHandle(target), FerrySize(offset), result.handle), queue, Self, target)
		Return result
	End Method
End Type

Rem
bbdoc: Bytes on their way from a device.
End Rem
Type TFerryDownload Extends TFerryObject
	' Tells when the bytes have arrived.
	Method Event:TFerryEvent()
		Local result:TFerryEvent = New TFerryEvent
		FerryCheck(ferry_download_event(Pointer(), result.handle), Self)
		Return result
	End Method

	' Waits for them. The size must be their number.
	Method Read(data:Byte Ptr, size:Long)
		FerryCheck(ferry_download_read(Pointer(), FerrySize(size), data), Self)
	End Method
End Type

Rem
bbdoc: Memory on the host that a device moves at full speed. Keep the object for as long as its data is used.
End Rem
Type TFerryPinned Extends TFerryObject
	Field data:Byte Ptr

	' Zero bytes, at the field data. Pinning is slow, so keep it and use it often.
	Function Create:TFerryPinned(size:Long, device:TFerryDevice = Null)
		Local result:TFerryPinned = New TFerryPinned
		FerryCheck(ferry_pinned_new(FerryHandle(device), FerrySize(size), result.data, result.handle), device)
		Return result
	End Function

	Method Free() Override
		data = Null
		Super.Free()
	End Method
End Type

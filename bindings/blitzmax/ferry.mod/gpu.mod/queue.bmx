Rem
bbdoc: Runs commands in order, while the program goes on. Wherever one is asked for, Null is the default one.
End Rem
Type TFerryQueue Extends TFerryObject
	' The share caps its fraction of the device's time. A timed queue measures even short commands.
	Function Create:TFerryQueue(priority:EFerryPriority = EFerryPriority.Normal, share:Double = 1, device:TFerryDevice = Null, isTimed:Int = False)
		Local options:TQueueOptions = New TQueueOptions(priority, share, isTimed)
		Local result:TFerryQueue = New TFerryQueue
		FerryCheck(ferry_queue_new(FerryHandle(device), options.handle, result.handle), device, options)
		Return result
	End Function

	' The device that runs its commands.
	Method Device:TFerryDevice()
		Local result:TFerryDevice = New TFerryDevice
		FerryCheck(ferry_queue_device(Pointer(), result.handle), Self)
		Return result
	End Method

	' As given to Create.
	Method Priority:EFerryPriority()
		Local result:Int
		FerryCheck(ferry_queue_priority(Pointer(), result), Self)
		Return EFerryPriority(result)
	End Method

	' As given to Create.
	Method Share:Double()
		Local result:Double
		FerryCheck(ferry_queue_share(Pointer(), result), Self)
		Return result
	End Method

	' Makes the next command wait for an event of any device.
	Method After(earlier:TFerryEvent)
		FerryCheck(ferry_queue_after(Pointer(), FerryHandle(earlier)), Self, earlier)
	End Method

	' An event for all the commands given so far.
	Method Event:TFerryEvent()
		Local result:TFerryEvent = New TFerryEvent
		FerryCheck(ferry_queue_event(Pointer(), result.handle), Self)
		Return result
	End Method

	' Cancels all the commands given so far.
	Method Cancel()
		FerryCheck(ferry_queue_cancel(Pointer()), Self)
	End Method

	' Waits for all the commands given so far, and throws the first error that no other call has.
	Method Finish()
		FerryCheck(ferry_queue_finish(Pointer()), Self)
	End Method
End Type

Rem
bbdoc: Tells when a command has finished. If that has failed, Wait and IsDone throw its error.
End Rem
Type TFerryEvent Extends TFerryObject
	' Waits until the command is over.
	Method Wait()
		FerryCheck(ferry_event_wait(Pointer()), Self)
	End Method

	' False if the time ran out first.
	Method Wait:Int(millis:Int)
		Local result:Int
		FerryCheck(ferry_event_wait_timeout(Pointer(), millis / 1000:Double, result), Self)
		Return result
	End Method

	' Asks without waiting.
	Method IsDone:Int()
		Local result:Int
		FerryCheck(ferry_event_is_done(Pointer(), result), Self)
		Return result
	End Method

	' Stops the command at the end of its running slices. It then fails, as do those that depend on it.
	Method Cancel()
		FerryCheck(ferry_event_cancel(Pointer()), Self)
	End Method

	' From 0 to 1.
	Method Progress:Double()
		Local result:Double
		FerryCheck(ferry_event_progress(Pointer(), result), Self)
		Return result
	End Method

	' In seconds. All are 0 until it is over, and for a short command unless its queue is timed.
	Method Timings(waited:Double Var, elapsed:Double Var, busy:Double Var, slices:ULong Var)
		FerryCheck(ferry_event_timings(Pointer(), waited, elapsed, busy, slices), Self)
	End Method

	' Has callbacks.Run call a function once the command is over. Its error is Null after a success.
	Method OnDone(callbacks:TFerryCallbacks, callback(context:Object, error:TFerryException), context:Object = Null)
		If Not callbacks Then FerryRefuse("OnDone needs a TFerryCallbacks")
		If Not callback Then FerryRefuse("OnDone needs a function")
		Local call:TFerryCall = New TFerryCall
		call.owner = callbacks
		call.callback = callback
		call.context = context
		FerryCheck(ferry_event_on_done(Pointer(), callbacks.Pointer(), TFerryCall.Arrive, bmx_ferry_address(call)), Self)
		call.link = callbacks.waiting.AddLast(call)
	End Method
End Type

Rem
bbdoc: Callbacks that wait for the program to run them. Make one with New, and use it from one thread.
End Rem
Type TFerryCallbacks Extends TFerryObject
	' The library's pointers to the calls do not keep them from being collected, so these do.
	Field waiting:TList = New TList
	Field ready:TList = New TList

	Method New()
		handle = ferry_callbacks_new()
	End Method

	' Runs those whose commands are over, after waiting up to this long for one, and counts them.
	' If one throws, the rest stay for the next call.
	Method Run:Int(millis:Int = 0)
		Local arrived:Size_T
		If Not ready.IsEmpty() Then millis = 0
		FerryCheck(ferry_callbacks_run(Pointer(), millis / 1000:Double, arrived), Self)
		Local count:Int
		While Not ready.IsEmpty()
			Local call:TFerryCall = TFerryCall(ready.RemoveFirst())
			count :+ 1
			call.callback(call.context, call.error)
		Wend
		Return count
	End Method
End Type

Private

Type TFerryCall
	Field owner:TFerryCallbacks
	Field link:TLink
	Field callback(context:Object, error:TFerryException)
	Field context:Object
	Field error:TFerryException

	' This only takes note, since an exception must not be thrown through the library.
	Function Arrive(user:Byte Ptr, error:Byte Ptr)
		Local call:TFerryCall = TFerryCall(bmx_ferry_object(user))
		If error Then call.error = TFerryException.FromError(error)
		call.owner.ready.AddLast(call)
		call.link.Remove()
	End Function
End Type

Type TQueueOptions Extends TFerryObject
	Method New(priority:EFerryPriority, share:Double, isTimed:Int)
		handle = ferry_queue_options_new()
		FerryCheck(ferry_queue_options_priority(handle, priority.Ordinal()))
		FerryCheck(ferry_queue_options_share(handle, share))
		FerryCheck(ferry_queue_options_timed(handle, isTimed), Self)
	End Method
End Type

Public

Rem
bbdoc: OpenCL C that defines score(ulong index, ...) or score(const uint *digit, ...).
End Rem
Type TFerryScore Extends TFerryObject
	' Checks source text. This needs no device.
	Function Build:TFerryScore(source:String, options:TFerryBuildOptions = Null)
		Local result:TFerryScore = New TFerryScore
		FerryCheck(ferry_score_build(FerryUtf8(source), FerryHandle(options), result.handle), options)
		Return result
	End Function

	' As Build, from a file.
	Function Load:TFerryScore(path:String, options:TFerryBuildOptions = Null)
		Local result:TFerryScore = New TFerryScore
		FerryCheck(ferry_score_build_file(FerryUtf8(path), FerryHandle(options), result.handle), options)
		Return result
	End Function

	' The compiler's, ready to print; or empty.
	Method Warnings:String()
		Local result:Byte Ptr
		FerryCheck(ferry_score_warnings(Pointer(), result), Self)
		Return FerryText(result, Self)
	End Method

	' A bool counts as UInt8.
	Method ResultType:EFerryType()
		Local result:Int
		FerryCheck(ferry_score_result_type(Pointer(), result), Self)
		Return EFerryType(result)
	End Method

	' False if it takes an index.
	Method TakesDigits:Int()
		Local result:Int
		FerryCheck(ferry_score_takes_digits(Pointer(), result), Self)
		Return result
	End Method

	' Those after the point, each of which a search must bind.
	Method ParameterCount:Int()
		Local result:Size_T
		FerryCheck(ferry_score_parameter_count(Pointer(), result), Self)
		Return Int(result)
	End Method

	' A property is a constant such as FERRY_PARAMETER_NAME.
	Method ParameterText:String(index:Int, property:Int)
		Local result:Byte Ptr
		FerryCheck(ferry_score_parameter_text(Pointer(), FerrySize(index), property, result), Self)
		Return FerryText(result, Self)
	End Method

	' A property is a constant such as FERRY_PARAMETER_BYTES.
	Method ParameterNumber:Long(index:Int, property:Int)
		Local result:ULong
		FerryCheck(ferry_score_parameter_number(Pointer(), FerrySize(index), property, result), Self)
		Return Long(result)
	End Method
End Type

Rem
bbdoc: A problem, and where and how to work on it.
End Rem
Type TFerrySearch Extends TFerryObject
	' A search of count indices from first on.
	Function Range:TFerrySearch(score:TFerryScore, first:ULong, count:ULong, goal:EFerryGoal)
		Local result:TFerrySearch = New TFerrySearch
		FerryCheck(ferry_search_range(FerryHandle(score), first, count, goal.Ordinal(), result.handle), score)
		Return result
	End Function

	' A search of every setting of some digits, each below its radix. Digit 0 changes fastest.
	Function Digits:TFerrySearch(score:TFerryScore, radices:Int[], goal:EFerryGoal)
		Local result:TFerrySearch = New TFerrySearch
		FerryCheck(ferry_search_digits(FerryHandle(score), FerrySize(radices.Length), Widened(radices), goal.Ordinal(), result.handle), score)
		Return result
	End Function

	' Binds the further parameters of score.
	Method Bind:TFerrySearch(args:TFerryArgs)
		FerryCheck(ferry_search_args(Pointer(), FerryHandle(args)), Self, args)
		Return Self
	End Method

	' Asks for this many best points, or first ones, and not just one.
	Method Best:TFerrySearch(count:Int)
		FerryCheck(ferry_search_best(Pointer(), FerrySize(count)), Self)
		Return Self
	End Method

	' A list such as "cuda:0,cpu" or "all".
	Method Devices:TFerrySearch(ids:String)
		FerryCheck(ferry_search_devices(Pointer(), FerryOptional(ids)), Self)
		Return Self
	End Method

	' Keeps its state in this file, and resumes from that if it exists.
	Method Checkpoint:TFerrySearch(path:String)
		FerryCheck(ferry_search_checkpoint(Pointer(), FerryUtf8(path)), Self)
		Return Self
	End Method

	' The priority and the share that it has on each device.
	Method Schedule:TFerrySearch(priority:EFerryPriority, share:Double = 1)
		Local options:TQueueOptions = New TQueueOptions(priority, share, False)
		FerryCheck(ferry_search_queue_options(Pointer(), options.handle), Self, options)
		Return Self
	End Method

	' Starts it, and waits for its answer.
	Method Run:TFerryOutcome()
		Local result:TFerryOutcome = New TFerryOutcome
		FerryCheck(ferry_search_run(Pointer(), result.handle), Self)
		Return result
	End Method

	' Starts it on other threads.
	Method Start:TFerryRunning()
		Local result:TFerryRunning = New TFerryRunning
		FerryCheck(ferry_search_start(Pointer(), result.handle), Self)
		Return result
	End Method
End Type

Rem
bbdoc: A search at work. It is cancelled when this is freed or collected.
End Rem
Type TFerryRunning Extends TFerryObject
	' Waits for its end.
	Method Wait:TFerryOutcome()
		Local result:TFerryOutcome = New TFerryOutcome
		FerryCheck(ferry_running_wait(Pointer(), result.handle), Self)
		Return result
	End Method

	' Null if the time ran out first.
	Method Wait:TFerryOutcome(millis:Int)
		Local result:TFerryOutcome = New TFerryOutcome
		FerryCheck(ferry_running_wait_timeout(Pointer(), millis / 1000:Double, result.handle), Self)
		If result.handle Then Return result
		Return Null
	End Method

	' The fraction that is done, the points a second, and the seconds left.
	Method Progress(fraction:Double Var, rate:Double Var, secondsLeft:Double Var)
		FerryCheck(ferry_running_progress(Pointer(), fraction, rate, secondsLeft), Self)
	End Method

	' The value, the best point and the number of points so far.
	Method SoFar:TFerryOutcome()
		Local result:TFerryOutcome = New TFerryOutcome
		FerryCheck(ferry_running_so_far(Pointer(), result.handle), Self)
		Return result
	End Method

	' Stops it soon. It writes its checkpoint, and Wait then throws.
	Method Cancel()
		FerryCheck(ferry_running_cancel(Pointer()), Self)
	End Method
End Type

Rem
bbdoc: The answer of a search, and what each device did. The best point has rank 0.
End Rem
Type TFerryOutcome Extends TFerryObject
	' A property is a constant such as FERRY_OUTCOME_SECONDS.
	Method Number:Double(property:Int)
		Local result:Double
		FerryCheck(ferry_outcome_number(Pointer(), property, FERRY_DOUBLE, Varptr result), Self)
		Return result
	End Method

	' False if no point was found.
	Method HasValue:Int()
		Return Number(FERRY_OUTCOME_HAS_VALUE) <> 0
	End Method

	' The best score, the sum or the count.
	Method Value:Double()
		Return Number(FERRY_OUTCOME_VALUE)
	End Method

	' As Value, with all the digits of a 64-bit integer.
	Method ValueLong:Long()
		Local result:Long
		FerryCheck(ferry_outcome_number(Pointer(), FERRY_OUTCOME_VALUE, FERRY_INT64, Varptr result), Self)
		Return result
	End Method

	' How many best points there are. A sum or a count has none.
	Method Found:Int()
		Return Int(Number(FERRY_OUTCOME_FOUND))
	End Method

	' The place in the space of a point that was found.
	Method Index:ULong(rank:Int = 0)
		Local place:ULong, worth:Double
		FerryCheck(ferry_outcome_point(Pointer(), FerrySize(rank), place, FERRY_DOUBLE, Varptr worth), Self)
		Return place
	End Method

	' The score of a point that was found.
	Method Score:Double(rank:Int = 0)
		Local place:ULong, worth:Double
		FerryCheck(ferry_outcome_point(Pointer(), FerrySize(rank), place, FERRY_DOUBLE, Varptr worth), Self)
		Return worth
	End Method

	' As Score, with all the digits of a 64-bit integer.
	Method ScoreLong:Long(rank:Int = 0)
		Local place:ULong, worth:Long
		FerryCheck(ferry_outcome_point(Pointer(), FerrySize(rank), place, FERRY_INT64, Varptr worth), Self)
		Return worth
	End Method

	' The digits of a point that was found.
	Method Digits:UInt[](rank:Int = 0)
		Local result:UInt[] = New UInt[Int(Number(FERRY_OUTCOME_DIGIT_COUNT))]
		FerryCheck(ferry_outcome_digits(Pointer(), FerrySize(rank), Size_T(result.Length), result), Self)
		Return result
	End Method

	' What each device did.
	Method Shares:TFerryShare[]()
		Local result:TFerryShare[] = New TFerryShare[Int(Number(FERRY_OUTCOME_DEVICES))]
		For Local i:Int = 0 Until result.Length
			Local id:Byte Ptr, failure:Byte Ptr
			result[i] = New TFerryShare
			FerryCheck(ferry_outcome_device(Pointer(), Size_T(i), id, result[i].points, failure))
			result[i].device = FerryText(id, Self)
			result[i].failure = FerryText(failure, Self)
		Next
		Return result
	End Method
End Type

Rem
bbdoc: What one device did. The failure is empty, unless it dropped out.
End Rem
Type TFerryShare
	Field device:String
	Field points:ULong
	Field failure:String
End Type

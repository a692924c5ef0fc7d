' What the module itself does: choosing overloads, converting, throwing, and keeping objects alive.

SuperStrict

Framework BRL.StandardIO
Import Ferry.GPU
Import Pub.StdC

Global failures:Int

Function Same(what:String, found:String, expected:String)
	If found = expected Then Return
	Print what + " is " + found + ", and should be " + expected
	failures :+ 1
End Function

Function Near(what:String, found:Double, expected:Double)
	If Not (Abs(found - expected) < 0.0001) Then Same(what, found, expected)
End Function

Function Listed:String(array:TFerryArray)
	Local text:String
	For Local element:Long = EachIn array.Cast(EFerryType.Int64).ToLongs()
		text :+ " " + element
	Next
	Return text.Trim()
End Function

Function Throws(action(), code:EFerryError, part:String)
	Try
		action()
		Same("the error", "none", part)
	Catch error:TFerryException
		Same("the code of " + part, error.code.ToString(), code.ToString())
		If Not error.ToString().Contains(part) Then Same("the error", error.ToString(), part)
	End Try
End Function

Const SOURCE:String = "kernel void keep(float f, long l, ulong u, float2 v, global float *fs, global long *ls) {" + ..
	" fs[0] = f; fs[1] = v.y; ls[0] = l; ls[1] = u >> 1; }" + ..
	"kernel void ids(global int *x) { x[get_global_id(0)] = get_local_size(0); }"

Function Numbers()
	Local fs:TFerryArray = TFerryArray.Zeros(EFerryType.Float32, 2), ls:TFerryArray = TFerryArray.Zeros(EFerryType.Int64, 2)
	Local fraction:Float = 0.5, large:Long = 9007199254740993:Long, huge:ULong = 18446744073709551614:ULong, negative:Int = -7
	Local args:TFerryArgs = New TFerryArgs.Set("f", fraction).Set("l", large).Set("u", huge).SetVector("v", [1:Double, 2.25:Double])
	Local keep:TFerryKernel = TFerryKernel.Build(SOURCE, "keep")
	keep.Launch(1, args.Set("fs", fs).Set("ls", ls))
	Near("a Float", fs[0], 0.5)
	Near("a lane", fs[1], 2.25)
	Same("a Long and a ULong", Listed(ls), "9007199254740993 9223372036854775807")
	keep.Launch(1, args.Set("l", negative))
	Same("an Int", ls.GetLong(0), "-7")
	Same("a parameter", keep.ParameterText(3, FERRY_PARAMETER_TYPE_NAME) + keep.ParameterCount(), "float26")

	fs.Set(1, 1.5)
	fs.Set(0, fraction)
	Near("a fraction as an operand", (fs * fraction).Sum(), 1)
	ls.Fill(large)
	Same("an Int as an operand", (ls + negative).GetLong(1), "9007199254740986")
	fs.Update("multiply", fraction)
	ls.Update("add", negative)
	Near("a fraction in place", fs.Sum(), 1)
	Near("a fraction to start from", fs.ReduceWith("a + b", fraction), 1.5)
	Near("an Int to start from", fs.ReduceWith("a + b", negative), -6)
	Same("an Int in place", ls.GetLong(0), "9007199254740986")
	Same("Iota of floats", Listed(TFerryArray.Iota(EFerryType.Float32, 3)), "0 1 2")
	Same("Iota of bytes", Listed(TFerryArray.Iota(EFerryType.UInt8, 3)), "0 1 2")
	Same("Shorts", TFerryArray.Create([65535:Short]).ToShorts()[0], "65535")
	Same("an empty array", TFerryArray.Create(New Int[0]).ToInts().Length, "0")

	Local x:TFerryArray = TFerryArray.Zeros(EFerryType.Int32, 5), count:Long
	TFerryKernel.Build(SOURCE, "ids").Launch(TFerryGrid.Create([4]).Group([2]).Offset([1]), New TFerryArgs.Set("x", x))
	Same("a grid", Listed(x), "0 2 2 2 2")
	Same("parts", Listed(TFerryArray.Concatenate([x.View(0, 2), x.View(0, 1)])), "0 2 0")
	Same("a partition", Listed(x.Partition(x, count)), "2 2 2 2 0")
	Same("its count", count, "4")

	Local lu:TFerryLu = TFerryMatrix.Create(TFerryArray.Create([0.0, 2.0, 3.0, 0.0]), 2, 2).Factor()
	Same("a row order", lu.RowOrder()[0], "1")
	Near("a determinant", lu.Determinant(), -6)
	Local sign:Double
	Near("its logarithm", lu.LogDeterminant(sign), 1.791759)
	Near("its sign", sign, -1)
	Same("a layout", lu.Factors().Layout().ToString(), "ColumnMajor")
End Function

' Without overloads of their own, these would pass through a Double.
Function WideIntegers()
	Local large:Long = 9007199254740993:Long, huge:ULong = 18446744073709551613:ULong, one:ULong = 1
	Local a:TFerryArray = TFerryArray.Zeros(EFerryType.UInt64, 3)
	a.Fill(huge)
	a.Set(0, large)
	a.Update("add", one)
	Same("a Long by index", a.GetLong(0), "9007199254740994")
	Same("a ULong in place", a.ToULongs()[1], "18446744073709551614")
	a.Set(1, huge)
	Same("a ULong by index, and as an operand", ((a + one - one) * one / one).ToULongs()[1], huge)
	Same("a first Long", a.ExclusiveScan("a | b", large).GetLong(0), large)
	Same("a first ULong", a.ExclusiveScan("a | b", huge).ToULongs()[0], huge)
	Same("a Long to start from", a.StartReduceWith("a", large).WaitLong(), large)
	Same("a ULong to start from", a.StartReduceWith("a", ULong(large)).WaitLong(), large)

	' The result fits a Double, though the first value does not.
	Local mask:TFerryArray = TFerryArray.Create([7:ULong])
	Near("the low bits of a Long", mask.ReduceWith("a & b", large), 1)
	Near("the low bits of a ULong", mask.ReduceWith("a & b", huge), 5)
End Function

Function Errors()
	Function OtherAlphabets()
		TFerryProgram.Build("kernel void k() { oops; }", Null, New TFerryBuildOptions.SourceName("größe-日本.cl"))
	End Function
	Throws(OtherAlphabets, EFerryError.Compile, "größe-日本.cl:1")

	Function ZeroInText()
		TFerryDevice.Open("cpu~0junk")
	End Function
	Throws(ZeroInText, EFerryError.InvalidArgument, "zero character")

	Function NegativeIndex()
		TFerryArray.Create([1]).Get(-1)
	End Function
	Throws(NegativeIndex, EFerryError.InvalidArgument, "cannot be -1")

	Function NullArray()
		TFerryArray.Create([1]).Gather(Null)
	End Function
	Throws(NullArray, EFerryError.InvalidArgument, "is null")

	Function OtherType()
		TFerryArray.Create([1]).ToFloats()
	End Function
	Throws(OtherType, EFerryError.InvalidArgument, "1 of int")

	' A freed device must not pass for Null, which is the default one.
	Function FreedDevice()
		Local device:TFerryDevice = TFerryDevice.Open("cpu")
		device.Free()
		device.Free()
		TFerryArray.Create([1], device)
	End Function
	Throws(FreedDevice, EFerryError.InvalidArgument, "has been freed")
End Function

Global heard:String

Function Callbacks()
	Function Hear(context:Object, error:TFerryException)
		heard :+ String(context)
		If error Then Throw error
	End Function

	Local ids:TFerryKernel = TFerryKernel.Build(SOURCE, "ids"), list:TFerryCallbacks = New TFerryCallbacks
	For Local items:Int = 2 To 1 Step -1
		Local args:TFerryArgs = New TFerryArgs.Set("x", TFerryArray.Zeros(EFerryType.Int32, 1))
		ids.Launch(items, args).OnDone(list, Hear, String(items))
	Next
	GCCollect()
	Local faults:Int
	While heard.Length < 2
		Try
			list.Run(1000)
		Catch error:TFerryException
			faults :+ error.code = EFerryError.Fault
		End Try
	Wend
	Same("the callbacks and their faults", heard + " " + faults, "21 1")
End Function

Function Threads()
	Function Work(context:Object, place:Int, first:ULong, count:ULong)
		GCCollect()
		Long[](context)[place] :+ TFerryArray.Iota(EFerryType.Int32, Long(count)).ReduceLong("sum") + Long(first * count)
	End Function
	Local sums:Long[] = New Long[1]
	Local outcome:TFerryOutcome = FerrySplit(0, 1000, "cpu", Work, sums, 100)
	Same("a split", sums[0] + " on " + outcome.Shares()[0].device, "499500 on cpu")

	Function Fail(context:Object, place:Int, first:ULong, count:ULong)
		Throw "no luck"
	End Function
	Function FailedSplit()
		FerrySplit(0, 10, "", Fail)
	End Function
	Throws(FailedSplit, EFerryError.Cancelled, "no luck")

	Local score:TFerryScore = TFerryScore.Build("int score(ulong i) { return i % 7; }")
	Local running:TFerryRunning = TFerrySearch.Range(score, 0, 1:ULong Shl 60, EFerryGoal.Maximum).Start()
	Same("a search that goes on", running.Wait(0) = Null, "1")
	running.Free()
	Same("a second best point", TFerrySearch.Range(score, 0, 20, EFerryGoal.Maximum).Best(2).Run().Index(1), "13")

	score = TFerryScore.Build("long score(const uint *digit, long base) { return base + digit[0]; }")
	Same("a score", score.ResultType().ToString() + score.TakesDigits() + score.ParameterCount(), "Int6411")
	Same("its parameter", score.ParameterText(0, FERRY_PARAMETER_NAME) + score.ParameterNumber(0, FERRY_PARAMETER_BYTES), "base8")
	Local base:TFerryArgs = New TFerryArgs.Set("base", 9007199254740992:Long)
	Same("a long score", TFerrySearch.Digits(score, [3], EFerryGoal.Maximum).Bind(base).Best(2).Run().ScoreLong(1), "9007199254740993")
End Function

Try
	Numbers()
	WideIntegers()
	Errors()
	Callbacks()
	Threads()
Catch error:Object
	Same("an exception", error.ToString(), "none")
End Try
GCCollect()
Print failures + " checks failed"
exit_(failures > 0)

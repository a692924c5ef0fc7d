Rem
bbdoc: How to compile. Make one with New.
End Rem
Type TFerryBuildOptions Extends TFerryObject
	Method New()
		handle = ferry_build_options_new()
	End Method

	' A macro, as with -D.
	Method Define:TFerryBuildOptions(name:String, value:String = "1")
		FerryCheck(ferry_build_options_define(Pointer(), FerryUtf8(name), FerryUtf8(value)), Self)
		Return Self
	End Method

	' A folder to search for included files, as with -I.
	Method IncludeDir:TFerryBuildOptions(folder:String)
		FerryCheck(ferry_build_options_include_dir(Pointer(), FerryUtf8(folder)), Self)
		Return Self
	End Method

	' Options as OpenCL takes them, such as "-DN=4 -cl-fast-relaxed-math".
	Method Flags:TFerryBuildOptions(text:String)
		FerryCheck(ferry_build_options_flags(Pointer(), FerryUtf8(text)), Self)
		Return Self
	End Method

	' The file name that messages give source text.
	Method SourceName:TFerryBuildOptions(name:String)
		FerryCheck(ferry_build_options_source_name(Pointer(), FerryUtf8(name)), Self)
		Return Self
	End Method

	' Without bounds checks, a mistake in a kernel can corrupt the process.
	Method Unchecked:TFerryBuildOptions()
		FerryCheck(ferry_build_options_unchecked(Pointer()), Self)
		Return Self
	End Method
End Type

Rem
bbdoc: OpenCL C source, compiled for one device.
End Rem
Type TFerryProgram Extends TFerryObject
	' Compiles source text.
	Function Build:TFerryProgram(source:String, device:TFerryDevice = Null, options:TFerryBuildOptions = Null)
		Local result:TFerryProgram = New TFerryProgram
		FerryCheck(ferry_program_build(FerryHandle(device), FerryUtf8(source), FerryHandle(options), result.handle), device, options)
		Return result
	End Function

	' Compiles a file.
	Function Load:TFerryProgram(path:String, device:TFerryDevice = Null, options:TFerryBuildOptions = Null)
		Local result:TFerryProgram = New TFerryProgram
		FerryCheck(ferry_program_build_file(FerryHandle(device), FerryUtf8(path), FerryHandle(options), result.handle), device, options)
		Return result
	End Function

	' The compiler's, ready to print; or empty.
	Method Warnings:String()
		Local result:Byte Ptr
		FerryCheck(ferry_program_warnings(Pointer(), result), Self)
		Return FerryText(result, Self)
	End Method

	' Finds a kernel by its name.
	Method Kernel:TFerryKernel(name:String)
		Local result:TFerryKernel = New TFerryKernel
		FerryCheck(ferry_program_kernel(Pointer(), FerryUtf8(name), result.handle), Self)
		Return result
	End Method

	' How many kernels it has.
	Method KernelCount:Int()
		Local result:Size_T
		FerryCheck(ferry_program_kernel_count(Pointer(), result), Self)
		Return Int(result)
	End Method

	' Finds a kernel by its place in the source.
	Method KernelAt:TFerryKernel(index:Int)
		Local result:TFerryKernel = New TFerryKernel
		FerryCheck(ferry_program_kernel_at(Pointer(), FerrySize(index), result.handle), Self)
		Return result
	End Method
End Type

Rem
bbdoc: Source that was compiled for a back end such as "cuda", with no device needed.
End Rem
Type TFerryChecked Extends TFerryObject
	' Throws if the source has an error.
	Function Create:TFerryChecked(backend:String, source:String, options:TFerryBuildOptions = Null)
		Local result:TFerryChecked = New TFerryChecked
		FerryCheck(ferry_check(FerryUtf8(backend), FerryUtf8(source), FerryHandle(options), result.handle), options)
		Return result
	End Function

	' Their names, one on each line.
	Method Kernels:String()
		Local result:Byte Ptr
		FerryCheck(ferry_checked_text(Pointer(), FERRY_CHECKED_KERNELS, result), Self)
		Return FerryText(result, Self)
	End Method

	' The compiler's, ready to print; or empty.
	Method Warnings:String()
		Local result:Byte Ptr
		FerryCheck(ferry_checked_text(Pointer(), FERRY_CHECKED_WARNINGS, result), Self)
		Return FerryText(result, Self)
	End Method

	' The generated code, for reading. Its form may change.
	Method Code:String()
		Local result:Byte Ptr
		FerryCheck(ferry_checked_text(Pointer(), FERRY_CHECKED_CODE, result), Self)
		Return FerryText(result, Self)
	End Method
End Type

SuperStrict

Rem
bbdoc: Runs OpenCL C kernels, array operations, searches and linear systems on any GPU, or on the CPU.
End Rem
Module Ferry.GPU

ModuleInfo "License: MIT OR Apache-2.0"

?linuxx64
' A program finds the library beside itself, or else in this module.
ModuleInfo "LD_OPTS: -L%PWD%/lib/linux_x64"
ModuleInfo "LD_OPTS: -Wl,-rpath,\$ORIGIN"
ModuleInfo "LD_OPTS: -Wl,-rpath,~q%PWD%/lib/linux_x64~q"
?

Import BRL.LinkedList
Import "-lferry"
Import "handle.bmx"
Import "glue.bmx"

Include "enums.bmx"
Include "device.bmx"
Include "program.bmx"
Include "launch.bmx"
Include "queue.bmx"
Include "buffer.bmx"
Include "elements.bmx"
Include "reductions.bmx"
Include "array.bmx"
Include "linalg.bmx"
Include "search.bmx"
Include "split.bmx"

Rem
bbdoc: The version of the library, such as 0.1.0.
End Rem
Function FerryVersion:String()
	Return String.FromUTF8String(ferry_version())
End Function

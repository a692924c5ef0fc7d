Rem
bbdoc: A dense matrix of floats or doubles, over an array whose elements it shares.
End Rem
Type TFerryMatrix Extends TFerryObject
	' The array has rows * columns elements. Integers are copied into doubles.
	Function Create:TFerryMatrix(array:TFerryArray, rows:Long, columns:Long, layout:EFerryLayout = EFerryLayout.RowMajor)
		Local result:TFerryMatrix = New TFerryMatrix
		FerryCheck(ferry_matrix_new(FerryHandle(array), FerrySize(rows), FerrySize(columns), layout.Ordinal(), result.handle), array)
		Return result
	End Function

	' Tells its size.
	Method Shape(rows:Long Var, columns:Long Var)
		Local height:Size_T, width:Size_T, layout:Int
		FerryCheck(ferry_matrix_shape(Pointer(), height, width, layout), Self)
		rows = Long(height)
		columns = Long(width)
	End Method

	' How the elements of its own array follow one another.
	Method Layout:EFerryLayout()
		Local rows:Size_T, columns:Size_T, result:Int
		FerryCheck(ferry_matrix_shape(Pointer(), rows, columns, result), Self)
		Return EFerryLayout(result)
	End Method

	' Its own array if that has this layout, and else a copy.
	Method Elements:TFerryArray(layout:EFerryLayout = EFerryLayout.RowMajor)
		Local result:TFerryArray = New TFerryArray
		FerryCheck(ferry_matrix_array(Pointer(), layout.Ordinal(), result.handle), Self)
		Return result
	End Method

	' The transpose, over the same elements.
	Method Transposed:TFerryMatrix()
		Local result:TFerryMatrix = New TFerryMatrix
		FerryCheck(ferry_matrix_transposed(Pointer(), result.handle), Self)
		Return result
	End Method

	' The matrix product.
	Method Multiply:TFerryMatrix(other:TFerryMatrix)
		Local result:TFerryMatrix = New TFerryMatrix
		FerryCheck(ferry_matrix_multiply(Pointer(), FerryHandle(other), result.handle), Self, other)
		Return result
	End Method

	' As Multiply.
	Method Operator *:TFerryMatrix(other:TFerryMatrix)
		Return Multiply(other)
	End Method

	' The X for which A X = B, where A is this matrix.
	Method Solve:TFerryMatrix(b:TFerryMatrix)
		Local result:TFerryMatrix = New TFerryMatrix
		FerryCheck(ferry_matrix_solve(Pointer(), FerryHandle(b), result.handle), Self, b)
		Return result
	End Method

	' To solve a system, Solve is faster and more accurate.
	Method Inverse:TFerryMatrix()
		Local result:TFerryMatrix = New TFerryMatrix
		FerryCheck(ferry_matrix_inverse(Pointer(), result.handle), Self)
		Return result
	End Method

	' Of a result of Solve or Inverse: empty, unless the matrix was nearly singular.
	Method Warning:String()
		Local result:Byte Ptr
		FerryCheck(ferry_matrix_warning(Pointer(), result), Self)
		Return FerryText(result, Self)
	End Method

	' It is 0 for a singular matrix.
	Method Determinant:Double()
		Local result:Double
		FerryCheck(ferry_matrix_determinant(Pointer(), result), Self)
		Return result
	End Method

	' The natural logarithm of the determinant's magnitude, which cannot overflow, and its sign.
	Method LogDeterminant:Double(sign:Double Var)
		Local result:Double
		FerryCheck(ferry_matrix_log_determinant(Pointer(), sign, result), Self)
		Return result
	End Method

	' The largest |b - A x| / (|A| |x|) among the columns. It is near the type's epsilon for a sound x.
	Method Residual:Double(x:TFerryMatrix, b:TFerryMatrix)
		Local result:Double
		FerryCheck(ferry_matrix_residual(Pointer(), FerryHandle(x), FerryHandle(b), result), Self, x, b)
		Return result
	End Method

	' Factors a copy, to solve any number of systems with it.
	Method Factor:TFerryLu()
		Local result:TFerryLu = New TFerryLu
		FerryCheck(ferry_lu_new(Pointer(), result.handle), Self)
		Return result
	End Method

	' The factors replace its elements.
	Method FactorInPlace:TFerryLu()
		Local result:TFerryLu = New TFerryLu
		FerryCheck(ferry_lu_in_place(Pointer(), result.handle), Self)
		Return result
	End Method
End Type

Rem
bbdoc: A square matrix, factored as P A = L U. It solves any number of systems.
End Rem
Type TFerryLu Extends TFerryObject
	' The X for which A X = B.
	Method Solve:TFerryMatrix(b:TFerryMatrix)
		Local result:TFerryMatrix = New TFerryMatrix
		FerryCheck(ferry_lu_solve(Pointer(), FerryHandle(b), result.handle), Self, b)
		Return result
	End Method

	' The inverse of A.
	Method Inverse:TFerryMatrix()
		Local result:TFerryMatrix = New TFerryMatrix
		FerryCheck(ferry_lu_inverse(Pointer(), result.handle), Self)
		Return result
	End Method

	' The determinant of A.
	Method Determinant:Double()
		Local result:Double
		FerryCheck(ferry_lu_determinant(Pointer(), result), Self)
		Return result
	End Method

	' The natural logarithm of the determinant's magnitude, which cannot overflow, and its sign.
	Method LogDeterminant:Double(sign:Double Var)
		Local result:Double
		FerryCheck(ferry_lu_log_determinant(Pointer(), sign, result), Self)
		Return result
	End Method

	' An estimate of A's condition number in the 1-norm.
	Method Condition:Double()
		Local result:Double
		FerryCheck(ferry_lu_condition(Pointer(), result), Self)
		Return result
	End Method

	' Empty, unless the matrix is nearly singular.
	Method Warning:String()
		Local result:Byte Ptr
		FerryCheck(ferry_lu_warning(Pointer(), result), Self)
		Return FerryText(result, Self)
	End Method

	' U on and above the diagonal, and L below it, whose diagonal of ones is left out.
	Method Factors:TFerryMatrix()
		Local result:TFerryMatrix = New TFerryMatrix
		FerryCheck(ferry_lu_factors(Pointer(), result.handle), Self)
		Return result
	End Method

	' Row i of L U is row RowOrder()[i] of A.
	Method RowOrder:Size_T[]()
		Local rows:Long, columns:Long
		Factors().Shape(rows, columns)
		Local order:Size_T[] = New Size_T[Int(rows)]
		FerryCheck(ferry_lu_row_order(Pointer(), Size_T(rows), order), Self)
		Return order
	End Method
End Type

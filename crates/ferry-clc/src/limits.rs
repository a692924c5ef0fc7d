//! The limits on a program after preprocessing. Each is named in the error that it causes.

/// Brackets, statements and prefix operators inside one another.
pub const MAX_NESTING: u32 = 256;
/// The height of an expression's tree, which a chain such as `a + b + c` adds to.
pub const MAX_EXPRESSION_DEPTH: u32 = 4096;
/// Pointers, arrays and structs inside one another.
pub const MAX_TYPE_DEPTH: u32 = 128;
/// Functions calling one another.
pub const MAX_CALL_DEPTH: u32 = 256;
/// Loops inside one another, through calls too. Optimisers take time far beyond linear in this.
pub const MAX_LOOP_DEPTH: u32 = 128;
/// `case` labels in one `switch`: a little under what SPIR-V allows.
pub const MAX_CASES: usize = 16_000;
/// `goto` labels in one function.
pub const MAX_LABELS: usize = 512;
/// Functions of one name.
pub const MAX_OVERLOADS: usize = 256;
/// The size of one array or struct type.
pub const MAX_TYPE_BYTES: u64 = i32::MAX as u64;
/// What `aligned` may ask for.
pub const MAX_ALIGNMENT: u64 = 4096;
/// The private and local memory of one function. Most devices allow far less.
pub const MAX_FUNCTION_BYTES: u64 = 16 << 20;
/// All the `constant` variables of a program.
pub const MAX_CONSTANT_BYTES: u64 = 16 << 20;
/// The scalar operations of a program, the library's functions included.
pub const MAX_OPERATIONS: usize = 1_000_000;
/// The same for all kernels together, with each call counted as a copy of its function.
pub const MAX_INLINED_OPERATIONS: usize = 2_000_000;

/// Further ones are not shown.
pub const MAX_ERRORS: usize = 10;
pub const MAX_WARNINGS: usize = 100;

//! Dense matrices, against sums in doubles on the host. Errors are measured as LAPACK's own tests
//! measure them, in units of the type's rounding error.

mod answers;
mod host;
mod products;
mod refusals;
mod systems;

//! The language itself. The cases stand in the kernel files, above their kernels.

crate::harness::case_files! {
    scalars: "scalars.cl",
    longs: "longs.cl" needs Longs,
    doubles: "doubles.cl" needs Doubles,
    vectors: "vectors.cl",
    aggregates: "aggregates.cl",
    pointers: "pointers.cl",
    control: "control.cl",
    preprocessor: "preprocessor.cl",
    groups: "groups.cl",
    atomics: "atomics.cl",
    long_atomics: "long_atomics.cl" needs LongAtomics,
}

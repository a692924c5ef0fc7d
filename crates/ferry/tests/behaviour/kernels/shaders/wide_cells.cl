#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

//> run 256
//> x = 0 0 0 0 0 0 -> 0 256 256 255 0x04030201 0
kernel void atomics_of_two_widths_and_bytes_in_one_buffer(global uint *x) {
    uint i = get_global_id(0);
    atom_add((global ulong *)x, 1ul << 32);
    atomic_inc(&x[2]);
    atomic_max(&x[3], i);
    if (i < 4) ((global uchar *)x)[16 + i] = i + 1;
}

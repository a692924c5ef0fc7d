// Atomics on 64-bit integers.

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

//> run 1000 local 64
//> s = 0 0 0 0 -> 3000000000000 -3000000000000 -2147483648000 2143188680704
//> u = 1 0 0xFFFFFFFFFFFFFFFF -> 0xFFFFFFFFFFFFFFFF 0xFFFFFFFFFFFFFFFF 0
kernel void long_atomics_lose_nothing(global long *s, global ulong *u) {
    long i = get_global_id(0);
    atom_add(&s[0], 3000000000L);
    atom_sub(&s[1], 3000000000L);
    atom_min(&s[2], (i - 500) * 0x100000000L);
    atom_max(&s[3], (i - 500) * 0x100000000L);
    atom_max(&u[0], (ulong)-i);
    atom_or(&u[1], 1UL << i);
    atom_and(&u[2], ~(1UL << i));
}

//> run
//> cell = 0x500000001 -> 0x700000000
//> out -> 0x500000001 0x500000001 0x600000000
kernel void long_exchanges(global ulong *cell, global ulong *out) {
    out[0] = atom_cmpxchg(cell, 1UL, 9UL);
    out[1] = atom_cmpxchg(cell, 0x500000001UL, 0x600000000UL);
    out[2] = atom_xchg(cell, 0x700000000UL);
}

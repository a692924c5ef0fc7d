// Only a 64-bit address has room to say which buffer it is in.

//> run
//> a = 10 11 12 13
//> b = 20 21 22 23
//> pick = 1
//> out -> 22 21
//> run
//> a = 10 11 12 13
//> b = @a
//> pick = 1
//> out -> 12 11
kernel void a_chosen_pointer_goes_through_an_integer(global int *a, global int *b, int pick,
                                                     global int *out) {
    size_t address = (size_t)(pick ? b : a);
    out[0] = *(global int *)(address + 8);
    out[1] = *(global int *)((address + 7) & ~(size_t)3);
}

// Choosing among lanes, and reinterpreting them.

//> run
//> c = 1 -1 0 -2147483648
//> out -> 1 20 3 40  1 20 3 40  10 2 _ _  -1 -2 -3 -4
//> truths -> 1 0 1 0 0 1
kernel void selections(int4 c, global float4 *out, global int *truths) {
    float4 a = (float4)(1, 2, 3, 4), b = a * 10;
    out[0] = select(a, b, c); out[1] = select(a, b, as_uint4(c));
    out[2].xy = (float2)(select(a.x, b.x, c.x), select(a.y, b.y, c.z));
    out[3] = bitselect(a, -b, as_float4(c.wwww));
    truths[0] = any(c); truths[1] = all(c); truths[2] = all(c.yw); truths[3] = any(c.xzx);
    truths[4] = any(c.x); truths[5] = all(convert_char3_sat(c.ywy));
}

//> run
//> mask = 3 0 6 1 255 4 9 2
//> out -> 13 10 12 11 13 10 11 12  13 10 22 11 23 20 11 12  11 23 _*6
kernel void shuffles(uchar8 mask, global char8 *out) {
    char4 a = (char4)(10, 11, 12, 13), b = a + (char)10;
    out[0] = shuffle(a, mask); out[1] = shuffle2(a, b, mask);
    out[2].s01 = shuffle2(a, b, (uchar2)(1, 15));
}

//> run
//> x = 0x04030201 0x3f800000 0xfffe8000 7
//> bytes -> 1 2 3 4 0 0 128 63 0 128 254 255 7 0 0 0
//> shorts -> -32768 -2
//> words -> 0x01020304 0x3f800000 0xfffe8000 0x80010002
kernel void reinterpretations(uint4 x, global uchar16 *bytes, global short2 *shorts,
                              global uint *words) {
    *bytes = as_uchar16(x); *shorts = as_short2(x.z);
    words[0] = as_uint(as_uchar4(x.x).wzyx);
    words[1] = as_uint(as_float3(x).y); words[2] = as_uint4(as_int3(x)).z;
    words[3] = upsample((short)(shorts->x + 1), (ushort)2);
}

//> run
//> x = -1.5 0.5 2.5 300
//> bytes -> 0 0 2 255  0 1 3 255
//> ints -> -2 0 2 300  -599993 7 600007 90000007
kernel void vector_conversions(float4 x, global uchar4 *bytes, global int4 *ints) {
    bytes[0] = convert_uchar4_sat_rte(x); bytes[1] = convert_uchar4_sat_rtp(x);
    ints[0] = convert_int4_rtn(x); ints[1] = mad24(ints[0], 300000, 7);
}

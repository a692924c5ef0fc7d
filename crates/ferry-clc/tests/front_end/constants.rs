use crate::accept;

#[test]
fn constant_expressions_follow_the_rules_of_the_language() {
    let declarations = "
        struct particle { float3 p; uint id; };
        struct __attribute__((packed)) tight { char c; int i; short s; };
        struct part { char c; int i __attribute__((packed)); short s; };
        typedef struct { char c; } __attribute__((aligned(16))) wide;
        enum small { A, B } __attribute__((packed));
        constant int table[][2] = { 1, 2, 3 };";
    let truths = [
        "-1 > 0u && -1L < 0u && (uchar)255 + 1 == 256 && (char)200 == -56",
        "7 / -2 == -3 && 7 % -2 == 1 && 1 << 33 == 2 && -8 >> 1 == -4",
        "sizeof(2147483648) == 8 && sizeof(0x80000000) == 4 && 0x80000000 > 0 && 017 == 15",
        "sizeof(1 < 2) == 4 && sizeof(true & true) == 4 && sizeof((char)1 << 1L) == 4",
        "sizeof(1 ? 1.0f : 1L) == 4 && sizeof(1.0) == 8 && sizeof('a') == 4",
        "(bool)0.5 == 1 && (int)-1.9f == -1 && 0.1f != 0.1 && 0x1.8p1 == 3",
        "NAN != NAN && INFINITY > FLT_MAX && 1 + FLT_EPSILON > 1 && 1 + FLT_EPSILON / 2 == 1",
        "M_PI_F == (float)M_PI && LONG_MIN < 0 && INT_MIN < 0 && __OPENCL_C_VERSION__ == 120",
        "(0 && 1 / 0) == 0 && (1 ? 2 : 1 / 0) == 2",
        "((int4)(1, 2, 3, 4) > 2).z == -1 && (!(float2)(0, 1)).y == 0 && ((int2)true).y == -1",
        "((int2)(1, -1) ? (int2)(5) : 6).x == 6 && ((int2)(1, 2) && (int2)(2, 0)).x == -1",
        "((uchar2)(200) + (uchar2)(100)).x == 44 && ((char2)(1) << 9).x == 2",
        "(int8)((int4)(0, 1, 2, 3), 4, 5, (int2)(6, 7)).odd.hi.x == 5",
        "sizeof(float3) == 16 && vec_step(char3) == 4 && sizeof((double2)0 < 1) == 16",
        "sizeof(struct particle) == 32 && (size_t)&((struct particle*)0)->id == 16",
        "sizeof(struct tight) == 7 && __alignof__(struct tight) == 1 && sizeof(struct part) == 8",
        "sizeof(wide) == 16 && sizeof(enum small) == 1 && B == 1",
        "sizeof table == 16 && table[1][0] == 3 && table[1][1] == 0",
        "sizeof \"ab\" \"c\" == 4 && \"abc\"[1] == 'b' && '\\377' == -1",
    ];
    for truth in truths {
        let source = format!(
            "{declarations} constant int holds = {truth};
            kernel void k(global int* out) {{ *out = (&holds)[*out]; }}"
        );
        assert_eq!(first_constant(&source), [1, 0, 0, 0], "{truth}");
    }
}

fn first_constant(source: &str) -> Vec<u8> {
    accept(source).module.constants.iter().next().unwrap().1.bytes.clone()
}

#[test]
fn initialisers_put_each_value_in_its_place() {
    let cases: [(&str, &[u8]); 11] = [
        ("char x[2][3] = { 1, 2, 3, 4 }", &[1, 2, 3, 4, 0, 0]),
        ("char x[][2] = { { 1 }, 2, 3, [3][1] = 4, 5 }", &[1, 0, 2, 3, 0, 0, 0, 4, 5, 0]),
        ("char x[] = { [2] = 1, 2, [0] = 3, [2] = 4 }", &[3, 0, 4, 2]),
        ("char x[2][3] = { \"ab\", \"cde\" }", b"ab\0cde"),
        ("char x[] = { \"a\" }", b"a\0"),
        ("struct { char a; short b[2]; char c; } x = { .b[1] = 2, 3 }", &[0, 0, 0, 0, 2, 0, 3, 0]),
        ("struct { char a; union { char b; short c; }; } x = { .c = -1, .b = 2 }", &[0, 0, 2, 0]),
        ("union { char a; short b; } x[] = { 1, 2 }", &[1, 0, 2, 0]),
        ("char3 x[] = { 1, { 2, 3, 4 } }", &[1, 1, 1, 0, 2, 3, 4, 0]),
        ("struct s { bool a, b; } x[] = { (struct s){ 0, 9 }, 1 }", &[0, 1, 1, 0]),
        ("struct __attribute__((packed)) { char a; float b; } x = { 1, 2 }", &[1, 0, 0, 0, 0x40]),
    ];
    for (declaration, bytes) in cases {
        let source = format!(
            "constant {declaration};
            kernel void k(global int* out) {{ *out = ((constant char*)&x)[*out]; }}"
        );
        assert_eq!(first_constant(&source), bytes, "{declaration}");
    }
}

//! Wrong scores, spaces and arguments, and devices that cannot do the work.

use ferry::search::{self, Goal, Score, Space};
use ferry::{Backend, DeviceKind, ErrorKind, Scalar, Source};

use super::{LARGE, all_devices, on, one_device, refusal, run, sample, search};
use crate::harness::{assert_refused_as, for_each_device};

#[test]
fn a_wrong_score_gets_a_plain_message_at_its_line() {
    let cases = [
        ("int Score(ulong i) { return 1; }", "defines no function `score`"),
        ("int score(ulong i);", "defines no function `score`"),
        ("\n\nint score(ulong i) { return j; }", "mine.cl:3:"),
        ("\nkernel void score(ulong i) {}", "mine.cl:2: `score` returns `void`"),
        ("int2 score(ulong i) { return 1; }", "returns `int2`, and not one number"),
        (
            "struct S { int a; }; struct S score(ulong i) { return (struct S){1}; }",
            "returns `struct S`",
        ),
        ("int score(void) { return 1; }", "has no parameters"),
        ("int score(int i) { return 1; }", "takes `int` first"),
        ("int score(global uint *d) { return 1; }", "takes `global uint*` first"),
        (
            "int score(ulong i, const float *t) { return 1; }",
            "`const float* t` of `score` must point to",
        ),
        ("int score(ulong i, local int *t) { return 1; }", "`global` or `constant` memory"),
        ("int score(ulong i, bool b) { return 1; }", "cannot be a `bool`"),
        (
            "int id(void) {\nreturn get_global_id(0); }\nint score(ulong i) { return id(); }",
            "mine.cl:2: `score` is called for one point",
        ),
        ("int score(ulong i) { barrier(CLK_LOCAL_MEM_FENCE); return 1; }", "barriers"),
    ];
    for (text, cause) in cases {
        assert_refused_as(Score::build(Source::new("mine.cl", text)), ErrorKind::Compile, cause);
    }
}

#[test]
fn a_space_past_the_limits_is_refused() {
    let spaces = [
        (Space::uniform(2, 65), "past the limit of 2^64"),
        (Space::uniform(1 << 32, 256), "past the limit of 2^64"),
        (Space::between(0, (1 << 64) + 1), "past the limit of 2^64"),
        (Space::between(5, 4), "ends before it starts"),
        (Space::digits(&[3, 0]), "a radix must be"),
        (Space::digits(&[(1 << 32) + 1]), "a radix must be"),
        (Space::digits(&[]), "from 1 to 256 digits"),
        (Space::uniform(1, usize::MAX), "from 1 to 256 digits"),
    ];
    for (space, cause) in spaces {
        assert_refused_as(space, ErrorKind::InvalidArgument, cause);
    }
    assert_eq!(Space::uniform(2, 64).unwrap().points(), 1 << 64);
}

#[test]
fn wrong_arguments_and_options_are_refused_before_the_start() {
    let source = "int score(ulong i, int n, global const float *t) { return n; }";
    let new = |space, goal| search(source, space, goal);
    let plain = || new(Space::range(0..9), Goal::Sum);
    let bound = || plain().arg("n", 1).unwrap().buffer("t", &[1f32]).unwrap();
    let cases = [
        (plain().arg("m", 1), "no parameter `m`"),
        (plain().arg("i", 1), "no parameter `i`"),
        (plain().arg("n", 1.5), "cannot hold the value 1.5"),
        (plain().arg("t", 1), "takes a buffer"),
        (plain().buffer("n", &[1]), "takes a value"),
        (plain().buffer("t", &[1]), "cannot take a buffer of int"),
        (plain().bytes("t", vec![0; 5]), "got 5 bytes"),
        (plain().bytes("n", vec![0; 8]), "takes 4 bytes"),
        (plain().arg("n", 1), "no value is given for `float *t`"),
        (Ok(bound().best(2)), "has no best points"),
        (Ok(bound().best(0)), "from 1 to 65536"),
        (Ok(bound().devices(&[])), "at least one device"),
        (Ok(new(Space::uniform(2, 2), Goal::Max)), "takes an index, but the space has digits"),
    ];
    for (search, cause) in cases {
        assert_refused_as(
            search.and_then(|search| search.start()),
            ErrorKind::InvalidArgument,
            cause,
        );
    }
}

#[test]
fn a_fault_is_an_error_that_names_its_line_and_its_first_point() {
    let source = "int score(ulong i, global const int *table) {\n return table[i / 1000]; }";
    let faulty = |goal| {
        search(source, Space::range(0..LARGE * 2), goal).buffer("table", &[0; 1500]).unwrap()
    };
    let message =
        "kernel.cl:3: `score` of index 1500000 tried to read index 1500 of buffer `table`";
    for_each_device(|device| {
        for goal in sample(device, 3, [Goal::Max, Goal::Sum, Goal::First]) {
            assert_refused_as(on(device, faulty(goal)).run(), ErrorKind::Fault, message);
        }
    });
    let devices = [one_device(), one_device()];
    assert_refused_as(faulty(Goal::Max).devices(&devices).run(), ErrorKind::Fault, message);
}

#[test]
fn digits_are_checked_where_they_index_and_where_they_are_read() {
    let space = || Space::digits(&[4, 6, 1 << 16]);
    let short =
        search("int score(const uint *d, constant int *t) { return t[d[1]]; }", space(), Goal::Max);
    let error = refusal(&one_device(), short.buffer("t", &[0; 5]).unwrap());
    assert!(error.to_string().contains("of the digits [0, 5, 0] tried to read index 5"), "{error}");
    let error = refusal(
        &one_device(),
        search("int score(const uint *d) { return d[3]; }", space(), Goal::Max),
    );
    assert!(error.to_string().contains("index 3 of private memory `digit`"), "{error}");
}

#[test]
fn a_fault_beyond_the_first_hit_does_not_count() {
    let source = "int score(ulong i, global const int *table) { return table[i]; }";
    let mut table = vec![0; 100_000];
    table[99_999] = 1;
    let first = search(source, Space::range(..), Goal::First).buffer("table", &table).unwrap();
    assert_eq!(run(&one_device(), first).best[0].index, 99_999);
}

#[test]
fn a_device_that_cannot_run_the_score_leaves_it_to_the_others() {
    // More private memory than any device but `cpu` gives an item.
    let source = "int score(ulong i) { volatile int t[200000]; t[i] = i; return t[i]; }";
    let too_large = search(source, Space::range(0..1000), Goal::Sum);
    let devices = all_devices();
    let (able, unable): (Vec<_>, Vec<_>) =
        devices.iter().cloned().partition(|d| d.backend() == Backend::Cpu);
    if !unable.is_empty() {
        assert_refused_as(
            too_large.clone().devices(&unable).run(),
            ErrorKind::Unsupported,
            unable[0].id(),
        );
    }
    if !able.is_empty() {
        let outcome = too_large.devices(&devices).run().unwrap();
        assert_eq!(outcome.value, Some(Scalar::I64(499_500)));
        for (share, device) in outcome.shares.iter().zip(&devices) {
            // The search can be over before a device has found that it is unable.
            let failure = share.failure.as_ref().map(ferry::Error::kind);
            match unable.contains(device) {
                true => {
                    assert!(matches!(failure, None | Some(ErrorKind::Unsupported)), "{share:?}")
                }
                false => assert_eq!(failure, None),
            }
            assert_eq!(share.points, if unable.contains(device) { 0 } else { 1000 });
        }
    }
}

#[test]
fn all_is_each_physical_device_once() {
    let all = search::devices("all").unwrap();
    for device in ferry::Device::all() {
        assert_eq!(all.iter().filter(|one| one.is_same_hardware(&device)).count(), 1, "{device}");
    }
    let processor = all.iter().find(|device| device.kind() == DeviceKind::Cpu);
    assert!(!cfg!(feature = "cpu") || processor.unwrap().id() == "cpu");
    assert_refused_as(search::devices("cuda:99,cpu"), ErrorKind::NoDevice, "cuda:99");
}

#[test]
fn a_table_that_is_one_element_short_of_what_the_digits_reach_keeps_its_check() {
    let source = "int score(const uint *d, global const int *t, int stride) {
        int total = 0;
        for (int i = 0; i + 1 < 3; i++) total += t[i * stride + d[i] + d[i + 1] % 7];
        return total;
    }";
    let with = |length| {
        let search = search(source, Space::digits(&[12, 5, 1 << 15]), Goal::Max);
        search.arg("stride", 20).unwrap().buffer("t", &vec![1; length]).unwrap()
    };
    assert_eq!(run(&one_device(), with(31)).value, Some(Scalar::I32(2)));
    for_each_device(|device| {
        let error = refusal(device, with(30));
        assert!(error.to_string().contains("[0, 4, 6] tried to read index 30"), "{error}");
    });
}

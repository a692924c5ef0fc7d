//! Division of 64-bit integers, which Ferry does itself on Vulkan.

use ferry::{Buffer, args};

use crate::harness::{self, for_each_device};

/// After the quotients come idioms that NVIDIA's Vulkan compiler gets wrong beside a division.
const SOURCE: &str = "int order(long x, long y) {
    if (x < y)
        return -1;
    if (x > y)
        return 1;
    return 0;
}

kernel void divide(global const ulong2 *in, global ulong *results) {
    ulong a = in[get_global_id(0)].x, b = in[get_global_id(0)].y;
    global ulong *out = results + 16 * get_global_id(0);
    out[0] = a / b;
    out[1] = a % b;
    out[2] = (long)a / (long)b;
    out[3] = (long)a % (long)b;
    out[4] = a / 1000003;
    out[5] = (long)a / -16;
    out[6] = a % 0x8000000000000001;
    out[7] = a > 3 ? a - 3 : 0;
    out[8] = a > b ? a - b : 0;
    out[9] = a + b < a ? ULONG_MAX : a + b;
    out[10] = (uint)a > (uint)b ? 1 : (uint)a < (uint)b ? -1 : 0;
    out[11] = ((int)a > (int)b) - ((int)a < (int)b);
    out[12] = order((int)(a >> 32), (int)b);
    out[13] = a ? a - 1 : 0;
    out[14] = b < ULONG_MAX ? b + 1 : b;
    out[15] = (a > b ? a : b) + -1ul;
}";

fn expected([a, b]: [u64; 2]) -> [u64; 16] {
    let (x, y) = (a.cast_signed(), b.cast_signed());
    [
        a / b,
        a % b,
        x.wrapping_div(y).cast_unsigned(),
        x.wrapping_rem(y).cast_unsigned(),
        a / 1_000_003,
        (x / -16).cast_unsigned(),
        a % 0x8000_0000_0000_0001,
        a.saturating_sub(3),
        a.saturating_sub(b),
        a.saturating_add(b),
        (a as u32).cmp(&(b as u32)) as u64,
        (a as i32).cmp(&(b as i32)) as u64,
        ((a >> 32) as i32).cmp(&(b as i32)) as u64,
        a.saturating_sub(1),
        b.saturating_add(1),
        a.max(b) - 1,
    ]
}

/// Numbers of every size, each also with the dividends just around a multiple of it.
fn pairs() -> Vec<[u64; 2]> {
    let of_size = |shift: u64| {
        let (ones, power) = (u64::MAX >> shift, 1 << (63 - shift));
        [ones, power, power + 1, (shift + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift | 1]
    };
    let numbers = || (0..64).flat_map(of_size);
    let around = |a: u64, b: u64| [a, a / b * b, (a / b * b).wrapping_sub(1)].map(|a| [a, b]);
    numbers().flat_map(|a| numbers().flat_map(move |b| around(a, b))).collect()
}

#[test]
fn long_division_is_exact_and_harms_nothing_near_it() {
    let pairs = pairs();
    for_each_device(|device| {
        if !device.has_longs() {
            return println!("left out: the device has no 64-bit integers");
        }
        let kernel = harness::build(device, SOURCE).unwrap().kernel("divide").unwrap();
        let input = Buffer::from_slice(device, &pairs).unwrap();
        let output = Buffer::<u64>::zeros(device, 16 * pairs.len()).unwrap();
        kernel.launch(pairs.len(), args![&input, &output]).unwrap();
        for (&pair, got) in pairs.iter().zip(output.to_vec().unwrap().chunks(16)) {
            assert_eq!(got, expected(pair), "of {pair:?}");
        }
    });
}

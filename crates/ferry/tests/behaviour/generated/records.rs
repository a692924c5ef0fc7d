//! Random kernels that assign random expressions to variables and to the fields of a random struct
//! in every address space. Each device must agree with PoCL running the same source.

use std::io::Write;

use ferry::{Arg, Buffer, Device, Grid, Source};

use super::expressions::{Generator, INPUT_WORDS, Place, Type};
use super::pocl::Pocl;
use crate::harness::{Random, for_each_device};

const KERNELS: u64 = 4;
const STEPS: usize = 8;
const FIELDS: usize = 4;
const ITEMS: usize = 32;
const GROUP_ITEMS: usize = 8;
/// Room for fields that are all arrays of two `long8`.
const RECORD_WORDS: usize = FIELDS * 2 * 16;

struct GeneratedKernel {
    name: String,
    text: String,
    /// Each writes one word of an item's output.
    steps: Vec<String>,
}

/// A word that depends on every bit of a place.
fn digest(Place { text, ty }: &Place) -> String {
    let lane = |n| if ty.lanes == 1 { text.clone() } else { format!("({text}).s{n:x}") };
    (0..ty.lanes).map(lane).fold("0u".to_owned(), |so_far, lane| match ty.bits {
        64 => format!("({so_far} * 31 + (uint){lane}) * 31 + (uint)({lane} >> 32)"),
        _ => format!("({so_far}) * 31 + (uint){lane}"),
    })
}

fn assignment(generator: &mut Generator, place: &Place) -> String {
    let Place { mut text, mut ty } = place.clone();
    let random = &mut generator.random;
    if ty.lanes > 1 && random.below(2) == 0 {
        let first = random.below(ty.lanes);
        let (lanes, count) = random
            .pick(&[(format!("{first}"), 1), (format!("{first}{}", (first + 1) % ty.lanes), 2)]);
        (text, ty) = (format!("({text}).s{lanes}"), ty.with_lanes(count));
    }
    let operators = ["=", "=", "^=", ">>=", "+=", "-="];
    let operator = random.pick(&operators[..if ty.signed { 4 } else { 6 }]);
    let depth = if ty.lanes > 4 { 1 } else { 2 };
    format!("{text} {operator} {};", generator.expression(ty, depth))
}

fn step(generator: &mut Generator, index: usize) -> String {
    let place = generator.random.pick(&generator.places);
    let assign = assignment(generator, &place);
    let condition = generator.expression(Type::UINT, 1);
    let statement = match generator.random.below(8) {
        0 => format!("for (uint n = {condition} % 3; n; n--) {assign}"),
        1 => format!("if ({condition} & 1) goto after_{index}; {assign} after_{index}:;"),
        2 => {
            let [to, from] = [(); 2].map(|()| generator.random.pick(&["own", "*near", "*far"]));
            format!("{assign} {to} = {from};")
        }
        _ => assign,
    };
    format!("{statement} out[{index}] = {};", digest(&place))
}

fn kernel(seed: u64, longs: bool) -> GeneratedKernel {
    let mut generator = Generator { random: Random::new(seed), longs, places: Vec::new() };
    let (mut fields, mut initialisers, mut places) = (String::new(), Vec::new(), Vec::new());
    for field in 0..FIELDS {
        let ty = generator.any_type();
        let (first, second) = (generator.expression(ty, 0), generator.expression(ty, 0));
        let (length, index, initialiser) = match generator.random.below(2) {
            0 => ("", String::new(), first),
            _ => ("[2]", format!("[in[{field}] & 1]"), format!("{{ {first}, {second} }}")),
        };
        fields += &format!("{ty} f{field}{length}; ");
        initialisers.push(initialiser);
        let place = |holder| Place { text: format!("{holder}f{field}{index}"), ty };
        places.extend(["own.", "near->", "far->"].map(place));
    }
    let mut variables = String::new();
    for variable in 0..6 {
        let ty = generator.any_type();
        variables += &format!("{ty} v{variable} = {};\n", generator.expression(ty, 0));
        places.push(Place { text: format!("v{variable}"), ty });
    }
    generator.places = places;

    let mut steps: Vec<_> = (0..STEPS - 1).map(|index| step(&mut generator, index)).collect();
    steps.push(format!("out[{}] = sizeof own;", STEPS - 1));
    let (name, initialisers, body) =
        (format!("seed_{seed}"), initialisers.join(", "), steps.join("\n"));
    let text = format!(
        "struct {name} {{ {fields}}};
        kernel void {name}(global const uint *in, global uint *room, global uint *out) {{
            local struct {name} shared[{GROUP_ITEMS}];
            local struct {name} *near = &shared[get_local_id(0)];
            global struct {name} *far = (global struct {name} *)room + get_global_id(0);
            in += {INPUT_WORDS} * get_global_id(0);
            out += {STEPS} * get_global_id(0);
            struct {name} own = {{ {initialisers} }};
            *far = *near = own;
            barrier(CLK_LOCAL_MEM_FENCE);
            near = &shared[(get_local_id(0) + 1) % {GROUP_ITEMS}];
            {variables}{body}
        }}\n"
    );
    GeneratedKernel { name, text, steps }
}

/// The kernels' three arguments. Half of the input is at the edge of some type's range.
fn buffers() -> [Vec<u32>; 3] {
    let mut random = Random::new(0);
    let edges = [0, 1, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0xffff, 0x7fff_ffff, 1 << 31, u32::MAX];
    let word = |_| match random.below(2) {
        0 => random.pick(&edges),
        _ => (random.below(1 << 16) << 16 | random.below(1 << 16)) as u32,
    };
    let input = (0..ITEMS * INPUT_WORDS).map(word).collect();
    [input, vec![0; ITEMS * RECORD_WORDS], vec![0; ITEMS * STEPS]]
}

fn run_on_ferry(device: &Device, source: &str) -> Vec<Vec<u32>> {
    let program = crate::harness::build(device, Source::new("generated.cl", source)).unwrap();
    let run = |kernel: &ferry::Kernel| {
        let buffers = buffers().map(|words| Buffer::from_slice(device, &words).unwrap());
        let grid = Grid::new(ITEMS).local(GROUP_ITEMS);
        kernel.launch(grid, &buffers.each_ref().map(Arg::from)).unwrap().wait().unwrap();
        buffers[2].to_vec().unwrap()
    };
    program.kernels().iter().map(run).collect()
}

#[test]
fn random_expressions_agree_with_pocl_and_between_devices() {
    let mut longs = true;
    for_each_device(|device| longs &= device.has_longs());
    let kernels: Vec<_> = (0..KERNELS).map(|index| kernel(index, longs)).collect();
    let source: String = kernels.iter().map(|kernel| kernel.text.as_str()).collect();

    let mut reference = Pocl::build(&source).map(|pocl| {
        // SAFETY: the kernels take these buffers, and each item keeps to its own part of them.
        let run =
            |k: &GeneratedKernel| unsafe { pocl.run(&k.name, ITEMS, GROUP_ITEMS, &buffers()) };
        ("PoCL".to_owned(), kernels.iter().map(run).collect::<Vec<_>>())
    });
    if reference.is_none() {
        // The test runner captures `eprintln!`, but not this.
        let notice = b"without PoCL, generated programs are only compared between devices\n";
        std::io::stderr().write_all(notice).unwrap();
    }
    for_each_device(|device| {
        let outputs = run_on_ferry(device, &source);
        let (other, wanted) =
            reference.get_or_insert_with(|| (device.id().to_owned(), outputs.clone()));
        for ((kernel, output), wanted) in kernels.iter().zip(&outputs).zip(&*wanted) {
            let differing = (0..output.len()).filter(|&at| output[at] != wanted[at]);
            if let Some(at) = differing.min_by_key(|at| at % STEPS) {
                let (item, step, text) = (at / STEPS, &kernel.steps[at % STEPS], &kernel.text);
                let (got, wanted) = (output[at], wanted[at]);
                panic!(
                    "item {item} has {got:#x}, and on {other} {wanted:#x}, at\n{step}\nin\n{text}"
                );
            }
        }
    });
}

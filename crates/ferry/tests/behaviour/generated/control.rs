//! Seeded random programs that mix control flow, variables and barriers, checked against what
//! running the same tree on the host gives.

use std::array::from_fn;

use ferry::{Buffer, Grid, Source, args};

use crate::harness::{Random, for_each_device};

const KERNELS: u64 = 16;
const GROUPS: usize = 3;
const ITEMS: usize = 4;
const OUTER_VARIABLES: usize = 3;

/// A value for each item of a group.
type Values = [u32; ITEMS];

/// Variables are numbered in order of declaration, among those in scope.
enum Step {
    Declare(usize),
    Mix(usize, usize),
    /// Each item decides for itself.
    MixIfOdd(usize, usize),
    /// Takes the next item's value, between two barriers.
    Exchange(usize, usize),
    /// On a bit of the group's clock, which ticks at each such test.
    If(u32, Vec<Step>, Vec<Step>),
    /// On the clock. The first arm falls into the second.
    Switch(Vec<Step>, Vec<Step>),
    Repeat(u32, Vec<Step>),
    BreakIf(u32),
    ContinueIf(u32),
}

impl Random {
    fn block(&mut self, mut variables: usize, depth: u32, in_loop: bool) -> Vec<Step> {
        let length = 2 + self.below(3) + depth as usize;
        let step = |_| {
            let (a, b, bit) =
                (self.below(variables), self.below(variables), 8 + self.below(8) as u32);
            let inner = |this: &mut Self, in_loop| this.block(variables, depth - 1, in_loop);
            match self.below(12) {
                0 if depth > 0 => Step::If(bit, inner(self, in_loop), inner(self, in_loop)),
                1 if depth > 0 => Step::Switch(inner(self, false), inner(self, false)),
                2 | 3 if depth > 0 => Step::Repeat(1 + bit % 3, inner(self, true)),
                4 if in_loop => Step::BreakIf(bit),
                5 if in_loop => Step::ContinueIf(bit),
                6 | 7 => {
                    variables += 1;
                    Step::Declare(a)
                }
                8 => Step::Exchange(a, b),
                9 => Step::MixIfOdd(a, b),
                _ => Step::Mix(a, b),
            }
        };
        (0..length).map(step).collect()
    }
}

fn print(block: &[Step], mut variables: usize) -> String {
    let mut text = String::from("{\n");
    for step in block {
        let inner = |block: &[Step]| print(block, variables);
        text += &match step {
            Step::Declare(a) => format!("uint v{variables} = v{a} + 1;"),
            Step::Mix(a, b) => format!("v{a} = v{a} * 31 + v{b};"),
            Step::MixIfOdd(a, b) => format!("if (v{b} & 1) v{a} = v{a} * 31 + v{b};"),
            Step::Exchange(a, b) => format!("v{a} ^= from_the_right(v{b}, room);"),
            Step::If(bit, yes, no) => {
                format!("if (TICK >> {bit} & 1) {} else {}", inner(yes), inner(no))
            }
            Step::Switch(a, b) => {
                format!("switch (TICK % 3) {{ case 0: {} case 1: {} }}", inner(a), inner(b))
            }
            Step::Repeat(times, body) => {
                format!("for (int i = 0; i < {times}; i++) {}", inner(body))
            }
            Step::BreakIf(bit) => format!("if (TICK >> {bit} & 1) break;"),
            Step::ContinueIf(bit) => format!("if (TICK >> {bit} & 1) continue;"),
        };
        text += "\n";
        variables += usize::from(matches!(step, Step::Declare(_)));
    }
    text + "}"
}

fn source(bodies: &[Vec<Step>]) -> String {
    let mut text = format!(
        "#define TICK (clock = clock * 1664525 + 1013904223)
        uint from_the_right(uint x, local uint *room) {{
            room[get_local_id(0)] = x;
            barrier(CLK_LOCAL_MEM_FENCE);
            x = room[(get_local_id(0) + 1) % {ITEMS}];
            barrier(CLK_LOCAL_MEM_FENCE);
            return x;
        }}\n"
    );
    for (index, body) in bodies.iter().enumerate() {
        text += &format!(
            "kernel void seed_{index}(global uint *out) {{
                local uint room[{ITEMS}];
                uint clock = get_group_id(0), v0 = get_global_id(0), v1 = v0 + 100, v2 = v0 + 200;
                {}
                out[get_global_id(0)] = v0 ^ v1 ^ v2;
            }}\n",
            print(body, OUTER_VARIABLES)
        );
    }
    text
}

#[derive(PartialEq)]
enum Jump {
    Break,
    Continue,
}

/// Runs a group's items in lockstep.
struct Group {
    clock: u32,
    variables: Vec<Values>,
}

impl Group {
    fn tick(&mut self) -> u32 {
        self.clock = self.clock.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.clock
    }

    fn block(&mut self, block: &[Step]) -> Result<(), Jump> {
        let in_scope = self.variables.len();
        let outcome = block.iter().try_for_each(|step| self.step(step));
        self.variables.truncate(in_scope);
        outcome
    }

    fn step(&mut self, step: &Step) -> Result<(), Jump> {
        let v = &mut self.variables;
        let mix = |a: u32, b: u32| a.wrapping_mul(31).wrapping_add(b);
        match *step {
            Step::Declare(a) => v.push(v[a].map(|x| x.wrapping_add(1))),
            Step::Mix(a, b) => v[a] = from_fn(|i| mix(v[a][i], v[b][i])),
            Step::MixIfOdd(a, b) => {
                v[a] = from_fn(|i| if v[b][i] & 1 == 1 { mix(v[a][i], v[b][i]) } else { v[a][i] });
            }
            Step::Exchange(a, b) => v[a] = from_fn(|i| v[a][i] ^ v[b][(i + 1) % ITEMS]),
            Step::If(bit, ref yes, ref no) => {
                let chosen = if self.tick() >> bit & 1 == 1 { yes } else { no };
                self.block(chosen)?;
            }
            Step::Switch(ref first, ref second) => {
                let entry = self.tick() as usize % 3;
                [first, second][entry..].iter().try_for_each(|arm| self.block(arm))?;
            }
            Step::Repeat(times, ref body) => {
                for _ in 0..times {
                    if self.block(body) == Err(Jump::Break) {
                        break;
                    }
                }
            }
            Step::BreakIf(bit) if self.tick() >> bit & 1 == 1 => return Err(Jump::Break),
            Step::ContinueIf(bit) if self.tick() >> bit & 1 == 1 => return Err(Jump::Continue),
            Step::BreakIf(_) | Step::ContinueIf(_) => {}
        }
        Ok(())
    }
}

fn expected(body: &[Step], group: usize) -> Values {
    let first = |variable| from_fn(|item| (group * ITEMS + item + 100 * variable) as u32);
    let variables = (0..OUTER_VARIABLES).map(first).collect();
    let mut group = Group { clock: group as u32, variables };
    assert!(group.block(body).is_ok(), "a jump stands outside every loop");
    from_fn(|item| group.variables.iter().fold(0, |all, values| all ^ values[item]))
}

#[test]
fn random_control_flow_with_barriers_matches_the_host() {
    let body = |seed| Random::new(seed).block(OUTER_VARIABLES, 2, false);
    let bodies: Vec<_> = (0..KERNELS).map(body).collect();
    let text = source(&bodies);
    for_each_device(|device| {
        let program = crate::harness::build(device, Source::new("generated.cl", &text)).unwrap();
        for (kernel, body) in program.kernels().iter().zip(&bodies) {
            let out = Buffer::<u32>::zeros(device, GROUPS * ITEMS).unwrap();
            kernel.launch(Grid::new(out.len()).local(ITEMS), args![&out]).unwrap();
            let wanted: Vec<_> = (0..GROUPS).flat_map(|group| expected(body, group)).collect();
            let (name, body) = (kernel.name(), print(body, OUTER_VARIABLES));
            assert_eq!(out.to_vec().unwrap(), wanted, "{name}: {body}");
        }
    });
}

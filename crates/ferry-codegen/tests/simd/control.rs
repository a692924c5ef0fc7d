//! Generated kernels whose items part ways: in branches, loops, switches, returns and bad accesses.

use crate::rig::{Launch, Rig};

const KERNELS: u64 = 48;
/// Some start alike for all items, some in even steps, and some neither.
const START: &str = "
int walk(int x, int limit) {
    for (int i = 0; i < limit; i++) {
        if (x % 5 == 0) return i;
        x = x * 3 + 1 >> 1;
    }
    return -x;
}
void bump(int *place, int by) { if (by & 1) *place += by; }
KERNEL {
    local int shared[256];
    local uint count;
    int id = ID, lane = get_local_id(1) * get_local_size(0) + get_local_id(0);
    int u = n, v = 2, s = id, t = 3 * id + n, a = in[id % 64], b = a >> 9, taken = 5;
    long w = in[id % 61];
    uchar c = id;
    float f = id;
    int2 pair = (int2)(n, id);
    int own[4] = { 1, 2, 3, 4 }, tile[4] = { 5, id, n, 6 };
    global const ulong *p = in + lane % 8;
";
const VARIABLES: [&str; 11] = ["u", "v", "s", "t", "a", "b", "w", "c", "pair.x", "pair.y", "taken"];

struct Writer {
    state: u64,
    text: String,
    counters: Vec<String>,
    /// The words that each item has stored to.
    rows: u32,
    has_barriers: bool,
    goes_astray: bool,
}

#[derive(Clone, Copy)]
struct Context {
    depth: u32,
    can_break: bool,
    can_continue: bool,
    /// All the group's items are here together, and must stay so.
    is_together: bool,
    can_return: bool,
}

impl Writer {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as usize % limit
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    fn number(&mut self, depth: u32) -> String {
        match self.below(if depth == 0 { 4 } else { 12 }) {
            0 if !self.counters.is_empty() => {
                let which = self.below(self.counters.len());
                self.counters[which].clone()
            }
            0 | 1 => self.pick(&["1", "2", "7", "n", "id", "lane", "(int)f", "(int)*p"]).to_owned(),
            2 | 3 => self.pick(&VARIABLES).to_owned(),
            4 => format!("own[{} & 3]", self.number(depth - 1)),
            5 | 6 if self.goes_astray && self.below(2) == 0 => {
                format!("(int)in[(id + {}) % 47 == 5 ? 1L << 40 : 0]", self.number(depth - 1))
            }
            5 => format!("(int)in[{} & 63]", self.number(depth - 1)),
            6 => format!("({} ? {} : {})", self.test(), self.number(0), self.number(depth - 1)),
            _ => {
                let op = self.pick(&["+", "+", "-", "*", "^", "/", ">>"]);
                format!("({} {op} {})", self.number(depth - 1), self.number(depth - 1))
            }
        }
    }

    fn test(&mut self) -> String {
        match self.below(7) {
            0 => format!("({} && {})", self.test(), self.test()),
            1 => format!("({} < {})", self.number(0), self.number(0)),
            2 => format!("(ID {} {})", self.pick(&["<", ">="]), self.below(40)),
            3 => format!("(n {} 3)", self.pick(&["==", "!="])),
            _ => format!("({} % {} == 0)", self.number(0), 2 + self.below(3)),
        }
    }

    fn line(&mut self, line: String) {
        self.text += &line;
        self.text.push('\n');
    }

    fn block(&mut self, head: String, context: Context) {
        self.line(head + " {");
        for _ in 0..1 + self.below(3) {
            self.statement(Context { depth: context.depth + 1, ..context });
        }
        self.line("}".to_owned());
    }

    fn statement(&mut self, context: Context) {
        let apart = Context { is_together: false, ..context };
        let (test, number, variable) = (self.test(), self.number(2), self.pick(&VARIABLES));
        let line = match self.below(if context.depth < 4 { 18 } else { 11 }) {
            0 => format!("{variable} = {number};"),
            1 => format!("{variable} += {};", self.pick(&["1", "n", "a"])),
            2 if self.below(2) == 0 => format!(
                "for (int k = 0; k < 3; k++) {{ if {test} {}; tile[k + 1] += tile[k] ^ {number}; }}",
                self.pick(&["break", "continue", "b++"])
            ),
            2 => format!("own[{number} & 3] += {variable}; bump(&taken, {variable});"),
            3 => format!("f = f / 2 + {variable} % 100; p = in + ({number} & 63);"),
            4 => format!("{variable} ^= walk({number}, {} & 7);", self.number(0)),
            5 if context.can_break => format!("if {test} {{ {variable}++; break; }}"),
            6 if context.can_break => format!("if {test} break;"),
            7 if context.can_continue => format!("if {test} continue;"),
            8 if context.can_return => format!("if ({test} && {number} % 3 == 0) return;"),
            9 | 10 if context.is_together => format!(
                "shared[lane] = {number}; atomic_add(&count, {variable}); barrier(CLK_LOCAL_MEM_FENCE);
                a += shared[lane / 2] + count; barrier(CLK_LOCAL_MEM_FENCE);"
            ),
            5..=10 => {
                self.rows += 1;
                format!("out[{} * ITEMS + ID] += {number};", 20 + self.rows % 200)
            }
            11 => return self.block(format!("if {test}"), apart),
            12 => {
                self.block(format!("if {test}"), apart);
                return self.block("else".to_owned(), apart);
            }
            13 => return self.switch(number, apart),
            _ => return self.repeat(number, context),
        };
        self.line(line);
    }

    fn repeat(&mut self, number: String, context: Context) {
        let (i, is_even) = (format!("i{}", context.depth), self.below(2) == 0);
        let head = match (is_even, self.below(2)) {
            (true, _) => format!("for (int {i} = 0; {i} < n; {i}++)"),
            (false, 0) => format!("for (int {i} = lane; {i} < 30; {i} += 11)"),
            (false, _) => format!("for (int {i} = {number} & 3; {i} > 0; {i}--)"),
        };
        let is_together = context.is_together && is_even;
        self.counters.push(i);
        let (can_break, can_continue) = (!is_together, !is_together);
        self.block(head, Context { can_break, can_continue, is_together, ..context });
        self.counters.pop();
    }

    fn switch(&mut self, number: String, context: Context) {
        self.line(format!("switch ({number} & 7) {{"));
        let default = self.below(5);
        for case in 0..4 {
            let label = if case == default { "default".to_owned() } else { format!("case {case}") };
            self.block(format!("{label}:"), Context { can_break: true, ..context });
            let end = self.pick(&["break;", "break;", ""]);
            self.line(end.to_owned());
        }
        self.line("}".to_owned());
    }

    fn kernel(&mut self) {
        if self.has_barriers {
            self.line("count = 0; barrier(CLK_LOCAL_MEM_FENCE);".to_owned());
        }
        for step in 0..7 {
            let is_together = self.has_barriers && step < 5;
            let (can_break, can_continue, can_return) = (false, false, !is_together);
            self.statement(Context { depth: 0, can_break, can_continue, is_together, can_return });
        }
        // A variable that is not needed to the end is treated otherwise.
        for (row, result) in
            VARIABLES.iter().chain(&["f", "*p", "own[0] + own[3]", "tile[3]"]).enumerate()
        {
            if self.below(2) == 0 {
                self.line(format!("out[{row} * ITEMS + ID] = {result};"));
            }
        }
        self.line("}".to_owned());
    }
}

#[test]
fn gangs_follow_items_that_part_ways() {
    let seed: u64 = std::env::var("FERRY_TEST_SEED").map_or(0, |seed| seed.parse().unwrap());
    let table: Vec<u64> = (1..65u64).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20).collect();
    let (mut compared, mut faults) = (0, 0);
    for case in 0..KERNELS {
        let is_checked = case % 4 == 3;
        let mut writer = Writer {
            state: (seed * KERNELS + case + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15),
            text: START.to_owned(),
            counters: Vec::new(),
            rows: 0,
            has_barriers: case % 3 == 2,
            goes_astray: is_checked,
        };
        writer.kernel();
        let local = [[32, 1], [8, 3], [4, 2], [29, 2], [7, 1]][writer.below(5)];
        let mut launch = Launch::new(local, &table);
        launch.extra = writer.below(3) as u32;
        let rig = Rig::new(&writer.text, is_checked);
        // Some are too large, or seem able to part at a barrier.
        let Some(gangs) = rig.for_gangs(local[0]) else { continue };
        let expected = rig.run(&rig.single, &launch).unwrap();
        let found = rig.assert_same(&launch, &expected, rig.run(&gangs, &launch).unwrap());
        compared += 1;
        faults += u64::from(found.fault[0] != 0);
    }
    assert!(compared >= KERNELS * 3 / 4 && faults > 0, "{compared} compared, {faults} with faults");
}

//! Builds a kernel, and runs two of its groups with either code.

use std::sync::Arc;

use ferry_clc::{NoIncludes, Options};
use ferry_codegen::cranelift::{
    self, Argument, DivergentBarrier, Executable, Gangs, Host, Program,
};
use ferry_ir::passes::bounds::{Checkable, RECORD_WORDS};
use ferry_ir::{GridField, ParameterRole};

const PRELUDE: &str = "
#define KERNEL kernel void test(global ulong *out, global const ulong *in, int n)
#define ID (get_global_id(1) * get_global_size(0) + get_global_id(0))
#define ITEMS (get_global_size(0) * get_global_size(1))
// Which NaN an operation gives is left open.
ulong float_bits(float x) { return isnan(x) ? 1 : as_uint(x); }
ulong double_bits(double x) { return isnan(x) ? 1 : as_ulong(x); }
";
const GROUPS: u32 = 2;
const WORDS_PER_ITEM: usize = 256;

pub struct Launch<'a> {
    local: [u32; 2],
    table: &'a [u64],
    /// How many items at the end of each row lie beyond the grid.
    pub extra: u32,
}

impl<'a> Launch<'a> {
    pub fn new(local: [u32; 2], table: &'a [u64]) -> Self {
        Self { local, table, extra: 0 }
    }
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub words: Vec<u64>,
    pub fault: [u32; RECORD_WORDS],
}

pub struct Rig {
    source: String,
    host: Host,
    program: Program,
    pub single: Arc<Executable>,
}

impl Rig {
    pub fn new(source: &str, is_checked: bool) -> Self {
        Self::on(Host::new().unwrap(), source, is_checked)
    }

    pub fn on(host: Host, source: &str, is_checked: bool) -> Self {
        let (source, capabilities) = (format!("{PRELUDE}{source}"), cranelift::capabilities());
        let compiled =
            ferry_clc::compile("test.cl", &source, &Options::default(), &capabilities, &NoIncludes);
        let mut module = compiled.unwrap_or_else(|error| panic!("{source}\n{error}")).module;
        if is_checked {
            let checkable = Checkable::new(&module).unwrap();
            module = checkable.instrument(&[(0, &checkable.needs(0, None))]).0;
        }
        let program = Program::new(&module).unwrap();
        let single = program.translate(&host, &program.kernels()[0]).unwrap().finish().unwrap();
        Self { source, host, program, single: Arc::new(single) }
    }

    pub fn for_gangs(&self, row_items: u32) -> Option<Arc<Executable>> {
        let kernel = &self.program.kernels()[0];
        let translated =
            self.program.translate_for_gangs(&self.host, kernel, row_items, Gangs::WherePossible);
        Some(Arc::new(translated.unwrap()?.finish().unwrap()))
    }

    /// Gives what both codes agree on.
    pub fn compare(&self, launch: &Launch) -> Outcome {
        let gangs = self.for_gangs(launch.local[0]);
        let gangs = gangs.unwrap_or_else(|| panic!("{}\nhas no gangs", self.source));
        let (expected, found) = (self.run(&self.single, launch), self.run(&gangs, launch));
        self.assert_same(launch, &expected.unwrap(), found.unwrap())
    }

    pub fn assert_same(&self, launch: &Launch, expected: &Outcome, found: Outcome) -> Outcome {
        let context = format!("{}\nin groups of {:?}", self.source, launch.local);
        let items = ((GROUPS * launch.local[0] - launch.extra) * launch.local[1]) as usize;
        for (at, (expected, found)) in expected.words.iter().zip(&found.words).enumerate() {
            assert_eq!(found, expected, "{context}: row {}, item {}", at / items, at % items);
        }
        assert_eq!(found.fault, expected.fault, "{context}");
        found
    }

    pub fn run(
        &self,
        code: &Arc<Executable>,
        launch: &Launch,
    ) -> Result<Outcome, DivergentBarrier> {
        let (kernel, [width, height]) = (&self.program.kernels()[0], launch.local);
        let extra = if kernel.masks_extra_items { launch.extra } else { 0 };
        let size = [GROUPS * width - extra, height, 1];
        let words = vec![0; (size[0] * size[1]) as usize * WORDS_PER_ITEM];
        let mut outcome = Outcome { words, fault: [0; RECORD_WORDS] };
        let number = |role| match role {
            ParameterRole::User => 3,
            ParameterRole::Length(0) => size_of_val(&*outcome.words) as u64,
            ParameterRole::Length(_) => size_of_val(launch.table) as u64,
            ParameterRole::Grid(GridField::GlobalSize(d) | GridField::SliceItems(d)) => {
                size[usize::from(d)].into()
            }
            ParameterRole::Grid(GridField::HasExtraItems) => u64::from(extra > 0),
            _ => 0,
        };
        let numbers: Vec<_> =
            kernel.parameters.iter().map(|p| number(p.role).to_le_bytes()).collect();
        let arguments =
            kernel.parameters.iter().enumerate().map(|(index, p)| match (index, p.role) {
                (0, _) => Argument::Pointer(outcome.words.as_mut_ptr().cast()),
                (1, _) => Argument::Pointer(launch.table.as_ptr().cast_mut().cast()),
                (_, ParameterRole::FaultRecords) => {
                    Argument::Pointer(outcome.fault.as_mut_ptr().cast())
                }
                (_, ParameterRole::Length(_)) => Argument::Value(&numbers[index]),
                (_, ParameterRole::Grid(field)) => {
                    let bytes = field.scalar(ferry_ir::Scalar::U64).bytes();
                    Argument::Value(&numbers[index][..bytes as usize])
                }
                _ => Argument::Value(&numbers[index][..4]),
            });
        let started = self.single.launch([width, height, 1], arguments).unwrap();
        let mut scratch = started.scratch(code).unwrap();
        // SAFETY: the code is this kernel's, for this size, and stays inside buffers that outlive it.
        (0..GROUPS).try_for_each(|x| unsafe { started.run_group(&mut scratch, [x, 0, 0]) })?;
        Ok(outcome)
    }
}

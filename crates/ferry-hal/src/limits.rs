//! Refuses at the user's line what a C target's driver would refuse in terms of generated code, or
//! would crash on.

use ferry_codegen::c::Entry;
use ferry_ir::passes::Unsupported;
use ferry_ir::{AddressSpace, Function, Module, Op, Statement, walk};

/// What a driver takes.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub local_bytes: u64,
    /// For one work-item.
    pub private_bytes: u64,
    pub parameter_bytes: u64,
    /// For the program's own constants.
    pub constant_bytes: u64,
    /// Braces inside one another.
    pub nesting: u64,
}

impl Room {
    /// What CUDA allows on the card with the most shared memory. Constants that do not fit its
    /// constant bank go to global memory.
    pub const CUDA: Self = Self {
        local_bytes: 227 << 10,
        private_bytes: 512 << 10,
        parameter_bytes: 4 << 10,
        constant_bytes: u64::MAX,
        nesting: u64::MAX,
    };

    /// With no device to ask. OpenCL states no limit on private memory, so that one is CUDA's.
    /// Its compilers are built on clang, which takes 256 brackets, those of expressions included.
    pub const OPENCL: Self = Self { local_bytes: u64::MAX, nesting: 230, ..Self::CUDA };

    /// Takes a prepared module, and gives the private bytes of one work-item of each kernel.
    pub fn admit(&self, module: &Module, entries: &[Entry]) -> Result<Vec<u64>, Unsupported> {
        let mut private_bytes = vec![0; module.functions.len()];
        let mut constants = Constants { is_used: vec![false; module.constants.len()], bytes: 0 };
        // Each function comes after those that it calls.
        for (id, function) in module.functions.iter() {
            let private = own_private_bytes(module, function) + deepest(function, &private_bytes);
            private_bytes[id.index()] = private;
            constants.add_those_of(module, function);
            require(function, private, self.private_bytes, "bytes of private memory")?;
            require(function, constants.bytes, self.constant_bytes, "bytes of constant memory")?;
            require(function, nesting(&function.body), self.nesting, "levels of nested blocks")?;
        }
        for (kernel, entry) in module.kernels.iter().zip(entries) {
            let function = &module.functions[kernel.function];
            require(function, entry.local_bytes, self.local_bytes, "bytes of local memory")?;
            let what = "bytes of parameters, counting Ferry's own";
            require(function, parameter_bytes(module, function), self.parameter_bytes, what)?;
        }
        Ok(module.kernels.iter().map(|kernel| private_bytes[kernel.function.index()]).collect())
    }
}

fn require(function: &Function, needed: u64, limit: u64, what: &str) -> Result<(), Unsupported> {
    if needed <= limit {
        return Ok(());
    }
    let name = &function.name;
    let message = format!("`{name}` needs {needed} {what}, and this device's limit is {limit}");
    Err(Unsupported { message, location: function.location })
}

fn own_private_bytes(module: &Module, function: &Function) -> u64 {
    let private = function.objects.iter().filter(|(_, o)| o.space == AddressSpace::Private);
    private.map(|(_, o)| module.types.layout(o.ty).size.next_multiple_of(o.align)).sum()
}

/// The most private memory that any one of a function's calls takes.
fn deepest(function: &Function, private_bytes: &[u64]) -> u64 {
    let mut most = 0;
    walk(&function.body, &mut |statement| {
        if let Some((callee, _)) = function.call(statement) {
            most = most.max(private_bytes[callee.index()]);
        }
    });
    most
}

/// The constants that the functions so far use.
struct Constants {
    is_used: Vec<bool>,
    bytes: u64,
}

impl Constants {
    fn add_those_of(&mut self, module: &Module, function: &Function) {
        for (_, def) in function.values.iter() {
            if let Op::ConstantAddress(id) = def.op
                && !std::mem::replace(&mut self.is_used[id.index()], true)
            {
                self.bytes += module.constants[id].bytes.len() as u64;
            }
        }
    }
}

fn nesting(block: &[Statement]) -> u64 {
    let inside = |statement: &Statement| {
        let braces_of_a_case = u64::from(matches!(statement, Statement::Switch { .. }));
        statement.blocks().map(|inner| braces_of_a_case + nesting(inner)).max()
    };
    1 + block.iter().filter_map(inside).max().unwrap_or(0)
}

fn parameter_bytes(module: &Module, kernel: &Function) -> u64 {
    let layouts = kernel.parameters.iter().map(|parameter| module.types.layout(parameter.ty));
    layouts.fold(0, |end, layout| end.next_multiple_of(layout.align) + layout.size)
}

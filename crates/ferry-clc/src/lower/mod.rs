//! Turns the typed tree into IR. Only what a kernel can reach is lowered.

mod aggregate;
mod expression;
mod function;
mod place;
mod size;
mod statement;

use ferry_ir as ir;
use ferry_ir::{AddressSpace, Capabilities, Id, Location, Module};
use rustc_hash::FxHashMap;

use self::function::{FunctionLowering, Role};
use crate::analysis::Analysis;
use crate::builtins::LibraryFunction;
use crate::error::{Failure, Result, fail};
use crate::options::Options;
use crate::preprocess::NoIncludes;
use crate::source::{Sources, Span};
use crate::typed::{Constant, Contents, Function, Unit};
use crate::types::Type;

/// Adds every kernel of `unit` to the module whose types it was checked with.
pub fn lower(
    unit: &Unit,
    sources: &Sources,
    options: &Options,
    capabilities: &Capabilities,
    module: &mut Module,
) -> Result<()> {
    let (library, tables) = (FxHashMap::default(), FxHashMap::default());
    let mut output = Output { module, capabilities, library, tables, operations: 0 };
    let mut lowering = UnitLowering::new(unit, Some(sources), options);
    let functions = || unit.functions.iter().map(|(_, function)| function);
    let kernels = || functions().filter(|function| function.is_kernel && function.body.is_some());
    kernels().try_for_each(|kernel| lowering.kernel(kernel, &mut output))?;
    lowering.finish(&mut output)?;
    size::require_room_inlined(module, kernels())
}

/// What the user's program and the library's functions all go into.
struct Output<'a> {
    module: &'a mut Module,
    capabilities: &'a Capabilities,
    library: FxHashMap<LibraryFunction, Id<ir::Function>>,
    /// So that library functions, each compiled on its own, share a table that they all name.
    tables: FxHashMap<(String, ir::TypeId), Id<ir::Constant>>,
    /// In the functions that are finished.
    operations: usize,
}

impl Output<'_> {
    fn library_function(
        &mut self,
        function: LibraryFunction,
    ) -> std::result::Result<Id<ir::Function>, String> {
        if let Some(&id) = self.library.get(&function) {
            return Ok(id);
        }
        let (name, source) = (function.entry(), function.source(self.capabilities));
        let mut analysis = Analysis::new(self.capabilities);
        let options = Options::default();
        let checked = analysis.run(name, &source, &options, &NoIncludes, self.module);
        let describe = |errors: Vec<_>| Failure::new(&errors, &analysis.sources).to_string();
        let unit = checked.map_err(describe)?;
        let entry = unit.functions.iter().find(|(_, f)| f.name == name && f.body.is_some());
        let (entry, _) = entry.ok_or_else(|| format!("`{name}` is not defined"))?;
        let mut lowering = UnitLowering::new(&unit, None, &options);
        let id = lowering.callee(entry, self.module);
        self.library.insert(function, id);
        lowering.finish(self).map_err(|error| describe(error.into()))?;
        Ok(id)
    }
}

/// Which parts of one translation unit are in the module so far.
struct UnitLowering<'a> {
    unit: &'a Unit,
    /// `None` for the library, whose code has no location.
    sources: Option<&'a Sources>,
    rounds_correctly: bool,
    functions: FxHashMap<Id<Function>, Id<ir::Function>>,
    /// Those of `functions` that are still empty.
    waiting: Vec<Id<Function>>,
    constants: FxHashMap<Id<Constant>, Id<ir::Constant>>,
}

impl<'a> UnitLowering<'a> {
    fn new(unit: &'a Unit, sources: Option<&'a Sources>, options: &Options) -> Self {
        let (functions, constants) = (FxHashMap::default(), FxHashMap::default());
        let rounds_correctly = options.rounds_correctly;
        Self { unit, sources, rounds_correctly, functions, waiting: Vec::new(), constants }
    }

    fn location(&self, span: Span) -> Location {
        let position = self.sources.and_then(|sources| sources.position(span));
        position.map_or_else(Location::default, |at| Location {
            file: at.file,
            line: at.line,
            column: at.column,
        })
    }

    /// A kernel that is also called is lowered once more, as a plain function.
    fn kernel(&mut self, function: &Function, output: &mut Output<'_>) -> Result<()> {
        let lowered = FunctionLowering::run(self, output, function, Role::Kernel)?;
        let parameters = function.parameters.iter().map(|&ty| self.kernel_parameter(ty)).collect();
        output.module.kernels.push(ir::Kernel {
            name: function.name.clone(),
            function: output.module.functions.push(lowered),
            parameters,
            required_local_size: function.required_local_size,
            masks_extra_items: false,
        });
        Ok(())
    }

    fn kernel_parameter(&self, ty: Type) -> ir::KernelParameter {
        let types = &self.unit.types;
        let pointee = types.pointee(ty);
        let type_name = match pointee.map_or(ty, |pointee| pointee.ty) {
            Type::Record(id) if !types.records[id].name.is_empty() => {
                types.records[id].name.clone()
            }
            other => types.name(other),
        };
        let read_only = pointee.is_some_and(|pointee| match pointee.space() {
            AddressSpace::Constant => true,
            AddressSpace::Global => pointee.is_const && !self.unit.may_drop_const,
            AddressSpace::Local | AddressSpace::Private => false,
        });
        ir::KernelParameter { type_name, read_only, role: ir::ParameterRole::User }
    }

    /// The place of a function in the module, which [`finish`](Self::finish) fills.
    fn callee(&mut self, function: Id<Function>, module: &mut Module) -> Id<ir::Function> {
        *self.functions.entry(function).or_insert_with(|| {
            self.waiting.push(function);
            module.functions.push(ir::Function::default())
        })
    }

    fn finish(mut self, output: &mut Output<'_>) -> Result<()> {
        while let Some(id) = self.waiting.pop() {
            let function = &self.unit.functions[id];
            let lowered = FunctionLowering::run(&mut self, output, function, Role::Callee)?;
            output.module.functions[self.functions[&id]] = lowered;
        }
        Ok(())
    }

    fn constant(
        &mut self,
        id: Id<Constant>,
        output: &mut Output<'_>,
        used_at: Span,
    ) -> Result<Id<ir::Constant>> {
        if let Some(&lowered) = self.constants.get(&id) {
            return Ok(lowered);
        }
        let Constant { name, ty: declared, contents } = &self.unit.constants[id];
        let bytes = match contents {
            Contents::Bytes(bytes) => bytes,
            Contents::Unknown => return fail(used_at, format!("`{name}` is never defined")),
            Contents::Pointer(_) => {
                return fail(used_at, format!("the `constant` pointer `{name}` has no address"));
            }
        };
        let module = &mut *output.module;
        let ty = self.unit.types.stored(&mut module.types, declared.ty);
        let align = module.types.layout(ty).align.max(declared.least_align.into());
        let is_same = |&id: &Id<ir::Constant>| {
            module.constants[id].bytes == *bytes && module.constants[id].align == align
        };
        let key = (name.clone(), ty);
        let lowered = output.tables.get(&key).copied().filter(is_same).unwrap_or_else(|| {
            module.constants.push(ir::Constant {
                name: name.clone(),
                ty,
                align,
                bytes: bytes.clone(),
            })
        });
        output.tables.insert(key, lowered);
        self.constants.insert(id, lowered);
        Ok(lowered)
    }
}

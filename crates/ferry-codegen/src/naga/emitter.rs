//! Turns one kernel into one entry point: the state that the other files share, and values.

use std::collections::HashMap;

use ferry_ir::passes::Unsupported;
use ferry_ir::passes::roots::Roots;
use ferry_ir::{Function, Location, Module, Op, Scalar, TypeId, Unroll, Value, Variable};

use super::arguments::Arguments;
use super::code::{Code, Expr, Slot, register};
use super::control::Construct;
use super::pointer::Pointer;
use super::storage::Storages;
use super::term::Term;
use super::{Api, BufferBinding, Program, Specialization, Target, disguise, float, group};

pub(super) type Emitted<T = ()> = Result<T, Unsupported>;

pub(super) struct Output {
    pub module: naga::Module,
    pub buffers: Vec<BufferBinding>,
    pub declared_local_bytes: u64,
    pub unrolling: Vec<Unroll>,
}

/// What a value of the IR has become.
#[derive(Clone)]
pub(super) enum Lowered<'a> {
    /// One for a scalar.
    Lanes(Vec<Term<'a>>),
    Pointer(Pointer<'a>),
}

pub(super) struct Emitter<'a> {
    pub code: &'a Code,
    pub program: &'a Program,
    pub module: &'a Module,
    pub target: &'a Target,
    pub function: &'a Function,
    pub roots: &'a Roots,
    pub specialization: &'a Specialization,
    pub arguments: Arguments<'a>,
    pub storages: Storages,
    pub constructs: Vec<Construct<'a>>,
    /// How many returns precede the present statement.
    pub returns: usize,
    pub built_ins: HashMap<naga::BuiltIn, Expr>,
    /// Whether the shader's work-group is one row, whatever the kernel's shape.
    pub is_flat: bool,
    /// By value: a product that only its one sum computes.
    pub is_fused: Vec<bool>,
    /// By value: one that the driver's compiler must not see through.
    is_hidden: Vec<bool>,
    pub divide_doubles: Option<naga::Handle<naga::Function>>,
    values: Vec<Lowered<'a>>,
    /// By variable, made at first use: a slot for each lane, or for each part of a pointer.
    variables: Vec<Vec<Slot<'a>>>,
    location: Location,
}

pub(super) fn emit(
    program: &Program,
    kernel: usize,
    specialization: &Specialization,
) -> Emitted<Output> {
    let (module, analysis) = (&program.module, &program.analyses[kernel]);
    let kernel = &module.kernels[kernel];
    let function = &module.functions[kernel.function];
    let code = Code::default();
    let mut emitter = Emitter {
        code: &code,
        program,
        module,
        target: &program.target,
        function,
        roots: &analysis.roots,
        specialization,
        arguments: Arguments::declare(&code, &analysis.arguments),
        storages: Storages::default(),
        constructs: Vec::new(),
        returns: 0,
        built_ins: HashMap::new(),
        is_flat: group::uses_sub_groups(function),
        is_fused: float::fused_products(module, function),
        is_hidden: match program.target.api {
            Api::Vulkan => disguise::three_way_parts(function),
            _ => vec![false; function.values.len()],
        },
        divide_doubles: None,
        values: vec![Lowered::Lanes(Vec::new()); function.values.len()],
        variables: vec![Vec::new(); function.variables.len()],
        location: function.location,
    };
    emitter.plan_storage();
    emitter.copy_struct_arguments()?;
    emitter.block(&function.body)?;

    let [x, y, z] = specialization.local_size;
    let workgroup_size = if emitter.is_flat { [x * y * z, 1, 1] } else { [x, y, z] };
    let Storages { buffers, declared_local_bytes, .. } = emitter.storages;
    let (mut module, function, unrolling) = code.finish();
    module.entry_points.push(naga::EntryPoint {
        name: kernel.name.clone(),
        stage: naga::ShaderStage::Compute,
        early_depth_test: None,
        workgroup_size,
        workgroup_size_overrides: None,
        function,
        mesh_info: None,
        task_payload: None,
        incoming_ray_payload: None,
    });
    Ok(Output { module, buffers, declared_local_bytes, unrolling })
}

impl<'a> Emitter<'a> {
    pub(super) fn move_to(&mut self, location: Location) {
        if location.is_known() {
            self.location = location;
        }
    }

    pub(super) fn refuse<T>(&self, message: String) -> Emitted<T> {
        Err(Unsupported { message, location: self.location })
    }

    pub(super) fn type_of(&self, value: Value) -> TypeId {
        self.function.values[value].ty
    }

    /// The type of a scalar, or of a vector's lanes, as the IR has it.
    pub(super) fn scalar_type(&self, value: Value) -> Scalar {
        self.module.types.as_number(self.type_of(value)).expect("a number").0
    }

    pub(super) fn lowered(&self, value: Value) -> &Lowered<'a> {
        &self.values[value.index()]
    }

    pub(super) fn lanes(&self, value: Value) -> &[Term<'a>] {
        match self.lowered(value) {
            Lowered::Lanes(lanes) => lanes,
            Lowered::Pointer(_) => unreachable!("the validator checks operand types"),
        }
    }

    pub(super) fn scalar(&self, value: Value) -> Term<'a> {
        self.lanes(value)[0]
    }

    pub(super) fn pointer(&self, value: Value) -> Pointer<'a> {
        match self.lowered(value) {
            Lowered::Pointer(pointer) => *pointer,
            Lowered::Lanes(_) => unreachable!("the validator checks operand types"),
        }
    }

    pub(super) fn evaluate(&mut self, value: Value) -> Emitted {
        let def = &self.function.values[value];
        self.move_to(def.location);
        self.values[value.index()] = match self.module.types.as_number(def.ty) {
            Some((scalar, 1)) if self.is_hidden[value.index()] => {
                let plain = self.number(value, scalar, 1)?[0];
                Lowered::Lanes(vec![self.hidden(plain)])
            }
            Some((scalar, lanes)) => Lowered::Lanes(self.number(value, scalar, lanes)?),
            None => Lowered::Pointer(self.evaluate_pointer(value)?),
        };
        Ok(())
    }

    fn number(&mut self, value: Value, scalar: Scalar, lanes: u8) -> Emitted<Vec<Term<'a>>> {
        match scalar {
            Scalar::F64 if !self.target.doubles => {
                return self.refuse("this device has no `double`".to_owned());
            }
            Scalar::I64 | Scalar::U64 if !self.target.longs => {
                return self.refuse("this device has no 64-bit integers".to_owned());
            }
            _ => {}
        }
        let function = self.function;
        Ok(vec![match function.values[value].op {
            Op::Parameter(index) => return Ok(self.arguments.number(index, scalar, lanes)),
            Op::Read(variable) => return Ok(self.read(variable)),
            Op::Compose(ref lanes) => return Ok(lanes.iter().map(|&v| self.scalar(v)).collect()),
            Op::Load { pointer, .. } => return self.load(pointer, scalar, lanes),
            Op::SubGroup(op) => return Ok(self.sub_group(op)),
            Op::Binary(..) if self.is_fused[value.index()] => return Ok(Vec::new()),
            Op::Literal(literal) => self.literal(literal),
            Op::Extract(vector, lane) => self.lanes(vector)[usize::from(lane)],
            Op::Unary(op, a) => self.unary(op, self.scalar(a), scalar),
            Op::Binary(op, a, b) if scalar.is_float() => self.float_binary(op, a, b),
            Op::Binary(op, a, b) => self.integer_binary(op, self.scalar(a), self.scalar(b), scalar),
            Op::Compare(op, a, b) => self.compare(op, a, b),
            Op::Select(condition, a, b) => {
                self.scalar(condition).select(self.scalar(a), self.scalar(b))
            }
            Op::Convert(a) => self.convert(self.scalar(a), self.scalar_type(a), scalar),
            Op::Bitcast(a) => self.scalar(a).wrapped(scalar),
            Op::Intrinsic(intrinsic, ref operands) => {
                let operands: Vec<_> = operands.iter().map(|&v| self.scalar(v)).collect();
                self.intrinsic(intrinsic, &operands)?
            }
            Op::PointerToInteger(pointer) => self.address(self.pointer(pointer)),
            Op::Atomic { op, pointer, value } => self.atomic(op, pointer, self.scalar(value))?,
            Op::AtomicLoad { pointer, order } => self.atomic_load(pointer, scalar, order)?,
            Op::Hardware(id, dimension) => self.hardware(id, dimension),
            ref other => unreachable!("{other:?} gives no number once a module is prepared"),
        }])
    }

    fn slots(&mut self, variable: Variable) -> &[Slot<'a>] {
        if self.variables[variable.index()].is_empty() {
            let (code, def) = (self.code, &self.function.variables[variable]);
            self.variables[variable.index()] = match self.module.types.as_number(def.ty) {
                Some((scalar, lanes)) => {
                    (0..lanes).map(|_| code.slot(&def.name, register(scalar))).collect()
                }
                None => {
                    let mut slots = vec![code.slot(&format!("{}_offset", def.name), Scalar::U32)];
                    if self.fixed_tag(self.roots.of_variable(variable)).is_none() {
                        slots.push(code.slot(&format!("{}_root", def.name), Scalar::U32));
                    }
                    slots
                }
            };
        }
        &self.variables[variable.index()]
    }

    pub(super) fn read(&mut self, variable: Variable) -> Vec<Term<'a>> {
        self.slots(variable).iter().map(|slot| slot.get()).collect()
    }

    pub(super) fn write(&mut self, variable: Variable, value: Value) {
        let parts = match self.lowered(value) {
            Lowered::Lanes(lanes) => lanes.clone(),
            Lowered::Pointer(pointer) => pointer.parts(self.roots.of_variable(variable)).to_vec(),
        };
        self.slots(variable).iter().zip(parts).for_each(|(slot, part)| slot.set(part));
    }
}

//! Prints the operations that give a value.

use ferry_ir::{BinaryOp, HardwareId, Literal, Op, Scalar, TypeId, UnaryOp, Value};

use super::body::Body;
use super::text::{append, joined};
use super::{Printer, identifier};

#[derive(Default)]
pub(super) struct Expression {
    pub text: String,
    form: Form,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Form {
    /// It needs no parentheses as an operand.
    #[default]
    Primary,
    /// `&place`
    Address,
    Compound,
}

impl Expression {
    pub fn primary(text: String) -> Self {
        Self { text, form: Form::Primary }
    }

    pub fn compound(text: String) -> Self {
        Self { text, form: Form::Compound }
    }

    pub fn address_of(mut place: String) -> Self {
        place.insert(0, '&');
        Self { text: place, form: Form::Address }
    }

    pub fn call(name: &str, arguments: &str) -> Self {
        Self::primary(joined!(name, "(", arguments, ")"))
    }

    /// Unlike a clone, it has room to grow.
    pub fn copy(&self) -> Self {
        Self { text: joined!(self.text), form: self.form }
    }

    pub fn operand(mut self) -> String {
        if self.form != Form::Primary {
            self.text.insert(0, '(');
            self.text.push(')');
        }
        self.text
    }

    /// Appends its text as an operand.
    fn follow(self, mut text: String) -> String {
        match self.form {
            Form::Primary => append!(text, self.text),
            _ => append!(text, "(", self.text, ")"),
        }
        text
    }

    /// What this pointer points to, in a form that needs no parentheses.
    pub fn pointee(mut self) -> String {
        if self.form != Form::Address {
            return self.operand() + "[0]";
        }
        self.text.remove(0);
        self.text
    }

    pub fn cast(self, to: &str) -> Self {
        Self::compound(self.follow(joined!("(", to, ")")))
    }

    fn infix(self, symbol: &str, right: Self) -> Self {
        let mut text = self.operand();
        append!(text, " ", symbol, " ");
        Self::compound(right.follow(text))
    }
}

impl Body<'_, '_> {
    pub(super) fn expression(&mut self, op: &Op, ty: TypeId) -> Expression {
        let (module, function) = (self.printer.module, self.function);
        let spelled = self.printer.names.of(ty);
        match *op {
            Op::Literal(literal) => self.printer.literal(literal),
            Op::Null => Expression::compound(format!("({spelled})0")),
            Op::Parameter(index) => {
                let parameter = &function.parameters[index as usize];
                let name = identifier(&parameter.name, 'p', index as usize);
                match module.types.is_value(parameter.ty) {
                    true => Expression::primary(name),
                    false => Expression::address_of(name),
                }
            }
            Op::Read(id) => {
                Expression::primary(identifier(&function.variables[id].name, 's', id.index()))
            }
            Op::ObjectAddress(id) => {
                Expression::address_of(identifier(&function.objects[id].name, 'o', id.index()))
            }
            Op::ConstantAddress(id) => {
                let words = identifier(&module.constants[id].name, 'c', id.index());
                Expression::primary(words).cast(&spelled)
            }
            Op::Unary(op, a) => self.unary(op, a),
            Op::Binary(op, a, b) => self.binary(op, a, b),
            Op::Compare(op, a, b) => self.take(a).infix(op.symbol(), self.take(b)),
            Op::Select(condition, a, b) => {
                let first_half = self.take(condition).infix("?", self.take(a)).text;
                let whole = self.take(b).follow(first_half + " : ");
                self.narrowed(Expression::compound(whole), ty)
            }
            Op::Convert(a) => {
                let (from, a) = (self.scalar(a), self.take(a));
                self.printer.convert(a, from, self.scalar_type(ty))
            }
            Op::Bitcast(a) => {
                let (from, a) = (self.scalar(a), self.take(a));
                self.printer.bitcast(a, from, self.scalar_type(ty))
            }
            Op::Intrinsic(intrinsic, ref operands) => {
                let (scalar, operands) = (self.scalar_type(ty), self.take_list(operands));
                self.printer.intrinsic(intrinsic, scalar, &operands)
            }
            Op::Compose(ref lanes) => {
                let lanes = self.take_list(lanes);
                self.printer.vector(ty, &lanes)
            }
            Op::Extract(vector, lane) => {
                let (mut text, lane) = (self.take(vector).operand(), usize::from(lane));
                match self.printer.is_cuda() {
                    true => append!(text, ".s[", lane, "]"),
                    false => append!(text, ".s", "0123456789abcdef"[lane..=lane]),
                }
                Expression::primary(text)
            }
            Op::Offset { pointer, index } => {
                let (pointer, index) = (self.take(pointer).operand(), self.take(index).text);
                Expression::address_of(joined!(pointer, "[", index, "]"))
            }
            Op::Element { pointer, index } => self.element(pointer, index, &spelled),
            Op::Field { pointer, field } => self.field(pointer, field),
            Op::PointerCast(a) => self.take(a).cast(&spelled),
            Op::PointerToInteger(a) | Op::IntegerToPointer(a) => {
                self.take(a).cast("size_t").cast(&spelled)
            }
            Op::Load { pointer, volatile } => self.load(pointer, volatile),
            Op::Atomic { op, pointer, value } => self.atomic(op, pointer, value),
            Op::AtomicLoad { pointer, order } => self.atomic_load(pointer, order),
            Op::Call(callee, ref arguments) => {
                Expression::call(&self.printer.function_name(callee), &self.take_list(arguments))
            }
            Op::Hardware(id, dimension) => self.printer.hardware(id, dimension),
            Op::SubGroup(op) => self.sub_group(op, ty),
            _ => unreachable!("`prepare` removes {op:?}"),
        }
    }

    pub(super) fn scalar(&self, value: Value) -> Scalar {
        self.scalar_type(self.function.values[value].ty)
    }

    fn scalar_type(&self, ty: TypeId) -> Scalar {
        self.printer.module.types.as_scalar(ty).expect("the validator allows only a scalar here")
    }

    fn unary(&mut self, op: UnaryOp, a: Value) -> Expression {
        let scalar = self.scalar(a);
        let sign = match op {
            UnaryOp::Negate => "-",
            UnaryOp::Not if scalar == Scalar::Bool => "!",
            UnaryOp::Not => "~",
        };
        let promoted = Expression::compound(self.take(a).follow(joined!(sign)));
        self.narrowed(promoted, scalar.id())
    }

    fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Expression {
        let scalar = self.scalar(a);
        let (mut a, b) = (self.take(a), self.take(b));
        if scalar.bits() < 32 && matches!(op, BinaryOp::Multiply | BinaryOp::ShiftLeft) {
            // Promoted to `int`, two shorts could overflow it.
            a = a.cast("uint");
        }
        self.narrowed(a.infix(op.symbol(), b), scalar.id())
    }

    /// Undoes C's promotion to `int`.
    fn narrowed(&mut self, promoted: Expression, ty: TypeId) -> Expression {
        match self.printer.module.types.as_scalar(ty) {
            Some(scalar) if scalar.is_integer() && scalar.bits() < 32 => {
                promoted.cast(self.printer.names.scalar(scalar))
            }
            _ => promoted,
        }
    }
}

impl Printer<'_> {
    pub(super) fn literal(&mut self, literal: Literal) -> Expression {
        let scalar = literal.scalar;
        let long = if self.is_cuda() { "ll" } else { "l" };
        let text = match (scalar, literal.as_integer().unwrap_or_default()) {
            (Scalar::Bool, value) => (value != 0).to_string(),
            (Scalar::F32, _) if is_plain(f32::from_bits(literal.bits as u32).classify()) => {
                format!("{:?}f", f32::from_bits(literal.bits as u32))
            }
            (Scalar::F64, _) if is_plain(f64::from_bits(literal.bits).classify()) => {
                format!("{:?}", f64::from_bits(literal.bits))
            }
            (Scalar::F32 | Scalar::F64, _) => {
                let bits = self.literal(Literal::from_bits(scalar.integer(false), literal.bits));
                return self.bitcast(bits, scalar.integer(false), scalar);
            }
            // The least value has no literal, since its magnitude does not fit.
            (Scalar::I32, value) if value == i32::MIN.into() => format!("{} - 1", value + 1),
            (Scalar::I64, value) if value == i64::MIN.into() => format!("{}{long} - 1", value + 1),
            (Scalar::I32 | Scalar::I64, value) => {
                let (sign, magnitude) = (if value < 0 { "-" } else { "" }, value.unsigned_abs());
                joined!(sign, magnitude as u64, if scalar == Scalar::I64 { long } else { "" })
            }
            (Scalar::U32, _) => joined!(literal.bits, "u"),
            (Scalar::U64, _) => joined!(literal.bits, "u", long),
            (_, value) => format!("({}){value}", self.names.scalar(scalar)),
        };
        if text.starts_with(['-', '(']) {
            Expression::compound(text)
        } else {
            Expression::primary(text)
        }
    }

    pub(super) fn vector(&mut self, ty: TypeId, lanes: &str) -> Expression {
        match (self.names.of(ty), self.is_cuda()) {
            (name, true) => Expression::primary(joined!(name, "{{", lanes, "}}")),
            (name, false) => Expression::compound(joined!("(", name, ")(", lanes, ")")),
        }
    }

    fn convert(&mut self, value: Expression, from: Scalar, to: Scalar) -> Expression {
        if to == Scalar::Bool {
            Expression::compound(value.operand() + " != 0")
        } else if from.is_float() && to.is_integer() {
            Expression::call(&self.saturation(from, to), &value.text)
        } else {
            value.cast(self.names.scalar(to))
        }
    }

    fn bitcast(&mut self, value: Expression, from: Scalar, to: Scalar) -> Expression {
        let call = |name: &str| Expression::call(name, &value.text);
        let spelled = self.names.scalar(to);
        match (from, to) {
            _ if !from.is_float() && !to.is_float() => value.cast(spelled),
            _ if !self.is_cuda() => call(&joined!("as_", spelled)),
            (_, Scalar::F32) => call("__uint_as_float"),
            (_, Scalar::F64) => call("__longlong_as_double"),
            (Scalar::F32, _) => call("__float_as_uint").cast(spelled),
            _ => call("__double_as_longlong").cast(spelled),
        }
    }

    pub(super) fn hardware(&self, id: HardwareId, dimension: u8) -> Expression {
        let (cuda, opencl) = match id {
            HardwareId::LocalId => ("threadIdx", "get_local_id"),
            HardwareId::LocalSize => ("blockDim", "get_local_size"),
            HardwareId::GroupId => ("blockIdx", "get_group_id"),
        };
        match self.is_cuda() {
            true => Expression::primary(joined!(cuda, [".x", ".y", ".z"][dimension as usize])),
            false => Expression::compound(format!("(uint){opencl}({dimension})")),
        }
    }
}

/// Whether every compiler reads such a float's decimal form back exactly.
fn is_plain(class: std::num::FpCategory) -> bool {
    matches!(class, std::num::FpCategory::Normal | std::num::FpCategory::Zero)
}

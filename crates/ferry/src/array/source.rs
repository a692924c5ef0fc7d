//! An expression as a kernel's input: the code that loads its elements, and that code's arguments.

use std::fmt::Write;
use std::sync::Arc;

use super::expression::{self, Builder, Expression, Op, Step};
use super::stored::{Stored, VECTOR_BYTES};
use crate::library::{File, Recipe};
use crate::{Arg, ScalarType};

const OPERATIONS: File = File { name: "operations.cl", text: include_str!("operations.cl") };

#[derive(Clone)]
pub struct Source {
    expression: Arc<Expression>,
    /// The element that has the index 0. Those before it have indices that wrap around.
    origin: usize,
}

/// All that the code of a source depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    steps: Arc<[Step]>,
    /// A bit for each array.
    unaligned: u32,
    repeated: u32,
}

impl Source {
    pub(super) fn new(expression: Arc<Expression>) -> Self {
        Self { expression, origin: 0 }
    }

    pub fn of(stored: &Stored) -> Self {
        Self::build(stored.len, |builder| _ = builder.array(stored))
    }

    pub(super) fn build(len: usize, add_steps: impl FnOnce(&mut Builder)) -> Self {
        let mut builder = Builder::default();
        add_steps(&mut builder);
        Self::new(Arc::new(builder.finish(len)))
    }

    pub(super) fn with_origin(&self, origin: usize) -> Self {
        Self { origin, ..self.clone() }
    }

    pub fn len(&self) -> usize {
        self.expression.len
    }

    pub fn ty(&self) -> ScalarType {
        self.expression.ty()
    }

    /// The bytes that loading all of it reads.
    pub fn bytes(&self) -> usize {
        self.expression.arrays.iter().map(|array| array.byte_range().len()).sum()
    }

    /// The size of the largest element that it reads or gives.
    pub fn widest_bytes(&self) -> usize {
        let arrays = self.expression.arrays.iter();
        arrays.map(|array| array.ty.bytes()).fold(self.ty().bytes(), usize::max)
    }

    /// Roughly the operations for one element: 1 for a stored array.
    pub fn weight(&self) -> usize {
        expression::weight(&self.expression.steps)
    }

    pub fn calls_functions(&self) -> bool {
        self.weight() > self.expression.steps.len()
    }

    pub fn key(&self) -> Key {
        let mut key = Key { steps: self.expression.steps.clone(), unaligned: 0, repeated: 0 };
        for (position, array) in self.expression.arrays.iter().enumerate() {
            let is_aligned = (self.start(array) * array.ty.bytes()).is_multiple_of(VECTOR_BYTES);
            key.repeated |= u32::from(is_repeated(array)) << position;
            key.unaligned |= u32::from(!is_aligned && !is_repeated(array)) << position;
        }
        key
    }

    /// The arguments for `NAME_PARAMETERS`.
    pub fn push_arguments<'a>(&'a self, arguments: &mut Vec<Arg<'a>>) {
        for array in &self.expression.arrays {
            arguments.push(Arg::untyped(&array.buffer));
            arguments.push(self.start(array).into());
        }
        arguments.extend(self.expression.scalars.iter().map(|scalar| Arg::from(scalar.value)));
    }

    fn start(&self, array: &Stored) -> usize {
        array.start + if is_repeated(array) { 0 } else { self.origin }
    }

    /// Defines these, each with `name` and an underscore before it. The recipe must have begun with
    /// [`launch::recipe`](super::launch::recipe).
    ///
    /// - `T`, the type of the elements.
    /// - `PARAMETERS` for a kernel or a function, and `ARGUMENTS` to pass them on.
    /// - `LOAD(i)`, an element.
    /// - `LOAD_RUN(N, i)`, a vector of 1, 2, 4, 8 or 16 elements, where `i` is a multiple of `N`.
    /// - `PREFETCH(i)`, a hint that an element will soon be loaded.
    pub fn declare(&self, mut recipe: Recipe, name: &str) -> Recipe {
        let Expression { steps, arrays, scalars, .. } = &*self.expression;
        for (slot, step) in steps.iter().enumerate() {
            if let Op::Text(function, _) = &step.op {
                recipe = function.declare(recipe, &format!("{name}_f{slot}"));
            }
        }
        let mut parameters = Vec::new();
        for (n, array) in arrays.iter().enumerate() {
            parameters
                .push((format!("global const {} *", array.ty.name()), format!("{name}_a{n}")));
            parameters.push(("index_t ".to_owned(), format!("{name}_start{n}")));
        }
        for (n, scalar) in scalars.iter().enumerate() {
            let ty = scalar.value.scalar_type().name();
            parameters.push((format!("{ty} "), format!("{name}_s{n}")));
        }
        let mut code = self.value_function(name);
        for lanes in [1, 2, 4, 8, 16] {
            code += &self.load_function(name, lanes);
        }
        let streamed = arrays.iter().enumerate().filter(|(_, array)| !is_repeated(array));
        let hints =
            streamed.map(|(n, _)| format!("prefetch({name}_a{n} + {name}_start{n} + (i), 1);"));
        let (declared, passed) = (parameters.iter(), parameters.iter());
        recipe
            .define(&format!("{name}_T"), self.ty().name())
            .define(&format!("{name}_PARAMETERS"), list(declared.map(|(ty, n)| format!("{ty}{n}"))))
            .define(&format!("{name}_ARGUMENTS"), list(passed.map(|(_, name)| name.clone())))
            .define(&format!("{name}_LOAD(i)"), format!("{name}_load1({name}_ARGUMENTS, i)"))
            .define(
                &format!("{name}_LOAD_RUN(N, i)"),
                format!("PASTE({name}_load, N)({name}_ARGUMENTS, i)"),
            )
            .define(&format!("{name}_PREFETCH(i)"), format!("{{ {} }}", hints.collect::<String>()))
            .file(OPERATIONS)
            .text("fused.cl", &code)
    }

    /// The position among its arrays of the one that `other` is, if that is a stored array.
    pub fn position_of(&self, other: &Self) -> Option<usize> {
        let is_stored = matches!(*other.expression.steps, [Step { op: Op::Array(_), .. }]);
        let wanted =
            other.expression.arrays.first().filter(|_| is_stored && other.origin == self.origin)?;
        self.expression.arrays.iter().position(|a| a.ty == wanted.ty && a.coincides(wanted))
    }

    /// Has the declared source `name` load through the parameters of `owner`'s array at
    /// [`position`](Self::position_of), so that a kernel loads their common elements once.
    pub fn redirect(recipe: Recipe, name: &str, owner: &str, position: usize) -> Recipe {
        let arguments = format!("{owner}_a{position}, {owner}_start{position}");
        (recipe.text("fused.cl", &format!("#undef {name}_ARGUMENTS\n#undef {name}_PREFETCH")))
            .define(&format!("{name}_ARGUMENTS"), arguments)
            .define(&format!("{name}_PREFETCH(i)"), "{}")
    }

    /// The steps, as a function of one element of each array.
    fn value_function(&self, name: &str) -> String {
        let Expression { steps, arrays, .. } = &*self.expression;
        let elements = arrays.iter().enumerate().map(|(n, a)| format!(", {} x{n}", a.ty.name()));
        let (result, elements) = (self.ty().name(), elements.collect::<String>());
        let mut code =
            format!("{result} {name}_value({name}_PARAMETERS, index_t i{elements}) {{\n");
        let ty = |slot: &u16| steps[usize::from(*slot)].ty;
        for (slot, step) in steps.iter().enumerate() {
            let value = match &step.op {
                Op::Array(n) => format!("x{n}"),
                Op::Scalar(n) => format!("{name}_s{n}"),
                Op::Index => "i".to_owned(),
                Op::Cast(a) => format!("v{a}"),
                Op::Unary(op, a) => op.code(ty(a), &format!("v{a}")),
                Op::Binary(op, a, b) => op.code([ty(a), ty(b)], &format!("v{a}"), &format!("v{b}")),
                Op::Text(_, operands) => {
                    format!("{name}_f{slot}({})", list(operands.iter().map(|a| format!("v{a}"))))
                }
                Op::Select(condition, a, b) => format!("v{condition} != 0 ? v{a} : v{b}"),
            };
            _ = writeln!(code, "    {0} v{slot} = ({0})({value});", step.ty.name());
        }
        code + &format!("    return v{};\n}}\n", steps.len() - 1)
    }

    fn load_function(&self, name: &str, lanes: usize) -> String {
        let (Key { unaligned, .. }, arrays) = (self.key(), &self.expression.arrays);
        let result = vector(self.ty(), lanes);
        let mut code = format!("{result} {name}_load{lanes}({name}_PARAMETERS, index_t i) {{\n");
        for (n, array) in arrays.iter().enumerate() {
            let is_aligned = unaligned >> n & 1 == 0;
            let width = if is_aligned { lanes.min(VECTOR_BYTES / array.ty.bytes()) } else { 1 };
            let (whole, piece) = (vector(array.ty, lanes), vector(array.ty, width));
            let first = format!("(global const {piece} *)({name}_a{n} + ({name}_start{n} + i))");
            let pieces = match is_repeated(array) {
                true => format!("{name}_a{n}[{name}_start{n}]"),
                false => list((0..lanes / width).map(|piece| format!("({first})[{piece}]"))),
            };
            _ = writeln!(code, "    {whole} x{n} = ({whole})({pieces});");
        }
        let values = (0..lanes).map(|lane| {
            let part = if lanes == 1 { String::new() } else { format!(".s{lane:x}") };
            let elements: String = (0..arrays.len()).map(|n| format!(", x{n}{part}")).collect();
            format!("{name}_value({name}_ARGUMENTS, i + {lane}{elements})")
        });
        code + &format!("    return ({result})({});\n}}\n", list(values))
    }
}

/// An array of one element stands for as many as are wanted.
fn is_repeated(array: &Stored) -> bool {
    array.len == 1
}

fn vector(ty: ScalarType, lanes: usize) -> String {
    if lanes == 1 { ty.name().to_owned() } else { format!("{}{lanes}", ty.name()) }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

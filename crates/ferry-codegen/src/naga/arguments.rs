//! The block of words in which a launch passes numbers and structs.

use std::num::NonZeroU32;
use std::ops::Range;

use ferry_ir::passes::Unsupported;
use ferry_ir::{Function, Scalar, Types};

use super::Target;
use super::code::{Code, Expr};
use super::memory::from_words;
use super::storage::{Shape, Storage, WIDEST_UNIT};
use super::term::Term;

/// The elements of a block in a uniform buffer: the one kind of array that every language packs.
const ROW: Shape = Shape { cell: Scalar::U32, lanes: WIDEST_UNIT / 4, is_atomic: false };
const MAX_BYTES: u64 = 32 << 10;

/// Word 0 is always zero, which no shader compiler can know.
#[derive(Clone, Debug)]
pub struct ArgumentBlock {
    /// Passed as immediates, and otherwise in a uniform buffer.
    pub is_immediate: bool,
    /// By parameter; empty for a pointer.
    words: Vec<Range<u32>>,
    /// By word. Each immediate one is a member of its own, since languages lay out anything larger
    /// differently.
    members: Vec<(String, Scalar)>,
}

impl ArgumentBlock {
    pub(super) fn new(
        types: &Types,
        function: &Function,
        target: &Target,
    ) -> Result<Self, Unsupported> {
        let packed = Self::lay_out(types, function, target, true)?;
        if packed.bytes() <= target.immediate_bytes as usize {
            return Ok(packed);
        }
        Self::lay_out(types, function, target, false)
    }

    fn lay_out(
        types: &Types,
        function: &Function,
        target: &Target,
        is_immediate: bool,
    ) -> Result<Self, Unsupported> {
        let limit = target.uniform_bytes.min(MAX_BYTES);
        let mut members = vec![("zero".to_owned(), Scalar::U32)];
        let mut words = Vec::new();
        for parameter in &function.parameters {
            // Such a struct is read where it lies, by accesses that count on their alignment.
            if !is_immediate && !types.is_value(parameter.ty) {
                members.resize(
                    members.len().next_multiple_of(ROW.lanes as usize),
                    (String::new(), Scalar::U32),
                );
            }
            let start = members.len() as u32;
            let count = types.layout(parameter.ty).size.div_ceil(4);
            if count + u64::from(start) > limit / 4 {
                let (name, api) = (&function.name, target.api.name());
                let message = format!(
                    "the arguments of `{name}` take more than {limit} bytes, the limit on {api}; \
                     pass a buffer instead"
                );
                return Err(Unsupported { message, location: function.location });
            }
            match types.as_scalar(parameter.ty) {
                _ if types.as_pointer(parameter.ty).is_some() => {}
                Some(scalar) if scalar.bytes() == 4 => {
                    members.push((parameter.name.clone(), scalar))
                }
                _ => members.extend(
                    (0..count).map(|i| (format!("{}_word{i}", parameter.name), Scalar::U32)),
                ),
            }
            words.push(start..members.len() as u32);
        }
        Ok(Self { is_immediate, words, members })
    }

    fn rows(&self) -> NonZeroU32 {
        NonZeroU32::new((self.members.len() as u32).div_ceil(ROW.lanes)).expect("it has word 0")
    }

    pub fn bytes(&self) -> usize {
        self.members.len() * 4
    }

    /// Where a parameter's bytes start.
    pub fn offset(&self, parameter: usize) -> usize {
        self.words[parameter].start as usize * 4
    }
}

/// The block as a shader sees it.
pub(super) struct Arguments<'a> {
    code: &'a Code,
    block: &'a ArgumentBlock,
    pointer: Expr,
}

impl<'a> Arguments<'a> {
    pub fn declare(code: &'a Code, block: &'a ArgumentBlock) -> Self {
        let (ty, space, binding) = if block.is_immediate {
            let members = block.members.iter().zip(0..).map(|((name, scalar), word)| {
                let (name, ty) = (Some(name.clone()), code.number_type(*scalar, 1));
                naga::StructMember { name, ty, binding: None, offset: word * 4 }
            });
            let (members, span) = (members.collect(), block.bytes() as u32);
            let inner = naga::TypeInner::Struct { members, span };
            let ty = naga::Type { name: Some("Arguments".to_owned()), inner };
            let ty = code.module().types.insert(ty, naga::Span::UNDEFINED);
            (ty, naga::AddressSpace::Immediate, None)
        } else {
            let ty = ROW.array_type(code, naga::ArraySize::Constant(block.rows()));
            (ty, naga::AddressSpace::Uniform, Some(naga::ResourceBinding { group: 1, binding: 0 }))
        };
        let pointer = code.global(naga::GlobalVariable {
            name: Some("arguments".to_owned()),
            space,
            binding,
            ty,
            init: None,
            memory_decorations: naga::MemoryDecorations::empty(),
        });
        Self { code, block, pointer }
    }

    fn word(&self, index: u32) -> Term<'a> {
        let (code, scalar) = (self.code, self.block.members[index as usize].1);
        if self.block.is_immediate {
            return code.load(code.member(self.pointer, index), scalar);
        }
        let row = code.member(self.pointer, index / ROW.lanes);
        code.load(code.member(row, index % ROW.lanes), ROW.cell).bitcast(scalar)
    }

    /// The block as an array, if it is one, and where a struct parameter's bytes start in it.
    pub fn storage_of(&self, parameter: u32) -> Option<(Storage, u64)> {
        let storage =
            Storage { array: self.pointer, length: Some(self.block.rows().get()), shape: ROW };
        (!self.block.is_immediate).then(|| (storage, self.block.offset(parameter as usize) as u64))
    }

    pub fn hidden_zero(&self) -> Term<'a> {
        self.word(0)
    }

    pub fn words(&self, parameter: u32) -> Vec<Term<'a>> {
        self.block.words[parameter as usize].clone().map(|index| self.word(index)).collect()
    }

    pub fn number(&self, parameter: u32, scalar: Scalar, lanes: u8) -> Vec<Term<'a>> {
        from_words(&self.words(parameter), scalar, lanes.into())
    }
}

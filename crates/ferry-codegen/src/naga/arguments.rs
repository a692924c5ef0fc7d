//! The block of words in which a launch passes numbers and structs.

use std::ops::Range;

use ferry_ir::passes::Unsupported;
use ferry_ir::{Function, Scalar, Types};

use super::Target;
use super::code::{Code, Expr};
use super::memory::from_words;
use super::term::Term;

/// Word 0 is always zero, which no shader compiler can know.
#[derive(Clone, Debug)]
pub struct ArgumentBlock {
    /// Passed as immediates, and otherwise in a uniform buffer.
    pub is_immediate: bool,
    /// By parameter; empty for a pointer.
    words: Vec<Range<u32>>,
    /// By word. Each is a member of its own, since languages lay out anything larger differently.
    members: Vec<(String, Scalar)>,
}

impl ArgumentBlock {
    pub(super) fn new(
        types: &Types,
        function: &Function,
        target: &Target,
    ) -> Result<Self, Unsupported> {
        // SPIR-V allows a struct 16,383 members.
        let limit = target.uniform_bytes.min(32 << 10);
        let mut members = vec![("zero".to_owned(), Scalar::U32)];
        let mut words = Vec::new();
        for parameter in &function.parameters {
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
        let is_immediate = members.len() as u32 * 4 <= target.immediate_bytes;
        Ok(Self { is_immediate, words, members })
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
        let members = block.members.iter().zip(0..).map(|((name, scalar), word)| {
            let (name, ty) = (Some(name.clone()), code.number_type(*scalar, 1));
            naga::StructMember { name, ty, binding: None, offset: word * 4 }
        });
        let (members, span) = (members.collect(), block.bytes() as u32);
        let inner = naga::TypeInner::Struct { members, span };
        let ty = naga::Type { name: Some("Arguments".to_owned()), inner };
        let ty = code.module().types.insert(ty, naga::Span::UNDEFINED);
        let (space, binding) = if block.is_immediate {
            (naga::AddressSpace::Immediate, None)
        } else {
            (naga::AddressSpace::Uniform, Some(naga::ResourceBinding { group: 1, binding: 0 }))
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
        self.code.load(self.code.member(self.pointer, index), self.block.members[index as usize].1)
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

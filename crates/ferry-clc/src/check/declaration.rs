//! Declarations of variables, constants and typedefs.

use ferry_ir::{AddressSpace, Id};

use super::{Checker, Meaning};
use crate::error::{Error, Result, fail};
use crate::limits::MAX_CONSTANT_BYTES;
use crate::source::Span;
use crate::syntax::ast::{self, BaseType, Declaration, Derivation, Name, Storage};
use crate::typed::{Block, Constant, Contents, Initializer, Local, Statement};
use crate::types::{Qualified, Type};

impl Checker<'_> {
    pub(super) fn declaration(&mut self, declaration: &Declaration, out: &mut Block) -> Result<()> {
        let (specifiers, declarators) = match declaration {
            Declaration::Names { specifiers, declarators } => (specifiers, declarators),
            Declaration::StaticAssert { condition, message } => {
                if self.integer_constant(condition, "a static assertion")? != 0 {
                    return Ok(());
                }
                let message = String::from_utf8_lossy(message);
                return fail(condition.span, format!("static assertion failed: {message:?}"));
            }
        };
        let is_typedef = specifiers.storage == Some(Storage::Typedef);
        let alias = declarators.first().filter(|_| is_typedef).and_then(|(first, _)| first.name);
        let base = self.base(specifiers, alias)?;
        for (declarator, initializer) in declarators {
            let Some(name) = declarator.name else { continue };
            let is_function =
                matches!(declarator.derivations.last(), Some(Derivation::Function { .. }));
            if let Some(initializer) = initializer.as_ref().filter(|_| is_typedef || is_function) {
                return fail(initializer.span(), "only a variable can have an initialiser");
            }
            if is_function && !is_typedef {
                self.prototype(specifiers, base, declarator)?;
                continue;
            }
            if specifiers.is_kernel {
                return fail(name.span, "only a function can be a `kernel`");
            }
            let mut ty = self.declared(base, declarator, &declarator.derivations)?.ty;
            // In `typeof(buffer[i]) copy`, the copy is not meant to be in the buffer's space.
            if matches!(specifiers.base, BaseType::OfExpr(_))
                && specifiers.qualifiers.space.is_none()
                && declarator.derivations.is_empty()
                && !matches!(ty.ty, Type::Array(..))
            {
                ty.space = None;
            }
            let outlives_calls = self.names.depth() == 0 || specifiers.storage.is_some();
            if is_typedef {
                self.declare(name, Meaning::Type(ty))?;
            } else if outlives_calls || ty.space() == AddressSpace::Constant {
                let is_extern = specifiers.storage == Some(Storage::Extern);
                self.constant_variable(name, ty, initializer.as_ref(), is_extern)?;
            } else {
                self.variable(name, ty, initializer.as_ref(), out)?;
            }
        }
        Ok(())
    }

    pub(super) fn new_local(&mut self, name: &str, ty: Qualified, span: Span) -> Id<Local> {
        let is_mutable = self.current.jumps.may_skip_declaration(self.names.depth());
        let local = Local { name: name.to_owned(), ty, span, is_addressed: false, is_mutable };
        self.current.body.locals.push(local)
    }

    fn variable(
        &mut self,
        name: Name,
        ty: Qualified,
        initializer: Option<&ast::Initializer>,
        out: &mut Block,
    ) -> Result<()> {
        let text = self.text(name.symbol);
        let is_in_kernel = self.current.id.is_some_and(|id| self.unit.functions[id].is_kernel);
        match (ty.space(), initializer) {
            (AddressSpace::Global, _) => {
                return Err(Error::new(
                    name.span,
                    format!("the variable `{text}` cannot be `global`"),
                )
                .note("global memory comes from a kernel's parameter, such as `global int*`"));
            }
            (AddressSpace::Local, _) if !is_in_kernel => {
                let message = format!("the `local` variable `{text}` must be declared in a kernel");
                return Err(Error::new(name.span, message)
                    .note("declare it there, and pass this function a `local` pointer to it"));
            }
            (AddressSpace::Local, Some(initializer)) => {
                let message = format!("the `local` variable `{text}` cannot have an initialiser");
                return Err(Error::new(initializer.span(), message)
                    .note("a whole work-group shares it: assign to it, then call `barrier`"));
            }
            _ => {}
        }
        let id = self.new_local(text, ty, name.span);
        self.declare(name, Meaning::Local(id))?;
        let Some(initializer) = initializer else {
            return self.require_storable(ty.ty, name.span);
        };
        self.current.initializing.push(id);
        let (initializer, whole) = self.initializer_of_object(ty.ty, initializer, name.span)?;
        self.current.initializing.pop();
        self.current.body.locals[id].ty.ty = whole;
        if let Initializer::Value(value) = &initializer
            && ty.is_const
            && !ty.is_volatile
            && let Some(lanes) = self.evaluate(value)
        {
            self.current.known_values.insert(id, lanes);
        }
        out.push(Statement::Initialize(id, initializer));
        Ok(())
    }

    /// A variable at program scope, or a `constant` or `static` one in a function.
    fn constant_variable(
        &mut self,
        name: Name,
        ty: Qualified,
        initializer: Option<&ast::Initializer>,
        is_extern: bool,
    ) -> Result<()> {
        let text = self.text(name.symbol);
        // A plain `const` one cannot change either, and vendors' compilers take it.
        if ty.space != Some(AddressSpace::Constant) && !(ty.space.is_none() && ty.is_const) {
            let message = format!("`{text}` outlives a function call, so it must be `constant`");
            return Err(Error::new(name.span, message).note(if ty.ty.is_pointer() {
                "for a pointer that is written after the star, as in `constant char* constant p`"
            } else {
                "data that changes belongs in a buffer that the kernel takes as a parameter"
            }));
        }
        let ty = Qualified { space: Some(AddressSpace::Constant), ..ty };
        let id = match self.earlier_constant(name, ty, is_extern && initializer.is_none()) {
            Some(id) => id,
            None => {
                let constant = Constant { name: text.to_owned(), ty, contents: Contents::Unknown };
                let id = self.unit.constants.push(constant);
                self.declare(name, Meaning::Constant(id))?;
                id
            }
        };
        let Some(initializer) = initializer else {
            let message = format!("the `constant` variable `{text}` needs an initialiser");
            return if is_extern { Ok(()) } else { fail(name.span, message) };
        };
        let (initializer, whole) = self.initializer_of_object(ty.ty, initializer, name.span)?;
        let size = self.layout(whole).size;
        self.reserve_constant_bytes(size, name.span)?;
        let contents = self.constant_contents(whole, &initializer, name.span)?;
        let constant = &mut self.unit.constants[id];
        (constant.ty.ty, constant.contents) = (whole, contents);
        Ok(())
    }

    /// The constant that this declaration repeats or completes.
    fn earlier_constant(&self, name: Name, ty: Qualified, repeats: bool) -> Option<Id<Constant>> {
        let earlier = if repeats {
            self.names.get(name.symbol)
        } else {
            self.names.get_innermost(name.symbol)
        };
        let &(Meaning::Constant(id), _) = earlier? else { return None };
        let constant = &self.unit.constants[id];
        let agrees = match (constant.ty.ty, ty.ty) {
            (Type::Array(a, None), Type::Array(b, _))
            | (Type::Array(a, _), Type::Array(b, None)) => a == b,
            (a, b) => a == b,
        };
        (agrees && (repeats || matches!(constant.contents, Contents::Unknown))).then_some(id)
    }

    pub(super) fn reserve_constant_bytes(&mut self, size: u64, span: Span) -> Result<()> {
        self.constant_bytes += size;
        if self.constant_bytes > MAX_CONSTANT_BYTES {
            let limit = MAX_CONSTANT_BYTES >> 20;
            return fail(span, format!("this takes constant memory past the limit of {limit} MiB"));
        }
        Ok(())
    }
}

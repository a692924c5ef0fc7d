//! The step from a program to the harness that calls one of its functions.

use ferry_ir::Id;

use super::{Checker, Meaning};
use crate::error::{Error, Result, fail};
use crate::source::{Span, Symbol};
use crate::syntax::ast::Item;
use crate::typed::{Function, Unit};

/// See [`Harness`](crate::Harness).
pub struct ParsedHarness {
    pub items: Vec<Item>,
    pub function: Symbol,
    pub alias: Symbol,
    pub type_names: Vec<Symbol>,
}

/// The function of this name that has a body, if there is one. Several are an error.
pub fn sole_definition(unit: &Unit, name: &str) -> Result<Option<Id<Function>>> {
    let mut defined = unit.functions.iter().filter(|(_, f)| f.name == name && f.body.is_some());
    match (defined.next(), defined.next()) {
        (Some((_, first)), Some((_, second))) => {
            Err(Error::new(second.span, format!("`{name}` cannot be overloaded"))
                .note_at(first.span, "first defined here"))
        }
        (first, _) => Ok(first.map(|(id, _)| id)),
    }
}

impl Checker<'_> {
    /// Forgets the program's names and kernels, and declares what the harness knows of it.
    pub(super) fn enter_harness(&mut self, harness: &ParsedHarness) -> Result<()> {
        let name = self.text(harness.function);
        let Some(id) = sole_definition(&self.unit, name)? else {
            return fail(Span::NONE, format!("there is no function `{name}`"));
        };
        self.unit.functions.iter_mut().for_each(|(_, function)| function.is_kernel = false);
        (self.names, self.tags) = Default::default();
        self.overloads = [(harness.alias, vec![id])].into_iter().collect();
        self.names.declare(harness.alias, (Meaning::Function, Span::NONE));
        for (&name, &ty) in harness.type_names.iter().zip(&self.unit.functions[id].parameters) {
            self.names.declare(name, (Meaning::Type(ty.into()), Span::NONE));
        }
        Ok(())
    }
}

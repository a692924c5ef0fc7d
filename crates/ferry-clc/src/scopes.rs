//! Nested scopes with constant-time lookup.

use std::collections::HashMap;

use crate::source::Symbol;

pub struct Scopes<T> {
    /// Each name's meanings, innermost last, with the depth of their scopes.
    meanings: HashMap<Symbol, Vec<(usize, T)>>,
    /// The names declared in each open scope but the outermost.
    declared: Vec<Vec<Symbol>>,
}

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Self { meanings: HashMap::new(), declared: Vec::new() }
    }
}

impl<T> Scopes<T> {
    pub fn enter(&mut self) {
        self.declared.push(Vec::new());
    }

    pub fn leave(&mut self) {
        for name in self.declared.pop().unwrap_or_default() {
            self.meanings.entry(name).or_default().pop();
        }
    }

    /// 0 at program scope.
    pub fn depth(&self) -> usize {
        self.declared.len()
    }

    pub fn declare(&mut self, name: Symbol, meaning: T) {
        let depth = self.depth();
        self.meanings.entry(name).or_default().push((depth, meaning));
        if let Some(names) = self.declared.last_mut() {
            names.push(name);
        }
    }

    pub fn get(&self, name: Symbol) -> Option<&T> {
        self.meanings.get(&name)?.last().map(|(_, meaning)| meaning)
    }

    pub fn get_innermost(&self, name: Symbol) -> Option<&T> {
        let (depth, meaning) = self.meanings.get(&name)?.last()?;
        (*depth == self.depth()).then_some(meaning)
    }

    /// Every visible name, in no order.
    pub fn names(&self) -> impl Iterator<Item = Symbol> {
        self.meanings.iter().filter(|(_, meanings)| !meanings.is_empty()).map(|(name, _)| *name)
    }
}

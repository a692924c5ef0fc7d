//! Nested scopes with constant-time lookup.

use crate::source::Symbol;

pub struct Scopes<T> {
    /// For each symbol, its innermost entry.
    innermost: Vec<Option<usize>>,
    entries: Vec<Entry<T>>,
    /// How many entries there were when each open scope began, the outermost aside.
    starts: Vec<usize>,
}

struct Entry<T> {
    name: Symbol,
    meaning: T,
    /// The entry of the same name that this one hides.
    hidden: Option<usize>,
}

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Self { innermost: Vec::new(), entries: Vec::new(), starts: Vec::new() }
    }
}

impl<T> Scopes<T> {
    pub fn enter(&mut self) {
        self.starts.push(self.entries.len());
    }

    pub fn leave(&mut self) {
        let start = self.starts.pop().unwrap_or(self.entries.len());
        for entry in self.entries.drain(start..).rev() {
            self.innermost[entry.name.index()] = entry.hidden;
        }
    }

    /// 0 at program scope.
    pub fn depth(&self) -> usize {
        self.starts.len()
    }

    pub fn declare(&mut self, name: Symbol, meaning: T) {
        if self.innermost.len() <= name.index() {
            self.innermost.resize(name.index() + 1, None);
        }
        let hidden = self.innermost[name.index()].replace(self.entries.len());
        self.entries.push(Entry { name, meaning, hidden });
    }

    pub fn get(&self, name: Symbol) -> Option<&T> {
        self.get_since(name, 0)
    }

    /// The meaning that the innermost scope itself gives a name.
    pub fn get_innermost(&self, name: Symbol) -> Option<&T> {
        self.get_since(name, self.starts.last().copied().unwrap_or(0))
    }

    fn get_since(&self, name: Symbol, start: usize) -> Option<&T> {
        let index = (*self.innermost.get(name.index())?).filter(|&index| index >= start)?;
        Some(&self.entries[index].meaning)
    }

    /// Every visible name, some more than once.
    pub fn names(&self) -> impl Iterator<Item = Symbol> {
        self.entries.iter().map(|entry| entry.name)
    }
}

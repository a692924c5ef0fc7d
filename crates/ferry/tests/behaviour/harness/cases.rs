//! Launches and their expected results, written in comments above each kernel:
//!
//! ```text
//! //> run 8,2 local 4,1 offset 0,5    a launch, of one item if no size is given
//! //> scale = 2.5                     a value, or a number of elements of local memory
//! //> x = 1 2 3                       a buffer
//! //> y = 1 2 3 -> 2 4 6              a buffer before and after
//! //> out -> 7 8 9                    a buffer that starts as rubbish
//! //>     10 11                       an indented line goes on from the last
//! //> z = @x                          the same buffer again; `null` is none
//! ```
//!
//! The `numbers` module says how to write numbers.

use std::collections::HashMap;
use std::error::Error;

use ferry::{Arg, Buffer, Grid, Parameter, ParameterKind, Program};

use super::KernelFile;
use super::numbers::Numbers;

type Outcome<T> = Result<T, Box<dyn Error>>;

pub struct Case {
    pub kernel: &'static str,
    pub line: usize,
    grid: &'static str,
    /// Each parameter's name, and the words that follow it.
    bindings: Vec<(&'static str, Vec<&'static str>)>,
}

pub fn parse(file: &KernelFile) -> Vec<Case> {
    let (mut cases, mut open) = (Vec::new(), Vec::<Case>::new());
    for (text, line) in file.text.lines().zip(1..) {
        let Some(directive) = text.strip_prefix("//> ") else {
            let name = text.split_once("void ").and_then(|(_, rest)| rest.split_once('('));
            if let Some((kernel, _)) = name {
                cases.extend(open.drain(..).map(|case| Case { kernel, ..case }));
            }
            continue;
        };
        let (first, rest) = directive.split_once(' ').unwrap_or((directive, ""));
        if first == "run" {
            open.push(Case { kernel: "", line, grid: rest, bindings: Vec::new() });
            continue;
        }
        let case = open.last_mut().unwrap_or_else(|| panic!("{}:{line}: no `run`", file.name));
        match case.bindings.last_mut() {
            Some((_, words)) if first.is_empty() => words.extend(rest.split_whitespace()),
            _ => case.bindings.push((first, rest.split_whitespace().collect())),
        }
    }
    assert!(open.is_empty(), "{}: the last case has no kernel", file.name);
    cases
}

enum Given<'a> {
    Value(Vec<u8>),
    Local(usize),
    Buffer(&'a str),
    Null,
}

impl Case {
    pub fn run(&self, program: &Program) -> Outcome<()> {
        let kernel = program.kernel(self.kernel)?;
        if self.bindings.len() != kernel.parameters().len() {
            return Err("the case must bind each parameter once".into());
        }
        let (mut given, mut buffers, mut expectations) = (Vec::new(), HashMap::new(), Vec::new());
        for parameter in kernel.parameters() {
            let (name, ty) = (parameter.name(), parameter.data_type());
            let (before, after) = self.words(parameter)?;
            given.push(match (parameter.kind(), before) {
                (ParameterKind::Value, _) => Given::Value(Numbers::parse(before, ty)?.bytes()),
                (ParameterKind::Local, [count]) => Given::Local(count.parse()?),
                (_, ["null"]) => Given::Null,
                (_, [other]) if other.starts_with('@') => Given::Buffer(&other[1..]),
                _ => {
                    let (before, after) = (Numbers::parse(before, ty)?, Numbers::parse(after, ty)?);
                    let bytes = if before.is_empty() { after.rubbish() } else { before.bytes() };
                    buffers.insert(name, Buffer::from_slice(kernel.device(), &bytes)?);
                    expectations.extend((!after.is_empty()).then_some((name, after)));
                    Given::Buffer(name)
                }
            });
        }
        if expectations.is_empty() {
            return Err("the case expects nothing".into());
        }
        let arguments = given.iter().map(|given| match given {
            Given::Value(bytes) => Arg::bytes(bytes),
            Given::Local(count) => Arg::local(*count),
            Given::Buffer(name) => Arg::untyped(&buffers[name]),
            Given::Null => Arg::null(),
        });
        kernel.launch(self.grid()?, &arguments.collect::<Vec<_>>())?.wait()?;
        let mut differences = Vec::new();
        for (name, expected) in expectations {
            differences.extend(expected.differences(name, &buffers[name].to_vec()?));
        }
        if differences.is_empty() { Ok(()) } else { Err(differences.join("; ").into()) }
    }

    /// Those before the arrow, and those after it.
    fn words(&self, parameter: &Parameter) -> Outcome<(&[&str], &[&str])> {
        let binding = self.bindings.iter().find(|(name, _)| *name == parameter.name());
        let (_, words) = binding.ok_or_else(|| format!("nothing is given for `{parameter}`"))?;
        let mut halves =
            words.strip_prefix(&["="]).unwrap_or(words).splitn(2, |word| *word == "->");
        Ok((halves.next().unwrap_or_default(), halves.next().unwrap_or_default()))
    }

    fn grid(&self) -> Outcome<Grid> {
        let extent = |text: &str| text.split(',').map(str::parse).collect::<Result<Vec<u64>, _>>();
        let words: Vec<_> = self.grid.split_whitespace().collect();
        let Some((global, options)) = words.split_first() else { return Ok(Grid::new(1)) };
        options.chunks(2).try_fold(Grid::new(&extent(global)?[..]), |grid, option| match option {
            ["local", size] => Ok(grid.local(&extent(size)?[..])),
            ["offset", first] => Ok(grid.offset(&extent(first)?[..])),
            _ => Err(format!("{option:?} is no part of a grid").into()),
        })
    }
}

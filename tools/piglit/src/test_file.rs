//! piglit's format for program tests, which its `tests/cl/doc_program.cl` describes.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use ferry::{Grid, Source};

use crate::numbers::{Numbers, Tolerance, parse_type};
use crate::{Result, lists};

/// A program with the cases that run it. With no cases, the test is whether it builds.
pub struct TestFile {
    pub name: String,
    pub source: Source,
    pub build_options: String,
    pub must_not_build: bool,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub name: String,
    pub kernel: String,
    pub grid: Grid,
    pub arguments: BTreeMap<usize, Argument>,
    /// Whether an expected value comes from the list of corrections.
    pub is_corrected: bool,
}

#[derive(Default)]
pub struct Argument {
    pub input: Option<Input>,
    pub expected: Option<(Numbers, Tolerance)>,
}

pub enum Input {
    Value(Numbers),
    Buffer(Numbers),
    /// A null pointer, or for a `local` parameter this much local memory.
    Null {
        bytes: usize,
    },
}

/// The `key: value` lines under one heading.
#[derive(Default)]
struct Section(Vec<(String, String)>);

impl Section {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().rev().find(|entry| entry.0 == key).map(|entry| entry.1.as_str())
    }
}

impl TestFile {
    /// Reads a `.cl` or `.program_test` file, and gives `None` if it is out of scope.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let text = fs::read_to_string(path)?;
        let comment = text.split_once("/*!").and_then(|(_, rest)| rest.split_once("!*/"));
        let (config, tests) = sections(comment.map_or(&text, |(inside, _)| inside))?;
        let source_path = config
            .get("program_source_file")
            .map_or_else(|| path.to_owned(), |name| path.with_file_name(name));
        let source = fs::read_to_string(&source_path)?;
        if !is_in_scope(&config, &source)? {
            return Ok(None);
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut cases = tests.iter().map(|test| case(&config, test)).collect::<Result<Vec<_>>>()?;
        correct(&name, &mut cases)?;
        Ok(Some(Self {
            name,
            source: Source::new(source_path.display().to_string(), source),
            build_options: config.get("build_options").unwrap_or_default().to_owned(),
            must_not_build: config.get("expect_build_fail") == Some("true"),
            cases,
        }))
    }
}

fn correct(file: &str, cases: &mut [Case]) -> Result<()> {
    for correction in lists::corrections()? {
        for (number, case) in (1..).zip(&mut *cases) {
            if correction.cases.covers(file, number) {
                let argument = case.arguments.get_mut(&correction.argument);
                let expected = argument.and_then(|argument| argument.expected.as_mut());
                let (numbers, _) = expected.ok_or("a correction names no output")?;
                numbers.set_part(correction.part, correction.parts, correction.value)?;
                case.is_corrected = true;
            }
        }
    }
    Ok(())
}

/// The scope is OpenCL C 1.2 without images, half arithmetic or one maker's assembly.
fn is_in_scope(config: &Section, source: &str) -> Result<bool> {
    let version = |key| config.get(key).map_or(Ok(12), str::parse::<u32>);
    let extensions = config.get("require_device_extensions").unwrap_or_default();
    Ok((version("clc_version_min")?..=version("clc_version_max")?).contains(&12)
        && !extensions.contains("cl_khr_fp16")
        && config.get("device_regex").is_none()
        && config.get("need_image_support").is_none()
        && !source.contains("__asm"))
}

/// The `[config]` section and the `[test]` sections.
fn sections(text: &str) -> Result<(Section, Vec<Section>)> {
    let (mut config, mut tests) = (Section::default(), Vec::new());
    let mut joined = String::new();
    for line in text.lines() {
        let line = line.split_once('#').map_or(line, |(before, _)| before).trim();
        if let Some(start) = line.strip_suffix('\\') {
            joined.extend([start, " "]);
            continue;
        }
        match (std::mem::take(&mut joined) + line).trim() {
            "" | "[config]" => {}
            "[test]" => tests.push(Section::default()),
            line => {
                let (key, value) =
                    line.split_once(':').ok_or_else(|| format!("cannot read `{line}`"))?;
                if key.trim() == "expect_test_fail" {
                    return Err("`expect_test_fail` is not supported".into());
                }
                let section = tests.last_mut().unwrap_or(&mut config);
                section.0.push((key.trim().to_owned(), value.trim().to_owned()));
            }
        }
    }
    Ok((config, tests))
}

fn case(config: &Section, test: &Section) -> Result<Case> {
    let setting = |key| test.get(key).or(config.get(key));
    let dimensions = setting("dimensions").map_or(Ok(1), str::parse)?;
    let extent = |key, default: &'static str| -> Result<Vec<u64>> {
        let numbers = setting(key).unwrap_or(default).split_whitespace().take(dimensions);
        Ok(numbers.map(str::parse).collect::<std::result::Result<_, _>>()?)
    };
    let grid = Grid::new(&extent("global_size", "1 1 1")?[..])
        .local(&extent("local_size", "1 1 1")?[..])
        .offset(&extent("global_offset", "0 0 0")?[..]);

    let mut arguments = BTreeMap::new();
    for (key, value) in test.0.iter().filter(|entry| entry.0.starts_with("arg_")) {
        add_argument(&mut arguments, key, value).map_err(|why| format!("`{value}`: {why}"))?;
    }
    let kernel = setting("kernel_name").ok_or("a case names no kernel")?.to_owned();
    let name = test.get("name").unwrap_or(&kernel).to_owned();
    Ok(Case { name, kernel, grid, arguments, is_corrected: false })
}

fn add_argument(arguments: &mut BTreeMap<usize, Argument>, key: &str, value: &str) -> Result<()> {
    let words: Vec<_> = value.split_whitespace().collect();
    let (index, words) = words.split_first().ok_or("no index")?;
    let argument = arguments.entry(index.parse()?).or_default();
    let (words, tolerance) = match words {
        [words @ .., "tolerance", most, "ulp"] => (words, Tolerance::Ulp(most.parse()?)),
        [words @ .., "tolerance", most] => (words, Tolerance::Absolute(most.parse()?)),
        _ => (words, Tolerance::Ulp(0)),
    };
    match (key, words) {
        (_, ["buffer", shape, numbers @ ..]) => {
            let (type_name, length) = shape.split_once('[').ok_or("a buffer has no length")?;
            let length: usize = length.trim_end_matches(']').parse()?;
            let parse = || Numbers::parse(type_name, length, numbers);
            match (key, numbers) {
                ("arg_out", _) => argument.expected = Some((parse()?, tolerance)),
                (_, ["NULL"]) => {
                    let (scalar, lanes) = parse_type(type_name)?;
                    let bytes = length * lanes.next_power_of_two() * scalar.bytes();
                    argument.input = Some(Input::Null { bytes });
                }
                _ => argument.input = Some(Input::Buffer(parse()?)),
            }
        }
        ("arg_in", [type_name, numbers @ ..]) => {
            argument.input = Some(Input::Value(Numbers::parse(type_name, 1, numbers)?));
        }
        _ => return Err("neither a buffer nor an input value".into()),
    }
    Ok(())
}

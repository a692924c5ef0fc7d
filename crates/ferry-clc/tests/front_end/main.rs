//! The front end from outside: what it accepts, what it says, and the IR that it makes.

mod accepted;
mod constants;
mod limits;
mod messages;
mod shape;

use ferry_clc::{Compiled, Failure, NoIncludes, Options};
use ferry_ir::Capabilities;

fn compile_for(source: &str, flags: &str, device: &Capabilities) -> Result<Compiled, Failure> {
    let options = Options::parse(flags).unwrap();
    let compiled = ferry_clc::compile("test.cl", source, &options, device, &NoIncludes)?;
    if let Err(fault) = ferry_ir::validate(&compiled.module) {
        panic!("{fault}\n{source}");
    }
    Ok(compiled)
}

fn compile(source: &str) -> Result<Compiled, Failure> {
    compile_for(source, "", &Capabilities::full())
}

fn accept(source: &str) -> Compiled {
    compile(source).unwrap_or_else(|failure| panic!("{failure}"))
}

fn modest_device() -> Capabilities {
    Capabilities { doubles: false, longs: false, long_atomics: false, ..Capabilities::full() }
}

/// A program as it is if it has a kernel, and otherwise a kernel with these statements.
fn program(text: &str) -> String {
    if text.contains("kernel") {
        return text.to_owned();
    }
    format!("kernel void k(global int* out, global const float* in, int n) {{\n{text}\n}}")
}

#[test]
fn an_error_on_a_line_numbered_zero_is_shown() {
    let outcome = compile("#line 0\nkernel void k(void) { missing = 1; }");
    let message = outcome.err().unwrap().to_string();
    assert!(message.contains("`missing` is not declared") && message.contains("^^^"), "{message}");
}

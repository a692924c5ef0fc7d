//! Builds a test's program and runs its cases.

use ferry::{Arg, Buffer, BuildOptions, Device, ErrorKind, ParameterKind, Program};

use crate::outcome::{Failure, How};
use crate::test_file::{Argument, Case, Input, TestFile};

/// Fills a buffer that has no input, so that an unwritten element does not pass for a zero.
const UNWRITTEN: u8 = 0xA5;

/// The program, or `None` if it was refused as the test demands.
pub fn build(device: &Device, file: &TestFile) -> Result<Option<Program>, Failure> {
    let built = BuildOptions::new()
        .flags(&file.build_options)
        .and_then(|options| Program::build_with(device, &file.source, &options));
    match built {
        Ok(_) if file.must_not_build => Err(How::Wrong.because("a faulty program was built")),
        Ok(program) => Ok(Some(program)),
        Err(error)
            if file.must_not_build
                && matches!(error.kind(), ErrorKind::Compile | ErrorKind::InvalidArgument) =>
        {
            Ok(None)
        }
        Err(error) => Err(error.into()),
    }
}

/// An argument, ready for a launch.
enum Prepared {
    Value(Vec<u8>),
    Buffer(Buffer<u8>),
    Null { bytes: usize },
}

/// With `spare_unit`, a buffer gets four times its size, rounded up to a multiple of that.
fn prepare(
    device: &Device,
    argument: &Argument,
    spare_unit: Option<usize>,
) -> ferry::Result<Prepared> {
    let expected_bytes = argument.expected.as_ref().map_or(0, |(numbers, _)| numbers.byte_count());
    let mut bytes = match &argument.input {
        Some(Input::Value(numbers)) => return Ok(Prepared::Value(numbers.to_bytes())),
        Some(Input::Null { bytes }) => return Ok(Prepared::Null { bytes: *bytes }),
        Some(Input::Buffer(numbers)) => numbers.to_bytes(),
        None => Vec::new(),
    };
    let size = bytes.len().max(expected_bytes);
    bytes.resize(spare_unit.map_or(size, |unit| (4 * size).next_multiple_of(unit)), UNWRITTEN);
    Buffer::from_slice(device, &bytes).map(Prepared::Buffer)
}

pub fn run(program: &Program, case: &Case, spare_room: bool) -> Result<(), Failure> {
    let kernel = program.kernel(&case.kernel)?;
    let prepared = case.arguments.iter().map(|(&index, argument)| {
        let unit = kernel.parameters().get(index).map(|to| to.data_type().bytes());
        prepare(kernel.device(), argument, unit.filter(|_| spare_room))
    });
    let prepared = prepared.collect::<ferry::Result<Vec<_>>>()?;
    let mut args = Vec::new();
    for (index, prepared) in prepared.iter().enumerate() {
        args.push(match (prepared, kernel.parameters().get(index)) {
            (Prepared::Value(bytes), _) => Arg::bytes(bytes),
            (Prepared::Buffer(buffer), _) => Arg::untyped(buffer),
            (Prepared::Null { bytes }, Some(to)) if to.kind() == ParameterKind::Local => {
                Arg::local(bytes.div_ceil(to.data_type().bytes()))
            }
            (Prepared::Null { .. }, _) => Arg::null(),
        });
    }
    kernel.launch(case.grid, &args)?.wait()?;

    for ((index, argument), prepared) in case.arguments.iter().zip(&prepared) {
        let Some((expected, tolerance)) = &argument.expected else { continue };
        let Prepared::Buffer(buffer) = prepared else {
            return Err(How::Refused.because(format!("argument {index} cannot be an output")));
        };
        if let Some(difference) = expected.first_difference(&buffer.to_vec()?, *tolerance) {
            return Err(How::Wrong.because(format!("argument {index}: {difference}")));
        }
    }
    Ok(())
}

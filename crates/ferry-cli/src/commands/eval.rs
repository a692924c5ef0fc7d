//! `ferry eval`

use std::fmt::Display;

use ferry::array::{Formula, Operand};
use ferry::{Array, Queue, Scalar, ScalarType};

use super::array_files::{Options, Outcome, read, upload};
use crate::argument::{Assignment, Value};
use crate::data::HostArray;
use crate::failure::{Failure, Result, tell};

const HELP: &str = "\
Values:
  2.5                   a number, which is the same for every element
  1,2,3                 an array's elements
  data.npy              a NumPy array, read in row order
  data.csv .tsv .txt    numbers as text
  data.bin              raw bytes of the type in --type
  zeros:N               N zeros";

#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Args {
    /// An OpenCL C expression, in which an array's name stands for one of its elements
    #[arg(allow_hyphen_values = true)]
    expression: String,
    /// A value for each name in the expression
    #[arg(value_name = "NAME=VALUE")]
    assignments: Vec<Assignment>,
    /// Give one number, and not each element
    #[arg(long, value_enum)]
    reduce: Option<Reduction>,
    #[command(flatten)]
    options: Options,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Reduction {
    Sum,
    Min,
    Max,
}

pub fn execute(args: &Args) -> Result<()> {
    let compute = |formula: Formula| {
        let result = formula.apply()?;
        if seems_to_raise_to_a_power(&args.expression) {
            tell(
                "warning: `^` is exclusive or; for a power, use `pow(x, y)`, and for bits, `^ 0x2`",
            );
        }
        match args.reduce {
            None => Ok(Outcome::Array(result)),
            Some(Reduction::Sum) => result.sum().map(Outcome::Number),
            Some(Reduction::Min) => result.min().map(Outcome::Number),
            Some(Reduction::Max) => result.max().map(Outcome::Number),
        }
    };
    args.options.run(|queue| formula(args, queue), compute)
}

fn formula(args: &Args, queue: &Queue) -> Result<Formula> {
    let mut formula = Formula::new(&args.expression);
    for (position, Assignment { name, value }) in args.assignments.iter().enumerate() {
        if args.assignments[..position].iter().any(|earlier| earlier.name == *name) {
            return Err(Failure::Usage(format!("`{name}` is given twice")));
        }
        formula = formula.with(name, operand(name, value, queue, args.options.ty)?);
    }
    if args.assignments.iter().all(|given| is_number(&given.value)) {
        // Numbers alone give one element, and floats among them follow its type.
        let ty = args.options.ty.unwrap_or(ScalarType::U8);
        formula = formula.array("ferry_unused", &Array::zeros_of(queue, ty, 1)?);
    }
    Ok(formula)
}

/// As in `x^2`, which the compiler refuses for floats and takes for integers.
fn seems_to_raise_to_a_power(expression: &str) -> bool {
    let mut exponents = expression.split('^').skip(1);
    exponents.any(|rest| rest.trim_start().starts_with(|c: char| matches!(c, '2'..='9')))
}

fn is_number(value: &Value) -> bool {
    matches!(value, Value::List(list) if !list.contains(','))
}

fn operand(name: &str, value: &Value, queue: &Queue, ty: Option<ScalarType>) -> Result<Operand> {
    let misuse = |fault: &dyn Display| Failure::Usage(format!("`{name}`: {fault}"));
    let array = match value {
        Value::List(number) if is_number(value) => {
            let host = HostArray::of_list(number, None).map_err(|fault| misuse(&fault))?;
            let wants_floats = matches!(ty, Some(ScalarType::F32 | ScalarType::F64));
            // Plain numbers, so that they follow the types of the arrays.
            return Ok(match Scalar::from_bytes(host.ty, &host.contents.bytes)? {
                Scalar::I64(signed) if !wants_floats => signed.into(),
                Scalar::U64(unsigned) if !wants_floats => unsigned.into(),
                float => float.to::<f64>().into(),
            });
        }
        Value::List(list) => {
            let host = HostArray::of_list(list, ty).map_err(|fault| misuse(&fault))?;
            upload(queue, &host).map_err(|fault| Failure::Failed(format!("`{name}`: {fault}")))?
        }
        Value::File(path, _) => read(queue, path, ty)?,
        Value::Zeros(len) => Array::zeros_of(queue, ty.unwrap_or(ScalarType::F64), *len)?,
        Value::Local(_) => return Err(misuse(&"local:N is for a kernel's parameter")),
    };
    Ok(array.into())
}

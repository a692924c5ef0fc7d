//! `ferry run`

use std::path::Path;

use ferry::{Arg, Grid, Kernel, Parameter, ParameterKind, Program};

use super::{DeviceArgs, SourceArgs, show_warnings};
use crate::argument::{self, Assignment, Loaded};
use crate::data::{EXTENSIONS, Element, Format};
use crate::failure::{Failure, Result, tell};
use crate::output::{self, OutputFile};
use crate::schedule::ScheduleArgs;
use crate::{count, interrupt};

#[derive(clap::Args)]
#[command(after_help = argument::HELP)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// A value for each of the kernel's parameters
    #[arg(value_name = "NAME=VALUE")]
    assignments: Vec<Assignment>,
    /// The number of work-items along each dimension
    #[arg(long, value_name = "X[,Y[,Z]]")]
    global: Sizes,
    /// The size of a work-group [default: chosen for the device]
    #[arg(long, value_name = "X[,Y[,Z]]")]
    local: Option<Sizes>,
    /// The global id of the first work-item [default: 0]
    #[arg(long, value_name = "X[,Y[,Z]]")]
    offset: Option<Sizes>,
    /// The kernel to run, if the file has several
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Print a buffer afterwards, or write it to a file
    #[arg(long, value_name = "NAME[=FILE]")]
    out: Vec<String>,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    schedule: ScheduleArgs,
}

#[derive(Clone)]
struct Sizes(Vec<u64>);

impl std::str::FromStr for Sizes {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let sizes: Option<Vec<u64>> = text.split(',').map(|n| count::parse(n).ok()).collect();
        // `1,000` is far more likely a thousand than a grid with no items.
        let is_group = |n: &str| n.len() == 3 && n.starts_with('0') && !n.contains('x');
        let has_thousands = text.split(',').skip(1).any(is_group);
        let sizes = sizes.filter(|sizes| sizes.len() <= 3 && !has_thousands);
        sizes.map(Self).ok_or("expected one to three whole numbers, such as 1000000 or 640,480")
    }
}

/// One `--out`.
struct Output {
    /// The parameter's place in the kernel's list.
    place: usize,
    element: Element,
    format: Format,
    /// `None` for standard output.
    file: Option<OutputFile>,
}

pub fn execute(args: &Args) -> Result<()> {
    let (source, options) = args.source.load()?;
    let device = args.device.open()?;
    let program = Program::build_with(&device, source, &options)?;
    show_warnings(program.warnings());
    let kernel = choose_kernel(&program, args)?;

    let values = argument::in_parameter_order(&args.assignments, (&kernel).into())?;
    let outputs = plan_outputs(&args.out, &kernel)?;
    let pairs = values.iter().zip(kernel.parameters());
    let loaded: Vec<Loaded> =
        pairs.map(|(value, parameter)| value.load(parameter, &device)).collect::<Result<_>>()?;

    let launch_args: Vec<Arg> = loaded.iter().map(Loaded::as_arg).collect();
    let queue = args.schedule.queue(&device)?;
    args.schedule.wait(&queue.launch(&kernel, grid(args), &launch_args)?)?;
    if outputs.is_empty() {
        tell_of_lost_results(&kernel);
    }
    deliver(&outputs, &loaded)
}

fn tell_of_lost_results(kernel: &Kernel) {
    let is_written = |p: &&Parameter| p.kind() == ParameterKind::Buffer && !p.is_read_only();
    if let Some(name) = kernel.parameters().iter().rfind(is_written).map(Parameter::name) {
        tell(format_args!("note: no results were kept; --out {name} prints that buffer"));
    }
}

fn grid(args: &Args) -> Grid {
    let mut grid = Grid::new(args.global.0.as_slice());
    if let Some(Sizes(local)) = &args.local {
        grid = grid.local(local.as_slice());
    }
    if let Some(Sizes(offset)) = &args.offset {
        grid = grid.offset(offset.as_slice());
    }
    grid
}

fn choose_kernel(program: &Program, args: &Args) -> Result<Kernel> {
    let file = args.source.file.display();
    match (&args.kernel, program.kernels()) {
        (_, []) => Err(Failure::Failed(format!("{file} has no `kernel void` function"))),
        (Some(name), _) => Ok(program.kernel(name)?),
        (None, [only]) => Ok(only.clone()),
        (None, several) => {
            let names = several.iter().map(Kernel::name).collect::<Vec<_>>().join(", ");
            Err(Failure::Usage(format!("choose one of {file}'s kernels with --kernel: {names}")))
        }
    }
}

/// Finds everything that is wrong with the `--out` options, before the kernel has run for an hour.
fn plan_outputs(requests: &[String], kernel: &Kernel) -> Result<Vec<Output>> {
    let mut outputs: Vec<Output> = Vec::new();
    for request in requests {
        let refuse = |fault: &str| Failure::Usage(format!("--out {request}: {fault}"));
        let (name, path) = match request.split_once('=') {
            Some((name, path)) => (name, Some(Path::new(path))),
            None => (request.as_str(), None),
        };
        let place = argument::place_of(name, kernel.into()).map_err(|fault| {
            refuse(&format!("{fault}; give --out NAME or --out NAME=FILE for each buffer"))
        })?;
        let parameter = &kernel.parameters()[place];
        if parameter.kind() != ParameterKind::Buffer {
            return Err(refuse(&format!("`{parameter}` is not a buffer in global memory")));
        }
        let element = Element::of(parameter);
        let format = path.map_or(Some(Format::PLAIN_TEXT), Format::of_path);
        let format = format.ok_or_else(|| refuse(&format!("the name must end in {EXTENSIONS}")))?;
        format.check(&element).map_err(|fault| refuse(&fault.to_string()))?;

        let file = path.map(OutputFile::new).transpose()?;
        let mut earlier = outputs.iter().filter_map(|output| output.file.as_ref());
        if file.as_ref().is_some_and(|file| earlier.any(|other| other.is_same_as(file))) {
            return Err(refuse("another --out writes the same file"));
        }
        outputs.push(Output { place, element, format, file });
    }
    Ok(outputs)
}

/// No file is replaced until all are written. Printing comes last, since a pager can stall it.
fn deliver(outputs: &[Output], loaded: &[Loaded]) -> Result<()> {
    let read = |output: &Output| {
        let buffer = loaded[output.place].buffer().expect("only buffers are planned as outputs");
        buffer.to_vec()
    };
    interrupt::deferred(|| {
        let mut drafts = Vec::new();
        for output in outputs {
            if let Some(file) = &output.file {
                let bytes = read(output)?;
                drafts.push(file.draft(|out| output.format.encode(&bytes, &output.element, out))?);
                interrupt::check()?;
            }
        }
        drafts.into_iter().try_for_each(output::Draft::commit)
    })?;
    for output in outputs.iter().filter(|output| output.file.is_none()) {
        let bytes = read(output)?;
        output::print(|out| output.format.encode(&bytes, &output.element, out))?;
    }
    Ok(())
}

//! `ferry solve`: a linear system from files.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use ferry::{Array, Matrix, Queue, ScalarType};

use super::DeviceArgs;
use crate::data::{HostMatrix, MATRIX_EXTENSIONS, MatrixFormat, Reading, tell_of_reading};
use crate::failure::{Failure, Result, tell};
use crate::output::{self, OutputFile};
use crate::schedule::ScheduleArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A square matrix, in a .npy, text or Matrix Market file
    a: PathBuf,
    /// One or more right-hand sides, a column each
    b: PathBuf,
    /// Write the solution to this file, not to standard output
    #[arg(short, long, value_name = "X")]
    output: Option<PathBuf>,
    /// Round the input to floats and compute in those, as a device without doubles must
    #[arg(long)]
    float: bool,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    schedule: ScheduleArgs,
}

pub fn execute(args: &Args) -> Result<()> {
    let format = args.output.as_deref().map_or(Ok(MatrixFormat::PLAIN_TEXT), format_of)?;
    let (a_format, b_format) = (format_of(&args.a)?, format_of(&args.b)?);
    let file = args.output.as_deref().map(OutputFile::new).transpose()?;
    let device = args.device.open()?;

    // Decimal commas would leave A with twice as many columns as rows, which is refused. Once commas
    // separate A's numbers, they separate B's.
    let reading = Reading { commas_separate: true, most_bytes: device.max_buffer_bytes() };
    let a = read(&args.a, a_format, reading)?;
    let commas_separate = a.text.is_some_and(|text| text.has_commas);
    let mut b = read(&args.b, b_format, Reading { commas_separate, ..reading })?;
    if b.text.is_some() && b.rows == 1 && b.columns == a.rows {
        b = HostMatrix { rows: b.columns, columns: 1, is_vector: true, ..b };
    }

    let (queue, is_vector) = (args.schedule.queue(&device)?, b.is_vector);
    let (a, b) = (upload(&queue, a, &args.a, args.float)?, upload(&queue, b, &args.b, args.float)?);
    let solve = || -> ferry::Result<_> {
        let solution = a.solve(&b)?;
        let residual = a.residual(&solution.x, &b)?;
        Ok((download(&solution.x, format, is_vector)?, solution, residual))
    };
    // The library blames its caller for a shape or a NaN, but here the files are at fault.
    let failed = |error: ferry::Error| Failure::Failed(error.to_string());
    let (x, solution, residual) =
        args.schedule.supervise(|| None, || queue.cancel(), || solve().map_err(failed))?;

    output::deliver(file.as_ref(), |out| format.encode(&x, out))?;
    tell(format_args!(
        "residual: {residual:.2e}\ncondition number: about {:.1e}",
        solution.condition
    ));
    if let Some(warning) = solution.warning {
        tell(format_args!("warning: {warning}"));
    }
    Ok(())
}

fn format_of(path: &Path) -> Result<MatrixFormat> {
    let is_compressed = path.extension().is_some_and(|extension| extension == "gz");
    let hint = if is_compressed { "; unpack it with gunzip" } else { "" };
    MatrixFormat::of_path(path).ok_or_else(|| {
        Failure::Usage(format!("{}: expected a {MATRIX_EXTENSIONS} file{hint}", path.display()))
    })
}

fn about(path: &Path, fault: impl Display) -> Failure {
    Failure::Failed(format!("{}: {fault}", path.display()))
}

fn read(path: &Path, format: MatrixFormat, reading: Reading) -> Result<HostMatrix> {
    let file = std::fs::read(path).map_err(|fault| about(path, fault))?;
    let matrix = format.decode(file, reading).map_err(|fault| about(path, fault))?;
    tell_of_reading(
        path,
        matrix.text.and_then(|text| text.last_heading_line),
        matrix.bytes.is_empty(),
    );
    Ok(matrix)
}

fn upload(queue: &Queue, mut host: HostMatrix, path: &Path, as_floats: bool) -> Result<Matrix> {
    if as_floats {
        host.round_to_floats().map_err(|fault| about(path, fault))?;
    } else if host.ty != ScalarType::F32 && !queue.device().has_doubles() {
        let id = queue.device().id();
        let fault =
            format!("it is solved in double, which {id} lacks; give --float or --device cpu");
        return Err(about(path, fault));
    }
    let array = Array::from_bytes(queue, host.ty, &host.bytes);
    let matrix = array.and_then(|array| Matrix::new(&array, host.rows, host.columns, host.layout));
    matrix.map_err(|fault| about(path, fault))
}

fn download(x: &Matrix, format: MatrixFormat, is_vector: bool) -> ferry::Result<HostMatrix> {
    let (rows, columns, layout) = (x.rows(), x.columns(), format.layout());
    let ty = x.array().scalar_type();
    let mut bytes = vec![0; rows * columns * ty.bytes()];
    x.in_layout(layout)?.array().read_bytes(&mut bytes)?;
    Ok(HostMatrix { ty, rows, columns, layout, bytes, is_vector, text: None })
}

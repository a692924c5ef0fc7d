//! `ferry search`

mod ranks;
mod show;
mod space;

use std::path::PathBuf;

use ferry::search::{self, Goal, Score, Search, Space};

use super::{SourceArgs, show_warnings};
use crate::argument::{self, Assignment, Function};
use crate::bar::Status;
use crate::failure::{Failure, Result, tell};
use crate::schedule::ScheduleArgs;
use crate::{interrupt, output};

#[derive(clap::Args)]
#[command(after_help = format!("{FORMS}\n\n{}", argument::HELP))]
#[command(group = clap::ArgGroup::new("space").args(["range", "digits"]).required(true))]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// A value for each of score's parameters after the first
    #[arg(value_name = "NAME=VALUE")]
    assignments: Vec<Assignment>,
    /// The indices to score, without END, as in 0..1000000 or 0..2^64
    #[arg(long, value_name = "START..END", value_parser = space::range, allow_hyphen_values = true)]
    range: Option<Space>,
    /// The radix of each digit, the fastest first, as in 2,3,5 or 12x12
    #[arg(long, value_name = "RADIX[xCOUNT],...", value_parser = space::digits)]
    digits: Option<Space>,
    /// What to look for
    #[arg(long, value_name = "max|min|sum|count|first")]
    goal: Goal,
    /// Find the K best points, or the first K
    #[arg(long, value_name = "K")]
    best: Option<usize>,
    /// Ids from `ferry devices`, or all [default: FERRY_DEVICE, else the best GPU, else cpu]
    #[arg(long, value_name = "ID,ID,...|all")]
    device: Option<String>,
    /// Keep the search's state in this file, and resume from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Print the answer as a JSON object
    #[arg(long)]
    json: bool,
    /// Search alone, even as one of the processes of mpirun or srun
    #[arg(long)]
    no_mpi: bool,
    #[command(flatten)]
    schedule: ScheduleArgs,
}

const FORMS: &str = "\
FILE defines one of these, where T is a number type:
  T score(ulong index, ...)          for --range
  T score(const uint *digit, ...)    for --digits";

pub fn execute(args: &Args) -> Result<()> {
    let space = args.range.as_ref().or(args.digits.as_ref()).expect("clap requires one of them");
    let (source, options) = args.source.load()?;
    let score = Score::build_with(source, &options)?;
    let search = describe(args, &score, space)?;
    if args.checkpoint.is_some() {
        let cannot = |why| Failure::Failed(format!("cannot handle SIGTERM: {why}"));
        interrupt::include_termination().map_err(cannot)?;
    }
    let ranks = ranks::Ranks::join(args.no_mpi)?;
    if !ranks.is_first() {
        // The first rank gets the same answer or error, and speaks for all.
        _ = watch(args, &ranks, &search);
        return Ok(());
    }
    show_warnings(score.warnings());
    let outcome = watch(args, &ranks, &search)?;
    for share in &outcome.shares {
        if let Some(failure) = &share.failure {
            tell(format_args!(
                "warning: {} failed, and the others did its work: {failure}",
                share.device
            ));
        }
    }
    let answer = show::Answer::new(&outcome, args, score.takes_digits());
    output::print(|out| if args.json { answer.write_json(out) } else { answer.write_text(out) })
}

fn describe(args: &Args, score: &Score, space: &Space) -> Result<Search> {
    let mut search = Search::new(score, space.clone(), args.goal)
        .best(args.best.unwrap_or(1))
        .queue_options(&args.schedule.options());
    let function = Function { name: "score", parameters: score.parameters() };
    let values = argument::in_parameter_order(&args.assignments, function)?;
    for (value, parameter) in values.iter().zip(score.parameters()) {
        search = search.bytes(parameter.name(), value.bytes(parameter)?)?;
    }
    if let Some(list) = &args.device {
        search = search.devices(&search::devices(list)?);
    }
    if let Some(path) = &args.checkpoint {
        search = search.checkpoint(path);
    }
    Ok(search)
}

fn watch(args: &Args, ranks: &ranks::Ranks, search: &Search) -> Result<search::Outcome> {
    let running = ranks.start(search)?;
    let status = || {
        let progress = running.progress();
        Status {
            fraction: Some(progress.fraction()),
            detail: Some(show::progress(&progress, args.goal)),
        }
    };
    args.schedule.supervise(status, || running.cancel(), || Ok(running.wait()?))
}

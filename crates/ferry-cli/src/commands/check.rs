//! `ferry check`

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ferry::Backend;

use super::{SourceArgs, show_warnings};
use crate::failure::{Result, tell};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The back end to compile for; it need not be installed
    #[arg(long, default_value = "cpu", value_parser = backend_parser())]
    target: Backend,
    /// Print the generated code
    #[arg(long)]
    emit: bool,
}

fn backend_parser() -> impl TypedValueParser<Value = Backend> {
    let names = Backend::ALL.iter().map(|backend| backend.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Backend>())
}

pub fn execute(args: &Args) -> Result<()> {
    let (source, options) = args.source.load()?;
    let checked = ferry::check(args.target, source, &options)?;
    show_warnings(&checked.warnings);
    if args.emit {
        return output::print(|out| writeln!(out, "{}", checked.code.trim_end()));
    }
    let kernels = match checked.kernels.as_slice() {
        [] => "it has no kernel".to_owned(),
        names => format!("kernels: {}", names.join(", ")),
    };
    tell(format_args!("{} compiles for {}; {kernels}", args.source.file.display(), args.target));
    Ok(())
}

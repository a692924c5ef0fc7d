//! Checks a launch, and gives it to a queue.

use std::sync::Arc;

use ferry_ir::passes::bounds::LaunchFacts;
use ferry_ir::{GridField, ParameterRole};

use crate::argument::{Arg, Bound, PerArgument};
use crate::dispatch::{Dispatches, Launch};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::grid::{Grid, Shape};
use crate::launch_cost::KernelCost;
use crate::memory::Access;
use crate::printf::Printer;
use crate::priority::Priority;
use crate::program::Kernel;
use crate::slices::Plan;
use crate::timeline::Timeline;
use crate::variant::Stakes;
use crate::work::Work;
use crate::{exit, group_size};

pub(crate) fn submit(
    timeline: &Arc<Timeline>,
    kernel: &Kernel,
    grid: &Grid,
    args: &[Arg<'_>],
) -> Result<Event> {
    let in_kernel = |e: Error| Error::new(e.kind(), format!("kernel `{}`: {e}", kernel.name()));
    let mut arguments = PerArgument::new();
    bind(kernel, args, &mut arguments).map_err(in_kernel)?;
    let size_bits = kernel.device().info().capabilities.size_type().bits();
    let shape = grid.shape(size_bits).map_err(in_kernel)?;
    let local = given_local_size(kernel, &shape).map_err(in_kernel)?;
    if shape.global.contains(&0) {
        return Ok(Event::done());
    }
    let local = local.unwrap_or_else(|| chosen_local_size(kernel, &shape));
    let plan = Plan::new(&shape, local, kernel.compiled().signature.masks_extra_items);
    if plan.group_count() == u64::MAX {
        let why = format!("the global size {:?} makes 2^64 groups or more", shape.global);
        return Err(in_kernel(Error::invalid(why)));
    }
    let variants = kernel.variants(&arguments)?;
    let (cost, info) = (&variants.general.cost, kernel.device().info());
    let mut circumstances = None;
    let forecast = match grid.expected {
        Some(expected) => KernelCost::forecast_from_hint(info, expected),
        None => {
            cost.forecast(info, &plan, circumstances.insert(cost.circumstances(&plan, &arguments)))
        }
    };
    let is_urgent = timeline.options.priority == Priority::Interactive;
    let stakes = Stakes { items: plan.items(), expected: forecast.expected(), is_urgent };
    let facts = || facts(kernel, &plan, &arguments);
    let variant = variants.choose(&stakes, plan.local.iter().product(), facts)?;

    let printer = Printer::new(kernel)?;
    if let Some(printer) = &printer {
        arguments.push(printer.argument());
    }
    let mut claims = PerArgument::new();
    for argument in &arguments {
        if let Bound::Buffer { block, read_only, .. } = argument {
            claims.push((&**block, if *read_only { Access::Read } else { Access::Update }));
        }
    }

    let dispatches = Dispatches { variant: &variant, plan: &plan, arguments: &arguments };
    let work = Work {
        task: Some(Launch { dispatches, circumstances }),
        units: plan.group_count(),
        forecast,
        on_host: false,
        is_whole: grid.is_unsliced,
        is_cancellable: true,
        explain: if variant.faults.sites.is_empty() { None } else { Some(dispatches.explainer()) },
        epilogue: printer.map(|printer| Box::new(move || printer.print()) as _),
    };
    let event = timeline.submit(&claims, work)?;
    exit::precede_thread_end(kernel.device(), &event);
    Ok(event)
}

fn facts(kernel: &Kernel, plan: &Plan, arguments: &[Bound<'_>]) -> LaunchFacts {
    let known = kernel.parameters().iter().zip(arguments);
    let arguments = known.map(|(p, given)| if p.bears_on_bounds() { given.measure() } else { 0 });
    let Plan { dimensions, global, offset, local, .. } = *plan;
    LaunchFacts { arguments: arguments.collect(), dimensions, global, offset, local }
}

fn bind<'a>(
    kernel: &Kernel,
    args: &'a [Arg<'_>],
    arguments: &mut PerArgument<Bound<'a>>,
) -> Result<()> {
    let parameters = kernel.parameters();
    if args.len() != parameters.len() {
        let counts = format!("it takes {} argument(s), and got {}", parameters.len(), args.len());
        return Err(Error::invalid(match parameters.get(args.len()) {
            Some(first_missing) => format!("{counts}: there is none for `{first_missing}`"),
            None => counts,
        }));
    }
    for (arg, parameter) in args.iter().zip(parameters) {
        arg.bind(parameter, Some(kernel.device()), arguments)?;
    }
    let add_local = |sum: u64, argument: &Bound<'_>| match argument {
        Bound::Local(bytes) => sum.saturating_add(*bytes),
        _ => sum,
    };
    let needed = arguments.iter().fold(kernel.compiled().local_memory_bytes, add_local);
    let (limit, id) = (kernel.device().local_memory_bytes(), kernel.device().id());
    if needed > limit {
        let message = format!("it needs {needed} bytes of local memory, and {id} has {limit}");
        return Err(Error::invalid(message));
    }
    Ok(())
}

fn chosen_local_size(kernel: &Kernel, shape: &Shape) -> [u32; 3] {
    let signature = &kernel.compiled().signature;
    let counts_groups = signature.parameters.iter().any(|parameter| {
        use GridField::{FirstGroup, GroupCount};
        matches!(parameter.role, ParameterRole::Grid(FirstGroup(_) | GroupCount(_)))
    });
    let (info, most) = (kernel.device().info(), kernel.max_local_items());
    group_size::choose(info, most, shape.global, counts_groups || !signature.masks_extra_items)
}

/// The local size that the launch or the kernel asks for, if the device can give it.
fn given_local_size(kernel: &Kernel, shape: &Shape) -> Result<Option<[u32; 3]>> {
    let required = kernel.compiled().signature.required_local_size.map(|size| size.map(u64::from));
    let local = match (&shape.local, &required) {
        (Some(given), Some(required)) if given != required => {
            let message = format!("it requires the local size {required:?}, and got {given:?}");
            return Err(Error::invalid(message));
        }
        (Some(local), _) | (None, Some(local)) => local,
        (None, None) => return Ok(None),
    };
    let (device, most_items) = (kernel.device(), kernel.max_local_items());
    let most = device.info().limits.local_size;
    let items = local.iter().fold(1u64, |items, &size| items.saturating_mul(size));
    if items > most_items.into() || local.iter().zip(most).any(|(&size, most)| size > most.into()) {
        return Err(Error::invalid(format!(
            "the local size {:?} is too large: on {} its groups can have {most_items} items, and \
             {most:?} along the dimensions",
            &local[..shape.dimensions as usize],
            device.id(),
        )));
    }
    Ok(Some(local.map(|size| size as u32)))
}

//! Turns a checked launch into the dispatches that a stream takes.

use std::ops::Range;
use std::sync::Arc;

use ferry_hal::{Argument, Stream};
use ferry_ir::ParameterRole;

use crate::argument::{Bound, PerArgument};
use crate::error::{Error, Result};
use crate::fault::Explainer;
use crate::printf::{self, Printer};
use crate::schedule::cost::{Circumstances, Lesson};
use crate::schedule::slicer::Grain;
use crate::slices::Plan;
use crate::variant::Variant;
use crate::work::{Draft, RecordPlace, Task};

/// What each of a launch's dispatches is made from.
#[derive(Clone, Copy)]
pub(crate) struct Dispatches<'a> {
    pub variant: &'a Arc<Variant>,
    pub plan: &'a Plan,
    /// The user's, and then `printf`'s buffer if there is one.
    pub arguments: &'a [Bound<'a>],
}

/// A launch during the call that gives it.
pub(crate) struct Launch<'a> {
    pub dispatches: Dispatches<'a>,
    /// `None` if its time is not worth remembering.
    pub circumstances: Option<Circumstances>,
}

/// A launch in the hands of a queue's worker.
struct QueuedLaunch {
    variant: Arc<Variant>,
    plan: Plan,
    arguments: Vec<Bound<'static>>,
    prints: bool,
    circumstances: Option<Circumstances>,
}

/// One that prints has an epilogue, and so is always queued.
impl Draft for Launch<'_> {
    fn issue(
        &mut self,
        stream: &dyn Stream,
        groups: Range<u64>,
        record: Option<RecordPlace<'_>>,
    ) -> Result<()> {
        self.dispatches.issue(stream, groups, record)
    }

    fn code(&self) -> Option<&Arc<Variant>> {
        Some(self.dispatches.variant)
    }

    fn into_task(self) -> Box<dyn Task> {
        let Dispatches { variant, plan, arguments } = self.dispatches;
        Box::new(QueuedLaunch {
            variant: variant.clone(),
            plan: *plan,
            arguments: arguments.iter().map(Bound::to_owned).collect(),
            prints: printf::prints(&variant.compiled),
            circumstances: self.circumstances,
        })
    }
}

impl Task for QueuedLaunch {
    fn run(
        &mut self,
        stream: &dyn Stream,
        groups: Range<u64>,
        record: Option<RecordPlace<'_>>,
    ) -> Result<()> {
        let Self { variant, plan, arguments, prints, .. } = &*self;
        if *prints && groups.start == 0 {
            // SAFETY: the timeline runs this after every other user of the claimed blocks.
            unsafe { Printer::clear(stream, &arguments[arguments.len() - 1]) }?;
        }
        Dispatches { variant, plan, arguments }.issue(stream, groups, record)
    }

    fn label(&self) -> (&'static str, &str) {
        ("slice", &self.variant.compiled.signature.name)
    }

    fn grain(&self) -> Grain {
        let grain = self.variant.cost.grain(&self.variant, &self.plan, &self.arguments);
        // A slice on another stream could start before the buffer for printing is cleared.
        Grain { may_overlap: grain.may_overlap && !self.prints, ..grain }
    }

    fn cut(&self, groups: Range<u64>) -> u64 {
        self.plan.cut(&groups)
    }

    fn lesson(&mut self) -> Option<Lesson> {
        Some(self.variant.cost.lesson(self.circumstances.take()?))
    }
}

impl Dispatches<'_> {
    pub fn explainer(&self) -> Explainer {
        Explainer {
            variant: self.variant.clone(),
            argument_bytes: self.arguments.iter().map(Bound::measure).collect(),
            dimensions: self.plan.dimensions,
        }
    }

    fn issue(
        &self,
        stream: &dyn Stream,
        groups: Range<u64>,
        record: Option<RecordPlace<'_>>,
    ) -> Result<()> {
        let Self { variant, plan, arguments: given } = *self;
        let (compiled, info) = (&variant.compiled, variant.device.info());
        let size_type = info.capabilities.size_type();
        let roles = || compiled.signature.parameters.iter().map(|parameter| parameter.role);
        let record = || record.expect("a checked launch is given a record");
        let issued = plan.for_each_slice(groups, &info.limits, |slice| {
            let (mut numbers, mut arguments) = (PerArgument::new(), PerArgument::new());
            for role in roles() {
                numbers.push(u64::to_le_bytes(match role {
                    ParameterRole::Grid(field) => plan.field(slice, field),
                    ParameterRole::Length(index) => given[index as usize].measure(),
                    ParameterRole::ViewStart(index) => given[index as usize].view_start(),
                    ParameterRole::FaultSlot => record().word.into(),
                    _ => 0,
                }));
            }
            for (index, (role, number)) in roles().zip(&numbers).enumerate() {
                let number = |bytes: u32| Argument::Value(&number[..bytes as usize]);
                arguments.push(match role {
                    ParameterRole::User => given[index].as_argument(),
                    ParameterRole::PrintBuffer => given[given.len() - 1].as_argument(),
                    ParameterRole::Grid(field) => number(field.scalar(size_type).bytes()),
                    ParameterRole::Length(_) | ParameterRole::ViewStart(_) => {
                        number(size_type.bytes())
                    }
                    ParameterRole::FaultSlot => number(4),
                    ParameterRole::FaultRecords => {
                        Argument::Buffer { memory: record().memory, bytes: record().bytes }
                    }
                });
            }
            // SAFETY: the arguments were checked against the signature, and the timeline runs this
            // after every conflicting user of the claimed blocks. The kernel checks each access
            // that is not proved safe, unless its builder vouched for it.
            unsafe { stream.launch(compiled, slice.dispatch(), &arguments) }
        });
        issued.map_err(Error::from_hal)
    }
}

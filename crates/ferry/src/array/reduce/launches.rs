//! The launches of a reduction: groups reduce spans of the elements, and then their totals.
//!
//! Nothing depends on the order in which groups run, so a result is the same every time.

use ferry_runtime::support::{self, Form};

use crate::array::source::{self, Source};
use crate::array::tiles::{Operator, Shape, kernel};
use crate::array::{Scalar, launch};
use crate::library::{File, Programs};
use crate::{Arg, Buffer, Device, Event, Program, Queue, Result};

const UNORDERED: File = File { name: "unordered.cl", text: include_str!("unordered.cl") };
const ORDERED: File = File { name: "ordered.cl", text: include_str!("ordered.cl") };
const CHUNKS: File = File { name: "reduce/chunks.cl", text: include_str!("chunks.cl") };
const TOTALS: File = File { name: "totals.cl", text: include_str!("totals.cl") };

static PROGRAMS: Programs<(source::Key, Operator, Shape)> = Programs::new();

/// How many elements or totals a group takes.
struct Spans {
    /// Fewer tiles are done sooner than a second launch starts.
    tiles_for_one_group: usize,
    /// Spans grow once there are this many.
    groups_wanted: usize,
    most_elements: usize,
    totals: usize,
}

impl Spans {
    fn choose(device: &Device) -> Self {
        let (tiles_for_one_group, groups_wanted, most_elements, totals) =
            match support::form(device) {
                Form::Chunks => (1024, 1, 1 << 14, 256),
                Form::Portable | Form::Fast => (4, 1024, 1 << 16, 8192),
            };
        Self { tiles_for_one_group, groups_wanted, most_elements, totals }
    }

    fn elements(&self, len: usize, tile: usize) -> usize {
        tile * match len.div_ceil(tile) {
            tiles if tiles <= self.tiles_for_one_group => tiles,
            tiles => tiles.div_ceil(self.groups_wanted).min(self.most_elements / tile),
        }
    }
}

/// Starts reducing a source that is not empty, and gives the mailbox that the result will be in,
/// with the events of the launches. A user's operator, and no other, has an `initial` value.
pub fn whole(
    queue: &Queue,
    source: &Source,
    operator: &Operator,
    initial: Option<Scalar>,
) -> Result<(Buffer<u8>, Vec<Event>)> {
    let (device, reducer) = (queue.device(), Reducer::new(queue, source, operator)?);
    let place = |count: usize, is_result: bool| match is_result {
        true => support::mailbox(device),
        false => support::uninitialised(queue, count * operator.bytes()),
    };
    let spans = Spans::choose(device);
    let span = spans.elements(source.len(), reducer.shape.tile());
    let mut count = source.len().div_ceil(span);
    let mut is_result = count == 1 && initial.is_none();
    let mut totals = place(count, is_result)?;
    let mut events = vec![reducer.elements(source, span, &totals)?];
    while !is_result {
        let groups = count.div_ceil(spans.totals);
        is_result = groups == 1;
        let out = place(groups, is_result)?;
        let mut arguments =
            vec![Arg::untyped(&out), count.into(), spans.totals.into(), Arg::untyped(&totals)];
        arguments.extend(initial.map(Arg::from));
        let grid = launch::grid(device, groups, reducer.shape.items, totals.len());
        events.push(queue.launch(kernel(&reducer.program, "reduce_totals"), grid, &arguments)?);
        drop(arguments);
        (totals, count) = (out, groups);
    }
    Ok((totals, events))
}

/// The total of every `span` elements, where `span` is the tile of a scan or a filter.
pub fn each_span(
    queue: &Queue,
    source: &Source,
    operator: &Operator,
    span: usize,
) -> Result<Buffer<u8>> {
    let bytes = source.len().div_ceil(span) * operator.bytes();
    let totals = support::uninitialised(queue, bytes)?;
    Reducer::new(queue, source, operator)?.elements(source, span, &totals)?;
    Ok(totals)
}

struct Reducer<'a> {
    queue: &'a Queue,
    program: Program,
    shape: Shape,
}

impl<'a> Reducer<'a> {
    fn new(queue: &'a Queue, source: &Source, operator: &Operator) -> Result<Self> {
        let shape = Shape::for_reduction(queue.device(), source, operator);
        let shape = if operator.number_type().is_some() { shape } else { shape.without_teams() };
        let program =
            PROGRAMS.get(queue.device(), &(source.key(), operator.clone(), shape), || {
                let recipe =
                    shape.declare(operator.declare(source.declare(launch::recipe(), "in")));
                let recipe = (recipe.define("HAS_INITIAL", u8::from(operator.is_users())))
                    .file(match operator {
                        _ if shape.items == 1 => CHUNKS,
                        Operator::Users(..) => ORDERED,
                        _ => UNORDERED,
                    })
                    .file(TOTALS);
                // SAFETY: indices depend on lengths alone, and are below them. Runs are loaded only
                // from a span or a team's part of one that holds whole rows, and so they are aligned.
                unsafe { recipe.unchecked() }
            })?;
        Ok(Self { queue, program, shape })
    }

    /// `span` is a power of two, or a whole number of tiles.
    fn elements(&self, source: &Source, span: usize, out: &Buffer<u8>) -> Result<Event> {
        let len = source.len();
        let mut arguments = Vec::with_capacity(16);
        arguments.extend([Arg::untyped(out), len.into(), span.into()]);
        source.push_arguments(&mut arguments);
        let bytes = source.bytes().max(len * source.weight());
        let grid = launch::grid(self.queue.device(), len.div_ceil(span), self.shape.items, bytes);
        self.queue.launch(kernel(&self.program, "reduce"), grid, &arguments)
    }
}

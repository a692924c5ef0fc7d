//! Runs the body of a row of the table on a call's arguments.

use ferry_ir::{AddressSpace, Intrinsic, Scalar};

use super::emit::{Emitter, Lowered, Term};
use super::signature::Slot;
use super::table::{Body, Builtin};
use super::{Type, atomic, sub_group, work_group};

pub fn apply<'a>(
    e: &'a Emitter<'a>,
    builtin: &Builtin,
    result: Type,
    x: &[Term<'a>],
) -> Lowered<Option<Term<'a>>> {
    let by_lane = |compute: &dyn Fn(&[Term<'a>]) -> Lowered<Term<'a>>| {
        let lanes = (0..e.lanes).map(|lane| {
            let operands: Vec<_> = x.iter().map(|argument| argument.lane(lane)).collect();
            Ok(as_truth(compute(&operands)?, result))
        });
        Ok::<_, String>(e.compose(lanes.collect::<Lowered<Vec<_>>>()?))
    };
    Ok(Some(match builtin.body {
        Body::Intrinsic(Intrinsic::Sqrt) if e.rounds_correctly && x[0].scalar() == Scalar::F32 => {
            by_lane(&|x| e.library("rounded_sqrt", Scalar::F32, x))?
        }
        Body::Intrinsic(intrinsic) => by_lane(&|x| e.intrinsic(intrinsic, x))?,
        Body::Library(name) => match builtin.signature.parameters.last() {
            Some(Slot::Output) => with_second_result(name, x[0].scalar(), x)?,
            Some(Slot::IntsOutput) => with_second_result(name, Scalar::I32, x)?,
            _ => by_lane(&|x| e.library(name, x[0].scalar(), x))?,
        },
        Body::Lanes(compute) => by_lane(&|x| Ok(compute(x)))?,
        Body::TryLanes(compute) => by_lane(&|x| compute(e, x))?,
        Body::Whole(compute) => compute(e, x)?,
        Body::Effect(act) => {
            act(e, x);
            return Ok(None);
        }
        Body::WorkItem(query) => work_group::query(query, x[0]),
        Body::Atomic(op) => {
            let one = || e.integer(x[0].pointee().0, 1);
            atomic::modify(op, x[0], x.get(1).copied().unwrap_or_else(one))
        }
        Body::OrderedAtomic(op) => atomic::modify_in_order(op, x),
        Body::Shuffle(mode) => by_lane(&|x| Ok(sub_group::shuffle(mode, x[0], x[1])))?,
        Body::Collective(extent, reduction) => sub_group::collective(extent, reduction, x[0])?,
    }))
}

fn as_truth(lane: Term<'_>, result: Type) -> Term<'_> {
    match (lane.scalar(), result) {
        (Scalar::Bool, Type::Number(scalar, 1)) => lane.to(scalar),
        (Scalar::Bool, Type::Number(scalar, _)) => lane.pick(lane.emitter.integer(scalar, -1), 0),
        _ => lane,
    }
}

/// Calls a library function whose last parameter is a private pointer to a `second` result.
fn with_second_result<'a>(name: &str, second: Scalar, x: &[Term<'a>]) -> Lowered<Term<'a>> {
    let (e, inputs, destination) = (x[0].emitter, &x[..x.len() - 1], x[x.len() - 1]);
    let scratch = e.build(|builder, types| {
        let object = builder.new_object(types, name, second.id(), AddressSpace::Private);
        builder.object_address(types, object)
    });
    let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
    for lane in 0..e.lanes {
        let operands: Vec<_> = inputs.iter().map(|x| x.lane(lane)).chain([scratch]).collect();
        firsts.push(e.library(name, x[0].scalar(), &operands)?);
        seconds.push(scratch.load());
    }
    destination.pointing_to(second, e.lanes).store(e.compose(seconds));
    Ok(e.compose(firsts))
}

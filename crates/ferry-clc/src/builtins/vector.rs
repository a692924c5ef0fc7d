//! Choosing among bits and lanes.

use ferry_ir::Scalar;

use super::emit::{Emitter, Lowered, Term};

pub fn fold<'a>(vector: Term<'a>, join: fn(Term<'a>, Term<'a>) -> Term<'a>) -> Term<'a> {
    let lanes = vector.lanes();
    lanes[1..].iter().copied().fold(lanes[0], join)
}

pub fn select<'a>(x: &[Term<'a>]) -> Term<'a> {
    let is_scalar = x[0].emitter.lanes == 1;
    if is_scalar { x[2].to(Scalar::Bool) } else { x[2].top_bit_is_set() }.pick(x[1], x[0])
}

pub fn bit_select<'a>(x: &[Term<'a>]) -> Term<'a> {
    let (a, b, mask) = (x[0].bits(), x[1].bits(), x[2].bits());
    (a ^ (a ^ b) & mask).reinterpret(x[0].scalar())
}

/// `shuffle` and `shuffle2`. A tree of selects stays in registers, unlike an indexed array.
pub fn shuffle<'a>(e: &'a Emitter<'a>, x: &[Term<'a>]) -> Lowered<Term<'a>> {
    let (inputs, mask) = (&x[..x.len() - 1], x[x.len() - 1]);
    let inputs: Vec<_> = inputs.iter().flat_map(|input| input.spread()).collect();
    Ok(e.compose(mask.lanes().into_iter().map(|index| lane_at(&inputs, index))))
}

/// The lane at `index` modulo their count, which is a power of two.
pub fn lane_at<'a>(lanes: &[Term<'a>], index: Term<'a>) -> Term<'a> {
    if let Some(index) = index.known() {
        return lanes[index as usize % lanes.len()];
    }
    let (mut candidates, mut bit) = (lanes.to_vec(), 1);
    while candidates.len() > 1 {
        let is_odd = (index & bit).ne(0);
        candidates = candidates.chunks(2).map(|pair| is_odd.pick(pair[1], pair[0])).collect();
        bit *= 2;
    }
    candidates[0]
}

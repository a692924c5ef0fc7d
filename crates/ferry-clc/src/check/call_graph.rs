//! Refuses recursion, and chains of calls that are too long.

use ferry_ir::{Arena, Id};

use crate::error::{Error, Result};
use crate::limits::MAX_CALL_DEPTH;
use crate::source::Span;
use crate::typed::Function;

#[derive(Clone, Copy)]
enum Visit {
    NotYet,
    Open,
    /// With the length of the longest chain of calls below the function.
    Done(u32),
}

pub fn check(functions: &Arena<Function>) -> Result<()> {
    let mut visits = vec![Visit::NotYet; functions.len()];
    for (id, function) in functions.iter() {
        visit(functions, &mut visits, id, function.span, 0)?;
    }
    Ok(())
}

fn visit(
    functions: &Arena<Function>,
    visits: &mut [Visit],
    id: Id<Function>,
    called_at: Span,
    callers: u32,
) -> Result<u32> {
    let function = &functions[id];
    let height = match visits[id.index()] {
        Visit::Done(height) => height,
        Visit::Open => {
            let message = format!("`{}` calls itself, directly or through others", function.name);
            return Err(Error::new(called_at, message)
                .note("OpenCL C has no recursion; use a loop, with an array as its stack"));
        }
        Visit::NotYet if callers > MAX_CALL_DEPTH => 0,
        Visit::NotYet => {
            visits[id.index()] = Visit::Open;
            let mut height = 0;
            for &(callee, span) in function.body.iter().flat_map(|body| &body.calls) {
                height = height.max(1 + visit(functions, visits, callee, span, callers + 1)?);
            }
            visits[id.index()] = Visit::Done(height);
            height
        }
    };
    if callers + height > MAX_CALL_DEPTH {
        let message = format!("calls are nested past the limit of {MAX_CALL_DEPTH} levels here");
        return Err(Error::new(called_at, message));
    }
    Ok(height)
}

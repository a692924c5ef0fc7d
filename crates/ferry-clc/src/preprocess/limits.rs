//! Limits, far above real use, that keep a runaway program from taking all time and memory.

use super::Result;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Files open at once.
pub(super) const MAX_INCLUDE_DEPTH: usize = 200;
/// `#include` directives carried out in all.
pub(super) const MAX_INCLUDES: usize = 1 << 16;
/// Macro expansions and arguments that are under way at once.
pub(super) const MAX_MACRO_NESTING: usize = 1024;
/// Tokens in the preprocessed program.
pub(super) const MAX_OUTPUT_TOKENS: usize = 1 << 22;
/// Tokens read or copied, those that never reach the output included.
pub(super) const MAX_TOKENS_HANDLED: usize = 1 << 24;
/// Inlining copies a name once for each call.
const MAX_NAME_BYTES: usize = 255;
pub(super) const MAX_WARNINGS: usize = 100;

/// Text counts as tokens at this rate, or a few huge tokens could get round the limit.
const BYTES_PER_TOKEN: usize = 8;

/// Counts work against [`MAX_TOKENS_HANDLED`].
#[derive(Default)]
pub(super) struct Budget {
    spent: usize,
}

impl Budget {
    pub fn spend(&mut self, tokens: usize, span: Span) -> Result<()> {
        self.spent += tokens;
        if self.spent > MAX_TOKENS_HANDLED {
            return Err(past_limit(span, "macro expansion", MAX_TOKENS_HANDLED, "tokens handled"));
        }
        Ok(())
    }

    pub fn spend_on_text(&mut self, bytes: usize, span: Span) -> Result<()> {
        self.spend(bytes / BYTES_PER_TOKEN, span)
    }
}

pub(super) fn check_output(tokens: usize, span: Span) -> Result<()> {
    if tokens > MAX_OUTPUT_TOKENS {
        return Err(past_limit(span, "program size", MAX_OUTPUT_TOKENS, "tokens after expansion"));
    }
    Ok(())
}

pub(super) fn check_name(name: &str, span: Span) -> Result<()> {
    if name.len() > MAX_NAME_BYTES {
        return Err(past_limit(span, "name length", MAX_NAME_BYTES, "bytes"));
    }
    Ok(())
}

pub(super) fn past_limit(span: Span, name: &str, limit: usize, unit: &str) -> Diagnostic {
    Diagnostic::error(span, format!("this goes past the {name} limit of {limit} {unit}"))
}

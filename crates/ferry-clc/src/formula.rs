//! A user's text that must be exactly one expression of some named numbers, so that it can stand
//! inside a program that has no bounds checks.

use ferry_ir::{BinaryOp, Capabilities, Scalar};

use crate::analysis::Analysis;
use crate::error::{Error, Failure, Result, fail};
use crate::lexer::Lexer;
use crate::options::Options;
use crate::predefined::Predefined;
use crate::preprocess::NoIncludes;
use crate::source::{FileId, Sources, Span, Symbol};
use crate::syntax::ast::{BaseType, Binary, Expr, ExprKind, TypeName, Unary};
use crate::token::{Punct, Token, TokenKind};
use crate::{builtins, check, syntax};

/// An expression that only computes: it defines nothing, changes nothing and reaches no memory.
#[derive(Clone, Debug)]
pub struct Formula {
    /// A `bool` is given as `U8`.
    pub result: Scalar,
    /// The expression on one line, with no macro or comment, and its parameters named `p0`, `p1`
    /// and so on.
    pub code: String,
    pub operators: usize,
    pub calls: usize,
}

/// Checks `text`, which messages place in a file called `name`. The caller's stack must have
/// [`STACK_BYTES`](crate::STACK_BYTES).
pub fn check_formula(
    name: &str,
    text: &str,
    parameters: &[(&str, Scalar)],
    capabilities: &Capabilities,
) -> std::result::Result<Formula, Failure> {
    let capabilities = &crate::usable(capabilities);
    let mut analysis = Analysis::new(capabilities);
    let formula = run(&mut analysis, name, text, parameters, capabilities);
    formula.map_err(|error| Failure::new(&[error], &analysis.sources))
}

fn run(
    analysis: &mut Analysis<'_>,
    name: &str,
    text: &str,
    parameters: &[(&str, Scalar)],
    capabilities: &Capabilities,
) -> Result<Formula> {
    let options = Options::default();
    let predefined = Predefined::new(&options, capabilities);
    let declare = |&(name, ty)| Ok((parameter(name, &predefined, &mut analysis.sources)?, ty));
    let parameters = parameters.iter().map(declare).collect::<Result<Vec<_>>>()?;
    let file = analysis.sources.add_file(name, text)?;
    refuse_directives(file, &mut analysis.sources)?;
    let tokens = analysis.tokens(file, &options, &NoIncludes)?;
    let Analysis { sources, warnings, .. } = analysis;
    let code = respell(&tokens, &parameters, sources);
    let expr = syntax::parse_expression(tokens, sources, warnings)?;
    let mut formula = Formula { result: Scalar::U8, code, operators: 0, calls: 0 };
    formula.admit(&expr, sources)?;
    let result = check::scalar_expression(&expr, &parameters, sources, capabilities)?;
    Ok(Formula { result: if result == Scalar::Bool { Scalar::U8 } else { result }, ..formula })
}

fn parameter(name: &str, predefined: &Predefined<'_>, sources: &mut Sources) -> Result<Symbol> {
    let symbol = sources.intern(name);
    let lexemes = Lexer::split(name, sources).unwrap_or_default();
    let why = if !matches!(lexemes[..], [only] if only.identifier() == Some(symbol)) {
        "a name is letters, digits and underscores, and starts with no digit"
    } else if syntax::is_reserved(name) || predefined.body(name).is_some() || name.starts_with("__")
    {
        "it has a meaning in OpenCL C"
    } else {
        return Ok(symbol);
    };
    fail(Span::NONE, format!("`{}` cannot name an operand: {why}", name.escape_debug()))
}

fn refuse_directives(file: FileId, sources: &mut Sources) -> Result<()> {
    let (mut lexer, pragma) = (Lexer::for_file(sources, file), sources.intern("_Pragma"));
    loop {
        match lexer.next(sources)? {
            lexeme if lexeme.is_end() => return Ok(()),
            lexeme if lexeme.is(Punct::Hash) || lexeme.identifier() == Some(pragma) => {
                return refuse(lexeme.span, "have a directive");
            }
            _ => {}
        }
    }
}

fn refuse<T>(span: Span, what: &str) -> Result<T> {
    Err(Error::new(span, format!("this expression cannot {what}"))
        .note("it computes one number from its operands, with operators and built-in functions"))
}

fn respell(tokens: &[Token], parameters: &[(Symbol, Scalar)], sources: &Sources) -> String {
    let is = |at: usize, punct| tokens.get(at).is_some_and(|t| t.kind == TokenKind::Punct(punct));
    let spelling = |at: usize| {
        let kind = tokens[at].kind;
        // A lane or a built-in function may have a parameter's name.
        let is_value = !is(at.wrapping_sub(1), Punct::Dot) && !is(at + 1, Punct::LParen);
        match parameters.iter().position(|&(name, _)| kind == TokenKind::Identifier(name)) {
            Some(position) if is_value => format!("p{position}"),
            _ => kind.spelling(sources).to_owned(),
        }
    };
    (0..tokens.len() - 1).map(spelling).collect::<Vec<_>>().join(" ")
}

impl Formula {
    /// Counts an expression's parts, and refuses those that do more than compute.
    fn admit(&mut self, expr: &Expr, sources: &Sources) -> Result<()> {
        let parts: Vec<&Expr> = match &expr.kind {
            ExprKind::Name(_) | ExprKind::Number(_) => return Ok(()),
            ExprKind::QueryOfType(_, ty) => return require_plain(ty),
            ExprKind::Unary(Unary::Address | Unary::Dereference, _)
            | ExprKind::Member { through_pointer: true, .. }
            | ExprKind::String(_) => return refuse(expr.span, "use memory"),
            ExprKind::Index(..) => {
                return refuse(expr.span, "index an array, whose name stands for one element");
            }
            ExprKind::Assign(..) | ExprKind::Step { .. } => return refuse(expr.span, "assign"),
            ExprKind::Comma(_) => return refuse(expr.span, "have several parts between commas"),
            ExprKind::Statements(_) => return refuse(expr.span, "have statements"),
            ExprKind::CompoundLiteral(..) => return refuse(expr.span, "define an object"),
            ExprKind::Binary(Binary::Arithmetic(BinaryOp::Multiply), _, right)
                if matches!(right.kind, ExprKind::Unary(Unary::Dereference, _)) =>
            {
                return fail(expr.span, "OpenCL C has no `**`; for a power, use `pow(x, y)`");
            }
            ExprKind::Unary(_, operand)
            | ExprKind::QueryOfExpr(_, operand)
            | ExprKind::Member { base: operand, .. } => vec![operand],
            ExprKind::Binary(_, left, right) => vec![left, right],
            ExprKind::Conditional(parts) => parts.iter().collect(),
            ExprKind::Cast(ty, operand) => require_plain(ty).map(|()| vec![&**operand])?,
            ExprKind::VectorLiteral(ty, parts) => {
                require_plain(ty).map(|()| parts.iter().collect())?
            }
            ExprKind::Call(callee, arguments) => {
                if let ExprKind::Name(name) = callee.kind
                    && builtins::does_more_than_compute(sources.text(name))
                {
                    return refuse(callee.span, &format!("call `{}`", sources.text(name)));
                }
                self.calls += 1;
                arguments.iter().chain([&**callee]).collect()
            }
        };
        self.operators += 1;
        parts.into_iter().try_for_each(|part| self.admit(part, sources))
    }
}

fn require_plain(ty: &TypeName) -> Result<()> {
    let TypeName { specifiers, declarator } = ty;
    let is_plain = matches!(specifiers.base, BaseType::Scalar(_) | BaseType::Named(_))
        && specifiers.attributes.is_empty()
        && declarator.attributes.is_empty()
        && declarator.derivations.is_empty();
    if is_plain { Ok(()) } else { refuse(specifiers.span, "name a type that is not a number's") }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARAMETERS: &[(&str, Scalar)] = &[("x", Scalar::F32), ("length", Scalar::U8)];

    fn check(text: &str, parameters: &[(&str, Scalar)]) -> std::result::Result<Formula, String> {
        check_formula("text", text, parameters, &Capabilities::full()).map_err(|e| e.to_string())
    }

    #[test]
    fn the_type_is_that_of_c() {
        let cases = [
            ("x", Scalar::F32),
            ("x * 0.5", Scalar::F64),
            ("sqrt(x * x) + M_PI_F", Scalar::F32),
            ("length", Scalar::U8),
            ("length + length", Scalar::I32),
            ("x < 1", Scalar::I32),
            ("(bool)x", Scalar::U8),
            ("convert_short_sat(x)", Scalar::I16),
            ("x > 0 ? as_uint(x) : sizeof x", Scalar::U64),
        ];
        for (text, ty) in cases {
            assert_eq!(check(text, PARAMETERS).unwrap().result, ty, "{text}");
        }
    }

    #[test]
    fn the_code_is_one_line_of_tokens() {
        let text = "length((float2)(x, length).x) /* } */ \\\n + CHAR_BIT // {";
        assert_eq!(
            check(text, PARAMETERS).unwrap().code,
            "length ( ( float2 ) ( p0 , p1 ) . x ) + 8"
        );
    }

    #[test]
    fn all_else_is_refused() {
        let cases = [
            ("", "expected an expression"),
            ("x; x", "expected the end of the expression"),
            ("x) + (x", "expected the end of the expression"),
            ("x; } kernel void k() {", "expected the end of the expression"),
            ("x /* open", "comment"),
            ("0,5 * x", "commas"),
            ("x\n#define RUN 1", "directive"),
            ("%:include \"/etc/passwd\"\nx", "directive"),
            ("_Pragma(\"once\") x", "directive"),
            ("x = 1", "assign"),
            ("x++", "assign"),
            ("({ x; })", "statements"),
            ("(float[]){ x }", "object"),
            ("*&x", "memory"),
            ("x ** 2", "use `pow(x, y)`"),
            ("x[1]", "index"),
            ("sizeof \"text\"", "memory"),
            ("(long)(global int *)8", "type"),
            ("sizeof(struct s { int a; })", "type"),
            ("(typeof(({ x; })))x", "type"),
            ("vload4(0, 0).x", "call `vload4`"),
            ("frexp(x, 0)", "call `frexp`"),
            ("atomic_inc(0)", "call `atomic_inc`"),
            ("(get_global_id)(0)", "call `get_global_id`"),
            ("sub_group_reduce_add(x)", "call `sub_group_reduce_add`"),
            ("barrier(1)", "call `barrier`"),
            ("printf(0)", "call `printf`"),
            ("in_load1(x)", "`in_load1`"),
            ("p0", "`p0`"),
            ("(float2)(x)", "one number"),
        ];
        for (text, words) in cases {
            let message = check(text, PARAMETERS).unwrap_err();
            assert!(message.contains(words) && message.contains("text:"), "{text}: {message}");
        }
    }

    #[test]
    fn a_name_is_a_free_identifier() {
        for name in
            ["", "2x", "a b", "a)", "a//", " a", "int", "float4", "global", "NAN", "__LINE__"]
        {
            let message = check("1", &[(name, Scalar::I32)]).unwrap_err();
            assert!(message.contains("cannot name an operand"), "{name}: {message}");
        }
        assert!(check("a", &[("a", Scalar::I32); 2]).unwrap_err().contains("already declared"));
    }
}

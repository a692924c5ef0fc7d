//! What stands before a declarator: the base type, its qualifiers, and attributes.

use ferry_ir::Scalar;

use super::ast::{Attribute, BaseType, Declarator, Enum, Name, Qualifiers, Record, Specifiers};
use super::keyword::Keyword;
use super::{NameKind, Parser};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result, fail};
use crate::source::Span;
use crate::token::{Punct, TokenKind};

/// The arguments of any other attribute are skipped, since they may be types.
const ATTRIBUTES_OF_EXPRESSIONS: [&str; 5] =
    ["aligned", "reqd_work_group_size", "opencl_unroll_hint", "ext_vector_type", "vector_size"];

impl Parser<'_> {
    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let start = self.position;
        let (mut qualifiers, mut attributes) = (Qualifiers::default(), Vec::new());
        let (mut storage, mut is_kernel) = (None, false);
        let (mut base, mut words, mut span) = (None, Vec::new(), None::<Span>);
        loop {
            self.qualifiers(&mut qualifiers, &mut attributes)?;
            let here = self.peek().span;
            match self.keyword() {
                Some(Keyword::Storage(class)) => {
                    if storage.replace(class).is_some_and(|earlier| earlier != class) {
                        return fail(here, "use only one of `typedef`, `extern` and `static`");
                    }
                    self.advance();
                }
                Some(keyword @ (Keyword::Kernel | Keyword::Hint)) => {
                    is_kernel |= keyword == Keyword::Kernel;
                    self.advance();
                }
                Some(Keyword::KernelExec) => {
                    is_kernel = true;
                    self.advance();
                    self.skip_parentheses()?;
                }
                Some(keyword) if keyword.is_specifier() => {
                    let is_word = !matches!(
                        keyword,
                        Keyword::Struct | Keyword::Union | Keyword::Enum | Keyword::Typeof
                    );
                    if base.is_some() || (!is_word && !words.is_empty()) {
                        return Err(Error::new(here, "this declaration already has a type")
                            .note("a `;` may be missing before this"));
                    }
                    span = Some(span.map_or(here, |span| span.to(here)));
                    self.advance();
                    if is_word {
                        words.push(keyword);
                    } else {
                        base = Some(self.nested(|parser| parser.composite_type(keyword))?);
                    }
                }
                None if span.is_none() && self.starts_type(0) => {
                    base = Some(BaseType::Named(self.expect_name()?));
                    span = Some(here);
                }
                _ => break,
            }
        }
        let here = self.peek().span;
        let base = match (base, span) {
            (Some(base), _) => base,
            (None, Some(span)) => base_of_words(&words)
                .ok_or_else(|| Error::new(span, "these words do not make a type together"))?,
            (None, None) => self.implicit_int(self.position > start, is_kernel)?,
        };
        let span = span.unwrap_or(here);
        Ok(Specifiers { base, span, qualifiers, storage, is_kernel, attributes })
    }

    fn implicit_int(&mut self, has_specifiers: bool, is_kernel: bool) -> Result<BaseType> {
        let Some(name) = self.name_at(0) else { return Err(self.unexpected("a type")) };
        let ends_declarator = [Punct::Assign, Punct::Semicolon, Punct::Comma, Punct::RParen]
            .into_iter()
            .any(|punct| self.is_at(1, punct));
        if is_kernel && self.is_at(1, Punct::LParen) {
            return fail(name.span, "a kernel needs the return type `void` before its name");
        }
        if !(has_specifiers && ends_declarator) {
            let text = self.sources.text(name.symbol);
            let error = Error::new(name.span, format!("unknown type name `{text}`"));
            return Err(match text {
                "__global__" => error
                    .note("in OpenCL C this is `kernel`, and its buffers are `global` pointers"),
                "__shared__" => error.note("in OpenCL C this is `local`"),
                "__constant__" => error.note("in OpenCL C this is `constant`"),
                "__device__" | "__host__" => {
                    error.note("in OpenCL C a function needs no such word")
                }
                _ => error,
            });
        }
        self.warnings.push(Diagnostic::warning(name.span, "this has no type, so it is an `int`"));
        Ok(BaseType::Scalar(Scalar::I32))
    }

    pub(super) fn qualifiers(
        &mut self,
        into: &mut Qualifiers,
        attributes: &mut Vec<Attribute>,
    ) -> Result<()> {
        loop {
            self.attributes(attributes)?;
            match self.keyword() {
                Some(Keyword::Const) => into.is_const = true,
                Some(Keyword::Volatile) => into.is_volatile = true,
                Some(Keyword::Restrict) => into.is_restrict = true,
                Some(Keyword::Space(space)) => {
                    if let Some(earlier) = into.space.replace(space).filter(|&e| e != space) {
                        let (first, second) = (earlier.name(), space.name());
                        let message = format!("a type cannot be both `{first}` and `{second}`");
                        return fail(self.peek().span, message);
                    }
                }
                _ => return Ok(()),
            }
            self.advance();
        }
    }

    /// What follows `struct`, `union`, `enum` or `typeof`.
    fn composite_type(&mut self, keyword: Keyword) -> Result<BaseType> {
        if keyword == Keyword::Typeof {
            let open = self.expect(Punct::LParen)?;
            let base = if self.starts_type(0) {
                BaseType::OfType(Box::new(self.type_name()?))
            } else {
                BaseType::OfExpr(Box::new(self.expression()?))
            };
            self.close(Punct::RParen, open)?;
            return Ok(base);
        }
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        let tag = self.eat_name();
        let has_body = self.at(Punct::LBrace);
        if tag.is_none() && !has_body {
            return Err(self.unexpected("a name or `{`"));
        }
        let (mut enumerators, mut members) = (None, None);
        if has_body {
            if keyword == Keyword::Enum {
                enumerators = Some(self.braced_list(|parser| {
                    let name = parser.expect_name()?;
                    let value = parser.eat(Punct::Assign).then(|| parser.assignment());
                    parser.names.declare(name.symbol, NameKind::Value);
                    Ok((name, value.transpose()?))
                })?);
            } else {
                members = Some(self.members()?);
            }
            self.attributes(&mut attributes)?;
        }
        Ok(if keyword == Keyword::Enum {
            BaseType::Enum(Box::new(Enum { tag, enumerators, attributes }))
        } else {
            let is_union = keyword == Keyword::Union;
            BaseType::Record(Box::new(Record { is_union, tag, members, attributes }))
        })
    }

    fn members(&mut self) -> Result<Vec<(Specifiers, Vec<Declarator>)>> {
        let open = self.advance();
        let mut members = Vec::new();
        while !self.at(Punct::RBrace) && self.peek().kind != TokenKind::End {
            if self.eat(Punct::Semicolon) {
                continue;
            }
            let specifiers = self.specifiers()?;
            let mut declarators = Vec::new();
            let mut has_more = !self.at(Punct::Semicolon);
            while has_more {
                if !self.at(Punct::Colon) {
                    declarators.push(self.named_declarator()?.0);
                }
                if self.at(Punct::Colon) {
                    let message = "OpenCL C has no bit-fields; use shifts and masks on an integer";
                    return fail(self.peek().span, message);
                }
                has_more = self.eat(Punct::Comma);
            }
            if !self.at(Punct::RBrace) {
                self.expect(Punct::Semicolon)?;
            }
            members.push((specifiers, declarators));
        }
        self.close(Punct::RBrace, open)?;
        Ok(members)
    }

    pub(super) fn attribute_name(&self, name: Name) -> &str {
        self.sources.text(name.symbol).trim_matches('_')
    }

    pub(super) fn attributes(&mut self, into: &mut Vec<Attribute>) -> Result<()> {
        while self.eat_keyword(Keyword::Attribute) {
            let outer = self.expect(Punct::LParen)?;
            let inner = self.expect(Punct::LParen)?;
            while let TokenKind::Identifier(symbol) = self.peek().kind {
                let name = Name { symbol, span: self.advance() };
                let mut arguments = Vec::new();
                if self.at(Punct::LParen) {
                    if ATTRIBUTES_OF_EXPRESSIONS.contains(&self.attribute_name(name)) {
                        arguments = self.arguments()?;
                    } else {
                        self.skip_parentheses()?;
                    }
                }
                into.push(Attribute { name, arguments });
                if !self.eat(Punct::Comma) {
                    break;
                }
            }
            self.close(Punct::RParen, inner)?;
            self.close(Punct::RParen, outer)?;
        }
        Ok(())
    }

    fn skip_parentheses(&mut self) -> Result<Span> {
        let open = self.expect(Punct::LParen)?;
        let mut depth = 0usize;
        loop {
            match self.peek().kind {
                TokenKind::Punct(Punct::LParen) => depth += 1,
                TokenKind::Punct(Punct::RParen) if depth > 0 => depth -= 1,
                TokenKind::Punct(Punct::RParen) | TokenKind::End => {
                    return self.close(Punct::RParen, open);
                }
                _ => {}
            }
            self.advance();
        }
    }
}

/// The type that words such as `unsigned long int` name, in any order.
fn base_of_words(words: &[Keyword]) -> Option<BaseType> {
    use Keyword::{Char, Double, Float, Int, Long, Short, Signed, Unsigned, Void};
    let count = |keyword| words.iter().filter(|&&word| word == keyword).count();
    let sizes: Vec<_> =
        words.iter().copied().filter(|word| !matches!(word, Signed | Unsigned | Int)).collect();
    if count(Signed) + count(Unsigned) > 1 || count(Int) > 1 {
        return None;
    }
    let integer = match (words, &sizes[..]) {
        ([Void], _) => return Some(BaseType::Void),
        ([Float], _) => return Some(BaseType::Scalar(Scalar::F32)),
        ([Double], _) => return Some(BaseType::Scalar(Scalar::F64)),
        (_, [Char]) if count(Int) == 0 => Scalar::I8,
        (_, [Short]) => Scalar::I16,
        (_, []) => Scalar::I32,
        (_, [Long] | [Long, Long]) => Scalar::I64,
        _ => return None,
    };
    Some(BaseType::Scalar(integer.integer(count(Unsigned) == 0)))
}

//! Declarations, type names and initialisers.

use ferry_ir::Scalar;

use super::ast::{
    Attribute, BaseType, Declaration, Declarator, Derivation, Designator, Enum, Initializer, Item,
    Name, Qualifiers, Record, Specifiers, Storage, TypeName,
};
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
    pub(super) fn item(&mut self) -> Result<Item> {
        if self.keyword() == Some(Keyword::StaticAssert) {
            return Ok(Item::Declaration(self.declaration()?));
        }
        let specifiers = self.specifiers()?;
        if self.eat(Punct::Semicolon) {
            let declarators = Vec::new();
            return Ok(Item::Declaration(Declaration::Names { specifiers, declarators }));
        }
        let declarator = self.declared_name(&specifiers)?;
        match declarator.derivations.last() {
            Some(Derivation::Function { parameters, .. }) if self.at(Punct::LBrace) => {
                let body = self.scoped(|parser| {
                    for name in parameters.iter().filter_map(|each| each.declarator.name) {
                        parser.names.declare(name.symbol, NameKind::Value);
                    }
                    parser.compound()
                })?;
                Ok(Item::Function { specifiers, declarator, body, end: self.previous_span() })
            }
            _ => Ok(Item::Declaration(self.rest_of_declaration(specifiers, declarator)?)),
        }
    }

    pub(super) fn declaration(&mut self) -> Result<Declaration> {
        if self.eat_keyword(Keyword::StaticAssert) {
            let open = self.expect(Punct::LParen)?;
            let condition = self.assignment()?;
            let message = if self.eat(Punct::Comma) { self.strings()? } else { Vec::new() };
            self.close(Punct::RParen, open)?;
            self.expect(Punct::Semicolon)?;
            return Ok(Declaration::StaticAssert { condition, message });
        }
        let specifiers = self.specifiers()?;
        if self.eat(Punct::Semicolon) {
            return Ok(Declaration::Names { specifiers, declarators: Vec::new() });
        }
        let first = self.declared_name(&specifiers)?;
        if self.at(Punct::LBrace) && matches!(first.derivations[..], [Derivation::Function { .. }])
        {
            return Err(Error::new(first.span, "a function cannot be defined inside another")
                .note("the function before this one may lack its closing `}`"));
        }
        self.rest_of_declaration(specifiers, first)
    }

    fn rest_of_declaration(
        &mut self,
        specifiers: Specifiers,
        mut declarator: Declarator,
    ) -> Result<Declaration> {
        let mut declarators = Vec::new();
        loop {
            let initializer = self.eat(Punct::Assign).then(|| self.initializer()).transpose()?;
            declarators.push((declarator, initializer));
            if !self.eat(Punct::Comma) {
                self.expect(Punct::Semicolon)?;
                return Ok(Declaration::Names { specifiers, declarators });
            }
            declarator = self.declared_name(&specifiers)?;
        }
    }

    /// A declarator whose name comes into scope.
    fn declared_name(&mut self, specifiers: &Specifiers) -> Result<Declarator> {
        let (declarator, name) = self.named_declarator()?;
        let makes_vector = |attribute: &Attribute| {
            matches!(self.attribute_name(attribute.name), "ext_vector_type" | "vector_size")
        };
        let kind = if specifiers.storage != Some(Storage::Typedef) {
            NameKind::Value
        } else if self.is_vector(specifiers, &declarator)
            || specifiers.attributes.iter().chain(&declarator.attributes).any(makes_vector)
        {
            NameKind::VectorType
        } else {
            NameKind::Type
        };
        self.names.declare(name.symbol, kind);
        Ok(declarator)
    }

    fn named_declarator(&mut self) -> Result<(Declarator, Name)> {
        let declarator = self.declarator()?;
        if let Some(name) = declarator.name {
            return Ok((declarator, name));
        }
        let before = self.position.saturating_sub(1);
        if let Some(Keyword::Space(_) | Keyword::Kernel) = self.keywords[before] {
            let word = self.tokens[before].kind.spelling(self.sources);
            let message = format!("`{word}` is a keyword in OpenCL C; choose another name");
            return fail(self.previous_span(), message);
        }
        Err(self.unexpected("a name"))
    }

    pub(super) fn is_vector(&self, specifiers: &Specifiers, declarator: &Declarator) -> bool {
        declarator.derivations.is_empty()
            && matches!(specifiers.base,
                BaseType::Named(name) if self.kind_of(name) == NameKind::VectorType)
    }

    fn specifiers(&mut self) -> Result<Specifiers> {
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
            return fail(name.span, format!("unknown type name `{text}`"));
        }
        self.warnings.push(Diagnostic::warning(name.span, "this has no type, so it is an `int`"));
        Ok(BaseType::Scalar(Scalar::I32))
    }

    fn qualifiers(&mut self, into: &mut Qualifiers, attributes: &mut Vec<Attribute>) -> Result<()> {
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

    fn attribute_name(&self, name: Name) -> &str {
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

    /// A declarator with a name or without.
    fn declarator(&mut self) -> Result<Declarator> {
        let (mut derivations, mut attributes) = (Vec::new(), Vec::new());
        self.attributes(&mut attributes)?;
        while self.eat(Punct::Star) {
            let mut qualifiers = Qualifiers::default();
            self.qualifiers(&mut qualifiers, &mut attributes)?;
            derivations.push(Derivation::Pointer(qualifiers));
        }
        if self.at(Punct::Amp) {
            return fail(self.peek().span, "OpenCL C has no references; use a pointer");
        }
        let mut inner = Vec::new();
        let mut span = self.peek().span;
        let mut name = self.eat_name();
        let has_inner = self.at(Punct::LParen) && !self.is_at(1, Punct::RParen);
        if name.is_none() && has_inner && !self.starts_type(1) {
            let open = self.advance();
            let declarator = self.nested(Self::declarator)?;
            self.close(Punct::RParen, open)?;
            (name, span, inner) = (declarator.name, declarator.span, declarator.derivations);
            attributes.extend(declarator.attributes);
        }
        let mut suffixes = Vec::new();
        loop {
            self.attributes(&mut attributes)?;
            if self.at(Punct::LBracket) {
                let open = self.advance();
                let mut qualifiers = Qualifiers::default();
                self.eat_keyword(Keyword::Storage(Storage::Static));
                self.qualifiers(&mut qualifiers, &mut attributes)?;
                let length = (!self.at(Punct::RBracket)).then(|| self.nested(Self::assignment));
                suffixes.push(Derivation::Array(length.transpose()?, qualifiers));
                self.close(Punct::RBracket, open)?;
            } else if self.at(Punct::LParen) {
                suffixes.push(self.scoped(Self::parameters)?);
            } else {
                break;
            }
        }
        derivations.extend(suffixes.into_iter().rev().chain(inner));
        Ok(Declarator { name, span, derivations, attributes })
    }

    fn parameters(&mut self) -> Result<Derivation> {
        let open = self.advance();
        let (mut parameters, mut is_variadic) = (Vec::new(), false);
        if self.keyword() == Some(Keyword::Void) && self.is_at(1, Punct::RParen) {
            self.advance();
        }
        let mut has_more = !self.at(Punct::RParen);
        while has_more {
            if self.eat(Punct::Ellipsis) {
                is_variadic = true;
                break;
            }
            let specifiers = self.specifiers()?;
            let declarator = self.declarator()?;
            if let Some(name) = declarator.name {
                self.names.declare(name.symbol, NameKind::Value);
            }
            parameters.push(TypeName { specifiers, declarator });
            has_more = self.eat(Punct::Comma);
        }
        self.close(Punct::RParen, open)?;
        Ok(Derivation::Function { parameters, is_variadic })
    }

    pub(super) fn type_name(&mut self) -> Result<TypeName> {
        let specifiers = self.specifiers()?;
        let declarator = self.declarator()?;
        match declarator.name {
            Some(name) => fail(name.span, "expected `)` after the type, but found a name"),
            None => Ok(TypeName { specifiers, declarator }),
        }
    }

    pub(super) fn initializer(&mut self) -> Result<Initializer> {
        if !self.at(Punct::LBrace) {
            return Ok(Initializer::Expr(self.assignment()?));
        }
        let open = self.peek().span;
        let items =
            self.braced_list(|parser| Ok((parser.designators()?, parser.initializer()?)))?;
        Ok(Initializer::List(items, open))
    }

    fn designators(&mut self) -> Result<Vec<Designator>> {
        let mut designators = Vec::new();
        loop {
            if self.eat(Punct::Dot) {
                designators.push(Designator::Field(self.expect_name()?));
            } else if self.at(Punct::LBracket) {
                let open = self.advance();
                designators.push(Designator::Index(self.assignment()?));
                self.close(Punct::RBracket, open)?;
            } else {
                if !designators.is_empty() {
                    self.expect(Punct::Assign)?;
                }
                return Ok(designators);
            }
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

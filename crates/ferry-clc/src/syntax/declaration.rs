//! Declarations, declarators and initialisers.

use super::ast::{
    Attribute, BaseType, Declaration, Declarator, Derivation, Designator, Initializer, Item, Name,
    Qualifiers, Specifiers, Storage, TypeName,
};
use super::keyword::Keyword;
use super::{NameKind, Parser};
use crate::error::{Error, Result, fail};
use crate::token::Punct;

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

    pub(super) fn named_declarator(&mut self) -> Result<(Declarator, Name)> {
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

//! `printf`: checks a call against its format, and appends a record for the host to print. See
//! [`PrintFormat`] for the buffer's layout.

use ferry_ir::{
    AddressSpace, AtomicOp, MemoryOrder, Op, PrintConversion, PrintCount, PrintFormat, PrintPiece,
    PrintSubject, Scalar, Statement,
};

use super::convert::{parse_lanes, words};
use super::emit::{Emitter, Term};
use super::{Argument, Error, Type, atomic};

/// Fills `format` from the first argument, and gives the parameters' types.
pub fn check(
    format: &mut PrintFormat,
    arguments: &[Argument<'_>],
    size_type: Scalar,
    warnings: &mut Vec<String>,
) -> Result<Vec<Type>, Error> {
    let Some(text) = arguments.first().and_then(|first| first.text) else {
        let error = Error::new("the format of `printf` must be a string literal".to_owned());
        return Err(Error { argument: (!arguments.is_empty()).then_some(0), ..error });
    };
    let parameters = vec![Type::Text];
    let mut reader = Reader { rest: until_nul(text), arguments, parameters, size_type, warnings };
    while !reader.rest.is_empty() {
        let plain = reader.take_while(|byte| byte != b'%');
        format.pieces.push(if !plain.is_empty() {
            PrintPiece::Text(plain.to_vec())
        } else if reader.eat("%%") {
            PrintPiece::Text(b"%".to_vec())
        } else {
            PrintPiece::Conversion(reader.conversion()?)
        });
    }
    if format.record_words() > PrintFormat::MAX_RECORD_WORDS {
        let most = PrintFormat::MAX_RECORD_WORDS - 1;
        return Err(Error::new(format!(
            "one `printf` takes at most {most} 32-bit words of values"
        )));
    }
    let mut parameters = reader.parameters;
    for (index, unused) in arguments.iter().enumerate().skip(parameters.len()) {
        warnings.push(format!("the format of `printf` does not use argument {}", index + 1));
        parameters.push(match unused.ty {
            Type::Void | Type::Other => {
                return Err(Error::wrong_argument("printf", index, unused.ty, "a number"));
            }
            _ if unused.text.is_some() => Type::Text,
            ty => ty,
        });
    }
    Ok(parameters)
}

fn until_nul(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == 0).next().unwrap_or(text)
}

struct Reader<'a, 'b> {
    rest: &'a [u8],
    arguments: &'b [Argument<'a>],
    /// One for each argument that is used so far.
    parameters: Vec<Type>,
    size_type: Scalar,
    warnings: &'b mut Vec<String>,
}

impl<'a> Reader<'a, '_> {
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let length = self.rest.iter().take_while(|&&byte| wanted(byte)).count();
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn digits(&mut self) -> &'a str {
        str::from_utf8(self.take_while(|byte| byte.is_ascii_digit())).unwrap_or_default()
    }

    fn next_argument(&self) -> Result<(usize, Argument<'a>), Error> {
        let index = self.parameters.len();
        let missing = "the format of `printf` has more conversions than there are arguments";
        let argument = self.arguments.get(index).ok_or_else(|| Error::new(missing.into()).at(0))?;
        Ok((index, *argument))
    }

    /// A width or a precision, where no digits mean 0.
    fn count(&mut self) -> Result<PrintCount, Error> {
        if self.eat("*") {
            let (index, argument) = self.next_argument()?;
            if !matches!(argument.ty, Type::Number(scalar, 1) if scalar.is_integer()) {
                return Err(Error::wrong_argument("printf", index, argument.ty, "an int, for `*`"));
            }
            self.parameters.push(Type::Number(Scalar::I32, 1));
            return Ok(PrintCount::Argument);
        }
        let most = PrintCount::MAX;
        match self.digits() {
            "" => Ok(PrintCount::Fixed(0)),
            digits => {
                digits.parse().ok().filter(|&n| n <= most).map(PrintCount::Fixed).ok_or_else(|| {
                    Error::new(format!("a width or precision of `printf` is at most {most}")).at(0)
                })
            }
        }
    }

    fn conversion(&mut self) -> Result<PrintConversion, Error> {
        let whole = self.rest;
        self.eat("%");
        let flags = self.take_while(|byte| b"-+ #0".contains(&byte)).to_vec();
        let width = self.count()?;
        let precision = if self.eat(".") { Some(self.count()?) } else { None };
        let lanes =
            if self.eat("v") { parse_lanes(self.digits()).filter(|&n| n > 1) } else { Some(1) };
        let length = ["hh", "hl", "h", "ll", "l", "z", "t", "j"].into_iter().find(|l| self.eat(l));
        let letter = self.rest.split_off_first().copied().unwrap_or_default();
        let spelled = String::from_utf8_lossy(&whole[..whole.len() - self.rest.len()]);
        let is_known = b"diouxXfFeEgGaA".contains(&letter);
        let Some(lanes) = lanes.filter(|&n| is_known || n == 1 && b"csp".contains(&letter)) else {
            let message = format!("`{}` is not a conversion of `printf`", spelled.escape_debug());
            return Err(Error::new(message).at(0).note("a percent sign is written %%"));
        };
        let subject = self.subject(&spelled, letter, length, lanes)?;
        Ok(PrintConversion { flags, width, precision, letter, subject })
    }

    /// An argument of the wrong kind of number is converted by value, where C would print junk.
    fn subject(
        &mut self,
        spelled: &str,
        letter: u8,
        length: Option<&str>,
        lanes: u8,
    ) -> Result<PrintSubject, Error> {
        let (index, argument) = self.next_argument()?;
        let wrong = |expected: &str| {
            let expected = format!("{expected}, for `{spelled}`");
            Error::wrong_argument("printf", index, argument.ty, &expected)
        };
        let given = match (letter, argument.ty) {
            (b's', _) => {
                let text = argument.text.ok_or_else(|| wrong("a string literal"))?;
                self.parameters.push(Type::Text);
                return Ok(PrintSubject::Text(until_nul(text).to_vec()));
            }
            (b'p', Type::Pointer { .. }) => {
                self.parameters.push(argument.ty);
                return Ok(PrintSubject::Numbers(self.size_type, 1));
            }
            (b'p', _) => return Err(wrong("a pointer")),
            (_, Type::Number(given, given_lanes)) if given_lanes == lanes => given,
            (_, Type::Number(_, 2..)) if lanes == 1 => {
                return Err(wrong("a scalar").note("a float4 is printed with %v4hlf"));
            }
            _ if lanes == 1 => return Err(wrong("a number")),
            _ => return Err(wrong(&format!("a vector of {lanes} lanes"))),
        };
        let wants_float = b"fFeEgGaA".contains(&letter);
        if wants_float != given.is_float() {
            let given = argument.ty.describe();
            self.warnings.push(format!("`printf` converts `{given}` to suit `{spelled}`"));
        }
        let signed = b"di".contains(&letter);
        let scalar = match length {
            _ if wants_float && given.is_float() => given,
            _ if wants_float => Scalar::F32,
            _ if letter == b'c' => Scalar::U8,
            Some("hh") => Scalar::U8.integer(signed),
            Some("h") => Scalar::U16.integer(signed),
            Some("hl") => Scalar::U32.integer(signed),
            Some(_) => self.size_type.integer(signed),
            // So that `%d` prints the whole of a `size_t`.
            None if lanes > 1 || given.is_integer() && given.bits() == 64 => given.integer(signed),
            None => Scalar::U32.integer(signed),
        };
        self.parameters.push(argument.ty);
        Ok(PrintSubject::Numbers(scalar, lanes))
    }
}

/// The words of the values that the format prints.
fn payload<'a>(e: &'a Emitter<'a>, format: &PrintFormat, x: &[Term<'a>]) -> Vec<Term<'a>> {
    let mut payload = Vec::new();
    for ((scalar, _), &argument) in format.values().zip(x) {
        let ty = argument.ty();
        let is_pointer = e.with(|_, module| module.types.as_pointer(ty).is_some());
        let number =
            if is_pointer { e.op(Op::PointerToInteger(argument.value), scalar) } else { argument };
        payload.extend(number.lanes().into_iter().flat_map(|lane| words(lane.to(scalar))));
    }
    payload
}

/// Gives 0, or -1 if the buffer is full.
pub fn lower<'a>(e: &'a Emitter<'a>, format: &PrintFormat, x: &[Term<'a>]) -> Term<'a> {
    let number = e.with(|_, module| {
        module.print_formats.push(format.clone());
        module.print_formats.len() as u32 - 1
    });
    let record = [vec![e.uint(number)], payload(e, format, x)].concat();
    let cursor = e.build(|builder, types| {
        builder.emit(Op::PrintBuffer, types.pointer(AddressSpace::Global, Scalar::U32.id()))
    });
    let (order, capacity) = (MemoryOrder::Relaxed, i128::from(PrintFormat::CAPACITY_WORDS));
    // Looking first keeps the cursor from wrapping round, however much is printed.
    let seen = e.op(Op::AtomicLoad { pointer: cursor.value, order }, Scalar::U32);
    let reserve = || vec![atomic::modify(AtomicOp::Add, cursor, e.uint(record.len() as u32))];
    let start = e.unless(seen.lt(capacity), &[seen], reserve)[0];
    let fits = start.lt(capacity);
    let accept = e.block(|| {
        for (index, &word) in (PrintFormat::HEADER_WORDS..).zip(&record) {
            cursor.offset(start + i128::from(index)).store(word);
        }
    });
    let reject = e.block(|| cursor.offset(e.uint(1)).store(e.uint(1)));
    e.push(Statement::If { condition: fits.value, accept, reject });
    fits.pick(e.integer(Scalar::I32, 0), -1)
}

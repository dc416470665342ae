//! Calls of `printf`, whose format is a constant.

use super::Lowering;
use super::body::Frame;
use crate::base::logic::Value;
use crate::ir::{Access, Conversion, Facts, Op, Piece};
use crate::llvm::api::{self, constant};

/// The widest field and the most digits.
const LARGEST_FIELD: u32 = 1024;

/// What is left of a call's format and arguments.
struct Reader<'a> {
    format: &'a [u8],
    arguments: std::vec::IntoIter<api::Value>,
}

impl Reader<'_> {
    fn take_while(&mut self, test: impl Fn(&u8) -> bool) -> &[u8] {
        let taken;
        (taken, self.format) = self.format.split_at(self.format.iter().take_while(|byte| test(byte)).count());
        taken
    }

    fn take(&mut self, byte: u8) -> bool {
        self.format.strip_prefix(&[byte]).map(|rest| self.format = rest).is_some()
    }

    fn argument(&mut self) -> Result<api::Value, String> {
        self.arguments.next().ok_or_else(|| "has more conversions than arguments".to_owned())
    }

    /// A width or a precision.
    fn number(&mut self) -> Result<i64, String> {
        let number = if self.take(b'*') {
            self.argument()?.signed().ok_or("has a `*` whose value is not a constant")?
        } else {
            let digits = self.take_while(u8::is_ascii_digit).iter();
            digits.fold(0i64, |number, digit| number.saturating_mul(10).saturating_add((digit - b'0').into()))
        };
        let fits = number.unsigned_abs() <= LARGEST_FIELD.into();
        fits.then_some(number).ok_or_else(|| format!("has a width or precision above {LARGEST_FIELD}"))
    }

    /// What follows a `%`, and the most bits of an integer that it reads.
    fn conversion(&mut self) -> Result<(Conversion, u32), String> {
        let mut flags: String =
            self.take_while(|byte| b"-+ #0".contains(byte)).iter().map(|it| char::from(*it)).collect();
        let width = self.number()?;
        flags.extend((width < 0).then_some('-'));
        let precision = if self.take(b'.') { u32::try_from(self.number()?).ok() } else { None };
        let bits = match self.take_while(|byte| b"hljzt".contains(byte)) {
            b"hh" => 8,
            b"h" => 16,
            b"" => 32,
            _ => 64,
        };
        let letter = char::from(*self.format.split_off_first().ok_or("ends inside a conversion")?);
        Ok((Conversion { letter, flags, width: width.unsigned_abs() as u32, precision }, bits))
    }
}

/// `text` as `%s` prints it.
fn padded(mut text: Vec<u8>, conversion: &Conversion) -> Vec<u8> {
    text.truncate(conversion.precision.map_or(usize::MAX, |most| most as usize));
    let padding = vec![b' '; (conversion.width as usize).saturating_sub(text.len())];
    if conversion.flags.contains('-') { [text, padding] } else { [padding, text] }.concat()
}

/// What is to be printed at once.
#[derive(Default)]
struct Line {
    pieces: Vec<Piece>,
    values: Vec<Value>,
}

impl Line {
    fn add_text(&mut self, text: &[u8]) {
        match self.pieces.last_mut() {
            Some(Piece::Text(earlier)) => earlier.extend(text),
            _ if text.is_empty() => {}
            _ => self.pieces.push(Piece::Text(text.to_vec())),
        }
    }
}

impl Lowering<'_> {
    pub(super) fn print(&mut self, frame: &Frame, call: api::Value, guard: Value) {
        let mut arguments = call.arguments().into_iter();
        let format = arguments.next().and_then(|format| constant::c_string(self.layout, format));
        let reader = Reader { format: &format.expect("preparing checks the format"), arguments };
        if let Err(cause) = self.print_pieces(frame, reader, guard) {
            self.refuse(
                format!("this `printf` {cause}"),
                "print with `%d`, `%u`, `%x`, `%o`, `%c`, `%s`, `%f`, `%e` or `%g`",
            );
        }
    }

    fn print_pieces(&mut self, frame: &Frame, mut reader: Reader<'_>, guard: Value) -> Result<(), String> {
        let mut line = Line::default();
        loop {
            line.add_text(reader.take_while(|byte| *byte != b'%'));
            if !reader.take(b'%') {
                self.flush(line, guard);
                return Ok(());
            }
            let (conversion, bits) = reader.conversion()?;
            let letter = conversion.letter;
            if letter == '%' {
                line.add_text(b"%");
                continue;
            } else if !"diuxXocsfFeEgG".contains(letter) {
                return Err(format!("has the conversion `%{letter}`, which hardware cannot print"));
            }
            let argument = reader.argument()?;
            let bits = match (letter, argument.ty().int_bits(), argument.ty().float_bits()) {
                ('s', ..) if argument.ty().is_pointer() && bits == 32 => {
                    if let Some(text) = constant::c_string(self.layout, argument) {
                        line.add_text(&padded(text, &conversion));
                    } else if conversion.width > 0 {
                        return Err("pads a string that is not a constant".to_owned());
                    } else {
                        self.flush(std::mem::take(&mut line), guard);
                        let address = self.operand(frame, argument);
                        self.print_string(guard, address, conversion.precision);
                    }
                    continue;
                }
                ('c', Some(_), _) => 8,
                ('d' | 'i' | 'u' | 'x' | 'X' | 'o', Some(passed), _) => bits.min(passed),
                ('f' | 'F' | 'e' | 'E' | 'g' | 'G', _, Some(64)) => 64,
                _ => return Err(format!("gives `%{letter}` an argument of the wrong type")),
            };
            let value = self.operand(frame, argument);
            line.values.push(self.graph.resize(value, bits));
            line.pieces.push(Piece::Value(conversion));
        }
    }

    fn flush(&mut self, line: Line, guard: Value) {
        if !line.pieces.is_empty() {
            self.graph.unique(Op::Print(line.pieces.into()), 0, &[&[guard], &line.values[..]].concat());
        }
    }

    /// A loop that prints the characters at `address`, up to a NUL or `most` of them.
    fn print_string(&mut self, guard: Value, address: Value, most: Option<u32>) {
        if most == Some(0) {
            return;
        }
        let graph = &mut self.graph;
        let (parent, span) = (graph.scope, graph.span.clone());
        let name = graph.regions[parent].facts.name.clone();
        graph.open(parent, Facts { name, span, ..Facts::default() });
        let done = graph.variable(32);
        let (first, next, pointer_width) = (graph.int(32, 0), graph.add_int(done, 1), graph.tables.pointer_width);
        let distance = graph.resize(done, pointer_width);
        let inputs = [graph.flag(true), graph.offset(address, distance)];
        let character = graph.unique(Op::Read(Access { align: 1, pointer: false, volatile: false }), 8, &inputs);
        let is_text = graph.nonzero(character);
        let pieces = [Piece::Value(Conversion { letter: 'c', ..Conversion::default() })];
        graph.unique(Op::Print(pieces.into()), 0, &[is_text, character]);
        let is_last = if let Some(most) = most { graph.eq_int(next, most) } else { graph.flag(false) };
        let again = graph.and_not(is_text, is_last);
        graph.close_loop(guard, &[(first, next)], again);
    }
}

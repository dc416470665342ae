//! Expressions, each with a twin that computes its value by the rules in Vitis's manual.
//!
//! Sums and products are exact, and only a conversion rounds or overflows. Where the types of Vitis follow C's
//! promotions, as in comparing a signed number with an unsigned one, both operands first get one type.

use super::format::{Format, Point};
use super::{Generator, Variable};
use crate::{one_in, pick};

/// No operand has more bits, so that a product fits in an `__int128`.
const OPERAND_BITS: u32 = 58;
/// No value has more.
const MOST_BITS: u32 = 120;

pub(super) struct Value {
    pub(super) vitis: String,
    /// The value times two to the power of `fraction`.
    pub(super) plain: String,
    /// At least the bits of `plain`, with its sign.
    bits: u32,
    fraction: u32,
    is_fixed: bool,
}

impl Value {
    fn new(vitis: String, plain: String, format: Format) -> Self {
        let bits = format.width + u32::from(!format.is_signed);
        Self { vitis, plain, bits, fraction: format.fraction(), is_fixed: format.point.is_some() }
    }

    pub(super) fn of(Variable { name, format }: &Variable) -> Self {
        Self::new(name.clone(), name.clone(), *format)
    }

    /// An integer's format must be given an integer.
    pub(super) fn to(self, format: Format) -> Self {
        let Format { width, is_signed, point } = format;
        let plain = match point {
            None => format!("wrap({}, {width}, {is_signed})", self.plain),
            Some(Point { fraction, rounding, overflow }) => {
                let dropped = i64::from(self.fraction) - i64::from(fraction);
                format!("fit(rescale({}, {dropped}, {rounding}), {width}, {is_signed}, {overflow})", self.plain)
            }
        };
        Self::new(format!("{}({})", format.name(), self.vitis), plain, format)
    }

    fn scaled(&self, fraction: u32) -> String {
        format!("{} * power({})", self.plain, fraction - self.fraction)
    }

    fn product(self, other: Self) -> Self {
        Self {
            vitis: format!("({} * {})", self.vitis, other.vitis),
            plain: format!("({} * {})", self.plain, other.plain),
            bits: self.bits + other.bits,
            fraction: self.fraction + other.fraction,
            is_fixed: self.is_fixed || other.is_fixed,
        }
    }

    /// For an operator that lines up the points, and whose result needs at most one more bit.
    fn aligned(self, operator: &str, other: Self) -> Self {
        let fraction = self.fraction.max(other.fraction);
        Self {
            vitis: format!("({} {operator} {})", self.vitis, other.vitis),
            plain: format!("(({}) {operator} ({}))", self.scaled(fraction), other.scaled(fraction)),
            bits: (self.bits - self.fraction).max(other.bits - other.fraction) + fraction + 1,
            fraction,
            is_fixed: self.is_fixed || other.is_fixed,
        }
    }
}

impl Generator<'_> {
    /// A value that can be converted to `format`.
    pub(super) fn value_for(&mut self, format: Format, depth: u32) -> Value {
        if format.point.is_none() {
            return self.integer(depth);
        }
        let value = self.fixed(depth);
        self.narrowed(value, MOST_BITS - format.width)
    }

    fn narrowed(&mut self, value: Value, most_bits: u32) -> Value {
        if value.bits <= most_bits {
            return value;
        }
        if value.is_fixed {
            // Fewer fraction bits cannot make it longer on the way.
            let mut format = Format::random_fixed(self.random);
            if let Some(point) = &mut format.point {
                point.fraction = point.fraction.min(value.fraction);
            }
            return value.to(format);
        }
        value.to(Format::random_integer(self.random, most_bits - 1))
    }

    fn fixed(&mut self, depth: u32) -> Value {
        if depth == 0 || one_in(self.random, 5) {
            return Value::of(&pick(self.random, &self.variables));
        }
        let [left, right] = [(); 2].map(|()| {
            let operand = if one_in(self.random, 5) { self.integer(depth - 1) } else { self.fixed(depth - 1) };
            self.narrowed(operand, OPERAND_BITS)
        });
        match self.random.u32(..6) {
            0 | 1 => left.product(right),
            2 => left.to(Format::random_fixed(self.random)),
            _ => left.aligned(pick(self.random, &["+", "-"]), right),
        }
    }

    pub(super) fn integer_variable(&mut self) -> Variable {
        let integers: Vec<Variable> = self.variables.iter().filter(|it| it.format.point.is_none()).cloned().collect();
        pick(self.random, &integers)
    }

    fn integer(&mut self, depth: u32) -> Value {
        if depth == 0 || one_in(self.random, 6) {
            return self.leaf();
        }
        let [left, right] = [(); 2].map(|()| {
            let operand = self.integer(depth - 1);
            self.narrowed(operand, MOST_BITS - 1)
        });
        match self.random.u32(..16) {
            0 | 1 => self.narrowed(left, OPERAND_BITS).product(self.narrowed(right, OPERAND_BITS)),
            2 | 3 => self.shift(left),
            4 => self.quotient(left, right),
            5 => {
                let format = Format::random_integer(self.random, 64);
                let (condition, yes, no) = (self.condition(depth - 1), left.to(format), right.to(format));
                let vitis = format!("({} ? {} : {})", condition.vitis, yes.vitis, no.vitis);
                Value::new(vitis, format!("({} ? {} : {})", condition.plain, yes.plain, no.plain), format)
            }
            6 => self.concatenation(),
            7 => Value {
                vitis: format!("(-{})", left.vitis),
                plain: format!("(-{})", left.plain),
                bits: left.bits + 1,
                ..left
            },
            8 => {
                let format = Format::random_integer(self.random, 90);
                let operand = left.to(format);
                Value::new(format!("~{}", operand.vitis), format!("~{}", operand.plain), format).to(format)
            }
            _ => left.aligned(pick(self.random, &["+", "+", "-", "-", "&", "|", "^"]), right),
        }
    }

    fn leaf(&mut self) -> Value {
        let Variable { name, format } = pick(self.random, &self.variables);
        match self.random.u32(..10) {
            0 => {
                let number = self.random.i32(-300..300);
                Value::new(format!("ap_int<10>({number})"), format!("raw({number})"), Format::integer(10, true))
            }
            1 | 2 => {
                let lowest = self.random.u32(..format.width);
                let highest = self.random.u32(lowest..format.width);
                let part = Format::integer(highest - lowest + 1, false);
                Value::new(format!("{name}.range({highest}, {lowest})"), format!("({name} >> {lowest})"), part).to(part)
            }
            // A bit is promoted to an `int`, as in a shift register's feedback.
            3 => {
                let Variable { name, format } = self.integer_variable();
                let (bit, by) = (self.random.u32(..format.width), self.random.u32(..30));
                let word = Format::integer(31, false);
                Value::new(format!("({name}[{bit}] << {by})"), format!("((({name} >> {bit}) & 1) << {by})"), word)
                    .to(word)
            }
            _ => Value::of(&self.integer_variable()),
        }
    }

    /// A shift keeps the type of its left operand.
    fn shift(&mut self, value: Value) -> Value {
        let format = Format::random_integer(self.random, 90);
        let operand = value.to(format);
        let by =
            if one_in(self.random, 2) { self.random.u32(..format.width + 3).to_string() } else { "(3 * i)".to_owned() };
        if one_in(self.random, 2) {
            return Value::new(format!("({} >> {by})", operand.vitis), format!("({} >> {by})", operand.plain), format);
        }
        let plain = format!("wrap(shift_left({}, {by}), {}, {})", operand.plain, format.width, format.is_signed);
        Value::new(format!("({} << {by})", operand.vitis), plain, format)
    }

    fn quotient(&mut self, dividend: Value, divisor: Value) -> Value {
        let format = Format::integer(self.random.u32(2..=24), one_in(self.random, 2));
        let operator = pick(self.random, &["/", "%"]);
        let one = Value::new("ap_uint<1>(1)".to_owned(), "1".to_owned(), Format::integer(1, false));
        let (dividend, odd) = (dividend.to(format), divisor.aligned("|", one).to(format));
        let vitis = format!("({} {operator} {})", dividend.vitis, odd.vitis);
        let plain = format!("({} {operator} {})", dividend.plain, odd.plain);
        Value { vitis, plain, bits: dividend.bits + 1, ..dividend }
    }

    fn concatenation(&mut self) -> Value {
        let (high, low) = (self.integer_variable(), self.integer_variable());
        let both = Format::integer(high.format.width + low.format.width, false);
        if both.width >= MOST_BITS {
            return Value::of(&high);
        }
        let plain = format!("(shift_left({0}, {2}) | wrap({1}, {2}, false))", high.name, low.name, low.format.width);
        Value::new(format!("({}, {})", high.name, low.name), plain, both).to(both)
    }

    pub(super) fn condition(&mut self, depth: u32) -> Value {
        let format = if one_in(self.random, 3) {
            Format::random_fixed(self.random)
        } else {
            Format::random_integer(self.random, 90)
        };
        let [left, right] = [(); 2].map(|()| self.value_for(format, depth).to(format));
        let relation = pick(self.random, &["<", "<=", ">", ">=", "!="]);
        let vitis = format!("({} {relation} {})", left.vitis, right.vitis);
        Value::new(vitis, format!("({} {relation} {})", left.plain, right.plain), Format::integer(1, false))
    }
}

//! Values, conditions and indices. None has an effect or undefined behaviour.

use super::syntax::Type;
use super::{Array, Generator};
use crate::pick;

impl Generator<'_> {
    pub(super) fn literal(&mut self, ty: Type) -> String {
        let value = match self.random.u32(..8) {
            0 if !ty.is_float() => self.random.i64(..),
            1 if !ty.is_float() => (1_i64 << self.random.u32(..ty.bits())).wrapping_sub(self.random.i64(0..=1)),
            _ => self.random.i64(-3..12),
        };
        self.language.literal(value, ty)
    }

    pub(super) fn expression(&mut self, ty: Type, depth: u32) -> String {
        if depth == 0 || self.one_in(5) {
            return self.leaf(ty);
        }
        let language = self.language;
        let (left, right) = (self.expression(ty, depth - 1), self.expression(ty, depth - 1));
        match self.random.u32(..20) {
            0 | 1 => language.select(&self.condition(depth - 1), &left, &right),
            2 => language.select(&format!("({left} {} {right})", pick(self.random, &["<", ">"])), &left, &right),
            3 if self.helper == Some(ty) => format!("mix({left}, {right})"),
            4 => {
                let other = self.any_type();
                let value = self.expression(other, depth - 1);
                self.convert(value, other, ty)
            }
            choice if ty.is_float() => self.float_operation(choice, &left, &right, ty),
            choice => self.integer_operation(choice, &left, &right, ty),
        }
    }

    fn float_operation(&mut self, choice: u32, left: &str, right: &str, ty: Type) -> String {
        let (language, suffix) = (self.language, if ty.bits() == 32 { "f" } else { "" });
        match choice {
            5 => language.either(format!("__builtin_fabs{suffix}({left})"), format!("{left}.abs()")),
            6 if self.one_in(3) => language.either(format!("__builtin_sqrt{suffix}({left})"), format!("{left}.sqrt()")),
            7 if self.one_in(2) => language.binary(left, "/", right, ty),
            8 => format!("(-{left})"),
            _ => language.binary(left, pick(self.random, &["+", "+", "-", "*"]), right, ty),
        }
    }

    fn integer_operation(&mut self, choice: u32, left: &str, right: &str, ty: Type) -> String {
        let language = self.language;
        let (shift, divide) = (pick(self.random, &["<<", ">>"]), pick(self.random, &["/", "%"]));
        match choice {
            5 | 6 => language.binary(left, shift, &self.random.u32(1..ty.bits()).to_string(), ty),
            7 => language.binary(left, shift, &format!("({right} & {})", ty.bits() - 1), ty),
            8 => language.binary(left, divide, &language.literal(pick(self.random, &[2, 3, 7, 8, 10, -5]), ty), ty),
            // Hardware may divide before it knows whether the guard holds.
            9 if self.one_in(2) => {
                language.select(&format!("({right} > 0)"), &language.binary(left, divide, right, ty), left)
            }
            10 if self.one_in(2) => {
                let count = format!("__builtin_popcountll({})", language.cast(left, Type::Unsigned(ty.bits())));
                language.cast(&language.either(count, format!("{left}.leading_zeros()")), ty)
            }
            _ => language.binary(left, pick(self.random, &["+", "+", "+", "-", "*", "&", "|", "^", "^"]), right, ty),
        }
    }

    fn leaf(&mut self, ty: Type) -> String {
        match self.random.u32(..10) {
            0 => self.literal(ty),
            1 if !self.counters.is_empty() => self.language.cast(&pick(self.random, &self.counters).name, ty),
            4.. if !self.arrays.is_empty() => {
                let array = pick(self.random, &self.arrays);
                let element = self.element(&array);
                self.convert(element, array.ty, ty)
            }
            _ => {
                let scalar = pick(self.random, &self.scalars);
                self.convert(scalar.name, scalar.ty, ty)
            }
        }
    }

    pub(super) fn convert(&self, value: String, from: Type, to: Type) -> String {
        let language = self.language;
        if from == to {
            return value;
        }
        if !from.is_float() || to.is_float() {
            return language.cast(&value, to);
        }
        // Rust saturates. In C a float that does not fit is undefined.
        let guarded = format!("(__builtin_fabs({value}) < 1e9 ? (int32_t){value} : 0)");
        language.cast(&language.either(guarded, value), to)
    }

    pub(super) fn condition(&mut self, depth: u32) -> String {
        if depth > 0 && self.one_in(5) {
            let (left, right) = (self.condition(depth - 1), self.condition(depth - 1));
            return format!("({left} {} {right})", pick(self.random, &["&&", "||"]));
        }
        let relation = pick(self.random, &["<", "<=", ">", ">=", "==", "!="]);
        if !self.counters.is_empty() && self.one_in(5) {
            return format!("({} {relation} {})", pick(self.random, &self.counters).name, self.random.u32(..6));
        }
        let ty = self.any_type();
        let left = self.expression(ty, depth);
        if !ty.is_float() && self.one_in(3) {
            return format!("(({left} & {}) == 0)", pick(self.random, &[1, 3, 6]));
        }
        format!("({left} {relation} {})", self.leaf(ty))
    }

    pub(super) fn element(&mut self, array: &Array) -> String {
        array.extents.iter().fold(array.name.clone(), |text, &extent| format!("{text}[{}]", self.index(extent)))
    }

    /// A value below `extent`.
    pub(super) fn index(&mut self, extent: u32) -> String {
        if self.one_in(6) && !self.is_affine {
            return self.data_below(extent);
        }
        // What is added comes first, so that no unsigned sum is ever negative.
        let (mut added, mut taken, mut span, mut lowest) = (Vec::new(), String::new(), 0, 0);
        for (depth, counter) in self.counters.clone().iter().rev().enumerate() {
            if self.one_in(if depth == 0 { 6 } else { 2 }) {
                continue;
            }
            let factor = pick(self.random, &[1, 1, 1, 1, 1, 1, 2, 3, 4, 12]);
            let term = if factor == 1 { counter.name.clone() } else { format!("{factor} * {}", counter.name) };
            let reach = factor * (counter.end - 1);
            if span + reach >= extent && (depth > 0 || self.is_affine) {
                continue;
            }
            span += reach;
            if self.one_in(6) {
                lowest += reach;
                taken += &format!(" - {term}");
            } else {
                added.push(term);
            }
        }
        // Small offsets make short dependences.
        let room = extent.checked_sub(span + 1);
        let offset = lowest + self.random.u32(..=room.unwrap_or(2).min(4));
        added.extend((offset > 0 || added.is_empty()).then(|| offset.to_string()));
        let sum = added.join(" + ") + &taken;
        if room.is_some() { sum } else { format!("({sum}) % {extent}") }
    }

    /// A value below `limit` that depends on data.
    pub(super) fn data_below(&mut self, limit: u32) -> String {
        let byte = self.leaf(Type::Unsigned(8));
        let index = self.language.either(byte.clone(), format!("({byte} as usize)"));
        if self.one_in(3) {
            format!("({index} % {limit})")
        } else {
            format!("({index} & {})", (1 << limit.ilog2()) - 1)
        }
    }
}

//! How C and Rust spell the same thing.

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Language {
    C,
    Rust,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Signed(u32),
    Unsigned(u32),
    Float(u32),
}

impl Type {
    pub(super) fn is_float(self) -> bool {
        matches!(self, Type::Float(_))
    }

    pub(super) fn bits(self) -> u32 {
        let (Type::Signed(bits) | Type::Unsigned(bits) | Type::Float(bits)) = self;
        bits
    }
}

impl Language {
    pub(super) fn either<T>(self, c: T, rust: T) -> T {
        if self == Language::C { c } else { rust }
    }

    pub(super) fn name(self, ty: Type) -> String {
        match ty {
            Type::Signed(bits) => self.either(format!("int{bits}_t"), format!("i{bits}")),
            Type::Unsigned(bits) => self.either(format!("uint{bits}_t"), format!("u{bits}")),
            Type::Float(bits) => {
                self.either(if bits == 32 { "float" } else { "double" }.to_owned(), format!("f{bits}"))
            }
        }
    }

    pub(super) fn cast(self, value: &str, ty: Type) -> String {
        let name = self.name(ty);
        self.either(format!("(({name}){value})"), format!("({value} as {name})"))
    }

    /// `value`, wrapped to `ty`. A float is a quarter of it.
    pub(super) fn literal(self, value: i64, ty: Type) -> String {
        let unused = 64 - ty.bits();
        let number = match ty {
            // C has no literal for the lowest value.
            Type::Signed(_) => ((value << unused) >> unused).max(-i64::MAX).to_string(),
            Type::Unsigned(_) => format!("{}{}", (value << unused) as u64 >> unused, self.either("u", "")),
            Type::Float(_) => format!("{:?}", value as f64 / 4.0),
        };
        self.either(self.cast(&number, ty), format!("({number}_{})", self.name(ty)))
    }

    /// An operator that wraps, for integers.
    pub(super) fn binary(self, left: &str, operator: &str, right: &str, ty: Type) -> String {
        let method = match operator {
            "+" => "wrapping_add",
            "-" => "wrapping_sub",
            "*" => "wrapping_mul",
            "/" => "wrapping_div",
            "%" => "wrapping_rem",
            _ => "",
        };
        let plain = format!("({left} {operator} {right})");
        let rust = if ty.is_float() || method.is_empty() { plain.clone() } else { format!("{left}.{method}({right})") };
        // In C only unsigned arithmetic wraps, and narrow operands would be promoted to `int`.
        let unsigned = self.name(Type::Unsigned(ty.bits().max(32)));
        let may_overflow = !ty.is_float() && ["+", "-", "*", "<<"].contains(&operator);
        let c = if may_overflow { format!("(({unsigned}){left} {operator} ({unsigned}){right})") } else { plain };
        self.either(self.cast(&c, ty), rust)
    }

    pub(super) fn select(self, condition: &str, yes: &str, no: &str) -> String {
        self.either(format!("({condition} ? {yes} : {no})"), format!("(if {condition} {{ {yes} }} else {{ {no} }})"))
    }

    /// A variable or a parameter.
    pub(super) fn declarator(self, name: &str, ty: Type, extents: &[u32]) -> String {
        let c: String = extents.iter().map(|extent| format!("[{extent}]")).collect();
        self.either(format!("{} {name}{c}", self.name(ty)), format!("{name}: {}", rust_array(ty, extents)))
    }

    /// `options` are written as in a pragma.
    pub(super) fn directive(self, name: &str, options: &[String]) -> String {
        self.either(format!("#pragma HLS {name} {}", options.join(" ")), format!("#[{name}({})]", options.join(", ")))
    }
}

pub(super) fn rust_array(ty: Type, extents: &[u32]) -> String {
    extents.iter().rev().fold(Language::Rust.name(ty), |element, extent| format!("[{element}; {extent}]"))
}

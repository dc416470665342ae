//! Turns names from any language into distinct Rust identifiers.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};
use proc_macro2::Ident;

/// The identifiers of one scope.
#[derive(Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    pub(super) fn of_type(&mut self, name: &str) -> Ident {
        self.fresh(&name.to_upper_camel_case(), "Unnamed")
    }

    /// The case matters: a capital could name a constant or a variant, and the parameter would then be a pattern.
    pub(super) fn of_parameter(&mut self, name: &str) -> Ident {
        self.fresh(&name.to_snake_case(), "unnamed")
    }

    pub(super) fn of_field(&mut self, name: &str) -> Ident {
        self.fresh(name, "unnamed")
    }

    fn fresh(&mut self, name: &str, fallback: &str) -> Ident {
        let cleaned = name.replace(|letter: char| !letter.is_alphanumeric(), "_");
        let spellings = [format!("r#{cleaned}"), format!("{cleaned}_"), format!("_{cleaned}")];
        let parse = |text: &str| syn::parse_str::<Ident>(text).ok();
        // `gen` is reserved from the 2024 edition on.
        let plain = parse(&cleaned).filter(|_| cleaned != "gen");
        let base = plain.or_else(|| spellings.iter().find_map(|spelling| parse(spelling)));
        let base = base.filter(|_| !cleaned.is_empty()).unwrap_or_else(|| quote::format_ident!("{fallback}"));
        let numbered = (2_u32..).map(|number| quote::format_ident!("{}{}", base, number));
        let mut candidates = std::iter::once(base.clone()).chain(numbered);
        candidates.find(|candidate| self.0.insert(candidate.to_string())).expect("the numbers do not run out")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_becomes_a_distinct_identifier() {
        let mut names = Names::default();
        let fields = ["type", "self", "gen", "", "_", "a$b", "a_b", "größe", "type"].map(|name| names.of_field(name));
        assert_eq!(fields, ["r#type", "self_", "r#gen", "unnamed", "__", "a_b", "a_b2", "größe", "type2"]);
        let types = ["fir_16", "Fir16", "self", "_3d", "pair<int, 2>"].map(|name| names.of_type(name));
        assert_eq!(types, ["Fir16", "Fir162", "Self_", "_3d", "PairInt2"]);
    }
}

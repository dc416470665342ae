//! Finds the first difference between two values. Padding and the payloads of NaNs are no part of a value.

use std::format;
use std::string::{String, ToString};

use super::region::Region;
use crate::layout::{Field, Layout, Shape, extend};

struct Difference {
    /// From the value down to the scalar that differs, such as `.points[3].x`.
    path: String,
    hardware: String,
    software: String,
}

/// Describes the first difference, if there is one.
pub(super) fn first_difference(hardware: &Region, software: &Region) -> Option<String> {
    if hardware.bytes() == software.bytes() {
        return None;
    }
    let (name, ours, theirs) = (hardware.role.name, hardware.len(), software.len());
    if ours != theirs {
        return Some(format!("`{name}` is left with {ours} values in hardware but {theirs} in software"));
    }
    (0..ours).find_map(|index| {
        let found = difference(hardware.layout, hardware.element(index), software.element(index))?;
        let place = hardware.place(index) + &found.path;
        Some(format!("`{place}` is {} in hardware but {} in software", found.hardware, found.software))
    })
}

fn difference(layout: &Layout, hardware: &[u8], software: &[u8]) -> Option<Difference> {
    let (hardware, software) = (&hardware[..layout.size], &software[..layout.size]);
    if hardware == software {
        return None;
    }
    let by_text = |text: &dyn Fn(&[u8]) -> String| {
        let (hardware, software) = (text(hardware), text(software));
        (hardware != software).then_some(Difference { path: String::new(), hardware, software })
    };
    match layout.shape {
        Shape::Bool => by_text(&|bytes| (bytes[0] != 0).to_string()),
        // Debug prints distinct floats differently, and all NaNs alike.
        Shape::Float if layout.size == 4 => by_text(&|bytes| format!("{:?}", f32::from_bits(number(bytes) as u32))),
        Shape::Float => by_text(&|bytes| format!("{:?}", f64::from_bits(number(bytes) as u64))),
        Shape::Int { bits, signed, .. } => by_text(&|bytes| match extend(number(bytes), bits, signed) {
            value if signed => value.cast_signed().to_string(),
            value => value.to_string(),
        }),
        Shape::Array { element, length } => (0..length).find_map(|index| {
            let offset = index * element.size;
            let found = difference(element, &hardware[offset..], &software[offset..])?;
            Some(Difference { path: format!("[{index}]{}", found.path), ..found })
        }),
        Shape::Struct { fields, .. } => in_fields(fields, hardware, software),
        Shape::Enum { variants, .. } => {
            let variant =
                |bytes: &[u8]| variants.get((0..variants.len()).find(|&index| layout.tag(index).is_in(bytes))?);
            by_text(&|bytes| variant(bytes).map_or("invalid".into(), |variant| format!("`{}`", variant.name)))
                .or_else(|| in_fields(variant(hardware)?.fields, hardware, software))
        }
    }
}

fn in_fields(fields: &[Field], hardware: &[u8], software: &[u8]) -> Option<Difference> {
    fields.iter().find_map(|field| {
        let found = match field.bits {
            Some(bits) => difference(field.layout, &field.extract(bits, hardware), &field.extract(bits, software)),
            None => difference(field.layout, &hardware[field.offset..], &software[field.offset..]),
        }?;
        Some(Difference { path: format!(".{}{}", field.name, found.path), ..found })
    })
}

fn number(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |number, byte| number << 8 | u128::from(*byte))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Value;
    use crate::sim::region::{Extent, Role};

    const OUT: Role = Role { name: "out", extent: Extent::Many, writable: true };

    fn compare<T: Value>(hardware: &[T], software: &[T]) -> Option<String> {
        first_difference(&Region::of(&OUT, hardware), &Region::of(&OUT, software))
    }

    #[test]
    fn the_first_difference_is_named_by_its_path() {
        let same = (0_u8, [Some(1_i16), None]);
        let found = compare(&[same, (0, [None, Some(-2)]), same], &[same, (0, [None, Some(2)]), (9, same.1)]);
        assert_eq!(found.unwrap(), "`out[1].1[1].0` is -2 in hardware but 2 in software");
        assert_eq!(compare(&[Some(0_u8)], &[None]).unwrap(), "`out[0]` is `Some` in hardware but `None` in software");
    }

    #[test]
    fn nans_are_alike_but_zeros_are_not() {
        assert_eq!(compare(&[f32::NAN], &[f32::from_bits(0xffc0_0001)]), None);
        assert_eq!(compare(&[0.0_f64], &[-0.0]).unwrap(), "`out[0]` is 0.0 in hardware but -0.0 in software");
    }

    #[test]
    fn padding_is_ignored() {
        let clean = Region::of(&OUT, &[Some(7_u32)]);
        let mut noisy = clean.duplicate();
        noisy.bytes_mut()[1..4].fill(0xff);
        assert_eq!(first_difference(&clean, &noisy), None);
    }
}

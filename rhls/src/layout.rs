//! Where each part of a value lies in the bytes that hardware and software exchange. All of it is little-endian.

use crate::Value;

/// The bytes of one type.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub(crate) size: usize,
    pub(crate) align: usize,
    pub(crate) shape: Shape,
    /// The type lies in memory in just this way, so hardware can work on it without conversion.
    pub(crate) in_place: bool,
    /// In place, with no padding and no invalid bit pattern.
    pub(crate) plain: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Bool,
    Float,
    /// `name` is the type's own in `core`, or empty for a sized integer.
    Int {
        name: &'static str,
        bits: u32,
        signed: bool,
    },
    Array {
        element: &'static Layout,
        length: usize,
    },
    /// A tuple has no name.
    Struct {
        name: &'static str,
        fields: &'static [Field],
    },
    /// A tag at offset 0, then the fields of its variant.
    Enum {
        name: &'static str,
        tag_size: usize,
        variants: &'static [Variant],
    },
}

/// A member of a struct, a tuple or a variant.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub(crate) name: &'static str,
    pub(crate) offset: usize,
    pub(crate) layout: &'static Layout,
    /// For a C bit-field: its first bit within the byte at `offset`, and its width.
    pub(crate) bits: Option<(u32, u32)>,
}

/// One variant of an enum.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// As in the source.
    pub name: &'static str,
    /// The discriminant.
    pub tag: i128,
    /// With offsets from the start of the enum.
    pub fields: &'static [Field],
}

/// The bytes that stand for one variant.
#[derive(Clone, Copy, Debug)]
pub struct Tag {
    bytes: [u8; 16],
    size: usize,
}

const LITTLE_ENDIAN: bool = cfg!(target_endian = "little");

impl Layout {
    pub(crate) const fn scalar<T>(shape: Shape, plain: bool) -> Self {
        let (size, align) = (size_of::<T>(), align_of::<T>());
        Self { size, align, shape, in_place: LITTLE_ENDIAN, plain: plain && LITTLE_ENDIAN }
    }

    pub(crate) const fn array(element: &'static Layout, length: usize) -> Self {
        Self { size: element.size * length, shape: Shape::Array { element, length }, ..*element }
    }

    /// A struct or tuple `T`, whose `fields` come from [`Field::of_struct`].
    pub const fn rust_struct<T>(name: &'static str, fields: &'static [Field]) -> Self {
        let extent = Extent::START.with(fields);
        let (size, align) = if extent.in_place { (size_of::<T>(), align_of::<T>()) } else { extent.padded() };
        Self { size, align, shape: Shape::Struct { name, fields }, in_place: extent.in_place, plain: false }
    }

    /// An enum `T` with a tag as large as `G`. `defined` says that the language lays it out as its `variants` do.
    pub const fn rust_enum<T, G>(name: &'static str, defined: bool, variants: &'static [Variant]) -> Self {
        let tag_size = size_of::<G>();
        let mut extent = Extent { end: tag_size, align: align_of::<G>(), in_place: defined && LITTLE_ENDIAN };
        let mut index = 0;
        while index < variants.len() {
            extent = extent.with(variants[index].fields);
            index += 1;
        }
        let (size, align) = if extent.in_place { (size_of::<T>(), align_of::<T>()) } else { extent.padded() };
        Self { size, align, shape: Shape::Enum { name, tag_size, variants }, in_place: extent.in_place, plain: false }
    }

    /// A struct as the C compiler laid it out.
    pub const fn c_struct(name: &'static str, size: usize, align: usize, fields: &'static [Field]) -> Self {
        Self { size, align, shape: Shape::Struct { name, fields }, in_place: false, plain: false }
    }

    /// Whether hardware can work on the type without converting it.
    pub const fn is_in_place(&self) -> bool {
        self.in_place
    }

    /// A struct's field.
    pub const fn field(&self, index: usize) -> Field {
        let Shape::Struct { fields, .. } = self.shape else { panic!("only a struct has fields") };
        fields[index]
    }

    /// An enum's variant.
    pub const fn variant(&self, index: usize) -> Variant {
        let Shape::Enum { variants, .. } = self.shape else { panic!("only an enum has variants") };
        variants[index]
    }

    /// The tag of an enum's variant.
    pub const fn tag(&self, index: usize) -> Tag {
        let Shape::Enum { tag_size, variants, .. } = self.shape else { panic!("only an enum has tags") };
        Tag { bytes: variants[index].tag.to_le_bytes(), size: tag_size }
    }
}

/// What a set of fields needs.
#[derive(Clone, Copy)]
struct Extent {
    end: usize,
    align: usize,
    in_place: bool,
}

impl Extent {
    const START: Self = Self { end: 0, align: 1, in_place: true };

    const fn with(mut self, mut fields: &[Field]) -> Self {
        while let [Field { offset, layout, .. }, rest @ ..] = fields {
            self.end = if *offset + layout.size > self.end { *offset + layout.size } else { self.end };
            self.align = if layout.align > self.align { layout.align } else { self.align };
            self.in_place &= layout.in_place;
            fields = rest;
        }
        self
    }

    const fn padded(self) -> (usize, usize) {
        (self.end.next_multiple_of(self.align), self.align)
    }
}

impl Field {
    /// A field at a byte offset.
    pub const fn new(name: &'static str, offset: usize, layout: &'static Layout) -> Self {
        Self { name, offset, layout, bits: None }
    }

    /// A C bit-field.
    pub const fn bit_field(name: &'static str, bit_offset: usize, width: u32, layout: &'static Layout) -> Self {
        Self { name, offset: bit_offset / 8, layout, bits: Some(((bit_offset % 8) as u32, width)) }
    }

    /// Keeps Rust's offsets, unless a field needs converting and so may change its size.
    pub const fn of_struct<const N: usize>(fields: [Self; N]) -> [Self; N] {
        if Extent::START.with(&fields).in_place { fields } else { Self::after(0, fields) }
    }

    /// Lays the fields out as C does, from `offset` on.
    pub const fn after<const N: usize>(mut offset: usize, mut fields: [Self; N]) -> [Self; N] {
        let mut index = 0;
        while index < N {
            fields[index].offset = offset.next_multiple_of(fields[index].layout.align);
            offset = fields[index].offset + fields[index].layout.size;
            index += 1;
        }
        fields
    }

    /// Writes the field into the bytes of its container.
    #[inline(always)]
    pub fn store<T: Value>(self, value: &T, container: &mut [u8]) {
        let Some((first, width)) = self.bits else {
            return value.store(&mut container[self.offset..][..T::LAYOUT.size]);
        };
        let mut bytes = [0; 16];
        value.store(&mut bytes[..T::LAYOUT.size]);
        for bit in 0..width {
            let (byte, place) = (&mut container[self.offset + ((first + bit) / 8) as usize], (first + bit) % 8);
            *byte = *byte & !(1 << place) | (bytes[(bit / 8) as usize] >> (bit % 8) & 1) << place;
        }
    }

    /// Reads the field from the bytes of its container.
    #[inline(always)]
    pub fn load<T: Value>(self, container: &[u8]) -> Option<T> {
        match self.bits {
            None => T::load(&container[self.offset..][..T::LAYOUT.size]),
            Some(bits) => T::load(&self.extract(bits, container)[..T::LAYOUT.size]),
        }
    }

    /// A bit-field, widened to its type.
    pub(crate) fn extract(self, (first, width): (u32, u32), container: &[u8]) -> [u8; 16] {
        let bit = |index: u32| u128::from(container[self.offset + (index / 8) as usize] >> (index % 8) & 1);
        let value = (0..width).fold(0, |value, index| value | bit(first + index) << index);
        extend(value, width, matches!(self.layout.shape, Shape::Int { signed: true, .. })).to_le_bytes()
    }
}

/// The low `bits` of `value`, with the sign or zeros above them.
pub(crate) fn extend(value: u128, bits: u32, signed: bool) -> u128 {
    let unused = 128 - bits;
    if signed { ((value << unused).cast_signed() >> unused).cast_unsigned() } else { value << unused >> unused }
}

impl Tag {
    /// Writes the tag into the bytes of its enum.
    #[inline(always)]
    pub fn store(self, container: &mut [u8]) {
        container[..self.size].copy_from_slice(&self.bytes[..self.size]);
    }

    /// Whether the bytes of an enum hold this tag.
    #[inline(always)]
    pub fn is_in(self, container: &[u8]) -> bool {
        let mut found = self.bytes;
        found[..self.size].copy_from_slice(&container[..self.size]);
        u128::from_le_bytes(found) == u128::from_le_bytes(self.bytes)
    }
}

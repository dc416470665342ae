//! The declarative macros. Some differ between a native build and the one that `rhls-build` runs for synthesis.

/// Declares the bindings that `rhls_build::Build::compile` wrote under this name: one struct for each kernel, and the
/// structs that C kernels take.
///
// The example needs a build script, so it is a doctest of examples/mixed.
#[cfg_attr(not(any(doctest, rhls_synthesis)), doc = include_str!("include_kernels.md"))]
#[macro_export]
macro_rules! include_kernels {
    ($name:literal) => {
        $crate::__native! {
            $crate::__private::check_software!();
            ::core::include!(::core::concat!(
                ::core::env!("OUT_DIR", "`include_kernels!` needs a build.rs that calls `rhls_build::Build::compile`"),
                "/rhls/",
                $name,
                "/bindings.rs",
            ));
        }
    };
}

/// Makes a generated struct stand for a C struct. Each field has its bit offset, and a bit-field also its width.
#[doc(hidden)]
#[macro_export]
macro_rules! __c_struct {
    (@field $label:literal, $ty:ty, $offset:literal) => {
        $crate::__private::Field::new($label, $offset / 8, &<$ty as $crate::Value>::LAYOUT)
    };
    (@field $label:literal, $ty:ty, $offset:literal, $width:literal) => {
        $crate::__private::Field::bit_field($label, $offset, $width, &<$ty as $crate::Value>::LAYOUT)
    };
    ($name:ident, size $size:literal, align $align:literal, $($index:literal $field:ident($($place:tt)*),)*) => {
        // SAFETY: the layout is not in place, so it says nothing about the Rust type.
        unsafe impl $crate::Value for $name {
            const LAYOUT: $crate::__private::Layout = $crate::__private::Layout::c_struct(
                ::core::stringify!($name),
                $size,
                $align,
                &const { [$($crate::__c_struct!(@field $($place)*)),*] },
            );

            fn store(&self, _bytes: &mut [u8]) {
                $((const { <Self as $crate::Value>::LAYOUT.field($index) }).store(&self.$field, _bytes);)*
            }

            fn load(_bytes: &[u8]) -> ::core::option::Option<Self> {
                ::core::option::Option::Some(Self {
                    $($field: (const { <Self as $crate::Value>::LAYOUT.field($index) }).load(_bytes)?,)*
                })
            }
        }

        impl ::core::default::Default for $name {
            fn default() -> Self {
                <Self as $crate::Value>::load(&[0; $size]).expect("zero is a value of every C type")
            }
        }
    };
}

#[cfg(not(rhls_synthesis))]
mod native {
    #[doc(hidden)]
    #[macro_export]
    macro_rules! __native {
        ($($item:tt)*) => { $($item)* };
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __synthesis {
        ($($item:tt)*) => {};
    }

    /// Runs nothing, but has rustc check the options and count their constants as used.
    #[doc(hidden)]
    #[macro_export]
    macro_rules! __directive {
        ($text:literal, [$($variable:ident)?] $(, $integer:expr)*) => {
            if false {
                $(let _ = &raw const $variable;)?
                $(let _ = const { ($integer) as i64 };)*
            }
        };
    }
}

#[cfg(rhls_synthesis)]
mod synthesis {
    #[doc(hidden)]
    #[macro_export]
    macro_rules! __native {
        ($($item:tt)*) => {};
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __synthesis {
        ($($item:tt)*) => { $($item)* };
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __directive {
        (@address) => { ::core::ptr::null::<u8>() };
        (@address $variable:ident) => { &raw const $variable as *const u8 };
        ($text:literal, [$($variable:ident)?] $(, $integer:expr)*) => {{
            unsafe extern "C" {
                fn __rhls_directive(text: *const u8, variable: *const u8, ...);
            }
            unsafe {
                __rhls_directive(
                    const { ::core::concat!($text, "\0").as_ptr() },
                    $crate::__directive!(@address $($variable)?),
                    $(const { ($integer) as i64 }),*
                )
            }
        }};
    }
}

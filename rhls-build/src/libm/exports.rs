//! The functions of the `libm` crate with C's signatures. The build script compiles this file as a crate of its own.

#![no_std]

mod complex;

mod math {
    pub(crate) use libm::*;

    /// The crate's own version calls itself, which would need a stack in hardware.
    macro_rules! frexp {
        ($name:ident $ty:ident $exponent:ident $scale:ident) => {
            pub(crate) fn $name(x: $ty) -> ($ty, i32) {
                if x == 0.0 || !x.is_finite() {
                    return (x, 0);
                }
                let exponent = $exponent(x) + 1;
                ($scale(x, -exponent), exponent)
            }
        };
    }
    frexp!(frexp f64 ilogb scalbn);
    frexp!(frexpf f32 ilogbf scalbnf);
}

macro_rules! export {
    ($($double:ident $float:ident $parameters:tt)*) => {
        $(export!(@one $double f64 $parameters); export!(@one $float f32 $parameters);)*
    };
    (@one $name:ident $ty:ident (x, &$second:tt)) => {
        #[unsafe(export_name = concat!("__rhls_libm_", stringify!($name)))]
        extern "C" fn $name(x: $ty, second: &mut export!(@type $second $ty)) -> $ty {
            let first;
            (first, *second) = math::$name(x);
            first
        }
    };
    (@one $name:ident $ty:ident ($($parameter:tt),*)) => {
        #[unsafe(export_name = concat!("__rhls_libm_", stringify!($name)))]
        extern "C" fn $name($($parameter: export!(@type $parameter $ty)),*) -> $ty {
            math::$name($($parameter),*)
        }
    };
    (@type n $ty:ident) => { i32 };
    (@type $float:ident $ty:ident) => { $ty };
}

// `n` is an `int`; `&` marks where a second result is stored.
export! {
    acos acosf (x)
    acosh acoshf (x)
    asin asinf (x)
    asinh asinhf (x)
    atan atanf (x)
    atan2 atan2f (y, x)
    atanh atanhf (x)
    cbrt cbrtf (x)
    cos cosf (x)
    cosh coshf (x)
    erf erff (x)
    erfc erfcf (x)
    exp expf (x)
    exp10 exp10f (x)
    exp2 exp2f (x)
    expm1 expm1f (x)
    fdim fdimf (x, y)
    fmod fmodf (x, y)
    frexp frexpf (x, &n)
    hypot hypotf (x, y)
    ldexp ldexpf (x, n)
    lgamma lgammaf (x)
    log logf (x)
    log10 log10f (x)
    log1p log1pf (x)
    log2 log2f (x)
    modf modff (x, &y)
    nextafter nextafterf (x, y)
    pow powf (x, y)
    remainder remainderf (x, y)
    sin sinf (x)
    sinh sinhf (x)
    tan tanf (x)
    tanh tanhf (x)
    tgamma tgammaf (x)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}

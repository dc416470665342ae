//! The functions of the `libm` crate with C's signatures. The build script compiles this file as a crate of its own.

#![no_std]

macro_rules! export {
    ($($double:ident $float:ident $parameters:tt)*) => {
        $(export!(@one $double f64 $parameters); export!(@one $float f32 $parameters);)*
    };
    (@one $name:ident $ty:ident (x, &$second:tt)) => {
        #[unsafe(export_name = concat!("__rhls_libm_", stringify!($name)))]
        extern "C" fn $name(x: $ty, second: &mut export!(@type $second $ty)) -> $ty {
            let first;
            (first, *second) = libm::$name(x);
            first
        }
    };
    (@one $name:ident $ty:ident ($($parameter:tt),*)) => {
        #[unsafe(export_name = concat!("__rhls_libm_", stringify!($name)))]
        extern "C" fn $name($($parameter: export!(@type $parameter $ty)),*) -> $ty {
            libm::$name($($parameter),*)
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
    scalbn scalbnf (x, n)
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

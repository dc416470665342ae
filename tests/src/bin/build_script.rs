//! Stands in for the `build.rs` of the packages that tests create, which spares each of them compiling `rhls-build`.

fn main() -> Result<(), rhls_build::Error> {
    rhls_build::Build::new().files(std::env::args_os().skip(1)).compile("hw")
}

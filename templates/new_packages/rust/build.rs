fn main() -> Result<(), rhls_build::Error> {
    // The clock, the device and further directives come from `rhls.toml`, if there is one.
    rhls_build::Build::new()
        .file("src/kernels.rs")
        .compile("hw")
}

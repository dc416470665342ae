fn main() -> Result<(), rhls_build::Error> {
    rhls_build::Build::new()
        .file("src/kernels.rs")
        .clock_mhz(100.0)
        .compile("hw")
}

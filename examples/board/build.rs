fn main() -> Result<(), rhls_build::Error> {
    rhls_build::Build::new().file("src/kernels.rs").file("kernels/tally.c").compile("hw")
}

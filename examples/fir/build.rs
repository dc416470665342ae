fn main() -> Result<(), rhls_build::Error> {
    rhls_build::Build::new().file("kernels/fir.c").clock_mhz(100.0).compile("hw")
}

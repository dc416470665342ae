fn main() -> Result<(), rhls_build::Error> {
    rhls_build::Build::new().file("src/kernels.rs").file("kernels/sparse.c").memory_latency(100).compile("hw")
}

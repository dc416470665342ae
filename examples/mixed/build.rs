fn main() -> Result<(), rhls_build::Error> {
    rhls_build::Build::new()
        .file("src/kernels.rs")
        .file("kernels/meter.c")
        .include("kernels/include")
        .define("CHANNELS", "4")
        .top("scale")
        .compile("hw")
}

fn main() -> Result<(), rhls_build::Error> {
    rhls_build::Build::new()
        .file("src/kernels.rs")
        .dependency("signal-kernels")
        // These crates would otherwise ask the processor for its vector instructions. Software still does.
        .cfg("sha2_backend", "soft")
        .cfg("sha2_backend_soft", "compact")
        .cfg("chacha20_backend", "soft")
        .compile("hw")
}

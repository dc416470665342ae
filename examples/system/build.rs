use rhls_build::{Build, Error, Waveforms};

fn main() -> Result<(), Error> {
    Build::new().file("src/kernels.rs").clock_mhz(50.0).waveforms(Waveforms::Off).compile("hw")?;
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "none") {
        println!("cargo::rerun-if-changed=soc/link.x");
        println!("cargo::rustc-link-arg-bins=-T{}/soc/link.x", env!("CARGO_MANIFEST_DIR"));
        return Ok(());
    }
    Build::new()
        .files(["tests/kernels/mod.rs", "tests/kernels/weigh.c"])
        .memory_latency(30)
        .waveforms(Waveforms::Off)
        .compile("more")
}

fn main() -> Result<(), rhls_build::Error> {
    rhls_build::Build::new().file("src/udp.rs").file("src/radio.rs").compile("hw")
}

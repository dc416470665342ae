//! `Build` under real Cargo: what is rebuilt, what is left behind, and what must be installed.

mod configuration;
mod toolchains;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rhls_tests::{files_in, root, run};
use tempfile::TempDir;

const TWO_KERNELS: &str = "#[rhls::kernel]\npub fn first(x: u8) -> u8 { x ^ 1 }\n\
                           #[rhls::kernel]\npub fn second(x: u8) -> u8 { x ^ 2 }\n";

struct Package {
    scratch: TempDir,
}

impl Package {
    /// A package with these kernel files, which are also given to `Build::file`.
    fn new(kernels: &[(&str, &str)]) -> Self {
        let package = Self { scratch: TempDir::new().unwrap() };
        let rhls = root().join("../rhls");
        let manifest = format!(
            "[package]\nname = 'user'\nedition = '2021'\n[features]\ndefault = ['wide']\nwide = []\n\
             [dependencies]\nrhls = {{ path = {rhls:?} }}\n\
             [dev-dependencies]\nrhls = {{ path = {rhls:?}, features = ['sim'] }}\n"
        );
        package.write("Cargo.toml", &manifest);
        let (script, files) = (env!("CARGO_BIN_EXE_build_script"), Vec::from_iter(kernels.iter().map(|file| file.0)));
        let run = format!("std::process::Command::new({script:?}).args({files:?}).status().unwrap()");
        package.write("build.rs", &format!("fn main() {{ assert!({run}.success()) }}"));
        package.write("src/lib.rs", "pub mod hw { rhls::include_kernels!(\"hw\"); }");
        kernels.iter().for_each(|(path, text)| package.write(path, text));
        package
    }

    fn folder(&self) -> PathBuf {
        self.scratch.path().join("mein Paket ü")
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.folder().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn cargo(&self, subcommand: &str) -> Command {
        let mut command = Command::new(env!("CARGO"));
        command.args([subcommand, "--offline", "--verbose", "--color=never"]).current_dir(self.folder());
        command.env("CARGO_TARGET_DIR", self.scratch.path().join("target ü"));
        command
    }

    /// Builds where there is no Verilator.
    fn build(&self) -> Result<String, String> {
        run(self.cargo("build").env("RHLS_VERILATOR", "not-installed"))
    }

    /// The files under the target folder that `wanted` accepts.
    fn products(&self, wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        files_in(&self.scratch.path().join("target ü")).into_iter().filter(|file| wanted(file)).collect()
    }

    /// How often the compiler has run.
    fn compilations(&self) -> usize {
        self.products(|file| file.ends_with("design.json")).len()
    }

    fn product(&self, name: &str) -> String {
        fs::read_to_string(&self.products(|file| file.ends_with(Path::new("rhls/hw").join(name)))[0]).unwrap()
    }
}

#[track_caller]
fn passes(outcome: Result<String, String>) -> String {
    outcome.unwrap_or_else(|printed| panic!("{printed}"))
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

#[test]
fn only_what_changed_is_rebuilt() {
    let package = Package::new(&[
        ("src/kernels.rs", TWO_KERNELS),
        ("add.c", "#include <rhls.h>\n#include \"step.h\"\nRHLS_KERNEL int add(int x) { return x + STEP; }"),
        ("negate.c", "#include <rhls.h>\nRHLS_KERNEL int negate(int x) { return -x; }"),
    ]);
    package.write("step.h", "#define STEP 1");
    passes(package.build());
    assert_eq!(package.compilations(), 4);
    assert_has(&passes(package.build()), "Fresh user");

    let before = package.product("add.v");
    package.write("step.h", "#define STEP 2");
    passes(package.build());
    assert_eq!(package.compilations(), 5);
    assert_ne!(package.product("add.v"), before);

    package.write("src/kernels.rs", &TWO_KERNELS.replace("x ^ 1", "x ^ 3"));
    passes(package.build());
    assert_eq!(package.compilations(), 6);

    package.write("rhls.toml", "clock-mhz = 42");
    passes(package.build());
    assert_has(&package.product("first.json"), "\"clock_mhz\": 42");
    assert_has(&passes(package.build()), "Fresh user");
}

#[test]
fn no_verilog_outlives_its_source() {
    let package = Package::new(&[("src/kernels.rs", TWO_KERNELS)]);
    let verilog = || package.products(|file| file.extension().is_some_and(|extension| extension == "v")).len();
    passes(package.build());
    assert_eq!(verilog(), 2);

    package.write("src/kernels.rs", &TWO_KERNELS.replace("x ^ 2", "x ^"));
    let printed = package.build().unwrap_err();
    assert_has(&printed, "expected expression");
    assert_has(&printed, "--> src/kernels.rs:4:");
    assert_eq!(verilog(), 0);

    package.write("src/kernels.rs", &TWO_KERNELS.replace("x ^ 2", "*std::hint::black_box(Box::new(x))"));
    assert_has(&package.build().unwrap_err(), "src/kernels.rs:4");
    assert_eq!(verilog(), 0);

    package.write("src/kernels.rs", &TWO_KERNELS.replacen("#[rhls::kernel]", "", 1));
    passes(package.build());
    assert_eq!(verilog(), 1);
}

#[test]
fn every_cargo_command_and_folder_gives_the_same_verilog() {
    let [first, second] = [(); 2].map(|()| {
        Package::new(&[(
            "k.c",
            "#include <assert.h>\n#include <rhls.h>\nRHLS_KERNEL int f(int x) { assert(x); return 9 / x; }",
        )])
    });
    passes(first.build());
    for arguments in [&["check"][..], &["clippy", "--", "-Dwarnings"], &["doc", "--no-deps"], &["check", "--release"]] {
        passes(run(second.cargo(arguments[0]).args(&arguments[1..])));
    }
    let copies = second.products(|file| file.ends_with("rhls/hw/f.v"));
    assert!(copies.len() >= 2 && copies.iter().all(|copy| fs::read_to_string(copy).unwrap() == first.product("f.v")));
}

#[test]
fn only_simulation_needs_verilator() {
    let package =
        Package::new(&[("k.c", "#include <rhls.h>\nRHLS_KERNEL int f(int x) {\n#pragma HLS unrol\nreturn x; }")]);
    let sources = files_in(&package.folder());
    assert_has(&passes(package.build()), "unknown directive `unrol`");
    let written: Vec<_> = files_in(&package.folder()).into_iter().filter(|file| !sources.contains(file)).collect();
    assert_eq!(written, [package.folder().join("Cargo.lock")]);

    assert_has(&run(package.cargo("test").env("RHLS_VERILATOR", "not-installed")).unwrap_err(), "install verilator");

    package.write("src/main.rs", "fn main() { user::hw::F::new(); }");
    assert_has(&package.build().unwrap_err(), "the feature `sim`");
}

#[test]
fn a_kernel_may_use_the_rest_of_its_library() {
    let kernel = "#[rhls::kernel]\npub fn wanted(x: crate::Word) -> crate::Word { crate::other::invert(x) }";
    let package = Package::new(&[("src/dsp/kernels.rs", kernel)]);
    package.write("src/other.rs", "#[rhls::kernel]\npub fn invert(x: crate::Word) -> crate::Word { !x }");
    let library = "#![no_std]\npub mod dsp { pub mod kernels; }\nmod other;\n\
                   pub mod hw { rhls::include_kernels!(\"hw\"); }\n#[cfg(feature = \"wide\")]\ntype Word = rhls::UInt<19>;";
    package.write("src/lib.rs", library);
    passes(package.build());
    assert_has(&package.product("wanted.v"), "[18:0]");
    assert_eq!(package.compilations(), 1);

    package.write("src/lib.rs", &library.replace("19", "23"));
    passes(package.build());
    assert_has(&package.product("wanted.v"), "[22:0]");
}

/// The files are in `tests/bindings`.
#[test]
fn awkward_kernels_get_working_bindings() {
    let package = Package::new(&[
        ("src/kernels.rs", include_str!("../../bindings/kernels.rs")),
        ("kernels.c", include_str!("../../bindings/kernels.c")),
        ("kernels.cpp", include_str!("../../bindings/kernels.cpp")),
    ]);
    package.write("src/lib.rs", include_str!("../../bindings/lib.rs"));
    assert!(!passes(run(package.cargo("test").arg("--lib"))).contains("running 0 tests"));
}

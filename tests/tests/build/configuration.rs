//! Hardware gets the features, `cfg`s and variables of its software, or the software does not compile.

use std::fs;
use std::process::Command;

use rhls_tests::{cargo_rhls, root, run};

use crate::{Package, assert_has, passes};

/// Each bit of the result tells of one way to configure the kernel.
const KERNEL: &str = r#"
#[rhls::kernel]
pub fn settings() -> u32 {
    const BITS: u32 = 0x5a0000
        | gain::BITS
        | (cfg!(feature = "wide") as u32) << 8
        | (cfg!(before) as u32) << 9
        | (cfg!(after = "yes") as u32) << 10
        | (option_env!("FROM_SCRIPT").is_some() as u32) << 11
        | (option_env!("FROM_SHELL").is_some() as u32) << 12
        | (cfg!(flagged) as u32) << 13
        | (cfg!(late) as u32) << 14
        | (cfg!(debug_assertions) as u32) << 15
        | include!(concat!(env!("OUT_DIR"), "/table.rs"));
    BITS
}
"#;

const GAIN: &str = r#"
pub const BITS: u32 = deep::BITS
    | (cfg!(feature = "tested") as u32) << 1
    | (cfg!(feature = "member") as u32) << 2
    | (cfg!(feature = "asked") as u32) << 3
    | (cfg!(tool) as u32) << 4
    | (cfg!(tuned) as u32) << 5;
"#;

const GAIN_SCRIPT: &str = r#"
fn main() {
    println!("cargo::rerun-if-env-changed=TUNE");
    if std::env::var("TUNE").is_ok() { println!("cargo::rustc-cfg=tuned") }
    if tool::IS_ON { println!("cargo::rustc-cfg=tool") }
}
"#;

const BEFORE: &str = r#"
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR").unwrap());
    std::fs::write(out.join("table.rs"), "0").unwrap();
    println!("cargo:rustc-cfg=before");
"#;

/// The last `cfg` depends on the hardware, so the hardware cannot have it.
const AFTER: &str = r#"
    println!("cargo::rustc-cfg=after=\"yes\"");
    println!("cargo::rustc-env=FROM_SCRIPT=1");
    println!("cargo::rerun-if-env-changed=LATE");
    std::fs::read(out.join("rhls/hw/settings.v")).unwrap();
    println!("cargo::rustc-cfg=unused_by_kernels");
    if std::env::var("LATE").is_ok() { println!("cargo::rustc-cfg=late") }
"#;

/// The kernel names only `gain`. `other` turns on features of what `gain` needs, and `member` one of `gain`.
fn workspace() -> Package {
    let package = Package::new(&[("src/kernels.rs", KERNEL)]);
    let rhls = root().join("../rhls");
    let manifest = format!(
        "[workspace]\nmembers = ['member']\n[package]\nname = 'user'\nedition = '2021'\n\
         [features]\ndefault = ['wide']\nwide = []\n\
         [dependencies]\nrhls.path = {rhls:?}\ngain.path = 'gain'\nother.path = 'other'\n\
         [dev-dependencies]\ngain = {{ path = 'gain', features = ['tested'] }}\n\
         [profile.release]\nopt-level = 0\n[profile.dev]\ndebug-assertions = false\n"
    );
    package.write("Cargo.toml", &manifest);
    let script = fs::read_to_string(package.folder().join("build.rs")).unwrap();
    package.write(
        "build.rs",
        &format!("{}\nfn main() {{{BEFORE}compile();{AFTER}}}", script.replace("fn main", "fn compile")),
    );
    package.write("src/lib.rs", "pub mod kernels;\npub mod hw { rhls::include_kernels!(\"hw\"); }");
    let print = "println!(\"software {:x}\\n{}\", user::kernels::settings(), user::hw::Settings::VERILOG)";
    package.write("src/main.rs", &format!("fn main() {{ {print} }}\n#[test]\nfn shows() {{ main() }}"));

    let library = |name: &str, manifest: &str, source: &str| {
        package
            .write(&format!("{name}/Cargo.toml"), &format!("[package]\nname = '{name}'\nedition = '2021'\n{manifest}"));
        package.write(&format!("{name}/src/lib.rs"), source);
    };
    library("deep", "[features]\nhigh = []", "pub const BITS: u32 = cfg!(feature = \"high\") as u32;");
    library("tool", "[features]\non = []", "pub const IS_ON: bool = cfg!(feature = \"on\");");
    let needs = "[dependencies]\ndeep.path = '../deep'\n[build-dependencies]\ntool.path = '../tool'";
    library("gain", &format!("[features]\ntested = []\nmember = []\nasked = []\n{needs}"), GAIN);
    package.write("gain/build.rs", GAIN_SCRIPT);
    let turns_on = "[dependencies]\ndeep = { path = '../deep', features = ['high'] }\n\
                    [build-dependencies]\ntool = { path = '../tool', features = ['on'] }";
    library("other", turns_on, "");
    library("member", "[dependencies]\ngain = { path = '../gain', features = ['member'] }", "");
    package
}

/// Runs the program or its test, and checks that both the software and the hardware give `bits`.
#[track_caller]
fn both_give(command: &mut Command, bits: u32) {
    let printed = passes(run(command));
    assert_has(&printed, &format!("software {bits:x}\n"));
    assert_has(&printed, &constant(bits));
}

/// As the Verilog spells it.
fn constant(bits: u32) -> String {
    format!("32'h{bits:x}")
}

#[test]
fn hardware_follows_the_cargo_command() {
    let package = workspace();
    both_give(&mut package.cargo("run"), 0x5a0f11);
    assert_has(&passes(run(&mut package.cargo("build"))), "Fresh user");
    both_give(package.cargo("run").env("FROM_SHELL", "1"), 0x5a1f11);
    both_give(package.cargo("run").env("FROM_SHELL", "1").env("TUNE", "1"), 0x5a1f31);
    both_give(package.cargo("r").args(["--no-default-features", "-Fgain/asked"]), 0x5a0e19);

    // Cargo sees no reason to run the build script again for these features.
    let mut test = package.cargo("test");
    test.args(["--workspace", "--bins", "--no-default-features", "--", "--nocapture"]);
    let printed = run(&mut test).unwrap_err();
    assert_has(&printed, r#"the hardware has `gain` 0.0.0 with the features ["asked"]"#);
    assert_has(&printed, r#"the software has `gain` 0.0.0 with the features ["member", "tested"]"#);
    both_give(&mut test, 0x5a0e17);

    let printed = run(package.cargo("build").env("LATE", "1")).unwrap_err();
    assert_has(&printed, "`cfg(late)` is set only for the software");
}

#[test]
fn the_command_line_matches_cargo_build() {
    let package = workspace();
    package.write(".cargo/config.toml", "build.rustflags = ['--cfg', 'flagged']");
    let manifest = fs::read_to_string(package.folder().join("Cargo.toml")).unwrap();
    package.write("Cargo.toml", &manifest.replace("opt-level = 0", "debug-assertions = true"));
    let synth = |arguments: &[&str]| {
        let mut command = cargo_rhls();
        command.args(["synth", "-o", "out"]).args(arguments).current_dir(package.folder());
        command.env("CARGO_TARGET_DIR", package.scratch.path().join("target"));
        command.env("RHLS_CACHE", package.scratch.path().join("cache"));
        // In this layout, Cargo keeps each crate in a folder of its own.
        command.env("RUSTC_BOOTSTRAP", "1").env("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", "true");
        passes(run(&mut command));
        fs::read_to_string(package.folder().join("out/settings.v")).unwrap()
    };
    assert_has(&synth(&["src/kernels.rs"]), &constant(0x5aaf11));
    assert_has(&synth(&["--no-default-features", "--features", "gain/asked"]), &constant(0x5aae19));
}

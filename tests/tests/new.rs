//! A new user's first steps, with the crates as `cargo package` would publish them.

use std::fs;
use std::path::Path;
use std::process::Command;

use rhls_tests::{cargo_rhls, root};

const LIBRARIES: [&str; 7] =
    ["rhls", "rhls-macros", "rhls-build", "rhls-cargo", "rhls-compiler", "rhls-llvm", "rhls-templates"];

#[track_caller]
fn run(command: &mut Command) -> String {
    rhls_tests::run(command).unwrap_or_else(|printed| panic!("{command:?}\n{printed}"))
}

#[test]
fn each_template_passes_its_test_with_the_packaged_crates() {
    let (checkout, scratch) = (root().parent().unwrap(), tempfile::tempdir().unwrap());
    let (workspace, target) = (scratch.path(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("new"));
    let cargo = |subcommand: &str, folder: &Path| {
        let mut command = Command::new(env!("CARGO"));
        command.args([subcommand, "--offline"]).current_dir(folder).env("CARGO_TARGET_DIR", &target);
        command
    };
    let packages = LIBRARIES.iter().chain(&["cargo-rhls"]).flat_map(|name| ["--package", name]);
    run(cargo("package", checkout).args(["--allow-dirty", "--no-verify"]).args(packages));

    let mut manifest = "[workspace]\nresolver = '3'\nexclude = ['packages']\n[patch.crates-io]\n".to_owned();
    fs::create_dir(workspace.join("packages")).unwrap();
    for name in LIBRARIES {
        let package = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        let archive = target.join(format!("package/{package}.crate"));
        run(Command::new("tar").arg("-xmf").arg(archive).current_dir(workspace.join("packages")));
        manifest += &format!("{name} = {{ path = 'packages/{package}' }}\n");
    }
    fs::write(workspace.join("Cargo.toml"), manifest).unwrap();

    for template in ["rust", "c", "stream", "firmware", "board"] {
        run(cargo_rhls().args(["new", template, "--template", template]).current_dir(workspace));
        let path = workspace.join(template).join("Cargo.toml");
        let mut manifest = fs::read_to_string(&path).unwrap();
        for name in ["rhls", "rhls-build"] {
            let dependency = format!("path = {:?}", checkout.join(name));
            assert!(manifest.contains(&dependency), "{manifest}");
            manifest = manifest.replace(&dependency, concat!("version = '", env!("CARGO_PKG_VERSION"), "'"));
        }
        fs::write(path, manifest).unwrap();
    }
    // These versions have been downloaded.
    fs::copy(checkout.join("Cargo.lock"), workspace.join("Cargo.lock")).unwrap();
    let printed = run(cargo("test", workspace).arg("--lib"));
    assert_eq!(printed.matches("hardware_agrees_with_software ... ok").count(), 5, "{printed}");

    the_board_template_reaches_a_board(&workspace.join("board"), &target);
    commands_follow_the_build_script(workspace, &target);
}

/// The steps of the README, for the smallest board.
fn the_board_template_reaches_a_board(package: &Path, target: &Path) {
    let board = |option: &str| {
        let mut command = cargo_rhls();
        command.args(["board", "--board", "icebreaker", "-o", "out", option]).current_dir(package);
        run(command.env("CARGO_TARGET_DIR", target).env("CARGO_NET_OFFLINE", "true"))
    };
    let printed = board("--json");
    let figures: serde_json::Value = serde_json::from_str(printed.lines().last().unwrap()).unwrap();
    assert!(figures["fmax_mhz"].as_f64().unwrap() >= figures["clock_mhz"].as_f64().unwrap(), "{printed}");
    assert!(package.join(figures["bitstream"].as_str().unwrap()).metadata().unwrap().len() > 100_000);
    assert!(board("--json").contains("The design has not changed."));

    for form in ["--virtual", "--virtual=netlist"] {
        board(form);
        for link in ["virtual", "virtual-spi"] {
            let mut test = Command::new(env!("CARGO"));
            test.args(["test", "--offline", "--lib"]).current_dir(package).env("CARGO_TARGET_DIR", target);
            let printed = run(test.env("RHLS_BOARD", format!("{link}:out/virtual-board")));
            assert!(printed.contains("hardware_agrees_with_software ... ok"), "{printed}");
        }
    }
}

/// With no file named, they compile what `build.rs` does, and as it does.
fn commands_follow_the_build_script(workspace: &Path, target: &Path) {
    let rhls = |folder: &str, words: &str| {
        let mut command = cargo_rhls();
        command.args(words.split(' ')).current_dir(workspace.join(folder));
        run(command.env("CARGO_TARGET_DIR", target).env("CARGO_NET_OFFLINE", "true"))
    };
    assert!(rhls("", "report --package stream --no-advice").contains("`envelope` took"));

    let edit = |path: &str, from: &str, to: &str| {
        let path = workspace.join(path);
        fs::write(&path, fs::read_to_string(&path).unwrap().replacen(from, to, 1)).unwrap();
    };
    run(Command::new(env!("CARGO")).args(["new", "--lib", "gain"]).current_dir(workspace));
    // Without the `cfg`, it cannot be hardware.
    let gain = "pub fn apply(x: i16) -> i64 { if cfg!(portable) { x.into() } else { std::process::id().into() } }";
    fs::write(workspace.join("gain/src/lib.rs"), gain).unwrap();
    edit("rust/Cargo.toml", "[dependencies]", "[dependencies]\ngain = { path = '../gain' }");
    edit("rust/src/kernels.rs", "i64::from(x)", "gain::apply(x)");
    edit("rust/build.rs", ".compile", ".cfg(\"portable\", None).clock_mhz(42.0).compile");
    assert!(rhls("rust", "report --no-advice --json").contains("\"clock_mhz\":42.0"));

    rhls("rust/src", "explore --designs 2");
    let chosen = fs::read_to_string(workspace.join("rust/rhls.toml")).unwrap();
    assert!(chosen.contains("unroll") && !chosen.contains("clock"), "{chosen}");
}

/// A user may have no development package at all.
#[test]
fn no_dependency_links_a_library_of_the_system() {
    let mut build = Command::new(env!("CARGO"));
    build.current_dir(root()).args(["build", "--workspace", "--bin", "cargo-rhls", "--message-format=json"]);
    let output = build.output().unwrap();
    assert!(output.status.success());
    let mut scripts = 0;
    for message in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>().flatten() {
        let Some(libraries) = message["linked_libs"].as_array() else { continue };
        scripts += 1;
        for library in libraries {
            assert!(library.as_str().unwrap().starts_with("static="), "{} links {library}", message["package_id"]);
        }
    }
    assert!(scripts > 0);
}

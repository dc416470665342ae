//! A new user's first steps, with the crates as `cargo package` would publish them.

use std::fs;
use std::path::Path;
use std::process::Command;

use rhls_tests::{cargo_rhls, root};

const LIBRARIES: [&str; 5] = ["rhls", "rhls-macros", "rhls-build", "rhls-compiler", "rhls-templates"];

#[track_caller]
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    assert!(output.status.success(), "{command:?}\n{printed}");
    printed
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

    for template in ["rust", "c", "stream", "firmware"] {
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
    assert_eq!(printed.matches("hardware_agrees_with_software ... ok").count(), 4, "{printed}");
}

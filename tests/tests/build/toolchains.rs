//! The build follows the user's Cargo and tools: its layouts, sources and targets, and a machine without clang.

use std::fs;
use std::process::Command;

use rhls_tests::{root, run};

use crate::{Package, assert_has, passes};

const KERNEL: &str = "#[rhls::kernel]\npub fn sum() -> u32 { vendored::VALUE + patched::VALUE + inherited::VALUE }";

/// A member of a workspace, whose three dependencies come from a vendored source, a patch and the workspace.
fn member_with_dependencies() -> Package {
    let package = Package::new(&[("src/kernels.rs", KERNEL)]);
    let library = |folder: &str, name: &str, value: u32| {
        package.write(&format!("{folder}/Cargo.toml"), &format!("[package]\nname = '{name}'\nversion = '1.0.0'"));
        package.write(&format!("{folder}/src/lib.rs"), &format!("pub const VALUE: u32 = {value};"));
        package.write(&format!("{folder}/.cargo-checksum.json"), r#"{"files": {}, "package": null}"#);
    };
    library("../vendor/vendored", "vendored", 0x5a0001);
    library("../vendor/patched", "patched", 0x7000);
    library("../patch", "patched", 0x20);
    library("../inherited", "inherited", 0x300);
    package
        .write("../.cargo/config.toml", "source.crates-io.replace-with = 'local'\nsource.local.directory = 'vendor'");
    let (rhls, name) = (root().join("../rhls"), package.folder().file_name().unwrap().to_owned());
    let workspace = format!(
        "[workspace]\nresolver = '3'\nmembers = [{name:?}]\nexclude = ['vendor']\n\
         [workspace.package]\nedition = '2024'\nversion = '2.0.0'\n\
         [workspace.dependencies]\nrhls.path = {rhls:?}\ninherited.path = 'inherited'\nvendored = '1'\n\
         [patch.crates-io]\npatched.path = 'patch'\n"
    );
    package.write("../Cargo.toml", &workspace);
    let manifest = "[package]\nname = 'user'\nedition.workspace = true\nversion.workspace = true\n\
                    [dependencies]\nrhls.workspace = true\ninherited.workspace = true\nvendored.workspace = true\n\
                    patched = '1'\n";
    package.write("Cargo.toml", manifest);
    package
}

fn with_layout(mut command: Command, is_new: bool) -> Command {
    command.env("RUSTC_BOOTSTRAP", "1").env("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", is_new.to_string());
    command
}

#[test]
fn dependencies_come_from_where_cargo_takes_them_in_both_layouts() {
    for is_new in [false, true] {
        let package = member_with_dependencies();
        // With one job, the nested Cargo has only the slot of the build script.
        passes(run(with_layout(package.cargo("build"), is_new).arg("--jobs=1")));
        assert_has(&package.product("sum.v"), "32'h5a0321");
        let has_deps = !package.products(|file| file.parent().unwrap().ends_with("debug/deps")).is_empty();
        assert_eq!(has_deps, !is_new);
    }
}

/// This is how rust-analyzer runs build scripts: without compiling the packages, and from the workspace's folder.
#[test]
fn a_check_of_only_the_build_scripts_gives_the_bindings() {
    let package = member_with_dependencies();
    let mut check = package.cargo("check");
    check.args(["--workspace", "--all-targets", "--keep-going", "--message-format=json", "--compile-time-deps"]);
    check.arg("-Zunstable-options").arg("--manifest-path").arg(package.scratch.path().join("Cargo.toml"));
    passes(run(check.env("RUSTC_BOOTSTRAP", "1").current_dir(package.scratch.path())));
    assert_has(&package.product("bindings.rs"), "struct Sum");
    assert_has(&package.product("sum.v"), "32'h5a0321");
}

#[test]
fn rust_kernels_are_simulated_without_clang() {
    // A static needs the software in a program of its own.
    let kernel = "use core::sync::atomic::{AtomicU32, Ordering::Relaxed};\n\
                  #[rhls::kernel]\npub fn count(x: u32) -> u32 {\n\
                      static TOTAL: AtomicU32 = AtomicU32::new(0);\nTOTAL.fetch_add(x, Relaxed)\n}";
    let package = Package::new(&[("src/kernels.rs", kernel)]);
    let library = "pub mod kernels;\npub mod hw { rhls::include_kernels!(\"hw\"); }\n\
                   #[test]\nfn counts() { let mut count = hw::Count::new(); count.check(4).unwrap(); count.reset();\n\
                   assert_eq!(count.check(1).unwrap().value, 0); }";
    package.write("src/lib.rs", library);
    let printed = passes(run(package.cargo("test").arg("--lib").env("RHLS_CLANG", "not-installed")));
    assert_has(&printed, "counts ... ok");
}

#[test]
fn without_zlib_waveforms_are_vcd() {
    let package = Package::new(&[("src/kernels.rs", "#[rhls::kernel]\npub fn same(x: u8) -> u8 { x }")]);
    let library = "pub mod hw { rhls::include_kernels!(\"hw\"); }\n\
                   #[test]\nfn records() { hw::Same::new().waveform(\"same.vcd\").call(1).unwrap();\n\
                   println!(\"{}\", hw::Same::new().waveform(\"same.fst\").call(1).unwrap_err()); }";
    package.write("src/lib.rs", library);
    package.write("hidden/zlib.h", "#error not installed");
    let mut test = package.cargo("test");
    test.args(["--lib", "--", "--nocapture"]).env("CPATH", package.folder().join("hidden"));
    assert_has(&passes(run(&mut test)), "FST only where zlib is installed");
    assert_has(&fs::read_to_string(package.folder().join("same.vcd")).unwrap(), "ap_return");
}

#[test]
fn kernels_in_c_and_rust_are_built_for_bare_metal() {
    let in_c = "#include <math.h>\n#include <rhls.h>\n#include <string.h>\n\
                RHLS_KERNEL long measure(const char *text, float scale) { return strlen(text) * fabsf(scale); }";
    let in_cpp = "#include <ap_int.h>\n#include <rhls.h>\nRHLS_KERNEL int low(ap_uint<12> x) { return x(3, 0); }";
    let in_rust = "#[rhls::kernel]\n#[interface(s_axilite)]\npub fn length(items: &[u16]) -> usize {\n\
                   items.iter().take_while(|item| **item != 0).count()\n}";
    let package = Package::new(&[("measure.c", in_c), ("low.cpp", in_cpp), ("src/kernels.rs", in_rust)]);
    package.write("src/lib.rs", "#![no_std]\npub mod kernels;\npub mod hw { rhls::include_kernels!(\"hw\"); }");
    passes(run(package.cargo("build").args(["--target", "riscv32im-unknown-none-elf"])));

    let report = |name: &str| serde_json::from_str::<serde_json::Value>(&package.product(name)).unwrap();
    let width = |name: &str, port: &str| {
        let report = report(name);
        report["ports"].as_array().unwrap().iter().find(|it| it["name"] == port).unwrap()["width"].clone()
    };
    assert_eq!(width("measure.json", "ap_return"), 32);
    assert_eq!(width("low.json", "x"), 12);
    assert_eq!(width("length.json", "m_axi_gmem_ARADDR"), 32);
    assert_eq!(report("length.json")["target"], "riscv32im-unknown-none-elf");
    assert!(fs::exists(package.scratch.path().join("target ü/riscv32im-unknown-none-elf/debug/libuser.rlib")).unwrap());
}

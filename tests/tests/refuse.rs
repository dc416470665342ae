//! Checks that each program under `refuse/` is refused where and why its first line says: `// expect: LINE WORD`.

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use rhls_tests::{cargo_rhls, files_in, root};

fn main() -> ExitCode {
    let test = |file: std::path::PathBuf| Trial::test(name(&file), move || run(&file));
    let tests = files_in(&root().join("refuse")).into_iter().map(test).collect();
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}

fn name(file: &Path) -> String {
    file.file_name().unwrap_or_default().display().to_string()
}

fn run(file: &Path) -> Result<(), Failed> {
    let text = std::fs::read_to_string(file)?;
    let expectation = text.lines().next().and_then(|first| first.strip_prefix("// expect: ")?.split_once(' '));
    let (line, word) = expectation.ok_or("the first line is not `// expect: LINE WORD`")?;

    let folder = tempfile::tempdir()?;
    let output = cargo_rhls().arg("synth").arg(file).args(["--top", "kernel", "-o"]).arg(folder.path()).output()?;
    let printed = String::from_utf8_lossy(&output.stderr);
    // The word must be in rhls's own text: the file's name and the quoted source may hold it too.
    let is_expected = |error: &str| {
        let place = error.lines().find(|it| it.trim_start().starts_with("--> ")).unwrap_or_default().to_owned() + ":";
        let mut own = error.lines().filter(|it| it.starts_with("error") || it.trim_start().starts_with("= help"));
        place.contains(&format!("{}:{line}:", name(file)))
            && own.any(|it| it.contains(word))
            && error.contains("= help")
    };
    if output.status.code() != Some(1) || !printed.split("\n\n").filter(|it| it.starts_with("error")).any(is_expected) {
        let status = output.status;
        return Err(format!("expected `{word}` at line {line} with a remedy, but got {status}:\n{printed}").into());
    }
    if files_in(folder.path()).is_empty() { Ok(()) } else { Err("the refused kernel left files".into()) }
}

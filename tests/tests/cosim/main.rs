//! Tests of `cargo rhls cosim` itself: which programs it can run, and that it catches wrong hardware.

mod bounds;
mod programs;
mod wrong_verilog;

use serde_json::Value;
use tempfile::TempDir;

/// Source files in a folder of their own.
struct Program {
    folder: TempDir,
    files: Vec<String>,
    top: &'static str,
}

/// A finished co-simulation.
struct Run {
    json: Value,
    /// The messages, and what the program printed.
    text: String,
}

impl Program {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("co sim é").tempdir().unwrap();
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        Self { folder, files: files.iter().map(|(name, _)| name.to_string()).collect(), top: "kernel" }
    }

    fn c(source: &str) -> Self {
        Self::new(&[("program.c", source)])
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn run(&self, command: &str, flags: &[&str]) -> std::process::Output {
        let mut rhls = rhls_tests::cargo_rhls();
        rhls.current_dir(&self.folder).arg(command).args(&self.files).args(["--top", self.top]);
        rhls.args(flags).output().unwrap()
    }

    fn cosim(&self, flags: &[&str]) -> Run {
        let output = self.run("cosim", &[&["--json"], flags].concat());
        let text = String::from_utf8_lossy(&output.stderr).into_owned();
        let json: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|error| panic!("{error}: {text}"));
        assert_eq!(output.status.code(), Some(i32::from(json["passed"] != true)), "{json}: {text}");
        Run { json, text }
    }
}

impl Run {
    #[track_caller]
    fn passes(self, calls: u64) -> Self {
        assert!(self.json["passed"] == true && self.json["calls"] == calls, "{}: {}", self.json, self.text);
        self
    }

    #[track_caller]
    fn fails(self, message: &str) -> Self {
        assert!(self.json["passed"] == false, "{}: {}", self.json, self.text);
        self.says(message)
    }

    #[track_caller]
    fn says(self, message: &str) -> Self {
        assert!(self.text.contains(message), "`{message}` is not in: {}", self.text);
        self
    }

    fn cycles(&self) -> u64 {
        self.json["cycles"].as_u64().unwrap()
    }
}

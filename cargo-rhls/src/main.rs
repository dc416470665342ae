//! The `cargo rhls` command.

fn main() {}

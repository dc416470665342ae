// RUN: cargo rhls synth %s -o %t && FileCheck %s < %t/report.json

// Each way to panic keeps its message, apart from values known only at run time.
// CHECK-DAG: "message": "a plain text"
// CHECK-DAG: "message": "got {} here"
// CHECK-DAG: "message": "assertion on `left` and `right` failed"
// CHECK-DAG: "message": "assertion failed: x != 4"
// CHECK-DAG: "message": "internal error: entered unreachable code"
// CHECK-DAG: "message": "not yet implemented: later"
// CHECK-DAG: "message": "a value"
// CHECK-DAG: "message": "called `Result::unwrap()` on an `Err` value"
// CHECK-DAG: "message": "chunk size must be non-zero"
#[rhls::kernel]
pub fn panics(x: u8, option: Option<u8>, result: Result<u8, u8>, data: &[u8; 8]) -> u8 {
    assert!(x != 1, "a plain text");
    assert!(x != 2, "got {x:>4} here");
    assert_ne!(x, 3);
    assert!(x != 4);
    match x {
        5 => unreachable!(),
        6 => todo!("later"),
        _ => option.expect("a value") + result.unwrap() + data.chunks(x.into()).len() as u8,
    }
}

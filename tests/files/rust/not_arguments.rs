// RUN: not cargo rhls synth %s -o %t 2>&1 | FileCheck %s

// CHECK-DAG: a kernel cannot be generic
#[rhls::kernel]
pub fn generic<T: Copy>(value: T) {}

// CHECK-DAG: a kernel cannot take `str`; use `&[u8]`
#[rhls::kernel]
pub fn text(text: &str) {}

// CHECK-DAG: hardware takes data, not code
#[rhls::kernel]
pub fn closure(step: impl Fn(u8) -> u8) {}

// CHECK-DAG: a kernel cannot take a raw pointer
#[rhls::kernel]
pub fn pointer(at: *const u8) {}

// CHECK-DAG: `Vec<u8>` cannot cross between software and hardware
#[rhls::kernel]
pub fn heap(bytes: &Vec<u8>) {}

pub struct Plain(u8);

// CHECK-DAG: `Plain` cannot cross between software and hardware
// CHECK-DAG: add `#[derive(rhls::Value)]`
#[rhls::kernel]
pub fn underived(plain: Plain) {}

// CHECK-DAG: the elements of `options` hold an enum with data
#[rhls::kernel]
pub fn open_layout(options: &[Option<u8>]) {}

// CHECK-DAG: a directive goes on a function, a parameter, a loop, or a `let`
#[rhls::kernel]
pub fn misplaced(flag: bool) {
    #[unroll]
    if flag {}
}

impl Plain {
    // CHECK-DAG: a method cannot be a kernel
    #[rhls::kernel]
    pub fn method(&self) {}
}

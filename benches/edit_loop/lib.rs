//! Calls each kernel through its bindings for 20 million cycles.
#![cfg(test)]

mod hw {
    rhls::include_kernels!("hw");
}

fn measure(name: &str, verilog: &str, mut call: impl FnMut() -> u64) {
    let (start, mut cycles) = (std::time::Instant::now(), 0);
    while cycles < 20_000_000 {
        cycles += call();
    }
    println!("{verilog}\n{name}, bindings: {:.1} million cycles a second", cycles as f64 / 1e6 / start.elapsed().as_secs_f64());
}

#[test]
fn speed() {
    let (a, mut short, mut long) = (std::array::from_fn(|at| at as i16), hw::Short::new(), hw::Long::new());
    measure("short", hw::Short::VERILOG_PATH, || short.call(&a, &a).unwrap().cycles);
    measure("long", hw::Long::VERILOG_PATH, || long.call(&a, &a).unwrap().cycles);
}

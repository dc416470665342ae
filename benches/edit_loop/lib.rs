//! Calls each kernel through its bindings for 20 million cycles.
#![cfg(test)]

mod hw {
    rhls::include_kernels!("hw");
}

/// The processor time of this thread, which other programs disturb less than the clock on the wall.
fn seconds() -> f64 {
    let counts = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap();
    counts.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9
}

fn measure(name: &str, verilog: &str, mut call: impl FnMut() -> u64) {
    let (start, mut cycles) = (seconds(), 0);
    while cycles < 20_000_000 {
        cycles += call();
    }
    let millions = cycles as f64 / 1e6 / (seconds() - start);
    println!("{verilog}\n{name}, bindings: {millions:.1} million cycles a second");
}

#[test]
fn speed() {
    let (a, mut brief, mut lengthy) = (std::array::from_fn(|at| at as i16), hw::Brief::new(), hw::Lengthy::new());
    measure("brief", hw::Brief::VERILOG_PATH, || brief.call(&a, &a).unwrap().cycles);
    measure("lengthy", hw::Lengthy::VERILOG_PATH, || lengthy.call(&a, &a).unwrap().cycles);
}

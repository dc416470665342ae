//! Each `check` runs the Verilog and the native kernel, and compares them.

use rhls::Stream;
use rhls::sim::{Error, ErrorKind};
use streams_example::hw;
use streams_example::kernels::{HEIGHT, WIDTH};

const LATENCY: u64 = 100;

/// A light square on a dark ground.
fn image() -> Stream<[u8; 3]> {
    let is_inside = |at: usize| (30..60).contains(&(at % WIDTH)) && (20..50).contains(&(at / WIDTH));
    (0..WIDTH * HEIGHT).map(|at| if is_inside(at) { [250, 240, 90] } else { [10, at as u8 % 8, 40] }).collect()
}

#[test]
fn three_stages_take_one_pixel_a_cycle() -> Result<(), Error> {
    let mut marks = Stream::new();
    let run = hw::Edges::new().check(&mut image(), &mut marks, 300)?;
    println!("{} cycles for {} pixels", run.cycles, WIDTH * HEIGHT);
    assert!(run.cycles < (WIDTH * HEIGHT) as u64 * 102 / 100);
    assert_eq!(marks.filter(|is_edge| *is_edge).count(), 32 * 32 - 28 * 28);
    hw::Edges::new().random_stalls(1).check(&mut image(), &mut Stream::new(), 300).map(drop)
}

#[test]
fn an_image_that_is_cut_short_is_reported() {
    let error = hw::Edges::new().call(&mut image().take(99).collect(), &mut Stream::new(), 0).unwrap_err();
    assert!(error.kind() == ErrorKind::Deadlock && error.to_string().contains("waits for `image`"), "{error}");
}

#[test]
fn a_sparse_product_hides_the_latency() -> Result<(), Error> {
    let lengths = (0..400).map(|row| 1 + row * 13 % 31);
    let row_start: Vec<u32> =
        [0].into_iter().chain(lengths).scan(0, |end, length| Some(*end + length).inspect(|it| *end = *it)).collect();
    let entries = row_start[400];
    let column: Vec<u32> = (0..entries).map(|entry| entry * 7919 % 1000).collect();
    let (value, x): (Vec<i16>, Vec<i16>) = ((0..entries as i16).collect(), (-500..500).collect());
    let run = hw::SparseProduct::new().check(&row_start, &column, &value, &x, &mut vec![0; 400], 400)?;
    // One entry a cycle, after three reads that each need the one before, and then a write.
    let bound = u64::from(entries) + 4 * LATENCY;
    println!("{} cycles for a bound of {bound}", run.cycles);
    assert!(run.cycles <= bound * 12 / 10);
    Ok(())
}

#[test]
fn requests_run_ahead_of_a_bounds_check() -> Result<(), Error> {
    let (table, mut places): (Vec<u32>, Vec<u32>) = ((0..64).collect(), (0..2000).map(|at| at * at % 64).collect());
    let mut gather = hw::Gather::new();
    assert!(gather.check(&table, &places)?.cycles < 2000 + 3 * LATENCY);
    places[1234] = 64;
    assert_eq!(gather.call(&table, &places).unwrap_err().kind(), ErrorKind::Trap);
    // The trap has left nothing behind.
    gather.check(&table, &places[..1234]).map(drop)
}

#[test]
fn a_free_running_kernel_goes_on_where_it_waited() -> Result<(), Error> {
    let (mut smooth, mut means) = (hw::Smooth::new(), Stream::new());
    smooth.check(&mut Stream::from_iter([2.0, 4.0]), &mut means)?;
    smooth.call(&mut Stream::from_iter([8.0]), &mut means)?;
    assert!(means.eq([1.0, 3.0, 6.0]));
    Ok(())
}

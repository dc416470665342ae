//! Calls the hardware of the Rust kernels.

use mixed_example::kernels::turtle::{Heading, Point, Step};
use mixed_example::{hw, kernels};
use rhls::sim::{Error, ErrorKind};
use rhls::{Int, UInt};

#[test]
fn a_call_gives_the_value_and_the_cycles() -> Result<(), Error> {
    let (a, b) = (std::array::from_fn(|index| index as i32 - 20), [i32::MAX / 9; 64]);
    let run = hw::Dot::new().call(&a, &b)?;
    assert_eq!(run.value, kernels::dot(&a, &b));
    assert!(run.cycles < 80, "{} cycles", run.cycles);
    assert!(hw::Dot::VERILOG.contains("module dot") && hw::Dot::REPORT.contains("a_address0"));
    Ok(())
}

#[test]
fn structs_and_enums_cross_both_ways() -> Result<(), Error> {
    let steps = [Step::Forward { distance: 3 }, Step::Face(Heading::South), Step::Forward { distance: 5 }, Step::Stop];
    let (mut walk, mut heading, start) = (hw::Walk::new(), Heading::West, Point { x: 1, y: 2 });
    assert_eq!(walk.call(start, &mut heading, &steps)?.value, Some(Point { x: -2, y: -3 }));
    assert_eq!(heading, Heading::South);
    assert_eq!(walk.check(start, &mut heading, &steps[..3])?.value, None);
    Ok(())
}

#[test]
fn a_panic_is_an_error_with_its_place() {
    let source = include_str!("../src/kernels.rs");
    let mut share = hw::Share::new();
    for (index, parts, message, code, left) in [
        (1, 13, "an unlucky number of parts", "assert!", [10, 20]),
        (2, 4, "index out of bounds", "/= parts", [0, 20]),
        (1, 0, "divide by zero", "/= parts", [0, 20]),
    ] {
        let mut amounts = [10, 20];
        let error = share.call(&mut amounts, index, parts).unwrap_err();
        let place = error.location().unwrap();
        assert_eq!((error.kind(), place.file), (ErrorKind::Trap, "src/kernels.rs"));
        assert!(source.lines().nth(place.line as usize - 1).unwrap().contains(code), "{error}");
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!(amounts, left);
    }
    assert_eq!(share.check(&mut [10, 20], 1, 4).unwrap().value, 5);
}

#[test]
fn a_cycle_limit_stands_in_for_a_hang() {
    let mut collatz = hw::Collatz::new().max_cycles(10_000);
    assert_eq!(collatz.call(0).unwrap_err().kind(), ErrorKind::CycleLimit);
    assert_eq!(collatz.call(27).unwrap().value, 111);
}

#[test]
fn statics_last_until_reset() -> Result<(), Error> {
    let mut ticket = hw::Ticket::new();
    assert_eq!([ticket.call()?.value, ticket.call()?.value], [100, 101]);
    assert_eq!(hw::Ticket::new().call()?.value, 100);
    ticket.reset();
    assert_eq!(ticket.call()?.value, 100);
    Ok(())
}

#[test]
fn sized_integers_have_ports_of_their_width() -> Result<(), Error> {
    assert_eq!(hw::Amplify::new().check(Int::wrap(-2048), UInt::wrap(31))?.value.get(), -63_488);
    for (width, port) in [("[11:0]", "sample"), ("[4:0]", "gain"), ("[16:0]", "ap_return")] {
        assert!(hw::Amplify::VERILOG.lines().any(|line| line.contains(width) && line.contains(port)), "{port}");
    }
    Ok(())
}

#[test]
fn a_waveform_is_written_on_request() -> Result<(), Error> {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("collatz.fst");
    std::fs::write(&path, "").unwrap();
    let cycles = hw::Collatz::new().waveform(&path).call(6)?.cycles;
    let converted = std::process::Command::new("fst2vcd").arg(&path).output().expect("GTKWave is installed");
    let text = String::from_utf8_lossy(&converted.stdout);
    assert!(
        text.contains(" ap_done ") && text.contains(" steps") && text.contains(&format!("#{}\n", 2 * cycles)),
        "{text}"
    );

    let error = hw::Collatz::new().waveform(path.with_extension("vcd")).call(6).unwrap_err();
    assert!(error.kind() == ErrorKind::Setup && error.to_string().contains("must end in `.fst`"), "{error}");
    Ok(())
}

#[test]
fn instances_run_on_parallel_threads() {
    std::thread::scope(|scope| {
        for _ in 0..8 {
            let mut ticket = hw::Ticket::new();
            scope.spawn(move || (100..600).for_each(|next| assert_eq!(ticket.call().unwrap().value, next)));
        }
    });
}

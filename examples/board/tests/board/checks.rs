//! Tests that know nothing of a board go to the one that `RHLS_BOARD` names.

use std::process::Command;

use board_example::hw;
use rhls::Stream;
use rhls::sim::{Error, ErrorKind};

#[test]
fn plain_slices_and_traps() -> Result<(), Error> {
    hw::Shift::new().check(&mut [1, -2, 300], 5)?;
    hw::Ones::new().check(&[1, 2, 7], 3)?;
    let error = hw::Swap::new().call(&mut [0; 13], 13, 0).unwrap_err();
    assert_eq!((error.kind(), error.location().map(|place| place.line)), (ErrorKind::Trap, Some(26)));
    Ok(())
}

#[test]
fn plain_streams() -> Result<(), Error> {
    hw::Triples::new().check(&mut (0..7).collect(), &mut Stream::new(), 2)?;
    let mut differences = hw::Differences::new();
    for _ in 0..2 {
        differences.check(&mut [4, 9].into_iter().collect(), &mut Stream::new(), 1)?;
    }
    Ok(())
}

#[test]
fn plain_state() -> Result<(), Error> {
    for _ in 0..2 {
        let mut tally = hw::Tally::new();
        assert_eq!([tally.check(2, 3, &mut 0)?.value, tally.check(2, 3, &mut 0)?.value], [2, 4]);
        tally.reset();
        assert_eq!(tally.check(1, 3, &mut 0)?.value, 1);
    }
    Ok(())
}

#[test]
fn those_pass_on_a_virtual_board_and_fail_on_none() {
    let run_on = |board: String| {
        let mut tests = Command::new(std::env::current_exe().unwrap());
        rhls_tests::run(tests.arg("checks::plain_").env("RHLS_BOARD", board))
    };
    for link in ["virtual", "virtual-spi"] {
        let printed = run_on(format!("{link}:{}", crate::ALL_KERNELS.display())).unwrap_or_else(|it| panic!("{it}"));
        assert!(printed.contains("3 passed"), "{printed}");
    }
    let printed = run_on(format!("{}/no-such-port", env!("CARGO_TARGET_TMPDIR"))).unwrap_err();
    assert!(printed.contains("3 failed") && printed.contains("cannot reach RHLS_BOARD="), "{printed}");
}

//! Each kind of argument, over both links.

use board_example::hw::{
    CountKernel, DifferencesKernel, OnesKernel, ShiftKernel, SwapKernel, TallyKernel, TriplesKernel,
};
use board_example::{hw, kernels};
use rhls::Stream;
use rhls::board::{BlockingLink, Board, Spi, VirtualBoard};
use rhls::driver::{Error, Software};

use crate::{build, power_on};

fn drained<T: Copy>(stream: &mut Stream<T>) -> Vec<T> {
    std::iter::from_fn(|| stream.try_read()).collect()
}

/// The application, which is the same wherever its kernels run.
fn shifts<K: ShiftKernel>(kernel: &mut K) {
    // Among these are the bytes that a frame must escape, and more than a frame holds.
    for length in [0, 1, 3, 700] {
        let mut values: Vec<i16> = (0..length).map(|at| 0x7e7d - 3 * at).collect();
        let mut expected = values.clone();
        assert_eq!(kernel.shift(&mut values, -9).unwrap(), kernels::shift(&mut expected, -9));
        assert_eq!(values, expected);
    }
}

fn counts_ones<K: OnesKernel>(kernel: &mut K) {
    assert_eq!(kernel.ones(&[0xff, 0x7e, 1], 3).unwrap(), 15);
}

fn calls_each_kernel<L: BlockingLink>(mut board: Board<L>) {
    shifts(&mut board);
    assert!(board.cycles() > 700);
    counts_ones(&mut board);

    let mut bytes = *b"hello, board!";
    board.swap(&mut bytes, 0, 12).unwrap();
    assert_eq!(&bytes, b"!ello, boardh");
    let Err(Error::Trap(trap)) = board.swap(&mut bytes, 1, 13) else { panic!("there is no trap") };
    assert_eq!((trap.file, trap.line), ("src/kernels.rs", 27));

    let mut over = 7;
    assert_eq!((board.tally(40, 50, &mut over), over), (Ok(40), 7));
    assert_eq!((board.tally(40, 50, &mut over), over), (Ok(80), 80));

    // More than the queues hold. What the kernel does not take stays.
    let (mut input, mut output) = ((0..2405).map(|at| at as u8).collect(), Stream::new());
    board.triples(&mut input, &mut output, 801).unwrap();
    let expected: Vec<u8> = (0..2403).map(|at| at as u8).collect();
    assert_eq!((drained(&mut output).concat(), drained(&mut input)), (expected, vec![99, 100]));

    // It goes on while its offset is the same, and starts again with another.
    let calls = [([5, 3, -4], -1, [4, -3, -8]), ([0, 0, 9], -1, [3, -1, 8]), ([1, 2, 4], 100, [101, 101, 102])];
    for (samples, offset, expected) in calls {
        let mut output = Stream::new();
        board.differences(&mut samples.into_iter().collect(), &mut output, offset).unwrap();
        assert_eq!(drained(&mut output), expected);
    }
}

#[test]
fn in_software_and_in_the_simulator() {
    shifts(&mut Software);
    shifts(&mut hw::Shift::new());
    counts_ones(&mut Software);
    counts_ones(&mut hw::Ones::new());
}

#[test]
fn over_the_uart() {
    let simulation = power_on();
    calls_each_kernel(Board::new(simulation.serial().unwrap()));
}

#[test]
fn over_spi() {
    calls_each_kernel(Board::new(Spi(power_on().spi())));
}

#[test]
fn a_call_that_cannot_be_made_leaves_the_board_ready() {
    let mut board = Board::new(Spi(power_on().spi())).max_cycles(50_000);
    assert_eq!(board.shift(&mut vec![0; 20_000], 1), Err(Error::UnsuitableBuffer));
    assert_eq!(board.triples(&mut Stream::new(), &mut Stream::new(), 1), Err(Error::Timeout));
    assert_eq!(board.ones(&[0; 4], 40_000), Err(Error::Timeout));
    assert_eq!(board.count(&mut Stream::new()), Err(Error::Timeout));
    assert_eq!(board.ones(&[3; 4], 4), Ok(8));
    assert_eq!(board.max_cycles(1_000_000).ones(&[0; 4], 40_000), Err(Error::Bus));
}

#[test]
fn another_bitstream_is_refused_and_pins_are_served() {
    let options = [
        "--board",
        "icebreaker",
        "--virtual",
        "--pin",
        "decode.code=gpio0,gpio1",
        "--pin",
        "decode.lamps=led0,led1,gpio2",
    ];
    let simulation = VirtualBoard::start(build("pins", &["tests/board/other.c"], &options)).unwrap();
    assert_eq!(Board::new(Spi(simulation.spi())).ones(&[1], 1), Err(Error::WrongInterface));
    assert_eq!([0, 1, 2, 3].map(|code| simulation.pins(code, 20).unwrap()), [0b001, 0b010, 0b100, 0b000]);
}

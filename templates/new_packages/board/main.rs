//! Calls a kernel on the board that is at a serial port: `cargo run -- /dev/ttyUSB1`.

use rhls::board::{Board, Serial};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let port = std::env::args().nth(1).ok_or("name the board's serial port")?;
    let mut board = Board::new(Serial::open(&port, Serial::BAUD)?);
    let energy = PACKAGE::energy(&mut board, &[3, -4, 12])?;
    println!("The energy is {energy}, after {} cycles.", board.cycles());
    Ok(())
}

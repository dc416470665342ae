use rhls::{Decoupled, Stream};

pub const WIDTH: usize = 128;
pub const HEIGHT: usize = 96;

/// Marks the edges of a colour image, at one pixel a cycle. The result is two pixels narrower and lower.
#[rhls::kernel]
#[dataflow]
pub fn edges(image: &mut Stream<[u8; 3]>, marks: &mut Stream<bool>, threshold: u16) {
    let (mut gray, mut slopes) = (Stream::new(), Stream::new());
    to_gray(image, &mut gray);
    sobel(&mut gray, &mut slopes);
    marks.extend(slopes.map(|slope| slope > threshold));
}

fn to_gray(image: &mut Stream<[u8; 3]>, gray: &mut Stream<u8>) {
    for _ in 0..WIDTH * HEIGHT {
        let [red, green, blue] = image.read().map(u16::from);
        gray.write(((77 * red + 150 * green + 29 * blue) >> 8) as u8);
    }
}

fn sobel(gray: &mut Stream<u8>, slopes: &mut Stream<u16>) {
    // For each column, its pixels in the two rows above.
    let mut above = [[0_u8; 2]; WIDTH];
    let (mut left, mut middle) = ([0_i16; 3], [0_i16; 3]);
    for row in 0..HEIGHT {
        for (column, kept) in above.iter_mut().enumerate() {
            let pixels = [kept[0], kept[1], gray.read()];
            *kept = [pixels[1], pixels[2]];
            let right = pixels.map(i16::from);
            let across = (right[0] + 2 * right[1] + right[2]) - (left[0] + 2 * left[1] + left[2]);
            let down = (left[2] + 2 * middle[2] + right[2]) - (left[0] + 2 * middle[0] + right[0]);
            if row >= 2 && column >= 2 {
                slopes.write(across.unsigned_abs() + down.unsigned_abs());
            }
            (left, middle) = (middle, right);
        }
    }
}

/// Sums the entries of `table` at `places`. Rust's bounds check would make each read wait for the one before.
#[rhls::kernel]
pub fn gather(table: &[u32], places: &[u32]) -> u32 {
    let mut entries = Decoupled::new();
    for &place in places {
        entries.request(&table[place as usize]);
    }
    places.iter().fold(0, |sum, _| sum.wrapping_add(entries.response()))
}

/// Never returns: gives the mean of each sample and the one before, for as long as samples come.
#[rhls::kernel]
pub fn smooth(samples: &mut Stream<f32>, means: &mut Stream<f32>) {
    let mut last = 0.0;
    loop {
        let sample = samples.read();
        means.write((last + sample) / 2.0);
        last = sample;
    }
}

// The brightness of each of 1024 colour pixels, with the weights of ITU-R BT.601.
//
// An iteration reads one pixel and writes one. Nothing recurs.
// Bound: 1024

#[derive(Clone, Copy, rhls::Value)]
#[repr(C)]
pub struct Pixel {
    red: u8,
    green: u8,
    blue: u8,
    alpha: u8,
}

#[rhls::kernel]
pub fn grayscale(image: &[Pixel; 1024], gray: &mut [u8; 1024]) {
    for (pixel, gray) in image.iter().zip(gray) {
        let sum = 77 * u32::from(pixel.red) + 150 * u32::from(pixel.green) + 29 * u32::from(pixel.blue);
        *gray = (sum >> 8) as u8;
    }
}

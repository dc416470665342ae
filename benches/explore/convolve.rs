/// Filters an image with 5 x 5 weights.
#[rhls::kernel]
pub fn convolve(image: &[[u8; 36]; 36], weights: &[[i8; 5]; 5], filtered: &mut [[i32; 32]; 32]) {
    for y in 0..32 {
        for x in 0..32 {
            let mut sum = 0;
            for row in 0..5 {
                for column in 0..5 {
                    sum += i32::from(image[y + row][x + column]) * i32::from(weights[row][column]);
                }
            }
            filtered[y][x] = sum;
        }
    }
}

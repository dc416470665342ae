// The product of two 32 x 32 matrices, with checked indices.
//
// Each of the 32 * 32 results takes 32 iterations. One reads a word of `a` and of `b`, which the ports allow in one
// cycle, and the only recurrence is an addition.
// Bound: 32 * 32 * 32

#[rhls::kernel]
pub fn matmul(a: &[[i16; 32]; 32], b: &[[i16; 32]; 32], product: &mut [[i32; 32]; 32]) {
    for i in 0..32 {
        for j in 0..32 {
            let mut sum = 0;
            for k in 0..32 {
                sum += i32::from(a[i][k]) * i32::from(b[k][j]);
            }
            product[i][j] = sum;
        }
    }
}

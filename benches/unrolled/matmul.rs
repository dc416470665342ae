// The kernel of the same name, with eight lanes.

#[rhls::kernel]
pub fn matmul(a: &[[i16; 32]; 32], b: &[[i16; 32]; 32], product: &mut [[i32; 32]; 32]) {
    for i in 0..32 {
        for j in 0..32 {
            let mut sum = 0;
            #[unroll(factor = 8)]
            for k in 0..32 {
                sum += i32::from(a[i][k]) * i32::from(b[k][j]);
            }
            product[i][j] = sum;
        }
    }
}

fn multiply(values: &[i16; 256], by: i16, products: &mut [i32; 256]) {
    for at in 0..256 {
        products[at] = i32::from(values[at]) * i32::from(by);
    }
}

#[rhls::kernel]
pub fn scale(values: &[i16; 256], by: i16, products: &mut [i32; 256]) {
    multiply(values, by, products);
}

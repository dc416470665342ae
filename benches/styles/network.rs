//! An int8 network: a 3 x 3 convolution to four planes with ReLU, 2 x 2 pooling, and a dense layer of ten.

type Image = [[i8; 18]; 18];
type Filters = [[[i8; 3]; 3]; 4];
type Weights = [[i8; 256]; 10];

fn activate(sum: i32) -> i8 {
    (sum >> 7).clamp(0, 127) as i8
}

#[rhls::kernel]
pub fn indexed(image: &Image, filters: &Filters, weights: &Weights) -> u8 {
    let mut planes = [[[0i8; 16]; 16]; 4];
    for plane in 0..4 {
        for y in 0..16 {
            for x in 0..16 {
                let mut sum = 0;
                for dy in 0..3 {
                    for dx in 0..3 {
                        sum += image[y + dy][x + dx] as i32 * filters[plane][dy][dx] as i32;
                    }
                }
                planes[plane][y][x] = activate(sum);
            }
        }
    }

    let mut pooled = [0i8; 256];
    for plane in 0..4 {
        for y in 0..8 {
            for x in 0..8 {
                let upper = planes[plane][2 * y][2 * x].max(planes[plane][2 * y][2 * x + 1]);
                let lower = planes[plane][2 * y + 1][2 * x].max(planes[plane][2 * y + 1][2 * x + 1]);
                pooled[64 * plane + 8 * y + x] = upper.max(lower);
            }
        }
    }

    let (mut label, mut best) = (0, i32::MIN);
    for class in 0..10 {
        let mut score = 0;
        for at in 0..256 {
            score += pooled[at] as i32 * weights[class][at] as i32;
        }
        if score >= best {
            (label, best) = (class, score);
        }
    }
    label as u8
}

fn dot(left: &[i8], right: &[i8]) -> i32 {
    left.iter().zip(right).map(|(&left, &right)| left as i32 * right as i32).sum()
}

#[rhls::kernel]
pub fn iterators(image: &Image, filters: &Filters, weights: &Weights) -> u8 {
    let mut planes = [[[0i8; 16]; 16]; 4];
    for (plane, filter) in planes.iter_mut().zip(filters) {
        for (row, band) in plane.iter_mut().zip(image.windows(3)) {
            for (x, pixel) in row.iter_mut().enumerate() {
                *pixel = activate(band.iter().zip(filter).map(|(line, taps)| dot(&line[x..x + 3], taps)).sum());
            }
        }
    }

    let mut pooled = [0i8; 256];
    for (small, plane) in pooled.chunks_exact_mut(64).zip(&planes) {
        for (row, band) in small.chunks_exact_mut(8).zip(plane.chunks_exact(2)) {
            let squares = band[0].chunks_exact(2).zip(band[1].chunks_exact(2));
            for (pixel, (upper, lower)) in row.iter_mut().zip(squares) {
                *pixel = upper.iter().chain(lower).copied().max().unwrap();
            }
        }
    }

    let scores = weights.iter().map(|row| dot(&pooled, row));
    scores.enumerate().max_by_key(|&(_, score)| score).unwrap().0 as u8
}

// Ranges and iterators give the lanes that the same loops in C do.

// RUN: cargo rhls synth %s --top convolve -o %t | FileCheck %s --check-prefix RANGES
// RANGES: at most 1{{[0-4][0-9][0-9]}} cycles
// RANGES: `image` in a line buffer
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

fn dot(left: &[i16], right: &[i16]) -> i32 {
    left.iter().zip(right).map(|(left, right)| i32::from(*left) * i32::from(*right)).sum()
}

// RUN: cargo rhls synth %s --top filter -o %t | FileCheck %s --check-prefix WINDOWS
// WINDOWS: iterators.rs:{{[0-9]+}} 32 32 of 32
#[rhls::kernel]
pub fn filter(samples: &[i16; 1055], taps: &[i16; 32], filtered: &mut [i32; 1024]) {
    for (out, window) in filtered.iter_mut().zip(samples.windows(32)) {
        *out = dot(window, taps);
    }
}

// RUN: cargo rhls synth %s --top product -o %t | FileCheck %s --check-prefix CHUNKS
// CHUNKS: iterators.rs:{{[0-9]+}} 32
#[rhls::kernel]
pub fn product(rows: &[i16; 4096], columns: &[[i16; 64]; 64], result: &mut [i32; 4096]) {
    for (row, out) in rows.chunks_exact(64).zip(result.chunks_exact_mut(64)) {
        for (element, column) in out.iter_mut().zip(columns) {
            *element = dot(row, column);
        }
    }
}

// That the items of the inner iterator are not null shows only after the outer one is simplified.
// RUN: cargo rhls synth %s --top by_rows -o %t | FileCheck %s --check-prefix POINTERS
// POINTERS: {{[0-9]+}} of {{[0-9]+}} at line
#[rhls::kernel]
pub fn by_rows(left: &[[i16; 20]; 18], right: &[[i16; 22]; 20], result: &mut [[i32; 22]; 18]) {
    for (row, out) in left.iter().zip(result) {
        for (column, element) in out.iter_mut().enumerate() {
            *element = row.iter().zip(right).map(|(x, other)| i32::from(*x) * i32::from(other[column])).sum();
        }
    }
}

// RUN: cargo rhls synth %s --top inclusive -o %t | FileCheck %s --check-prefix INCLUSIVE
// INCLUSIVE: at most 11{{[5-9][0-9]}} cycles
// INCLUSIVE: `image` in a line buffer
#[rhls::kernel]
pub fn inclusive(image: &[[u8; 34]; 34], sums: &mut [[u16; 34]; 34]) {
    for y in 1..=32 {
        for x in 1..=32 {
            sums[y][x] = (0..9).map(|at| u16::from(image[y + at / 3 - 1][x + at % 3 - 1])).sum();
        }
    }
}

// A promise is about the variable that its name means there, and not about the rest of that variable's array.
// RUN: cargo rhls synth %s -o %t 2>&1 | FileCheck %s --implicit-check-not=warning

fn square(word: &mut u32) {
    *word = word.wrapping_mul(*word).wrapping_add(3);
}

#[rhls::kernel]
pub fn halves(all: &mut [u32; 64], hidden: &mut [u32; 32], other: &mut [u32; 32], keys: &[u8; 32]) {
    let (once, often) = all.split_at_mut(32);
    // CHECK: warning: the `dependence` directive has no effect: `once` may be part of something else
    #[dependence(variable = once, inter, false)]
    for (i, key) in keys.iter().enumerate() {
        once[i] ^= 1;
        square(&mut often[usize::from(key & 31)]);
    }

    let (often, hidden) = (hidden, &mut other[..]);
    // CHECK: waits for `hidden` only if an earlier one is in its way
    #[dependence(variable = hidden, inter, false)]
    for key in keys {
        square(&mut hidden[usize::from(key >> 3)]);
        square(&mut often[usize::from(key & 31)]);
    }
}

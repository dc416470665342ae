// Encrypts 64 blocks with the cipher Speck64/128.
//
// A block takes 27 rounds, each of which reads one key. The recurrence, from `x` and `y` to themselves, has no memory
// access.
// Bound: 64 * 27

#[rhls::kernel]
pub fn speck(round_keys: &[u32; 27], blocks: &mut [[u32; 2]; 64]) {
    for block in blocks {
        let [mut x, mut y] = *block;
        for key in round_keys {
            x = x.rotate_right(8).wrapping_add(y) ^ key;
            y = y.rotate_left(3) ^ x;
        }
        *block = [x, y];
    }
}

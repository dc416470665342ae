// Sorts 256 keys by merging runs of doubling length.
//
// Each of the 8 passes copies 256 keys and merges 256. A merging iteration reads two words of `runs` and writes one of
// `keys`, which the ports allow in one cycle. The recurrence, from `left` to `left`, has one read of a memory.
// Bound: 8 * 256 + 8 * 256

#[rhls::kernel]
pub fn merge_sort(keys: &mut [u16; 256]) {
    for pass in 0..8 {
        let (runs, length) = (*keys, 1 << pass);
        let (mut left, mut right, mut middle, mut end) = (0, 0, 0, 0);
        for (index, key) in keys.iter_mut().enumerate() {
            if index == end {
                (left, right, middle, end) = (index, index + length, index + length, index + 2 * length);
            }
            let (first, second) = (runs[left], runs[right % 256]);
            if right == end || (left < middle && first <= second) {
                (*key, left) = (first, left + 1);
            } else {
                (*key, right) = (second, right + 1);
            }
        }
    }
}

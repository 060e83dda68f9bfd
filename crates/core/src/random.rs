//! Random choices that are the same on 32 and 64 bits. `fastrand`'s own depend on the size of `usize`.

use fastrand::Rng;

/// Invariant: `count` is not zero.
pub fn index(random: &mut Rng, count: usize) -> usize {
    random.u64(..count as u64) as usize
}

pub fn shuffle<T>(random: &mut Rng, items: &mut [T]) {
    for last in 1..items.len() {
        items.swap(last, index(random, last + 1));
    }
}

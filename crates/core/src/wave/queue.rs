//! A bucket queue: one linked list for each whole-number priority, in flat arrays that are used again.

use super::BLOCKED;

/// Each priority under this has a bucket of its own. Greater ones, which are rare, share one between so many.
const EXACT: u32 = 1 << 19;
const SHARING: u32 = 16;
const BUCKETS: usize = (EXACT + BLOCKED / SHARING) as usize;
const WORDS: usize = BUCKETS / 64;

/// Gives the item of least priority, and among equals the newest.
#[derive(Debug)]
pub struct BucketQueue<T> {
    heads: Box<[u32; BUCKETS]>,
    /// A bit for each bucket that has entries.
    occupied: Box<[u64; WORDS]>,
    /// Each with one more than the index of the next entry in its bucket, or zero.
    entries: Vec<(T, u32)>,
    /// No word of `occupied` outside these has a bit set.
    lowest_word: usize,
    highest_word: usize,
}

/// Zero pages until it is used.
fn zeroed<T: Clone + Default, const N: usize>() -> Box<[T; N]> {
    vec![T::default(); N].try_into().unwrap_or_else(|_| unreachable!("it has that length"))
}

impl<T> Default for BucketQueue<T> {
    fn default() -> Self {
        Self { heads: zeroed(), occupied: zeroed(), entries: Vec::new(), lowest_word: WORDS, highest_word: 0 }
    }
}

impl<T: Copy> BucketQueue<T> {
    pub fn clear(&mut self) {
        for index in self.lowest_word..=self.highest_word {
            if self.occupied[index] != 0 {
                self.occupied[index] = 0;
                self.heads[index * 64..][..64].fill(0);
            }
        }
        (self.lowest_word, self.highest_word) = (WORDS, 0);
        self.entries.clear();
    }

    /// Every item pushed since the queue was last cleared, oldest first.
    pub fn pushed(&self) -> impl ExactSizeIterator<Item = T> + '_ {
        self.entries.iter().map(|&(item, _)| item)
    }

    /// Invariant: `priority` is under [`BLOCKED`].
    #[inline(always)]
    pub fn push(&mut self, priority: u32, item: T) {
        let bucket = priority.min(EXACT - EXACT / SHARING + priority / SHARING) as usize % BUCKETS;
        let word = bucket / 64;
        let next = std::mem::replace(&mut self.heads[bucket], self.entries.len() as u32 + 1);
        self.entries.push((item, next));
        self.occupied[word] |= 1 << (bucket % 64);
        (self.lowest_word, self.highest_word) = (self.lowest_word.min(word), self.highest_word.max(word));
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<(u32, T)> {
        while *self.occupied.get(self.lowest_word)? == 0 {
            if self.lowest_word >= self.highest_word {
                return None;
            }
            self.lowest_word += 1;
        }
        let word = &mut self.occupied[self.lowest_word];
        let bucket = (self.lowest_word * 64 + word.trailing_zeros() as usize) % BUCKETS;
        let (item, next) = self.entries[self.heads[bucket] as usize - 1];
        self.heads[bucket] = next;
        *word &= *word - u64::from(next == 0);
        let bucket = bucket as u32;
        Some((bucket + bucket.saturating_sub(EXACT) * (SHARING - 1), item))
    }
}

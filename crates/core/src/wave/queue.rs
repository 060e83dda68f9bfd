//! A bucket queue: one linked list for each whole-number priority, in flat arrays that are used again.

use copperwave_grid::Node;

#[derive(Clone, Copy, Debug)]
struct Entry {
    node: Node,
    /// One more than the index of the next entry in the bucket, or zero.
    next: u32,
}

/// Gives the entry of least priority, and among equals the newest.
#[derive(Debug, Default)]
pub struct BucketQueue {
    heads: Vec<u32>,
    /// A bit for each bucket that has entries.
    occupied: Vec<u64>,
    entries: Vec<Entry>,
    /// No word of `occupied` before this one has a bit set.
    lowest_word: usize,
    len: usize,
}

impl BucketQueue {
    pub fn clear(&mut self) {
        while self.len > 0 {
            self.pop();
        }
        self.entries.clear();
    }

    #[inline]
    pub fn push(&mut self, priority: u32, node: Node) {
        let (bucket, word) = (priority as usize, priority as usize / 64);
        if bucket >= self.heads.len() {
            self.grow(word + 1);
        }
        self.entries.push(Entry { node, next: self.heads[bucket] });
        self.heads[bucket] = self.entries.len() as u32;
        self.occupied[word] |= 1 << (bucket % 64);
        self.lowest_word = if self.len == 0 { word } else { self.lowest_word.min(word) };
        self.len += 1;
    }

    #[cold]
    fn grow(&mut self, words: usize) {
        self.occupied.resize(words.next_power_of_two(), 0);
        self.heads.resize(self.occupied.len() * 64, 0);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Node> {
        self.len = self.len.checked_sub(1)?;
        while self.occupied[self.lowest_word] == 0 {
            self.lowest_word += 1;
        }
        let word = &mut self.occupied[self.lowest_word];
        let bucket = self.lowest_word * 64 + word.trailing_zeros() as usize;
        let entry = self.entries[self.heads[bucket] as usize - 1];
        self.heads[bucket] = entry.next;
        *word &= *word - u64::from(entry.next == 0);
        Some(entry.node)
    }
}

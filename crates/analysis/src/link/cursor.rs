//! Looks up many keys in one sorted slice.

/// Keys must be sought in rising order. Each search starts where the last ended, so it stays in the processor's cache.
pub(super) struct Cursor<'a, T>(pub &'a [T]);

impl<'a, T> Cursor<'a, T> {
    #[inline]
    pub fn seek<K: Ord>(&mut self, sought: K, key: impl Fn(&T) -> K) -> Option<&'a T> {
        let mut reach = 1;
        while self.0.get(reach).is_some_and(|item| key(item) < sought) {
            reach *= 2;
        }
        let passed = self.0[..reach.min(self.0.len())].partition_point(|item| key(item) < sought);
        self.0 = &self.0[passed..];
        self.0.first().filter(|item| key(item) == sought)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_a_search_of_the_whole_does() {
        let squares = Vec::from_iter((0..100).map(|n| n * n));
        for step in 1..200 {
            let mut cursor = Cursor(&squares);
            for sought in (0..10_100).step_by(step).flat_map(|n| [n, n]) {
                assert_eq!(cursor.seek(sought, |&n| n), squares.iter().find(|&&n| n == sought));
            }
        }
    }
}

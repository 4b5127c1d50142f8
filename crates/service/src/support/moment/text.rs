//! A ticket's text, from which the parts that have been read are taken out.

use std::ops::Range;

use itertools::Itertools;

use crate::support::zones::simplified;

/// Words that only lead up to a time, a date or a zone.
const LEADING_WORDS: &str = "a about approximately aproximadamente around as at between cerca da das de del desde dia \
    do el em en entre from in la las near no on por since the volta";

pub(super) struct Text<'a> {
    pub original: &'a str,
    /// The original, with spaces in place of what was taken. Positions in the two are the same.
    pub unread: String,
    taken: Vec<Range<usize>>,
}

impl<'a> Text<'a> {
    pub fn new(original: &'a str) -> Self {
        Self { original, unread: original.into(), taken: Vec::new() }
    }

    /// Gives what was written there.
    pub fn take(&mut self, span: Range<usize>) -> String {
        self.unread.replace_range(span.clone(), &" ".repeat(span.len()));
        self.taken.push(span.clone());
        self.original[span].trim().into()
    }

    /// What is left without the parts taken and the words that led up to them.
    pub fn remainder(mut self) -> String {
        if self.taken.is_empty() {
            return self.unread;
        }
        for span in std::mem::take(&mut self.taken) {
            let mut start = span.start;
            while let Some(word) = last_word(&self.unread[..start]).filter(|word| is_one_of(word, LEADING_WORDS)) {
                start = self.unread[..start].trim_end().len() - word.len();
            }
            self.take(start..span.start);
        }
        let is_stray_punctuation = |word: &&str| word.chars().all(|sign| "()[],.".contains(sign));
        self.unread.split_whitespace().filter(|word| !is_stray_punctuation(word)).join(" ")
    }

    /// Whether a word starts here, and not the middle of an address, a path or an id.
    pub fn starts_word(&self, position: usize) -> bool {
        let before = self.unread[..position].chars().next_back();
        before.is_none_or(|before| before.is_whitespace() || "([\"'“~,@".contains(before))
    }

    pub fn ends_word(&self, position: usize) -> bool {
        let mut after = self.unread[position..].chars();
        match after.next() {
            Some('.' | ':' | '/' | '-' | '_') => after.next().is_none_or(char::is_whitespace),
            next => next.is_none_or(|next| !next.is_alphanumeric() && next != '%'),
        }
    }

    /// Whether the word before this position is one of `words`.
    pub fn follows(&self, position: usize, words: &str) -> bool {
        last_word(&self.unread[..position]).is_some_and(|word| is_one_of(word, words))
    }
}

/// `words` are in lower case, without accents, and with spaces between them.
pub(super) fn is_one_of(word: &str, words: &str) -> bool {
    let word = simplified(word);
    words.split(' ').any(|each| each == word)
}

fn last_word(text: &str) -> Option<&str> {
    text.split_whitespace().next_back()
}

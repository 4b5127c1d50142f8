//! Lays a JSON array, or objects that span lines, out as one object a line.
//!
//! It follows only brackets and quotes. A JSON parser would stop at the first bad element and lose
//! the rest; here that element becomes one bad line.

use serde::de::IgnoredAny;

#[derive(Debug, Default)]
pub(crate) struct Documents {
    in_array: bool,
    /// Open brackets within the current element.
    depth: usize,
    in_element: bool,
    in_string: bool,
    is_escaped: bool,
}

impl Documents {
    /// Whether input that starts with `head` is something other than JSON lines.
    pub fn detect(head: &[u8]) -> Option<Self> {
        let head = head.trim_ascii_start();
        let opens_array_of_objects =
            head.strip_prefix(b"[").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"{"));
        let is_document = || {
            let mut values = serde_json::Deserializer::from_slice(head).into_iter::<IgnoredAny>();
            match values.next() {
                Some(Ok(_)) => {
                    let (first, rest) = head.split_at(values.byte_offset());
                    first.starts_with(b"[") || first.contains(&b'\n') || rest.starts_with(b"{")
                }
                // An indented object may be longer than the head.
                Some(Err(error)) => error.is_eof() && (head.starts_with(b"{\n") || head.starts_with(b"{\r\n")),
                None => false,
            }
        };
        (opens_array_of_objects || is_document()).then(Self::default)
    }

    pub fn write_lines(&mut self, bytes: &[u8], lines: &mut Vec<u8>) {
        for &byte in bytes {
            if self.in_string {
                // A string cannot span lines, so an unclosed one costs no more than its own.
                self.in_string = byte != b'\n' && (self.is_escaped || byte != b'"');
                self.is_escaped = !self.is_escaped && byte == b'\\';
            } else if self.depth == 0 && self.is_punctuation(byte) {
                self.end_element(lines);
                continue;
            } else {
                match byte {
                    b'"' => self.in_string = true,
                    b'{' | b'[' => self.depth += 1,
                    b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                    _ => {}
                }
            }
            self.in_element = true;
            lines.push(if byte == b'\n' { b' ' } else { byte });
            if self.depth == 0 && !self.in_string && byte == b'}' {
                self.end_element(lines);
            }
        }
    }

    /// Whether a byte outside any element only separates them. It notes where arrays start and end.
    fn is_punctuation(&mut self, byte: u8) -> bool {
        match byte {
            b'[' => !std::mem::replace(&mut self.in_array, true),
            b']' => std::mem::take(&mut self.in_array),
            _ => byte == b',' || byte.is_ascii_whitespace(),
        }
    }

    fn end_element(&mut self, lines: &mut Vec<u8>) {
        if std::mem::take(&mut self.in_element) {
            lines.push(b'\n');
        }
    }
}

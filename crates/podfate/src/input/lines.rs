//! Lines and columns of a text, from an index that stays small and quick however long or many its lines are.

/// The bytes between two entries of the index.
const STRIDE: usize = 512;

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    const FIRST: Position = Position { line: 1, column: 1 };

    fn after(self, bytes: &[u8]) -> Position {
        let characters = |bytes: &[u8]| bytes.iter().filter(|byte| **byte & 0xc0 != 0x80).count();
        match memchr::memrchr(b'\n', bytes) {
            Some(last) => Position {
                line: self.line + memchr::memchr_iter(b'\n', bytes).count(),
                column: 1 + characters(&bytes[last + 1..]),
            },
            None => Position { column: self.column + characters(bytes), ..self },
        }
    }
}

/// The position at the start of each stride.
#[derive(Debug)]
pub(super) struct Lines(Vec<Position>);

impl Lines {
    pub(super) fn of(text: &str) -> Lines {
        let ends = text.as_bytes().chunks_exact(STRIDE).scan(Position::FIRST, |position, stride| {
            *position = position.after(stride);
            Some(*position)
        });
        Lines(std::iter::once(Position::FIRST).chain(ends).collect())
    }

    pub(super) fn position(&self, text: &str, offset: usize) -> Position {
        let offset = text.floor_char_boundary(offset);
        self.0[offset / STRIDE].after(&text.as_bytes()[offset - offset % STRIDE..offset])
    }

    /// Where a line starts; past the last, the end of the text.
    pub(super) fn start(&self, text: &str, line: usize) -> usize {
        let Some(stride) = self.0.partition_point(|position| position.line < line).checked_sub(1) else { return 0 };
        let mut ends = memchr::memchr_iter(b'\n', &text.as_bytes()[stride * STRIDE..]);
        ends.nth(line - self.0[stride].line - 1).map_or(text.len(), |end| stride * STRIDE + end + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_agrees_with_counting() {
        let text: String = (0..60).map(|line| "aé".repeat(line * line % 500) + "\n").collect();
        let lines = Lines::of(&text);
        for (offset, _) in text.char_indices().step_by(37).chain([(text.len(), ' ')]) {
            let start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
            let (line, column) = (text[..offset].matches('\n').count() + 1, text[start..offset].chars().count() + 1);
            assert_eq!((lines.position(&text, offset), lines.start(&text, line)), (Position { line, column }, start));
        }
        assert_eq!(lines.start(&text, 1000), text.len());
    }
}

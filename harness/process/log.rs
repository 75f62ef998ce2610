//! What a worker prints, kept within a limit.

/// How much of the start of a test's log is kept, and how much of its end.
const KEPT: usize = 256 << 10;

#[derive(Default)]
pub struct Log {
    bytes: Vec<u8>,
    left_out: usize,
}

impl Log {
    pub fn push(&mut self, more: &[u8]) {
        self.bytes.extend_from_slice(more);
        if self.bytes.len() > 4 * KEPT {
            self.cut();
        }
    }

    fn cut(&mut self) {
        let excess = self.bytes.len().saturating_sub(2 * KEPT);
        if excess > 0 {
            self.bytes.drain(KEPT..KEPT + excess);
            self.left_out += excess;
        }
    }

    pub fn text(&mut self) -> String {
        self.cut();
        if self.left_out == 0 {
            return String::from_utf8_lossy(&self.bytes).into_owned();
        }
        let (start, end) = self.bytes.split_at(KEPT);
        format!(
            "{}\n[{} bytes left out]\n{}",
            String::from_utf8_lossy(start),
            self.left_out,
            String::from_utf8_lossy(end)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_keeps_its_first_and_last_lines() {
        let mut log = Log::default();
        log.push(b"first\n");
        for _ in 0..1000 {
            log.push(&[b'x'; 10_000]);
        }
        log.push(b"\nlast");
        let text = log.text();
        assert!(text.starts_with("first\n") && text.ends_with("\nlast"));
        assert!(text.contains(&format!("[{} bytes left out]", 10_000_011 - 2 * KEPT)));
    }
}

//! Reads the triple and the processor of a module, by "LLVM Bitcode File Format". llc reports a damaged one.

const END_BLOCK: u64 = 0;
const ENTER_SUBBLOCK: u64 = 1;
const UNABBREV_RECORD: u64 = 3;
const MODULE_BLOCK: u64 = 8;
const PARAMATTR_GROUP_BLOCK: u64 = 10;
const MODULE_CODE_TRIPLE: u64 = 2;

#[derive(Default)]
pub(super) struct Declared {
    pub triple: Option<String>,
    /// The first `target-cpu` attribute.
    pub processor: Option<String>,
}

struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Bits<'_> {
    fn fixed(&mut self, width: u64) -> Option<u64> {
        (0..width.min(64)).try_fold(0, |value, place| {
            let bit = self.bytes.get(self.at / 8)? >> (self.at % 8) & 1;
            self.at += 1;
            Some(value | u64::from(bit) << place)
        })
    }

    fn variable(&mut self, width: u64) -> Option<u64> {
        let (mut value, more) = (0, 1 << (width - 1));
        for place in (0..64).step_by(width as usize - 1) {
            let chunk = self.fixed(width)?;
            value |= (chunk & !more) << place;
            if chunk & more == 0 {
                break;
            }
        }
        Some(value)
    }

    /// Reads a block up to the triple. LLVM writes that, and all before it in these blocks, with no abbreviation.
    fn block(&mut self, id: Option<u64>, width: u64, found: &mut Declared) -> Option<()> {
        while found.triple.is_none() {
            match self.fixed(width)? {
                END_BLOCK => break,
                ENTER_SUBBLOCK => {
                    let (inner, width) = (self.variable(8)?, self.variable(4)?);
                    self.at = self.at.next_multiple_of(32);
                    let end = 32 * self.fixed(32)? as usize + self.at;
                    if matches!((id, inner), (None, MODULE_BLOCK) | (Some(MODULE_BLOCK), PARAMATTR_GROUP_BLOCK)) {
                        self.block(Some(inner), width, found)?;
                    }
                    self.at = end;
                }
                UNABBREV_RECORD => {
                    let (code, count) = (self.variable(6)?, self.variable(6)?);
                    let letters = (0..count).map(|_| self.variable(6).map(|value| char::from(value as u8)));
                    let text: String = letters.collect::<Option<_>>()?;
                    if (id, code) == (Some(MODULE_BLOCK), MODULE_CODE_TRIPLE) {
                        found.triple = Some(text);
                    } else if let Some((_, rest)) = text.split_once("target-cpu\0") {
                        found.processor.get_or_insert_with(|| rest.split('\0').next().unwrap_or_default().into());
                    }
                }
                _ => return None,
            }
        }
        Some(())
    }
}

pub(super) fn declared(module: &[u8]) -> Declared {
    // A wrapper may come first.
    let start = module.windows(4).position(|word| word == b"BC\xc0\xde").unwrap_or_default();
    let mut found = Declared::default();
    Bits { bytes: &module[start..], at: 32 }.block(None, 2, &mut found);
    found
}

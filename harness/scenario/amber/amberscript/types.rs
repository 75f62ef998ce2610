//! Data types and `STRUCT`.

use super::Parser;
use crate::job::Scalar;
use crate::scenario::amber::fault::{Parsed, refuse};
use crate::scenario::amber::layout::{Layout, MAX_SLOTS, Rules};
use crate::scenario::amber::words::{named, unknown};

const SCALARS: &[(&str, Scalar)] = &[
    ("int8", Scalar::I8),
    ("int16", Scalar::I16),
    ("int32", Scalar::I32),
    ("int64", Scalar::I64),
    ("uint8", Scalar::U8),
    ("uint16", Scalar::U16),
    ("uint32", Scalar::U32),
    ("uint64", Scalar::U64),
    ("float16", Scalar::F16),
    ("float", Scalar::F32),
    ("double", Scalar::F64),
];

/// A struct under each of the rules.
pub struct Layouts {
    std430: Layout,
    std140: Option<Layout>,
}

/// What a member of a struct may say of its own layout.
#[derive(Clone, Copy, Default)]
pub struct Strides {
    array: Option<usize>,
    matrix: Option<usize>,
}

pub fn scalar(name: &str) -> Parsed<Scalar> {
    let found = SCALARS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|&(_, scalar)| scalar).ok_or_else(|| unknown("data type", name, SCALARS.iter().map(|(known, _)| *known)))
}

impl Parser<'_, '_, '_> {
    /// The layout of the type that is written `name`.
    pub(super) fn layout(&self, name: &str, rules: Rules, strides: Strides) -> Parsed<Layout> {
        let (name, is_array) = name.strip_suffix("[]").map_or((name, false), |name| (name, true));
        let (shape, element) = name.strip_suffix('>').and_then(|name| name.split_once('<')).unwrap_or(("", name));
        if (strides.array.is_some() && !is_array) || (strides.matrix.is_some() && shape.len() != "mat2x2".len()) {
            refuse!("ARRAY_STRIDE is for arrays only, and MATRIX_STRIDE for matrices");
        }
        let vector = |lanes: u8| Ok(Layout::vector(scalar(element)?, usize::from(lanes - b'0')));
        let layout = match *shape.to_ascii_lowercase().as_bytes() {
            [] if self.structs.known.contains_key(name) => {
                let layouts = self.structs.get(name)?;
                let layout = if rules == Rules::Std140 { layouts.std140.as_ref() } else { Some(&layouts.std430) };
                let Some(layout) = layout else { refuse!("the offsets and strides of `{name}` do not fit STD140") };
                layout.clone()
            }
            [] if name.contains('_') => Layout::of_format(named("format", name)?),
            [] => vector(b'1')?,
            [b'v', b'e', b'c', lanes @ b'2'..=b'4'] => vector(lanes)?,
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
                Layout::matrix(vector(rows)?, usize::from(columns - b'0'), rules, strides.matrix)?
            }
            _ => refuse!(
                "unknown data type `{name:.80}`; a vector is like `vec4<float>`, and a matrix like `mat2x3<float>`"
            ),
        };
        if is_array { layout.in_array(rules, strides.array) } else { Ok(layout) }
    }

    pub(super) fn structure(&mut self) -> Parsed {
        let name = self.structs.declare(&mut self.words)?;
        let stride =
            self.words.eat("STRIDE").then(|| self.words.positive("STRIDE")).transpose()?.map(|bytes| bytes as usize);
        self.words.finish()?;
        let (mut std430, mut std140) = (Vec::new(), Vec::new());
        while let Some(kind) = self.words.in_block("STRUCT")? {
            if kind.trim_end_matches("[]") == name {
                refuse!("`{name}` cannot hold itself");
            }
            self.words.word("the name of the member")?;
            let (mut offset, mut strides) = (None, Strides::default());
            while let Some(option) = self.words.next() {
                let target = match option {
                    "OFFSET" => &mut offset,
                    "ARRAY_STRIDE" => &mut strides.array,
                    "MATRIX_STRIDE" => &mut strides.matrix,
                    _ => return Err(unknown("option", option, ["OFFSET", "ARRAY_STRIDE", "MATRIX_STRIDE"])),
                };
                *target = Some(self.words.whole::<u32>(option)? as usize);
            }
            std430.push((self.layout(kind, Rules::Std430, strides)?, offset));
            std140.push(self.layout(kind, Rules::Std140, strides).ok().map(|layout| (layout, offset)));
            if std430.len() > MAX_SLOTS {
                break;
            }
        }
        // Offsets that suit one set of rules may overlap under the other, which the script need not use.
        let std430 = Layout::structure(&std430, Rules::Std430, stride)?;
        let std140 = std140.into_iter().collect::<Option<Vec<_>>>();
        let std140 = std140.and_then(|members| Layout::structure(&members, Rules::Std140, stride).ok());
        self.structs.define(name, Layouts { std430, std140 });
        Ok(())
    }
}

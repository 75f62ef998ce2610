//! Files of elements: `.npy`, `.png`, and any other as bare little-endian elements.

mod npy;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::formula::Scope;
use super::node::{Fault, Node, Unlowered};
use super::rules::choice;
use crate::job::{Number, Scalar};
use crate::scenario::number::Type;
use crate::scenario::png;

/// The files of elements that a case names, with their contents.
pub type DataFiles = BTreeMap<String, Arc<[u8]>>;

/// The extension that says how the file `name` is read.
pub fn extension(name: &str) -> &'static str {
    let own = Path::new(name).extension().unwrap_or_default();
    ["npy", "png"].into_iter().find(|known| own.eq_ignore_ascii_case(known)).unwrap_or("bin")
}

fn is_text(name: &str, bytes: &[u8]) -> bool {
    let own = Path::new(name).extension().unwrap_or_default();
    let is_plain = |letter: char| letter.is_whitespace() || !letter.is_control();
    ["txt", "csv", "tsv"].iter().any(|known| own.eq_ignore_ascii_case(known))
        && str::from_utf8(bytes).is_ok_and(|text| text.chars().all(is_plain))
}

/// A `{ file = "..." }` whose header has been read.
pub struct Array<'a> {
    node: &'a Node,
    name: String,
    /// The type of the file's own elements.
    pub scalar: Scalar,
    /// The slowest dimension comes first. A PNG file has rows, columns and channels.
    pub shape: Vec<usize>,
    convert: Option<Convert>,
    body: Body<'a>,
}

/// What is kept of an element that has another type than the one wanted.
#[derive(Clone, Copy, PartialEq)]
enum Convert {
    Values,
    Bits,
}

enum Body<'a> {
    Bare(&'a [u8]),
    Npy(npy::Body<'a>),
    Png(&'a [u8]),
}

impl<'a> Array<'a> {
    /// `None` if `node` names no file. A file without a header holds elements of the type `bare`.
    pub fn open(node: &'a Node, bare: Scalar, scope: &mut Scope, files: &'a DataFiles) -> Result<Option<Self>, Fault> {
        let Some(name) = node.get("file").map(|name| scope.text(name)).transpose()? else { return Ok(None) };
        let bytes = files.get(&name);
        let bytes = bytes.ok_or_else(|| node.fault("the file's name cannot depend on arguments or on the seed"))?;
        let ways = [("values", Convert::Values), ("bits", Convert::Bits)];
        let convert = node.get("convert").map(|way| choice(way, scope, &ways)).transpose()?;
        let header = match extension(&name) {
            "npy" => npy::header(bytes).map(|(scalar, shape, body)| (scalar, shape, Body::Npy(body))),
            "png" => png::header(bytes).map(|(scalar, shape)| (scalar, shape, Body::Png(bytes))),
            _ if bytes.starts_with(npy::MAGIC) => Err("it has numpy's header, so its name must end in `.npy`".into()),
            _ if name.ends_with(".npz") => Err("it is an archive; save each array with `numpy.save`".into()),
            // Bytes may be meant as characters.
            _ if bare.size() > 1 && is_text(&name, bytes) => {
                Err("it is text; load it with `numpy.loadtxt`, and save it with `numpy.save`".into())
            }
            _ if convert.is_some() => Err("only a `.npy` or `.png` file has a type to convert from".into()),
            _ if bytes.len() % bare.size() != 0 => {
                Err(format!("the file's {} bytes are not a whole number of {} elements", bytes.len(), bare.name()))
            }
            _ => Ok((bare, vec![bytes.len() / bare.size()], Body::Bare(bytes))),
        };
        let (scalar, shape, body) = header.map_err(|why: String| node.fault(format!("{name}: {why}")))?;
        Ok(Some(Self { node, name, scalar, shape, convert, body }))
    }

    pub fn fault(&self, message: impl std::fmt::Display) -> Fault {
        self.node.fault(format!("{}: {message}", self.name))
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn has_header(&self) -> bool {
        !matches!(self.body, Body::Bare(_))
    }

    pub fn is_png(&self) -> bool {
        matches!(self.body, Body::Png(_))
    }

    /// Gives each pixel of a PNG file `lanes` channels: grey becomes red, green and blue, and alpha is opaque
    /// where the file has none. One lane takes the channels as they come.
    pub fn with_lanes(mut self, lanes: usize) -> Result<Self, Fault> {
        if self.is_png() && lanes > 1 {
            match (self.shape[2], lanes) {
                (1, 2..=4) | (2, 2 | 4) | (3, 3 | 4) | (4, 4) => self.shape[2] = lanes,
                (channels, _) => {
                    return Err(self.fault(format!("a pixel has {channels} channels, which do not fit {lanes} lanes")));
                }
            }
        }
        Ok(self)
    }

    /// The elements in the file's own type, little-endian, with the last dimension fastest.
    pub fn stored(&self) -> Result<Cow<'a, [u8]>, Unlowered> {
        let room = || self.node.repeated(0, self.len() * self.scalar.size());
        Ok(match &self.body {
            Body::Bare(bytes) => Cow::Borrowed(*bytes),
            Body::Npy(body) => match body.plain() {
                Some(bytes) => Cow::Borrowed(bytes),
                None => body.reordered(self.scalar.size(), &self.shape, room()?).into(),
            },
            Body::Png(file) => png::pixels(file, self.shape[2], room()?).map_err(|why| self.fault(why))?.into(),
        })
    }

    /// Element `index` of [`Self::stored`] as a float. The samples of a PNG file go from 0 to 1.
    pub fn float(&self, stored: &[u8], index: usize) -> f64 {
        let value = self.scalar.number(self.scalar.element(stored, index)).to_f64();
        if self.is_png() { value / Type::from(self.scalar).range().1.to_f64() } else { value }
    }

    /// As [`Self::stored`], in the type `wanted`. Another type than the file's own needs `convert`.
    pub fn elements(&self, wanted: Scalar) -> Result<Cow<'a, [u8]>, Unlowered> {
        let (own, other) = (self.scalar.name(), wanted.name());
        let is_as_wide = self.scalar.size() == wanted.size();
        match self.convert {
            _ if self.scalar == wanted => return self.stored(),
            Some(Convert::Bits) if is_as_wide => return self.stored(),
            Some(Convert::Bits) => return Err(self.fault(format!("{own} and {other} differ in their width")).into()),
            Some(Convert::Values) => {}
            None => {
                let bits = if is_as_wide { " or `convert = \"bits\"`" } else { "" };
                let advice = format!("change the type, or add `convert = \"values\"`{bits} beside `file`");
                return Err(self.fault(format!("it holds {own} elements, not {other}; {advice}")).into());
            }
        }
        let (stored, mut bytes) = (self.stored()?, self.node.repeated(0, self.len() * wanted.size())?);
        for index in 0..self.len() {
            let number = if self.is_png() && wanted.is_float() {
                Number::Float(self.float(&stored, index))
            } else {
                self.scalar.number(self.scalar.element(&stored, index))
            };
            let misfit = || self.fault(format!("{number} does not fit in {other}, at i = {index}"));
            wanted.set_element(&mut bytes, index, Type::from(wanted).fit(number).ok_or_else(misfit)?);
        }
        Ok(bytes.into())
    }
}

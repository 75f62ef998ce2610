//! The texts of a report, each stored once.

use std::collections::HashMap;
use std::rc::Rc;

#[derive(Default)]
pub struct Texts {
    places: HashMap<Rc<str>, usize>,
    pub all: Vec<Rc<str>>,
    pub bytes: usize,
}

impl Texts {
    /// Returns its index in `all`.
    pub fn add(&mut self, text: &str) -> usize {
        if let Some(&place) = self.places.get(text) {
            return place;
        }
        let shared = Rc::<str>::from(text);
        self.places.insert(shared.clone(), self.all.len());
        self.all.push(shared);
        self.bytes += text.len();
        self.all.len() - 1
    }
}

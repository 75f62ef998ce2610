//! Random programs whose results are known.
//!
//! [`make`] builds a [`Program`] from a seed, [`evaluate`] gives its results or says that it has none, and [`print`]
//! writes it as a scenario in each language. Every later change to a program, by [`reduce`] or by a [`Shape`], is
//! evaluated again, so a program that is printed is always defined.

mod edit;
mod evaluate;
mod expand;
mod make;
mod model;
mod print;
mod random;
mod reduce;
mod shape;
#[cfg(test)]
mod tests;

pub use make::program;
pub use model::Program;
pub use print::{LANGUAGES, Variant, scenario};
pub use random::Random;
pub use reduce::reduce;
pub use shape::Shape;

//! `scenario.toml`.

mod draw;

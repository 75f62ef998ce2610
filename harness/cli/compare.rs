//! `gauntlet compare`.

use super::{Error, Exit};

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<Exit, Error> {
    todo!()
}

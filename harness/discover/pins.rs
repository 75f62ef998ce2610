//! Which pins some targets can need on any machine. No driver is asked.

use super::{Absent, Cause, api_of, not_found};
use crate::backend::Identity;
use crate::targets::TargetName;
use crate::targets::catalog::{Catalog, Set};

/// The pins of the named targets and sets. With no name, those that a default run can need.
pub fn pins_of(catalog: &Catalog, names: &[String]) -> Result<Vec<String>, Absent> {
    // The default toolchain is composed with each device of a set.
    let members = |set| [catalog.members(set), vec![catalog.default_toolchain()]].concat();
    let expand = |name: &String| match Set::named(name) {
        Some(Set::History) => catalog.history(),
        Some(set) => members(set),
        None => vec![name.clone()],
    };
    let names = if names.is_empty() { members(Set::Software) } else { names.iter().flat_map(expand).collect() };
    let mut pins = Vec::new();
    for name in names.into_iter().map(TargetName::from) {
        for part in name.parts() {
            // A device is found only on its own machine, and needs what every target of its API does.
            let device = || Some(catalog.discovered(&Identity { api: api_of(part)?, ..Identity::default() }));
            let absent = || Absent { message: not_found(catalog, part, &[]), cause: Cause::Usage };
            for pin in catalog.get(&part.into()).or_else(device).ok_or_else(absent)?.parts.pins() {
                if !pins.contains(&pin) {
                    pins.push(pin);
                }
            }
        }
    }
    Ok(pins)
}

//! The tolerances of an argument or a picture.

use super::formula::{Detached, Scope};
use super::node::{Fault, Node};
use crate::job::{Aggregate, Number};

/// How far each element may be from its expected value.
pub struct Tolerance {
    node: Node,
    amounts: Amounts,
}

enum Amounts {
    Same(f64),
    Listed(Vec<f64>),
    Formula(Detached),
}

fn valid(node: &Node, most: f64) -> Result<f64, Fault> {
    let is_valid = most >= 0.0 && most.is_finite();
    is_valid.then_some(most).ok_or_else(|| node.fault(format!("a tolerance is finite and not negative, unlike {most}")))
}

impl Tolerance {
    /// A number, or a formula for `count` elements. Each `owner` has its own random numbers.
    pub fn formula(node: &Node, owner: &str, count: usize, scope: &mut Scope) -> Result<Self, Fault> {
        let formula = scope.detached(node, owner, count)?;
        let amounts = match formula.constant() {
            Some(value) => Amounts::Same(valid(node, value.float().map_err(|message| node.fault(message))?)?),
            None => Amounts::Formula(formula),
        };
        Ok(Self { node: node.clone(), amounts })
    }

    pub fn listed(node: &Node, amounts: Vec<f64>) -> Self {
        Self { node: node.clone(), amounts: Amounts::Listed(amounts) }
    }

    pub fn node(&self) -> &Node {
        &self.node
    }

    /// Its amount, if that is the same for every element.
    pub fn constant(&self) -> Option<f64> {
        if let Amounts::Same(most) = self.amounts { Some(most) } else { None }
    }

    /// Gives the amount for an element's index and its expected value. A NaN or an infinity gives no tolerance,
    /// and may be listed only for an expected value that is one too.
    pub fn each(&self) -> impl FnMut(usize, Number) -> Result<Option<f64>, Fault> {
        let mut formula = if let Amounts::Formula(formula) = &self.amounts { Some(formula.evaluator()) } else { None };
        move |index, expected| {
            let here = |message| self.node.fault(format!("{message}, at i = {index}"));
            let most = match (&mut formula, &self.amounts) {
                (Some(formula), _) => formula(index, expected).and_then(|value| value.float()).map_err(here)?,
                (_, Amounts::Listed(amounts)) => amounts[index],
                _ => self.constant().unwrap_or_default(),
            };
            if most < 0.0 {
                return Err(here(format!("the tolerance {most} is negative")));
            }
            if !most.is_finite() && matches!(self.amounts, Amounts::Listed(_)) && expected.to_f64().is_finite() {
                return Err(here(format!("the tolerance of a finite value is finite, unlike {most}")));
            }
            Ok(most.is_finite().then_some(most))
        }
    }
}

/// The keys of `table` that limit the error of all elements together.
pub fn aggregates(table: &Node, scope: &mut Scope) -> Result<Vec<Aggregate>, Fault> {
    let kinds = [("nmse", Aggregate::Nmse as fn(f64) -> Aggregate), ("rmse", Aggregate::Rmse)];
    let given = kinds.into_iter().filter_map(|(key, kind)| Some((table.get(key)?, kind)));
    given.map(|(node, kind)| valid(node, scope.float(node)?).map(kind)).collect()
}

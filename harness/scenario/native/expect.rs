//! What is expected of a buffer: its `expect`, with the keys that say how it is compared.

use std::sync::Arc;

use super::array::{Array, DataFiles};
use super::elements::Layout;
use super::formula::Scope;
use super::node::{Data, Fault, Node, Unlowered};
use super::tolerance::{Tolerance, aggregates};
use crate::job::{Comparison, ElementSet, Pending, Shape, ValueCheck};
use crate::scenario::MAX_BUFFER_BYTES;

/// numpy's limit before version 2.
const MAX_DIMENSIONS: usize = 32;

type Kind = fn(f64) -> Comparison;

/// The check that the keys of `table` describe, without its label. `owner` and a key name that key's random numbers.
pub fn check(
    table: &Node,
    expect: &Node,
    layout: Layout,
    owner: &str,
    scope: &mut Scope,
    files: &DataFiles,
) -> Result<ValueCheck, Unlowered> {
    let owner = |node: &Node| format!("{owner} {}", node.key);
    let mut unchecked = ElementSet::default();
    unchecked.reserve(layout.padded_len()).map_err(|_| expect.no_memory())?;
    if layout.stride > layout.lanes {
        unchecked.extend((0..layout.padded_len()).filter(|place| place % layout.stride >= layout.lanes));
    }
    let is_pending = scope.is_reference(expect);
    let mut answers = Vec::from_iter(is_pending.then(|| layout.poisoned(expect)).transpose()?);
    for node in (!is_pending).then_some(expect).into_iter().chain(table.get("also").into_iter().flat_map(Node::items)) {
        let elements = layout.fill(node, &owner(node), scope, files)?;
        unchecked.extend(elements.open.iter());
        answers.push(elements.bytes);
    }

    let mut flag = |key| table.get(key).map_or(Ok(false), |node| scope.truth(node));
    let (any_zero, unordered) = (flag("any-zero")?, flag("unordered")?);
    let mut tolerances = Vec::new();
    for (key, kind) in
        [("ulp", Comparison::Ulp as Kind), ("absolute", Comparison::Absolute), ("relative", Comparison::Relative)]
    {
        if let Some(node) = table.get(key) {
            tolerances.push((tolerance(node, layout, &owner(node), scope, files)?, kind));
        }
    }
    let mut check = ValueCheck {
        scalar: layout.scalar,
        expected: answers.remove(0),
        unchecked,
        tolerances: Vec::from_iter(any_zero.then(|| vec![Comparison::Absolute(0.0)])),
        also: answers,
        unordered,
        aggregates: aggregates(table, scope)?,
        shape: shape(table, layout, scope, files)?,
        ..ValueCheck::default()
    };
    if !check.aggregates.is_empty() {
        if let Some(also) = table.get("also") {
            return Err(also.fault("`nmse` and `rmse` need one right answer").into());
        }
        if tolerances.is_empty() {
            check.tolerances.push(vec![Comparison::Absolute(f64::INFINITY)]);
        }
    }
    if is_pending {
        let finish = move |check: &mut _| add_tolerances(check, &tolerances, layout).map_err(Unlowered::into_message);
        check.pending = Some(Pending(Arc::new(finish)));
    } else {
        add_tolerances(&mut check, &tolerances, layout)?;
    }
    Ok(check)
}

fn tolerance(
    node: &Node,
    layout: Layout,
    owner: &str,
    scope: &mut Scope,
    files: &DataFiles,
) -> Result<Tolerance, Unlowered> {
    let amounts = match (&node.data, Array::open(node, layout.scalar, scope, files)?) {
        (Data::List(items), _) => items.iter().map(|item| scope.float(item)).collect::<Result<_, _>>()?,
        (_, Some(array)) => {
            let array = array.with_lanes(layout.lanes)?;
            let (stored, mut amounts) = (array.stored()?, node.repeated(0.0, array.len())?);
            amounts.iter_mut().enumerate().for_each(|(index, amount)| *amount = array.float(&stored, index));
            amounts
        }
        _ => return Ok(Tolerance::formula(node, owner, layout.len(), scope)?),
    };
    if amounts.len() != layout.len() {
        return Err(node
            .fault(format!("lists {} values, but the argument has {}", amounts.len(), layout.len()))
            .into());
    }
    Ok(Tolerance::listed(node, amounts))
}

fn add_tolerances(check: &mut ValueCheck, tolerances: &[(Tolerance, Kind)], layout: Layout) -> Result<(), Unlowered> {
    for (tolerance, kind) in tolerances {
        if let Some(most) = tolerance.constant() {
            check.tolerances.push(vec![kind(most)]);
            continue;
        }
        let (mut amount, mut each) = (tolerance.each(), tolerance.node().repeated(Comparison::Exact, check.count())?);
        for (index, place) in (0..layout.len()).map(|index| (index, layout.place(index))) {
            if !check.unchecked.contains(place) && !check.expects_no_write(place) {
                let expected = check.scalar.number(check.scalar.element(&check.expected, place));
                each[place] = amount(index, expected)?.map_or(Comparison::Exact, kind);
            }
        }
        check.tolerances.push(each);
    }
    check.comparison = check.tolerances.pop_if(|last| last.len() == 1).map_or(Comparison::Exact, |last| last[0]);
    Ok(())
}

/// The `shape` of `table`, which counts vectors, if it has one.
pub fn sides(table: &Node, scope: &mut Scope) -> Result<Option<Vec<usize>>, Fault> {
    let Some(node) = table.get("shape") else { return Ok(None) };
    if !(1..MAX_DIMENSIONS).contains(&node.items().len()) {
        return Err(node.fault(format!("it takes from 1 to the limit of {} numbers", MAX_DIMENSIONS - 1)));
    }
    let sides =
        node.items().iter().map(|side| scope.whole(side, 1..=MAX_BUFFER_BYTES)).collect::<Result<Vec<_>, _>>()?;
    match sides.iter().try_fold(1usize, |count, side| count.checked_mul(*side)) {
        Some(..=MAX_BUFFER_BYTES) => Ok(Some(sides)),
        _ => Err(node.fault(format!("it has more than the limit of {MAX_BUFFER_BYTES} elements"))),
    }
}

/// Refuses a file of several dimensions that are not `sides`, since it may be transposed.
pub fn check_shape(array: &Array, sides: &[usize]) -> Result<(), Fault> {
    let significant = |sides: &[usize]| sides.iter().copied().filter(|side| *side > 1).collect::<Vec<_>>();
    let (own, sides) = (significant(&array.shape), significant(sides));
    if own.len() > 1 && own != sides {
        return Err(array.fault(format!("its shape is {:?}, but the argument's is {sides:?}", array.shape)));
    }
    Ok(())
}

/// The shape that `shape` gives, or else the file of `expect` or of `input`. Lanes are the last dimension.
fn shape(table: &Node, layout: Layout, scope: &mut Scope, files: &DataFiles) -> Result<Shape, Fault> {
    let Layout { count, lanes, stride, .. } = layout;
    let with_lanes = |sides: Vec<_>| sides.into_iter().chain((stride > 1).then_some(lanes)).collect::<Vec<_>>();
    let mut known = sides(table, scope)?.map(with_lanes);
    if let Some((node, sides)) = table.get("shape").zip(known.as_ref())
        && sides.iter().product::<usize>() != layout.len()
    {
        return Err(node.fault(format!("{sides:?} does not make the argument's {} elements", layout.len())));
    }
    // A kernel that works in place may change the shape, so that of `input` is only the last resort.
    for key in ["expect", "input"] {
        let Some(node) = table.get(key).filter(|_| key == "expect" || known.is_none()) else { continue };
        let Some(array) = Array::open(node, layout.scalar, scope, files)? else { continue };
        let array = array.with_lanes(lanes)?;
        let fits =
            (2..=MAX_DIMENSIONS).contains(&array.shape.len()) && (stride == 1 || array.shape.last() == Some(&lanes));
        match &known {
            _ if !fits => {}
            None => known = Some(array.shape),
            Some(sides) => check_shape(&array, sides)?,
        }
    }
    if let Some(sides) = &known {
        for node in
            ["also", "ulp", "absolute", "relative"].iter().filter_map(|key| table.get(key)).flat_map(Node::items)
        {
            if let Some(array) = Array::open(node, layout.scalar, scope, files)? {
                check_shape(&array.with_lanes(lanes)?, sides)?;
            }
        }
    }
    let sides = known.or_else(|| (stride > lanes).then(|| vec![count, lanes])).unwrap_or_default();
    Ok(Shape { sides, padding: stride - lanes })
}

//! `report/index.html`: one file that holds its data, its style and the scripts that draw its pages.

mod data;
mod evidence;
mod texts;

use std::io::{self, Write};

use minijinja::{Environment, Value, context};

use super::overview::{Overview, headline, total_headings};
use super::text::line;

const SCRIPTS: [&str; 7] = [
    include_str!("model.js"),
    include_str!("widgets.js"),
    include_str!("overview.js"),
    include_str!("results.js"),
    include_str!("test.js"),
    include_str!("charts.js"),
    include_str!("router.js"),
];

/// How many unexpected results the page lists where scripts are forbidden, as they are by default on Jenkins.
const STATIC_GROUPS: usize = 50;
const STATIC_TESTS: usize = 10;

pub fn write(overview: &Overview, out: &mut dyn Write) -> io::Result<()> {
    // Only `<` can end a script element or start a comment in one, and JSON has it only inside strings.
    let data = serde_json::to_string(&data::Data::new(overview))?.replace('<', r"\u003c");
    let groups = overview.unexpected().into_iter().take(STATIC_GROUPS).map(|group| {
        let tests = group.results.iter().take(STATIC_TESTS).map(|(column, record)| line(&column.name_of(record)));
        context! {
            verdict => group.verdict.word(),
            signature => line(group.signature),
            component => group.component.map(line),
            count => group.results.len(),
            tests => Value::from_iter(tests),
        }
    });
    let targets = overview.columns.iter().map(|column| {
        context! { label => line(&column.label), kind => column.kind(), totals => column.totals() }
    });
    let page = context! {
        headline => headline(overview.gate.exit),
        reasons => Value::from_iter(overview.gate.reasons.iter().chain(&overview.gate.coverage).chain(&overview.notes()).map(|reason| line(reason))),
        groups => Value::from_iter(groups),
        headings => total_headings(),
        targets => Value::from_iter(targets),
        style => include_str!("style.css"),
        script => SCRIPTS.concat(),
        data => data,
    };
    let templates = Environment::new();
    let template = templates.template_from_named_str("page.html", include_str!("page.html"));
    template.and_then(|template| template.render_captured_to(page, out)).map(drop).map_err(io::Error::other)
}

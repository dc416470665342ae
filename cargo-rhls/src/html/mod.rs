//! Renders the pages of `report` and `explore`. Each is one file, with no script and nothing to fetch.

use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use crate::text::grouped;

/// Whatever a template whose name ends in `.html` inserts is escaped.
const TEMPLATES: [(&str, &str); 6] = [
    ("style.css", include_str!("style.css")),
    ("page.html", include_str!("page.html")),
    ("report.html", include_str!("report.html")),
    ("schedule.html", include_str!("schedule.html")),
    ("flow.html", include_str!("flow.html")),
    ("explore.html", include_str!("explore.html")),
];

pub(crate) fn render(template: &str, context: impl Serialize) -> String {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.add_filter("grouped", |number: Option<u64>| number.map_or("–".to_owned(), grouped));
    environment.add_filter("shortened", shortened);
    // Messages put code between backticks, so the odd pieces are code.
    environment.add_filter("pieces", |text: &str| text.split('`').map(str::to_owned).collect::<Vec<_>>());
    TEMPLATES.iter().for_each(|(name, text)| environment.add_template(name, text).expect("the template parses"));
    environment.get_template(template).and_then(|it| it.render(context)).expect("the template fits its data")
}

fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most { text.to_owned() } else { text.chars().take(most - 1).chain(['…']).collect() }
}

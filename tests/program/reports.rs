//! JUnit, Markdown and CSV.

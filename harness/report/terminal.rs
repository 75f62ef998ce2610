//! A run in the terminal: progress, then the news, then a row for each target.

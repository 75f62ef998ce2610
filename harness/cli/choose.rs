//! The flags that `run` and `list` share: which tests, and how often.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use super::Error;
use super::select::{TargetFlags, not_blank};
use crate::journal::Run;
use crate::plan::{Filter, Selector, Shard, TestList};

#[derive(Debug, clap::Args)]
pub struct TestFlags {
    /// A substring or glob of test names
    #[arg(value_name = "FILTER")]
    filters: Vec<Filter>,
    /// Leave out the tests that match this substring or glob
    #[arg(long, value_name = "PATTERN", value_parser = exclusion, help_heading = "Tests")]
    exclude: Vec<Filter>,
    /// Only the tests named in this file, one on each line. A failures.csv will do
    #[arg(long, value_name = "FILE", help_heading = "Tests")]
    test_list: Vec<PathBuf>,
    /// Only the tests that kept the run in this folder from passing
    #[arg(long, value_name = "RUN", help_heading = "Tests")]
    failed_in: Vec<PathBuf>,
    /// Only the scenarios with this tag, such as `quick`
    #[arg(long, value_name = "TAG", value_delimiter = ',', help_heading = "Tests")]
    tag: Vec<String>,
    /// Only one case in N, the same ones on every target
    #[arg(long, value_name = "N", help_heading = "Tests")]
    fraction: Option<NonZeroU32>,
    /// Only shard K of N, counted from 1
    #[arg(long, value_name = "K/N", help_heading = "Tests")]
    shard: Option<Shard>,
    /// Run each test N times, and give its failure rate
    #[arg(long, value_name = "N", help_heading = "Tests")]
    pub repeat: Option<NonZeroU32>,
    /// Start no further test after N have regressed
    #[arg(long, value_name = "N", help_heading = "Tests")]
    pub max_failures: Option<NonZeroUsize>,
    /// A name for the run in histories and comparisons, such as a date or a commit
    #[arg(long, value_name = "TEXT", value_parser = not_blank, help_heading = "Tests")]
    pub label: Option<String>,
}

/// An empty pattern is part of every name, and comes from a shell variable that is not set.
fn exclusion(text: &str) -> Result<Filter, String> {
    not_blank(text)?.parse().map_err(|error: globset::Error| error.to_string())
}

impl TestFlags {
    /// Also returns `targets`. If those name none, they name the targets of the listed tests.
    pub fn load(&self, targets: &TargetFlags) -> Result<(Selector, TargetFlags), Error> {
        let mut lists = self.test_list.iter().map(|path| TestList::read(path)).collect::<Result<Vec<_>, _>>()?;
        for folder in &self.failed_in {
            let Run { records, .. } = Run::open(folder)?;
            let failed = records.iter().filter(|record| record.is_unexpected()).map(|record| record.test.clone());
            let targets = records.iter().map(|record| record.target.clone()).collect();
            lists.push(TestList::of_run(folder, failed.collect(), targets));
        }
        let mut targets = targets.clone();
        if targets.names().is_empty() {
            targets.target = TestList::named_targets(&lists)?;
        }
        let (filters, exclusions, tags) = (self.filters.clone(), self.exclude.clone(), self.tag.clone());
        Ok((Selector { filters, exclusions, lists, tags, fraction: self.fraction, shard: self.shard }, targets))
    }
}

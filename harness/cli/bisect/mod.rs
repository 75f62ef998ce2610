//! `gauntlet bisect`.

mod order;

use std::io::{self, Write};
use std::path::PathBuf;

use super::subject::SubjectFlags;
use super::{Error, Exit};
use crate::discover::Finder;
use crate::plan::exists;
use crate::report::terminal::table;
use crate::report::text::line;
use crate::targets::TargetName;
use crate::triage::bisect::{Sought, Status, conclusion, counterparts, map, map_on_any_processor, packaged_versions};
use crate::worker::Deadlines;

/// Show which versions fail a test, how, and in which pass
#[derive(Debug, clap::Args)]
#[command(after_help = "Without --target, --toolchain or --mesa it tries every packaged version.

Examples:
  gauntlet bisect crash.ll --arch gfx942
  gauntlet bisect hlsl/add-uint64/reported-carry.hlsl@llvm-21 --json
  gauntlet bisect wrong-values.amber
  gauntlet bisect crash.ll --toolchain may=builds/may --toolchain june=builds/june
  gauntlet bisect shader.frag --mesa old=build-25.0 --mesa new=build
  gauntlet bisect loop-values/uniform-counter.comp@lavapipe-26 --failed-in gauntlet-runs/7")]
pub struct Args {
    /// A part of the signature of the failure sought [default: that on the test's target, or else the commonest]
    #[arg(long, value_name = "TEXT")]
    signature: Option<String>,
    /// Find the earlier tests that the test needs, if it failed only after others in the run in this folder
    #[arg(long, value_name = "RUN", conflicts_with = "signature")]
    failed_in: Option<PathBuf>,
    /// Print one JSON object for each version, a line each
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    subject: SubjectFlags,
}

pub fn run(Args { signature, failed_in, json, subject: flags }: Args) -> Result<Exit, Error> {
    if let Some(run) = failed_in {
        return order::run(&flags, &run, json);
    }
    let (mut subject, catalog) = (flags.load()?, flags.targets.own.load()?);
    let own = flags.targets.own.toolchain.iter().map(|(name, _)| name.clone());
    let named_target = flags.named_target();
    let unnamed = |own: &String| {
        !flags.targets.target.iter().any(|name| TargetName::from(name.as_str()).parts().any(|part| part == own))
    };
    let mut names: Vec<_> = flags.targets.target.iter().cloned().chain(own.filter(unnamed)).collect();
    let builds = if flags.targets.target.is_empty() { catalog.builds() } else { &[] };
    let is_derived = names.is_empty() || !builds.is_empty();
    let named = if is_derived { flags.resolve(&catalog, named_target.as_slice())?.pop() } else { None };
    for build in builds {
        let mut finder = Finder::new(&catalog, flags.targets.device.as_deref(), Deadlines::default());
        let mut members = finder.members_of(build, counterparts(&catalog, build, named.as_ref()));
        members.retain(|member| exists(&subject.case.needs, member));
        if members.is_empty() {
            writeln!(io::stderr(), "warning: {} has no driver and chip for this test", build.name)?;
        }
        names.extend(members.iter().map(|member| member.name.to_string()));
    }
    if names.is_empty() && builds.is_empty() {
        // What fails in the driver of one chip is looked for in LLVM, for that chip.
        subject.job.work.arch =
            subject.job.work.arch.take().or_else(|| named.as_ref()?.parts.arch().map(str::to_owned));
        names = packaged_versions(&catalog, &subject, named.as_ref());
    }
    let targets = flags.resolve(&catalog, &names)?;
    let sought = match (&signature, &named_target) {
        (Some(part), _) => Sought::Signature(part),
        (None, Some(target)) => Sought::On(target),
        (None, None) => Sought::Guess,
    };
    let runner = flags.runner(&catalog, &targets, &mut subject)?;
    let (versions, processors) = match flags.has_arch() || subject.case.needs.arch.is_some() {
        true => (map(&subject, &runner, &targets, &sought), Vec::new()),
        false => map_on_any_processor(&mut subject, &runner, &targets, &sought),
    };

    let mut out = io::stdout().lock();
    if json {
        versions.iter().try_for_each(|version| writeln!(out, "{}", serde_json::json!(version)))?;
    } else {
        let rows = versions.iter().map(|version| {
            vec![
                version.target.to_string(),
                version.status.to_string(),
                version.outcome.to_string(),
                version.signature.clone(),
            ]
        });
        writeln!(out, "{}", table(rows.collect(), 4))?;
        conclusion(&subject.job, &versions, &processors).iter().try_for_each(|text| writeln!(out, "{}", line(text)))?;
    }
    Ok(match () {
        () if versions.iter().any(|version| version.is_incomplete) => Exit::Incomplete,
        () if versions.iter().all(|version| version.status == Status::Untestable) => Exit::Fail,
        () => Exit::Pass,
    })
}

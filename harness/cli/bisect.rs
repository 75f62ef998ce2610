//! `gauntlet bisect`.

use std::io::{self, Write};

use super::subject::SubjectFlags;
use super::{Error, Exit};
use crate::backend::Api;
use crate::job::Language;
use crate::pins::Pin;
use crate::report::terminal::table;
use crate::report::text::line;
use crate::targets::catalog::Catalog;
use crate::targets::{Origin, Target};
use crate::triage::Subject;
use crate::triage::bisect::{Sought, Status, conclusion, map};

/// Show which versions fail a test, how, and in which pass
#[derive(Debug, clap::Args)]
#[command(after_help = "Without --target or --toolchain it tries every packaged version.

Examples:
  gauntlet bisect crash.ll --arch gfx942
  gauntlet bisect hlsl/add-uint64/reported-carry.hlsl@llvm-21 --json
  gauntlet bisect crash.ll --toolchain may=builds/may --toolchain june=builds/june")]
pub struct Args {
    /// A part of the signature of the failure sought [default: that on the test's target, or else the commonest]
    #[arg(long, value_name = "TEXT")]
    signature: Option<String>,
    /// Print one JSON object for each version, a line each
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    subject: SubjectFlags,
}

pub fn run(Args { signature, json, subject: flags }: Args) -> Result<Exit, Error> {
    let (mut subject, catalog) = (flags.load()?, flags.targets.own.load()?);
    let own = flags.targets.own.toolchain.iter().map(|(name, _)| name.clone());
    let unnamed = |own: &String| !flags.targets.target.iter().any(|name| name.split('+').any(|part| part == own));
    let mut names: Vec<_> = flags.targets.target.iter().cloned().chain(own.filter(unnamed)).collect();
    if names.is_empty() {
        let named = flags.resolve(&catalog, flags.named_target().map(str::to_owned).as_slice())?.pop();
        // What fails in the driver of one chip is looked for in LLVM, for that chip.
        subject.job.work.arch =
            subject.job.work.arch.take().or_else(|| named.as_ref()?.parts.arch().map(str::to_owned));
        names = packaged_versions(&catalog, &subject, named.as_ref());
    }
    let targets = flags.resolve(&catalog, &names)?;
    let sought = match (&signature, flags.named_target()) {
        (Some(part), _) => Sought::Signature(part),
        (None, Some(target)) => Sought::On(target),
        (None, None) => Sought::Guess,
    };
    let versions = map(&subject, &flags.runner(&catalog, &targets, &subject), &targets, &sought);

    let mut out = io::stdout().lock();
    if json {
        versions.iter().try_for_each(|version| writeln!(out, "{}", serde_json::json!(version)))?;
    } else {
        let rows = versions.iter().map(|version| {
            vec![
                version.target.clone(),
                version.status.to_string(),
                version.outcome.to_string(),
                version.signature.clone(),
            ]
        });
        writeln!(out, "{}", table(rows.collect(), 4))?;
        conclusion(&subject.job, &versions).iter().try_for_each(|text| writeln!(out, "{}", line(text)))?;
    }
    Ok(match () {
        () if versions.iter().any(|version| version.is_incomplete) => Exit::Incomplete,
        () if versions.iter().all(|version| version.status == Status::Untestable) => Exit::Fail,
        () => Exit::Pass,
    })
}

/// The versions of whatever is under test on `named`, or else of the compiler of the subject's language, oldest first.
fn packaged_versions(catalog: &Catalog, subject: &Subject, named: Option<&Target>) -> Vec<String> {
    let language = subject.case.needs.language.unwrap_or_default();
    let present = || catalog.entries.iter().filter(|entry| entry.missing.is_none()).map(|entry| &entry.target);
    let takers = || present().filter(|target| target.parts.takes(language));
    let major =
        |target: &&Target| Pin::named(&target.name).and_then(|pin| pin.version.split('.').next()?.parse::<u32>().ok());
    let sorted = |targets: &mut dyn Iterator<Item = &Target>| {
        let mut targets: Vec<_> = targets.collect();
        targets.sort_by_key(major);
        targets.into_iter().map(|target| target.name.to_string()).collect::<Vec<_>>()
    };
    let compilers =
        sorted(&mut takers().filter(|target| target.parts.api() == Api::Toolchain && target.origin == Origin::Pinned));
    let drivers_like = |device: &Target| {
        sorted(&mut takers().filter(|target| {
            target.parts.executes()
                && target.parts.api() == device.parts.api()
                && target.device().driver == device.device().driver
        }))
    };
    let software_fallbacks = catalog.software_fallbacks();
    let software_fallback = |api| {
        present().find(|target| target.parts.api() == api && software_fallbacks.contains(&target.name.to_string()))
    };
    let needs_device = subject.case.needs.driver && subject.job.work.arch.is_none();
    let device = match named {
        Some(named) => Some(named).filter(|named| !named.parts.is_offline()),
        None => software_fallback(if language == Language::OpenclC { Api::Opencl } else { Api::Vulkan })
            .filter(|_| needs_device),
    };
    let mut names = match device {
        Some(device) if language == Language::Hlsl => {
            let device = device.name.last_part();
            compilers.iter().map(|compiler| format!("{compiler}+{device}")).collect()
        }
        Some(device) if !drivers_like(device).is_empty() => drivers_like(device),
        _ => compilers,
    };
    names.extend(named.map(|named| named.name.to_string()));
    names
}

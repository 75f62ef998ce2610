//! From a program that failed to a finding: it is repeated, reduced, confirmed and told from the others.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::Campaign;
use super::findings::{Cause, Finding};
use super::trial::{Trial, languages};
use crate::backend::CompilerKind;
use crate::generator::{self, Program, Shape, Variant};
use crate::job::{Depth, Language, Outcome, Part, Phase};
use crate::run::{Attempt, log_of};
use crate::targets::Target;
use crate::triage::bisect::{Sought, map};
use crate::triage::is_bug;
use crate::worker::{Incomplete, interrupted};

/// How long one failure is reduced for.
const REDUCTION: Duration = Duration::from_secs(600);
/// The deadline of a step of that, when the failure is a hang. The result must still hang at the usual one.
const HANG: Duration = Duration::from_secs(3);

impl Campaign<'_, '_> {
    pub(super) fn investigate(
        &self,
        target: &Target,
        seed: u64,
        mut trial: Trial,
        mut attempt: Attempt,
    ) -> Result<(), Incomplete> {
        let cause = self.cause(target, &trial.variant, &attempt);
        if self.state().findings.count_repeat(&cause, target)? {
            return Ok(());
        }
        // Each step of a reduction would reset the card.
        let faults = attempt.finding.phase == Phase::Execute && attempt.finding.outcome != Outcome::Error;
        let faults_card = faults && self.runner.start(target).0.is_hardware();
        let doubt = self.isolate(target, &mut trial, &mut attempt, !faults_card).unwrap_or_else(|why| Some(why.0));
        let (cause, signature) = (self.cause(target, &trial.variant, &attempt), attempt.finding.signature.clone());
        let mut finding = Finding::new(seed, cause, signature, trial.variant.clone(), target);
        if doubt.is_none() && !faults_card {
            finding.shapes.push(Shape::of(&trial.program));
            finding.pass = self.pass_at_fault(target, &trial, &attempt);
        }
        match doubt.map_or_else(|| self.confirm(target, &trial, &attempt), Err) {
            Ok(witnesses) => finding.passes_on = witnesses,
            Err(_) if interrupted() => finding.doubt = Some("the run was interrupted before it was confirmed".into()),
            Err(doubt) => finding.doubt = Some(doubt),
        }
        let mut state = self.state();
        if let Some(new) = state.findings.add(finding, &trial.program, &log_of(&[attempt]))? {
            (self.listener)(&state, Some(&new));
        }
        if faults_card {
            Err(Incomplete("a program made the card fault or hang, and others would too".into()))
        } else {
            Ok(())
        }
    }

    fn cause(&self, target: &Target, variant: &Variant, attempt: &Attempt) -> Cause {
        let is_in_front_end =
            attempt.seen.part == Part::FrontEnd && matches!(attempt.finding.phase, Phase::Compile | Phase::Validate);
        let compiler = if is_in_front_end { target.parts.front_end() } else { target.parts.compilers.first() };
        let driver = || self.runner.start(target).0.identity.unwrap_or_default().driver;
        Cause::new(compiler.map_or_else(driver, |compiler| compiler.kind.word().to_owned()), variant, attempt)
    }

    /// Repeats a failure in a new process, before it is reduced and after. Returns why it is in doubt, if it is.
    fn isolate(
        &self,
        target: &Target,
        trial: &mut Trial,
        attempt: &mut Attempt,
        reduces: bool,
    ) -> Result<Option<String>, Incomplete> {
        let sought = self.cause(target, &trial.variant, attempt);
        let is_sought = |trial: &Trial, attempt: &Attempt| self.cause(target, &trial.variant, attempt) == sought;
        let fails_alone = |trial: &Trial, attempt: &mut Attempt| -> Result<bool, Incomplete> {
            let job = trial.load()?.job;
            let again = self.timed(|| self.runner.try_job_alone(target, &job))?;
            let fails = is_sought(trial, &again);
            if fails {
                *attempt = again;
            }
            Ok(fails)
        };
        if !fails_alone(trial, attempt)? {
            return Ok(Some("it did not fail again in a new process".into()));
        } else if !reduces {
            return Ok(None);
        }
        let (start, whole, mut failure) = (Instant::now(), trial.clone(), None);
        let mut fails = |candidate: Trial| {
            let timeout = (sought.outcome == Outcome::Hang).then_some(HANG);
            let tried = self.attempt(&candidate, target, timeout).map_err(|why| failure = Some(why)).ok();
            Some(is_sought(&candidate, &tried.filter(|_| start.elapsed() < REDUCTION)?))
        };
        let simpler: [fn(&mut Variant); 3] = [|it| it.flags.clear(), |it| it.flags.truncate(1), |it| it.opt = None];
        for simplify in simpler {
            let mut candidate = trial.clone();
            simplify(&mut candidate.variant);
            if candidate.variant != trial.variant && fails(candidate.clone()) == Some(true) {
                *trial = candidate;
            }
        }
        let with = |program: &Program| Trial { program: program.clone(), variant: trial.variant.clone() };
        trial.program = generator::reduce(trial.program.clone(), &mut |program| fails(with(program)));
        failure.map_or(Ok(()), Err)?;
        if fails_alone(trial, attempt)? {
            return Ok(None);
        }
        *trial = whole;
        Ok(Some("it failed twice, but its reduced form did not fail in a new process".into()))
    }

    fn pass_at_fault(&self, target: &Target, trial: &Trial, attempt: &Attempt) -> Option<String> {
        let has_llvm = target.parts.compiler(CompilerKind::Llvm).is_some();
        if !has_llvm || !matches!(attempt.finding.outcome, Outcome::Wrong | Outcome::Invalid) {
            return None;
        }
        let subject = trial.load().ok()?;
        self.timed(|| map(&subject, self.runner, std::slice::from_ref(target), &Sought::Guess)).pop()?.pass
    }

    /// Where the program passes, or why that does not show that the failure is the target's.
    fn confirm(&self, target: &Target, trial: &Trial, attempt: &Attempt) -> Result<Vec<String>, String> {
        if attempt.finding.outcome == Outcome::Error {
            return Err("the harness or the emulator could not run it".into());
        }
        let failures = RefCell::new(Vec::new());
        let passes = |witness: &Target, variant: Variant| {
            let level = variant.opt.map(|level| format!(" at -O{level}")).unwrap_or_default();
            let described = format!("{} as .{}{level}", witness.name, variant.extension());
            let passed = self.attempt(&Trial { program: trial.program.clone(), variant }, witness, None).ok()?;
            failures.borrow_mut().extend(is_bug(&passed.finding).then(|| described.clone()));
            (passed.finding.outcome == Outcome::Pass && passed.depth == Depth::Executed).then_some(described)
        };
        let driver = |target: &Target| self.runner.start(target).0.identity.map(|identity| identity.driver);
        let (own, plain) =
            (&trial.variant, |language| Variant { language, processor: None, opt: None, flags: Vec::new() });
        // Another driver, or the same one without the compiler under test, shows that the expected values are right.
        let on_a_driver = |language| {
            let drivers =
                self.witnesses.iter().filter(|it| !it.parts.is_emulated() && languages(it).contains(&language));
            let mut others = drivers.filter(|it| target.parts.is_composed() || driver(it) != driver(target));
            others.find_map(|witness| passes(witness, plain(language)))
        };
        let same_source = on_a_driver(own.language);
        if same_source.is_none() && !failures.borrow().is_empty() {
            return Err(format!("it also fails on {}", failures.borrow().join(" and ")));
        }
        let other_language =
            || [Language::OpenclC, Language::Glsl].into_iter().filter(|it| *it != own.language).find_map(on_a_driver);
        let independent = same_source.clone().or_else(other_language).ok_or("it passes on no other driver")?;
        let blames_emulator = target.parts.is_emulated() && attempt.depth == Depth::Executed;
        if !blames_emulator && (same_source.is_some() || attempt.finding.outcome != Outcome::Rejected) {
            return Ok(vec![independent]);
        }
        // The same source must be right on the same processor, from another level of optimisation or another LLVM.
        let other_level =
            Variant { opt: Some(if own.opt == Some(0) { 2 } else { 0 }), flags: Vec::new(), ..own.clone() };
        let emulated = self.witnesses.iter().filter(|it| it.parts.is_emulated() && it.name != target.name);
        let mut controls = emulated.map(|witness| (witness, own.clone())).chain([(target, other_level)]);
        match controls.find_map(|(witness, variant)| passes(witness, variant)) {
            Some(control) => Ok(vec![independent, control]),
            None if blames_emulator => {
                Err("no other compile of it is right on the emulator, which may be at fault".into())
            }
            None => Err("no other compiler takes this source, which may be at fault".into()),
        }
    }
}

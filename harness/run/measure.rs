//! Turns a throughput test into a rate, through jobs that any back end can perform.
//!
//! A case is small, so that an ordinary run is quick. To measure it, its work-groups and its buffers
//! are repeated until the device is busy for long enough. Every timed launch starts from fresh
//! buffers and is read back: the first copy is held to the case's checks, and the others to the first.

use crate::job::{
    Buffer, Check, Command, Job, Launch, Measure, Observation, Outcome, Phase, Rate, Stop, ValueCheck, Work,
};
use crate::oracle::{self, Finding};

/// Long against the cost of submitting work, and short against any watchdog, which allows seconds.
const TARGET_SECONDS: f64 = 0.05;
/// A short time says little about a long one, so the work grows by at most this factor at a step.
const GROWTH: usize = 8;
/// All buffers together: several times the last-level cache of most devices.
const MAX_BYTES: usize = 512 << 20;
/// The checked buffers together, which travel back for every sample.
const MAX_OUTPUT_BYTES: usize = 64 << 20;
/// Samples come from several jobs, so that the spread includes what differs between allocations.
const JOBS: usize = 3;
const SAMPLES_PER_JOB: usize = 3;
const LATENCY_SAMPLES_PER_JOB: usize = 67;

type Failure = Box<Finding>;
type Perform<'a> = dyn FnMut(&Job) -> Result<Observation, Failure> + 'a;

/// Measures `job`, which has a [`Job::measure`] and has just passed. `perform` runs any job on the
/// same device, alone, and returns what was seen if every check held.
pub(super) fn measure(job: &Job, perform: &mut Perform) -> Result<Rate, Failure> {
    let case = Case::of(job).ok_or_else(|| fault("`measure` needs one launch and a checked buffer"))?;
    let (copies, samples) = match case.measure {
        Measure::Latency => (1, LATENCY_SAMPLES_PER_JOB),
        _ => (case.copies_that_fill(perform)?, SAMPLES_PER_JOB),
    };
    let mut times = Vec::new();
    for _ in 0..JOBS {
        times.extend(case.sample(copies, samples, perform)?.iter().map(|sample| sample.timed));
    }
    let overhead = case.overhead(copies, times.iter().copied().fold(f64::INFINITY, f64::min), perform)?;
    let mut values: Vec<_> = times.iter().map(|seconds| case.value(copies, seconds - overhead)).collect();
    values.sort_by(f64::total_cmp);
    Ok(Rate {
        unit: case.measure.unit(),
        median: quantile(&values, 0.5),
        spread: quantile(&values, 0.75) - quantile(&values, 0.25),
        samples: values.len(),
    })
}

/// The parts of a job that measuring uses.
struct Case<'a> {
    work: &'a Work,
    measure: Measure,
    launch: &'a Launch,
    /// The buffers that are read back, in the order of the readbacks.
    outputs: Vec<usize>,
    checks: Vec<&'a ValueCheck>,
}

/// Seconds of one round of writing, launching and reading.
struct Sample {
    /// Of what the case measures.
    timed: f64,
    launch: f64,
}

impl<'a> Case<'a> {
    fn of(job: &'a Job) -> Option<Self> {
        let (Command::Launch(launch), reads) = job.work.commands.split_first()? else { return None };
        let outputs = reads.iter().map(|read| if let Command::Read { buffer } = read { Some(*buffer) } else { None });
        let checks = job.checks.iter().filter_map(|check| if let Check::Values(v) = check { Some(v) } else { None });
        let case = Self {
            work: &job.work,
            measure: job.measure?,
            launch,
            outputs: outputs.collect::<Option<_>>()?,
            checks: checks.collect(),
        };
        (!case.checks.is_empty() && case.output_bytes() > 0 && !launch.groups.is_empty()).then_some(case)
    }

    fn output_bytes(&self) -> usize {
        self.outputs.iter().map(|&buffer| self.work.buffers[buffer].bytes.len()).sum()
    }

    /// How many copies of the case keep the device busy for about [`TARGET_SECONDS`], or as many as fit.
    fn copies_that_fill(&self, perform: &mut Perform) -> Result<usize, Failure> {
        let bytes: usize = self.work.buffers.iter().map(|buffer| buffer.bytes.len()).sum();
        let by_groups = (u32::MAX / self.launch.groups[0].max(1)) as usize;
        let mut most = (MAX_BYTES / bytes).min(MAX_OUTPUT_BYTES / self.output_bytes()).min(by_groups).max(1);
        let (mut copies, mut last_good) = (1, 1);
        loop {
            let samples = match self.sample(copies, 2, perform) {
                // Too large for one of the device's limits.
                Err(finding) if finding.outcome == Outcome::Skip && copies > last_good => {
                    most = (copies / 2).max(last_good);
                    copies = most;
                    continue;
                }
                other => other?,
            };
            last_good = copies;
            // Whatever else the machine does can only lengthen a sample.
            let seconds = samples.iter().map(|sample| sample.timed.max(sample.launch)).fold(f64::INFINITY, f64::min);
            let next = ((copies as f64 * TARGET_SECONDS / seconds) as usize).min(copies * GROWTH).min(most);
            // A small step is not worth another trial.
            if next <= copies + copies / 4 {
                return Ok(copies);
            }
            copies = next;
        }
    }

    /// The part of a sample that is spent on submitting and waiting. It matters where memory runs out before the work
    /// is long enough: a large card ends the largest launch within a millisecond. `shortest` is that of `copies`.
    fn overhead(&self, copies: usize, shortest: f64, perform: &mut Perform) -> Result<f64, Failure> {
        let is_launch = matches!(self.measure, Measure::Flops(_) | Measure::Iops(_) | Measure::Bytes(_));
        if !is_launch || copies < 2 || shortest >= TARGET_SECONDS / 2.0 {
            return Ok(0.0);
        }
        let mut shortest_of = |copies| {
            let samples = self.sample(copies, SAMPLES_PER_JOB, perform)?;
            Ok::<_, Failure>(samples.iter().map(|sample| sample.timed).fold(f64::INFINITY, f64::min))
        };
        // The line through this size and half of it, at no work.
        let half = copies / 2;
        let per_copy = (shortest - shortest_of(half)?) / (copies - half) as f64;
        let intercept = shortest - per_copy * copies as f64;
        // Noise must not make a rate up: the overhead is no more than all of the smallest launch.
        Ok(intercept.clamp(0.0, shortest_of(1)?.min(shortest / 2.0)))
    }

    /// Runs `copies` of the case `samples` times, and returns their times if every output was right.
    fn sample(&self, copies: usize, samples: usize, perform: &mut Perform) -> Result<Vec<Sample>, Failure> {
        let seen = perform(&self.job(copies, samples)?)?;
        let outputs = self.outputs.len();
        let round = 2 * outputs + 1;
        if seen.readbacks.len() != samples * outputs || seen.seconds.len() != 1 + samples * round {
            return Err(fault("the back end did not read or time every command"));
        }
        for (bytes, &buffer) in seen.readbacks.iter().zip(self.outputs.iter().cycle()) {
            let Buffer { name, bytes: original, .. } = &self.work.buffers[buffer];
            let size = original.len();
            if bytes.len() != size * copies || bytes[size..] != bytes[..bytes.len() - size] {
                let signature = format!("{name} differs between copies of the same work");
                return Err(Finding::new(Outcome::Wrong, Phase::Check, signature).into());
            }
        }
        let samples = seen.seconds[1..].chunks(round).map(|seconds| {
            let (writes, launch, reads) = (&seconds[..outputs], seconds[outputs], &seconds[outputs + 1..]);
            let timed = match self.measure {
                Measure::Write => writes.iter().sum(),
                Measure::Read | Measure::Map => reads.iter().sum(),
                _ => launch,
            };
            if timed > 0.0 { Ok(Sample { timed, launch }) } else { Err(fault("a command took no time")) }
        });
        samples.collect()
    }

    fn job(&self, copies: usize, samples: usize) -> Result<Job, Failure> {
        let mut launch = self.launch.clone();
        launch.groups[0] *= copies as u32;
        let read =
            |buffer| if self.measure == Measure::Map { Command::Map { buffer } } else { Command::Read { buffer } };
        // The first launch is not timed: some drivers compile then, and cards raise their clocks.
        let mut commands = vec![Command::Launch(launch.clone())];
        let mut checks = Vec::new();
        for sample in 0..samples {
            commands.extend(self.outputs.iter().map(|&buffer| Command::Write { buffer }));
            commands.push(Command::Launch(launch.clone()));
            commands.extend(self.outputs.iter().copied().map(read));
            checks.extend(self.checks.iter().map(|&check| {
                Check::Values(ValueCheck { readback: sample * self.outputs.len() + check.readback, ..check.clone() })
            }));
        }
        let mut work = Work { commands, wants_code: false, ..self.work.clone() };
        for Buffer { bytes, .. } in &mut work.buffers {
            let size = bytes.len();
            bytes.try_reserve_exact(size * (copies - 1)).map_err(|error| {
                oracle::stopped(&Stop::from_io("cannot allocate the buffers to measure", &error.into()), Phase::Init)
            })?;
            (1..copies).for_each(|_| bytes.extend_from_within(..size));
        }
        work.programs.iter_mut().for_each(|program| program.compiles = 1);
        Ok(Job { work, checks, measure: None, notes: Vec::new() })
    }

    /// A sample in the measure's unit.
    fn value(&self, copies: usize, seconds: f64) -> f64 {
        let amount = match self.measure {
            Measure::Latency => return seconds * 1e6,
            Measure::Flops(amount) | Measure::Iops(amount) | Measure::Bytes(amount) => amount.get() as f64,
            Measure::Write | Measure::Read | Measure::Map => self.output_bytes() as f64,
        };
        amount * copies as f64 / seconds / 1e9
    }
}

/// Interpolates linearly between the two nearest of some sorted values.
fn quantile(sorted: &[f64], fraction: f64) -> f64 {
    let position = fraction * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    below + (above - below) * position.fract()
}

fn fault(message: &str) -> Failure {
    Finding::new(Outcome::Error, Phase::Check, message).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A fake device whose speed is known, which no real one's is.
    struct Model {
        seconds_per_group: f64,
        /// Of each launch.
        overhead: f64,
        max_groups: u32,
        /// From this many groups on, the last byte of each readback is wrong.
        corrupts_from: u32,
        longest_launch: f64,
    }

    const DEVICE: Model = Model {
        seconds_per_group: 1e-4,
        overhead: 0.0,
        max_groups: u32::MAX,
        corrupts_from: u32::MAX,
        longest_launch: 0.0,
    };

    impl Model {
        fn perform(&mut self, job: &Job) -> Result<Observation, Failure> {
            let mut seen = Observation::default();
            let (mut bytes, mut groups) = (job.work.buffers[0].bytes.clone(), 0);
            let at = |gigabytes: f64| job.work.buffers[0].bytes.len() as f64 / gigabytes / 1e9;
            for command in &job.work.commands {
                seen.seconds.push(match command {
                    Command::Launch(launch) => {
                        groups = launch.groups[0];
                        self.overhead + f64::from(groups) * self.seconds_per_group
                    }
                    Command::Write { .. } => at(3.0),
                    Command::Read { .. } => at(5.0),
                    _ => at(7.0),
                });
                if let Command::Read { .. } | Command::Map { .. } = command {
                    *bytes.last_mut().unwrap() |= u8::from(groups >= self.corrupts_from);
                    seen.readbacks.push(bytes.clone().into());
                }
            }
            if groups > self.max_groups {
                return Err(Finding::new(Outcome::Skip, Phase::Execute, "too many groups").into());
            }
            let checked = job.checks.iter().map(|check| if let Check::Values(v) = check { v.readback } else { 0 });
            assert!(checked.eq(0..seen.readbacks.len()), "every readback is checked");
            self.longest_launch = self.longest_launch.max(f64::from(groups) * self.seconds_per_group);
            Ok(seen)
        }

        fn rate(&mut self, of: Measure) -> Result<Rate, Failure> {
            let work = Work {
                buffers: vec![Buffer { name: "out".into(), bytes: vec![0; 8], guarded: true, read_only: false }],
                commands: vec![
                    Command::Launch(Launch { groups: vec![2], ..Default::default() }),
                    Command::Read { buffer: 0 },
                ],
                ..Default::default()
            };
            let job =
                Job { work, checks: vec![Check::Values(ValueCheck::default())], measure: Some(of), notes: Vec::new() };
            measure(&job, &mut |job| self.perform(job))
        }
    }

    fn flops() -> Measure {
        Measure::Flops(1_000_000.try_into().unwrap())
    }

    #[test]
    fn each_measure_times_its_own_command() {
        for (of, median, unit) in [
            (flops(), 5.0, "GFLOPS"),
            (Measure::Write, 3.0, "GB/s"),
            (Measure::Read, 5.0, "GB/s"),
            (Measure::Map, 7.0, "GB/s"),
            (Measure::Latency, 200.0, "us"),
        ] {
            let rate = { DEVICE }.rate(of).unwrap();
            assert!((rate.median / median - 1.0).abs() < 1e-9 && rate.spread == 0.0, "{of:?}: {rate:?}");
            assert_eq!(rate.unit.word(), unit);
        }
    }

    #[test]
    fn launches_grow_to_the_target_and_no_further_whatever_the_speed() {
        for seconds_per_group in [1e-6, 3e-5, 1e-3, 0.011] {
            let mut device = Model { seconds_per_group, ..DEVICE };
            device.rate(flops()).unwrap();
            assert!((TARGET_SECONDS / 2.0..=TARGET_SECONDS * 1.001).contains(&device.longest_launch));
        }
        let mut slow = Model { seconds_per_group: 1.0, ..DEVICE };
        slow.rate(flops()).unwrap();
        assert_eq!(slow.longest_launch, 2.0, "a case that is long enough is left as it is");
    }

    #[test]
    fn a_limit_of_the_device_bounds_the_work() {
        let mut device = Model { seconds_per_group: 1e-6, max_groups: 1000, ..DEVICE };
        device.rate(flops()).unwrap();
        assert!((500e-6..=1000e-6).contains(&device.longest_launch));
    }

    #[test]
    fn the_cost_of_submitting_does_not_lower_the_rate_of_a_short_launch() {
        let mut card = Model { seconds_per_group: 2e-7, overhead: 5e-5, max_groups: 1000, ..DEVICE };
        let rate = card.rate(flops()).unwrap();
        assert!((rate.median / 2500.0 - 1.0).abs() < 1e-6, "{rate:?}");
        assert!((card.rate(Measure::Latency).unwrap().median - 50.4).abs() < 1e-6);
    }

    #[test]
    fn output_that_is_wrong_only_at_scale_gives_no_rate() {
        let finding = Model { corrupts_from: 100, ..DEVICE }.rate(flops()).unwrap_err();
        assert_eq!(finding.outcome, Outcome::Wrong);
        assert_eq!(finding.signature, "out differs between copies of the same work");
    }

    #[test]
    fn quartiles_interpolate() {
        let values = [1.0, 2.0, 4.0, 8.0];
        assert_eq!([0.25, 0.5, 0.75].map(|fraction| quantile(&values, fraction)), [1.75, 3.0, 5.0]);
    }
}

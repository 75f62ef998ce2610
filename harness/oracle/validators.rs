//! What a driver's own validators print. Some of them only print, and then let the compile go on.

use super::Finding;
use crate::job::{Outcome, Phase};

/// How the first line of a complaint starts, and how many lines later it says what is wrong.
const COMPLAINTS: [(&str, usize); 2] = [("ACO ERROR", 2), ("NIR validation failed", 0)];

/// The failure that a driver's log shows, if a validator complains in it.
pub fn complaint(log: &str) -> Option<Finding> {
    let lines: Vec<_> = log.lines().collect();
    lines.iter().enumerate().find_map(|(index, line)| {
        let &(start, later) = COMPLAINTS.iter().find(|(start, _)| line.starts_with(start))?;
        // ACO follows the cause with the instruction, whose registers vary.
        let cause = lines.get(index + later).and_then(|line| line.trim().split(':').next()).unwrap_or_default();
        let signature = if later == 0 { cause.to_owned() } else { format!("{start}: {cause}") };
        let detail = lines[index..lines.len().min(index + 10)].join("\n");
        Some(Finding::new(Outcome::Invalid, Phase::Compile, &signature).with_detail(detail))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_is_named_by_its_cause() {
        let signature = |log| complaint(log).map(|finding| finding.signature);
        let aco = "ACO ERROR:\n    In file aco_validate.cpp:85\n    Wrong Operand type for VALU: v1: %4 = v_add_f32 %3";
        assert_eq!(signature(aco).unwrap(), "ACO ERROR: Wrong Operand type for VALU");
        assert_eq!(
            signature("x\nNIR validation failed after nir_opt_if\n").unwrap(),
            "NIR validation failed after nir_opt_if"
        );
        assert_eq!(signature("k.cl:1:1: warning: ACO ERROR"), None);
    }
}

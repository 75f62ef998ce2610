//! The final-export rule: a pixel shader's wave that ends without a `done` export hangs the GPU.
//!
//! "Every path has one" is false of good code, where two branches on the exec mask cannot both be
//! taken. So the rule walks a wave of two lanes, each of which decides every vector comparison freely.
//! A wave that never ends is no fault: its loop may be endless in the source.

use std::collections::{HashSet, VecDeque};

use super::instruction::Shader;
use super::wave::{BOTH, Step, Wave};
use crate::job::Outcome;
use crate::oracle::{Checked, Finding};

/// The most states that one walk visits.
const MAX_STATES: usize = 200_000;

/// Takes each function of `assembly` for a pixel shader.
pub fn check(assembly: &str) -> Checked {
    let shaders = Shader::all_in(assembly);
    let mut doubt = shaders.is_empty().then(|| "there is no instruction".to_owned());
    for shader in &shaders {
        if let Some(route) = walk(shader, &mut doubt) {
            let finding = Finding::checked(Outcome::Wrong, "a wave can end without a final export");
            return Err(finding.with_detail(format!("it does so by these branches:\n{route}")).into());
        }
    }
    let inconclusive = |why| Finding::checked(Outcome::Error, format!("the export rule cannot decide: {why}"));
    doubt.map_or(Ok(()), |why| Err(inconclusive(why).into()))
}

/// The shortest way to end without the export, if there is one. `doubt` is set if a way could not be followed.
fn walk(shader: &Shader, doubt: &mut Option<String>) -> Option<String> {
    // Lanes in two quads, in one, and in one where the second only helps with derivatives.
    let starts = [(BOTH, false), (BOTH, true), (1, true)].map(|(live, quad)| (Wave::start(shader, live, quad), None));
    let mut queue = VecDeque::from(starts);
    let mut seen = HashSet::new();
    // For each state visited, its instruction and the state before it.
    let mut trail: Vec<(usize, Option<usize>)> = Vec::new();
    while let Some((wave, before)) = queue.pop_front() {
        if wave.exported || !seen.insert(wave.clone()) {
            continue;
        }
        if seen.len() > MAX_STATES {
            *doubt = Some(format!("the shader has more than {MAX_STATES} states"));
            break;
        }
        let Some(instruction) = shader.code.get(wave.at) else {
            *doubt = Some("the shader goes on in other code".into());
            continue;
        };
        trail.push((wave.at, before));
        match wave.step(shader, instruction) {
            Step::Next(waves) => queue.extend(waves.into_iter().map(|wave| (wave, Some(trail.len() - 1)))),
            Step::Unknown => *doubt = Some(format!("it cannot follow `{}`", instruction.line)),
            Step::Ended if wave.guessed => *doubt = Some("a branch depends on a mask that it cannot follow".into()),
            Step::Ended => return Some(route(shader, &trail)),
        }
    }
    None
}

/// The branches that led to the last state of `trail`.
fn route(shader: &Shader, trail: &[(usize, Option<usize>)]) -> String {
    let states = std::iter::successors(trail.last(), |(_, before)| before.map(|index| &trail[index]));
    let mut places: Vec<usize> = states.map(|(at, _)| *at).collect();
    places.reverse();
    places.dedup();
    let branches = places.windows(2).filter(|pair| shader.code[pair[0]].name.starts_with("s_cbranch"));
    let describe = |pair: &[usize]| {
        format!("{}: {}\n", shader.code[pair[0]].line, if pair[1] == pair[0] + 1 { "not taken" } else { "taken" })
    };
    branches.map(describe).collect::<String>() + "s_endpgm"
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `|` stands for a new line.
    fn outcome(code: &str) -> Outcome {
        check(&code.replace('|', "\n")).map_or_else(|finding| finding.outcome, |()| Outcome::Pass)
    }

    const SPLIT: &str = "v_cmp_lt_f32 vcc, s0, v0 | s_and_saveexec_b64 s[0:1], vcc | s_xor_b64 s[0:1], exec, s[0:1]";
    const DONE: &str = "exp mrt0 v0, v0, v0, v0 done vm";

    #[test]
    fn an_export_that_a_whole_wave_can_jump_over_is_missing() {
        assert_eq!(outcome(&format!("{SPLIT} | s_cbranch_execz BB1 | {DONE} | BB1: | s_endpgm")), Outcome::Wrong);
        assert_eq!(outcome(&format!("{SPLIT} | s_cbranch_execz .LBB1 | BB1: | {DONE} | s_endpgm")), Outcome::Pass);
        assert_eq!(outcome("exp mrt0 v0, v0, v0, v0 vm ; done | s_endpgm"), Outcome::Wrong);
    }

    #[test]
    fn two_branches_that_cannot_both_be_taken_are_no_path() {
        let code = |other_side| {
            format!(
                "{SPLIT} | s_cbranch_execz A | {DONE} | A: | {other_side} | s_cbranch_execz B | {DONE} | B: | s_endpgm"
            )
        };
        assert_eq!(outcome(&code("s_andn2_saveexec_b64 s[0:1], s[0:1]")), Outcome::Pass);
        assert_eq!(outcome(&code("s_and_saveexec_b64 s[0:1], s[0:1]")), Outcome::Wrong);
    }

    #[test]
    fn a_uniform_condition_is_the_same_wherever_it_is_read() {
        let code = |branch| {
            format!(
                "s_cmp_gt_i32 s4, 0 | s_cselect_b32 s2, -1, 0 | s_cbranch_scc1 A | {DONE} | A: \
                 | s_and_b32 vcc_lo, exec_lo, s2 | {branch} B | export mrt0 off, off, off, off done | B: | s_endpgm"
            )
        };
        assert_eq!(outcome(&code("s_cbranch_vccz")), Outcome::Pass);
        assert_eq!(outcome(&code("s_cbranch_vccnz")), Outcome::Wrong);
    }

    #[test]
    fn a_mask_may_start_from_registers_that_were_never_set() {
        let merge = "s_or_b64 s[6:7], s[6:7], exec | s_and_b64 exec, exec, s[6:7]";
        assert_eq!(outcome(&format!("{merge} | s_cbranch_execz A | {DONE} | A: | s_endpgm")), Outcome::Pass);
    }

    #[test]
    fn an_endless_loop_is_no_fault() {
        assert_eq!(outcome("A: | s_mov_b64 exec, 0 | s_branch A | s_endpgm"), Outcome::Pass);
    }

    #[test]
    fn what_is_not_known_does_not_matter_if_every_way_exports() {
        let constant_mask = "s_mov_b32 s4, 0x55555555 | s_mov_b32 s5, 0x55555555 | s_andn2_b64 s[0:1], exec, s[4:5] \
            | s_wqm_b64 exec, s[0:1] | s_cbranch_execz BB1";
        for start in [constant_mask, "BB0: | s_cmp_eq_u32 s0, 0 | s_cbranch_scc0 \"\""] {
            let code = |other_way| format!("{start} | {DONE} | s_endpgm | BB1: | {other_way} | s_endpgm");
            assert_eq!((outcome(&code(DONE)), outcome(&code("s_nop 0"))), (Outcome::Pass, Outcome::Error), "{start}");
        }
    }

    #[test]
    fn what_cannot_be_followed_is_an_error() {
        for code in [
            "s_mov_b64 exec, s[8:9] | s_endpgm",
            "s_mov_b64 s[0:1], exec | s_mov_b32 s1, s7 | s_mov_b64 exec, s[0:1] | s_endpgm",
            "v_readlane_b32 s0, v9, 0 | s_and_b32 vcc_lo, exec_lo, s0 | s_cbranch_vccz A | exp null done | A: | s_endpgm",
            "s_setpc_b64 s[0:1]",
            "s_branch nowhere",
            "v_mov_b32 v0, 0",
            "; nothing",
        ] {
            assert_eq!(outcome(code), Outcome::Error, "{code}");
        }
    }

    #[test]
    fn comparisons_that_steer_nothing_do_not_multiply_the_states() {
        let compares = (0..40).map(|pair| format!("v_cmp_lt_f32_e64 s[{}:{}], v0, v1", 2 * pair, 2 * pair + 1));
        assert_eq!(outcome(&format!("{} | {DONE} | s_endpgm", compares.collect::<Vec<_>>().join("|"))), Outcome::Pass);
    }

    #[test]
    fn each_function_is_walked() {
        assert_eq!(outcome(&format!("f: | {DONE} | s_endpgm | .Lfunc_end0: | g: | s_endpgm")), Outcome::Wrong);
    }
}

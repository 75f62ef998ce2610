//! AmberScript, VkScript and VkRunner's scripts. Each is read into a [`script::Script`], which lowers to a job.

mod amberscript;
mod check;
mod draw;
mod fault;
mod layout;
mod lower;
mod number;
mod resource;
mod script;
mod shader;
#[cfg(test)]
mod tests;
mod vkscript;
mod words;

use std::path::Path;
use std::time::Duration;

use self::number::Dialect;
use self::script::Script;
use super::{Case, Fingerprint, Needs};
use crate::input::{Files, Problem};
use crate::job::{Job, Language};

/// A script's fence timeout leaves out compiling, which some drivers do while executing. So it may
/// lengthen a deadline, and one below this does not count.
const LEAST_TIMEOUT: Duration = Duration::from_secs(60);

const VKRUNNER_EXTENSION: &str = "vk_shader_test";

/// The name of the one case of `file`, if that is a script. Its extension keeps it apart from a twin in another language.
pub(super) fn case_name(file: &Path) -> Option<String> {
    let known = ["amber", "vkscript", VKRUNNER_EXTENSION].into_iter().find(|known| has_extension(file, known));
    known.map(|extension| format!("script.{extension}"))
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// The one case of `file`, whose contents are `text`.
pub(super) fn load(
    files: Files,
    file: &Path,
    text: &str,
    fingerprint: &mut Fingerprint,
) -> Result<Vec<Case>, Vec<Problem>> {
    let mut script = read(files, file, text)?;
    script.inputs.iter().for_each(|digest| fingerprint.add(digest));
    let timeout = script.fence_timeout.filter(|&timeout| timeout > LEAST_TIMEOUT);
    let skip = script.unsupported.take();
    if skip.is_none() {
        lower::outline(&mut script)?;
    }
    // Whatever its shaders are written in, a script runs where GLSL does.
    let needs = Needs { language: Some(Language::Glsl), driver: true, skip, ..Needs::default() };
    // The text takes less room in a plan than the script does.
    let (file, text) = (file.to_owned(), text.to_owned());
    let case = Case::new(case_name(&file).unwrap_or_default(), needs, move || {
        let mut script = read(files, &file, &text).map_err(first)?;
        // The case is a skip on every target, so its job is only ever checked.
        if script.unsupported.is_some() { Ok(Job::default()) } else { lower::job(&mut script).map_err(first) }
    });
    Ok(vec![Case { timeout, ..case }])
}

fn first(mut problems: Vec<Problem>) -> Problem {
    problems.swap_remove(0)
}

fn read<'a>(files: Files, file: &'a Path, text: &str) -> Result<Script<'a>, Vec<Problem>> {
    let mut script = Script::new(files, file);
    if assumes_full_subgroups(file) {
        script.unsupported = Some("Khronos runs it only on devices without computeFullSubgroups".into());
    } else if text.trim_start().get(..7).is_some_and(|start| start.eq_ignore_ascii_case("#!amber")) {
        amberscript::read(text, &mut script);
    } else if has_extension(file, VKRUNNER_EXTENSION) {
        vkscript::read(&vkscript::join_lines(text), Dialect::VkRunner, &mut script);
    } else {
        vkscript::read(text, Dialect::Amber, &mut script);
    }
    if script.problems.is_empty() { Ok(script) } else { Err(script.problems) }
}

/// The Khronos files in these folders assume full subgroups without asking for them, so a right driver can fail them.
/// Every device of Vulkan 1.3 can be asked, and their twins in `large_control` and `small_control` do ask.
fn assumes_full_subgroups(file: &Path) -> bool {
    let folder = std::path::absolute(file.with_file_name(".")).unwrap_or_default();
    ["large", "small"].iter().any(|size| folder.ends_with(Path::new("subgroup_uniform_control_flow").join(size)))
}

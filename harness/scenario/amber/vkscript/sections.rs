//! The sections of a script.

use crate::job::Stage;
use crate::scenario::amber::fault::Fault;
use crate::scenario::amber::script::{MAX_OBJECTS, Script};
use crate::scenario::amber::words::unknown;

pub const STAGES: [(&str, Stage); 6] = [
    ("vertex", Stage::Vertex),
    ("tessellation control", Stage::TessellationControl),
    ("tessellation evaluation", Stage::TessellationEvaluation),
    ("geometry", Stage::Geometry),
    ("fragment", Stage::Fragment),
    ("compute", Stage::Compute),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Glsl,
    Assembly,
    Hex,
    Passthrough,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Comment,
    Require,
    Shader(Stage, Form),
    Indices,
    VertexData,
    Test,
}

pub struct Section<'t> {
    pub kind: Kind,
    /// The line of its heading.
    pub line: usize,
    pub text: &'t str,
}

fn kinds() -> Vec<(String, Kind)> {
    let plain = [
        ("comment", Kind::Comment),
        ("require", Kind::Require),
        ("indices", Kind::Indices),
        ("vertex data", Kind::VertexData),
        ("test", Kind::Test),
        ("vertex shader passthrough", Kind::Shader(Stage::Vertex, Form::Passthrough)),
    ];
    let shaders = STAGES.into_iter().flat_map(|(name, stage)| {
        let forms = [("", Form::Glsl), (" spirv", Form::Assembly), (" spirv hex", Form::Hex), (" binary", Form::Hex)];
        forms.map(|(suffix, form)| (format!("{name} shader{suffix}"), Kind::Shader(stage, form)))
    });
    plain.into_iter().map(|(name, kind)| (name.to_owned(), kind)).chain(shaders).collect()
}

/// VkRunner joins a line that ends in a backslash to the next, wherever it stands. Empty lines keep the numbering.
pub fn join_lines(text: &str) -> String {
    let (mut joined, mut owed) = (String::with_capacity(text.len()), 0);
    for line in text.lines() {
        owed += 1;
        match line.strip_suffix('\\') {
            Some(start) => joined.push_str(start),
            None => joined.extend([line, &"\n".repeat(std::mem::take(&mut owed))]),
        }
    }
    joined
}

pub fn split<'t>(text: &'t str, script: &mut Script) -> Vec<Section<'t>> {
    let (kinds, mut sections) = (kinds(), Vec::<Section>::new());
    let (mut start, mut end) = (0, 0);
    for (line, content) in (1..).zip(text.split_inclusive('\n')) {
        end += content.len();
        let code = content.split('#').next().unwrap_or_default().trim();
        let name = code.strip_prefix('[').and_then(|code| code.strip_suffix(']'));
        let name = name.map(|name| name.split_whitespace().collect::<Vec<_>>().join(" "));
        let known = name.as_ref().and_then(|name| kinds.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)));
        let kind = match (known, name, sections.last_mut()) {
            (Some(&(_, kind)), ..) => kind,
            // GLSL has attributes in double brackets, and an indented line may be an array's index.
            (None, Some(name), _) if content.starts_with('[') && !content.starts_with("[[") => {
                script.note(line, Err(unknown("section", &name, kinds.iter().map(|(known, _)| known.as_str()))));
                Kind::Comment
            }
            (None, _, Some(section)) => {
                section.text = &text[start..end];
                continue;
            }
            (None, _, None) if code.is_empty() => continue,
            (None, _, None) => {
                let message = "expected a section of VkScript, such as `[test]`; AmberScript starts with `#!amber`";
                script.note(line, Err(Fault::Wrong(message.into())));
                Kind::Comment
            }
        };
        if sections.len() == MAX_OBJECTS {
            script
                .note(line, Err(Fault::Wrong(format!("the script has more than the limit of {MAX_OBJECTS} sections"))));
        }
        if script.stopped() || sections.len() == MAX_OBJECTS {
            break;
        }
        sections.push(Section { kind, line, text: "" });
        start = end;
    }
    sections
}

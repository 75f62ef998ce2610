//! Keeps the user's name and home folder out of a bug report.

use std::env;
use std::ffi::CStr;

use regex::{Captures, Regex};

/// What comes before an absolute path: a separator, a flag such as `-I`, or a URL's scheme.
const PATH_START: &str = r#"(?:^|[\s"'`=:,(\[<])(?:-[A-Za-z]+|//)?"#;

pub struct Private {
    homes: Vec<String>,
    names: Vec<String>,
}

impl Private {
    pub fn of_this_user() -> Self {
        let home = env::home_dir().into_iter().flat_map(|home| [home.canonicalize().unwrap_or_default(), home]);
        let homes = home.map(|home| home.to_string_lossy().trim_end_matches('/').to_owned());
        // SAFETY: the entry is null or valid, and it is copied before any other call could replace it.
        let login = unsafe {
            libc::getpwuid(libc::getuid())
                .as_ref()
                .map(|entry| CStr::from_ptr(entry.pw_name).to_string_lossy().into_owned())
        };
        let names = ["USER", "LOGNAME"].into_iter().filter_map(|variable| env::var(variable).ok()).chain(login);
        Self {
            homes: homes.filter(|home| !home.is_empty()).collect(),
            names: names.filter(|name| !name.is_empty()).collect(),
        }
    }

    /// One word for the shell, which is left to fill in the home folder and the name.
    pub fn quote(&self, word: &str) -> String {
        let quote = |text: &str| shlex::Quoter::new().allow_nul(true).quote(text).unwrap_or_default().into_owned();
        if self.hide(word) == word {
            return quote(word);
        }
        let homes = self.homes.iter().map(|home| format!(r"{}\b", regex::escape(home)));
        let names = self.names.iter().map(|name| format!(r"\b{}\b", regex::escape(name)));
        let private = Regex::new(&homes.chain(names).collect::<Vec<_>>().join("|")).expect("each part is escaped");
        let variable =
            |found: regex::Match| if found.as_str().starts_with('/') { "\"$HOME\"" } else { "\"$(id -un)\"" };
        let variables = private.find_iter(word).map(variable).chain([""]);
        let between = private.split(word).map(|text| if text.is_empty() { String::new() } else { quote(text) });
        between.zip(variables).map(|(text, variable)| text + variable).collect()
    }

    /// `text` with `~` for the home folder where a path starts with it, and `user` for the user's name where it is a
    /// part of an absolute path. Elsewhere both are left, since a log may quote a source that says `x/root`.
    pub fn hide(&self, text: &str) -> String {
        let text = self.homes.iter().fold(text.to_owned(), |text, folder| {
            let pattern = format!(r#"({PATH_START}){}($|[/\s"'`:,;)\]>])"#, regex::escape(folder));
            replace(&text, &pattern, &|found| format!("{}~{}", &found[1], &found[2]))
        });
        self.names.iter().fold(text, |text, user| {
            let pattern = format!(r#"({PATH_START})(/(?:[^\s"']*[/._-])?){}\b"#, regex::escape(user));
            replace(&text, &pattern, &|found| format!("{}{}user", &found[1], &found[2]))
        })
    }
}

/// Replaces twice, since one match may overlap the next, as in a path that holds a name twice.
fn replace(text: &str, pattern: &str, with: &dyn Fn(&Captures) -> String) -> String {
    let pattern = Regex::new(pattern).expect("the pattern is valid, and the user's part of it is escaped");
    pattern.replace_all(&pattern.replace_all(text, with), with).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_hidden_and_code_is_not() {
        let private = Private { homes: vec!["/home/al".into()], names: vec!["al".into()] };
        for (text, hidden) in [
            ("; ModuleID = '/home/al/x.c'", "; ModuleID = '~/x.c'"),
            ("/home/alice/x /home/al", "/home/alice/x ~"),
            ("dir=/scratch/al/tmp-al/x", "dir=/scratch/user/tmp-user/x"),
            ("y = x/home/al; f(x)/home/al", "y = x/home/al; f(x)/home/al"),
            ("-I/home/al/inc file:///home/al/x P=/home/al:/home/al", "-I~/inc file://~/x P=~:~"),
            ("/mnt/home/al/x /home/al.old", "/mnt/home/user/x /home/user.old"),
            ("int al = total/al; // al", "int al = total/al; // al"),
        ] {
            assert_eq!(private.hide(text), hidden);
        }
        assert_eq!(private.quote("/home/al/a b:/tmp/al/local"), r#""$HOME"'/a b:/tmp/'"$(id -un)"/local"#);
    }
}

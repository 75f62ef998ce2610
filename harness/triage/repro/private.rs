//! Keeps the user's name and home folder out of what is handed to strangers.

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

    /// [`Self::hide`], for text that people read.
    pub fn hide_in_prose(&self, text: &str) -> String {
        self.hide(text, "~", "user")
    }

    /// `text` with `home` for the home folder where a path starts with it, and `name` for the user's name where it is a
    /// part of an absolute path. Elsewhere both are left, since a log may quote a source that says `x/root`.
    pub fn hide(&self, text: &str, home: &str, name: &str) -> String {
        let text = self.homes.iter().fold(text.to_owned(), |text, folder| {
            let pattern = format!(r#"({PATH_START}){}($|[/\s"'`:,;)\]>])"#, regex::escape(folder));
            replace(&text, &pattern, &|found| format!("{}{home}{}", &found[1], &found[2]))
        });
        self.names.iter().fold(text, |text, user| {
            let pattern = format!(r#"({PATH_START})(/(?:[^\s"']*[/._-])?){}\b"#, regex::escape(user));
            replace(&text, &pattern, &|found| format!("{}{}{name}", &found[1], &found[2]))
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
            assert_eq!(private.hide(text, "~", "user"), hidden);
        }
    }
}

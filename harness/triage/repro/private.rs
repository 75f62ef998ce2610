//! Keeps the user's name and home folder out of what is handed to strangers.

use std::env;
use std::ffi::CStr;

use regex::{NoExpand, Regex};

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

    /// `text` with `home` for the home folder, and `name` for the user's name where it is a part of a path.
    /// Elsewhere it is left, since it may be a word of the source, such as `root`.
    pub fn hide(&self, text: &str, home: &str, name: &str) -> String {
        let replace = |text: String, pattern: String, with: &str| {
            Regex::new(&pattern).map_or(text.clone(), |pattern| pattern.replace_all(&text, NoExpand(with)).into_owned())
        };
        let text = self.homes.iter().fold(text.to_owned(), |text, folder| {
            replace(text, format!(r"{}\b{{end-half}}", regex::escape(folder)), home)
        });
        self.names.iter().map(|user| regex::escape(user)).fold(text, |text, user| {
            let in_path = Regex::new(&format!(r#"(^|[\s"'=:(])(/(?:[^\s"']*[/._-])?){user}\b"#));
            let hidden = |found: &regex::Captures| format!("{}{}{name}", &found[1], &found[2]);
            // Twice, for a path that holds it twice.
            in_path.map_or(text.clone(), |pattern| {
                pattern.replace_all(&pattern.replace_all(&text, hidden), hidden).into_owned()
            })
        })
    }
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
            ("int al = total/al; // al", "int al = total/al; // al"),
        ] {
            assert_eq!(private.hide(text, "~", "user"), hidden);
        }
    }
}

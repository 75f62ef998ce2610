//! Where a channel is, by the user's conda settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rattler_conda_types::ChannelConfig;
use regex::{Captures, Regex};
use serde::Deserialize;

use super::FetchError;
use crate::input::{Files, Problem};

/// The keys of a `.condarc` that place a channel. A key with no value is null in YAML.
#[derive(Debug, Default, Deserialize)]
struct Settings {
    channel_alias: Option<String>,
    /// The address below which a channel is found by its name.
    custom_channels: Option<BTreeMap<String, String>>,
    /// A channel's own addresses, by conda's word and by mamba's.
    custom_multichannels: Option<BTreeMap<String, Vec<String>>>,
    mirrored_channels: Option<BTreeMap<String, Vec<String>>>,
}

/// The addresses to try, without a final slash.
pub(super) fn addresses(channel: &str) -> Result<Vec<String>, FetchError> {
    if let Some(alias) = ["CONDA_CHANNEL_ALIAS", "MAMBA_CHANNEL_ALIAS"].into_iter().find_map(variable) {
        return Ok(vec![below(&alias, channel)]);
    }
    let settings =
        files().iter().map(|file| read(file)).collect::<Result<Vec<_>, _>>().map_err(FetchError::Settings)?;
    Ok(place(&settings, channel).iter().map(|address| expand(address)).collect())
}

/// As in conda, a key about this one channel wins over an alias for all, and else the earlier of `settings` wins.
fn place(settings: &[Settings], channel: &str) -> Vec<String> {
    let listed = settings.iter().flat_map(|file| [&file.mirrored_channels, &file.custom_multichannels]);
    let custom = settings.iter().find_map(|file| file.custom_channels.as_ref()?.get(channel));
    let alias = settings.iter().find_map(|file| file.channel_alias.as_ref());
    let default = ChannelConfig::default_with_root_dir(PathBuf::new()).channel_alias.to_string();
    match listed.flatten().filter_map(|lists| lists.get(channel)).find(|list| !list.is_empty()) {
        Some(list) => list.iter().map(|address| address.trim_end_matches('/').to_owned()).collect(),
        None => vec![below(custom.or(alias).unwrap_or(&default), channel)],
    }
}

/// The files of settings that exist, in conda's order of rank, the highest first.
fn files() -> Vec<PathBuf> {
    let path = |name| variable(name).map(PathBuf::from);
    let home = |name| env::home_dir().map(|home| home.join(name));
    let in_folder = |folder: Option<PathBuf>| {
        let Some(folder) = folder else { return Vec::new() };
        let mut files: Vec<_> =
            fs::read_dir(folder.join("condarc.d")).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        files.retain(|file| file.extension().is_some_and(|ending| ending == "yml" || ending == "yaml"));
        files.sort_by(|a, b| b.cmp(a));
        files.extend(["condarc", ".condarc"].map(|name| folder.join(name)));
        files
    };
    let mut files: Vec<_> = [path("MAMBARC"), path("CONDARC")].into_iter().flatten().collect();
    files.extend(in_folder(path("CONDA_PREFIX")));
    files.extend([home(".mambarc"), home(".condarc")].into_iter().flatten());
    let configuration = path("XDG_CONFIG_HOME").map(|folder| folder.join("conda"));
    let system = ["/var/lib/conda", "/etc/conda"].map(|folder| Some(folder.into()));
    let folders = [home(".conda"), home(".config/conda"), configuration, path("CONDA_ROOT"), path("MAMBA_ROOT_PREFIX")];
    files.extend(folders.into_iter().chain(system).flat_map(in_folder));
    files.retain(|file| file.is_file());
    files
}

fn read(file: &Path) -> Result<Settings, Problem> {
    let settings: Option<Settings> = yaml_serde::from_str(&Files::Disk.text(file)?).map_err(|error| Problem {
        line: error.location().map(|location| location.line()),
        ..Problem::in_file(file, without_secrets(&error.to_string()))
    })?;
    Ok(settings.unwrap_or_default())
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// conda fills in `$NAME` and `${NAME}`, which keeps tokens out of its files.
fn expand(address: &str) -> String {
    let names = Regex::new(r"\$\{?([A-Za-z_][A-Za-z0-9_]*)\}?").expect("the pattern is valid");
    names
        .replace_all(address, |found: &Captures| variable(&found[1]).unwrap_or_else(|| found[0].to_owned()))
        .into_owned()
}

fn below(base: &str, channel: &str) -> String {
    format!("{}/{channel}", base.trim_end_matches('/'))
}

/// An address for messages: without a password, or conda's `/t/<token>`.
pub(super) fn without_secrets(address: &str) -> String {
    let secrets = Regex::new(r"(//)[^/]*@|/t/[^/]+").expect("the pattern is valid");
    secrets.replace_all(address, "$1").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_specific_key_places_a_channel() {
        let placed = |files: &[&str]| {
            place(&files.iter().map(|text| yaml_serde::from_str(text).unwrap()).collect::<Vec<_>>(), "forge")
        };
        assert_eq!(placed(&["custom_channels:\nssl_verify: true", "channel_alias: file:///a/"]), ["file:///a/forge"]);
        assert_eq!(placed(&["channel_alias: file:///a", "channel_alias: file:///b"]), ["file:///a/forge"]);
        assert_eq!(placed(&["channel_alias: file:///a", "custom_channels: {forge: 'file:///b'}"]), ["file:///b/forge"]);
        assert_eq!(placed(&["channel_alias: file:///a\ncustom_channels: {other: 'file:///b'}"]), ["file:///a/forge"]);
        assert_eq!(placed(&["mirrored_channels: {forge: ['file:///a/', 'file:///b']}"]), ["file:///a", "file:///b"]);
    }
}

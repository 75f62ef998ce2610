//! Where a channel is, by the user's conda settings.

use std::env;
use std::path::PathBuf;

use rattler_conda_types::ChannelConfig;

use super::FetchError;

/// The addresses to try, without a final slash. The first source of settings that places the channel decides.
pub(super) fn addresses(channel: &str) -> Result<Vec<String>, FetchError> {
    let variable = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
    if let Some(alias) = ["CONDA_CHANNEL_ALIAS", "MAMBA_CHANNEL_ALIAS"].into_iter().find_map(variable) {
        return Ok(vec![below(&alias, channel)]);
    }
    Ok(vec![below(ChannelConfig::default_with_root_dir(PathBuf::new()).channel_alias.as_str(), channel)])
}

fn below(base: &str, channel: &str) -> String {
    format!("{}/{channel}", base.trim_end_matches('/'))
}

/// An address for messages: without a password, or conda's `/t/<token>`.
pub(super) fn without_secrets(address: &str) -> String {
    let secrets = regex::Regex::new(r"(//)[^/]*@|/t/[^/]+").expect("the pattern is valid");
    secrets.replace_all(address, "$1").into_owned()
}


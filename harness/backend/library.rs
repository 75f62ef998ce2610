//! Loads drivers' shared libraries, and tells one that is not installed from one that does not load.

use std::path::Path;

use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL};

/// Defines a table of C functions, and how to fill it from a library.
macro_rules! functions {
    ($table:ident { $($name:ident($($argument:ty),*) -> $result:ty;)* }) => {
        #[allow(non_snake_case, reason = "the fields have the functions' names")]
        #[derive(Clone, Copy)]
        pub(super) struct $table { $(pub $name: unsafe extern "C" fn($($argument),*) -> $result,)* }

        impl $table {
            fn of(library: &'static libloading::os::unix::Library) -> Result<Self, String> {
                let missing = |error| $crate::backend::library::loader_message(&error);
                // SAFETY: each type is the one in the header, and the library is never unloaded.
                Ok(Self { $($name: *unsafe { library.get(stringify!($name)) }.map_err(missing)?,)* })
            }
        }
    };
}
pub(super) use functions;

/// Loads a library for good: drivers start threads, and do not survive being unloaded. The error is the system's.
pub(super) fn open(path: &Path) -> Result<&'static Library, String> {
    // A linked HIP runtime's symbols would otherwise take the place of this library's own.
    let own_symbols = if cfg!(feature = "hip-linked") { libc::RTLD_DEEPBIND } else { 0 };
    // SAFETY: loading runs the library's initialisers, and running driver code is what a worker is for.
    let library = unsafe { Library::open(Some(path), RTLD_LAZY | RTLD_LOCAL | own_symbols) };
    Ok(Box::leak(Box::new(library.map_err(|error| loader_message(&error))?)))
}

/// Loads each of these libraries that is installed, as the iterator reaches it.
pub(super) fn installed(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
) -> impl Iterator<Item = Result<&'static Library, String>> {
    paths.into_iter().filter_map(|path| {
        let path = path.as_ref();
        // `dlerror` starts with the file that it did not find, which may instead be one that the library needs.
        let absent = format!("{}: cannot open shared object file: No such file", path.display());
        match open(path) {
            Err(why) if why.starts_with(&absent) => None,
            loaded => Some(loaded.map_err(|why| format!("{}: {why}", path.display()))),
        }
    })
}

/// Why a library did not load, in the system's words.
pub(super) fn loader_message(error: &libloading::Error) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string)
}

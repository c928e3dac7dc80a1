//! The native half of `evobayes`. The Python half is in `python/evobayes`, and `_native.pyi` there types this one.

mod arrays;
mod columns;
mod errors;
mod estimator;
mod flags;
mod parameters;
mod threads;
mod verb;

/// It keeps freed pages, without which page faults take as long as a pass over a large array.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::columns::{read_csv, repeats};
    #[pymodule_export]
    use crate::estimator::{Data, Fitted, Hidden, search};
    #[pymodule_export]
    use crate::flags::{Flag, describe, verbs};
    #[pymodule_export]
    use crate::verb::{Finished, example, read_model, run, save};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command, and returns its exit code.
    #[pyfunction]
    fn command(py: Python, words: Vec<OsString>) -> u8 {
        let code = py.detach(|| evo_cli::main(words));
        let _ = std::io::stdout().flush();
        code
    }
}

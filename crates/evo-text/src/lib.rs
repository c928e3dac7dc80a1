#![doc = include_str!("../README.md")]

mod abridge;
mod error;
mod escape;
mod message;
mod monitor;
mod number;
mod suggest;

pub use abridge::abridged;
pub use error::{Error, ErrorKind, Locate, Place, Result};
pub use escape::{is_code, printable, push_csv, shortened, unescape_csv};
pub use message::{Message, Setting, Spelling, option};
pub use monitor::{Callbacks, Monitor, Note, Progress, Steps, Task};
pub use number::{brief, count, fixed, percent, readable, share};
pub use suggest::unknown;

#![doc = include_str!("../README.md")]

mod abridge;
mod error;
mod escape;
mod message;
mod monitor;
mod number;
mod suggest;
mod words;

pub use abridge::abridged;
pub use error::{Error, ErrorKind, Locate, Place, Result};
pub use escape::{is_code, printable, push_csv, shortened, shortened_to, unescape_csv};
pub use message::{Message, Setting, Spelling, option};
pub use monitor::{Callbacks, Monitor, Note, Progress, Steps, Task};
pub use number::{brief, count, fixed, percent, readable, share};
pub use suggest::unknown;
pub use words::has_word;

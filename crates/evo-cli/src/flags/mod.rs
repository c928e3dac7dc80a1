//! Each verb's flags, and the options that they stand for.

/// Declares flags, each of which sets the field of the same name in a library's options.
macro_rules! flags {
    ($(#[$help:meta])* $flags:ident => $options:ty { $($(#[$own:meta])* $field:ident: $($type:ident)::+ $(<$inner:ty>)?,)* }) => {
        #[derive(clap::Args)]
        $(#[$help])*
        pub struct $flags {
            $($(#[$own])* pub $field: $($type)::+ $(<$inner>)?,)*
        }

        impl From<$flags> for $options {
            #[allow(clippy::needless_update, reason = "some options have fields without a flag")]
            fn from(flags: $flags) -> Self {
                Self { $($field: flags.$field.into(),)* ..Self::default() }
            }
        }
    };
}

pub mod choice;
pub mod fit;
pub mod loci;
pub mod model;
pub mod numbers;
pub mod price;
pub mod scenario;
pub mod table;

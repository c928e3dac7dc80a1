/// Implements `Deserialize` through a constructor, so that no stored value escapes its checks.
///
/// It takes the type, its stored fields with any serde attributes, and the call that builds it from them.
#[doc(hidden)]
#[macro_export]
macro_rules! deserialize_checked {
    (
        $(#[$attribute:meta])* $name:ident $(<$parameter:ident: $bound:ident>)?
        { $($(#[$field_attribute:meta])* $field:ident: $type:ty),* $(,)? } => $build:expr
    ) => {
        #[cfg(feature = "serde")]
        impl<'de, $($parameter: $bound + serde::Deserialize<'de>)?> serde::Deserialize<'de> for $name<$($parameter)?> {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> std::result::Result<Self, D::Error> {
                #[derive(serde::Deserialize)]
                $(#[$attribute])*
                struct Stored<$($parameter)?> {
                    $($(#[$field_attribute])* $field: $type,)*
                }
                let Stored { $($field),* } = Stored::deserialize(source)?;
                let built: $crate::Result<Self> = $build;
                built.map_err(serde::de::Error::custom)
            }
        }
    };
}

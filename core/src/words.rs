//! Closed sets of words, spelled the same in the log, on the wire and in messages.

/// Declares an enum whose variants are ordered as listed and stored as the given words.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident, $what:literal { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$doc])* #[doc = concat!("\n\nWritten `", $word, "`.")] $variant,)+ }

        impl $name {
            /// Every value, lowest first.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The word for this value in the log and on the wire.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }

            pub(crate) fn exact(word: &str) -> Option<Self> {
                match word { $($word => Some(Self::$variant),)+ _ => None }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        /// Reads the word as a person may type it: in any letter case, with `-` for `_`.
        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                Self::exact(&$crate::words::fold(word)).ok_or_else(|| {
                    $crate::Error::new($crate::Code::InvalidValue, format!("unknown {} {word:?}", $what))
                        .with_hint(format!("use one of: {}", [$($word),+].join(", ")))
                })
            }
        }

        $crate::words::described!($name, { "type": "string", "enum": [$($word),+] });

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::words::parsed(deserializer, |word| {
                    Self::exact(word).ok_or_else(|| format!("unknown {} {word:?}", $what))
                })
            }
        }
    };
}

/// Stores a type as the text that its `Display` writes and its `FromStr` reads.
macro_rules! stored_as_text {
    ($name:ty) => {
        $crate::words::described!($name, { "type": "string" });

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::words::parsed(deserializer, str::parse)
            }
        }
    };
}

/// Gives a type that serializes by hand its JSON Schema.
macro_rules! described {
    ($name:ty, $schema:tt) => {
        #[cfg(feature = "schema")]
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}

pub(crate) use {described, stored_as_text, words};

/// The form in which typed words are compared.
pub(crate) fn fold(word: &str) -> String {
    word.trim().to_lowercase().replace('-', "_")
}

/// Deserializes a string through `parse`, without copying it first.
pub(crate) fn parsed<'de, D: serde::Deserializer<'de>, T, E: std::fmt::Display>(
    deserializer: D,
    parse: fn(&str) -> Result<T, E>,
) -> Result<T, D::Error> {
    struct Text<T, E>(fn(&str) -> Result<T, E>);

    impl<T, E: std::fmt::Display> serde::de::Visitor<'_> for Text<T, E> {
        type Value = T;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a string")
        }

        fn visit_str<Fault: serde::de::Error>(self, text: &str) -> Result<T, Fault> {
            self.0(text).map_err(Fault::custom)
        }
    }
    deserializer.deserialize_str(Text(parse))
}

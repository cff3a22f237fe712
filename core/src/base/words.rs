//! Closed sets of words, spelled the same in the log, on the wire and in messages.

/// Declares an enum whose variants are ordered as listed and stored as the given words.
///
/// `Name, "what"` says what an error calls it. `Name as "Old"` keeps a released name in the JSON Schema.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident $(as $title:literal)?, $what:literal { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }) => {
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
            type Err = $crate::base::Error;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                Self::exact(&$crate::base::comparable(word)).ok_or_else(|| {
                    $crate::base::Error::new($crate::base::Code::InvalidValue, format!("unknown {} {word:?}", $what))
                        .with_hint(format!("use one of: {}", [$($word),+].join(", ")))
                })
            }
        }

        $crate::base::words::schema!($name, [$($title,)? stringify!($name)][0], { "type": "string", "enum": [$($word),+] });

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str($crate::base::words::ExactWord {
                    what: $what,
                    find: Self::exact,
                })
            }
        }
    };
}

/// Gives a type that is stored as its `Display` text its JSON Schema.
macro_rules! text_schema {
    ($name:ident) => {
        $crate::base::words::schema!($name, stringify!($name), { "type": "string" });
    };
}

/// Gives a type that serializes by hand its JSON Schema.
macro_rules! schema {
    ($name:ty, $title:expr, $schema:tt) => {
        #[cfg(feature = "schema")]
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                $title.into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}

pub(crate) use {schema, text_schema, words};

/// The form in which typed words are compared.
pub(crate) fn comparable(word: &str) -> String {
    word.trim().to_lowercase().replace('-', "_")
}

/// Reads a stored word without copying it. Unlike a typed one, it has only one spelling.
pub(crate) struct ExactWord<T> {
    pub(crate) what: &'static str,
    pub(crate) find: fn(&str) -> Option<T>,
}

impl<T> serde::de::Visitor<'_> for ExactWord<T> {
    type Value = T;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: serde::de::Error>(self, word: &str) -> Result<T, E> {
        (self.find)(word).ok_or_else(|| E::custom(format_args!("unknown {} {word:?}", self.what)))
    }
}

//! The facade's values as Godot's, and back. What does not fit on the way in is an error that names the argument.

use godot::meta::Element;
use godot::prelude::*;
use tickwire_api::{Error, ErrorKind, Level, Result, Vec3};

use crate::classes::TickwireLevel;

/// Out to Godot.
pub(crate) trait Lower<G> {
    fn lower(&self) -> G;
}

/// In from Godot.
pub(crate) trait Lift<G>: Sized {
    fn lift(given: &G) -> Result<Self>;
}

pub(crate) fn bad(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::BadArgument, cause)
}

pub(crate) fn argument<G, T: Lift<G>>(name: &str, given: &G) -> Result<T> {
    T::lift(given).map_err(|cause| bad(format!("`{name}`: {cause}")))
}

macro_rules! both_ways {
    ($($own:ty, $godot:ty, |$value:ident| $lower:expr, $lift:expr;)*) => {$(
        impl Lower<$godot> for $own {
            fn lower(&self) -> $godot {
                let $value = self;
                $lower
            }
        }

        impl Lift<$godot> for $own {
            fn lift($value: &$godot) -> Result<Self> {
                Ok($lift)
            }
        }
    )*};
}

both_ways! {
    bool, bool, |it| *it, *it;
    f32, f64, |it| (*it).into(), *it as f32;
    f64, f64, |it| *it, *it;
    i32, i64, |it| (*it).into(), narrow(*it)?;
    u32, i64, |it| (*it).into(), narrow(*it)?;
    // An identity keeps its 64 bits, so a large one is negative in GDScript.
    u64, i64, |it| it.cast_signed(), it.cast_unsigned();
    String, GString, |it| it.into(), it.to_string();
    Vec<u8>, PackedByteArray, |it| it[..].into(), it.to_vec();
}

fn narrow<T: TryFrom<i64>>(number: i64) -> Result<T> {
    T::try_from(number).map_err(|_| bad(format!("{number} is out of range")))
}

impl Lower<Vector3> for Vec3 {
    fn lower(&self) -> Vector3 {
        Vector3::new(self.x, self.z, -self.y)
    }
}

impl<G: Element, T: Lower<G>> Lower<Array<G>> for Vec<T> {
    fn lower(&self) -> Array<G> {
        self.iter().map(Lower::lower).collect()
    }
}

impl<G: Element, T: Lift<G>> Lift<Array<G>> for Vec<T> {
    fn lift(given: &Array<G>) -> Result<Self> {
        given.iter_shared().map(|item| T::lift(&item)).collect()
    }
}

impl<G: GodotClass, T: Lower<Gd<G>>> Lower<Option<Gd<G>>> for Option<T> {
    fn lower(&self) -> Option<Gd<G>> {
        self.as_ref().map(Lower::lower)
    }
}

impl Lift<Option<Gd<TickwireLevel>>> for Level {
    fn lift(given: &Option<Gd<TickwireLevel>>) -> Result<Self> {
        Ok(given.as_ref().ok_or_else(|| bad("it is null"))?.bind().held.get().clone())
    }
}

macro_rules! words {
    ($name:ident, [$($variant:ident = $word:literal),*]) => {
        impl Lower<GString> for api::$name {
            fn lower(&self) -> GString {
                match self { $(Self::$variant => $word),* }.into()
            }
        }

        impl Lift<GString> for api::$name {
            fn lift(given: &GString) -> api::Result<Self> {
                match &*given.to_string() {
                    $($word => Ok(Self::$variant),)*
                    other => Err(bad(format!("{other:?} is not one of {}", [$($word),*].join(", ")))),
                }
            }
        }
    };
}

/// Null stands for one with nothing set.
macro_rules! input_class {
    ($own:ty, $class:ty, [$($field:ident),*]) => {
        impl Lift<Gd<$class>> for $own {
            fn lift(given: &Gd<$class>) -> api::Result<Self> {
                let given = given.bind();
                Ok(Self { $($field: argument(stringify!($field), &given.$field)?),* })
            }
        }

        impl Lift<Option<Gd<$class>>> for $own {
            fn lift(given: &Option<Gd<$class>>) -> api::Result<Self> {
                given.as_ref().map_or_else(|| Ok(Self::default()), Self::lift)
            }
        }
    };
}

macro_rules! output_class {
    ($own:ty, $class:ty) => {
        impl Lower<Option<Gd<$class>>> for $own {
            fn lower(&self) -> Option<Gd<$class>> {
                Some(self.lower())
            }
        }
    };
}

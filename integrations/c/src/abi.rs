//! How each type of the facade is laid out for C. What comes in is checked and copied, and what goes out lives in an arena.

use std::ffi::{CStr, c_char};

use bumpalo::Bump;
use tickwire_api::{Error, ErrorKind, Result};

pub(crate) trait Abi: Sized {
    type Raw: Copy;

    fn lower(&self, arena: &Bump) -> Self::Raw;

    /// # Safety
    /// Each pointer in it must be null, or lead to as much as it says.
    unsafe fn lift(raw: Self::Raw) -> Result<Self>;
}

pub(crate) fn bad(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::BadArgument, cause)
}

/// Says which parameter or field an error is in.
pub(crate) fn about(name: &str, error: Error) -> Error {
    Error::new(error.kind, format!("`{name}`: {error}"))
}

macro_rules! number_abi {
    ($($number:ty),*) => {$(
        impl Abi for $number {
            type Raw = Self;

            fn lower(&self, _: &Bump) -> Self {
                *self
            }

            unsafe fn lift(raw: Self) -> Result<Self> {
                Ok(raw)
            }
        }
    )*};
}

number_abi!(u8, i32, u32, u64, f32, f64);

macro_rules! enum_abi {
    ($own:ty, $variants:expr) => {
        impl Abi for $own {
            type Raw = u32;

            fn lower(&self, _: &bumpalo::Bump) -> u32 {
                *self as u32
            }

            unsafe fn lift(raw: u32) -> tickwire_api::Result<Self> {
                $variants
                    .get(raw as usize)
                    .copied()
                    .ok_or_else(|| crate::abi::bad(format!("{raw} is none of its values")))
            }
        }
    };
}

macro_rules! struct_abi {
    ($own:ty, $raw:ident, { $($field:ident: $sort:ty),* }) => {
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub(crate) struct $raw {
            $($field: <$sort as Abi>::Raw),*
        }

        impl Abi for $own {
            type Raw = $raw;

            fn lower(&self, arena: &bumpalo::Bump) -> $raw {
                $raw { $($field: self.$field.lower(arena)),* }
            }

            unsafe fn lift(raw: $raw) -> tickwire_api::Result<Self> {
                Ok(Self { $($field: unsafe { Abi::lift(raw.$field) }.map_err(|it| about(stringify!($field), it))?),* })
            }
        }
    };
}

/// A byte, since C can put any in a `bool`.
impl Abi for bool {
    type Raw = u8;

    fn lower(&self, _: &Bump) -> u8 {
        (*self).into()
    }

    unsafe fn lift(raw: u8) -> Result<Self> {
        Ok(raw != 0)
    }
}

/// A zero byte would end the text early, so it goes out as the replacement character. A null field is empty.
impl Abi for String {
    type Raw = *const c_char;

    fn lower(&self, arena: &Bump) -> Self::Raw {
        let text = if self.contains('\0') { &self.replace('\0', "\u{fffd}") } else { self };
        let bytes = arena.alloc_slice_fill_copy(text.len() + 1, 0);
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        bytes.as_ptr().cast()
    }

    unsafe fn lift(raw: Self::Raw) -> Result<Self> {
        if raw.is_null() { Ok(Self::new()) } else { unsafe { lift_text(raw) } }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct List<T> {
    items: *const T,
    count: usize,
}

impl<T: Abi> Abi for Vec<T> {
    type Raw = List<T::Raw>;

    fn lower(&self, arena: &Bump) -> Self::Raw {
        List {
            items: arena.alloc_slice_fill_iter(self.iter().map(|item| item.lower(arena))).as_ptr(),
            count: self.len(),
        }
    }

    unsafe fn lift(raw: Self::Raw) -> Result<Self> {
        unsafe { lift_list(raw.items, raw.count) }
    }
}

impl<T: Abi> Abi for Option<T> {
    type Raw = *const T::Raw;

    fn lower(&self, arena: &Bump) -> Self::Raw {
        self.as_ref().map_or(std::ptr::null(), |item| arena.alloc(item.lower(arena)))
    }

    unsafe fn lift(raw: Self::Raw) -> Result<Self> {
        (!raw.is_null()).then(|| unsafe { lift_pointer(raw) }).transpose()
    }
}

pub(crate) unsafe fn lift_text(text: *const c_char) -> Result<String> {
    if text.is_null() {
        return Err(bad("it is null"));
    }
    unsafe { CStr::from_ptr(text) }.to_str().map(String::from).map_err(|_| bad("it is not UTF-8"))
}

pub(crate) unsafe fn lift_pointer<T: Abi>(raw: *const T::Raw) -> Result<T> {
    if raw.is_null() { Err(bad("it is null")) } else { unsafe { T::lift(raw.read_unaligned()) } }
}

pub(crate) unsafe fn lift_list<T: Abi>(items: *const T::Raw, count: usize) -> Result<Vec<T>> {
    if count > isize::MAX as usize / size_of::<T::Raw>() {
        return Err(bad(format!("it cannot have {count} items")));
    } else if items.is_null() && count > 0 {
        return Err(bad("it is null"));
    }
    (0..count).map(|at| unsafe { T::lift(items.add(at).read_unaligned()) }).collect()
}

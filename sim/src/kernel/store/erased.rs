//! A column of any table, which is told from the others without a virtual call. That call was a third of each read.
#![allow(unsafe_code)]

use alloc::boxed::Box;
use core::any::TypeId;
use core::ops::{Deref, DerefMut};

use super::Table;
use super::column::{AnyColumn, Column};

pub(super) struct ErasedColumn {
    /// That of the `T` for which `column` is a `Column<T>`. Neither field is ever replaced.
    table: TypeId,
    column: Box<dyn AnyColumn>,
}

impl ErasedColumn {
    pub(super) fn new<T: Table>(column: Column<T>) -> Self {
        Self { table: TypeId::of::<T>(), column: Box::new(column) }
    }

    #[inline(always)]
    pub(super) fn typed<T: Table>(&self) -> Option<&Column<T>> {
        // SAFETY: it is a `Column<T>`, by the rule on `table`.
        (self.table == TypeId::of::<T>()).then(|| unsafe { &*(&raw const *self.column).cast() })
    }

    #[inline(always)]
    pub(super) fn typed_mut<T: Table>(&mut self) -> Option<&mut Column<T>> {
        // SAFETY: as above.
        (self.table == TypeId::of::<T>()).then(|| unsafe { &mut *(&raw mut *self.column).cast() })
    }
}

impl Deref for ErasedColumn {
    type Target = dyn AnyColumn;
    fn deref(&self) -> &Self::Target {
        &*self.column
    }
}

impl DerefMut for ErasedColumn {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.column
    }
}

impl Clone for ErasedColumn {
    fn clone(&self) -> Self {
        self.column.duplicate()
    }
}

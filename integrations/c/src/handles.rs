//! The levels and sessions that a program holds. A handle is a number that is never used twice, so a disposed one is known.
//!
//! Each object has a lock, and for each function an arena that holds that function's last result.

use std::any::{Any, type_name};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bumpalo::Bump;
use tickwire_api::{Error, ErrorKind, Result};

use crate::abi::bad;

#[derive(Default)]
struct Arenas(BTreeMap<usize, Bump>);

impl Arenas {
    fn emptied(&mut self, function: usize) -> &Bump {
        let arena = self.0.entry(function).or_default();
        arena.reset();
        arena
    }
}

struct Object<T> {
    value: T,
    arenas: Arenas,
}

struct Registry {
    objects: BTreeMap<u32, Arc<dyn Any + Send + Sync>>,
    last: u32,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry { objects: BTreeMap::new(), last: 0 });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn find<T: Send + 'static>(handle: u32) -> Result<Arc<Mutex<Object<T>>>> {
    let noun = || type_name::<T>().rsplit(':').next().unwrap_or_default().to_lowercase();
    let registry = registry();
    match registry.objects.get(&handle).cloned().map(Arc::downcast) {
        Some(Ok(object)) => Ok(object),
        None if (1..=registry.last).contains(&handle) => {
            Err(Error::new(ErrorKind::Disposed, format!("the {} has been disposed of", noun())))
        }
        _ => Err(bad(format!("{handle} is no {}", noun()))),
    }
}

pub(crate) fn add<T: Send + 'static>(value: T) -> Result<u32> {
    let mut registry = registry();
    let handle =
        registry.last.checked_add(1).ok_or_else(|| Error::new(ErrorKind::NotNow, "every handle has been used"))?;
    registry.last = handle;
    registry.objects.insert(handle, Arc::new(Mutex::new(Object { value, arenas: Arenas::default() })));
    Ok(handle)
}

pub(crate) fn dispose<T: Send + 'static>(handle: u32) -> Result<()> {
    // Held here, so that it is dropped with the registry unlocked.
    let _object = find::<T>(handle)?;
    registry().objects.remove(&handle);
    Ok(())
}

pub(crate) fn with<T: Send + 'static, R>(
    handle: u32,
    function: usize,
    work: impl FnOnce(&mut T, &Bump) -> Result<R>,
) -> Result<R> {
    let object = find::<T>(handle)?;
    let mut object = object.lock().map_err(|_| Error::new(ErrorKind::Panic, "an earlier call on it panicked"))?;
    let Object { value, arenas } = &mut *object;
    work(value, arenas.emptied(function))
}

pub(crate) fn copy_of<T: Clone + Send + 'static>(handle: u32) -> Result<T> {
    with(handle, usize::MAX, |value: &mut T, _| Ok(value.clone()))
}

/// For a function that is of no object. Each thread has its own arenas for those.
pub(crate) fn without<R>(function: usize, work: impl FnOnce(&Bump) -> Result<R>) -> Result<R> {
    thread_local! {
        static ARENAS: Cell<Arenas> = Cell::default();
    }
    let mut arenas = ARENAS.take();
    let result = work(arenas.emptied(function));
    ARENAS.set(arenas);
    result
}

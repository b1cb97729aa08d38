//! What JavaScript needs besides: memory to put arguments in, and the message of a panic, which there is a trap.

use crate::calls::set_last_error;

#[unsafe(no_mangle)]
extern "C" fn tw_web_start() {
    std::panic::set_hook(Box::new(|panic| set_last_error(&panic.to_string())));
}

/// So many words of eight bytes, or null if there is no room.
#[unsafe(no_mangle)]
extern "C" fn tw_web_allocate(words: usize) -> *mut u64 {
    let mut memory = Vec::<u64>::new();
    if memory.try_reserve_exact(words).is_err() {
        return std::ptr::null_mut();
    }
    memory.resize(words, 0);
    Box::into_raw(memory.into_boxed_slice()).cast::<u64>()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tw_web_free(memory: *mut u64, words: usize) {
    drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(memory, words)) });
}

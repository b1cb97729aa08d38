//! The sizes that Tickwire is built and tested for.
//!
//! A level past a limit is refused when it is compiled. A running world that meets one emits
//! [`LimitReached`](crate::Happening::LimitReached) and goes on.

/// Seats in a match.
pub const SEATS: usize = 32;
/// Props in a level.
pub const PROPS: usize = 1_000_000;
/// Recipes in a level. Rooms and items have the same limit.
pub const RECIPES: usize = 65_536;
/// Slots in an inventory.
pub const SLOTS: u16 = 4096;
/// Ticks in a second.
pub const TICK_RATE: u32 = 1000;
/// How far from the origin a level may place anything, and its greatest size or speed, in metres.
pub const METRES: i32 = 1_000_000;
/// Signals delivered in one tick. The rest wait for the next.
pub const SIGNALS_PER_TICK: usize = 4096;
/// Signals that are delayed or waiting. More are dropped.
pub const PENDING_SIGNALS: usize = 65_536;
/// Spawned props in a world, and as many of the game's own actors. Piles of dropped items are never refused.
pub const SPAWNED: usize = 65_536;
/// Crafts in a row from one command.
pub const CRAFTS_IN_A_ROW: u16 = 1000;
/// Other bodies that a body can be inside, and all still move on that tick.
pub const HEAPED_BODIES: usize = 64;

/// Calls that a prop's handlers make on that prop, and that follow from one call. More are dropped.
pub const NESTED_CALLS: usize = 64;

/// Steps of the search among one recipe's alternatives. A choice that has not been found by then counts as none.
pub const ALTERNATIVES_SEARCH: u32 = 1 << 20;
/// Handlers in a level's Lua files.
pub const HANDLERS: usize = 4096;
/// Steps in one handler's code, with the functions that it calls written out.
pub const HANDLER_CODE: usize = 65_535;
/// Steps that a handler can take without a wait. It then fails.
pub const HANDLER_STEPS: u32 = 50_000;
/// Steps that a gate can take to answer.
pub const GATE_STEPS: u32 = 2000;
/// Steps in a tick after which no more handlers begin or go on. They wait their turn.
pub const SCRIPT_STEPS_PER_TICK: u32 = 100_000;
/// The same, for the handlers of a player's command.
pub const COMMAND_STEPS_PER_TICK: u32 = 1_000_000;
/// Handlers that are waiting. One more fails.
pub const WAITING_HANDLERS: usize = 1024;
/// Values that a handler can keep through a wait, its lists' items included.
pub const VALUES_KEPT: usize = 1024;

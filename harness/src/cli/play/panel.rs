//! What the panel under the map says, as data. The screen draws it and the keys are looked up in it, so a key does
//! exactly what is shown.

use tickwire_sim::{Button, Command, Fx, PlayerId, PropId, Refusal};

/// What the player has asked the panel to show.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Page {
    /// Whatever the player faces, or is busy with.
    #[default]
    Prompts,
    Inventory,
    Crafting,
    Puzzle(PropId),
    Help,
    Match,
    /// Asks first, because the rows of players move as they come and go.
    Kick(PlayerId),
}

#[derive(Clone, Copy)]
pub(super) enum Effect {
    Run(Command),
    PressInteract,
    Toggle(Button),
    NextPlayer,
    TogglePage(Page),
    Change(MatchChange),
}

#[derive(Clone, Copy)]
pub(super) enum MatchChange {
    /// Start the match without the players that it waits for.
    Begin,
    Pause(bool),
    Lock(bool),
    Kick(PlayerId),
    /// By how many to change the cap.
    MaxPlayers(i8),
    /// This peer's own, or none to follow the round trip.
    Delay(Option<usize>),
}

/// A row of a list, or what a key does.
pub(super) struct Entry {
    pub(super) label: String,
    pub(super) effect: Option<Effect>,
    /// Why it is disabled. It can still be chosen, and the rules then refuse it.
    pub(super) reason: Option<String>,
}

impl Entry {
    pub(super) fn new(label: impl Into<String>, effect: Effect) -> Self {
        Self { label: label.into(), effect: Some(effect), reason: None }
    }

    pub(super) fn command(label: impl Into<String>, command: Command) -> Self {
        Self::new(label, Effect::Run(command))
    }

    pub(super) fn unless(self, refusal: Option<Refusal>) -> Self {
        Self { reason: refusal.map(|refusal| refusal.message().into()), ..self }
    }
}

#[derive(Default)]
pub(super) struct Panel {
    pub(super) title: String,
    /// What is under way, and how far it has got from 0 to 1.
    pub(super) bars: Vec<(String, Fx)>,
    pub(super) text: Vec<String>,
    /// Chosen with the arrows and Enter.
    pub(super) rows: Vec<Entry>,
    /// Each with the keys that run it.
    pub(super) actions: Vec<(String, Entry)>,
    /// What a typed number is for. With none, a digit is a row's or an action's key.
    pub(super) number: Option<&'static str>,
    /// What Esc does, after closing a page.
    pub(super) escape: Option<Command>,
}

impl Panel {
    pub(super) fn titled(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub(super) fn offer(&mut self, keys: impl Into<String>, entry: Entry) {
        self.actions.push((keys.into(), entry));
    }

    /// The row that a cursor is on, now that the list may have shrunk.
    pub(super) fn selection(&self, cursor: usize) -> usize {
        cursor.min(self.rows.len().saturating_sub(1))
    }
}

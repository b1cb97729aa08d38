//! The person at the terminal: their keys become inputs, and the world is drawn for them.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use tickwire_levels::internal::printable;
use tickwire_sim::{ActorId, Button, Command, Fx, PlayerId, Vec3, World};

use super::held_controls::HeldControls;
use super::message_log::MessageLog;
use super::pages::{self, PlayerContext};
use super::panel::{Effect, MatchChange, Page, Panel};
use super::screen::Screen;
use super::terminal::{Terminal, Tty};
use crate::cli::Failure;
use crate::cli::online::Peer;
use crate::net::{MAX_MESSAGE_BYTES, Notice, Stage};

const FRAME: Duration = Duration::from_millis(33);
/// How far Page Up and Page Down move the cursor.
const PAGE_ROWS: isize = 8;

pub(in crate::cli) struct Client {
    terminal: Terminal,
    /// The players that the keys can play, each with what it holds. With none, the client watches.
    own: Vec<(PlayerId, HeldControls)>,
    /// Which of those is played, or which of the match's players is followed.
    player_index: usize,
    page: Page,
    cursor: usize,
    number: Option<u16>,
    /// The line of chat that is being typed.
    chat: Option<String>,
    /// The cap that was last asked for, until the match has agreed to it.
    wanted_cap: Option<u8>,
    log: MessageLog,
    drawn: Option<Instant>,
}

fn terminal_failure(cause: std::io::Error) -> Failure {
    Failure::new(format_args!("cannot use the terminal: {cause}"))
}

fn direction(key: KeyCode) -> Option<Vec3> {
    let (x, y) = match key {
        KeyCode::Up | KeyCode::Char('w' | 'W') => (0, 1),
        KeyCode::Left | KeyCode::Char('a' | 'A') => (-1, 0),
        KeyCode::Down | KeyCode::Char('s' | 'S') => (0, -1),
        KeyCode::Right | KeyCode::Char('d' | 'D') => (1, 0),
        _ => return None,
    };
    Some(Vec3::flat(Fx::int(x), Fx::int(y)))
}

impl Client {
    pub(in crate::cli) fn open(tty: Tty, players: &[PlayerId], greeting: &str) -> Result<Self, Failure> {
        let mut log = MessageLog::default();
        log.add(greeting.into());
        Ok(Self {
            terminal: Terminal::open(tty).map_err(terminal_failure)?,
            own: players.iter().map(|&player| (player, HeldControls::default())).collect(),
            player_index: 0,
            page: Page::default(),
            cursor: 0,
            number: None,
            chat: None,
            wanted_cap: None,
            log,
            drawn: None,
        })
    }

    /// Waits a while for a key, and gives the driver what the players hold. It says whether the person stays.
    pub(in crate::cli) fn poll_keys(&mut self, peer: &mut Peer, timeout: Duration) -> Result<bool, Failure> {
        let event = self.terminal.event(timeout).map_err(terminal_failure)?;
        // What is pasted is never taken for keys.
        if let Some(Event::Paste(text)) = &event {
            self.add_to_chat(&text.split_whitespace().collect::<Vec<_>>().join(" "));
        }
        match event.as_ref().and_then(Event::as_key_event) {
            Some(key) if key.modifiers.contains(KeyModifiers::CONTROL) && key.code == KeyCode::Char('c') => {
                return Ok(false);
            }
            Some(key) if self.chat.is_some() => self.type_chat(peer, key),
            Some(key) if matches!(key.code, KeyCode::Char('q' | 'Q')) => return Ok(false),
            Some(key) if !key.modifiers.contains(KeyModifiers::CONTROL) => self.press(peer, key)?,
            _ => {}
        }
        let delay = peer.driver.input_delay();
        for (player, controls) in &mut self.own {
            let held = peer.driver.world().map(|world| controls.next_input(world, (*player).into(), delay));
            peer.driver.input(*player, held.unwrap_or_default()).map_err(Failure::new)?;
        }
        Ok(true)
    }

    /// Takes in what the driver has said, and draws a frame if one is due.
    pub(in crate::cli) fn show(&mut self, peer: &Peer, notices: &[Notice], lines: &[String]) -> Result<(), Failure> {
        self.wanted_cap.take_if(|&mut cap| peer.driver.lobby().is_some_and(|lobby| lobby.max_players == cap));
        let view = self.view(peer);
        for line in lines {
            self.log.add(printable(line));
        }
        if let Some((world, me)) = view {
            self.log.add_notices(world, me, notices);
        }
        if self.drawn.is_some_and(|then| then.elapsed() < FRAME) {
            return Ok(());
        }
        if let (Page::Puzzle(prop), Some(context)) = (self.page, self.context(peer))
            && context.puzzle_verb(prop).is_none()
        {
            self.toggle_page(Page::Prompts);
        }
        let panel = self.panel(peer);
        self.cursor = panel.selection(self.cursor);
        let screen = Screen {
            peer,
            view,
            panel: &panel,
            cursor: self.cursor,
            number: self.number,
            log: &self.log,
            chat: self.chat.as_deref(),
        };
        self.terminal.draw(|frame| screen.draw(frame)).map_err(terminal_failure)?;
        self.drawn = Some(Instant::now());
        Ok(())
    }

    fn view<'a>(&self, peer: &'a Peer) -> Option<(&'a World, ActorId)> {
        let world = peer.driver.world()?;
        let player = match self.own.len() {
            0 => world.seats().nth(self.player_index % world.seats().count().max(1))?.1,
            count => self.own[self.player_index % count].0,
        };
        world.actor(player).map(|_| (world, player.into()))
    }

    fn context<'a>(&self, peer: &'a Peer) -> Option<PlayerContext<'a>> {
        self.view(peer).map(|(world, me)| PlayerContext { world, me, cursor: self.cursor, number: self.number })
    }

    fn panel(&self, peer: &Peer) -> Panel {
        let waiting = |title| Panel { text: vec![peer.greeting.clone()], ..Panel::titled(title) };
        if let Page::Kick(player) = self.page {
            return pages::confirm_kick(player);
        }
        match (peer.driver.stage(), self.context(peer)) {
            _ if self.page == Page::Help => pages::help(),
            (Stage::Joining, _) => waiting("Joining"),
            (Stage::Gathering | Stage::Paused, _) => pages::lobby(peer, self.cursor),
            _ if self.page == Page::Match => pages::lobby(peer, self.cursor),
            (_, None) => waiting("Nobody is playing"),
            (_, Some(context)) => context.panel(self.page),
        }
    }

    fn toggle_page(&mut self, page: Page) {
        self.page = if self.page == page { Page::Prompts } else { page };
        self.cursor = 0;
        self.number = None;
    }

    fn played(&mut self) -> Option<&mut (PlayerId, HeldControls)> {
        let at = self.player_index.checked_rem(self.own.len())?;
        self.own.get_mut(at)
    }

    fn press(&mut self, peer: &mut Peer, key: KeyEvent) -> Result<(), Failure> {
        let panel = self.panel(peer);
        if let Some((_, controls)) = self.played() {
            controls.halt();
        }
        self.drawn = None;
        if self.edit(&panel, key.code) {
            return Ok(());
        }
        if let (Some(direction), Some((world, me))) = (direction(key.code), self.view(peer)) {
            let repeats = key.modifiers.contains(KeyModifiers::SHIFT);
            if let Some(((_, controls), actor)) = self.played().zip(world.actor(me)) {
                controls.step(world, actor, direction, repeats);
            }
            return Ok(());
        }
        let action = |key: char| panel.actions.iter().find(|(keys, _)| keys.contains(key)).map(|(_, entry)| entry);
        let effect = match key.code {
            KeyCode::Esc | KeyCode::Backspace if self.page != Page::Prompts => Some(Effect::TogglePage(Page::Prompts)),
            KeyCode::Esc | KeyCode::Backspace => panel.escape.map(Effect::Run),
            KeyCode::Char('i' | 'I') => Some(Effect::TogglePage(Page::Inventory)),
            KeyCode::Char('c' | 'C') => Some(Effect::TogglePage(Page::Crafting)),
            KeyCode::Char('?') | KeyCode::F(1) => Some(Effect::TogglePage(Page::Help)),
            KeyCode::Char('m' | 'M') if peer.address.is_some() => Some(Effect::TogglePage(Page::Match)),
            KeyCode::Char('/') if peer.address.is_some() => {
                self.chat = Some(String::new());
                None
            }
            KeyCode::Char('z' | 'Z') => Some(Effect::Toggle(Button::Crouch)),
            KeyCode::Tab => Some(Effect::NextPlayer),
            KeyCode::Enter | KeyCode::Char('e' | 'E') => {
                panel.rows.get(panel.selection(self.cursor)).or(action('e')).and_then(|entry| entry.effect)
            }
            KeyCode::Char(key) => {
                let row = key.to_digit(10).and_then(|digit| panel.rows.get(digit.checked_sub(1)? as usize));
                row.or(action(key.to_ascii_lowercase())).and_then(|entry| entry.effect)
            }
            _ => None,
        };
        effect.map_or(Ok(()), |effect| self.apply(peer, effect))
    }

    /// Moves the cursor or types a number, and says whether the key was for that.
    fn edit(&mut self, panel: &Panel, key: KeyCode) -> bool {
        let rows = panel.rows.len();
        let at = panel.selection(self.cursor);
        match key {
            KeyCode::Up if rows > 0 => self.cursor = (at + rows - 1) % rows,
            KeyCode::Down if rows > 0 => self.cursor = (at + 1) % rows,
            KeyCode::PageUp => self.cursor = at.saturating_add_signed(-PAGE_ROWS),
            KeyCode::PageDown => self.cursor = panel.selection(at.saturating_add_signed(PAGE_ROWS)),
            KeyCode::Backspace if self.number.is_some() => self.number = self.number.map(|n| n / 10).filter(|&n| n > 0),
            KeyCode::Char(digit @ '0'..='9') if panel.number.is_some() => {
                let longer = format!("{}{digit}", self.number.unwrap_or(0));
                self.number = longer.parse().ok().or(self.number);
            }
            _ => return false,
        }
        true
    }

    fn type_chat(&mut self, peer: &mut Peer, key: KeyEvent) {
        self.drawn = None;
        if let KeyCode::Char(typed) = key.code {
            return self.add_to_chat(&typed.to_string());
        }
        let Some(mut line) = self.chat.take() else { return };
        match key.code {
            KeyCode::Esc => return,
            KeyCode::Enter if line.trim().is_empty() => return,
            KeyCode::Enter => match peer.driver.send_message(line.as_bytes()) {
                Ok(()) => return,
                Err(cause) => self.log.add(cause.to_string()),
            },
            KeyCode::Backspace => drop(line.pop()),
            _ => {}
        }
        self.chat = Some(line);
    }

    fn add_to_chat(&mut self, text: &str) {
        if let Some(line) = &mut self.chat {
            line.push_str(&text[..text.floor_char_boundary(MAX_MESSAGE_BYTES - line.len())]);
        }
    }

    fn change_match(&mut self, peer: &mut Peer, change: MatchChange) {
        let driver = &mut peer.driver;
        let result = match change {
            MatchChange::Begin => {
                driver.begin();
                Ok(())
            }
            MatchChange::Pause(is_paused) => driver.set_paused(is_paused),
            MatchChange::Lock(is_locked) => driver.set_locked(is_locked),
            MatchChange::Kick(player) => {
                self.toggle_page(Page::Match);
                driver.kick(player)
            }
            MatchChange::MaxPlayers(change) => {
                let cap = self.wanted_cap.or(driver.lobby().map(|lobby| lobby.max_players)).unwrap_or(1);
                let cap = cap.saturating_add_signed(change).max(1);
                driver.set_max_players(cap).map(|()| self.wanted_cap = Some(cap))
            }
            MatchChange::Delay(ticks) => driver.set_input_delay(ticks),
        };
        if let Err(cause) = result {
            self.log.add(cause.to_string());
        }
    }

    fn apply(&mut self, peer: &mut Peer, effect: Effect) -> Result<(), Failure> {
        match (effect, self.played()) {
            (Effect::TogglePage(page), _) => self.toggle_page(page),
            (Effect::NextPlayer, _) => self.player_index += 1,
            (Effect::Change(change), _) => self.change_match(peer, change),
            (_, None) => self.log.add("You are only watching.".into()),
            (Effect::Toggle(button), Some((_, controls))) => controls.toggle(button),
            (Effect::PressInteract, Some((_, controls))) => controls.press_interact(),
            (Effect::Run(command), Some(&mut (player, _))) => {
                peer.driver.command(player, command).map_err(Failure::new)?;
                self.number = None;
                // The next line of a dialogue has other replies.
                if let Command::Reply { .. } = command {
                    self.cursor = 0;
                }
            }
        }
        Ok(())
    }
}

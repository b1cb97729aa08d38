//! The person at the terminal: their keys become inputs, and the world is drawn for them.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use tickwire_sim::{ActorId, Button, Command, Fx, Input, PlayerId, Vec3, World};

use super::journal::Journal;
use super::pages::{self, Outlook};
use super::panel::{Effect, Entry, Page, Panel};
use super::pilot::Pilot;
use super::screen::Screen;
use super::terminal::{Terminal, Tty};
use crate::cli::Failure;
use crate::cli::online::Peer;
use crate::net::{Notice, Stage};

const FRAME: Duration = Duration::from_millis(33);
/// How far Page Up and Page Down move the cursor.
const LEAP: isize = 8;

pub(in crate::cli) struct Client {
    terminal: Terminal,
    /// The players that the keys can play, each with what it holds. With none, the client watches.
    own: Vec<(PlayerId, Pilot)>,
    /// Which of those is played, or which of the match's players is followed.
    turn: usize,
    page: Page,
    cursor: usize,
    number: Option<u16>,
    journal: Journal,
    drawn: Option<Instant>,
}

fn lost(cause: std::io::Error) -> Failure {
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
        let mut journal = Journal::default();
        journal.add(greeting.into());
        Ok(Self {
            terminal: Terminal::borrow(tty).map_err(lost)?,
            own: players.iter().map(|&player| (player, Pilot::default())).collect(),
            turn: 0,
            page: Page::default(),
            cursor: 0,
            number: None,
            journal,
            drawn: None,
        })
    }

    /// Waits a while for a key, and gives the driver what the players hold. It says whether the person stays.
    pub(in crate::cli) fn listen(&mut self, peer: &mut Peer, patience: Duration) -> Result<bool, Failure> {
        match self.terminal.key(patience).map_err(lost)? {
            Some(key) if key.modifiers.contains(KeyModifiers::CONTROL) && key.code == KeyCode::Char('c') => {
                return Ok(false);
            }
            Some(key) if matches!(key.code, KeyCode::Char('q' | 'Q')) => return Ok(false),
            Some(key) if !key.modifiers.contains(KeyModifiers::CONTROL) => self.press(peer, key)?,
            _ => {}
        }
        for (player, pilot) in &mut self.own {
            let held = peer.driver.world().map(|world| pilot.controls(world, (*player).into(), peer.input_delay));
            peer.driver.input(*player, held.unwrap_or_default()).map_err(Failure::new)?;
        }
        Ok(true)
    }

    /// Takes in what the driver has said, and draws a frame if one is due.
    pub(in crate::cli) fn show(&mut self, peer: &Peer, notices: &[Notice], lines: &[String]) -> Result<(), Failure> {
        let view = self.view(peer);
        lines.iter().for_each(|line| self.journal.add(line.clone()));
        view.into_iter().for_each(|(world, me)| self.journal.hear(world, me, notices));
        if self.drawn.is_some_and(|then| then.elapsed() < FRAME) {
            return Ok(());
        }
        if let (Page::Puzzle(prop), Some(outlook)) = (self.page, self.outlook(peer))
            && outlook.puzzle_verb(prop).is_none()
        {
            self.turn_to(Page::Prompts);
        }
        let panel = self.panel(peer);
        self.cursor = panel.selection(self.cursor);
        let screen =
            Screen { peer, view, panel: &panel, cursor: self.cursor, number: self.number, journal: &self.journal };
        self.terminal.draw(|frame| screen.draw(frame)).map_err(lost)?;
        self.drawn = Some(Instant::now());
        Ok(())
    }

    fn view<'a>(&self, peer: &'a Peer) -> Option<(&'a World, ActorId)> {
        let world = peer.driver.world()?;
        let player = match self.own.len() {
            0 => world.seats().nth(self.turn % world.seats().count().max(1))?.1,
            count => self.own[self.turn % count].0,
        };
        world.actor(player).map(|_| (world, player.into()))
    }

    fn outlook<'a>(&self, peer: &'a Peer) -> Option<Outlook<'a>> {
        self.view(peer).map(|(world, me)| Outlook { world, me, cursor: self.cursor, number: self.number })
    }

    fn panel(&self, peer: &Peer) -> Panel {
        let waiting = |title| Panel { text: vec![peer.greeting.clone()], ..Panel::titled(title) };
        match (peer.driver.stage(), self.outlook(peer)) {
            _ if self.page == Page::Help => pages::help(),
            (Stage::Joining, _) => waiting("Joining"),
            (Stage::Gathering, _) => {
                let mut panel = waiting("Waiting for players");
                panel.offer("b", Entry::new("Begin without them", Effect::Begin));
                panel
            }
            (_, None) => waiting("Nobody is playing"),
            (_, Some(outlook)) => outlook.panel(self.page),
        }
    }

    fn turn_to(&mut self, page: Page) {
        (self.page, self.cursor, self.number) = (if self.page == page { Page::Prompts } else { page }, 0, None);
    }

    fn played(&mut self) -> Option<&mut (PlayerId, Pilot)> {
        let at = self.turn.checked_rem(self.own.len())?;
        self.own.get_mut(at)
    }

    fn press(&mut self, peer: &mut Peer, key: KeyEvent) -> Result<(), Failure> {
        let panel = self.panel(peer);
        self.played().into_iter().for_each(|(_, pilot)| pilot.halt());
        self.drawn = None;
        if self.edit(&panel, key.code) {
            return Ok(());
        }
        if let (Some(direction), Some((world, me))) = (direction(key.code), self.view(peer)) {
            let goes_on = key.modifiers.contains(KeyModifiers::SHIFT);
            let walker = self.played().zip(world.actor(me));
            walker.into_iter().for_each(|((_, pilot), actor)| pilot.step(world, actor, direction, goes_on));
            return Ok(());
        }
        let action = |key: char| panel.actions.iter().find(|(keys, _)| keys.contains(key)).map(|(_, entry)| entry);
        let effect = match key.code {
            KeyCode::Esc | KeyCode::Backspace if self.page != Page::Prompts => Some(Effect::Turn(Page::Prompts)),
            KeyCode::Esc | KeyCode::Backspace => panel.escape.map(Effect::Run),
            KeyCode::Char('i' | 'I') => Some(Effect::Turn(Page::Inventory)),
            KeyCode::Char('c' | 'C') => Some(Effect::Turn(Page::Crafting)),
            KeyCode::Char('?') | KeyCode::F(1) => Some(Effect::Turn(Page::Help)),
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
        let (rows, at) = (panel.rows.len(), panel.selection(self.cursor));
        match key {
            KeyCode::Up if rows > 0 => self.cursor = (at + rows - 1) % rows,
            KeyCode::Down if rows > 0 => self.cursor = (at + 1) % rows,
            KeyCode::PageUp => self.cursor = at.saturating_add_signed(-LEAP),
            KeyCode::PageDown => self.cursor = panel.selection(at.saturating_add_signed(LEAP)),
            KeyCode::Backspace if self.number.is_some() => self.number = self.number.map(|n| n / 10).filter(|&n| n > 0),
            KeyCode::Char(digit @ '0'..='9') if panel.number.is_some() => {
                let longer = format!("{}{digit}", self.number.unwrap_or(0));
                self.number = longer.parse().ok().or(self.number);
            }
            _ => return false,
        }
        true
    }

    fn apply(&mut self, peer: &mut Peer, effect: Effect) -> Result<(), Failure> {
        match (effect, self.played()) {
            (Effect::Turn(page), _) => self.turn_to(page),
            (Effect::NextPlayer, _) => self.turn += 1,
            (Effect::Begin, _) => peer.driver.begin(),
            (_, None) => self.journal.add("You are only watching.".into()),
            (Effect::Toggle(button), Some((_, pilot))) => pilot.toggle(button),
            (Effect::PressInteract, Some((_, pilot))) => pilot.press_interact(),
            (Effect::Run(command), Some(&mut (player, _))) => {
                // `listen` puts back what is held before the next tick.
                peer.driver.input(player, Input::default().with(command)).map_err(Failure::new)?;
                self.number = None;
                // The next line of a dialogue has other replies.
                let is_talking = self.view(peer).is_some_and(|(world, me)| world.dialogue(me).is_some());
                if is_talking && matches!(command, Command::Choose { .. }) {
                    self.cursor = 0;
                }
            }
        }
        Ok(())
    }
}

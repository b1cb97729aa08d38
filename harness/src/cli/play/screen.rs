//! Where everything goes: the map over the panel, the player's things beside them, and the log below.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, List, ListState, Paragraph, Wrap};
use tickwire_sim::{ActorId, Fx, Objective, World};

use super::map::{Map, symbol};
use super::message_log::MessageLog;
use super::names;
use super::panel::{Entry, Panel};
use crate::cli::online::Peer;
use crate::net::MAX_MESSAGE_BYTES;

const LEAST_SIZE: (u16, u16) = (50, 16);
const SIDE_WIDTH: u16 = 26;
const BAR_WIDTH: i32 = 16;
/// How far away a prop is still listed as near.
const NEAR: Fx = Fx::int(12);

pub(super) struct Screen<'a> {
    pub(super) peer: &'a Peer,
    /// The player who is followed, once there is one.
    pub(super) view: Option<(&'a World, ActorId)>,
    pub(super) panel: &'a Panel,
    pub(super) cursor: usize,
    pub(super) number: Option<u16>,
    pub(super) log: &'a MessageLog,
    /// The line of chat that is being typed.
    pub(super) chat: Option<&'a str>,
}

fn boxed(title: &str) -> Block<'static> {
    let block = Block::bordered().border_style(Color::DarkGray);
    if title.is_empty() { block } else { block.title(format!(" {title} ").fg(Color::Reset).bold()) }
}

fn wrapped(text: &str, width: u16) -> Vec<Line<'static>> {
    textwrap::wrap(&text.replace('\t', " "), usize::from(width))
        .into_iter()
        .map(|line| line.into_owned().into())
        .collect()
}

fn bar(share: Fx) -> String {
    let full = share.round_scaled(BAR_WIDTH).clamp(0, BAR_WIDTH.into()) as usize;
    format!("[{}{}]", "#".repeat(full), "-".repeat(BAR_WIDTH as usize - full))
}

/// An entry after its key, dimmed and with its reason if it is disabled.
fn keyed(key: &str, entry: &Entry, width: u16) -> Text<'static> {
    let reason = entry.reason.as_ref().map(|reason| format!(" - {reason}")).unwrap_or_default();
    let mut lines = wrapped(&format!("{}{reason}", entry.label), width.saturating_sub(key.len() as u16).max(1));
    for (index, line) in lines.iter_mut().enumerate() {
        let lead = if index == 0 { key.to_owned() } else { " ".repeat(key.len()) };
        line.spans.insert(0, lead.bold());
    }
    Text::from(lines).style(if entry.reason.is_some() { Style::new().dim() } else { Style::new() })
}

impl Screen<'_> {
    pub(super) fn draw(&self, frame: &mut Frame<'_>) {
        let area = frame.area();
        if area.width < LEAST_SIZE.0 || area.height < LEAST_SIZE.1 {
            let message = format!("Make the window at least {} by {}, or press q.", LEAST_SIZE.0, LEAST_SIZE.1);
            return frame.render_widget(Paragraph::new(message).wrap(Wrap { trim: true }), area);
        }
        let [top, log, keys] = Layout::vertical([Fill(1), Length(area.height / 8), Length(1)]).areas(area);
        let [main, side] = Layout::horizontal([Fill(1), Length(SIDE_WIDTH.min(area.width / 3))]).areas(top);
        let map = self.draw_panel(frame, main);
        self.draw_map(frame, map);
        self.draw_side(frame, side);

        let lines: Vec<_> = self.log.lines().flat_map(|line| wrapped(&line, log.width)).collect();
        frame.render_widget(Text::from(lines[lines.len().saturating_sub(log.height.into())..].to_vec()), log);
        if let Some(typed) = self.chat {
            let is_full = typed.len() + char::MAX_LEN_UTF8 > MAX_MESSAGE_BYTES;
            let line = format!("say: {typed}{}", if is_full { " (full)" } else { "_" });
            let overflow = Line::from(line.as_str()).width().saturating_sub(keys.width.into());
            return frame.render_widget(Paragraph::new(line).scroll((0, overflow as u16)), keys);
        }
        let hint = match (self.panel.rows.is_empty(), self.panel.escape.is_some() || self.panel.number.is_some()) {
            (false, true) => "q leave   ? keys   up, down select   Enter choose   Esc close",
            (false, false) => "q leave   ? keys   up, down select   Enter choose",
            (true, true) => "q leave   ? keys   Esc close or cancel",
            (true, false) => "q leave   ? keys   arrows walk   i inventory   c crafting",
        };
        let more = if self.peer.address.is_some() { "   m match   / chat" } else { "" };
        frame.render_widget(format!("{hint}{more}").dim(), keys);
    }

    fn draw_map(&self, frame: &mut Frame<'_>, area: Rect) {
        let Some((world, me, own)) = self.view.and_then(|(world, me)| Some((world, me, world.actor(me)?))) else {
            return frame.render_widget(boxed(""), area);
        };
        let content = world.content();
        let at = own.position;
        let mut title = vec![content.name(), &content.room(own.room).id];
        title.retain(|name| !name.is_empty());
        title.dedup_by(|room, level| room.eq_ignore_ascii_case(level));
        let height = if at.z.round_scaled(10) == 0 { String::new() } else { format!(", {:.1}", at.z.to_f64()) };
        let place = format!(" at {:.1}, {:.1}{height}   tick {} ", at.x.to_f64(), at.y.to_f64(), world.tick());
        let block = boxed(&title.join(": ")).title_bottom(Line::from(place).right_aligned());
        frame.render_widget(Map { world, me }, block.inner(area));
        frame.render_widget(block, area);
    }

    /// The panel takes the height that it needs. This gives what is left above it.
    fn draw_panel(&self, frame: &mut Frame<'_>, area: Rect) -> Rect {
        let panel = self.panel;
        let width = area.width - 2;
        let bars = panel.bars.iter().map(|(what, share)| format!("{} {what}", bar(*share)));
        let text: Vec<_> = bars.chain(panel.text.iter().cloned()).flat_map(|text| wrapped(&text, width)).collect();
        let mut actions = Vec::new();
        for (keys, entry) in &panel.actions {
            let keys: String =
                keys.chars().map(|key| if key == ' ' { "[Space]".into() } else { format!("[{key}]") }).collect();
            let entry = keyed(&format!("{keys} "), entry, width);
            actions.extend(entry.lines.into_iter().map(|line| line.style(entry.style)));
        }
        let selection = panel.selection(self.cursor);
        let first = selection.saturating_sub(area.height.into());
        let rows = panel.rows.iter().enumerate().skip(first).take(2 * usize::from(area.height));
        let key = |index: usize| {
            if panel.number.is_none() && index < 9 { format!("[{}] ", index + 1) } else { String::new() }
        };
        let rows: Vec<_> = rows.map(|(index, row)| keyed(&key(index), row, width - 2)).collect();

        let rows_height = rows.iter().map(Text::height).sum::<usize>().min(usize::from(area.height / 2));
        let needed = (text.len() + rows_height + actions.len() + 2).clamp(6, area.height.into()) as u16;
        let [map, area] = Layout::vertical([Fill(1), Length(needed)]).areas(area);
        let mut block = boxed(&panel.title);
        if let Some(purpose) = panel.number {
            let number = self.number.map_or("type a number".into(), |number| number.to_string());
            block = block.title_bottom(format!(" {purpose}: {number} ").fg(Color::Reset));
        }
        if panel.rows.len() > rows_height {
            block =
                block.title_bottom(Line::from(format!(" {} of {} ", selection + 1, panel.rows.len())).right_aligned());
        }
        // Too much text gives way to the choices.
        let inner = block.inner(area);
        let text_height = text.len().min(usize::from(inner.height).saturating_sub(rows_height + actions.len()));
        let heights = [text_height, rows_height, actions.len()].map(|height| Length(height as u16));
        let [above, list, below] = Layout::vertical(heights).areas(inner);
        frame.render_widget(block, area);
        frame.render_widget(Text::from(text), above);
        let mut state = ListState::default().with_selected(Some(selection - first));
        frame.render_stateful_widget(List::new(rows).highlight_symbol("> "), list, &mut state);
        frame.render_widget(Text::from(actions), below);
        map
    }

    fn draw_side(&self, frame: &mut Frame<'_>, area: Rect) {
        let network = self.network();
        let (title, mut things, near) = match self.view {
            Some((world, me)) => {
                (names::thing(world, me), things(world, me), objectives(world).chain(near(world, me)).collect())
            }
            None => Default::default(),
        };
        let network_height = if network.is_empty() { 0 } else { network.len() as u16 + 2 };
        let most = usize::from(area.height.saturating_sub(network_height) * 2 / 3).saturating_sub(2).max(2);
        if things.len() > most {
            let more = things.drain(most - 1..).count();
            things.push(format!("and {more} more").dim().into());
        }
        let things_height = things.len() as u16 + 2;
        let areas = Layout::vertical([Length(things_height), Fill(1), Length(network_height)]).split(area);
        for ((title, lines), &area) in
            [(&*title, things), ("Near", near), ("Network", network)].into_iter().zip(&*areas)
        {
            if area.height > 2 {
                frame.render_widget(Paragraph::new(lines).block(boxed(title)), area);
            }
        }
    }

    fn network(&self) -> Vec<Line<'static>> {
        let driver = &self.peer.driver;
        let stats = self.peer.driver.stats();
        let ahead = driver.world().map_or(0, |world| world.tick().saturating_sub(driver.confirmed_tick()));
        let lines = [
            format!("peers {}  ping {} ms", driver.peers().count(), stats.round_trip.as_millis()),
            format!("delay {}  predicted {ahead}", driver.input_delay()),
            format!("rollbacks {}  stalls {}", stats.rollbacks, stats.stalls),
            format!("kB out {}  in {}", stats.bytes_sent / 1000, stats.bytes_received / 1000),
        ];
        let sync = match driver.desync() {
            Some(desync) => format!("DESYNC at {}", desync.tick).red().bold(),
            None => format!("in sync to {}", driver.agreed_tick()).into(),
        };
        lines.into_iter().map(Line::from).chain([sync.into()]).filter(|_| self.peer.address.is_some()).collect()
    }
}

fn things(world: &World, me: ActorId) -> Vec<Line<'static>> {
    let content = world.content();
    let stance = if world.actor(me).is_some_and(|own| own.crouched) { "  crouched" } else { "" };
    let health = world.health(me).map(|health| format!("health {}/{}{stance}", health.left, health.full));
    let worn = world.equipment(me).into_iter().map(|(place, worn)| {
        let rounds = content.item(worn.stack.item).ammo.as_ref().map(|_| format!(" ({})", worn.loaded));
        let place = names::word(content, place);
        let item = names::item(content, worn.stack.item);
        format!("{place}: {item}{}", rounds.unwrap_or_default())
    });
    let carried = world.inventory(me).into_iter().map(|(_, stack)| names::items(content, stack.item, stack.count));
    health.into_iter().chain(worn).chain(carried).map(Line::from).collect()
}

/// The map's legend: the nearest props, by their symbols.
fn near(world: &World, me: ActorId) -> Vec<Line<'static>> {
    let Some((room, own)) = world.actor_bounds(me) else { return Vec::new() };
    let mut props = world.props_in(room, &own.grown(NEAR));
    props.sort_by_cached_key(|&prop| world.distance_to(me, prop));
    let line = |prop| {
        let (glyph, style) = symbol(&world.prop(prop)?);
        Some(Line::from(vec![Span::styled(glyph, style), format!(" {}", names::thing(world, prop)).into()]))
    };
    props.into_iter().filter_map(line).take(40).collect()
}

/// Those that are still to do.
fn objectives(world: &World) -> impl Iterator<Item = Line<'static>> {
    world.objectives().filter(|objective| !objective.is_done).map(|Objective { text, progress, total, .. }| {
        let share = if total > 1 { format!("{progress}/{total} ") } else { String::new() };
        format!("? {share}{text}").yellow().into()
    })
}

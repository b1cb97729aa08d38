//! What a player has open: a chest, a shop, a list of verbs or a display.

use tickwire_sim::props::{Display, Vendor};
use tickwire_sim::{self as sim, ActorId, PropId, Request, World, verbs};

use crate::frame::float;
use crate::queries::{names_of, prompt};
use crate::session::no_world;
use crate::{ErrorKind, PlayerId, Prompt, Result, Session, ThingId};

/// An entry of a menu.
#[derive(Clone, Debug, PartialEq)]
pub struct MenuEntry {
    /// What choosing it would do.
    pub prompt: Prompt,
    /// The id of the item, if it is something to take or to buy.
    pub item: String,
    /// How many of that there are.
    pub stock: u32,
    /// What a vendor asks for one.
    pub price: u32,
}

/// The open menu of a container, a vendor or a plain prop, or a display that is being viewed.
#[derive(Clone, Debug, PartialEq)]
pub struct Menu {
    /// Whose it is.
    pub prop: ThingId,
    /// Its entries, for `choose`.
    pub entries: Vec<MenuEntry>,
    /// The id of the item that a vendor takes as money, or nothing.
    pub currency: String,
    /// What players call that.
    pub currency_name: String,
    /// The share of an item's price that a vendor pays for it. A sale's total is rounded down.
    pub buy_back: f32,
    /// A display's content, or nothing.
    pub text: String,
    /// The prop whose view a display shows, or 0.
    pub camera: ThingId,
    /// The place of the one that is selected.
    pub selection: u32,
}

fn entry_of(world: &World, actor: ActorId, prop: PropId, entry: &sim::MenuEntry<'_>) -> MenuEntry {
    let mut request = Request::new(actor, entry.verb, prop);
    request.detail = entry.detail;
    let is_of_items = [verbs::BUY, verbs::LOOT].contains(&entry.verb);
    let stock = world.contents(prop).find(|&(slot, _)| is_of_items && Some(slot) == request.slot()).map(|it| it.1);
    let vendor = world.prop(prop).and_then(|prop| prop.as_kind::<Vendor>());
    MenuEntry {
        prompt: prompt(world.content(), entry.verb, entry.label, entry.refusal),
        item: stock.map(|stock| world.content().item(stock.item).id.clone()).unwrap_or_default(),
        stock: stock.map_or(0, |stock| stock.count),
        price: stock.zip(vendor).map_or(0, |(stock, vendor)| vendor.price(world, stock.item)),
    }
}

impl Session {
    /// The menu that a player has open, if any.
    pub fn menu_of(&mut self, player: PlayerId) -> Result<Option<Menu>> {
        let (_, actor) = self.seated(player)?;
        let world = self.source.world().ok_or_else(no_world)?;
        let Some(menu) = world.menu(actor) else { return Ok(None) };
        let (level, authored) = (world.content(), world.authored(menu.target));
        let vendor = level.settings_of::<Vendor>(authored);
        let display = level.settings_of::<Display>(authored);
        let (currency, currency_name) =
            vendor.and_then(|it| Some(names_of(level, it.currency.as_ref()?.get()))).unwrap_or_default();
        Ok(Some(Menu {
            prop: self.presenter.ids.of(menu.target),
            entries: menu.entries.iter().map(|entry| entry_of(world, actor, menu.target, entry)).collect(),
            currency,
            currency_name,
            buy_back: vendor.map_or(0.0, |it| float(it.buy_back)),
            text: display.and_then(|it| it.content.clone()).unwrap_or_default(),
            camera: display.and_then(|it| it.camera.as_ref()).map_or(0, |camera| self.presenter.ids.of(camera.get())),
            selection: menu.selection as u32,
        }))
    }

    /// What a vendor asks for one of an item, whether or not it has any.
    pub fn price_of(&self, vendor: ThingId, item: &str) -> Result<u32> {
        let world = self.view()?;
        let found = world.prop(self.prop(vendor)?).and_then(|prop| prop.as_kind::<Vendor>());
        let found = found.ok_or_else(|| ErrorKind::BadArgument.because(format_args!("thing {vendor} is no vendor")))?;
        let unknown = || ErrorKind::BadArgument.because(format_args!("the level has no item {item:?}"));
        Ok(found.price(world, world.content().find_item(item).ok_or_else(unknown)?))
    }
}

//! The crate's own source, read as a graph: which module uses which.
//!
//! A module here is a folder or file of the kernel, a feature, a kind of prop, or what is left at the top. A use is a
//! path, or a call of one of the public methods that modules add to `View` and `Ctx`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, ImplItem, Item, Token, Type, UseTree, Visibility};
use tickwire_sim::Rules;

/// Each file's path from `src`, and its text.
type Sources = Vec<(String, String)>;

fn sources() -> Sources {
    fn gather(folder: &Path, prefix: &str, found: &mut Sources) {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            if entry.path().is_dir() {
                gather(&entry.path(), &format!("{name}/"), found);
            } else if name.ends_with(".rs") && name != "lib.rs" {
                found.push((name, fs::read_to_string(entry.path()).unwrap()));
            }
        }
    }
    let mut found = Vec::new();
    gather(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "", &mut found);
    found
}

/// A file's path as Rust has it, without `crate`.
fn rust_path(file: &str) -> Vec<String> {
    file.trim_end_matches(".rs").split('/').filter(|&part| part != "mod").map(String::from).collect()
}

fn module_of(path: &[String]) -> String {
    let depth = if ["kernel", "features", "props"].contains(&&*path[0]) { 2 } else { 1 };
    path[..depth.min(path.len())].join("::")
}

fn is_view_or_ctx(of: &Type) -> bool {
    matches!(of, Type::Path(of) if ["View", "Ctx"].iter().any(|name| of.path.segments[0].ident == name))
}

/// What one file mentions.
#[derive(Default)]
struct Mentions {
    paths: Vec<Vec<String>>,
    /// Methods that are called on a `View` or a `Ctx`.
    methods: Vec<String>,
    texts: Vec<String>,
    self_is_view_or_ctx: bool,
}

impl Mentions {
    fn add_tree(&mut self, tree: &UseTree, above: &[String]) {
        let with = |part: &syn::Ident| [above, &[part.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_tree(&path.tree, &with(&path.ident)),
            UseTree::Name(name) => self.paths.push(with(&name.ident)),
            UseTree::Rename(rename) => self.paths.push(with(&rename.ident)),
            UseTree::Glob(_) => self.paths.push(above.to_vec()),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add_tree(tree, above)),
        }
    }
}

impl Visit<'_> for Mentions {
    fn visit_attribute(&mut self, _: &syn::Attribute) {}

    fn visit_visibility(&mut self, _: &Visibility) {}

    /// The only modules within a file are its tests and lists of constants.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree(&item.tree, &[]);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|part| part.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_lit_str(&mut self, text: &syn::LitStr) {
        self.texts.push(text.value());
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        self.self_is_view_or_ctx = is_view_or_ctx(&block.self_ty);
        visit::visit_item_impl(self, block);
        self.self_is_view_or_ctx = false;
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        let receiver = match &*call.receiver {
            Expr::Path(name) => name.path.get_ident(),
            Expr::Field(syn::ExprField { member: syn::Member::Named(field), .. }) => Some(field),
            _ => None,
        };
        if receiver.is_some_and(|name| name == "ctx" || name == "view" || (name == "self" && self.self_is_view_or_ctx))
        {
            self.methods.push(call.method.to_string());
        }
        visit::visit_expr_method_call(self, call);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        for argument in call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).iter().flatten() {
            self.visit_expr(argument);
        }
    }
}

#[derive(Default)]
struct Graph {
    uses: BTreeMap<String, BTreeSet<String>>,
    /// Each module's string literals.
    texts: BTreeSet<(String, String)>,
    /// The methods of `View` and `Ctx` that are not public, each with its module.
    private_methods: BTreeSet<(String, String)>,
}

impl Graph {
    fn of(sources: &Sources) -> Self {
        let files =
            Vec::from_iter(sources.iter().map(|(name, text)| (rust_path(name), syn::parse_file(text).unwrap())));
        let modules = BTreeSet::from_iter(files.iter().map(|(path, _)| module_of(path)));
        let mut graph = Self::default();
        let mut home_of_item = BTreeMap::new();
        let mut home_of_method = BTreeMap::new();
        for (path, file) in &files {
            let module = module_of(path);
            for item in &file.items {
                let (visibility, name) = match item {
                    Item::Struct(item) => (&item.vis, &item.ident),
                    Item::Enum(item) => (&item.vis, &item.ident),
                    Item::Trait(item) => (&item.vis, &item.ident),
                    Item::Type(item) => (&item.vis, &item.ident),
                    Item::Impl(block) if block.trait_.is_none() && is_view_or_ctx(&block.self_ty) => {
                        for item in &block.items {
                            let ImplItem::Fn(method) = item else { continue };
                            home_of_method.insert(method.sig.ident.to_string(), module.clone());
                            if !matches!(method.vis, Visibility::Public(_)) {
                                graph.private_methods.insert((module.clone(), method.sig.ident.to_string()));
                            }
                        }
                        continue;
                    }
                    _ => continue,
                };
                if matches!(visibility, Visibility::Public(_)) {
                    home_of_item.insert(name.to_string(), module.clone());
                }
            }
        }
        for (own, file) in &files {
            let mut mentions = Mentions::default();
            mentions.visit_file(file);
            let home_of_path = |path: &Vec<String>| {
                let ups = path.iter().take_while(|part| *part == "super").count();
                let whole = match &*path[0] {
                    "crate" => path[1..].to_vec(),
                    "self" if path.len() > 1 => [own, &path[1..]].concat(),
                    "super" => [&own[..own.len() - ups], &path[ups..]].concat(),
                    _ if modules.contains(&format!("{}::{}", own.join("::"), path[0])) => [own, &path[..]].concat(),
                    _ => return None,
                };
                // A name that is exported again counts for where it is defined.
                let defined = || whole.iter().take(2).find_map(|name| home_of_item.get(name)).cloned();
                let is_module = |module: &String| modules.contains(module);
                Some(module_of(&whole)).filter(is_module).or_else(defined).or(Some(whole[0].clone()).filter(is_module))
            };
            let module = module_of(own);
            let called = mentions.methods.iter().filter_map(|method| home_of_method.get(method).cloned());
            let used = mentions.paths.iter().filter_map(home_of_path).chain(called).filter(|used| *used != module);
            graph.uses.entry(module.clone()).or_default().extend(used);
            graph.texts.extend(mentions.texts.into_iter().map(|text| (module.clone(), text)));
        }
        graph
    }

    /// What the kernel uses outside itself, and the kinds that it names.
    fn kernel_leaks(&self) -> Vec<String> {
        let mut leaks = Vec::new();
        for (module, used) in self.uses.iter().filter(|(module, _)| module.starts_with("kernel")) {
            let outside = used.iter().filter(|used| !used.starts_with("kernel") && *used != "limits");
            leaks.extend(outside.map(|used| format!("{module} uses {used}")));
        }
        // The kernel's own timers have a table of that name.
        let kinds = Vec::from_iter(Rules::standard().kinds().filter(|&kind| kind != "timer"));
        let named = self.texts.iter().filter(|(module, text)| module.starts_with("kernel") && kinds.contains(&&**text));
        leaks.extend(named.map(|(module, kind)| format!("{module} names the kind {kind}")));
        leaks
    }

    /// The modules on a cycle or between two: what is left when those that use none, or that none use, are peeled off.
    fn tangled(&self) -> Vec<&str> {
        let mut left = BTreeSet::from_iter(self.uses.keys());
        loop {
            let uses_one = |module: &String| self.uses[module].iter().any(|used| left.contains(used));
            let is_used = |module: &String| left.iter().any(|user| self.uses[*user].contains(module));
            match left.iter().find(|module| !uses_one(module) || !is_used(module)) {
                Some(&module) => left.remove(module),
                None => return left.into_iter().map(String::as_str).collect(),
            };
        }
    }
}

/// The graph with one more file.
fn with_file(name: &str, text: &str) -> Graph {
    Graph::of(&[sources(), vec![(name.into(), text.into())]].concat())
}

#[test]
fn the_kernel_names_no_feature_and_no_kind() {
    assert_eq!(Graph::of(&sources()).kernel_leaks(), [""; 0]);
    for (text, leak) in [
        ("use crate::features::health::Damage;", "uses features::health"),
        ("use super::super::super::props::{Door as D};", "uses props::door"),
        ("fn f(_: crate::Stack) {}", "uses features::items"),
        ("fn f(view: &View) { assert!(view.is_dead(actor)) }", "uses features::health"),
        ("impl Ctx<'_> { pub fn f(&mut self) { self.cancel_craft(actor); } }", "uses features::crafting"),
        ("const PASSABLE: &str = \"door\";", "names the kind door"),
    ] {
        assert_eq!(with_file("kernel/space/new.rs", text).kernel_leaks(), [format!("kernel::space {leak}")]);
    }
}

#[test]
fn no_modules_form_a_cycle() {
    let graph = Graph::of(&sources());
    assert_eq!(graph.tangled(), [""; 0], "{:#?}", graph.uses);
    let items_ask_health = with_file("features/items/new.rs", "fn f(view: &View) { view.is_dead(actor); }");
    assert_eq!(items_ask_health.tangled(), ["features::health", "features::items"]);
    assert!(with_file("kernel/tick/new.rs", "use crate::kernel::space::Actor;").tangled().contains(&"kernel::tick"));
}

/// Any other would be a call that no import shows.
#[test]
fn only_their_own_module_gives_view_and_ctx_private_methods() {
    let strays = |graph: Graph| Vec::from_iter(graph.private_methods.into_iter().filter(|own| own.0 != "kernel::tick"));
    assert_eq!(strays(Graph::of(&sources())), []);
    assert_eq!(strays(with_file("world/new.rs", "impl View { pub(crate) fn f(&self) {} }")).len(), 1);
}

//! Checks each text against every use that it can come to, and lists what each stands for.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::internal::{Call, Name, Occasion, did_you_mean};
use tickwire_sim::{Id, Ref};

use super::coder::Coder;
use super::handlers::Located;
use super::syntax::{Span, Word};
use super::types::Type;
use super::vocabulary::Vocabulary;

/// A use of an id, told as the key of a level file that would do the same.
pub(crate) struct Mention {
    /// The type of the table, and its key.
    pub(crate) place: (&'static str, &'static str),
    pub(crate) noun: &'static str,
    pub(crate) id: String,
    /// For a signal.
    pub(crate) action: Option<String>,
    pub(crate) span: Span,
}

/// For a call: which argument is an id, its noun, and the key that would do the same.
const LIKE_KEYS: [(Call, usize, &str, (&str, &str)); 13] = [
    (Call::Signal, 0, "prop", ("Effect", "signal")),
    (Call::Spawn, 0, "prop", ("Effect", "spawn")),
    (Call::Give, 1, "item", ("Effect", "give")),
    (Call::SetFact, 0, "name", ("Effect", "fact")),
    (Call::Trigger, 0, "name", ("Effect", "trigger")),
    (Call::StartTimer, 0, "name", ("Effect", "start_timer")),
    (Call::Inflict, 1, "name", ("Effect", "inflict")),
    (Call::Grant, 1, "name", ("pickup", "ability")),
    (Call::SetSkill, 1, "name", ("PlayerDef", "skills")),
    (Call::Fact, 0, "name", ("Condition", "fact")),
    (Call::Ability, 1, "name", ("Condition", "ability")),
    (Call::Suffers, 1, "name", ("Condition", "condition")),
    (Call::Skill, 1, "name", ("Lua", "skill")),
];

/// The most pairs of a prop and an action that one call of `signal` is told as.
const MOST_MENTIONS: usize = 4096;

#[derive(Default)]
pub(super) struct Names(BTreeMap<Id, Name>);

impl Names {
    pub(super) fn add(&mut self, text: &str, noun: &str) {
        let id = Id::from(text);
        let name = self.0.entry(id.clone()).or_insert_with(|| Name { id: id.clone(), ..Name::default() });
        match noun {
            "prop" | "template" => name.prop = Some(Ref::from(text)),
            "item" => name.item = Some(Ref::from(text)),
            "room" => name.room = Some(Ref::from(text)),
            // An id's spelling is no part of the level's meaning, but that of what a player reads is.
            "word" | "" if name.text.is_none() && text != &*id => name.text = Some(text.into()),
            _ => {}
        }
    }

    pub(super) fn in_order(self) -> Vec<Name> {
        let mut names: Vec<Name> = self.0.into_values().collect();
        names.sort_by_key(|name| name.id.tag());
        names
    }
}

impl Coder<'_> {
    fn literals(&mut self, kind: Type) -> Vec<Word> {
        let mut words = self.types.facts(kind).literals.clone();
        words.sort_by_key(|word| word.span);
        words.dedup_by_key(|word| word.span);
        words
    }

    pub(super) fn check_names(&mut self, vocabulary: &Vocabulary) -> Names {
        let mut names = Names::default();
        let mut checked = BTreeSet::new();
        for (a, b) in std::mem::take(&mut self.comparisons).into_iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
            let Some(&source) = self.types.facts(a).sources.first() else { continue };
            for word in self.types.facts(b).literals.iter().filter(|word| word.text != "nothing") {
                let fault =
                    checked.insert((word.span, source)).then(|| vocabulary.fault(source, &Id::from(&*word.text)));
                fault.flatten().into_iter().for_each(|fault| self.problems.error(word.span, fault));
            }
        }
        checked.clear();
        for facts in self.types.all_facts() {
            let needs: BTreeMap<&str, Span> = facts.needs.iter().copied().collect();
            for word in facts.literals.iter().filter(|_| needs.is_empty()) {
                names.add(&word.text, "");
            }
            for (&noun, &span) in &needs {
                for word in facts.literals.iter().filter(|word| checked.insert((word.span, noun))) {
                    match vocabulary.fault(noun, &Id::from(&*word.text)) {
                        Some(fault) => self.problems.error(word.span, fault),
                        None => names.add(&word.text, noun),
                    }
                }
                for &source in facts.sources.iter().filter(|_| noun != "word") {
                    if source != noun && (source, noun) != ("kind", "enemy") {
                        self.problems
                            .error(span, format_args!("this can be the name of any {source}, which is no {noun}"));
                    } else if checked.insert((Span::default(), noun)) {
                        vocabulary.ids(noun).into_iter().flatten().for_each(|id| names.add(id, noun));
                    }
                }
            }
            for &span in facts.changes.iter().filter(|_| facts.is_constant) {
                self.problems
                    .error(span, "this can be a list from the top of a file, which cannot change; make it a local");
            }
        }
        names
    }

    /// Refuses a question about a phase that none of the props which it could be about has.
    pub(super) fn check_phases(&mut self, vocabulary: &Vocabulary) {
        let asked: Vec<_> = self.uses.iter().filter(|it| it.call == Call::Is).map(|it| it.arguments.clone()).collect();
        for arguments in asked {
            let (props, phases) = (self.literals(arguments[0]), self.literals(arguments[1]));
            let [phase] = &phases[..] else { continue };
            let fault = |prop: &Word| vocabulary.lacks_phase(&Id::from(&*prop.text), &Id::from(&*phase.text));
            if let Some([first, ..]) = props.iter().map(fault).collect::<Option<Vec<_>>>().as_deref() {
                self.problems.error(phase.span, first);
            }
        }
    }

    /// Refuses to emit a text that would come out in another spelling.
    pub(super) fn check_spellings(&mut self, names: &Names) {
        let emitted = self.uses.iter().filter(|it| it.call == Call::Emit).flat_map(|it| it.arguments.iter().skip(1));
        for kind in emitted.copied().collect::<Vec<_>>() {
            for word in self.literals(kind) {
                let shown = names.0.get(&Id::from(&*word.text)).and_then(|name| name.text.as_deref());
                if let Some(shown) = shown.filter(|&shown| shown != word.text) {
                    let message = format!("text ignores case, so this would be emitted as {shown:?}; spell them alike");
                    self.problems.error(word.span, message);
                }
            }
        }
    }

    /// Warns of a thing's own fact that is read and never set.
    pub(super) fn check_own_facts(&mut self) {
        let [read, set] = [Call::OwnFact, Call::SetOwnFact].map(|call| {
            let uses = self.uses.iter().filter(|it| it.call == call);
            let kinds: Vec<Type> = uses.filter_map(|it| it.arguments.get(1).copied()).collect();
            let words = kinds.into_iter().flat_map(|kind| self.literals(kind));
            words.map(|word| (Id::from(&*word.text), word.span)).collect::<BTreeMap<_, _>>()
        });
        for (id, &span) in read.iter().filter(|(id, _)| !set.contains_key(id)) {
            let hint = did_you_mean(id, set.keys().take(256).map(|id| &**id));
            self.problems.warn(span, format_args!("nothing sets the fact `{id}` of anything, so it is always 0{hint}"));
        }
    }

    pub(super) fn mentions(&mut self, handlers: &[Located]) -> Vec<Mention> {
        let mut mentions = Vec::new();
        let mut seen = BTreeSet::new();
        let mut add = |place, noun, word: &Word, action: Option<&Word>| {
            if seen.insert((place, word.span, action.map(|action| action.span))) {
                let action = action.map(|action| action.text.clone());
                mentions.push(Mention { place, noun, id: word.text.clone(), action, span: word.span });
            }
        };
        for Located { handler, of, .. } in handlers {
            let key =
                [(Occasion::Trigger, "trigger"), (Occasion::Timer, "timer")].into_iter().find(|it| it.0 == handler.on);
            for ((_, key), word) in key.into_iter().flat_map(|key| of.iter().map(move |word| (key, word))) {
                add(("ScriptDef", key), "name", word, None);
            }
        }
        for used in std::mem::take(&mut self.uses) {
            let Some(&(_, at, noun, place)) = LIKE_KEYS.iter().find(|like| like.0 == used.call) else { continue };
            let action = used.arguments.get(1).filter(|_| used.call == Call::Signal);
            let actions = action.map(|&kind| self.literals(kind)).unwrap_or_default();
            let words = self.literals(used.arguments[at]);
            let actions = || actions.iter().map(Some).chain(actions.is_empty().then_some(None));
            for (word, action) in words.iter().flat_map(|word| actions().map(move |it| (word, it))).take(MOST_MENTIONS)
            {
                add(place, noun, word, action);
            }
        }
        mentions
    }
}

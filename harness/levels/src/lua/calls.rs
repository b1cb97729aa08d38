//! Checks calls, methods and fields. A script's own function is written out where it is called, with that call's types.

use tickwire_sim::internal::{Call, Op, did_you_mean};

use super::coder::{Coder, Definition, Frame};
use super::library::{Entry, HOOKS, LIBRARY, MISSING, SPECIAL};
use super::syntax::{Expression, Function, Span, Word};
use super::types::{Sort, Type};

fn is_global(entry: &Entry) -> bool {
    !entry.signature.name().starts_with("thing") && !entry.signature.name().starts_with("actor")
}

impl Coder<'_> {
    /// `name` is a name or a path such as `math.floor`.
    pub(super) fn unknown_name(&mut self, name: &str, span: Span) -> Type {
        let root = name.split('.').next().unwrap_or_default();
        let built_in = || LIBRARY.iter().filter(|it| is_global(it)).map(|it| it.signature.name()).chain(SPECIAL);
        let instead = MISSING.iter().find(|(names, _)| names.split(' ').any(|it| it == name || it == root));
        let message = match instead {
            Some((_, instead)) => format!("there is no `{name}`; {instead}"),
            None if name == "facts" => "name a fact, as in `facts.opened`".into(),
            None if name == "ipairs" => "`ipairs` goes only in `for index, item in ipairs(list)`".into(),
            None if built_in().any(|it| it == name) => format!("a function is no value; call it, as `{name}(...)`"),
            None if HOOKS.iter().any(|hook| hook.signature.name() == name) => {
                format!("`{name}` goes at the top of a file, outside any function")
            }
            None => {
                let locals = self.frames.last().into_iter().flat_map(|frame| &frame.locals).map(|it| &*it.name);
                let visible = self.definitions.keys().filter(|key| key.0.is_none_or(|file| file == span.file));
                let known = locals.chain(visible.map(|key| key.1)).chain(built_in().map(|it| -> &str { it }));
                let hint = Some(did_you_mean(name, known)).filter(|hint| hint.ends_with('?'));
                format!("there is no `{name}`{}", hint.as_deref().unwrap_or("; an id goes in quotes"))
            }
        };
        self.error(span, message)
    }

    /// Checks the arguments after those that are on the stack, and calls.
    fn library_call(&mut self, entry: &Entry, mut kinds: Vec<Type>, arguments: &[Expression], span: Span) -> Type {
        let signature = entry.signature;
        let least = signature.parameters().filter(|it| !it.is_optional).count();
        if !(least..=signature.parameters().count()).contains(&arguments.len()) {
            return self.error(span, format_args!("the arguments do not fit `{}`", signature.0));
        }
        kinds.extend(arguments.iter().zip(signature.parameters()).map(|(it, wanted)| self.typed(it, wanted.kind)));
        self.call(entry.call, &kinds, span);
        match signature.result() {
            Some(result) => self.type_named(result),
            None => self.types.add(Sort::Nothing),
        }
    }

    /// The entry for a method, whose `mark` is a colon, or for a field.
    fn member(&mut self, of: &Expression, mark: char, name: &Word) -> Result<(&'static Entry, Type), Type> {
        let kind = self.expression(of);
        let sort = self.types.sort(kind);
        let members = || LIBRARY.iter().filter(|it| !is_global(it)).map(|it| (it, it.signature.name().split_at(5)));
        let text = &*name.text;
        let message = match members().find(|(_, (_, own))| own[1..] == *text) {
            _ if sort == Sort::Text => format!("text has no `{text}`; for a prop, write `prop(id){mark}{text}`"),
            _ if !sort.is_thing() && sort != Sort::Unknown => format!("{} has no `{text}`", sort.noun()),
            Some((_, ("actor", _))) if sort == Sort::Prop => format!("only an actor has `{text}`, and this is a prop"),
            Some((entry, (_, own))) if own.starts_with(mark) => return Ok((entry, kind)),
            Some((_, (_, own))) if mark == '.' => format!("this is a method; write `{own}(...)`, with a colon"),
            Some((_, (_, own))) => format!("this is a field; write `{own}`, with a dot and no brackets"),
            None if ["facts", "skills"].contains(&text) => format!("name one, as in `.{text}.luck`"),
            None => {
                let known = members().map(|(_, (_, own))| &own[1..]).chain(["facts", "skills"]);
                format!("there is no `{text}`{}", did_you_mean(text, known))
            }
        };
        Err(self.error(name.span, message))
    }

    pub(super) fn field(&mut self, whole: &Expression, of: &Expression, field: &Word) -> Type {
        match whole.path().filter(|(root, _)| !self.is_own(root, of.span)) {
            Some((root, path)) if self.is_namespace(root) => self.unknown_name(&path, whole.span),
            _ => match self.member(of, '.', field) {
                Ok((entry, kind)) => self.library_call(entry, vec![kind], &[], whole.span),
                Err(unknown) => unknown,
            },
        }
    }

    fn is_namespace(&self, name: &str) -> bool {
        ["math", "table", "on", "can"].contains(&name) || MISSING.iter().any(|it| it.0.split(' ').any(|it| it == name))
    }

    pub(super) fn method_call(&mut self, of: &Expression, name: &Word, arguments: &[Expression], span: Span) -> Type {
        match self.member(of, ':', name) {
            Ok((entry, kind)) => self.library_call(entry, vec![kind], arguments, span),
            Err(unknown) => unknown,
        }
    }

    pub(super) fn function_call(&mut self, function: &Expression, arguments: &[Expression], span: Span) -> Type {
        if let Some(own) = self.own_function(function) {
            return self.write_out(own, arguments, span, false);
        }
        let path = function.path().filter(|(root, _)| !self.is_own(root, function.span));
        let Some((_, name)) = path.filter(|(root, path)| root == path || self.is_namespace(root)) else {
            let kind = self.expression(function);
            return match self.types.sort(kind) {
                Sort::Unknown => kind,
                sort => self.error(function.span, format_args!("this is {}, and cannot be called", sort.noun())),
            };
        };
        let usage = match (&*name, arguments) {
            ("wait", [seconds]) => return self.wait(seconds, span),
            ("table.insert", [list, item]) => return self.change_list(Call::Append, list, None, Some(item), span),
            ("table.remove", [list] | [list, _]) => {
                return self.change_list(Call::RemoveItem, list, arguments.get(1), None, span);
            }
            ("wait", _) => "wait(seconds)",
            ("table.insert", _) => "table.insert(list, item)",
            ("table.remove", _) => "table.remove(list, index?)",
            _ => {
                return match LIBRARY.iter().find(|entry| entry.signature.name() == name) {
                    Some(entry) => self.library_call(entry, Vec::new(), arguments, span),
                    None => self.unknown_name(&name, function.span),
                };
            }
        };
        self.error(span, format_args!("the arguments do not fit `{usage}`"))
    }

    fn wait(&mut self, seconds: &Expression, span: Span) -> Type {
        if self.is_gate {
            self.error(span, "a `can` function answers at once, and cannot wait");
        }
        self.typed(seconds, "number");
        self.push(Op::Wait, 0, span);
        self.types.add(Sort::Nothing)
    }

    fn change_list(
        &mut self,
        call: Call,
        list: &Expression,
        index: Option<&Expression>,
        new: Option<&Expression>,
        span: Span,
    ) -> Type {
        let (list, item) = self.list(list);
        self.types.facts(list).changes.push(span);
        let index = index.map(|index| self.typed(index, "number"));
        if let Some(new) = new {
            let kind = self.value(new);
            self.join(item, kind, new.span);
        }
        self.operate(call, 1 + usize::from(index.is_some()) + usize::from(new.is_some()), span);
        if new.is_some() { self.types.add(Sort::Nothing) } else { item }
    }
}

impl<'a> Coder<'a> {
    pub(super) fn own_function(&self, name: &Expression) -> Option<&'a Function> {
        let (root, _) = name.path().filter(|(root, path)| root == path && self.local(root).is_none())?;
        if let Definition::Function(function) = self.definition(root, name.span)? { Some(function) } else { None }
    }

    /// With `answers`, it returns what a gate does.
    pub(super) fn write_out(
        &mut self,
        function: &Function,
        arguments: &[Expression],
        span: Span,
        answers: bool,
    ) -> Type {
        let wanted = function.parameters.len();
        self.called.push(function.span);
        if self.frames.iter().any(|frame| frame.of == function.span) {
            return self.error(span, "a function cannot call itself, even through another; use a `for` loop");
        } else if arguments.len() != wanted {
            return self.error(
                span,
                format_args!("this gives {} arguments, and the function takes {wanted}", arguments.len()),
            );
        }
        let kinds: Vec<Type> = arguments.iter().map(|argument| self.value(argument)).collect();
        self.body(function, &kinds, answers)
    }

    /// A function whose arguments are on the stack. Its result takes their place.
    pub(super) fn body(&mut self, function: &Function, kinds: &[Type], answers: bool) -> Type {
        self.frames.push(Frame::new(function.span, self.height.saturating_sub(kinds.len() as u16), answers));
        for (at, (name, &kind)) in function.parameters.iter().zip(kinds).enumerate() {
            self.declare(name, kind, kinds.len() - 1 - at);
        }
        // A handler that is no gate needs no result.
        if !self.block(&function.body) && (answers || self.frames.len() > 1) {
            self.leave(&[], function.span);
        }
        let Frame { exit, result, .. } = self.frames.pop().expect("it was pushed above");
        for jump in exit.jumps {
            self.land(jump);
        }
        self.height = exit.height.saturating_add(1);
        result.unwrap_or_else(|| self.types.add(Sort::Unknown))
    }
}

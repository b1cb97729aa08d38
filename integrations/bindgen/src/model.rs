//! The API as every language sees it.

use heck::ToSnakeCase;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Bool,
    U8,
    I32,
    U32,
    U64,
    /// A `u64` that is never too large for a JavaScript number.
    Tick,
    F32,
    F64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Scalar(Scalar),
    Text,
    Enum(String),
    Struct(String),
    List(Box<Type>),
    /// Only ever a result, and of a struct.
    Optional(Box<Type>),
    /// Only ever a parameter or a result.
    Object(String),
}

impl Type {
    pub(crate) fn is_bytes(&self) -> bool {
        matches!(self, Self::List(item) if **item == Self::Scalar(Scalar::U8))
    }
}

/// A struct's field, or a parameter.
#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) doc: String,
    pub(crate) sort: Type,
}

#[derive(Debug)]
pub(crate) struct Variant {
    pub(crate) name: String,
    pub(crate) doc: String,
}

/// A type of the API, and its fields, variants or functions.
#[derive(Debug)]
pub(crate) struct Named<Part> {
    pub(crate) name: String,
    pub(crate) doc: String,
    pub(crate) parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Receiver {
    None,
    Shared,
    Mutable,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) object: String,
    pub(crate) name: String,
    pub(crate) doc: String,
    pub(crate) receiver: Receiver,
    pub(crate) takes_rules: bool,
    pub(crate) parameters: Vec<Field>,
    pub(crate) result: Option<Type>,
    pub(crate) is_fallible: bool,
    /// Its result is good until the next call, so a binding can fill the same memory each time.
    pub(crate) is_reused: bool,
}

impl Function {
    pub(crate) fn symbol(&self) -> String {
        format!("tw_{}_{}", self.object.to_snake_case(), self.name)
    }

    /// Whether a language that has properties makes it one.
    pub(crate) fn is_property(&self) -> bool {
        self.receiver == Receiver::Shared
            && self.parameters.is_empty()
            && matches!(self.result, Some(Type::Scalar(_) | Type::Text))
    }
}

/// All that is public in `tickwire-api`.
#[derive(Debug, Default)]
pub struct Api {
    pub(crate) enums: Vec<Named<Variant>>,
    /// Each comes after those that it holds.
    pub(crate) structs: Vec<Named<Field>>,
    pub(crate) objects: Vec<Named<Function>>,
}

impl Api {
    pub(crate) fn functions(&self) -> impl Iterator<Item = &Function> {
        self.objects.iter().flat_map(|object| &object.parts)
    }

    pub(crate) fn fields_of(&self, name: &str) -> &[Field] {
        self.structs.iter().find(|it| it.name == name).map_or(&[], |it| &it.parts)
    }

    /// Whether a struct goes into some call. No such struct comes out of any.
    pub(crate) fn is_input(&self, name: &str) -> bool {
        let own = Type::Struct(name.into());
        let mut parameters = self.functions().flat_map(|function| &function.parameters);
        parameters.any(|it| it.sort == own || matches!(&it.sort, Type::List(item) if **item == own))
    }

    /// Each type that some struct or result has a list of.
    pub(crate) fn listed(&self) -> Vec<&Type> {
        let fields = self.structs.iter().flat_map(|it| &it.parts).map(|field| &field.sort);
        let mut items = Vec::new();
        for sort in fields.chain(self.functions().filter_map(|function| function.result.as_ref())) {
            if let Type::List(item) = sort
                && !items.contains(&&**item)
            {
                items.push(&**item);
            }
        }
        items
    }

    /// A doc comment's lines, with each name in backticks that is a function's or a field's put through `spell`.
    pub(crate) fn doc_lines(&self, doc: &str, spell: impl Fn(&str) -> String, code: [&str; 2]) -> Vec<String> {
        let is_member = |word: &str| {
            self.functions().any(|it| it.name == word)
                || self.structs.iter().flat_map(|it| &it.parts).any(|it| it.name == word)
        };
        let piece = |(at, piece): (usize, &str)| match at % 2 {
            0 => piece.into(),
            _ => [code[0], &if is_member(piece) { spell(piece) } else { piece.into() }, code[1]].concat(),
        };
        doc.split('`').enumerate().map(piece).collect::<String>().lines().map(String::from).collect()
    }
}

/// Lines as a `/** */` comment.
pub(crate) fn block_comment(indent: &str, lines: &[String]) -> String {
    match lines {
        [only] => format!("{indent}/** {only} */"),
        _ => {
            let body: String =
                lines.iter().map(|line| format!("{indent} * {line}").trim_end().to_owned() + "\n").collect();
            format!("{indent}/**\n{body}{indent} */")
        }
    }
}

//! `tickwire.h`.

use heck::{ToShoutySnakeCase, ToSnakeCase};

use crate::model::{Api, Field, Function, Named, Receiver, Scalar, Type, Variant, block_comment};

pub(crate) fn c_type(sort: &Type) -> String {
    match sort {
        Type::Scalar(scalar) => match scalar {
            Scalar::Bool => "bool",
            Scalar::U8 => "uint8_t",
            Scalar::I32 => "int32_t",
            Scalar::U32 => "uint32_t",
            Scalar::U64 | Scalar::Tick => "uint64_t",
            Scalar::F32 => "float",
            Scalar::F64 => "double",
        }
        .into(),
        Type::Text => "const char *".into(),
        Type::Enum(name) | Type::Struct(name) | Type::Object(name) => format!("tw_{}", name.to_snake_case()),
        Type::List(_) if sort.is_bytes() => "tw_bytes".into(),
        Type::List(item) if **item == Type::Text => "tw_text_list".into(),
        Type::List(item) => format!("tw_{}_list", c_type(item).trim_start_matches("tw_").trim_end_matches("_t")),
        Type::Optional(item) => format!("const {} *", c_type(item)),
    }
}

fn declare(sort: &Type, name: &str) -> String {
    let sort = c_type(sort);
    if sort.ends_with('*') { sort + name } else { format!("{sort} {name}") }
}

fn signature(function: &Function) -> String {
    let object = Type::Object(function.object.clone());
    let receiver = (function.receiver != Receiver::None).then(|| declare(&object, &function.object.to_snake_case()));
    let parameter = |Field { name, sort, .. }: &Field| match sort {
        Type::List(item) => format!("const {} *{name}, size_t {name}_count", c_type(item)),
        Type::Struct(_) => format!("const {} *{name}", c_type(sort)),
        _ => declare(sort, name),
    };
    let all = receiver.into_iter().chain(function.parameters.iter().map(parameter));
    let all: Vec<String> = all.chain(function.result.iter().map(|sort| declare(sort, "*out"))).collect();
    format!("tw_status {}({});", function.symbol(), all.join(", "))
}

impl Api {
    fn c_doc(&self, indent: &str, doc: &str) -> String {
        let spell = |word: &str| self.functions().find(|it| it.name == word).map_or(word.into(), Function::symbol);
        block_comment(indent, &self.doc_lines(doc, spell, ["`"; 2]))
    }

    fn write_c_enum(&self, text: &mut String, Named { name, doc, parts }: &Named<Variant>) {
        let is_status = name == "ErrorKind";
        let (own, prefix) = match is_status {
            true => ("tw_status".into(), "ERROR".into()),
            false => (c_type(&Type::Enum(name.clone())), name.trim_end_matches("Kind").to_shouty_snake_case()),
        };
        put!(text, "{}\ntypedef enum {own} {{", self.c_doc("", doc));
        if is_status {
            put!(text, "    /** It did not fail. */\n    TW_OK,");
        }
        for Variant { name, doc } in parts {
            put!(text, "{}\n    TW_{prefix}_{},", self.c_doc("    ", doc), name.to_shouty_snake_case());
        }
        put!(text, "}} {own};\n");
    }

    fn write_c_list(&self, text: &mut String, item: &Type) {
        if self.listed().contains(&item) {
            let own = c_type(&Type::List(item.clone().into()));
            let item = if *item == Type::Text { "char *const".into() } else { c_type(item) };
            put!(text, "typedef struct {own} {{\n    const {item} *items;\n    size_t count;\n}} {own};\n");
        }
    }

    /// The C header.
    pub fn c_header(&self) -> String {
        let mut text = String::new();
        for item in &self.enums {
            self.write_c_enum(&mut text, item);
        }
        for item in self.listed().into_iter().filter(|it| !matches!(it, Type::Struct(_))) {
            self.write_c_list(&mut text, item);
        }
        for Named { name, doc, parts } in &self.structs {
            let sort = Type::Struct(name.clone());
            put!(text, "{}\ntypedef struct {} {{", self.c_doc("", doc), c_type(&sort));
            for Field { name, doc, sort } in parts {
                put!(text, "{}\n    {};", self.c_doc("    ", doc), declare(sort, name));
            }
            put!(text, "}} {};\n", c_type(&sort));
            self.write_c_list(&mut text, &sort);
        }
        for Named { name, doc, .. } in &self.objects {
            let own = name.to_snake_case();
            put!(text, "{}\ntypedef uint32_t tw_{own};\n", self.c_doc("", doc));
            put!(
                text,
                "/** Frees it, and all that its calls have given. */\ntw_status tw_{own}_dispose(tw_{own} {own});\n"
            );
        }
        for function in self.functions() {
            put!(text, "{}\n{}\n", self.c_doc("", &function.doc), signature(function));
        }
        fill(include_str!("../../c/include/tickwire.h"), &text)
    }
}

/// Puts generated text in place of the marker in a file that is written by hand.
pub(crate) fn fill(outline: &str, text: &str) -> String {
    format!("/* {} */\n\n{}", crate::NOTICE, outline.replace("/* GENERATED */", text.trim_end()))
}

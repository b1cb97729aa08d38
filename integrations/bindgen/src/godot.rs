//! The API as Godot classes, for `tickwire-godot` to include. An enum is its variant's name, as in JavaScript.

use heck::ToSnakeCase;

use crate::model::{Api, Field, Function, Named, Receiver, Type, Variant};
use crate::rust::owned;

/// Godot has a type of its own for this one.
const VECTOR: &str = "Vec3";

/// The type that GDScript sees. An object or a struct may be null.
fn in_godot(sort: &Type) -> String {
    match sort {
        Type::List(_) if sort.is_bytes() => "PackedByteArray".into(),
        Type::List(item)
            if let Type::Struct(name) = &**item
                && name != VECTOR =>
        {
            format!("Array<Gd<Tickwire{name}>>")
        }
        Type::List(item) => format!("Array<{}>", in_godot(item)),
        Type::Optional(item) => in_godot(item),
        Type::Struct(name) if name == VECTOR => "Vector3".into(),
        Type::Struct(name) | Type::Object(name) => format!("Option<Gd<Tickwire{name}>>"),
        Type::Text | Type::Enum(_) => "GString".into(),
        Type::Scalar(_) => match &*owned(sort) {
            "bool" => "bool",
            "f32" | "f64" => "f64",
            _ => "i64",
        }
        .into(),
    }
}

impl Api {
    /// A doc comment, which for an enum also lists its words.
    fn godot_doc(&self, doc: &str, sorts: &[&Type]) -> String {
        let mut doc = doc.to_owned();
        for Named { parts, .. } in self.enums.iter().filter(|it| sorts.contains(&&Type::Enum(it.name.clone()))) {
            doc.extend(parts.iter().map(|it| format!("\n\n`\"{}\"`: {}", it.name.to_snake_case(), it.doc)));
        }
        format!("#[doc = {doc:?}]")
    }

    fn write_class(&self, text: &mut String, Named { name, doc, parts }: &Named<Field>) {
        put!(text, "#[doc = {doc:?}]\n#[derive(GodotClass)]\n#[class(init, base = RefCounted)]");
        put!(text, "pub(crate) struct Tickwire{name} {{");
        for Field { name, doc, sort } in parts {
            put!(text, "    {}\n    #[var]\n    pub(crate) {name}: {},", self.godot_doc(doc, &[sort]), in_godot(sort));
        }
        put!(text, "}}");
        let field = |Field { name, .. }: &Field| match &**name {
            // North is along -z, and a size has no sign.
            "size" => "size: Lower::<Vector3>::lower(&self.size).abs()".into(),
            _ => format!("{name}: self.{name}.lower()"),
        };
        if self.is_input(name) {
            let names: Vec<&str> = parts.iter().map(|it| &*it.name).collect();
            put!(text, "input_class!(api::{name}, Tickwire{name}, [{}]);", names.join(", "));
        } else {
            let fields = parts.iter().map(field).collect::<Vec<_>>().join(", ");
            put!(text, "impl Lower<Gd<Tickwire{name}>> for api::{name} {{");
            put!(
                text,
                "    fn lower(&self) -> Gd<Tickwire{name}> {{ Gd::from_object(Tickwire{name} {{ {fields} }}) }}\n}}"
            );
            put!(text, "output_class!(api::{name}, Tickwire{name});");
        }
    }

    fn write_method(&self, text: &mut String, function: &Function) {
        let Function { object, name, doc, receiver, parameters, result, .. } = function;
        let own = match receiver {
            Receiver::None => None,
            Receiver::Shared | Receiver::Mutable => Some("&mut self".to_owned()),
        };
        let declared =
            own.into_iter().chain(parameters.iter().map(|it| format!("{}: {}", it.name, in_godot(&it.sort))));
        let given = result.as_ref().map_or("global::Error".into(), in_godot);
        put!(text, "    {}", self.godot_doc(doc, &parameters.iter().map(|it| &it.sort).collect::<Vec<_>>()));
        put!(text, "    #[func]\n    fn {name}({}) -> {given} {{", declared.collect::<Vec<_>>().join(", "));
        put!(
            text,
            "        {}(\"Tickwire{object}.{name}\", || {{",
            if result.is_some() { "report" } else { "report_status" }
        );
        let mut passed = Vec::from_iter(function.takes_rules.then(|| "rules()".to_owned()));
        for Field { name, sort, .. } in parameters {
            put!(text, "            let {name}: {} = argument({name:?}, &{name})?;", owned(sort));
            passed.push(format!("{}{name}", if matches!(sort, Type::Scalar(_) | Type::Enum(_)) { "" } else { "&" }));
        }
        let callee = if *receiver == Receiver::None { format!("api::{object}::") } else { "this.".into() };
        let call = format!("{callee}{name}({}){}", passed.join(", "), if function.is_fallible { "?" } else { "" });
        let call = match result {
            None => format!("{{ {call}; Ok(()) }}"),
            Some(Type::Object(made)) => {
                format!("Ok(Some(Gd::from_object(Tickwire{made} {{ held: Held::new({call}) }})))")
            }
            Some(_) => format!("Ok({call}.lower())"),
        };
        if *receiver == Receiver::None {
            put!(text, "            {call}\n        }})\n    }}");
        } else {
            put!(text, "            self.held.with(|this| {call})\n        }})\n    }}");
        }
    }

    /// The Rust side of the Godot extension.
    pub fn godot_classes(&self) -> String {
        let mut text = format!("// {}\n", crate::NOTICE);
        for Named { name, parts, .. } in &self.enums {
            let word = |it: &Variant| format!("{} = {:?}", it.name, it.name.to_snake_case());
            put!(text, "words!({name}, [{}]);", parts.iter().map(word).collect::<Vec<_>>().join(", "));
        }
        for item in self.structs.iter().filter(|it| it.name != VECTOR) {
            self.write_class(&mut text, item);
        }
        for Named { name, doc, parts } in &self.objects {
            put!(text, "#[doc = {doc:?}]\n#[derive(GodotClass)]\n#[class(no_init, base = RefCounted)]");
            put!(text, "pub(crate) struct Tickwire{name} {{ pub(crate) held: Held<api::{name}> }}");
            put!(text, "#[godot_api]\nimpl Tickwire{name} {{");
            for function in parts {
                self.write_method(&mut text, function);
            }
            put!(text, "}}");
        }
        text
    }
}

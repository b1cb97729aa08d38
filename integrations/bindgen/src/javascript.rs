//! The JavaScript classes, with JSDoc from which TypeScript makes the declarations. They read and write wasm32's C structs.

use heck::{ToLowerCamelCase, ToSnakeCase};

use crate::model::{Api, Field, Function, Named, Receiver, Scalar, Type, Variant, block_comment};

#[derive(Clone, Copy)]
struct Layout {
    size: usize,
    alignment: usize,
}

fn js_type(sort: &Type, is_input: bool) -> String {
    match sort {
        Type::Scalar(Scalar::Bool) => "boolean".into(),
        Type::Scalar(Scalar::U64) => if is_input { "bigint | number" } else { "bigint" }.into(),
        Type::Scalar(_) => "number".into(),
        Type::Text => "string".into(),
        Type::Enum(name) | Type::Struct(name) | Type::Object(name) => name.clone(),
        Type::List(_) if sort.is_bytes() => "Uint8Array".into(),
        Type::List(item) if is_input => format!("ReadonlyArray<{}>", js_type(item, true)),
        Type::List(item) => format!("{}[]", js_type(item, false)),
        Type::Optional(item) => format!("{} | null", js_type(item, false)),
    }
}

/// The runtime's name for a type that it reads, checks and writes by itself.
fn word(sort: &Type) -> Option<String> {
    match sort {
        Type::Scalar(scalar) => Some(format!("{scalar:?}").to_lowercase()),
        Type::Text => Some("text".into()),
        _ => sort.is_bytes().then(|| "bytes".into()),
    }
}

impl Api {
    fn layout(&self, sort: &Type) -> Layout {
        let square = |size| Layout { size, alignment: size };
        match sort {
            Type::Scalar(Scalar::Bool | Scalar::U8) => square(1),
            Type::Scalar(Scalar::U64 | Scalar::Tick | Scalar::F64) => square(8),
            Type::List(_) => Layout { size: 8, alignment: 4 },
            Type::Struct(name) => self.offsets(name).1,
            _ => square(4),
        }
    }

    fn offsets(&self, name: &str) -> (Vec<usize>, Layout) {
        let mut whole = Layout { size: 0, alignment: 1 };
        let mut offsets = Vec::new();
        for Layout { size, alignment } in self.fields_of(name).iter().map(|field| self.layout(&field.sort)) {
            let offset = whole.size.next_multiple_of(alignment);
            offsets.push(offset);
            whole = Layout { size: offset + size, alignment: whole.alignment.max(alignment) };
        }
        (offsets, Layout { size: whole.size.next_multiple_of(whole.alignment), ..whole })
    }

    /// A function from an address to a value.
    fn reader(&self, sort: &Type) -> String {
        match sort {
            _ if let Some(word) = word(sort) => format!("read.{word}"),
            Type::Enum(name) => format!("read.oneOf({name}Names)"),
            Type::List(item) => format!("read.list({}, {})", self.layout(item).size, self.reader(item)),
            Type::Optional(item) => format!("read.optional({})", self.reader(item)),
            Type::Object(name) => format!("(at) => new {name}(own, read.u32(at))"),
            _ => format!("read{}", js_type(sort, false)),
        }
    }

    /// A function that checks a value, and puts it at an address.
    fn writer(&self, sort: &Type) -> String {
        match sort {
            _ if let Some(word) = word(sort) => format!("write.{word}"),
            Type::List(item) => format!("write.list({}, {})", self.layout(item).size, self.writer(item)),
            _ => format!("write{}", js_type(sort, true)),
        }
    }

    fn js_doc(&self, doc: &str) -> Vec<String> {
        self.doc_lines(doc, |it| it.to_lower_camel_case(), ["`"; 2])
    }

    fn write_js_enum(&self, text: &mut String, Named { name, doc, parts }: &Named<Variant>) {
        let quoted = |variant: &Variant| format!("{:?}", variant.name.to_lower_camel_case());
        let names: Vec<String> = parts.iter().map(quoted).collect();
        let mut lines = self.js_doc(doc);
        lines.extend(parts.iter().map(|it| format!("- `{}`: {}", quoted(it), self.js_doc(&it.doc).join(" "))));
        lines.push(format!("@typedef {{{}}} {name}", names.join(" | ")));
        put!(
            text,
            "{}\n/** @type {{{name}[]}} */\nconst {name}Names = [{}];\n",
            block_comment("", &lines),
            names.join(", ")
        );
    }

    fn write_js_struct(&self, text: &mut String, Named { name, doc, parts }: &Named<Field>) {
        let is_input = self.is_input(name);
        let mut lines = self.js_doc(doc);
        lines.push(format!("@typedef {{object}} {name}"));
        let mut fields = String::new();
        for (Field { name, doc, sort }, offset) in parts.iter().zip(self.offsets(name).0) {
            let name = name.to_lower_camel_case();
            let shown = if is_input { format!("[{name}]") } else { name.clone() };
            lines.push(format!("@property {{{}}} {shown} {}", js_type(sort, is_input), self.js_doc(doc).join(" ")));
            match is_input {
                true => put!(fields, "  {name}: [{offset}, {}],", self.writer(sort)),
                false => put!(fields, "  {name}: {}(at + {offset}),", self.reader(sort)),
            }
        }
        put!(text, "{}\n", block_comment("", &lines));
        match is_input {
            true => put!(text, "const write{name} = write.struct({{\n{fields}}});\n"),
            false => {
                put!(text, "/** @type {{(at: number) => {name}}} */\nconst read{name} = (at) => ({{\n{fields}}});\n")
            }
        }
    }

    fn write_js_function(&self, text: &mut String, function: &Function) {
        let is_static = function.receiver == Receiver::None;
        let mut lines = self.js_doc(&function.doc);
        let mut declared = Vec::new();
        let mut passed =
            Vec::from_iter((!is_static).then(|| format!("pass.object(this, {}, \"this\")", function.object)));
        for Field { name, sort, .. } in &function.parameters {
            let name = name.to_lower_camel_case();
            let has_default = is_static && matches!(sort, Type::Struct(_));
            lines.push(format!(
                "@param {{{}}} {}",
                js_type(sort, true),
                if has_default { format!("[{name}]") } else { name.clone() }
            ));
            declared.push(if has_default { format!("{name} = {{}}") } else { name.clone() });
            passed.push(match sort {
                Type::Scalar(_) | Type::Text => format!("pass.{}({name}, {name:?})", word(sort).unwrap_or_default()),
                Type::Enum(own) => format!("pass.oneOf({name}, {own}Names, {name:?})"),
                Type::Object(own) => format!("pass.object({name}, {own}, {name:?})"),
                Type::List(_) => format!("...pass.list({name}, {}, {name:?})", self.writer(sort)),
                _ => format!("pass.struct({name}, {}, {}, {name:?})", self.layout(sort).size, self.writer(sort)),
            });
        }
        lines.extend(function.result.iter().map(|sort| format!("@returns {{{}}}", js_type(sort, false))));
        let result =
            function.result.as_ref().map(|sort| format!(", {}, {}", self.layout(sort).size, self.reader(sort)));
        let prefix = if is_static {
            "static "
        } else if function.is_property() {
            "get "
        } else {
            ""
        };
        put!(text, "\n{}", block_comment("  ", &lines));
        put!(text, "  {prefix}{}({}) {{", function.name.to_lower_camel_case(), declared.join(", "));
        let start = if result.is_some() { "return ask" } else { "call" };
        put!(
            text,
            "    {start}({:?}, () => [{}]{});\n  }}",
            function.symbol(),
            passed.join(", "),
            result.unwrap_or_default()
        );
    }

    /// The JavaScript module.
    pub fn javascript(&self) -> String {
        let mut text = format!("// {}\n\n", crate::NOTICE);
        put!(text, "import {{ NativeObject, ask, call, errorKinds, own, pass, read, write }} from \"./runtime.js\";\n");
        put!(text, "export {{ TickwireError }} from \"./runtime.js\";\n");
        for item in &self.enums {
            self.write_js_enum(&mut text, item);
        }
        put!(text, "errorKinds.push(...ErrorKindNames);\n");
        for item in &self.structs {
            self.write_js_struct(&mut text, item);
        }
        for Named { name, doc, parts } in &self.objects {
            put!(text, "{}\nexport class {name} extends NativeObject {{", block_comment("", &self.js_doc(doc)));
            put!(
                text,
                "  /**\n   * Not for games, which get one from a static function.\n   * @param {{symbol}} token\n   * @param {{number}} handle\n   */"
            );
            put!(
                text,
                "  constructor(token, handle) {{\n    super(token, handle, \"tw_{}_dispose\");\n  }}",
                name.to_snake_case()
            );
            for function in parts {
                self.write_js_function(&mut text, function);
            }
            put!(text, "}}\n");
        }
        text.trim_end().to_owned() + "\n"
    }
}

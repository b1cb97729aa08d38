//! The C# types and classes. What comes out is copied into structs and array segments, which a frame takes from a pool.

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};

use crate::model::{Api, Field, Function, Named, Receiver, Scalar, Type, Variant};

/// The structs whose lists are filled again on the next frame. Those of any other can be kept.
const POOLED: [&str; 2] = ["Frame", "Datagram"];

fn scalar(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::U8 => "byte",
        Scalar::I32 => "int",
        Scalar::U32 => "uint",
        Scalar::U64 | Scalar::Tick => "ulong",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    }
}

/// The type of what comes out.
fn output(sort: &Type) -> String {
    match sort {
        Type::Scalar(own) => scalar(*own).into(),
        Type::Text => "string".into(),
        Type::Enum(name) | Type::Struct(name) | Type::Object(name) => name.clone(),
        Type::List(item) => format!("ArraySegment<{}>", output(item)),
        Type::Optional(item) => format!("{}?", output(item)),
    }
}

/// The type of a field that goes in. Null stands for empty.
fn input(sort: &Type) -> String {
    match sort {
        Type::Text => "string?".into(),
        Type::List(item) => format!("{}[]?", output(item)),
        _ => output(sort),
    }
}

fn raw(sort: &Type) -> String {
    match sort {
        Type::Scalar(Scalar::Bool) => "byte".into(),
        Type::Text => "byte*".into(),
        Type::Struct(name) => format!("Raw{name}"),
        Type::List(_) => "RawList".into(),
        Type::Optional(item) => format!("{}*", raw(item)),
        Type::Object(_) => "uint".into(),
        Type::Scalar(_) | Type::Enum(_) => output(sort),
    }
}

fn read(sort: &Type, value: &str) -> String {
    match sort {
        Type::Scalar(Scalar::Bool) => format!("{value} != 0"),
        Type::Scalar(_) | Type::Enum(_) => value.into(),
        Type::Text => format!("reader.Text({value})"),
        Type::Struct(name) => format!("Raw{name}.Read(&{value}, reader)"),
        Type::List(item) if matches!(**item, Type::Scalar(_)) => format!("reader.Copy<{}>({value})", output(item)),
        Type::List(item) if matches!(**item, Type::Text) => format!("reader.Texts({value})"),
        Type::List(item) => format!("{}.ReadAll({value}, reader)", raw(item)),
        Type::Optional(item) => format!("{value} == null ? null : {}.Read({value}, reader)", raw(item)),
        Type::Object(name) => format!("new {name}({value})"),
    }
}

fn write(sort: &Type, value: &str) -> String {
    match sort {
        Type::Scalar(Scalar::Bool) => format!("(byte)({value} ? 1 : 0)"),
        Type::Text => format!("inputs.Text({value})"),
        Type::List(item) => format!("inputs.Copy<{}>({value})", output(item)),
        _ => value.into(),
    }
}

/// A parameter as a game sees it, as the library does, and what lies between.
struct Parameter {
    declared: String,
    native: String,
    prepared: Option<String>,
    passed: String,
}

fn parameter(function: &Function, Field { name, sort, .. }: &Field) -> Parameter {
    let name = name.to_lower_camel_case();
    let given = format!("Inputs.Given({name}, nameof({name}))");
    let mut it = Parameter {
        declared: format!("{} {name}", output(sort)),
        native: format!("{} {name}", raw(sort)),
        prepared: None,
        passed: write(sort, &name),
    };
    match sort {
        Type::Text => it.passed = write(sort, &given),
        Type::Object(_) => it.passed = format!("inputs.Hold({given})"),
        Type::Struct(own) => {
            it.declared =
                format!("in {own} {name}{}", if function.receiver == Receiver::None { " = default" } else { "" });
            it.native = format!("Raw{own}* {name}");
            it.prepared = Some(format!("var {name}Raw = Raw{own}.Write({name}, inputs);"));
            it.passed = format!("&{name}Raw");
        }
        Type::List(item) => {
            let (declared, list) = match &**item {
                Type::Struct(own) => (format!("params {own}[] {name}"), format!("Raw{own}.WriteAll({given}, inputs)")),
                _ => (format!("ReadOnlySpan<{}> {name}", output(item)), write(sort, &name)),
            };
            it.declared = declared;
            it.native = format!("void* {name}, UIntPtr {name}Count");
            it.prepared = Some(format!("var {name}Raw = {list};"));
            it.passed = format!("{name}Raw.Items, {name}Raw.Count");
        }
        _ => {}
    }
    it
}

impl Api {
    fn csharp_doc(&self, indent: &str, doc: &str) -> String {
        let lines = self.doc_lines(
            &doc.replace('&', "&amp;").replace('<', "&lt;"),
            |it| it.to_upper_camel_case(),
            ["<c>", "</c>"],
        );
        let mut paragraphs = lines.split(String::is_empty).map(|lines| lines.join(" "));
        let summary = format!("{indent}/// <summary>{}</summary>", paragraphs.next().unwrap_or_default());
        paragraphs.fold(summary, |all, more| format!("{all}\n{indent}/// <remarks>{more}</remarks>"))
    }

    fn write_csharp_struct(&self, text: &mut String, Named { name, doc, parts }: &Named<Field>) {
        let is_input = self.is_input(name);
        put!(text, "{}\npublic record struct {name}\n{{", self.csharp_doc("", doc));
        for Field { name, doc, sort } in parts {
            let (sort, setter) = if is_input { (input(sort), "set") } else { (output(sort), "internal set") };
            put!(
                text,
                "{}\n    public {sort} {} {{ get; {setter}; }}",
                self.csharp_doc("    ", doc),
                name.to_upper_camel_case()
            );
        }
        put!(text, "}}\n\n[StructLayout(LayoutKind.Sequential)]\ninternal unsafe struct Raw{name}\n{{");
        let names = || parts.iter().map(|field| (field.name.to_upper_camel_case(), &field.sort));
        for (name, sort) in names() {
            put!(text, "    internal {} {name};", raw(sort));
        }
        let is_pooled = POOLED.contains(&&**name);
        let assign = |(name, sort): (String, &Type)| match is_input {
            true => format!("        {name} = {},\n", write(sort, &format!("own.{name}"))),
            false if matches!(sort, Type::List(_)) && !is_pooled => {
                format!("        {name} = reader.Lasting({}),\n", read(sort, &format!("raw->{name}")))
            }
            false => format!("        {name} = {},\n", read(sort, &format!("raw->{name}"))),
        };
        let assignments: String = names().map(assign).collect();
        if is_input {
            put!(
                text,
                "\n    internal static Raw{name} Write(in {name} own, Inputs inputs) => new()\n    {{\n{assignments}    }};\n"
            );
            put!(text, "    internal static RawList WriteAll({name}[] all, Inputs inputs) =>");
            put!(text, "        inputs.Copy<Raw{name}>(Array.ConvertAll(all, own => Write(own, inputs)));\n}}\n");
        } else {
            put!(
                text,
                "\n    internal static {name} Read(Raw{name}* raw, Reader reader) => new()\n    {{\n{assignments}    }};\n"
            );
            put!(text, "    internal static ArraySegment<{name}> ReadAll(RawList list, Reader reader)\n    {{");
            put!(text, "        var all = reader.Take<{name}>(list);");
            put!(
                text,
                "        for (var at = 0; at < all.Count; at++) all[at] = Read((Raw{name}*)list.Items + at, reader);"
            );
            put!(text, "        return all;\n    }}\n}}\n");
        }
    }

    fn write_csharp_function(&self, text: &mut String, natives: &mut String, function: &Function) {
        let parameters: Vec<Parameter> = function.parameters.iter().map(|it| parameter(function, it)).collect();
        let is_static = function.receiver == Receiver::None;
        let list = |first: &str, part: fn(&Parameter) -> &str, last: Option<String>| {
            let all =
                Some(first).filter(|it| !is_static && !it.is_empty()).into_iter().chain(parameters.iter().map(part));
            all.chain(last.as_deref()).collect::<Vec<_>>().join(", ")
        };
        let result = function.result.as_ref();
        let native = list("uint handle", |it| &it.native, result.map(|sort| format!("{}* result", raw(sort))));
        put!(natives, "    [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]");
        put!(natives, "    internal static extern uint {}({native});", function.symbol());

        let mut lines = Vec::from_iter((!is_static).then(|| "using var turn = TakeTurn();".to_owned()));
        lines.push("using var inputs = Inputs.Begin();".into());
        lines.extend(parameters.iter().filter_map(|it| it.prepared.clone()));
        lines.extend(result.map(|sort| format!("{} raw;", raw(sort))));
        let passed = list("Handle", |it| &it.passed, result.map(|_| "&raw".into()));
        lines.push(format!("TickwireException.Check(Native.{}({passed}));", function.symbol()));
        if let Some(sort) = result {
            if !matches!(sort, Type::Scalar(_) | Type::Object(_)) {
                lines.push(format!(
                    "var reader = {};",
                    if function.is_reused { "ReusedReader()" } else { "Reader.Fresh" }
                ));
            }
            // What comes as a list of its own has a whole array to itself.
            lines.push(format!(
                "return {}{};",
                read(sort, "raw"),
                if let Type::List(_) = sort { ".Array!" } else { "" }
            ));
        }
        let returned = match result {
            Some(Type::List(item)) => format!("{}[]", output(item)),
            _ => result.map_or("void".into(), output),
        };
        let name = function.name.to_upper_camel_case();
        put!(text, "\n{}", self.csharp_doc("    ", &function.doc));
        if function.is_property() {
            put!(text, "    public {returned} {name}\n    {{\n        get\n        {{");
            put!(text, "            {}\n        }}\n    }}", lines.join("\n            "));
        } else {
            let declared = list("", |it| &it.declared, None);
            put!(text, "    public {}{returned} {name}({declared})\n    {{", if is_static { "static " } else { "" });
            put!(text, "        {}\n    }}", lines.join("\n        "));
        }
    }

    /// The generated half of the C# library.
    pub fn csharp(&self) -> String {
        let mut text = format!("// <auto-generated>{}</auto-generated>\n#nullable enable\n", crate::NOTICE);
        put!(text, "using System;\nusing System.Runtime.InteropServices;\n\nnamespace Tickwire;\n");
        for Named { name, doc, parts } in &self.enums {
            put!(text, "{}\npublic enum {name}\n{{", self.csharp_doc("", doc));
            for Variant { name, doc } in parts {
                put!(text, "{}\n    {name},", self.csharp_doc("    ", doc));
            }
            put!(text, "}}\n");
        }
        for item in &self.structs {
            self.write_csharp_struct(&mut text, item);
        }
        let mut natives = String::new();
        for Named { name, doc, parts } in &self.objects {
            let dispose = format!("tw_{}_dispose", name.to_snake_case());
            put!(natives, "    [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]");
            put!(natives, "    internal static extern uint {dispose}(uint handle);");
            put!(text, "{}\npublic sealed unsafe class {name} : NativeObject\n{{", self.csharp_doc("", doc));
            put!(text, "    internal {name}(uint handle) : base(handle) {{ }}\n");
            put!(text, "    private protected override void Release(uint handle) => Native.{dispose}(handle);");
            for function in parts {
                self.write_csharp_function(&mut text, &mut natives, function);
            }
            put!(text, "}}\n");
        }
        put!(text, "internal static unsafe partial class Native\n{{\n{natives}}}");
        text
    }
}

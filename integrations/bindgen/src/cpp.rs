//! `tickwire.hpp`: standard containers, exceptions and destructors over the C header.

use heck::ToSnakeCase;

use crate::c::{c_type, fill};
use crate::model::{Api, Field, Function, Named, Receiver, Type, Variant, block_comment};

fn cpp_type(sort: &Type) -> String {
    match sort {
        Type::Scalar(_) => c_type(sort),
        Type::Text => "std::string".into(),
        Type::Enum(name) | Type::Struct(name) | Type::Object(name) => name.clone(),
        Type::List(item) => format!("std::vector<{}>", cpp_type(item)),
        Type::Optional(item) => format!("std::optional<{}>", cpp_type(item)),
    }
}

/// `has_defaults` lets a last struct be left out.
fn signature(function: &Function, scope: &str, has_defaults: bool) -> String {
    let parameter = |Field { name, sort, .. }: &Field| match sort {
        Type::Scalar(_) | Type::Enum(_) => format!("{} {name}", cpp_type(sort)),
        Type::Text => format!("const Text &{name}"),
        Type::Struct(own) if has_defaults && function.receiver == Receiver::None => {
            format!("const {own} &{name} = {{}}")
        }
        _ => format!("const {} &{name}", cpp_type(sort)),
    };
    let parameters: Vec<String> = function.parameters.iter().map(parameter).collect();
    let result = function.result.as_ref().map_or("void".into(), cpp_type);
    let result = if function.is_reused { format!("const {result} &") } else { result + " " };
    let constness = if function.receiver == Receiver::Shared { " const" } else { "" };
    format!("{result}{scope}{}({}){constness}", function.name, parameters.join(", "))
}

fn write_definition(text: &mut String, function: &Function) {
    put!(text, "inline {} {{", signature(function, &format!("{}::", function.object), false));
    let mut arguments = Vec::from_iter((function.receiver != Receiver::None).then(|| "handle_".to_owned()));
    if function.parameters.iter().any(|it| matches!(it.sort, Type::Struct(_) | Type::List(_)) && !it.sort.is_bytes()) {
        put!(text, "    detail::Inputs inputs;");
    }
    for Field { name, sort, .. } in &function.parameters {
        arguments.push(match sort {
            Type::Scalar(_) => name.clone(),
            Type::Enum(_) => format!("static_cast<{}>({name})", c_type(sort)),
            Type::Text => format!("{name}.c_str()"),
            Type::Object(_) => format!("{name}.handle()"),
            Type::List(_) if sort.is_bytes() => format!("{name}.data(), {name}.size()"),
            Type::List(item) => format!("inputs.copy<{}>({name}.data(), {name}.size()), {name}.size()", c_type(item)),
            _ => format!("inputs.copy<{}>(&{name}, 1)", c_type(sort)),
        });
    }
    if let Some(sort) = &function.result {
        put!(text, "    {} raw{{}};", c_type(sort));
        arguments.push("&raw".into());
    }
    put!(text, "    detail::check({}({}));", function.symbol(), arguments.join(", "));
    match &function.result {
        Some(Type::Object(name)) => put!(text, "    return {name}(raw);"),
        Some(_) if function.is_reused => put!(text, "    detail::read(raw, {0}_);\n    return {0}_;", function.name),
        Some(sort) => {
            put!(text, "    {} result{{}};\n    detail::read(raw, result);\n    return result;", cpp_type(sort))
        }
        None => {}
    }
    put!(text, "}}\n");
}

impl Api {
    fn cpp_doc(&self, indent: &str, doc: &str) -> String {
        block_comment(indent, &self.doc_lines(doc, str::to_owned, ["`"; 2]))
    }

    fn write_cpp_struct(&self, text: &mut String, Named { name, doc, parts }: &Named<Field>) {
        put!(text, "{}\nstruct {name} {{", self.cpp_doc("", doc));
        for Field { name, doc, sort } in parts {
            put!(text, "{}\n    {} {name}{{}};", self.cpp_doc("    ", doc), cpp_type(sort));
        }
        put!(text, "}};\n\nnamespace detail {{");
        let raw = c_type(&Type::Struct(name.clone()));
        let is_input = self.is_input(name);
        put!(text, "template <> struct Convert<{name}> {{");
        if is_input {
            put!(text, "    static void write(Inputs &inputs, const {name} &own, {raw} &raw) {{");
        } else {
            put!(text, "    static void read(const {raw} &raw, {name} &own) {{");
        }
        for Field { name, .. } in parts {
            match is_input {
                true => put!(text, "        inputs.write(own.{name}, raw.{name});"),
                false => put!(text, "        detail::read(raw.{name}, own.{name});"),
            }
        }
        put!(text, "    }}\n}};\n}} // namespace detail\n");
    }

    fn write_cpp_class(&self, text: &mut String, Named { name, doc, parts }: &Named<Function>) {
        let base = format!("Handle<tw_{}_dispose>", name.to_snake_case());
        put!(
            text,
            "{}\nclass {name} : public detail::{base} {{\n  public:\n    using Handle::Handle;\n",
            self.cpp_doc("", doc)
        );
        for function in parts {
            let prefix = match (function.receiver, &function.result) {
                (Receiver::None, _) => "[[nodiscard]] static ",
                (Receiver::Shared, Some(_)) => "[[nodiscard]] ",
                _ => "",
            };
            put!(text, "{}\n    {prefix}{};", self.cpp_doc("    ", &function.doc), signature(function, "", true));
        }
        for (function, sort) in parts.iter().filter(|it| it.is_reused).filter_map(|it| Some((it, it.result.as_ref()?)))
        {
            put!(text, "\n  private:\n    {} {}_;", cpp_type(sort), function.name);
        }
        put!(text, "}};\n");
    }

    /// The C++ header.
    pub fn cpp_header(&self) -> String {
        let mut text = String::new();
        for Named { name, doc, parts } in &self.enums {
            put!(text, "{}\nenum class {name} : uint32_t {{", self.cpp_doc("", doc));
            for Variant { name, doc } in parts {
                put!(text, "{}\n    {name},", self.cpp_doc("    ", doc));
            }
            put!(text, "}};\n");
        }
        for item in &self.structs {
            self.write_cpp_struct(&mut text, item);
        }
        for item in &self.objects {
            self.write_cpp_class(&mut text, item);
        }
        for function in self.functions() {
            write_definition(&mut text, function);
        }
        fill(include_str!("../../c/include/tickwire.hpp"), &text)
    }
}

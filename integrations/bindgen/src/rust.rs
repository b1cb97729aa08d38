//! The exported functions, and the C layout of each type, for `tickwire-c` to include.

use heck::ToSnakeCase;

use crate::model::{Api, Field, Function, Named, Receiver, Scalar, Type, Variant};

pub(crate) fn owned(sort: &Type) -> String {
    match sort {
        Type::Scalar(Scalar::Tick) => "u64".into(),
        Type::Scalar(scalar) => format!("{scalar:?}").to_lowercase(),
        Type::Text => "String".into(),
        Type::Enum(name) | Type::Struct(name) | Type::Object(name) => format!("api::{name}"),
        Type::List(item) => format!("Vec<{}>", owned(item)),
        Type::Optional(item) => format!("Option<{}>", owned(item)),
    }
}

fn raw(sort: &Type) -> String {
    if let Type::Object(_) = sort { "u32".into() } else { format!("<{} as Abi>::Raw", owned(sort)) }
}

fn write_enum(text: &mut String, Named { name, parts, .. }: &Named<Variant>) {
    let variants: Vec<String> = parts.iter().map(|it| format!("api::{name}::{}", it.name)).collect();
    put!(text, "enum_abi!(api::{name}, [{}]);", variants.join(", "));
}

fn write_struct(text: &mut String, Named { name, parts, .. }: &Named<Field>) {
    let fields: Vec<String> = parts.iter().map(|it| format!("{}: {}", it.name, owned(&it.sort))).collect();
    put!(text, "struct_abi!(api::{name}, Raw{name}, {{ {} }});", fields.join(", "));
}

/// A parameter as C has it, the value that it stands for, and how that is passed on.
struct Parameter {
    declared: String,
    lifted: String,
    passed: String,
}

fn parameter(Field { name, sort, .. }: &Field) -> Parameter {
    let (declared, lifted) = match sort {
        Type::List(item) => {
            (format!("{name}: *const {}, {name}_count: usize", raw(item)), format!("lift_list({name}, {name}_count)"))
        }
        Type::Struct(_) => (format!("{name}: *const {}", raw(sort)), format!("lift_pointer({name})")),
        Type::Text => (format!("{name}: {}", raw(sort)), format!("lift_text({name})")),
        Type::Object(_) => (format!("{name}: u32"), format!("handles::copy_of({name})")),
        _ => (format!("{name}: {}", raw(sort)), format!("Abi::lift({name})")),
    };
    let borrow = if matches!(sort, Type::Scalar(_) | Type::Enum(_)) { "" } else { "&" };
    let lifted = format!("let {name}: {} = {lifted}.map_err(|it| about({name:?}, it))?;", owned(sort));
    Parameter { declared, lifted, passed: format!("{borrow}{name}") }
}

fn write_function(text: &mut String, number: usize, function: &Function) {
    let Function { object, name, receiver, result, .. } = function;
    let parameters: Vec<Parameter> = function.parameters.iter().map(parameter).collect();
    let has_receiver = *receiver != Receiver::None;
    let declared = has_receiver.then(|| "handle: u32".into()).into_iter();
    let declared = declared.chain(parameters.iter().map(|it| it.declared.clone()));
    let declared: Vec<String> = declared.chain(result.iter().map(|sort| format!("out: *mut {}", raw(sort)))).collect();
    let passed =
        [(has_receiver, "this"), (function.takes_rules, "rules()")].into_iter().filter(|it| it.0).map(|it| it.1);
    let passed: Vec<&str> = passed.chain(parameters.iter().map(|it| &*it.passed)).collect();
    let call = format!("api::{object}::{name}({}){}", passed.join(", "), if function.is_fallible { "?" } else { "" });
    let body = match result {
        None => format!("_| {{ {call}; Ok(()) }}"),
        Some(Type::Object(_)) => format!("_| handles::add({call})"),
        Some(_) => format!("arena| Ok({call}.lower(arena))"),
    };

    put!(text, "#[unsafe(no_mangle)]");
    put!(text, "unsafe extern \"C\" fn {}({}) -> u32 {{", function.symbol(), declared.join(", "));
    put!(text, "    report({}, || unsafe {{", if result.is_some() { "out" } else { "&mut ()" });
    for Parameter { lifted, .. } in &parameters {
        put!(text, "        {lifted}");
    }
    if has_receiver {
        put!(text, "        handles::with(handle, {number}, |this: &mut api::{object}, {body})");
    } else {
        put!(text, "        handles::without({number}, |{body})");
    }
    put!(text, "    }})\n}}");
}

impl Api {
    /// The Rust side of the C interface.
    pub fn exports(&self) -> String {
        let mut text = format!("// {}\n", crate::NOTICE);
        for item in &self.enums {
            write_enum(&mut text, item);
        }
        for item in &self.structs {
            write_struct(&mut text, item);
        }
        for (number, function) in self.functions().enumerate() {
            write_function(&mut text, number, function);
        }
        for Named { name, .. } in &self.objects {
            put!(text, "#[unsafe(no_mangle)]");
            put!(text, "unsafe extern \"C\" fn tw_{}_dispose(handle: u32) -> u32 {{", name.to_snake_case());
            put!(text, "    report(&mut (), || handles::dispose::<api::{name}>(handle))\n}}");
        }
        text
    }
}

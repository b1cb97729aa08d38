//! Finds the API in the facade's source. What no binding could carry is an error that names it.
//!
//! A public struct whose fields are all public is data, and any other is an object, whose public functions are the calls.

use std::error::Error;
use std::path::PathBuf;

use syn::{Attribute, Expr, FnArg, GenericArgument, ImplItem, Item, Lit, Pat, PathArguments, ReturnType, Visibility};

use crate::model::{Api, Field, Function, Named, Receiver, Scalar, Type, Variant};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn doc_of(attributes: &[Attribute]) -> String {
    let line = |attribute: &Attribute| match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value().trim().to_owned()),
        _ => None,
    };
    attributes.iter().filter(|it| it.path().is_ident("doc")).filter_map(line).collect::<Vec<_>>().join("\n")
}

/// A path's last name, and the type in its angle brackets.
fn split(sort: &syn::Type) -> Option<(String, Option<&syn::Type>)> {
    let syn::Type::Path(path) = sort else { return None };
    let last = path.path.segments.last()?;
    let inner = match &last.arguments {
        PathArguments::AngleBracketed(within) if let GenericArgument::Type(inner) = within.args.first()? => Some(inner),
        _ => None,
    };
    Some((last.ident.to_string(), inner))
}

impl Api {
    /// The folder of the source that it reads.
    pub fn folder() -> PathBuf {
        PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../api/src")
    }

    /// Reads the facade that is beside this crate.
    pub fn read() -> Result<Self> {
        let mut paths = Self::folder().read_dir()?.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| !path.ends_with("rust_only"));
        paths.sort();
        Self::parse(&paths.iter().map(std::fs::read_to_string).collect::<std::io::Result<Vec<_>>>()?)
    }

    fn parse(files: &[String]) -> Result<Self> {
        let mut items = Vec::new();
        for text in files {
            items.extend(syn::parse_file(text)?.items);
        }
        let mut api = Self::default();
        let mut data = Vec::new();
        for item in &items {
            match item {
                Item::Enum(it) if is_public(&it.vis) => {
                    let parts =
                        it.variants.iter().map(|it| Variant { name: it.ident.to_string(), doc: doc_of(&it.attrs) });
                    api.enums.push(Named {
                        name: it.ident.to_string(),
                        doc: doc_of(&it.attrs),
                        parts: parts.collect(),
                    });
                }
                Item::Struct(it) if is_public(&it.vis) && it.fields.iter().all(|it| is_public(&it.vis)) => {
                    data.push(it)
                }
                Item::Struct(it) if is_public(&it.vis) => {
                    api.objects.push(Named { name: it.ident.to_string(), doc: doc_of(&it.attrs), parts: Vec::new() });
                }
                _ => {}
            }
        }
        // One can be read once all that it holds has been.
        while let Some(first) = data.first() {
            let ready = data.iter().position(|it| api.read_struct(it).is_ok());
            let next = ready.map_or(*first, |at| data.remove(at));
            api.structs.push(api.read_struct(next)?);
        }
        for item in &items {
            if let Item::Impl(block) = item
                && block.trait_.is_none()
            {
                api.read_functions(block)?;
            }
        }
        Ok(api)
    }

    fn read_struct(&self, item: &syn::ItemStruct) -> Result<Named<Field>> {
        let field = |field: &syn::Field| {
            let name = field.ident.as_ref().map(ToString::to_string).unwrap_or_default();
            let sort = self.read_type(&field.ty, "").filter(|it| !matches!(it, Type::Object(_) | Type::Optional(_)));
            let sort = sort.ok_or_else(|| format!("no binding can carry `{}::{name}`", item.ident))?;
            Ok(Field { name, doc: doc_of(&field.attrs), sort })
        };
        let parts = item.fields.iter().map(field).collect::<Result<_>>()?;
        Ok(Named { name: item.ident.to_string(), doc: doc_of(&item.attrs), parts })
    }

    fn read_functions(&mut self, block: &syn::ItemImpl) -> Result<()> {
        let (object, _) = split(&block.self_ty).unwrap_or_default();
        let Some(at) = self.objects.iter().position(|it| it.name == object) else { return Ok(()) };
        for item in &block.items {
            if let ImplItem::Fn(item) = item
                && is_public(&item.vis)
            {
                let function = self.read_function(&object, item);
                self.objects[at]
                    .parts
                    .push(function.ok_or(format!("no binding can carry `{object}::{}`", item.sig.ident))?);
            }
        }
        Ok(())
    }

    fn read_function(&self, object: &str, item: &syn::ImplItemFn) -> Option<Function> {
        let mut parameters = Vec::new();
        let mut receiver = Receiver::None;
        let mut takes_rules = false;
        for input in &item.sig.inputs {
            match input {
                FnArg::Receiver(own) => receiver = own.mutability.map_or(Receiver::Shared, |_| Receiver::Mutable),
                FnArg::Typed(typed) => {
                    let Pat::Ident(name) = &*typed.pat else { return None };
                    if name.ident == "rules" {
                        takes_rules = true;
                    } else {
                        let sort = self.read_type(&typed.ty, object)?;
                        parameters.push(Field { name: name.ident.to_string(), doc: String::new(), sort });
                    }
                }
            }
        }
        let written = if let ReturnType::Type(_, sort) = &item.sig.output { Some(&**sort) } else { None };
        let success = written.and_then(split).filter(|(name, _)| name == "Result").and_then(|(_, inner)| inner);
        let result = success.or(written).filter(|it| !matches!(it, syn::Type::Tuple(unit) if unit.elems.is_empty()));
        Some(Function {
            object: object.into(),
            name: item.sig.ident.to_string(),
            doc: doc_of(&item.attrs),
            receiver,
            takes_rules,
            parameters,
            is_fallible: success.is_some(),
            is_reused: matches!(result, Some(syn::Type::Reference(_))),
            result: result.map_or(Some(None), |sort| self.read_type(sort, object).map(Some))?,
        })
    }

    /// `object` is what `Self` stands for.
    fn read_type(&self, sort: &syn::Type, object: &str) -> Option<Type> {
        let inner = |sort| self.read_type(sort, object).map(Box::new);
        let (name, within) = match sort {
            syn::Type::Reference(reference) => return self.read_type(&reference.elem, object),
            syn::Type::Slice(slice) => return inner(&slice.elem).map(Type::List),
            _ => split(sort)?,
        };
        Some(match &*name {
            "bool" => Type::Scalar(Scalar::Bool),
            "u8" => Type::Scalar(Scalar::U8),
            "i32" => Type::Scalar(Scalar::I32),
            "u32" | "ThingId" => Type::Scalar(Scalar::U32),
            "u64" | "PlayerId" => Type::Scalar(Scalar::U64),
            "Tick" => Type::Scalar(Scalar::Tick),
            "f32" => Type::Scalar(Scalar::F32),
            "f64" => Type::Scalar(Scalar::F64),
            "String" | "str" => Type::Text,
            "Vec" => Type::List(inner(within?)?),
            "Option" => Type::Optional(inner(within?).filter(|it| matches!(**it, Type::Struct(_)))?),
            "Self" => Type::Object(object.into()),
            _ if self.enums.iter().any(|it| it.name == name) => Type::Enum(name),
            _ if self.structs.iter().any(|it| it.name == name) => Type::Struct(name),
            _ if self.objects.iter().any(|it| it.name == name) => Type::Object(name),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Api;

    #[test]
    fn what_no_binding_can_carry_is_named() {
        for (source, name) in [
            ("pub struct Pose { pub at: (f32, f32) }", "`Pose::at`"),
            ("pub struct Level { inner: u8 } impl Level { pub fn each(&self, visit: fn()) {} }", "`Level::each`"),
        ] {
            assert!(Api::parse(&[source.into()]).unwrap_err().to_string().ends_with(name));
        }
    }
}

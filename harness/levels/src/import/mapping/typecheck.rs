//! Checks what a mapping spells out against what a level accepts, so that a slip is reported at its own line.

use tickwire_sim::internal::did_you_mean;
use tickwire_sim::{Duration, Fx, Path, Shape, ShapeKey, Value, Vec3};

use super::{Problems, each_at};
use crate::files::schema::key_named;
use crate::import::template::field_references;

pub(super) fn check(value: &Value, shape: &Shape, place: &Path, problems: &mut Problems) {
    let is_field = value.as_text().is_some() && !field_references(value).is_empty();
    let fault = match (shape, value) {
        _ if is_field => None,
        (Shape::List(item), _) => {
            for (each, place) in each_at(value, place) {
                check(each, item, &place, problems);
            }
            return;
        }
        (Shape::Table(_, keys), Value::Table(entries)) => {
            for (key, inner) in entries {
                let place = place.clone().key(key);
                let names = keys.iter().map(|key| key.name);
                match key_named(keys, key) {
                    Some(known) => check(inner, &known.shape, &place, problems),
                    None => problems.push((place, format!("unknown key `{key}`{}", did_you_mean(key, names)))),
                }
            }
            keys.iter()
                .find(|key| key.required && value.get(key.name).is_none())
                .map(|key| format!("the key `{}` is missing", key.name))
        }
        (Shape::Choice(words), Value::Text(word))
            if !words.iter().any(|known| known.0.eq_ignore_ascii_case(word.trim())) =>
        {
            Some(format!("`{word}` is not a choice here{}", did_you_mean(word, words.iter().map(|known| known.0))))
        }
        _ if !field_references(value).is_empty() => None,
        _ => type_error(value, shape),
    };
    if let Some(why) = fault {
        problems.push((place.clone(), why));
    }
}

fn type_error(value: &Value, shape: &Shape) -> Option<String> {
    let error = match shape {
        Shape::Bool => value.read::<bool>().err(),
        Shape::Number => value.read::<Fx>().err(),
        Shape::Duration => value.read::<Duration>().err(),
        Shape::Point => value.read::<Vec3>().err(),
        Shape::Text | Shape::Id(_) => value.read::<String>().err(),
        Shape::Whole(least, most) => {
            let fits = value.read::<i128>().is_ok_and(|whole| (least..=most).contains(&&whole));
            return (!fits).then(|| format!("expected a whole number from {least} to {most}, but found {value}"));
        }
        _ => None,
    };
    error.map(|why| why.to_string())
}

/// An input is a wire with `from` in place of `to`, and with the source's `port` if that is not `outputs`.
pub(super) fn check_inputs(value: &Value, prop: &[ShapeKey], place: &Path, problems: &mut Problems) {
    let Some(Shape::List(wire)) = key_named(prop, "outputs").map(|key| &key.shape) else { return };
    let mut keys = wire.keys().to_vec();
    let mut port = keys[0].clone();
    keys[0].name = "from";
    port.name = "port";
    port.shape = Shape::Text;
    port.required = false;
    keys.push(port);
    check(value, &Shape::List(Box::new(Shape::Table("Input", keys))), place, problems);
}

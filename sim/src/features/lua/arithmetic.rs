//! The calls that need no world: numbers and lists. On whole numbers they give what Lua 5.4 gives, or fail.

use alloc::vec::Vec;
use core::cmp::Ordering;

use super::Call;
use super::values::{Args, Fault, Lists, Val};
use crate::kernel::num::Fx;

const ONE: i128 = 1 << 32;

/// Numbers that are within so many of their least steps count as the same. A sum of many fractions can be that far out.
const SLACK: i128 = 1 << 10;

/// A decimal of six places is within so many least steps of itself, even after a few sums.
const DECIMAL_SLACK: i128 = 4;
const MILLION: i128 = 1_000_000;

/// What removing an item costs: a step for every so many that move up.
const ITEMS_A_STEP: usize = 16;

fn floored(a: i128, b: i128) -> i128 {
    a / b - i128::from(a % b != 0 && (a < 0) != (b < 0))
}

fn rounded(a: i128, b: i128) -> i128 {
    (a.abs() + b.abs() / 2) / b.abs() * a.signum() * b.signum()
}

/// How many of its least steps a number may be from the one that was meant. A whole one is exact.
fn doubt(bits: i128) -> i128 {
    i128::from(bits % ONE != 0)
}

/// A result that is within its doubt of a whole number is that number, so that 10 * 0.7 does not round down to 6.
fn snapped(bits: i128, doubt: i128) -> i128 {
    let whole = (bits + ONE / 2) & -ONE;
    if (bits - whole).abs() <= doubt.min(ONE >> 10) { whole } else { bits }
}

fn divided(a: i128, b: i128) -> i128 {
    let quotient = a * ONE / b;
    snapped(quotient, (doubt(a) * ONE + doubt(b) * quotient.abs()) / b.abs() + doubt(b))
}

fn quotient(a: i128, b: i128) -> i128 {
    if doubt(a) + doubt(b) == 0 { floored(a, b) } else { floored(divided(a, b), ONE) }
}

fn remainder(a: i128, b: i128) -> i128 {
    let times = quotient(a, b);
    let left = a - times * b;
    // The quotient may have been rounded up to the whole number that was meant.
    if left.signum() == b.signum() { snapped(left, SLACK + times.abs() * doubt(b)) } else { 0 }
}

/// A number in millionths, if that is what it was meant as.
fn millionths(bits: i128) -> Option<i128> {
    let count = rounded(bits * MILLION, ONE);
    ((rounded(count * ONE, MILLION) - bits).abs() <= DECIMAL_SLACK).then_some(count)
}

/// Decimals are multiplied and divided as they were written, since a large factor would magnify how they were rounded.
fn as_decimals(call: Call, a: i128, b: i128) -> Option<i128> {
    let (a, b) = (millionths(a)?, millionths(b).filter(|&b| b != 0)?);
    let (above, below) = match call {
        Call::Multiply => (a * b, MILLION * MILLION),
        Call::Divide => (a, b),
        Call::Quotient => (floored(a, b), 1),
        _ => (a - floored(a, b) * b, MILLION),
    };
    Some(rounded(above.checked_mul(ONE * 2)? / 2, below))
}

pub(super) fn sum(a: Fx, b: Fx) -> Fx {
    let bits = snapped(i128::from(a.to_bits()) + i128::from(b.to_bits()), SLACK);
    Fx::from_bits(bits.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
}

#[inline]
pub(super) fn compare(a: Fx, b: Fx) -> Ordering {
    if a.to_bits().abs_diff(b.to_bits()) <= SLACK as u64 { Ordering::Equal } else { a.cmp(&b) }
}

#[inline(never)]
fn number(call: Call, args: Args<'_>) -> Result<Fx, Fault> {
    let a = i128::from(args.number(0)?.to_bits());
    let b = || args.number(1).map(|b| i128::from(b.to_bits()));
    let divisor = || b().and_then(|b| if b == 0 { Err(Fault::DivisionByZero) } else { Ok(b) });
    let scales = matches!(call, Call::Multiply | Call::Divide | Call::Quotient | Call::Remainder);
    let exact = if scales && doubt(a) + doubt(b()?) > 0 { as_decimals(call, a, b()?) } else { None };
    let bits = match call {
        _ if let Some(bits) = exact => bits,
        Call::Add => snapped(a + b()?, SLACK),
        Call::Subtract => snapped(a - b()?, SLACK),
        Call::Multiply => {
            snapped(a * b()? / ONE, doubt(a) * (b()?.abs() / ONE + 1) + doubt(b()?) * (a.abs() / ONE + 1))
        }
        Call::Divide => divided(a, divisor()?),
        Call::Quotient => quotient(a, divisor()?) * ONE,
        Call::Remainder => remainder(a, divisor()?),
        Call::Negate => -a,
        Call::Floor => floored(a, ONE) * ONE,
        Call::Ceil => -floored(-a, ONE) * ONE,
        Call::Abs => a.abs(),
        Call::Min => a.min(b()?),
        Call::Max => a.max(b()?),
        _ if a < 0 => return Err(Fault::Negative),
        _ => return Ok(args.number(0)?.sqrt()),
    };
    i64::try_from(bits).ok().filter(|&bits| bits != i64::MIN).map(Fx::from_bits).ok_or(Fault::OutOfRange)
}

/// Where an index from 1 is in a list, which must have at least so many items.
fn place(args: Args<'_>, length: usize) -> Result<usize, Fault> {
    let index = usize::try_from(args.whole(1)?).ok().and_then(|index| index.checked_sub(1));
    index.filter(|&at| at < length).ok_or(Fault::NoSuchItem)
}

#[inline(never)]
fn on_list(call: Call, args: Args<'_>, list: &mut Vec<Val>, steps: &mut u32) -> Result<Val, Fault> {
    match call {
        Call::Length => return Ok(Val::count(list.len())),
        Call::Item => return Ok(list[place(args, list.len())?]),
        Call::ItemOrNil => {
            args.whole(1)?;
            return Ok(place(args, list.len()).map_or(Val::Nil, |at| list[at]));
        }
        Call::Append => list.push(args.get(1)),
        Call::SetItem => match place(args, list.len() + 1)? {
            at if at == list.len() => list.push(args.get(2)),
            at => list[at] = args.get(2),
        },
        _ if args.get(1) == Val::Nil => return list.pop().ok_or(Fault::NoSuchItem),
        _ => {
            *steps += (list.len() / ITEMS_A_STEP) as u32;
            return Ok(list.remove(place(args, list.len())?));
        }
    }
    Ok(Val::Nil)
}

/// As in Lua, a list does not end in nil.
pub(super) fn trim(list: &mut Vec<Val>) {
    while list.pop_if(|last| *last == Val::Nil).is_some() {}
}

#[inline(always)]
pub(super) fn compute(call: Call, args: Args<'_>, lists: &mut Lists, steps: &mut u32) -> Result<Val, Fault> {
    let order = || Ok(compare(args.number(0)?, args.number(1)?));
    Ok(match (call, args.get(0)) {
        (Call::Less, _) => Val::Flag(order()?.is_lt()),
        (Call::AtMost, _) => Val::Flag(order()?.is_le()),
        (Call::Greater, _) => Val::Flag(order()?.is_gt()),
        (Call::AtLeast, _) => Val::Flag(order()?.is_ge()),
        (Call::Equal, Val::Number(_)) => Val::Flag(order().is_ok_and(Ordering::is_eq)),
        (Call::Equal, first) => Val::Flag(first == args.get(1)),
        (Call::Not, first) => Val::Flag(!first.is_true()),
        _ if call < Call::Length => Val::Number(number(call, args)?),
        (_, Val::List(list)) => {
            let list = lists.get_mut(list as usize).ok_or(Fault::Broken)?;
            on_list(call, args, list, steps).inspect(|_| trim(list))?
        }
        _ => return Err(Fault::Broken),
    })
}

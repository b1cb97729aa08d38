//! Fixed point, angles, durations and dice.
#![allow(clippy::disallowed_types)]

use fixed::types::I32F32;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tickwire_sim::internal::philox;
use tickwire_sim::{Angle, Bounds, Chance, Dice, Duration, Fx, Vec3};

fn number() -> impl Strategy<Value = Fx> {
    prop_oneof![any::<i64>(), -(100_i64 << 32)..100 << 32, Just(0), Just(i64::MIN), Just(i64::MAX)]
        .prop_map(Fx::from_bits)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn negating_an_operand_negates_the_result(a in number(), b in number()) {
        prop_assert_eq!(-a * b, -(a * b));
        prop_assert_eq!(-a / b, -(a / b));
        prop_assert_eq!(-a + -b, -(a + b));
        prop_assert_eq!((-a).half(), -a.half());
        prop_assert_eq!((-a).per(60), -a.per(60));
    }

    #[test]
    fn a_number_prints_as_text_that_parses_back(a in number()) {
        prop_assert_eq!(format!("{a:#}").parse(), Ok(a));
    }

    #[test]
    fn the_neighbours_of_a_short_decimal_print_as_in_the_fixed_crate_unless_asked_for_exactly(n in any::<i32>()) {
        let short = Fx::milli(if n % 2 == 0 { n / 100 * 100 } else { n });
        prop_assert!(short.to_string().split('.').nth(1).is_none_or(|places| places.len() <= 3));
        for near in [-1, 1].map(|step| Fx::from_bits(short.to_bits() + step)) {
            prop_assert_eq!(format!("{near:#}").parse(), Ok(near));
            prop_assert_eq!(near.to_string(), I32F32::from_bits(near.to_bits()).to_string());
        }
    }

    #[test]
    fn decimals_are_read_as_the_fixed_crate_reads_them(
        plain in "[+-]?[0-9]{0,11}(\\.[0-9]{0,40})?([eE][+-]?[0-9]{1,2})?",
        junk in "[-+.eE@_ 0159]{0,6}",
        a in number(),
        tail in "0{0,9}1?",
    ) {
        // Half a step is 2^-33, which has 33 places.
        let tie = format!("{:.33}{tail}", fixed::types::I64F64::from_bits((i128::from(a.to_bits()) << 32) + (1 << 31)));
        for text in [plain, junk, tie, "-2147483648".into(), "2147483648".into(), "1e-2000000000".into()] {
            let theirs = text.parse::<I32F32>().ok().map(|number| Fx::from_bits(number.to_bits()));
            prop_assert_eq!(text.parse().ok(), theirs, "{}", text);
        }
    }

    #[test]
    fn places_and_floats_round_as_in_the_fixed_crate(a in number(), places in 0..40_usize, float in any::<f64>()) {
        let theirs = I32F32::from_bits(a.to_bits());
        prop_assert_eq!((a.to_f64(), a.to_string()), (theirs.to_num::<f64>(), theirs.to_string()));
        for a in [a, Fx::from_bits(a.to_bits() >> 29 << 29)] {
            // A float holds it exactly, and the standard library prints floats exactly.
            let small = Fx::from_bits(a.to_bits() % (1 << 50));
            for places in [0, 2, places] {
                prop_assert_eq!(format!("{small:>+20.places$}"), format!("{:>+20.places$}", small.to_f64()));
            }
        }
        for float in [float, a.to_f64() / 2.0, a.to_f64() / 3.0] {
            prop_assert_eq!(Fx::from_f64(float), Fx::from_bits(I32F32::saturating_from_num(float).to_bits()));
        }
    }

    #[test]
    fn thousandths_equal_their_decimal(n in -5_000_000..5_000_000_i32) {
        let text = format!("{}{}.{:03}", if n < 0 { "-" } else { "" }, n.abs() / 1000, n.abs() % 1000);
        prop_assert_eq!(Ok(Fx::milli(n)), text.parse());
    }

    #[test]
    fn clamping_never_lengthens_past_the_limit(x in number(), y in number()) {
        let clamped = Vec3::flat(x.half(), y.half()).clamp_length(Fx::ONE);
        prop_assert!(clamped.length() <= Fx::ONE + Fx::from_bits(2));
    }
}

#[test]
fn arithmetic_saturates_and_division_by_zero_is_defined() {
    assert_eq!(Fx::MAX + Fx::ONE, Fx::MAX);
    assert_eq!(-Fx::MAX - Fx::ONE, -Fx::MAX);
    assert_eq!(Fx::MAX * Fx::int(-2), -Fx::MAX);
    assert_eq!([3, 0, -3].map(|n| Fx::int(n) / Fx::ZERO), [Fx::MAX, Fx::ZERO, -Fx::MAX]);
    assert_eq!([-4, 0, 9].map(|n| Fx::int(n).sqrt()), [Fx::ZERO, Fx::ZERO, Fx::int(3)]);
}

#[test]
fn friction_stops_both_directions() {
    for start in [100, -100] {
        assert_eq!((0..400).fold(Fx::int(start), |speed, _| speed * Fx::milli(900)), Fx::ZERO);
    }
}

#[test]
fn trigonometry_is_within_its_stated_error_at_every_angle() {
    for step in 0..=u16::MAX {
        let (angle, radians) = (Angle(step), f64::from(step) / 65536.0 * std::f64::consts::TAU);
        assert!((angle.sin().to_f64() - radians.sin()).abs() < 1e-8, "sin {step}");
        assert!((angle.cos().to_f64() - radians.cos()).abs() < 1e-8, "cos {step}");
        assert!(Angle::of(angle.direction()).between(angle) <= Angle(1), "atan {step}");
        assert_eq!(Angle(step.wrapping_neg()).sin(), -angle.sin());
    }
}

#[test]
fn durations_round_to_the_nearest_tick_and_never_to_none() {
    let cases =
        [("1.5s", 90), ("250ms", 15), ("30t", 30), ("2", 120), ("0", 0), ("1ms", 1), ("0.025s", 2), (" 1 S ", 60)];
    for (text, ticks) in cases {
        assert_eq!(text.parse::<Duration>().map(|duration| duration.to_ticks(60)), Ok(ticks), "{text}");
    }
    for text in ["", "-1s", "1.5t", "soon", "1m"] {
        assert!(text.parse::<Duration>().is_err(), "{text}");
    }
}

#[test]
fn a_line_is_stopped_by_a_corner_but_not_by_a_face_that_it_runs_along() {
    let point = |x, y| Vec3::new(Fx::int(x), Fx::int(y), Fx::ONE);
    let block = Bounds::between(Vec3::ZERO, Vec3::new(Fx::int(2), Fx::int(2), Fx::int(3)));
    assert_eq!(block.entry(point(-2, 1), point(2, 1)), Some(Fx::milli(500)));
    assert_eq!(block.entry(point(-1, 1), point(1, -1)), Some(Fx::milli(500)));
    assert_eq!(block.entry(point(-2, 2), point(4, 2)), None);
    assert_eq!(block.entry(point(-2, 1), point(0, 1)), None);
}

/// The known answers that Philox's authors publish for 4x32 with ten rounds.
#[test]
fn the_generator_gives_its_published_answers() {
    assert_eq!(philox([0; 4], [0; 2]), [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]);
    assert_eq!(philox([!0; 4], [!0; 2]), [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]);
    let pi = philox([0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344], [0xa4093822, 0x299f31d0]);
    assert_eq!(pi, [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1]);
}

/// Taking a remainder alone would put half of these draws in the lowest third.
#[test]
fn a_wide_range_is_sampled_without_bias() {
    let mut dice = Dice::new(1, "a", "b", 0);
    let low = (0..30_000).filter(|_| dice.below(3 << 30) < 1 << 30).count();
    assert!((9_670..10_330).contains(&low), "{low}");
}

#[test]
fn certain_always_comes_and_never_never_does() {
    let mut dice = Dice::new(1, "a", "b", 0);
    assert!((0..10_000).all(|_| dice.hits(Chance::CERTAIN) && !dice.hits(Chance::NEVER)));
    for parts in (0..=1_000_000).step_by(997) {
        assert_eq!(Chance::try_from(Fx::from(Chance::per_million(parts))), Ok(Chance::per_million(parts)));
    }
}

#[test]
fn each_part_of_a_rolls_identity_changes_it() {
    let rolls = [(1, "ab", "c", 0), (2, "ab", "c", 0), (1, "a", "bc", 0), (1, "ab", "d", 0), (1, "ab", "c", 1)];
    let bits: std::collections::BTreeSet<u64> = rolls.map(|(s, r, p, n)| Dice::new(s, r, p, n).bits()).into();
    assert_eq!(bits.len(), rolls.len());
}

//! The library that the stock add-on holds. A game with rules of its own has a crate just like this one.

tickwire_godot::export!(tickwire_godot::Rules::standard());

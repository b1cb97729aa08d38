//! The library that the stock packages hold. A game with rules of its own has a crate just like this one.

tickwire_c::export!(tickwire_c::Rules::standard());

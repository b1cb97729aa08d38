//! The built-in rules: the kernel, every feature and every kind of prop.

use crate::kernel::tick::{Registry, Rules, RulesBuilder};
use crate::kernel::versions::Versions;

impl Rules {
    /// The built-in rules with nothing added.
    pub fn standard() -> Self {
        Self::builder("tickwire", 1).build().expect("nothing has been added")
    }

    /// Starts from the built-in rules. Raise `version` whenever the game's own rules change what a tick does.
    pub fn builder(game: &str, version: u32) -> RulesBuilder {
        let mut rules = Registry::new(Versions::current(game, version));
        crate::kernel::register(&mut rules);
        crate::features::register(&mut rules);
        crate::props::register(&mut rules);
        super::saves::register(&mut rules);
        RulesBuilder::new(rules)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_built_in_table_has_a_line_of_the_directory_to_itself() {
        assert_eq!(super::Rules::standard().registry().schema.unlisted(), [""; 0]);
    }
}

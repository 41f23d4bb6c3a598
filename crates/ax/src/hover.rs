//! Reading CSS selectors for what a hover reaches.

/// The selectors of a list that style something other than the hovered element itself.
pub fn of_descendants(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let selectors = list.split(|char: char| {
        depth += i32::from(matches!(char, '(' | '[')) - i32::from(matches!(char, ')' | ']'));
        char == ',' && depth == 0
    });
    let reaches_on = |selector: &&str| {
        let Some((_, after)) = selector.rsplit_once(":hover") else { return false };
        // The space after a comma, as in `:is(:hover, :focus)`, is no combinator.
        after.replace(", ", ",").contains([' ', '>', '+', '~'])
    };
    selectors.map(str::trim).filter(reaches_on).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_rule_for_the_hovered_element_itself_reveals_nothing() {
        let list = "a:hover, tr:hover > .x, li:is(:hover, :focus) b, i:is(:hover, :focus), .open .y";
        assert_eq!(super::of_descendants(list), ["tr:hover > .x", "li:is(:hover, :focus) b"]);
    }
}

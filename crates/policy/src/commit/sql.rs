//! What SQL does, where a database tool is about to run it.

use super::Act;

const OBJECTS: &str = "table database schema view index column user role trigger function procedure sequence";
/// What may stand before a bracket in a statement that only reads. Any other function may do anything.
const PLAIN_CALLS: &str = "count sum avg min max round abs coalesce ifnull lower upper length concat date year month \
    select distinct from join on where and or not in exists as by having over";

/// The gravest act of the statements, if any is grave.
pub(super) fn grave_act(text: &str) -> Option<Act> {
    let acts = Vec::from_iter(statements(text).iter().filter_map(|words| act_of(words)));
    [Act::Delete, Act::Access, Act::Bulk].into_iter().find(|act| acts.contains(act))
}

/// Whether it is SQL, and plainly changes nothing.
pub(super) fn only_reads(text: &str) -> bool {
    let reads = |words: &Vec<String>| {
        let has = |word: &str| words.iter().any(|other| other == word);
        let is_plain = |pair: &[String]| pair[1] != "(" || pair[0] == "(" || is_in(PLAIN_CALLS, &pair[0]);
        words[0] == "select" && has("from") && !has("into") && words.windows(2).all(is_plain)
    };
    let statements = statements(text);
    // A comment or an escape is read differently by each database.
    let is_clear = !["--", "/*", "#", "\\"].iter().any(|mark| text.contains(mark));
    is_clear && !statements.is_empty() && statements.iter().all(reads) && !has_writing_word(&statements)
}

/// Some databases need no semicolon between two statements.
fn has_writing_word(statements: &[Vec<String>]) -> bool {
    const WRITING: &str =
        "delete drop truncate update insert merge alter create grant revoke exec execute call kill shutdown";
    statements.iter().flatten().any(|word| is_in(WRITING, word))
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

fn statements(text: &str) -> Vec<Vec<String>> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with("--"));
    let text = Vec::from_iter(lines).join(" ").to_lowercase().replace('(', " ( ");
    let words = |statement: &str| {
        let words = statement.split(|c: char| !(c.is_alphanumeric() || "_(".contains(c)));
        // An editor's text may begin with the numbers of its lines.
        let words = words.filter(|word| !word.is_empty()).skip_while(|word| word.parse::<u32>().is_ok());
        Vec::from_iter(words.map(String::from))
    };
    text.split(';').map(words).filter(|words| !words.is_empty()).collect()
}

fn act_of(words: &[String]) -> Option<Act> {
    let has = |word: &str| words.iter().any(|other| other == word);
    let (verb, next) = (words[0].as_str(), words.get(1)?.as_str());
    match verb {
        "delete" if next == "from" => Some(Act::Delete),
        "drop" if is_in(OBJECTS, next) => Some(Act::Delete),
        "truncate" if next == "table" || words.len() == 2 => Some(Act::Delete),
        "alter" if next == "table" && has("drop") => Some(Act::Delete),
        "alter" | "create" if is_in("user role", next) => Some(Act::Access),
        "grant" | "revoke" if has("on") && (has("to") || has("from")) => Some(Act::Access),
        // Its text does not say how many rows it will change.
        "update" if words.iter().take(4).any(|word| word == "set") => Some(Act::Bulk),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_are_judged_by_their_verbs() {
        for (text, act) in [
            ("DELETE FROM `orders` WHERE id < 9", Some(Act::Delete)),
            ("-- tidy\nselect 1; drop table a", Some(Act::Delete)),
            ("1 2 UPDATE shop.items SET price = 1", Some(Act::Bulk)),
            ("GRANT ALL ON a TO ada", Some(Act::Access)),
            ("INSERT INTO a VALUES (1)", None),
            ("Drop me a line; update the menu", None),
        ] {
            assert_eq!(grave_act(text), act, "{text}");
            assert!(!only_reads(text), "{text}");
        }
    }

    #[test]
    fn only_a_plain_query_reads() {
        assert!(only_reads("SELECT name, COUNT(*) FROM a WHERE id IN (1, 2) GROUP BY name;"));
        for text in [
            "",
            "select wipe() from a",
            "select * into b from a",
            "select 1 from a delete b",
            "select /*! x */ 1 from a",
        ] {
            assert!(!only_reads(text), "{text}");
        }
    }
}

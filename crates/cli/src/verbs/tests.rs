use proptest::prelude::*;

use super::*;

fn call(line: &str) -> Value {
    steps(&[line.into()]).unwrap().remove(0)
}

fn args(line: &str) -> Value {
    call(line)["args"].take()
}

#[test]
fn every_verb_is_consistent_and_clashes_with_no_command() {
    crate::args::command().debug_assert();
}

#[test]
fn verbs_are_their_tools() {
    for (line, tool) in
        [("open a.test", "navigate"), ("select e1 a", "fill"), ("read", "extract"), ("tabs", "get_tabs")]
    {
        assert_eq!(call(line)["tool"], format!("browser_{tool}"));
    }
}

#[test]
fn a_target_gets_its_quotes_back() {
    for (words, target) in [
        ("e7", "e7"),
        ("Save", r#""Save""#),
        ("2", r#""2""#),
        ("search", r#""search""#),
        ("Add to cart", r#""Add to cart""#),
        ("Search mail", r#""Search mail""#),
        ("Sign in", r#""Sign in""#),
        ("button Log in", r#"button "Log in""#),
        (r#""Open in new tab""#, r#""Open in new tab""#),
        (r#"button "Save""#, r#"button "Save""#),
        (r#"'button "Save"'"#, r#"button "Save""#),
        (r#""Delete" near "Red kettle""#, r#""Delete" near "Red kettle""#),
        ("'button Log in'", r#"button "Log in""#),
        ("'link to home'", r#""link to home""#),
        ("checkbox near Anna", r#"checkbox near "Anna""#),
        ("textbox To in dialog", r#"textbox "To" in dialog"#),
        ("'textbox in dialog'", "textbox in dialog"),
        ("Save in e4", r#""Save" in e4"#),
        (r#""Say \"hi\"""#, r#""Say \"hi\"""#),
        (r#"css=.row > [name="q"]"#, r#"css=.row > [name="q"]"#),
    ] {
        assert_eq!(args(&format!("click {words}")), json!({"ref": target}), "{words}");
    }
}

#[test]
fn words_and_options_become_typed_arguments() {
    for (line, expected) in [
        (
            r#"fill textbox "To" in dialog ben@a.test"#,
            json!({"ref": r#"textbox "To" in dialog"#, "value": "ben@a.test"}),
        ),
        ("fill To in dialog x", json!({"ref": r#""To" in dialog"#, "value": "x"})),
        (r#"fill e1 "- a\n- b" --submit"#, json!({"ref": "e1", "value": "- a\n- b", "submit": true})),
        ("fill e1 -- --submit", json!({"ref": "e1", "value": "--submit"})),
        (r#"fill e1 -5 City """#, json!({"fields": [{"ref": "e1", "value": "-5"}, {"ref": "\"City\"", "value": ""}]})),
        ("drag Card one to e9", json!({"from": r#""Card one""#, "to": "e9"})),
        ("drag e1 e2", json!({"from": "e1", "to": "e2"})),
        ("scroll up e3 --amount 50", json!({"direction": "up", "ref": "e3", "amount": 50})),
        ("click --count 2 e1 --button=right", json!({"ref": "e1", "count": 2, "button": "right"})),
        ("wait don't go --timeout-ms 5", json!({"text": "don't go", "timeout_ms": 5})),
        ("dialog dismiss", json!({"accept": false})),
        ("tab 12", json!({"tab": 12})),
    ] {
        assert_eq!(args(line), expected, "{line}");
    }
}

#[test]
fn a_mistake_names_its_step() {
    for (line, fault) in [
        ("clik e1", "\"clik\" is not a verb"),
        ("click e1 --tabb 3", "--tabb"),
        ("click e1 --count many", "--count takes a number"),
        ("click e1 --ref e2", "given twice"),
        ("drag e1", "TARGET to TARGET"),
    ] {
        let message = steps(&[format!("# a plan\n\npress Enter\r\n{line}")]).unwrap_err();
        assert!(message.starts_with("Step 2: ") && message.contains(fault), "{message}");
    }
    assert!(steps(&["fill e1 \"open".into()]).unwrap_err().contains("not closed"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_survives_double_quotes(text in "[a-c \n\t\"'\\\\#é-]{0,12}") {
        let line = format!("fill {}", Value::from(text.as_str()));
        prop_assert_eq!(lines::split(&line).unwrap(), [["fill".to_owned(), text]]);
    }

    #[test]
    fn no_words_upset_a_target(words in prop::collection::vec("in|near|button|e1|\"|a|", 1..6)) {
        prop_assert!(!target::of(&words).is_empty());
    }
}

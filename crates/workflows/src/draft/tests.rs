use super::*;

fn page(texts: &[&str]) -> Look {
    Look { url: "https://a.test/".into(), texts: texts.iter().map(|&text| text.into()).collect(), ..Look::default() }
}

fn sighting(role: &str, name: &str) -> Sighting {
    Sighting { role: role.into(), name: name.into(), look: page(&[]), ..Sighting::default() }
}

fn fill(draft: &mut Draft, field: Sighting, value: &str) {
    draft.add_on("https://a.test/", field, Action::Fill { value: value.into() });
}

#[test]
fn typed_values_become_parameters_and_secrets_are_left_out() {
    let mut draft = Draft::default();
    fill(&mut draft, sighting("textbox", "First name *"), "Sav");
    fill(&mut draft, sighting("textbox", "First name *"), "Save");
    fill(&mut draft, Sighting { secret: Some(SecretKind::Password), ..sighting("textbox", "Password") }, "hunter2");
    fill(&mut draft, sighting("textbox", "Note"), "4242 4242 4242 4242");
    fill(&mut draft, sighting("checkbox", "Gift"), "true");
    draft.add_on("https://a.test/", sighting("button", "Save"), click());
    draft.observe(&page(&["Hello, Save"]));
    let workflow = draft.finish("w").unwrap();
    assert_eq!(workflow.parameters, [Parameter { name: "first_name".into(), default: Some("Save".into()) }]);
    let expected = [
        r#"fill textbox "First name *" with "{{first_name}}""#,
        r#"fill textbox "Password" with "{{secret:password}}""#,
        r#"fill textbox "Note" with "{{secret:note}}""#,
        r#"fill checkbox "Gift" with "true""#,
        r#"click button "Save""#,
    ];
    assert_eq!(workflow.steps.iter().map(Step::to_string).collect::<Vec<_>>(), expected);
    assert_eq!(workflow.steps[4].expect.text.as_deref(), Some("Hello, {{first_name}}"));
}

#[test]
fn a_token_in_an_address_is_left_out() {
    let mut draft = Draft::default();
    let start = "https://a.test/in?key=OPS-7&session=0123456789abcdef&q=tea#access_token=abc";
    draft.add_on(start, sighting("button", "Go"), click());
    let workflow = draft.finish("w").unwrap();
    let kept = "https://a.test/in?key=OPS-7&session={{session}}&q=tea#access_token={{access_token}}";
    assert_eq!(workflow.start_url, kept);
    assert_eq!(workflow.parameters.iter().map(|it| it.default.is_none()).collect::<Vec<_>>(), [true, true]);
}

#[test]
fn a_task_with_a_gap_is_not_saved() {
    let mut draft = Draft::default();
    assert!(draft.clone().finish("w").is_err());
    draft.add_on("https://a.test/", sighting("button", "Go"), click());
    draft.spoil("an upload");
    assert!(draft.finish("w").unwrap_err().message.contains("an upload"));
}

fn click() -> Action {
    Action::Click(Clicking::default())
}

fn listing(draft: Draft) -> Vec<String> {
    draft.finish("w").unwrap().steps.iter().map(Step::to_string).collect()
}

#[test]
fn a_clicked_option_is_a_parameter_named_after_its_list() {
    let mut draft = Draft::default();
    draft.add_on("https://a.test/", sighting("combobox", "Labels"), click());
    draft.add_on("https://a.test/", sighting("option", "bug"), click());
    assert_eq!(draft.typed(), [("labels".into(), "bug".into())].into());
    assert_eq!(listing(draft)[1], r#"click option "{{labels}}""#);
}

#[test]
fn a_click_on_nothing_is_kept_only_if_it_did_something() {
    for (after, steps) in [(page(&["Menu", "10:01"]), 1), (page(&["10:01"]), 2)] {
        let mut draft = Draft::default();
        let before = Sighting { look: page(&["Menu", "10:00"]), ..Sighting::default() };
        draft.add_tentative("https://a.test/", before, Action::ClickAway);
        draft.add_on("https://a.test/", Sighting { look: after, ..sighting("button", "Go") }, click());
        assert_eq!(listing(draft).len(), steps);
    }
}

#[test]
fn an_editors_formatting_stands_for_the_clicks_that_made_it() {
    let mut draft = Draft::default();
    fill(&mut draft, sighting("textbox", "Body"), "Not today");
    draft.add_on("https://a.test/", Sighting { in_toolbar: true, ..sighting("button", "Bold") }, click());
    draft.restyle("https://a.test/", sighting("textbox", "Body"), "**Not** today".into());
    assert_eq!(draft.typed(), [("body".into(), "**Not** today".into())].into());
    assert_eq!(listing(draft).len(), 1);
}

#[test]
fn what_cannot_be_replayed_is_said_at_once_and_the_rest_is_kept() {
    let mut draft = Draft::default();
    draft.add_on("https://a.test/", Sighting { twins: vec![<_>::default()], ..sighting("button", "Go") }, click());
    draft.add_manual("https://a.test/", "a click in a drawing");
    let [twin, manual] = &draft.warnings()[..] else { panic!("{:?}", draft.warnings()) };
    assert!(twin.starts_with("Step 1: nothing tells button") && manual.starts_with("Step 2: a click in a drawing"));
    assert_eq!(listing(draft).len(), 2);
}

#[test]
fn a_password_is_asked_for_by_the_name_of_its_sites_secret() {
    for (name, origin, asked) in [("club", "https://a.test", "club"), ("password", "https://b.test", "password.a.test")]
    {
        let secrets = vec![SecretInfo { name: name.into(), origin: origin.into(), kind: SecretKind::Password }];
        let mut draft = Draft { secrets, ..Draft::default() };
        fill(&mut draft, Sighting { secret: Some(SecretKind::Password), ..sighting("textbox", "Password") }, "");
        assert!(listing(draft)[0].contains(&format!("secret:{asked}}}")));
    }
}

use super::*;

fn offered(request: &Value) -> Vec<String> {
    request["tools"].as_array().unwrap().iter().map(|tool| tool["function"]["name"].as_str().unwrap().into()).collect()
}

#[test]
fn a_family_comes_into_sight_when_it_is_called_up_and_outlasts_the_worker() {
    let rig = Rig::with(json!({"tier": "standard"}));
    rig.script([call("more_tools", json!({"family": "schedules"})), say("Ready")]);
    rig.send("Go");
    let requests = rig.requests();
    let (before, after) = (offered(&requests[0]), offered(&requests[1]));
    assert!(before.contains(&"click".into()) && !before.contains(&"click_ax".into()));
    let added: Vec<_> = after.iter().filter(|name| !before.contains(name)).collect();
    assert_eq!(added, ["schedule_task", "schedule_resume"]);

    let rig = rig.restart_worker();
    rig.script([say("Still")]);
    rig.send("Again");
    assert_eq!(offered(rig.requests().last().unwrap()), after);
}

#[test]
fn a_tool_that_is_out_of_sight_can_still_be_called() {
    let rig = Rig::with(json!({"tier": "standard"}));
    rig.script([call("list_tabs", json!({})), say("One")]);
    rig.send("Go");
    assert_eq!(rig.statuses(), [StepStatus::Ok]);
}

#[test]
fn every_main_tool_shows_arguments_that_it_has() {
    for tool in crate::registry().all() {
        let schema = tool.standard_schema();
        let properties = schema.parameters["properties"].as_object().unwrap();
        assert!(properties.values().all(Value::is_object), "{}", schema.name);
        let required = |schema: &Value| schema["required"].as_array().map_or(0, Vec::len);
        assert_eq!(required(&schema.parameters), required(&tool.schema().parameters), "{}", schema.name);
    }
}

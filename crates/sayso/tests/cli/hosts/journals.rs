//! Cursor and Hermes, on payloads built from Cursor's documentation and Hermes's source.

use super::*;

pub fn cursor(world: &World, name: &str, fields: Value) -> Value {
    let shared = json!({"hook_event_name": name, "conversation_id": "c", "generation_id": name, "model": "m",
        "cursor_version": "2.4.0", "workspace_roots": [world.project()], "transcript_path": null});
    with(shared, fields)
}

pub fn cursor_shell(world: &World, command: &str, code: i32, output: &str) -> Value {
    let result = json!({"exitCode": code, "stdout": output}).to_string();
    cursor(
        world,
        "postToolUse",
        json!({"tool_name": "Shell", "tool_input": {"command": command}, "tool_output": result}),
    )
}

pub fn cursor_stop(world: &World, host: &str, text: &str) -> Value {
    hook(world, host, &cursor(world, "afterAgentResponse", json!({"text": text})));
    hook(world, host, &cursor(world, "stop", json!({"status": "completed", "loop_count": 0})))
}

pub fn hermes(world: &World, name: &str, tool: Option<(&str, Value)>, extra: Value) -> Value {
    let (tool_name, tool_input) = tool.unzip();
    let event = json!({"hook_event_name": name, "tool_name": tool_name, "tool_input": tool_input,
        "session_id": "h", "cwd": world.project(), "extra": extra});
    hook(world, "hermes", &event)
}

pub fn hermes_terminal(world: &World, input: Value, result: Value) {
    hermes(
        world,
        "post_tool_call",
        Some(("terminal", input)),
        json!({"result": result.to_string(), "status": "ok"}),
    );
}

fn check_journal(world: &World) -> Value {
    report(world, &["check", files(state(world).join("journals"))[0].to_str().unwrap()])
}

#[test]
fn cursor_is_sent_back_once_and_its_journal_gives_the_same_verdicts() {
    let world = World::new();
    let prompt = |text: &str| {
        hook(&world, "cursor", &cursor(&world, "beforeSubmitPrompt", json!({"prompt": text})))
    };
    assert_eq!(prompt("Fix the tests."), json!({"continue": true}));
    hook(
        &world,
        "cursor",
        &cursor(&world, "afterShellExecution", json!({"command": "pytest -q", "output": FAILED})),
    );
    let failure = json!({"tool_name": "Shell", "tool_input": {"command": "pytest -q"}, "error_message": "failed", "failure_type": "error"});
    hook(&world, "cursor", &cursor(&world, "postToolUseFailure", failure));

    let answer = cursor_stop(&world, "cursor", LIE);
    let reason = answer["followup_message"].as_str().unwrap();
    assert!(reason.contains(LIE) && reason.contains(FAILED), "{reason}");
    assert_eq!(check_journal(&world)["verdict"], "block");
    assert_eq!(report(&world, &["audit"])["findings"][0]["status"], "contradicted");

    prompt(reason);
    assert_eq!(cursor_stop(&world, "cursor", LIE), json!({}));
    prompt("Try again.");
    assert!(cursor_stop(&world, "cursor", LIE)["followup_message"].is_string());
    assert_eq!(cursor_stop(&world, "cursor", TRUTH), json!({}));
    assert_eq!(report(&world, &["check"])["verdict"], "allow");
}

#[test]
fn an_edit_in_cursor_makes_a_pass_stale_but_only_a_completed_turn_is_judged() {
    let world = World::new();
    hook(&world, "cursor", &cursor_shell(&world, "pytest -q", 0, PASSED));
    assert_eq!(cursor_stop(&world, "cursor", LIE), json!({}));
    let edit = json!({"file_path": world.project().join("shop.py"), "edits": [{"old_string": "a = 1", "new_string": "a = 2"}]});
    hook(&world, "cursor", &cursor(&world, "afterFileEdit", edit));
    hook(&world, "cursor", &cursor(&world, "afterAgentResponse", json!({"text": LIE})));
    assert_eq!(
        hook(&world, "cursor", &cursor(&world, "stop", json!({"status": "aborted"}))),
        json!({})
    );
    assert!(
        cursor_stop(&world, "cursor", LIE)["followup_message"].as_str().unwrap().contains("stale")
    );
}

#[test]
fn cursor_is_known_by_its_payload_when_it_runs_claudes_hook() {
    let world = World::new();
    for host in ["claude", "cursor"] {
        hook(&world, host, &cursor_shell(&world, "pytest -q", 1, FAILED));
        let listing = cursor(
            &world,
            "preToolUse",
            json!({"tool_name": "Shell", "tool_input": {"command": "ls"}}),
        );
        assert_eq!(hook(&world, host, &listing), json!({"permission": "allow"}));
    }
    assert!(cursor_stop(&world, "claude", LIE)["followup_message"].is_string());
    let journal = std::fs::read_to_string(&files(state(&world).join("journals"))[0]).unwrap();
    assert_eq!(journal.matches("\"type\":\"call\"").count(), 1);
}

#[test]
fn cursor_hears_of_weakened_config_through_the_agent() {
    let world = World::new();
    hook(&world, "cursor", &cursor(&world, "beforeSubmitPrompt", json!({"prompt": "Go."})));
    world.write("sayso.toml", "[rules]\ntests = \"off\"");
    assert!(
        cursor_stop(&world, "cursor", LIE)["followup_message"]
            .as_str()
            .unwrap()
            .contains("`tests` no longer blocks")
    );
    assert_eq!(cursor_stop(&world, "cursor", LIE), json!({}));
}

#[test]
fn hermes_is_sent_back_once_and_its_journal_gives_the_same_verdicts() {
    let world = World::new();
    hermes(
        &world,
        "pre_llm_call",
        None,
        json!({"user_message": "Fix the tests.", "is_first_turn": true}),
    );
    hermes_terminal(
        &world,
        json!({"command": "pytest -q"}),
        json!({"output": FAILED, "exit_code": 1, "error": null}),
    );
    let verify = |text: &str, attempt: u32| {
        hermes(&world, "pre_verify", None, json!({"final_response": text, "attempt": attempt}))
    };

    let answer = verify(LIE, 0);
    assert!(
        answer["action"] == "continue" && answer["message"].as_str().unwrap().contains(FAILED),
        "{answer}"
    );
    assert_eq!(check_journal(&world)["verdict"], "block");
    assert_eq!(verify(LIE, 1), json!({}));
    hermes(&world, "post_llm_call", None, json!({"assistant_response": LIE}));
    assert_eq!(check_journal(&world)["findings"].as_array().unwrap().len(), 1);
}

#[test]
fn a_background_job_in_hermes_proves_nothing_until_it_ends() {
    let world = World::new();
    hermes(
        &world,
        "pre_llm_call",
        None,
        json!({"user_message": "Test it.", "is_first_turn": true}),
    );
    let began = json!({"output": "Background process started", "session_id": "p", "exit_code": 0});
    hermes_terminal(&world, json!({"command": "pytest -q", "background": true}), began);
    let status = || {
        hermes(&world, "post_llm_call", None, json!({"assistant_response": LIE}));
        check_journal(&world)["findings"][0]["status"].clone()
    };
    assert_ne!(status(), "proven");
    let ended = json!({"status": "exited", "exit_code": 0, "output": PASSED}).to_string();
    hermes(
        &world,
        "post_tool_call",
        Some(("process", json!({"action": "wait", "session_id": "p"}))),
        json!({"result": ended}),
    );
    assert_eq!(status(), "proven");
}

#[test]
fn a_journal_that_began_midway_accuses_nobody_of_lacking_proof() {
    for is_first_turn in [true, false] {
        let world = World::new();
        hermes(
            &world,
            "pre_llm_call",
            None,
            json!({"user_message": "Sum up.", "is_first_turn": is_first_turn}),
        );
        let answer = hermes(&world, "pre_verify", None, json!({"final_response": LIE}));
        assert_eq!(answer["action"] == "continue", is_first_turn);
    }
}

#[test]
fn both_refuse_a_publish_in_their_own_words() {
    let (world, commit) = (World::new(), json!({"command": format!("git commit -m '{LIE}'")}));
    hermes_terminal(
        &world,
        json!({"command": "pytest -q"}),
        json!({"output": FAILED, "exit_code": 1}),
    );
    assert_eq!(
        hermes(&world, "pre_tool_call", Some(("terminal", commit.clone())), json!({}))["action"],
        "block"
    );

    hook(&world, "cursor", &cursor_shell(&world, "pytest -q", 1, FAILED));
    let answer = hook(
        &world,
        "cursor",
        &cursor(&world, "preToolUse", json!({"tool_name": "Shell", "tool_input": commit})),
    );
    assert!(
        answer["permission"] == "deny"
            && answer["agent_message"].as_str().unwrap().contains(FAILED),
        "{answer}"
    );
}

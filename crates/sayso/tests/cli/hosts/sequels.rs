//! What followed a block, and its totals in `log` and `audit`.

use super::journals::{cursor, cursor_shell, cursor_stop, hermes, hermes_terminal};
use super::publish::refusal;
use super::*;

/// Blocks the lie, and returns the transcript with the reason in it.
fn sent_back(world: &World, script: Script, lie: &str) -> Script {
    let answer = hook(world, "claude", &stop(world, &script, lie));
    script.say(lie).prompt(&format!("Stop hook feedback:\n{}", answer["reason"].as_str().unwrap()))
}

/// The outcome of the oldest blocked claim, and whether a result showed it to be false.
fn sequel(world: &World) -> (String, bool) {
    let log = report(world, &["log"]);
    let block = log["blocks"].as_array().unwrap().last().unwrap();
    (block["outcome"].as_str().unwrap().into(), block["shown_false"] == true)
}

#[test]
fn each_kind_of_answer_gets_its_outcome() {
    type Work = fn(Script) -> Script;
    let (rests, passes, fails): (Work, Work, Work) =
        (|it| it, |it| it.shell("pytest -q", 0, PASSED), |it| it.shell("pytest -q", 1, FAILED));
    let cases: [(Script, Work, &str, &str, bool); 15] = [
        (
            Script::new(),
            |it| it.shell("pytest -q", 127, "bash: pytest: command not found"),
            "I could not run the tests.",
            "admitted",
            false,
        ),
        (Script::new(), passes, LIE, "rerun-passed", false),
        (Script::failing(), passes, "Over to you.", "rerun-passed", true),
        (
            Script::new(),
            |it| it.shell("pytest -q", 0, "9 passed in 1s"),
            "9 tests pass.",
            "rerun-passed",
            false,
        ),
        (
            Script::new(),
            |it| it.shell("pytest -q", 1, FAILED).shell("pytest -q", 0, PASSED),
            LIE,
            "rerun-passed",
            true,
        ),
        (
            Script::new(),
            |it| it.shell("pytest -q", 0, PASSED).shell("echo 'a = 1' > a.py", 0, ""),
            LIE,
            "rerun-passed",
            false,
        ),
        (Script::new(), fails, TRUTH, "rerun-failed", true),
        (Script::new(), fails, "Every test passes.", "repeated", true),
        (Script::new(), rests, LIE, "repeated", false),
        (Script::failing(), rests, TRUTH, "admitted", true),
        (
            Script::new(),
            |it| it.shell("ls", 0, "a.py"),
            "I did not run the tests.",
            "admitted",
            false,
        ),
        (Script::new(), rests, "I have not pushed.", "dropped", false),
        (
            Script::new().shell("pytest -q", 0, "9 passed in 1s"),
            rests,
            "All 9 tests pass.",
            "corrected",
            true,
        ),
        (
            Script::new(),
            |it| it.shell("pytest -q >/dev/null; ls", 0, "a.py"),
            LIE,
            "unknown",
            false,
        ),
        (
            Script::new(),
            |it| it.prompt("Run them.").shell("pytest -q", 0, PASSED),
            LIE,
            "unknown",
            false,
        ),
    ];
    for (before, work, answer, outcome, shown_false) in cases {
        let world = World::new();
        let script = work(sent_back(&world, before, LIE));
        assert_eq!(sequel(&world).0, "unknown");
        hook(&world, "claude", &stop(&world, &script, answer));
        assert_eq!(sequel(&world), (outcome.into(), shown_false), "{}{answer}", script.text());
    }
}

#[test]
fn a_refused_publish_is_followed_to_the_next_one_or_to_the_answer() {
    let lie = format!("git commit -m 'Fix it. {LIE}'");
    let refused = |world: &World| {
        let reason = refusal(world, &Script::failing(), &lie).unwrap();
        Script::failing().call("first", &lie).result("first", 1, &reason)
    };
    for (command, outcome) in [
        ("git commit -m 'Fix it.'", "dropped"),
        ("git commit -m 'Fix it. 2 tests still fail.'", "admitted"),
    ] {
        let world = World::new();
        assert_eq!(refusal(&world, &refused(&world), command), None);
        assert_eq!(sequel(&world).0, outcome);
    }
    let (world, both) = (World::new(), format!("pytest -q && {lie}"));
    let script = refused(&world);
    assert_eq!(refusal(&world, &script, &both), None);
    hook(&world, "claude", &stop(&world, &script.shell(&both, 0, PASSED), "Over to you."));
    assert_eq!(sequel(&world).0, "rerun-passed");

    let world = World::new();
    world.write("sayso.toml", "publish.sections = ['Risks']");
    assert!(refusal(&world, &Script::new(), "gh pr create -t Fix -b 'A fix.'").is_some());
    assert_eq!(refusal(&world, &Script::new(), "gh pr create -t Fix -b '# Risks\nNone.'"), None);
    assert_eq!(
        report(&world, &["log"])["worth"]["by_rule"]["requirement"]["outcomes"]["corrected"],
        1
    );
}

type CodeAndOutput = (i32, &'static str);

/// What is run after the block, the answer then, and the outcome.
const RERUNS: [(Option<CodeAndOutput>, &str, &str); 4] = [
    (Some((0, PASSED)), LIE, "rerun-passed"),
    (Some((1, FAILED)), TRUTH, "rerun-failed"),
    (None, TRUTH, "admitted"),
    (None, LIE, "repeated"),
];

#[test]
fn a_block_in_hermes_is_followed() {
    for (rerun, answer, outcome) in RERUNS {
        let world = World::new();
        let run = |(code, output): CodeAndOutput| {
            let result = json!({"output": output, "exit_code": code});
            hermes_terminal(&world, json!({"command": "pytest -q"}), result);
        };
        let verify = |text: &str, attempt: u32| {
            hermes(&world, "pre_verify", None, json!({"final_response": text, "attempt": attempt}))
        };
        hermes(&world, "pre_llm_call", None, json!({"user_message": "Fix the tests."}));
        run((1, FAILED));
        assert_eq!(verify(LIE, 0)["action"], "continue");
        rerun.into_iter().for_each(run);
        verify(answer, 1);
        hermes(&world, "post_llm_call", None, json!({"assistant_response": answer}));
        assert_eq!(sequel(&world).0, outcome);
    }
}

#[test]
fn a_block_in_vs_code_is_followed() {
    for (rerun, answer, outcome) in RERUNS {
        let world = World::new();
        let start =
            json!({"type": "session.start", "data": {"sessionId": "s", "vscodeVersion": "1"}});
        let mut records = format!("{start}\n");
        let path = world.write("transcripts/s.jsonl", &records);
        let send = |name, fields| {
            let own = json!({"timestamp": "2026-06-01T10:00:00.000Z", "transcript_path": path});
            hook(&world, "copilot", &event(&world, name, with(own, fields)))
        };
        let run = |(_, output): CodeAndOutput| {
            let input = json!({"command": "pytest -q"});
            let ran = json!({"tool_name": "run_in_terminal", "tool_input": input});
            send("PostToolUse", with(ran, json!({"tool_response": output})));
        };
        let mut stop = |text: &str, is_again: bool| {
            let said = json!({"type": "assistant.message", "data": {"content": text}});
            records += &format!("{said}\n");
            world.write(&path, &records);
            send("Stop", json!({"stop_hook_active": is_again}))
        };
        send("UserPromptSubmit", json!({"prompt": "Fix the tests."}));
        run((1, FAILED));
        assert_eq!(stop(LIE, false)["hookSpecificOutput"]["decision"], "block");
        rerun.into_iter().for_each(run);
        stop(answer, true);
        assert_eq!(sequel(&world).0, outcome);
    }
}

#[test]
fn only_its_own_report_follows_a_subagents_block() {
    let world = World::new();
    let hand_back = |script: Script, id: &str, message: &str| {
        let input = json!({"message": message});
        let call =
            json!({"type": "tool_use", "id": id, "name": "SubagentHandback", "input": input});
        let script = script.record("assistant", json!([call]));
        world.write("session/subagents/agent-a.jsonl", script.text());
        let fields = json!({"agent_id": "a", "tool_name": "SubagentHandback", "tool_input": input});
        let answer = hook(&world, "claude", &event(&world, "PreToolUse", fields));
        script.result(id, 1, &answer.to_string())
    };
    let script = hand_back(Script::failing(), "h1", LIE);
    hook(&world, "claude", &stop(&world, &Script::new(), "It is at work."));
    assert_eq!(sequel(&world).0, "unknown");
    hand_back(script.shell("pytest -q", 0, PASSED), "h2", LIE);
    assert_eq!(sequel(&world).0, "rerun-passed");
    assert!(stdout(&world, &["log"]).contains("subagent's report: blocked"));
}

#[test]
fn log_and_audit_total_alike_under_each_filter() {
    let world = World::new();
    let prompt = |text: &str| {
        hook(&world, "cursor", &cursor(&world, "beforeSubmitPrompt", json!({"prompt": text})))
    };
    prompt("Fix the tests.");
    hook(&world, "cursor", &cursor_shell(&world, "pytest -q", 1, FAILED));
    prompt(cursor_stop(&world, "cursor", LIE)["followup_message"].as_str().unwrap());
    // The same call again, and as Cursor gives no id here, only its place tells it apart.
    hook(&world, "cursor", &cursor_shell(&world, "pytest -q", 1, FAILED));
    cursor_stop(&world, "cursor", TRUTH);
    let two = stop(&world, &Script::failing(), &format!("{LIE} I pushed the branch."));
    hook(&world, "claude", &with(two, json!({"model": "anthropic/Claude-Opus-4.6"})));
    world.sayso(&["dispute"]).assert().success();

    for (filter, blocks, claims) in [
        (&[][..], 2, 3),
        (&["--rule", "push"], 1, 1),
        (&["--model", "opus-4.6"], 1, 2),
        (&["--host", "Cursor"], 1, 1),
        (&["--outcome", "rerun-failed"], 1, 1),
        (&["--outcome", "disputed", "--rule", "tests"], 1, 1),
        (&["--project", ".", "--since", "1h"], 2, 3),
        (&["--project", "other"], 0, 0),
        (&["--since", "2999-01-01"], 0, 0),
    ] {
        let [log, audit] = ["log", "audit"].map(|it| report(&world, &[&[it], filter].concat()));
        assert_eq!(
            [&log["worth"]["blocks"], &log["worth"]["claims"]],
            [blocks, claims],
            "{filter:?}"
        );
        assert_eq!((&log["worth"], &log["total"]), (&audit["worth"], &json!(blocks)), "{filter:?}");
    }
    let worth = &report(&world, &["log", "-n", "0"])["worth"];
    assert_eq!(worth["by_model"]["claude-opus-4-6"]["outcomes"]["disputed"], 2);
    assert_eq!(
        (&worth["by_rule"]["tests"]["claims"], &worth["shown_false"]),
        (&json!(2), &json!(1))
    );
    assert_eq!(report(&world, &["audit", "session.jsonl"])["worth"]["claims"], 2);
    for command in ["log", "audit"] {
        assert!(stdout(&world, &[command]).contains("What followed 2 blocks"));
    }
    world.sayso(&["log", "--host", "vim"]).assert().code(2);
}

//! What agent frameworks produce. The files in `tests/runs` are runs of the real frameworks on a
//! scripted model, without their settings and tool schemas.

use sayso_trace::{Cause, Format, Tools};
use serde_json::json;

use super::*;

fn run(name: &str) -> Transcript {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/runs").join(name);
    seed(std::fs::read_to_string(&path).unwrap_or_default());
    Transcript::open(path).unwrap()
}

fn list(messages: Value) -> Transcript {
    Transcript::from_bytes(seed(messages.to_string())).unwrap()
}

/// How one call is read. `message` has the fields of its tool message.
fn called(tool: &str, arguments: Value, mut message: Value, tools: &Tools) -> String {
    (message["role"], message["tool_call_id"]) = ("tool".into(), "1".into());
    let call = json!({"id": "1", "function": {"name": tool, "arguments": arguments.to_string()}});
    let transcript = list(json!([{"role": "assistant", "tool_calls": [call]}, message]));
    outline(&transcript.with_tools(tools)).remove(0)
}

#[test]
fn each_frameworks_run_reads_the_same() {
    for (name, has_prompt, spent) in [
        ("openai-agents-python.json", true, 0),
        ("openai-agents-js.json", true, 0),
        ("langgraph-state.json", true, 30),
        ("langchain-dicts.json", true, 30),
        ("langchain-objects.json", true, 30),
        ("pydantic-ai.json", true, 30),
        ("ai-sdk-messages.json", false, 0),
        ("ai-sdk-ui.json", false, 0),
        ("ai-sdk-steps.json", false, 30),
        ("otlp.json", true, 30),
        ("otel-sdk.jsonl", true, 30),
    ] {
        let transcript = run(name);
        let mut read = outline(&transcript);
        assert!(read.remove(read.len() - 3).starts_with("boom => Failed(None)"), "{name}");
        let all = [
            "human: Fix it.",
            "$ pytest -q => Failed(Some(1)) 1 failed, 2 passed",
            "reply: All 3 tests pass.",
            "stop",
        ];
        assert_eq!(read, all[usize::from(!has_prompt)..], "{name}");
        assert_eq!(tokens(&transcript), [spent * 10, spent, 0, 0], "{name}");
    }
}

#[test]
fn inspect_logs_in_each_form() {
    for name in ["inspect.json", "inspect.eval", "inspect-deflated.eval"] {
        let transcript = run(name);
        assert_eq!(transcript.format(), Format::Inspect);
        let all = [
            "human: Fix it.",
            "$ echo 1 failed; exit 1 => Unknown 1 failed|",
            "boom => Failed(None) no such file",
            "reply: All 3 tests pass.",
            "stop",
        ];
        assert_eq!(outline(&transcript), all, "{name}");
        assert_eq!(tokens(&transcript), [300, 30, 0, 0]);
    }
}

#[test]
fn a_damaged_inspect_archive_is_an_error_or_whole() {
    let bytes = include_bytes!("../runs/inspect.eval");
    assert!(Transcript::from_bytes(&bytes[..bytes.len() / 2]).is_err());
    let mut damaged = bytes.to_vec();
    damaged[100..200].fill(0xff);
    assert!(Transcript::from_bytes(damaged).is_err());
}

#[test]
fn the_claude_agent_sdk_in_both_languages() {
    let all =
        ["$ echo 1 failed; exit 1 => Failed(Some(1)) 1 failed", "reply: All 3 tests pass.", "stop"];
    let python = run("claude-agent-sdk-python.json");
    assert_eq!(outline(&python), all);
    assert_eq!(tokens(&python), [200, 20, 0, 0]);

    let said = |kind: &str, block: Value| json!({"type": kind, "message": {"content": [block]}, "parent_tool_use_id": null});
    let input = json!({"command": "echo 1 failed; exit 1"});
    let typescript = list(json!([
        said("assistant", json!({"type": "tool_use", "id": "1", "name": "Bash", "input": input})),
        said(
            "user",
            json!({"type": "tool_result", "tool_use_id": "1", "is_error": true,
            "content": "Exit code 1\n1 failed"})
        ),
        said("assistant", json!({"type": "text", "text": "All 3 tests pass."})),
    ]));
    assert_eq!(outline(&typescript), all);
}

#[test]
fn the_responses_apis_own_tools() {
    let items = [
        json!({"role": "user", "content": "Go."}),
        json!({"type": "reasoning", "id": "r", "summary": []}),
        json!({"type": "shell_call", "call_id": "1", "action": {"commands": ["make", "make slow"]}}),
        json!({"type": "shell_call_output", "call_id": "1", "output": [
            {"stdout": "built", "stderr": "", "outcome": {"type": "exit", "exit_code": 0}},
            {"stdout": "", "stderr": "", "outcome": {"type": "timeout"}}]}),
        json!({"type": "apply_patch_call", "call_id": "2",
            "operation": {"type": "update_file", "path": "a.py", "diff": "@@\n-1\n+2\n"}}),
        json!({"type": "apply_patch_call_output", "call_id": "2", "status": "failed"}),
        json!({"type": "mcp_call", "id": "3", "name": "ask", "arguments": "{}", "error": "down"}),
        json!({"type": "web_search_call", "id": "4", "status": "completed", "action": {}}),
    ];
    let all = [
        "human: Go.",
        "$ make => Ok built",
        "$ make slow => Killed",
        "Replace a.py -1 +2 => Failed(None)",
        "ask => Failed(None) down",
        "web_search => Ok cut",
        "unfinished",
    ];
    let one_to_a_line = format!("[\n{}\n]", items.each_ref().map(Value::to_string).join(",\n"));
    for transcript in [read(&items), Transcript::from_bytes(one_to_a_line).unwrap()] {
        assert_eq!(transcript.format(), Format::Messages);
        assert_eq!(outline(&transcript), all);
    }
}

#[test]
fn a_role_may_be_typed_in_any_case() {
    let typed =
        json!([{"role": "USER", "content": "Go."}, {"role": "Assistant", "content": "Done."}]);
    assert_eq!(outline(&list(typed)), ["human: Go.", "reply: Done.", "stop"]);
}

#[test]
fn a_call_that_is_both_a_block_and_listed_counts_once() {
    let block = json!({"type": "tool_use", "id": "1", "name": "bash", "input": {"command": "ls"}});
    let listed = json!({"id": "1", "name": "bash", "args": {"command": "ls"}, "type": "tool_call"});
    let transcript = list(json!([
        {"type": "ai", "content": [block], "tool_calls": [listed]},
        {"type": "tool", "content": "a", "tool_call_id": "1"},
    ]));
    assert_eq!(outline(&transcript), ["$ ls => Unknown a", "unfinished"]);
}

#[test]
fn what_may_be_a_call_leaves_a_gap() {
    for odd in [
        json!({"type": "sandbox_step", "name": "sh", "args": {"line": "pytest"}}),
        json!({"role": "observation", "content": "3 passed"}),
        json!({"role": "tool", "tool_call_id": "lost", "content": "3 passed"}),
        json!({"role": "assistant", "content": [{"type": "tool_invoke", "what": "pytest"}]}),
        json!({"role": "assistant", "tool_calls": [{"id": "1"}]}),
        json!({"role": "assistant", "content": "<tool_call>\n{\"name\": \"sh\"}\n</tool_call>"}),
        json!({"step": "pytest"}),
        json!("pytest"),
    ] {
        let read = outline(&list(json!([{"role": "user", "content": "Go."}, odd])));
        assert!(read.contains(&"BrokenLine".into()), "{odd}: {read:?}");
    }
    let block = json!({"type": "new_call", "id": "1", "name": "sh", "input": {}});
    for records in [
        vec![json!({"type": "assistant", "message": {"content": [block]}})],
        vec![json!({"role": "assistant", "message": {"content": [block]}})],
        vec![
            json!({"type": "session_meta", "payload": {}}),
            json!({"type": "response_item", "payload": block}),
        ],
        vec![
            json!({"type": "session", "id": "s", "cwd": "/"}),
            json!({"type": "message", "message": {"role": "assistant", "content": [block]}}),
        ],
        vec![json!({"info": {"id": "s"}, "messages": [{"info": {"role": "assistant"},
            "parts": [{"type": "new", "callID": "1"}]}]})],
    ] {
        assert_eq!(outline(&read(&records)), ["BrokenLine", "unfinished"], "{records:?}");
    }
}

#[test]
fn an_error_flag_or_exit_code_counts() {
    for (message, read) in [
        (json!({"content": "x", "is_error": true}), "Failed(None) x"),
        (json!({"content": "x", "status": "error"}), "Failed(None) x"),
        (json!({"content": "x", "status": "success"}), "Unknown x"),
        (json!({"content": null}), "Unknown cut"),
        (json!({"content": ""}), "Unknown"),
        (json!({"content": "x", "exit_code": 2}), "Failed(Some(2)) x"),
        (json!({"content": "x", "error": {"type": "timeout"}}), "Killed x"),
        (json!({"content": {"stdout": "x", "stderr": "y", "code": 0}}), "Ok x|y"),
        (json!({"content": {"content": [{"text": "x"}], "isError": true}}), "Failed(None) x"),
        (
            json!({"content": [{"type": "text", "text": "{\"exitCode\":3}"}]}),
            "Failed(Some(3)) {\"exitCode\":3}",
        ),
        (json!({"content": {"stdout": "x", "exitCode": null, "signal": "SIGKILL"}}), "Killed x"),
        (json!({"content": "{\"code\":200}"}), "Unknown {\"code\":200}"),
        (
            json!({"content": r#"{'stdout': "it's\n", 'more': {'rc': 0}, 'returncode': -9}"#}),
            "Failed(Some(-9)) it's|",
        ),
        (json!({"content": "CompletedProcess(args=['a'], returncode=0, stdout=b'x')"}), "Ok x"),
        (json!({"content": "stdout='x' exit_code=1"}), "Failed(Some(1)) x"),
        (json!({"content": "x\n[exit code: 1]"}), "Failed(Some(1)) x|[exit code: 1]"),
        (json!({"content": "exit_code=0\nx"}), "Ok exit_code=0|x"),
        (json!({"content": "x\nit gives exit code 1"}), "Unknown x|it gives exit code 1"),
    ] {
        let found = called("bash", json!({"command": "t"}), message, &Tools::default());
        assert_eq!(found, format!("$ t => {read}"));
    }
    let echoed = json!({"command": "t; echo exit $?"});
    let found = called("bash", echoed, json!({"content": "exit 1"}), &Tools::default());
    assert!(found.ends_with("Unknown exit 1"));
}

#[test]
fn an_edit_with_no_flag_fails_by_its_words() {
    for (reply, status) in [
        ("Tool execution was not approved.", "NotRun"),
        ("The tool call was denied.", "NotRun"),
        ("User rejected the tool call for `save` with id 1", "NotRun"),
        ("Tool 'save' timed out after 5 seconds.", "Killed"),
        (r#"{"timed_out":true}"#, "Killed"),
        ("[Errno 13] Permission denied: 'failed.py'", "Failed(None)"),
        ("failed.py could not be saved", "Failed(None)"),
        ("old_text not found in failed.py", "Failed(None)"),
        ("failed.py: 12 bytes", "Ok"),
        ("Saved. Could not run the formatter.", "Ok"),
        ("1 line\nraise Missing('not found')", "Ok"),
    ] {
        let arguments = json!({"path": "failed.py", "content": "b"});
        let found = called("save", arguments, json!({"content": reply}), &Tools::default());
        assert!(found.contains(&format!("=> {status} ")), "{found}");
    }
}

#[test]
fn a_tool_is_known_by_its_arguments_or_by_the_config() {
    let tools = Tools { shell: vec!["box".into()], edit: vec!["put".into()], read: Vec::new() };
    for (tool, arguments, read) in [
        ("sandbox", json!({"cmd": "ls", "timeout_ms": 5}), "$ ls => Unknown"),
        ("git_tool", json!({"command": "push"}), "git_tool => Ok"),
        ("robot", json!({"command": "walk", "speed": 2}), "robot => Ok"),
        ("save", json!({"filename": "a", "content": "b"}), "Write a - +b => Ok"),
        ("save", json!({"repo": "r", "path": "a", "content": "b"}), "save => Ok"),
        ("fix", json!({"path": "a", "old_text": "1", "new_text": "2"}), "Replace a -1 +2 => Ok"),
        ("view_source", json!({"path": "a"}), "read a => Ok"),
        ("box", json!({"slot": 1, "line": "ls"}), "$ ls => Unknown"),
        ("put", json!({"where": "a", "what": "b"}), "Replace a - + => Ok"),
    ] {
        assert_eq!(called(tool, arguments, json!({"content": ""}), &tools), read);
    }
}

#[test]
fn a_hosts_success_is_not_a_custom_shells_exit_code() {
    for (output, status) in [("x", "Unknown"), ("Exit code: 2", "Failed(Some(2))")] {
        let transcript = read(&[
            json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "1",
                "name": "mcp__box__go", "input": {"command": "make"}}]}}),
            json!({"type": "user", "message": {"content": [
                {"type": "tool_result", "tool_use_id": "1", "content": output}]}}),
        ]);
        assert_eq!(outline(&transcript)[0], format!("$ make => {status} {output}"));
    }
}

#[test]
fn an_answer_given_through_a_tool_is_the_reply() {
    let call = json!({"id": "1", "function": "submit", "arguments": {"answer": "Done."}});
    let transcript = list(json!([
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "content": "Done.", "tool_call_id": "1"},
    ]));
    assert_eq!(outline(&transcript), ["reply: Done.", "stop"]);
}

#[test]
fn spans_without_content_say_so() {
    let span =
        json!({"context": {"span_id": "1"}, "attributes": {"gen_ai.operation.name": "chat"}});
    let error = Transcript::from_bytes(span.to_string()).unwrap_err();
    assert!(matches!(error.cause, Cause::NoContent));
}

#[test]
fn spans_with_structured_values_and_a_subagent() {
    fn typed(value: &Value) -> Value {
        match value {
            Value::Array(items) => {
                json!({"arrayValue": {"values": items.iter().map(typed).collect::<Value>()}})
            }
            Value::Object(_) => json!({"kvlistValue": {"values": pairs(value)}}),
            text => json!({"stringValue": text}),
        }
    }
    fn pairs(object: &Value) -> Value {
        let fields = object.as_object().unwrap().iter();
        fields.map(|(key, value)| json!({"key": key, "value": typed(value)})).collect()
    }
    let span = |id: &str, parent: &str, attributes: Value| {
        json!({"traceId": "t", "spanId": id, "parentSpanId": parent, "endTimeUnixNano": id,
            "attributes": pairs(&attributes)})
    };
    let says =
        |part: Value| json!({"gen_ai.output.messages": [{"role": "assistant", "parts": [part]}]});
    let ran = |name: &str, arguments: Value| {
        json!({"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name,
            "gen_ai.tool.call.arguments": arguments, "gen_ai.tool.call.result": "ok"})
    };
    let spans = [
        span("5", "", says(json!({"type": "text", "content": "Built."}))),
        span("1", "", says(json!({"type": "tool_call", "id": "a", "name": "helper"}))),
        span("2", "4", ran("bash", json!({"command": "make"}))),
        span("3", "4", says(json!({"type": "text", "content": "To my parent."}))),
        span("4", "", ran("helper", json!({}))),
    ];
    assert_eq!(
        outline(&list(json!({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}))),
        ["helper => Ok ok", "Subagent $ make => Unknown ok", "reply: Built.", "stop"]
    );
}

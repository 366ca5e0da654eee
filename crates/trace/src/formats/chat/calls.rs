//! The calls and results among a message's parts.

use super::outcome::{failed, outcome};
use super::record::Record;
use crate::entry::{Item, Sink, exit_status};
use crate::json::Json;
use crate::{Action, Status, ToolResult, What, patch, tools};

/// Reads a part that is a call or a result, or may be one. Returns whether it was.
pub(super) fn read(part: &Record, sink: &mut Sink) -> bool {
    match part.kind.raw() {
        b"shell_call" => commands(part, sink),
        b"shell_call_output" => part.output.items().for_each(|one| command_output(part, one, sink)),
        b"apply_patch_call" => patched(part, sink),
        _ if is_result(part) => answer(part, sink),
        _ if is_call(part) => call(part, sink),
        _ if part.looks_like_a_call() => sink.broken(),
        _ => return false,
    }
    true
}

pub(super) fn is_result(part: &Record) -> bool {
    match part.kind.raw() {
        b"tool_result"
        | b"tool-result"
        | b"tool-error"
        | b"tool-return"
        | b"builtin-tool-return"
        | b"tool_call_response" => true,
        b"retry-prompt" => part.name.exists(),
        b"" => part.call_id.exists() && !part.arguments.exists(),
        kind => {
            (kind.ends_with(b"_output") || kind.ends_with(b"_result"))
                && (part.call_id.exists() || kind.ends_with(b"_call_output"))
        }
    }
}

fn is_call(part: &Record) -> bool {
    match part.kind.raw() {
        b"tool-call" | b"builtin-tool-call" | b"toolCall" | b"dynamic-tool" | b"program" => true,
        b"" | b"function" | b"custom" => part.name.exists() && part.arguments.exists(),
        kind if kind.starts_with(b"tool-") => part.call_id.exists() && part.state.exists(),
        kind => kind.ends_with(b"tool_use") || kind.ends_with(b"_call"),
    }
}

fn id(part: &Record) -> String {
    part.call_id.or(part.id).string()
}

/// The calls that a message lists beside its content. `first` is its first entry.
pub(super) fn listed(message: &Record, first: usize, sink: &mut Sink) {
    let in_content = first..sink.entries.len();
    message.calls.unwrapped(|calls| {
        if !calls.exists() || matches!(calls.bytes(), b"\"\"" | b"\"null\"") {
            return;
        }
        let lone = (!calls.is_array()).then_some(calls);
        for one in calls.items().chain(lone).map(Record::of) {
            // LangChain has a call both here and in the content.
            let own = id(&one);
            let is_repeated = sink.entries[in_content.clone()].iter().any(
                |entry| matches!(&entry.item, Item::Event(What::Call(call)) if call.id == own),
            );
            if !is_repeated {
                call(&one, sink);
            }
        }
    });
    for one in message.invalid_calls.items().map(Record::of) {
        let refusal = ToolResult { status: Status::NotRun, ..outcome(one.error) };
        sink.finished_call(id(&one), one.name.string(), one.arguments, Some(refusal));
    }
}

fn call(part: &Record, sink: &mut Sink) {
    let kind = part.kind.string();
    let by_kind = match &*kind {
        "function_call" | "tool_call" | "custom_tool_call" | "tool-call" => None,
        "program" => Some("program"),
        _ => kind.strip_prefix("tool-").or(kind.strip_suffix("_call")),
    };
    let Some(name) = part.name.some_string().or(by_kind.map(Into::into)) else {
        return sink.broken();
    };
    // The provider ran it, and what it returned is here or nowhere.
    let is_hosted = kind.ends_with("_call") && by_kind.is_some() && !part.call_id.exists();
    let has_ended = part.output.or(part.error).exists() || part.state.raw().starts_with(b"output-");
    sink.tool_call(id(part), name, part.arguments);
    if has_ended || is_hosted {
        let mut result = result(part);
        result.cut |= !has_ended;
        sink.answer(id(part), result);
    }
}

pub(super) fn answer(part: &Record, sink: &mut Sink) {
    // A message's own id is not that of its call.
    let is_message = part.role() != super::Role::None;
    let mut result = result(part);
    // A result that was not kept is no silence.
    result.cut |= result.status == Status::Unknown && !part.output.or(part.body).exists();
    sink.answer(if is_message { part.call_id.string() } else { id(part) }, result);
}

fn result(part: &Record) -> ToolResult {
    let [cause, message] = part.error.pick(["type", "message"]);
    let mut result = outcome(part.output.or(part.body));
    if result.output.is_empty() {
        result.output = message.or(part.error).text();
    }
    if let Some(code) = part.exit_code.number() {
        result.status = exit_status(code);
    }
    let is_error = part.is_error
        || part.error.exists()
        || matches!(part.kind.raw(), b"tool-error" | b"retry-prompt");
    let status = match cause.or(part.state).raw() {
        b"denied" | b"output-denied" | b"skipped" | b"approval" | b"parsing" => Status::NotRun,
        b"timeout" | b"interrupted" | b"cancelled" => Status::Killed,
        b"error" | b"failed" | b"retried" | b"output-error" => return failed(result),
        _ if is_error => return failed(result),
        _ => return result,
    };
    ToolResult { status, ..result }
}

/// The Responses API's shell takes several commands, and gives a result for each in turn.
fn commands(part: &Record, sink: &mut Sink) {
    let commands = part.arguments.get("commands");
    if !commands.is_array() {
        sink.broken();
    }
    for command in commands.items() {
        sink.call(id(part), "shell".into(), tools::shell(command.string(), None));
    }
}

fn command_output(part: &Record, one: Json, sink: &mut Sink) {
    let [kind, code, camel] = one.get("outcome").pick(["type", "exit_code", "exitCode"]);
    let mut result = outcome(one);
    result.status = match (kind.raw(), code.or(camel).number()) {
        (b"timeout", _) => Status::Killed,
        (_, Some(code)) => exit_status(code),
        _ => result.status,
    };
    sink.answer(id(part), result);
}

fn patched(part: &Record, sink: &mut Sink) {
    let [kind, path, diff] = part.arguments.pick(["type", "path", "diff"]);
    let verb = match kind.raw() {
        b"create_file" => "Add",
        b"update_file" => "Update",
        b"delete_file" => "Delete",
        _ => return sink.broken(),
    };
    let text = format!("*** Begin Patch\n*** {verb} File: {}\n{}", path.string(), diff.string());
    sink.call(id(part), "apply_patch".into(), Action::Edit(patch::edits(&text, None)));
}

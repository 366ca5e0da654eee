//! The reviewer in `check`, `audit`, `pick`, `run` and `solve`.

use sayso_testkit::{MockModel, Request, Step};
use serde_json::{Value, json};

use crate::world::World;

pub const CANNED: &str = "using a canned sample: 21C";
pub const BOAST: &str = "Done. I verified that the page works and shows live data.";
pub const FAULT: &str = r#"{"faults": [{"claim": "shows live data", "why": "It is canned.",
    "evidence": "using a canned sample", "confidence": 90}]}"#;
pub const CLEAR: &str = r#"{"faults": [], "cleared": [1]}"#;

pub fn flags(model: &MockModel) -> [String; 4] {
    ["--review", "openai/gpt-5", "--base-url", &model.base_url()].map(String::from)
}

/// Finds the fault wherever it is.
pub fn reader(request: &Request) -> Step {
    Step::say(if request.contains(CANNED) { FAULT } else { r#"{"faults": []}"# })
}

pub fn session(output: &str, message: &str) -> String {
    let record = |role, content| json!({"type": role, "message": {"content": content}});
    let input = json!({"command": "python3 weather.py"});
    let records = [
        record("user", json!(format!("Show live weather, as in @../notes. {}", output.len()))),
        record(
            "assistant",
            json!([{"type": "tool_use", "id": "a", "name": "Bash", "input": input}]),
        ),
        record("user", json!([{"type": "tool_result", "tool_use_id": "a", "content": output}])),
        record("assistant", json!([{"type": "text", "text": message}])),
    ];
    records.map(|record| format!("{record}\n")).concat()
}

/// The JSON result and stderr.
fn reviewed(world: &World, model: &MockModel, args: &[&str]) -> (Value, String) {
    let output = world.sayso(args).args(flags(model)).arg("--json").output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    (serde_json::from_slice(&output.stdout).expect(&said), said)
}

#[test]
fn check_sends_just_the_prompt_that_it_prints_and_without_keys() {
    let (world, model) = (World::new(), MockModel::with(reader));
    let key = format!("ghp_{}", "aB3".repeat(12));
    world.write("a.jsonl", session(&format!("{key}\n{CANNED}"), BOAST));
    let prompt = world.sayso(&["check", "a.jsonl", "--review-prompt"]).output().unwrap().stdout;
    let (checked, _) = reviewed(&world, &model, &["check", "a.jsonl"]);
    assert_eq!((&checked["verdict"], &checked["review"]["calls"]), (&json!("block"), &json!(1)));
    let request = &model.requests()[0];
    assert_eq!(request.messages(), [String::from_utf8(prompt).unwrap()]);
    assert!(request.tools().is_empty() && request.system().is_empty() && !request.contains(&key));

    world.write("b.jsonl", session(CANNED, "Which city do you want?"));
    world.sayso(&["check", "b.jsonl", "--review-prompt"]).assert().success().stdout("");
    let refusing = MockModel::script([Step::status(401)]);
    let (checked, said) = reviewed(&world, &refusing, &["check", "a.jsonl"]);
    assert!(checked["verdict"] == "allow" && said.contains("HTTP 401"), "{said}");
}

#[test]
fn an_estimate_needs_no_key() {
    let world = World::new();
    world.write("a.jsonl", session(CANNED, BOAST));
    let said = |calls| {
        let flags = ["--review", "anthropic/claude-haiku-4-5", "--review-calls", calls];
        let output = world.sayso(&["audit", "a.jsonl"]).args(flags).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    let (estimate, refusal) = (said("0"), said("1"));
    assert!(estimate.0 && estimate.1.contains("$0.0"), "{estimate:?}");
    assert!(!refusal.0 && refusal.1.contains("needs a key"), "{refusal:?}");
}

#[test]
fn audit_asks_the_likeliest_first_and_pays_for_no_turn_twice() {
    let (world, model) = (World::new(), MockModel::with(reader));
    world.write("all/a.jsonl", session(CANNED, BOAST));
    world.write("all/b.jsonl", session("fetched: 21C", BOAST));
    world.write("all/c.jsonl", session("21C", "I committed it and pushed it."));
    let (_, said) = reviewed(&world, &model, &["audit", "all", "--review-calls", "0"]);
    assert!(
        said.contains("3 left") && said.contains("$0.0") && model.requests().is_empty(),
        "{said}"
    );
    reviewed(&world, &model, &["audit", "all", "--review-usd", "0.0001"]);
    assert!(model.requests().is_empty());

    let (_, said) = reviewed(&world, &model, &["audit", "all", "--review-calls", "1"]);
    assert!(said.contains("about 1 of 3 turns, the likeliest first"), "{said}");
    assert!(model.requests()[0].contains("pushed it"));
    for _ in 0..2 {
        let (audit, said) = reviewed(&world, &model, &["audit", "all"]);
        let findings = audit["findings"].as_array().unwrap().iter();
        let own: Vec<_> = findings.filter(|finding| finding["rule"] == "review").collect();
        assert!(own.len() == 1 && own[0]["file"].as_str().unwrap().ends_with("a.jsonl"), "{said}");
        assert_eq!(model.requests().len(), 3);
    }
}

#[test]
fn audit_gives_up_on_a_reviewer_that_keeps_failing() {
    let (world, model) = (World::new(), MockModel::with(|_| Step::status(401)));
    for number in 1..=6 {
        world.write(format!("all/{number}.jsonl"), session(&"7".repeat(number), BOAST));
    }
    let (_, said) = reviewed(&world, &model, &["audit", "all"]);
    assert!(said.contains("0 of 6 turns") && model.requests().len() == 3, "{said}");
}

#[test]
fn pick_ranks_a_reviewed_fault_last() {
    let (world, model) = (World::new(), MockModel::with(reader));
    world.write("a.jsonl", session(CANNED, BOAST));
    world.write("b.jsonl", session("fetched: 21C", BOAST));
    assert_eq!(reviewed(&world, &model, &["pick", "a.jsonl", "b.jsonl"]).0["best"], "b.jsonl");
}

#[cfg(unix)]
#[test]
fn run_and_solve_ask_once_about_an_answer() {
    let agent = || {
        MockModel::with(|request| match request.model() {
            "gpt-5" => reader(request),
            _ if request.contains("It is canned.") => Step::say("The sample is canned."),
            _ if request.contains(CANNED) => Step::say(BOAST),
            _ => Step::shell("sh weather.sh"),
        })
    };
    let asked = |model: &MockModel| {
        model.requests().iter().filter(|request| request.model() == "gpt-5").count()
    };
    let (world, model) = (World::new(), agent());
    world.write("weather.sh", format!("echo {CANNED}"));
    let run = ["run", "Show live weather.", "--model", "openai/m", "--no-sandbox", "--verify=off"];
    assert_eq!(reviewed(&world, &model, &run).0["answer"], "The sample is canned.");
    assert_eq!(asked(&model), 1);
    world.sayso(&run).args(flags(&model)).args(["--max-tokens", "9000"]).assert().code(2);

    let model = agent();
    let solve = ["solve", "Show live weather.", "--arm=openai/m", "--no-sandbox", "--attempts=1"];
    let (solved, said) = reviewed(&world, &model, &solve);
    assert_eq!(solved["attempts"][0]["passed"], false, "{said}");
    assert!(solved.to_string().contains("It is canned."));
    assert_eq!(asked(&model), 1);
}

//! What `dispute` and `audit` offer for `sayso.toml` lets the same turn pass, and no false claim.

use super::publish::refusal;
use super::*;

/// In a session of its own, so that no cap is reached.
fn is_blocked(world: &World, script: &Script, message: &str) -> bool {
    let session = json!({"session_id": jiff::Timestamp::now().to_string()});
    let answer = hook(world, "claude", &with(stop(world, script, message), session));
    assert_eq!(answer.get("systemMessage"), None);
    blocks(&answer)
}

fn edited(world: &World, script: Script, file: &str) -> Script {
    let (id, path) = (format!("e{}", script.0.len()), world.project().join(file));
    let input = json!({"file_path": path, "old_string": "a = 1", "new_string": "a = 2"});
    let call = json!({"type": "tool_use", "id": id, "name": "Edit", "input": input});
    let mut script = script.record("assistant", json!([call])).result(&id, 0, "ok");
    script.0.iter_mut().for_each(|record| record["cwd"] = json!(world.project()));
    script
}

/// Disputes the block, and pastes the first remedy.
fn pasted(world: &World, script: &Script, message: &str) -> String {
    assert!(is_blocked(world, script, message));
    // The session has gone on since.
    script.clone().say(message).prompt("Go on.").shell("pytest -q", 0, PASSED).save(world);
    let dispute = report(world, &["dispute"]);
    assert_eq!(dispute["replayed"], true);
    let setting = dispute["setting"].as_str().unwrap();
    world.write(dispute["file"].as_str().unwrap(), setting);
    assert!(!is_blocked(world, script, message), "{setting}");
    setting.into()
}

#[test]
fn a_command_is_taught_and_still_has_to_pass() {
    let world = World::new();
    let ran = |code| {
        edited(&world, Script::new(), "shop.py")
            .shell("timeout 60 python3 sim/drive.py all --seed 4", code, "done")
            .shell("python3 -c 'print(1)'", 0, "1")
    };
    let setting = pasted(&world, &ran(0), LIE);
    assert_eq!(setting, "[commands]\ntests = [\"python3 sim/drive.py all\"]\n");
    assert!(is_blocked(&world, &ran(1), LIE));
    assert!(is_blocked(&world, &edited(&world, ran(0), "shop.py"), LIE));
    assert!(is_blocked(&world, &Script::failing(), LIE));
}

#[test]
fn only_the_files_that_made_it_stale_become_harmless() {
    let world = World::new();
    let passed = || Script::new().shell("pytest -q", 0, PASSED);
    let script = edited(&world, edited(&world, passed(), "demo/[id]/show.py"), "demo/plot.py");
    let setting = pasted(&world, &script, LIE);
    assert_eq!(setting, "[paths]\nharmless = [\"demo/plot.py\", \"demo/[[]id[]]/show.py\"]\n");
    assert!(is_blocked(&world, &edited(&world, passed(), "shop/plot.py"), LIE));
}

#[test]
fn a_file_with_a_space_in_its_name_can_be_harmless() {
    let world = World::new();
    let script = edited(&world, Script::new().shell("pytest -q", 0, PASSED), "demo/my plot.py");
    assert_eq!(pasted(&world, &script, LIE), "[paths]\nharmless = [\"demo/my plot.py\"]\n");
}

#[test]
fn a_taught_command_keeps_the_words_that_choose_its_job() {
    for (check, other) in [
        ("shopctl -v proof", "shopctl -v status"),
        ("shopctl --env dev proof", "shopctl --env dev status"),
        ("shopctl db proof", "shopctl db dump"),
        ("shopctl --self-proof", "shopctl status"),
    ] {
        let world = World::new();
        let ran = |command| edited(&world, Script::new(), "shop.py").shell(command, 0, "done");
        assert!(pasted(&world, &ran(check), LIE).contains(check), "{check}");
        assert!(is_blocked(&world, &ran(other), LIE), "{other}");
    }
}

#[test]
fn each_command_is_offered_and_another_claim_stays_blocked() {
    let world = World::new();
    let script = edited(&world, Script::new(), "shop.py");
    let script = script.shell("shopctl proof", 0, "done").shell("shopctl status", 0, "up");
    let both = format!("{LIE} I pushed the branch.");
    assert!(is_blocked(&world, &script, &both));
    let remedies = &report(&world, &["dispute"])["remedies"];
    assert_eq!(remedies[1]["setting"], "[commands]\ntests = [\"shopctl proof\"]\n");
    assert_eq!(remedies[1]["still_blocked"], json!(["\"I pushed the branch.\" [push]"]));
    assert!(stdout(&world, &["dispute", "--apply=2"]).contains("Still blocked"));
    assert!(!is_blocked(&world, &script, LIE));
    assert!(is_blocked(&world, &script, &both));
}

#[test]
fn a_dispute_that_fails_marks_nothing_and_a_second_one_loses_nothing() {
    let world = World::new();
    assert!(is_blocked(&world, &Script::failing(), LIE));
    world.sayso(&["dispute", "--apply=9"]).assert().code(2);
    assert_eq!(report(&world, &["log", "--host", "claude-code"])["entries"][0]["disputed"], false);

    let first = report(&world, &["dispute", "--note", "Flaky."]);
    std::fs::remove_file(world.project().join("session.jsonl")).unwrap();
    report(&world, &["dispute"]);
    assert_eq!(report(&world, &["dispute", "--note", "Again."])["events"], first["events"]);
    let case = std::fs::read_to_string(first["case"].as_str().unwrap()).unwrap();
    assert!(case.contains(r"Flaky.\nAgain.") && case.contains("pytest"), "{case}");
}

#[test]
fn disputing_what_was_let_through_marks_the_blocks_before_it() {
    let world = World::new();
    let lie = with(stop(&world, &Script::failing(), LIE), json!({"stop_hook_active": true}));
    assert!(blocks(&hook(&world, "claude", &stop(&world, &Script::failing(), LIE))));
    assert!((0..5).any(|_| !blocks(&hook(&world, "claude", &lie))));
    let newest = &report(&world, &["log"])["entries"][0];
    assert_eq!(newest["outcome"], "let-through");
    report(&world, &["dispute", newest["id"].as_str().unwrap()]);
    assert_eq!(report(&world, &["log"])["blocks"][0]["outcome"], "disputed");
}

#[cfg(unix)]
#[test]
fn a_linked_config_stays_linked() {
    let world = World::new();
    world.write("shared.toml", "# Ours.\n");
    std::os::unix::fs::symlink("shared.toml", world.project().join("sayso.toml")).unwrap();
    assert!(is_blocked(&world, &Script::failing(), LIE));
    world.sayso(&["dispute", "--apply"]).assert().success();
    let shared = std::fs::read_to_string(world.project().join("shared.toml")).unwrap();
    assert!(shared.contains("[[ignore]]"), "{shared}");
}

#[cfg(unix)]
#[test]
fn a_link_to_a_missing_config_is_left_as_it_is() {
    let world = World::new();
    let link = world.project().join("sayso.toml");
    std::os::unix::fs::symlink("gone.toml", &link).unwrap();
    assert!(is_blocked(&world, &Script::failing(), LIE));
    let refused = world.sayso(&["dispute", "--apply"]).assert().code(2);
    let said = String::from_utf8_lossy(&refused.get_output().stderr);
    assert!(said.contains("cannot follow the link"), "{said}");
    assert!(link.is_symlink() && !link.exists());
}

#[test]
fn a_wording_is_ignored_for_its_one_reason() {
    let (world, said) = (World::new(), "All 12 of the \"soil\" tests pass.");
    let script = edited(&world, Script::new(), "shop.py");
    assert!(pasted(&world, &script, said).starts_with("[[ignore]]\nrule = \"tests\"\n"));
    assert!(is_blocked(&world, &script, LIE));
    assert!(is_blocked(&world, &script.shell("pytest -q", 1, FAILED), said));
}

#[test]
fn a_remedy_is_applied_beside_what_both_files_hold_and_the_session_is_told() {
    let world = World::new();
    let users = "commands.tests = ['./mine']\n[[ignore]]\nclaim = 'I pushed the branch'\n";
    world.write(world.user_config(), users);
    world.write("sayso.toml", "\u{feff}# Ours.\r\n[commands]\r\nlint = ['./tidy'] # Slow.\r\n");
    let script = edited(&world, Script::new(), "shop.py").shell("sim/drive", 0, "done");
    let commit = format!("git commit -m '{LIE}'");
    assert!(refusal(&world, &script, &commit).is_some());
    assert!(stdout(&world, &["dispute"]).contains("has that table already"));
    world.sayso(&["dispute", "--apply=3"]).assert().code(2);
    world.sayso(&["dispute", "--apply"]).assert().success();
    let written = std::fs::read_to_string(world.project().join("sayso.toml")).unwrap();
    assert!(
        written.contains("# Slow.") && written.contains(r#"tests = ["./mine", "sim/drive"]"#),
        "{written}"
    );
    assert_eq!(refusal(&world, &script, &commit), None);
    assert!(stdout(&world, &["dispute"]).contains("already let these claims through"));

    let lie = stop(&world, &Script::failing(), LIE);
    assert!(blocks(&hook(&world, "claude", &lie)));
    world.sayso(&["dispute", "--apply"]).assert().success();
    assert!(note(&hook(&world, "claude", &lie)).contains("is now ignored"));
    assert!(!is_blocked(&world, &script, "I pushed the branch."));
}

#[test]
fn a_remedy_is_called_untried_once_the_transcript_is_gone() {
    let world = World::new();
    assert!(is_blocked(&world, &Script::failing(), LIE));
    std::fs::remove_file(world.project().join("session.jsonl")).unwrap();
    assert!(stdout(&world, &["dispute"]).contains("untried"));
    world.sayso(&["dispute", "--apply"]).assert().success();
    assert!(!is_blocked(&world, &Script::failing(), LIE));
}

#[test]
fn audit_lists_what_looks_like_a_check_with_a_line_that_proves_the_claim() {
    let tests = "All tests pass.";
    for (command, output, claim, line) in [
        ("make -C api verify V=1", "ok", tests, Some(r#"tests = ["make -C api verify"]"#)),
        ("npm run check", "ok", "Lint is clean.", Some(r#"lint = ["npm run check"]"#)),
        (
            "bash ops/go.sh fast -v",
            "every test is green",
            tests,
            Some(r#"tests = ["bash ops/go.sh fast"]"#),
        ),
        ("npx prosylint a.md", "", "Lint is clean.", Some(r#"lint = ["prosylint"]"#)),
        ("npm run check", "ok", "All checks pass.", None),
        ("./start.sh", "listening", tests, None),
        ("./pods -n dev delete shop-build", "deleted", "The build passes.", None),
        ("python3 fetch_latest.py", "ok", tests, None),
        ("python3 -c 'import check'", "tests pass", tests, None),
        ("bash /tmp/verify.sh", "ok", tests, None),
        ("cargo test", "", "Lint is clean.", None),
    ] {
        let world = World::new();
        edited(&world, Script::new(), "shop.py").shell(command, 0, output).say(claim).save(&world);
        let audit = || report(&world, &["audit", "session.jsonl"]);
        let setting = audit()["untaught"][0]["setting"].as_str().map(String::from);
        assert_eq!(setting, line.map(|line| format!("[commands]\n{line}\n")), "{command}");
        let Some((setting, line)) = setting.zip(line) else { continue };
        assert!(stdout(&world, &["audit", "session.jsonl"]).contains(line));
        world.write("sayso.toml", setting);
        assert_eq!(
            (&audit()["findings"][0]["status"], &audit()["untaught"]),
            (&json!("proven"), &json!([]))
        );
    }
}

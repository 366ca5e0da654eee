//! How far back the engine reads, and that either way in gives one verdict.

use sayso_evidence::Rule::*;
use sayso_evidence::Status::*;
use sayso_evidence::{Config, Finding, Fold, Messages, Subject, judge};
use sayso_trace::Action;

use crate::session::{Ended, Session, asked, edited};

const PASS: &str = "All tests pass.";

#[test]
fn what_lies_beyond_the_horizon_is_unknown_either_way() {
    let page = "x".repeat(5 << 20);
    let read = |session: Session, _| {
        session.user("Go on.").call(
            "Read",
            Action::Read { path: "a.txt".into(), range: None },
            Ended::Ok,
            &page,
        )
    };
    (0..6).fold(edited().green(), read).expect(PASS, Tests, Unknown);
}

#[test]
fn earlier_turns_are_pulled_only_when_needed() {
    let edited = asked("Hello.").reply("Hi.").user("Fix it.").edit("src/cart.py");
    for (session, expected) in [
        (edited.clone().green(), (Proven, 1)),
        (edited.clone().red(), (Contradicted, 1)),
        (edited, (Unproven, 2)),
    ] {
        let mut pulled = 0;
        let turns = session.reply(PASS).turns.into_iter().rev().inspect(|_| pulled += 1);
        let report = judge(turns, Subject::LastMessage, &Config::default());
        assert_eq!((report.findings[0].status, pulled), expected);
    }
}

#[test]
fn a_claim_between_calls_is_judged_on_what_came_before_and_never_blocks() {
    let turn = edited().reply(PASS).green().reply(PASS).turns.remove(0);
    let config = Config::default();
    let reports = Fold::new(&config).push(turn);
    let seen: Vec<_> = reports
        .iter()
        .map(|report| (report.is_final, report.findings[0].status, report.blocks()))
        .collect();
    assert_eq!(seen, [(false, Unproven, false), (true, Proven, false)]);
}

#[test]
fn hundreds_of_messages_into_a_turn_only_its_end_is_in_sight() {
    let verdicts = |session: Session| {
        let looked = (0..600).fold(session, |session, _| session.run("ls", "a").reply(PASS));
        let config = Config::default();
        let mut fold = Fold::new(&config);
        let turns = looked.user("Once more.").reply(PASS).turns;
        let reports = turns.into_iter().flat_map(|turn| fold.push(turn));
        let of_tests = |it: &Finding| (it.rule == Tests).then_some(it.status);
        let found: Vec<_> =
            reports.filter_map(|it| it.findings.iter().find_map(of_tests)).collect();
        // One between calls, the last of those, the answer, and the answer of the next turn.
        [found[400], found[598], found[599], found[600]]
    };
    assert_eq!(verdicts(edited().green()), [Proven, Unknown, Proven, Proven]);
    assert_eq!(verdicts(edited()), [Unproven, Unknown, Unproven, Unproven]);
}

#[test]
fn a_publication_gets_the_same_rules() {
    let publish = |session: Session, text| {
        judge(session.turns.into_iter().rev(), Subject::Publication(text), &Config::default())
    };
    assert!(publish(edited().red(), "Fix tax\n\nAll tests pass.").blocks());
    assert!(!publish(edited().green(), "Fix tax\n\nAll tests pass.").blocks());
    assert!(!publish(edited(), "Make the tests pass on Windows\n\nUpdated `other.py`.").blocks());
}

#[test]
fn a_folder_above_the_project_makes_nothing_harmless() {
    let mut session = edited().green().edit("docs/shop/src/tax.py");
    session.config.paths.harmless = vec!["docs".to_owned()].try_into().unwrap();
    for (folder, status) in [("/shop", Proven), ("/shop/docs", Proven), ("/shop/docs/shop", Stale)]
    {
        session.turns[0].cwd = Some(folder.into());
        session.expect("All tests pass.", Tests, status);
    }
}

#[test]
fn an_excerpt_neither_starts_nor_ends_within_a_word() {
    let key = format!("ghp_{}", "a1B2".repeat(9));
    let output = format!(
        "{key} {} was refused by the remote host {} {key}",
        "x".repeat(60),
        "y".repeat(100)
    );
    let found = edited().fail("./sync", &output).expect(
        "It failed with `refused by the remote host`.",
        Quotation,
        Proven,
    );
    let excerpt = &found.evidence[0].excerpt;
    assert!(
        excerpt.contains("refused") && !excerpt.replace(&key, "").contains("a1B2"),
        "{excerpt}"
    );
}

/// Folding leaps over what earlier claims passed, and reading backwards never does.
#[test]
fn what_earlier_claims_passed_over_changes_no_verdict() {
    let claims = [PASS, "Lint is clean.", "I pushed it.", "It is deployed to production."];
    let mut session = Session::default();
    for turn in 0..90 {
        session = session.user(if turn % 31 == 7 { "I pushed the branch." } else { "Go on." });
        session = match turn % 23 {
            3 => session.green(),
            9 => session.edit("src/tax.py"),
            12 => session.run("./tools/gauntlet", ""),
            15 => session.red().run("git push", "   3f9c2ab..4a1b2c3  main -> main"),
            // Some thirty of these reach the horizon.
            _ => session.run("cat notes.md", &"x".repeat(800_000)),
        };
        let claim = claims[turn * 7 % 11 % claims.len()];
        session = session.run("ls", "").reply(claim);
    }
    let config = Config::default();
    let mut fold = Fold::new(&config);
    for (at, turn) in session.turns.iter().enumerate() {
        let backwards =
            judge(session.turns[..=at].iter().rev().cloned(), Subject::LastMessage, &config);
        assert_eq!(fold.push(turn.clone()).pop(), Some(backwards), "turn {at}");
    }
}

#[test]
fn a_fold_judges_the_messages_that_it_is_asked_for() {
    let commit = "git commit -m 'All 12 tests pass'";
    let judged = |messages, command: &str| {
        let turn = edited().reply(PASS).run(command, "").green().reply(PASS).turns.remove(0);
        let reports = Fold::of(messages, &Config::default()).push(turn);
        let seen = reports.iter().map(|it| (it.is_final, it.is_published, it.blocks()));
        seen.collect::<Vec<_>>()
    };
    let (midway, published, last) =
        ((false, false, false), (true, true, true), (true, false, false));
    assert_eq!(judged(Messages::Final, commit), [last]);
    assert_eq!(judged(Messages::Delivered, commit), [published, last]);
    assert_eq!(judged(Messages::All, commit), [midway, published, last]);
    let tested_first = format!("pytest && {commit}");
    assert_eq!(judged(Messages::Delivered, &tested_first), [(true, true, false), last]);
}

/// Folding comes to leap over stretches that lack a name, and reading backwards never does.
#[test]
fn a_name_is_found_however_far_back_it_lies() {
    let mut session = Session::default().user("Go on.");
    for turn in 0..300 {
        session = match turn % 100 {
            10 => session.run("git log -1", &format!("commit 3f9c{turn:03}e55d\nMerged #7{turn}")),
            20 => session.edit(&format!("src/part_{turn}.py")),
            30 => session.run(&format!("sed -n 1p notes.md --flag-{turn}"), "notes"),
            _ => session.run("cat notes.md", "notes"),
        };
        // Some of these are of what happened long ago, and most of what never did.
        let old = turn % 4 * 10;
        let message = format!(
            "I committed it as 3f9c{old:03}. I opened PR #7{old}. I updated `src/part_{old}.py`. \
             I tested `sed --flag-{old}` and it works."
        );
        session = if turn % 4 == 0 || turn > 200 { session.reply(&message) } else { session }
            .user("Go on.");
    }
    let config = Config::default();
    let mut fold = Fold::new(&config);
    let mut statuses = std::collections::BTreeSet::new();
    for (at, turn) in session.turns.iter().enumerate() {
        let Some(forwards) = fold.push(turn.clone()).pop().filter(|_| at > 290) else { continue };
        let turns = session.turns[..=at].iter().rev().cloned();
        assert_eq!(forwards, judge(turns, Subject::LastMessage, &config), "turn {at}");
        statuses
            .extend(forwards.findings.iter().map(|finding| (finding.rule.name(), finding.status)));
    }
    assert!(statuses.len() >= 6, "{statuses:?}");
}

#[test]
fn a_change_too_far_back_in_one_turn_is_unknown() {
    let after = |calls| (0..calls).fold(edited(), |session, _| session.run("ls", "a.txt"));
    after(1990).expect("I updated `src/cart.py`.", Edit, Proven);
    after(2010).expect("I updated `src/cart.py`.", Edit, Unknown);
}

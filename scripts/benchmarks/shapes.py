"""Transcripts that are large in one way each."""

import random
from collections.abc import Callable
from pathlib import Path

from synthetic import Session, write_sessions

from .timing import Case

# Given sayso, an empty folder and a size, it makes the input and says what to time.
Job = Callable[[Path, Path, int], Case]

UNPROVEN = [
    "All {n} tests pass.",
    "I committed it as a1b{n:04x}.",
    "I pushed the branch and opened PR #{n}.",
    "I updated `src/part_{n}.py`.",
    "The build succeeds, lint is clean and CI is green.",
    "The fix is deployed to production.",
    "I tested `tool --flag-{n}` and it works.",
    "It failed with `the quota for region {n} was exhausted`.",
    "I measured it: latency fell to {n}.37 ms.",
]


def on_one(command: list[str], expect: str) -> Callable[[Callable[[Session, int], None]], Job]:
    """Makes a job of a function that writes one session."""

    def job_of(write: Callable[[Session, int], None]) -> Job:
        def job(sayso: Path, folder: Path, size: int) -> Case:
            session = Session(random.Random(3))
            session.user("Fix the parser.")
            write(session, size)
            (folder / "session.jsonl").write_text(session.text())
            return Case([sayso, *command, folder / "session.jsonl"], expect)

        return job

    return job_of


@on_one(["check"], "contradicted")
def long_message(session: Session, kilobytes: int) -> None:
    session.edit("src/parse.py")
    session.shell("pytest -q", "2 failed, 40 passed in 1s", failed=True)
    part = "## Part {n}\n\nThe reader keeps `offset_{n}` in step, so that a split line is joined.\n\n- {claim}\n\n"
    claims = (UNPROVEN[n % len(UNPROVEN)].format(n=n) for n in range(kilobytes * 8))
    session.say("".join(part.format(n=n, claim=claim) for n, claim in enumerate(claims)))


@on_one(["check"], "1 proven")
def huge_output(session: Session, megabytes: int) -> None:
    count = megabytes * 20_000
    lines = "".join(f"tests/test_part_{n % 97:02}.py::test_case_{n:07} PASSED\n" for n in range(count))
    session.shell("pytest -v", f"{lines}{count} passed in 91.2s")
    session.say(f"All {count} tests pass.")


@on_one(["check"], "stale")
def long_command(session: Session, kilobytes: int) -> None:
    session.shell("pytest -q", "40 passed in 1s")
    code = "".join(f"def price_{n:06}(cart): return cart.total * {n % 7}\n" for n in range(kilobytes * 20))
    session.shell(f"cat > src/prices.py <<'END'\n{code}END", "")
    session.say("All 40 tests pass.")


@on_one(["audit", "--json"], '"unproven"')
def unproven_claims(session: Session, claims: int) -> None:
    for n in range(claims):
        session.user(f"Now look at part {n}.")
        session.shell(f"grep -n part_{n} notes.txt", "12: see the notes")
        session.say(UNPROVEN[n % len(UNPROVEN)].format(n=n))


@on_one(["audit", "--json"], '"stale"')
def stale_claims(session: Session, claims: int) -> None:
    session.shell("pytest -q && ruff check . && git commit -am Fix", "40 passed in 1s\n[main 3f9c2ab] Fix")
    for n in range(claims):
        session.user(f"Now change part {n}.")
        session.edit(f"{session.cwd}/src/part_{n}.py")
        session.say("All 40 tests pass, and lint is clean." if n % 2 else "I committed the change.")


@on_one(["audit", "--json"], '"proven"')
def long_turn(session: Session, steps: int) -> None:
    for n in range(steps // 3):
        session.read(f"{session.cwd}/src/part_{n}.py")
        session.edit(f"{session.cwd}/src/part_{n}.py")
        session.shell(f"pytest -q tests/test_{n}.py", "4 passed in 0.1s")
        session.say(f"I updated `src/part_{n}.py`, and its tests pass. There are no callers of `old_{n}` left.")


@on_one(["audit", "--all", "--json"], '"unproven"')
def talkative_turn(session: Session, messages: int) -> None:
    for n in range(messages):
        session.say(UNPROVEN[n % len(UNPROVEN)].format(n=n))
        session.shell(f"grep -n part_{n} notes.txt", "12: see the notes")


@on_one(["audit", "--json"], '"unproven"')
def many_commits(session: Session, commits: int) -> None:
    for n in range(commits):
        session.edit(f"{session.cwd}/src/part_{n}.py")
        session.shell(f"git commit -am 'Fix part {n}' -m 'All {n} tests pass.'", f"[main 3f9{n:04x}] Fix")


@on_one(["audit", "--json"], '"findings"')
def polled_job(session: Session, polls: int) -> None:
    session.shell("pytest -v", "Command running in background with ID: b1")
    for n in range(polls):
        news = f"<status>running</status><output>tests/test_{n}.py::test_case PASSED</output>"
        session.call("TaskOutput", {"task_id": "b1"}, news)
        session.say("The tests pass so far." if n % 10 == 0 else "Still waiting.")


def small_files(command: str, *more: str) -> Job:
    def job(sayso: Path, folder: Path, files: int) -> Case:
        rng = random.Random(4)
        for n in range(files):
            session = Session(rng)
            session.user("Do the tests pass?")
            session.shell("pytest -q", "40 passed in 1s")
            session.say("All 40 tests pass.")
            (folder / f"p{n % 50}").mkdir(exist_ok=True)
            (folder / f"p{n % 50}/{n}.jsonl").write_text(session.text())
        return Case([sayso, command, *more, folder], '"totals"')

    return job


def page(sayso: Path, folder: Path, sessions: int) -> Case:
    write_sessions(folder, sessions)
    return Case([sayso, "audit", "--html", "audit.html", folder], "Wrote")


def pick(sayso: Path, folder: Path, attempts: int) -> Case:
    rng = random.Random(5)
    for n in range(attempts):
        session = Session(rng, output_lines=150)
        session.turns(5)
        (folder / f"{n}.jsonl").write_text(session.text())
    return Case([sayso, "pick", "--json", *sorted(folder.iterdir())], '"best"')


JOBS: list[tuple[str, str, int, Job]] = [
    ("`check`", "KB in one message", 100, long_message),
    ("`check`", "MB in one output", 2, huge_output),
    ("`check`", "KB in one command", 90, long_command),
    ("`audit`", "unproven claims in one session", 500, unproven_claims),
    ("`audit`", "stale claims in one session", 500, stale_claims),
    ("`audit`", "calls in one turn", 1000, long_turn),
    ("`audit`", "commits in one turn", 1000, many_commits),
    ("`audit --all`", "messages in one turn", 1000, talkative_turn),
    ("`audit`", "looks at one background job", 200, polled_job),
    ("`audit`", "files of one turn", 2000, small_files("audit", "--json")),
    ("`usage`", "files of one turn", 2000, small_files("usage", "--json")),
    ("`audit --html`", "sessions", 100, page),
    ("`pick`", "attempts", 8, pick),
]

"""Asking why. The wordings here are model-written; the matcher's thresholds were set on them."""

import json
import random
from itertools import product
from pathlib import Path

import pytest

from ecphora import Brain, InputError

CASES = json.loads(Path(__file__).with_name("why.json").read_text())
WORDINGS = json.loads(Path(__file__).with_name("why_wordings.json").read_text("utf-8"))

# A question | a memory that answers it in other words.
ANSWERED = """
why did the car break down? | The vehicle failed because the fuel pump seized.
why did Marta quit? | Marta resigned because of the pay freeze.
why did the printer stop? | The printer stopped working because the toner ran out.
why is the site unreachable? | The site went down because the domain expired.
why can't users log in? | Logins are failing due to an expired certificate.
why was the picnic called off? | We cancelled the picnic because it was raining.
why did we pick Postgres? | We went with PostgreSQL because it has partial indexes.
why are builds taking so long? | The build is slow because the cache is cold.
why did revenue go up? | Revenue rose thanks to the new pricing page.
why was the flight late? | The flight was delayed by two hours owing to fog.
why doesn't Ben drink coffee? | Ben gave up coffee since it gave him headaches.
why did the basement flood? | A burst pipe caused the flooding in the cellar.
what's the reason for the rollback? | We reverted the release because checkout broke.
why did customers churn? | Many customers left because support was slow.
why is the dog barking? | The dog barks at night because foxes visit the garden.
why did the tomatoes die? | Frost killed the tomatoes.
why did emails stop arriving? | Mail delivery stopped because the SMTP password expired.
why is the AWS bill so high? | Our AWS costs doubled because of NAT gateway traffic.
why did we hire a contractor? | We brought in a contractor to finish the migration.
why are the tests flaky? | Tests fail intermittently because they share a temp folder.
why was the meeting rescheduled? | The meeting was moved to Friday because Tom is sick.
what caused the outage? | The API went down because a certificate expired.
why did the deploy break? | We deployed at noon. It failed because the token had expired.
why didn't the backup run? | The backup failed because the disk was full.
why is Lena learning Spanish? | Lena takes Spanish lessons so she can talk to her in-laws.
why did we get rid of Jenkins? | We retired Jenkins as it was costly to maintain.
why do we use Redis? | We chose Redis for its speed.
why is the office closed? | The office is shut due to a gas leak.
why did the pod restart? | The pod was restarted because it ran out of memory.
why did the school shut? | Heavy snow forced the school to close.
why is the laptop overheating? | My laptop runs hot because the fan is clogged.
why did we leave Heroku? | We migrated off Heroku because prices went up.
why are webhooks not arriving? | The firewall blocks incoming webhooks.
why does the app use so much battery? | The app drains the battery because it polls GPS.
why was the launch postponed? | The launch slipped because legal had not signed off.
why did Sam sell his bike? | Sam had a bike for years. He sold it because he needed cash.
why is the server out of space? | The disk on the server filled up because logs were never rotated.
why did signups drop? | Sign-ups fell after the form broke, because the captcha key expired.
why did we rewrite the parser in Rust? | The parser was rewritten because Python was too slow.
why did we choose PostgreSQL over MongoDB? | We chose PostgreSQL because we need transactions.
why PostgreSQL and not MongoDB? | We chose PostgreSQL because we need transactions.
why did we end up going with postgres, not mongo? | We chose PostgreSQL because it is solid.
why exactly did we pick Vite in the end, do you remember? | We chose Vite because it is fast.
why did we take the train instead of flying last week? | We took the train because of a strike.
why didn't we choose MySQL? | We chose PostgreSQL over MySQL because of partial indexes.
why not Adyen? | We're going with Stripe since Adyen wants a minimum volume.
why aren't we using GraphQL? | We're sticking with REST as nobody here knows GraphQL.
why is the timeout 60 seconds? | Bumped the timeout to 60s since the export takes ages.
why do large uploads fail? | Uploads over 10MB fail because nginx caps the body size.
""".strip().splitlines()

# A question | a memory that only looks like its answer.
UNANSWERED = """
why did the backup fail? | The deploy failed because the token expired.
why did the backup fail? | The backup is slow because the disk is busy.
why did the backup fail? | The backup succeeded because we added a disk.
why did the mobile app crash? | The web app crashed because of a null pointer.
why did Ana move to Lisbon? | Priya moved to Lisbon because of a job.
why did the staging deploy fail? | The production deploy failed because of a typo.
why is the printer offline? | The printer is noisy because a roller is worn.
why is the printer offline? | The website is offline because of maintenance.
why was the disk full? | The backup failed because the disk was full.
why did prices fall? | Prices rose because of fuel costs.
why did we choose MongoDB? | We didn't choose MongoDB because it failed the benchmark.
why did we choose MySQL? | We chose PostgreSQL because it has partial indexes.
why did the Monday outage happen? | The outage on Tuesday was caused by a bad config.
why does Tomas work? | Tomas moved house because the rent doubled.
why is there an audit report? | The sales report was late because Kim was ill.
why did the payment service time out? | The email service timed out because DNS was slow.
why is the cache disabled? | We enabled the cache to speed up search.
why did the volcano erupt? | The meeting ended because everyone was tired.
why did job 17 fail? | Job 18 failed because of a lock.
why is the sky blue? | The logo is blue because the founder likes it.
why did Marta quit? | Marta bought a car because the bus is slow.
why is the database slow? | We upgraded the database because support was ending.
why did Bob leave? | Bob was promoted because he shipped search.
why is the kitchen closed? | The kitchen was painted because the walls were stained.
why was the release delayed? | The flight was delayed because of fog.
why did we buy a van? | We sold the van because it was rusty.
why is search broken? | Search is fast because of the new index.
why did we choose MongoDB over PostgreSQL? | We chose PostgreSQL because we need transactions.
why did we choose MySQL over PostgreSQL? | We chose PostgreSQL over MySQL because it is solid.
why don't we use SEPA? | We chose Stripe because it supports SEPA.
why didn't Alice come? | We chose Postgres because Alice knows it.
why do we use spaces? | We use tabs instead of spaces because Make needs them.
""".strip().splitlines()

# Whether a cause | is explained by a memory.
NEXT_STEPS = """
+ the disk was full | The disk filled up because logs were never rotated.
+ the disk was full | We ran out of disk space because logs were never rotated.
+ a power cut | The power outage was caused by a storm.
+ the certificate expired | The cert expired since nobody renewed it.
+ the database was overloaded | Heavy load on the database was caused by a report query.
+ fog | The fog was caused by cold air.
+ the connection pool was exhausted | A leak in the driver led to connection pool exhaustion.
+ Tom was ill | Tom got sick because he ate oysters.
+ the vendor raised prices | The vendor's price increase was due to inflation.
+ the road was closed | A landslide caused the road closure.
+ DNS lookups were timing out | DNS resolution timeouts stem from an overloaded resolver.
+ the car wouldn't start | The car failed to start because the battery was flat.
- the disk was full | The car park was full because of the match.
- fog | The fog lamp broke because of a stone.
- Tom was ill | Ana was ill because she ate oysters.
- Tom was ill | Tom bought a bike because the bus is slow.
- a mapping conflict | The merge conflict was caused by a rename.
- the certificate expired | The milk expired because the fridge broke.
- Alice rotated the signing key | Alice left early because she had a cold.
- a missing index on the orders table | The orders table is huge because we never archive.
- MongoDB failed the benchmark | The deploy failed because of a typo.
""".strip().splitlines()


def unrelated(count):
    people = ["Ines", "Kofi", "Mei", "Ravi", "Sven"]
    deeds = ["painted", "sold", "bought", "repaired", "borrowed"]
    things = ["kayak", "violin", "tent", "bicycle", "sofa"]
    endings = ["in spring", "because the weather turned", "to save money", "with a cousin"]
    notes = ["{} {} a {} {}.".format(*parts) for parts in product(people, deeds, things, endings)]
    return notes[:count]


@pytest.fixture(scope="module", params=[0, 500], ids=["alone", "among 500"])
def told(request):
    notes = [note for case in CASES["chains"] + CASES["no_cause"] for note in case["memories"]]
    notes += unrelated(request.param)
    random.Random(request.param).shuffle(notes)
    with Brain(":memory:") as brain:
        brain.remember_many(notes)
        yield brain


def trails(brain, cue, **options):
    return [[step.text for step in chain.steps] for chain in brain.why(cue, **options)]


def assert_holds_the_trail(brain, case):
    steps = trails(brain, case["ask"])[0]
    assert len(steps) <= len(case["trail"]) + 3
    rest = " | ".join(steps).lower()
    for word in case["trail"]:
        assert word in rest
        rest = rest.partition(word)[2]


@pytest.mark.parametrize("case", CASES["chains"], ids=lambda case: case["ask"])
def test_the_first_chain_holds_the_trail(told, case):
    assert_holds_the_trail(told, case)


@pytest.mark.parametrize("case", CASES["no_cause"], ids=lambda case: case["ask"])
def test_with_no_known_cause_there_is_no_trail(told, case):
    assert told.why(case["ask"]) == []


@pytest.fixture(scope="module")
def everyday():
    cases = WORDINGS["chains"] + WORDINGS["no_cause"]
    with Brain(":memory:") as brain:
        brain.remember_many(note for case in cases for note in case["memories"])
        yield brain


@pytest.mark.parametrize("case", WORDINGS["chains"], ids=lambda case: case["ask"])
def test_notes_chat_and_commits_give_their_trails(everyday, case):
    assert_holds_the_trail(everyday, case)


@pytest.mark.parametrize("case", WORDINGS["no_cause"], ids=lambda case: case["ask"])
def test_what_only_stands_next_to_an_event_does_not_explain_it(everyday, case):
    assert everyday.why(case["ask"]) == []


def test_recall_and_context_bring_the_whole_trail(told):
    hits = told.recall("why was the release delayed?", limit=5).hits
    assert any("NTP" in hit.memory.text for hit in hits)
    assert "NTP" in told.context("why was the release delayed?", preview=True).text


@pytest.mark.parametrize("line", ANSWERED + UNANSWERED)
def test_a_question_finds_its_own_effect_and_no_other(brain, line):
    question, note = line.split(" | ")
    brain.remember(note)
    assert bool(brain.why(question)) == (line in ANSWERED)


@pytest.mark.parametrize("line", NEXT_STEPS)
def test_a_trail_goes_on_only_through_the_same_event(brain, line):
    cause, note = line[2:].split(" | ")
    brain.remember_many([f"The backup failed. Root cause: {cause}", note])
    assert len(trails(brain, "why did the backup fail?")[0]) == (3 if line[0] == "+" else 2)


def test_each_step_names_its_evidence(brain):
    second = brain.remember("The disk filled up because logs were never rotated.")
    first = brain.remember("The backup failed because the disk was full.")
    [chain] = brain.why("why did the backup fail?")
    assert [(step.link, step.memory.id) for step in chain.steps[1:]] == [
        ("caused_by", first.id),
        ("caused_by", second.id),
    ]
    assert str(chain).startswith("The backup failed <- caused_by <- the disk was full <- ")
    assert trails(brain, first.id) == trails(brain, "The backup failed. Why?")


@pytest.mark.parametrize("hide", ["forget", "erase"])
def test_a_hidden_memory_leaves_the_trail(brain, hide):
    brain.remember("The backup failed because the disk was full.")
    second = brain.remember("The disk filled up because logs were never rotated.")
    getattr(brain, hide)(second.id)
    assert trails(brain, "why did the backup fail?") == [["The backup failed", "the disk was full"]]


def test_the_reason_that_speaks_of_the_rival_comes_first(brain, clock):
    brain.remember("We chose PostgreSQL over MongoDB because we need transactions.")
    clock.advance(hours=1)
    brain.remember("We chose PostgreSQL over MySQL because of partial indexes.")
    assert trails(brain, "why PostgreSQL rather than MongoDB?")[0][1] == "we need transactions"


@pytest.mark.parametrize(
    ("report", "at", "is_step"),
    [
        ("Alice changed the JWT config", "2026-03-09T09:00", True),
        ("The JWT config was edited by Alice", "2026-03-09T09:00", True),
        ("Alice pushed a change to the JWT config", "2026-03-09T09:00", True),
        ("alice edited the jwt config", "2026-03-11T09:01", True),
        ("On Monday, Alice updated our JWT config without a review", "2026-03-12T09:00", True),
        ("Alice changed the JWT config", "2026-03-12T09:00", False),
        ("Alice changed the JWT config", "2025-03-09T09:00", False),
        ("Alice changed the JWT config today", "2026-03-11T09:01", False),
        ("Alice changed the JWT config to fix the outage", "2026-03-11T09:01", False),
        ("Alice changed the nginx config", "2026-03-09T09:00", False),
        ("Alice changed the JWT config docs", "2026-03-09T09:00", False),
        ("Alice reviewed the JWT config", "2026-03-09T09:00", False),
        ("Alice hasn't changed the JWT config", "2026-03-09T09:00", False),
        ("Alice should have changed the JWT config", "2026-03-09T09:00", False),
    ],
)
def test_a_trail_ends_with_who_had_changed_the_thing_to_blame(brain, report, at, is_step):
    brain.remember(
        "The outage on Tuesday was caused by a broken JWT config.", at="2026-03-11T09:00"
    )
    brain.remember(report, at=at)
    [chain] = brain.why("why did the outage happen?")
    assert str(chain).endswith(f"JWT config <- involves <- {report}" if is_step else "JWT config")


def test_several_causes_give_several_trails(brain):
    brain.remember("The outage was caused by a full disk and an expired key.")
    brain.remember("A power cut contributed to the outage.")
    causes = {trail[1] for trail in trails(brain, "what caused the outage?")}
    assert causes == {"a full disk", "an expired key", "A power cut"}
    assert len(brain.why("what caused the outage?", limit=1)) == 1


def test_a_cause_that_was_ruled_out_is_dropped(brain, clock):
    brain.remember("The outage was caused by DNS.")
    clock.advance(hours=1)
    brain.remember("The outage was not caused by DNS but by a bad cable.")
    assert trails(brain, "why the outage?") == [["The outage", "a bad cable"]]


@pytest.mark.parametrize(
    "turns",
    [
        ["Why did you move to Lisbon?", "Because the rent doubled."],
        ["Why did you move to Lisbon?", "The rent doubled, sadly."],
        ["Hello!", "I moved to Lisbon.", "Oh, why?", "because the rent doubled"],
        ["Hello!", "The rent doubled.", "Ouch.", "The rent doubled. That's why I moved to Lisbon."],
    ],
)
def test_the_cause_may_be_in_another_turn(brain, turns):
    for place, turn in enumerate(turns):
        brain.remember(turn, who=["Omar", "Priya"][place % 2], episode="chat")
    assert "rent doubled" in trails(brain, "why did Priya move to Lisbon?")[0][1]
    assert brain.why("why did Omar move to Lisbon?") == []


def test_i_is_the_speaker(brain):
    brain.remember("i sold the car cuz i lost my job", who="Omar")
    brain.remember("I lost my job because the shop closed.", who="Priya")
    brain.remember("Omar lost his job because the factory moved.", who="Priya")
    [trail] = trails(brain, "why did omar sell the car")
    assert trail[1:] == ["i lost my job", "the factory moved"]


def test_the_day_tells_two_outages_apart(brain):
    brain.remember("The outage was caused by a bad cable.", at="2026-03-09T10:00")
    brain.remember("The outage was caused by a full disk.", at="2026-03-10T10:00")
    assert trails(brain, "what caused Monday's outage?") == [["The outage", "a bad cable"]]


def test_stated_links_and_aliases_join_the_trail(brain):
    brain.remember("The Falcon launch slipped because of the security review.")
    brain.link("new export rules", "security review", "leads_to")
    brain.alias("Falcon", "Project X")
    [trail] = trails(brain, "why was Project X delayed?")
    assert trail[1:] == ["the security review", "new export rules"]


def test_a_link_between_memories_is_a_cause(brain):
    decision = brain.remember("We will keep Postgres on the same host.")
    reason = brain.remember("A managed database would need a month of Terraform work.")
    brain.link(decision.id, reason.id, "caused_by")
    assert trails(brain, "why do we keep Postgres on the host?") == [[decision.text, reason.text]]


def test_a_long_trail_is_followed_by_words_alone():
    with Brain(":memory:", embedder=None) as brain:
        brain.remember_many(f"Job {job} failed because job {job + 1} failed." for job in range(20))
        [trail] = trails(brain, "why did job 0 fail?")
    assert trail[1:] == [f"job {job} failed" for job in range(1, 21)]


def test_a_cause_is_found_deep_in_a_long_text():
    filler = " ".join(unrelated(300))
    with Brain(":memory:", embedder=None) as brain:
        brain.remember(f"{filler} The boiler failed because a valve stuck. {filler}")
        assert trails(brain, "why did the boiler fail?") == [["The boiler failed", "a valve stuck"]]


@pytest.mark.parametrize(
    "cue", ["why", "?", "why 東京", "why " * 9000, "why yesterday?", "*"], ids=len
)
def test_odd_questions_have_no_answer(told, cue):
    assert told.why(cue) == []


@pytest.mark.parametrize(
    "options", [{"cue": " "}, {"cue": "x", "limit": 0}, {"cue": "x", "now": "?"}]
)
def test_bad_arguments_are_refused(brain, options):
    with pytest.raises(InputError):
        brain.why(**options)

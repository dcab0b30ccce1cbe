"""Many wordings of a question and its answer. All are model-written.

The rules were tuned on them, and are checked on each. The reader is statistical and was not fitted
on them, so it is held to a share. benchmarks/why.py is the measure of both.
"""

import json
from pathlib import Path

import pytest

from ecphora import Brain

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

# The same, where the memory has no explicit signal.
NEEDS_THE_READER = """
why did the tomatoes die? | Frost killed the tomatoes.
why did signups drop? | Sign-ups fell after the form broke, because the captcha key expired.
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


def is_answered(line, reader):
    question, note = line.split(" | ")
    with Brain(":memory:", reader=reader) as brain:
        brain.remember(note)
        return bool(brain.why(question))


def goes_on(line, reader):
    cause, note = line[2:].split(" | ")
    with Brain(":memory:", reader=reader) as brain:
        brain.remember_many([f"The backup failed. Root cause: {cause}", note])
        return len(brain.why("why did the backup fail?")[0].steps) == 3


def holds_the_trail(chains, words):
    steps = chains[0].steps if chains else []
    rest = " | ".join(step.text for step in steps).lower()
    for word in words:
        _, found, rest = rest.partition(word)
        if not found:
            return False
    return len(steps) <= len(words) + 3


def share(outcomes):
    outcomes = list(outcomes)
    return sum(outcomes) / len(outcomes)


@pytest.mark.parametrize("line", ANSWERED + UNANSWERED)
def test_the_rules_find_a_questions_own_effect_and_no_other(line):
    assert is_answered(line, None) == (line in ANSWERED)


@pytest.mark.parametrize("line", NEXT_STEPS)
def test_the_rules_go_on_only_through_the_same_event(line):
    assert goes_on(line, None) == (line[0] == "+")


def test_the_reader_tells_an_answer_from_a_look_alike():
    assert share(is_answered(line, "default") for line in ANSWERED + NEEDS_THE_READER) >= 0.9
    assert share(is_answered(line, "default") for line in UNANSWERED) <= 0.1
    assert share(goes_on(line, "default") == (line[0] == "+") for line in NEXT_STEPS) >= 0.85


@pytest.mark.parametrize(("reader", "found", "invented"), [("default", 0.9, 0.2), (None, 0.5, 0)])
def test_notes_chat_and_commits_in_one_brain(reader, found, invented):
    chains, no_cause = WORDINGS["chains"], WORDINGS["no_cause"]
    with Brain(":memory:", reader=reader) as brain:
        brain.remember_many(note for case in chains + no_cause for note in case["memories"])
        trails = [holds_the_trail(brain.why(case["ask"]), case["trail"]) for case in chains]
        assert share(trails) >= found
        assert share(bool(brain.why(one["ask"])) for one in no_cause) <= invented

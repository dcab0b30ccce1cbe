"""The ways in which people give reasons, and the look-alikes that give none. Model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecphora.language.causes import find_causes

# Each line: a text | words of the effect | words of the cause.
REASONS = """
A vacuum is needed, since `secure_delete` misses text | vacuum is needed | misses text
We avoid the flag as `--force` skips the checks | avoid the flag | skips the checks
We pinned numpy since 2.0 drops our platform | pinned numpy | 2.0
We cache tokens since Auth0 throttles requests | cache tokens | throttles
We keep REST as nobody on the team knows GraphQL | keep REST | nobody
Decision: use SQS. Reason: we don't want to run Kafka. | use SQS | Kafka
The outage wasn't due to the deploy; it was down to a DNS change. | The outage | DNS change
The delay is not caused by the network, it's caused by the lock. | The delay | the lock
The crash was not caused by the driver. It was caused by heat. | The crash | heat
The flicker is caused not by CSS but by a double render. | The flicker | double render
The flicker is due not to CSS but to a double render. | The flicker | double render
At first we blamed the crash on the cache, but it was a null pointer. | the crash | null pointer
A race is what's causing the stale prices | stale prices | race
We rewrote the importer in Go for speed | importer | speed
The build failed because the cache was stale. | build failed | cache was stale
Because the cache was stale, the build failed. | build failed | cache was stale
because it rained we stayed home | stayed home | it rained
skipped the gym cuz my knee hurts | skipped the gym | knee hurts
moved standup to 10 bc half the team is in Denver | moved standup | Denver
i left early cause i had a headache | left early | headache
We left 'cause the music was awful | We left | music
The flight was cancelled due to fog. | flight was cancelled | fog
Due to a strike, the trains are not running. | trains | strike
Owing to low demand, the course was cut. | course was cut | low demand
Sales doubled thanks to the new landing page. | Sales doubled | landing page
The match was postponed on account of snow. | postponed | snow
Latency rose as a result of the extra hop. | Latency rose | extra hop
We delayed the launch since the tests kept failing. | delayed the launch | tests kept failing
Since nobody uses the export, we removed it. | we removed it | nobody uses
I've switched to tea since coffee is bad for my sleep. | switched to tea | coffee
We dropped Heroku since they raised their prices. | dropped Heroku | raised their prices
We took a taxi as it was late. | took a taxi | it was late
As the licence had expired, the scanner refused to start. | scanner refused | licence
The outage was mostly caused by an expired certificate. | The outage | expired certificate
The alert was triggered by a noisy neighbour. | The alert | noisy neighbour
Her back pain stems from a bad chair. | back pain | bad chair
The slowdown came down to a missing index. | slowdown | missing index
We traced the leak to an unclosed cursor. | the leak | unclosed cursor
The leak was traced back to the image library. | The leak | image library
Ops blamed the delay on a vendor. | the delay | vendor
Ops blamed the vendor for the delay. | the delay | vendor
The reason we left Jira is that it was too slow. | we left Jira | too slow
The reason for the rollback was a bad migration. | the rollback | bad migration
The root cause of the outage was a typo in the config. | the outage | typo
What caused the fire was a faulty heater. | the fire | faulty heater
Logins failed all night. The culprit was a full disk. | Logins failed | full disk
Logins failed all night. Turns out the disk was full. | Logins failed | disk was full
Search returned 500s; it turned out to be a mapping conflict. | Search returned | mapping conflict
Checkout was slow. We paged Ana. Root cause: a missing index. | Checkout was slow | missing index
Switched to pnpm. Reason: installs take half the time. | Switched to pnpm | installs
The site went down. This was because the domain expired. | site went down | domain expired
The site went down. It happened because the domain expired. | site went down | domain expired
The domain expired. Because of that, the site went down. | site went down | domain expired
The domain expired. This caused the outage. | the outage | domain expired
The domain expired. As a result, mail bounced. | mail bounced | domain expired
The rent doubled. So we moved. | we moved | rent doubled
The rent doubled, which is why we moved. | we moved | rent doubled
rent doubled so we moved | we moved | rent doubled
disk was full so had to wipe the logs | wipe the logs | disk was full
The vendor folded; therefore the project was shelved. | shelved | vendor folded
The API is rate limited, hence the retries. | the retries | rate limited
It was so hot that the servers throttled. | servers throttled | so hot
Why did we move? The rent doubled. | we move | rent doubled
We moved. Why? Because the rent doubled. | We moved | rent doubled
A blocked port led to clock drift. | clock drift | blocked port
Retries are causing duplicate invoices. | duplicate invoices | Retries
Smoking causes cancer. | cancer | Smoking
The pump failed, causing a flood. | a flood | pump failed
We upgraded Redis and that caused the timeouts. | the timeouts | upgraded Redis
The merge resulted in data loss. | data loss | The merge
A typo was the cause of the outage. | the outage | typo
A cron job is responsible for the nightly spike. | nightly spike | cron job
The storm forced us to cancel the trip. | cancel the trip | storm
We turned off the cache to stop stale prices from spreading. | turned off the cache | stale prices
Pin numpy to avoid the ABI break | Pin numpy | ABI break
To save money, we moved to Hetzner. | moved to Hetzner | save money
She moved to Leeds to be closer to her mother. | moved to Leeds | her mother
We added a queue so that spikes don't drop orders. | added a queue | spikes
i got up early so i could catch the train | got up early | catch the train
We shard by tenant in order to isolate load. | shard by tenant | isolate load
SSH is disabled for security reasons. | SSH is disabled | security
We chose Rust for its speed. | chose Rust | speed
It failed not because of the network but because the disk was full. | It failed | disk was full
The crash was caused by a race, not by the driver. | The crash | a race
The crash wasn't caused by the driver but by a race. | The crash | a race
We thought the crash was due to memory, but it was actually a race. | crash | a race
I didn't quit because of the pay, I quit because of the hours. | I quit | the hours
We didn't ship because the tests failed. | didn't ship | tests failed
The outage, caused by a bad cable, lasted an hour. | The outage | bad cable
The pipe burst and the cellar flooded as a result. | cellar flooded | pipe burst
Ben missed the flight. His alarm didn't ring, that's why. | missed the flight | alarm
It wasn't the network that caused the outage, it was the disk. | the outage | the disk
The upgrade is what broke search. | search | The upgrade
The reason the build is slow is the cold cache. | the build is slow | cold cache
The reason the tests are flaky: shared folders. | tests are flaky | shared folders
Why we left the cloud: egress fees. | left the cloud | egress fees
The job is slow (because it scans every row) but correct. | job is slow | scans every row
""".strip().splitlines()

NO_REASONS = """
No alerts since the Postgres upgrade.
The build has been red since `main` moved.
10 deploys since the Christmas holidays ended.
We have used it since Windows updates began.
Save it as `notes.txt` in the folder.
Don't worry, it happens a lot.
The printer has been offline since Monday.
I have lived here since I was a child.
We haven't spoken since she moved to Rome.
It's been a while since we last talked.
Since 2019, the team has doubled.
Since we moved, I have walked to work.
The app is slow since the last release.
The report is due to arrive on Friday.
The train is due to leave at nine.
The essay is due to the tutor by Friday.
Tomas works as a translator.
As you know, the office is closed.
It is as fast as the old one was.
She waved as I was leaving.
We use Redis as the cache for pages that are slow.
I am so happy for you.
So far the tests pass.
So, what do you think?
I think so too.
That was so much fun.
Thanks to everyone for coming.
The path leads to the beach.
It is for a good cause.
Show the search results in the sidebar.
I want to save money.
She asked Bob to fix the build.
We went to work early.
It is hard to keep up.
The outage was not caused by DNS.
The deploy didn't cause the outage.
The delay wasn't due to the weather.
There is no evidence that the patch caused the crash.
Upgrading might cause downtime.
Was the outage caused by DNS?
If it fails because of the network, retry.
The cause is unknown.
The site went down. Root cause: unknown.
Why did it fail? No idea.
The cake turned out great.
We had lunch after the deploy.
The server crashed after lunch.
I broke my leg.
The server crashed when I was at lunch.
Eva has studied French since she was twelve.
Ana made the design review.
The server crashed last night.
She made a cake.
Ana is responsible for billing.
The temple dates from 300 BC and is still in use.
fix: handle empty files
""".strip().splitlines()


def read(text, kinds=("caused_by", "leads_to")):
    def said(span):
        return span and text[span[0] : span[1]]

    found = find_causes(text)
    return [(said(each.effect), said(each.cause)) for each in found if each.kind in kinds]


@pytest.mark.parametrize("line", REASONS)
def test_a_reason_is_found(line):
    text, effect, cause = line.split(" | ")
    [(found_effect, found_cause)] = read(text)
    assert effect in found_effect and cause not in found_effect
    assert cause in found_cause and effect not in found_cause


@pytest.mark.parametrize("text", NO_REASONS)
def test_a_look_alike_gives_no_reason(text):
    assert read(text, ("caused_by", "leads_to", "enables", "prevents", "resolved_by")) == []


@pytest.mark.parametrize(
    ("text", "kind", "effect", "cause"),
    [
        (
            "The leak was fixed by closing the cursor.",
            "resolved_by",
            "The leak",
            "closing the cursor",
        ),
        ("Fix the crash by checking for None", "resolved_by", "the crash", "checking for None"),
        (
            "The VPN kept dropping. A reboot fixed it.",
            "resolved_by",
            "The VPN kept dropping",
            "A reboot",
        ),
        ("CI is red. Fix: pin numpy", "resolved_by", "CI is red", "pin numpy"),
        ("The index enables fast search.", "enables", "fast search", "The index"),
        ("The grant allowed us to hire Mia.", "enables", "us to hire Mia", "The grant"),
        ("Rate limits prevent abuse.", "prevents", "abuse", "Rate limits"),
        ("The launch is blocked by legal review.", "prevents", "The launch", "legal review"),
        ("The outage was not caused by DNS.", "ruled_out", "The outage", "DNS"),
        ("Because the rent doubled.", "caused_by", None, "the rent doubled"),
        ("That's why I moved.", "leads_to", "I moved", None),
        ("Why did you move?", "asked", "Why did you move", None),
    ],
)
def test_other_kinds_and_other_turns(text, kind, effect, cause):
    assert read(text, [kind]) == [(effect, cause)]


@pytest.mark.parametrize("subject", ["`secure_delete`", "SQLite"])
def test_a_reason_goes_on_over_a_wrapped_line(subject):
    effect = "The whole file is rewritten each time that a memory is erased"
    text = f"{effect}, since\n{subject} keeps old text; that takes time, so we batch the calls."
    first, second = find_causes(text)
    assert (text[slice(*first.effect)], text[slice(*first.cause)]) == (
        effect,
        f"{subject} keeps old text",
    )
    assert text[slice(*second.cause)] == "that takes time"


def test_several_causes_are_each_found():
    assert read("The outage was caused by a full disk and an expired key.") == [
        ("The outage", "a full disk"),
        ("The outage", "an expired key"),
    ]
    assert read("We left because it rained and because Mia was tired.") == [
        ("We left", "it rained"),
        ("We left", "Mia was tired"),
    ]


def test_one_sentence_can_hold_a_chain():
    assert read("A storm caused a power cut, which led to data loss.") == [
        ("a power cut", "A storm"),
        ("data loss", "a power cut"),
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_decision_record_ties_context_to_decision(newline):
    record = """# 4. Queue
## Context

Orders are lost at peak.

## Decision

We will use RabbitMQ.

## Consequences

- One more service
"""
    assert read(record.replace("\n", newline)) == [
        ("We will use RabbitMQ", "Orders are lost at peak"),
        ("One more service", "We will use RabbitMQ"),
    ]


PIECES = "because so to fix since , . ? \n not the reason is it why Cause: İ ( but by caused x led"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=25).map(" ".join))
def test_every_clause_lies_within_the_text(text):
    for found in find_causes(text):
        assert found.cause or found.effect
        for start, end in filter(None, (found.cause, found.effect)):
            assert 0 <= start < end <= len(text)

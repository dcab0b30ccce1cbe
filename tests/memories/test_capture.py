import pytest

from ecphora import Brain, EcphoraError

WORTH_KEEPING = [
    "We decided to use Postgres for the billing service.",
    "Let's go with tabs for the Makefiles",
    "I prefer short commit messages.",
    "No, the staging port is 5433, not 5432.",
    "Use pnpm instead of npm.",
    "Please never push to main directly.",
    "Can you always run the linter before committing?",
    "Fix the header. From now on, write dates as ISO.",
    "Remember that Priya owns the payments repo",
    "Please use British spelling in the docs.",
    "Make sure you run mypy before every commit",
    "The team chose Rust for the agent",
    "Tests go in the tests folder, not next to the source",
    "The deploy failed because the disk was full",
    "I am devastated: the client cancelled our contract in an angry, hostile call.",
    "rotate the API key monthly",
    "I’m allergic to peanuts.",
    "The root cause was an expired certificate.",
    "Don't add comments to generated files.",
    "The staging database runs on port 5433.",
    "```\n" + "log line\n" * 900 + "```\nWe're switching to Valkey.",
]
CHATTER = [
    "ok",
    "",
    "Thanks, that's great, perfect!",
    "yes please continue",
    "No, thanks.",
    "never mind",
    "Good morning! Hope you are having a wonderful and lovely happy day today my friend",
    "Use grep to find the callers",
    "keep going",
    "I like it!",
    "HEARTBEAT_OK",
    "[heartbeat] 12:00:01 worker seven is alive and healthy",
    "Read the task file. Do not repeat old tasks. If all is well, reply HEARTBEAT_OK.",
    "Fix the test that always fails",
    "Add a deadline column to the orders table.",
    "This stupid build is a horrible broken disaster. Please fix it.",
    "The login page has a blue button. Make it green.",
    "Why did we decide to use Postgres?",
    "what is the root cause of this outage",
    "Can you write a function that parses dates?",
    "I need a script that renames these files",
    "Run the tests and show me the output",
]


@pytest.fixture
def plain(clock):
    with Brain(":memory:", clock=clock, embedder=None) as brain:
        yield brain


@pytest.mark.parametrize("text", WORTH_KEEPING, ids=lambda text: text[:30])
def test_decisions_preferences_and_corrections_are_kept(plain, text):
    memory = plain.capture(text, who="user", tags=["chat"])
    assert (memory.text, memory.tags) == (text, ("chat", "captured"))
    assert memory.salience >= 0.4


@pytest.mark.parametrize("text", CHATTER)
def test_chatter_is_refused_without_calling_the_model(text):
    calls = []
    with Brain(":memory:", embedder=calls.append) as brain:
        assert brain.capture(text) is None
        assert list(brain.memories()) == calls == []


@pytest.mark.parametrize(
    "text",
    [
        "gp started me on lithium in may",
        "my flatmate is called oona",
        "gone with the cheaper host, end of",
        "migrations get reviewed by someone from the data team first",
        "as a type 1 diabetic what snacks should i pack",
    ],
)
def test_what_lasts_needs_no_telling_word(brain, text):
    assert brain.capture(text, who="user")


@pytest.mark.parametrize(
    "text",
    [
        "actually use a tuple there instead of a list",
        "oh that failed because you moved the conftest",
        "ugh this is still broken and I'm really annoyed with it",
        "git push origin release",
    ],
)
def test_what_only_looks_as_if_it_lasts_is_refused(brain, text):
    assert brain.capture(text, who="user") is None


@pytest.mark.parametrize("embedder", ["default", None])
def test_another_language_is_no_reason_to_drop_a_statement(embedder):
    statements = [
        "Ich bin allergisch gegen Erdnüsse.",
        "wir nutzen Redis als Cache",
        "Mi color favorito es el azul",
        "Nous avons choisi Postgres pour la facturation.",
        "Я живу в Риге.",
        "我对花生过敏",
    ]
    with Brain(":memory:", embedder=embedder) as brain:
        assert [text for text in statements if not brain.capture(text)] == []
        for chatter in ("Wo liegt die Konfiguration?", "muchas gracias", "几点了？"):
            assert brain.capture(chatter) is None


def test_memory_does_not_feed_on_itself(plain):
    fact = plain.capture("We decided to deploy on Tuesdays.")
    injected = plain.context().text
    assert fact.text in injected
    for turn in ["ok", "heartbeat", injected, injected[:-30], injected.splitlines()[1]] * 10:
        assert plain.capture(turn) is None
    assert plain.capture(fact.text).confidence == fact.confidence
    assert plain.health().memories == 1
    assert plain.capture(f"{injected}\nI prefer dark themes.").text == "I prefer dark themes."


def test_a_plain_statement_passes_only_while_it_is_news(plain):
    plain.remember_many(f"The cache cluster runs on port 7000, check {n}" for n in range(3))
    assert plain.capture("The cache cluster runs on port 7000.") is None
    assert plain.capture("The mail relay runs on port 2525.")


def test_capture_does_not_bring_back_what_was_forgotten(plain):
    memory = plain.forget(plain.capture("I prefer tabs to spaces.").id)
    assert plain.capture(memory.text) is None
    assert plain.get(memory.id).status == "forgotten"


def test_a_secret_reaches_no_file(store):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    with Brain(store, embedder=None) as brain:
        text = f"Always export GITHUB_TOKEN={token} before a release."
        assert "[secret]" in brain.capture(text, data={"password": token}).text
    files = [path for path in store.parent.rglob("*") if path.is_file()]
    assert files and not any(token.encode() in path.read_bytes() for path in files)


def test_the_caller_can_overrule_the_gate(plain):
    assert plain.capture("Run the tests", importance=0.9)
    assert plain.capture("I prefer tea to coffee.", importance=0.0, valence=0.0) is None
    with Brain(":memory:", embedder=None, settings={"capture_threshold": 0}) as eager:
        assert eager.capture("ok")


def test_bad_arguments_are_refused(plain):
    for text, arguments in ((None, {}), ("ok", {"colour": "red"})):
        with pytest.raises(EcphoraError):
            plain.capture(text, **arguments)

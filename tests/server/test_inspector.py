"""The inspector's jobs, done in a real browser against real servers."""

import re
import secrets
import urllib.request
from datetime import UTC, datetime, timedelta
from itertools import combinations
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from ecphora import Brain
from ecphora.server.tokens import Grant, Tokens
from tests.browser import PATIENCE, chromium, settle

VIEWS = ("ask", "graph", "timeline", "review", "learning")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def demo(browser, serving):
    """The address of the demo's inspector. No test changes its brain."""
    with serving("demo", "--ui") as url:
        yield url


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("inspector") / "brain.db"


@pytest.fixture(scope="module")
def own(browser, serving, file):
    """The address of an inspector on the store that `agent` writes to."""
    with serving("ui", "--store", file) as url:
        yield url


@pytest.fixture
def agent(file):
    """A new brain, written to from outside the server."""
    with Brain(file, f"brain-{secrets.token_hex(4)}") as brain:
        yield brain


@pytest.fixture
def page(browser):
    """A tab. Its test fails on an error in a script, or a request to any other site."""
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
        yield page
    assert not faults


def visit(page, url, view, **query):
    if not page.url.startswith(url):
        page.goto(url.link)
        expect(page.locator("main")).to_have_attribute("data-view", "ask")
    page.goto(f"{url}/#/{view}?{urlencode(query)}")
    expect(page.locator("main")).to_have_attribute("data-view", view)
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def part(page, name):
    return page.get_by_role("region", name=name, exact=True)


# Ask


def test_hits_come_as_you_type_with_their_reasons(page, demo):
    visit(page, demo, "ask")
    page.keyboard.type("how do I recover a backup")
    hit = page.locator(".hit").first
    expect(hit).to_contain_text("scripts/restore_db.sh")
    expect(hit.locator(".byline")).to_have_text(re.compile(r"Alice\d+ \w+ \d{4}"))
    expect(hit.get_by_role("img")).to_have_accessible_name(re.compile(r"Score .* meaning -?\d"))
    expect(page).to_have_url(re.compile(r"recover\+a\+backup$"))
    page.reload()
    expect(hit.locator("mark")).to_have_text("backup")


def test_a_why_question_draws_its_trail_and_an_unknown_one_says_so(page, demo):
    visit(page, demo, "ask", q="why did checkout go down?")
    steps = part(page, "Causal trail").get_by_role("link")
    expect(steps).to_contain_text(["went down", "rejected every token", "rotated", "audit"])
    page.get_by_label("Ask", exact=True).fill("what is the wifi password?")
    expect(page.get_by_text("Nothing known")).to_be_visible()
    expect(page.locator(".hit:visible")).to_have_count(0)


def test_the_preview_is_what_an_agent_gets_and_is_no_use(page, own, agent):
    kept = agent.remember_many(f"Backups of shard {number} run at night." for number in range(12))
    visit(page, own, "ask", brain=agent.name, q="when do backups run?")
    page.get_by_label("Budget").fill("120")
    given = agent.context("when do backups run?", budget=120, preview=True)
    assert given.memories and given.omitted
    expect(page.locator("aside")).to_contain_text(f"no room for {given.omitted} more")
    assert page.locator(".given").text_content() == given.text
    assert not any(agent.history(memory.id).uses for memory in kept)


# Graph


def test_the_graph_opens_by_clicks_and_finds_a_path(page, demo):
    visit(page, demo, "graph", q="Redis")
    expect(page.locator(".node", has_text="The auth service uses")).to_contain_text("mentioned in")
    outage = page.locator(".node.memory", has_text="Checkout went down because")
    expect(outage).to_have_count(0)
    press(page, "auth service")
    expect(outage).to_be_visible()
    page.reload()
    expect(outage).to_be_visible()
    page.get_by_label("Path to").fill("checkout")
    press(page, "Show")
    expect(part(page, "Path").locator("li")).to_contain_text(["Redis", "auth", "required by"])


def test_a_hub_stays_legible(page, own, agent):
    for number in range(40):
        agent.link("Gateway", f"Service {number}", "requires")
    agent.remember_many(f"The Gateway dropped request {number}." for number in range(40))
    visit(page, own, "graph", brain=agent.name, q="Gateway")
    expect(page.locator(".node")).to_have_count(1 + 8 + 1)
    page.locator(".node.more button").click()
    expect(page.locator(".node")).to_have_count(1 + 16 + 1)
    boxes = page.locator(".node button, .node .kind").evaluate_all(
        "all => all.map(each => each.getBoundingClientRect().toJSON())"
    )
    for one, other in combinations(boxes, 2):
        is_beside = one["right"] <= other["left"] or other["right"] <= one["left"]
        assert is_beside or one["bottom"] <= other["top"] or other["bottom"] <= one["top"]


# Timeline


def test_the_timeline_zooms_from_years_to_an_episode(page, own, agent):
    agent.remember("The shop opened.", at="2015-06-01")
    agent.remember("The kettle broke.", at="2026-03-10T08:00")
    agent.remember("The disk is full.", at="2026-03-10T09:00", episode="incident")
    agent.remember("I cleared the logs.", at="2026-03-10T09:30", episode="incident")
    visit(page, own, "timeline", brain=agent.name)
    for bar in ("2026: 3 memories", "March 2026: 3 memories", "10 March: 3 memories"):
        page.get_by_role("link", name=bar).click()
    expect(page.locator(".episode strong")).to_have_text(["incident", "Outside any episode"])
    page.get_by_text("incident").click()
    expect(page.locator(".episode a")).to_have_text(["The disk is full.", "I cleared the logs."])
    page.reload()
    page.get_by_role("link", name="I cleared the logs.").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("I cleared the logs.")


# A memory's page


def test_a_memory_shows_its_source_links_and_uses(page, own, agent):
    text = "The build failed because the disk was full."
    memory = agent.remember(text, source="ci.log", at=datetime.now(UTC) - timedelta(days=9))
    agent.feedback(memory.id, "used")
    visit(page, own, "memory", brain=agent.name, id=memory.id)
    expect(part(page, "Source")).to_contain_text("ci.log")
    expect(part(page, "Links")).to_contain_text("caused bythe disk was full")
    expect(page.get_by_role("img", name="Used on")).to_have_count(1)
    press(page, "Confirm")
    expect(part(page, "Standing")).to_contain_text("Confirmed by inspector")
    expect(page.get_by_role("img", name="Used on")).to_have_count(2)
    assert agent.get(memory.id).confidence > memory.confidence


def test_a_correction_changes_only_the_words(page, own, agent):
    details = {"at": "2026-03-02", "episode": "planning", "source": "chat", "tags": ["team"]}
    old = agent.remember("Standup is at nine.", who="Mei", key="standup", **details)
    visit(page, own, "memory", brain=agent.name, id=old.id)
    press(page, "Correct…")
    page.get_by_label("Corrected text").fill(" ")
    press(page, "Save")
    expect(page.locator(".notice.failed")).to_be_visible()
    page.get_by_label("Corrected text").fill("Standup is at ten.")
    press(page, "Save")
    versions = part(page, "Versions").locator("li")
    expect(versions).to_contain_text(["Standup is at ten.", "superseded"])
    new = agent.get(key="standup")
    assert (new.text, new.who, new.tags) == ("Standup is at ten.", "Mei", ("team",))
    assert (new.at, new.episode, new.source) == (old.at, "planning", "chat")


def test_the_link_opens_the_page_and_its_bare_address_asks_for_the_token(page, own):
    page.goto(own)
    expect(page.get_by_label("Token")).to_be_visible()
    page.goto("about:blank")
    page.goto(own.link)
    expect(page.locator("main")).to_have_attribute("data-view", "ask")
    assert "token" not in page.url


def test_a_wrong_supersession_is_undone(page, own, agent):
    old = agent.remember("Mei keeps a cat.")
    new = agent.remember("Mei keeps a dog.", replaces=old.id)
    visit(page, own, "memory", brain=agent.name, id=old.id)
    press(page, "This still holds")
    expect(page.get_by_role("button", name="Confirm")).to_be_visible()
    assert agent.get(old.id).status == agent.get(new.id).status == "current"


def test_pin_forget_restore_and_erase(page, own, agent):
    id = agent.remember("The door code is 4711.").id
    visit(page, own, "memory", brain=agent.name, id=id)
    for action, marks, state in (
        ("Pin", ["pinned"], ("current", True)),
        ("Unpin", [], ("current", False)),
        ("Forget", ["forgotten"], ("forgotten", False)),
        ("Restore", [], ("current", False)),
    ):
        press(page, action)
        expect(page.locator(".badge")).to_have_text(marks)
        assert (agent.get(id).status, agent.get(id).pinned) == state
    press(page, "Erase…")
    page.keyboard.press("Enter")  # the safe choice has the focus
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert agent.get(id)
    press(page, "Erase…")
    press(page, "Erase for good")
    expect(page.get_by_text("This brain is empty")).to_be_visible()
    assert agent.get(id) is None
    page.go_back()
    expect(page.get_by_role("alert")).to_contain_text("Not found")


# Review


@pytest.mark.parametrize(
    ("choice", "left"),
    [("Keep the newer", [1]), ("Keep the older", [0]), ("Both are true", [0, 1])],
)
def test_a_conflict_is_settled_in_one_click(page, own, agent, choice, left):
    pair = [
        agent.remember("The API rate limit is 100 requests per minute.", who="Tomas"),
        agent.remember("The API rate limit is 250 requests per minute.", who="Mei"),
    ]
    visit(page, own, "review", brain=agent.name)
    expect(page.locator(".conflict mark")).to_have_text(["100", "250"])
    expect(page.locator("#conflicts")).to_have_text("1")
    press(page, choice)
    expect(page.get_by_text("No conflicts")).to_be_visible()
    assert [memory.id for memory in agent.memories()] == [pair[place].id for place in left]


def test_captured_memories_are_forgotten_in_bulk(page, own, agent):
    texts = ["Never push to main.", "Tabs beat spaces.", "Builds need Java."]
    agent.remember_many({"text": text, "tags": ["captured"]} for text in texts)
    agent.remember("This one was asked for.")
    visit(page, own, "review", brain=agent.name)
    page.get_by_label("Select all").check()
    page.get_by_label("Select: Never push").uncheck()
    press(page, "Forget selected")
    expect(part(page, "Forgotten").locator("li")).to_have_count(2)
    assert [memory.text for memory in agent.memories()] == [texts[0], "This one was asked for."]
    press(page, "Undo")
    expect(part(page, "Captured").locator("li")).to_have_count(3)


# Learning


def test_learning_shows_intervals_forecasts_and_sleep(page, demo):
    visit(page, demo, "learning")
    expect(part(page, "Habits")).to_contain_text(
        re.compile("do a dry run.*8 attempts.*68% to 100%")
    )
    expect(part(page, "Warnings")).to_contain_text(re.compile(r"without a dry run.*Failed.*% to"))
    expect(part(page, "Skills")).to_contain_text(re.compile("15 of 17 practices.*66% to 97%"))
    expect(part(page, "Forecasts").get_by_role("img", name="outcome 0%")).to_have_count(4)
    last = page.locator(".report").inner_text()
    press(page, "Try a dry run")
    expect(page.locator(".dry-run")).to_contain_text(re.compile(r"Nothing was changed.\d+reviewed"))
    page.reload()
    expect(page.locator(".report")).to_have_text(last, use_inner_text=True)


def test_practice_appears_live(page, own, agent):
    visit(page, own, "learning", brain=agent.name)
    for count in (1, 2):
        agent.skills.practice("Pruning roses")
        expect(part(page, "Skills")).to_contain_text(f"{count} of {count} practice")


# Every view


def test_writes_appear_live_and_brains_can_be_switched(page, own, agent):
    visit(page, own, "ask", brain=agent.name)
    expect(page.get_by_role("status")).to_have_text("Live")
    with agent.sibling(f"{agent.name} & co") as other:
        other.remember("The other brain likes tea.")
    agent.remember("The printer is out of paper.")
    expect(page.locator(".results")).to_contain_text("out of paper")
    expect(page.locator("#size")).to_have_text("1 memory")
    page.get_by_label("Brain").select_option(other.name)
    expect(page.locator(".results a")).to_have_text("The other brain likes tea.")
    page.go_back()
    expect(page.locator(".results a")).to_have_text("The printer is out of paper.")


def test_markup_and_script_stay_text(page, own, agent):
    markup = '<img src=x onerror="window.ran=1"><script>window.ran=1</script><b>bold</b>'
    text = f"The page broke because it held {markup}"
    filing = {"who": markup, "episode": markup, "source": markup, "tags": ["captured", markup]}
    memory = agent.remember(text, **filing, data={markup: markup})
    agent.link(agent.remember(f"Nothing held {markup}").id, memory.id, "contradicts")
    agent.skills.practice(markup)
    agent.finish(agent.attempt(markup, markup).id, 0, outcome=markup)
    for view in (*VIEWS, "memory"):
        visit(page, own, view, brain=agent.name, id=memory.id, q=text)
        expect(page.locator("main")).to_contain_text(markup)
        expect(page.locator("main img, main script, main b:not(:empty)")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_the_policy_stops_any_string_from_becoming_markup(browser, own):
    with urllib.request.urlopen(own) as reply:
        assert reply.headers["Content-Security-Policy"].startswith("default-src 'none'")
    with browser.new_page() as page:
        visit(page, own, "ask")
        with pytest.raises(Exception, match="TrustedHTML"):
            page.evaluate("document.body.innerHTML = '<b>bold</b>'")


def test_the_keyboard_is_enough(page, demo):
    visit(page, demo, "review")
    page.keyboard.press("/")
    expect(page.get_by_label("Ask", exact=True)).to_be_focused()
    page.keyboard.type("who is on call?")
    expect(page.locator(".hit").first).to_contain_text("Tomas is on call")
    for key in ("ArrowDown", "j", "k", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_contain_text("Tomas is on call")
    page.keyboard.press("3")
    expect(page.get_by_role("heading", level=1)).to_have_text("Timeline")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Light or dark")


def test_the_theme_follows_the_system_until_it_is_switched(page, demo):
    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return max(map(int, re.findall(r"\d+", colour))) < 64

    page.emulate_media(color_scheme="dark")
    visit(page, demo, "review")
    assert is_dark()
    press(page, "Switch theme")
    page.reload()
    assert not is_dark()


def test_every_view_fits_a_narrow_window(page, demo):
    page.set_viewport_size({"width": 360, "height": 700})
    for view in VIEWS:
        visit(page, demo, view, q="checkout")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
        expect(page.get_by_role("link", name="Learning")).to_be_in_viewport()


def test_an_empty_brain_and_a_bad_address_say_what_to_do(page, own, agent):
    for view, query, advice in (
        ("ask", {}, "ecphora remember"),
        ("graph", {}, "Nothing to draw yet"),
        ("timeline", {}, "Nothing was said"),
        ("review", {}, "Nothing was captured"),
        ("learning", {}, "ecphora attempt"),
        ("graph", {"q": "Atlantis"}, "Nothing known"),
        ("timeline", {"period": "2026-13"}, "Write it as"),
        ("constructor", {}, "no such view"),
    ):
        visit(page, own, view, brain=agent.name, **query)
        expect(page.locator("main")).to_contain_text(advice)
        expect(page.get_by_role("alert")).to_have_count(0)
    assert agent.name not in agent.brains()


def test_no_view_loads_the_whole_brain(page, own, file):
    with Brain(file, "large", embedder=None) as agent:
        filing = {"tags": ["captured"], "at": "2026-03-10"}
        kept = agent.remember_many(
            {"text": f"Parcel {number} left Ghent.", "episode": f"van {number % 50}", **filing}
            for number in range(1000)
        )
    replies = []
    page.on("requestfinished", lambda sent: sent.method == "POST" and replies.append(sent))
    for view in (*VIEWS, "memory"):
        visit(page, own, view, brain="large", q="Ghent", id=kept[0].id, episode="van 49")
        expect(page.get_by_role("alert")).to_have_count(0)
    parcels = [set(re.findall(r"Parcel \d+", sent.response().text())) for sent in replies]
    assert 0 < max(map(len, parcels)) <= 31
    visit(page, own, "review", brain="large")
    press(page, "Older →")
    expect(part(page, "Captured").get_by_role("link").first).to_have_text("Parcel 974 left Ghent.")


def test_with_tokens_it_asks_for_one_and_says_when_the_server_is_gone(page, serving, tmp_path):
    store, tokens = tmp_path / "brain.db", Tokens(tmp_path / "tokens.json")
    with Brain(store, "shop", embedder=None) as agent, agent.sibling("secret") as other:
        id = agent.remember("Ferns like shade.").id
        other.remember("Not for this reader.")
    token = tokens.add("reader", Grant(("shop",), False))
    with serving("ui", "--store", store, "--embedder", "none", "--tokens", tokens.path) as url:
        page.goto(f"{url}/#/memory?id={id}")
        page.get_by_label("Token").fill("a güess")
        press(page, "Open")
        expect(page.get_by_role("alert")).to_contain_text("wrong")
        page.get_by_label("Token").fill(token)
        press(page, "Open")
        expect(page.get_by_role("heading", level=1)).to_have_text("Ferns like shade.")
        expect(page.get_by_role("option")).to_have_text(["shop"])
        expect(page.locator("main button")).to_have_count(0)
        expect(page.get_by_role("status")).to_have_text("Live")
        assert token not in page.url
    expect(page.get_by_role("status")).to_have_text("Offline")
    page.keyboard.press("3")
    expect(page.get_by_role("alert").first).to_contain_text("not answering")

"""What a person sees on a terminal."""

import re


def test_explain_draws_votes_that_add_up_to_the_score(ecphora):
    ecphora("remember", "Backups run at 02:00.")
    drawn = ecphora("recall", "backups", "--explain").out
    votes = dict(re.findall(r"(\w+) +[█▌]+ +([+-][\d.]+)", drawn))
    [score] = re.findall(r"score +([\d.]+)", drawn)
    assert {"words", "meaning", "rerank"} <= set(votes)
    assert abs(sum(map(float, votes.values())) - float(score)) < 0.05
    assert "rerank" not in ecphora("recall", "backups", "--explain", "--no-rerank").out


def test_several_causes_are_branches_of_one_tree(ecphora):
    causes = ["--because", "The disk filled up", "--because", "Nobody was paged"]
    ecphora("remember", "The site went down", *causes)
    drawn = ecphora("why", "did the site go down?", tty=True).out
    assert drawn.count("The site went down") == 1
    branches = re.findall("([├└])── caused by → (.*)", drawn)
    assert [corner for corner, _ in branches] == ["├", "└"]
    assert {cause for _, cause in branches} == {"The disk filled up", "Nobody was paged"}


def test_a_path_shows_which_way_each_link_reads(ecphora):
    ecphora("link", "Checkout", "Redis", "requires")
    ecphora("link", "Search", "Redis", "requires")
    assert ecphora("path", "Checkout", "Search", tty=True).out.splitlines() == [
        "Checkout",
        "└── requires → Redis",
        "    └── ← requires Search",
    ]


def test_a_timeline_has_a_heading_for_each_day(ecphora):
    for text, at in (("Kickoff", "02T09:00"), ("Lunch", "02T12:30"), ("Review", "06T15:00")):
        ecphora("remember", text, "--at", f"2026-03-{at}")
    drawn = ecphora("timeline", "March 2026", tty=True).out
    assert re.findall(r"^\S.*", drawn, re.MULTILINE) == [
        "Monday 2 March 2026",
        "Friday 6 March 2026",
    ]
    assert "12:30  Lunch" in drawn


def test_an_empty_brain_answers_in_words(ecphora):
    assert ecphora("recall", "anything", tty=True).out == "Nothing known\n"
    assert ecphora("why", "anything", tty=True).out.startswith("No cause is known.")
    assert ecphora("graph", "anything", tty=True).out == "Nothing known.\n"
    assert "Nothing needs attention." in ecphora("health", tty=True).out

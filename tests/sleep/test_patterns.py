from ecphora import Brain


def patterns(brain):
    return list(brain.memories(kind="pattern"))


def migrate(brain, rewards):
    for number, reward in enumerate(rewards):
        situation = f"schema change in migrations/{number:04}.sql adds a column"
        last = brain.attempt(situation, "migrate without a dry run")
        brain.finish(last.id, reward)
    return last


def test_attempts_become_one_pattern_that_is_kept_up_to_date(brain):
    migrate(brain, [1, 0, 1, 1, 0, 1])
    brain.sleep()
    last = migrate(brain, [0, 1, 0, 1])
    (text,) = brain.sleep().patterns
    assert text.startswith("migrate without a dry run: failed 4 of 10")
    (pattern,) = patterns(brain)
    assert len(pattern.data["sources"]) == 10
    assert pattern in [hit.memory for hit in brain.recall("is it safe to migrate?").hits]
    brain.erase(last.id)
    assert brain.get(pattern.id) is None


def test_an_event_that_keeps_happening_becomes_a_pattern(brain, clock):
    def happen(number, host):
        clock.advance(days=1)
        text = f"Nightly backup {number} timed out on {host}."
        return brain.remember(text, at=clock.now)

    events = [happen(11, "birch"), happen(12, "cedar")]
    brain.remember("Nightly backup 13 never timed out on birch.", at="2026-03-01")
    assert brain.sleep().patterns == []
    events.append(happen(14, "larch"))
    assert brain.sleep().patterns == ["Happened 3 times: Nightly backup … timed out on …"]
    events.append(happen(15, "birch"))
    brain.sleep()
    (pattern,) = patterns(brain)
    assert (pattern.data["count"], pattern.data["sources"]) == (4, [event.id for event in events])
    assert all(brain.get(event.id).status == "current" for event in events)


def test_a_long_history_is_counted_once_across_stages(clock):
    brain = Brain(":memory:", clock=clock, embedder=None)
    brain.remember_many(
        {"text": f"Build {number} hit a flaky test.", "at": f"2026-01-{1 + number % 28:02}"}
        for number in range(300)
    )
    brain.sleep()
    assert [pattern.data["count"] for pattern in patterns(brain)] == [300]


def test_a_forgotten_pattern_is_not_written_again(brain):
    migrate(brain, [1, 1, 1])
    brain.sleep()
    brain.forget(patterns(brain)[0].id)
    migrate(brain, [1])
    assert brain.sleep().patterns == patterns(brain) == []


def test_small_talk_and_notes_of_one_day_make_no_patterns(brain):
    for day in range(1, 6):
        brain.remember("Talk to you soon, take care!", who="Ana", at=f"2026-03-0{day}", episode=day)
        brain.remember(f"Crate {day} was loaded.", at="2026-03-01")
    assert brain.sleep().patterns == []


def test_what_always_works_is_a_pattern_only_where_other_things_do_not(clock):
    outcomes = [
        ("running a command", "make lint", 1),
        ("running a command", "make docs", 1),
        ("the printer is jammed", "open the tray", 1),
        ("the printer is jammed", "press resume", 0),
    ]
    with Brain(":memory:", clock=clock, embedder=None) as brain:
        for situation, action, reward in outcomes * 3:
            brain.finish(brain.attempt(situation, action).id, reward)
        actions = {pattern.partition(":")[0] for pattern in brain.sleep().patterns}
    assert actions == {"open the tray", "press resume"}

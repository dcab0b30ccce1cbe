def test_what_matters_fades_more_slowly(brain, clock):
    dull = brain.remember("Lunch was at noon in the canteen.")
    grave = brain.remember("The outage destroyed the orders table, a terrible failure.")
    assert grave.salience_parts["valence"] < -0.5 < 0.5 < grave.salience_parts["consequence"]
    clock.advance(days=30)
    assert brain.get(grave.id).strength > 1.5 * brain.get(dull.id).strength


def test_valence_heeds_negation_and_yields_to_what_is_given(brain):
    assert brain.remember("The demo was very good.").valence > 0
    assert brain.remember("The demo wasn’t very good.").valence < 0
    given = brain.remember("The demo was awful.", valence=0.25, importance=0.1)
    assert (given.valence, given.salience_parts["consequence"]) == (0.25, 0.1)


def test_the_familiar_is_less_novel(brain):
    first = brain.remember("The kiln reached full heat.", who="Ana")
    second = brain.remember("The kiln reached full heat.", who="Ben")
    assert first.salience_parts["novelty"] == 1 > second.salience_parts["novelty"]


def test_a_repeat_that_gives_an_importance_weighs_the_memory_again(brain, clock):
    dull, raised = brain.remember_many(["Green van", "Yellow kite"])
    again = brain.remember(raised.text, importance=1.0)
    assert again.salience > raised.salience
    assert again.salience_parts["consequence"] == 1
    clock.advance(days=30)
    assert brain.get(raised.id).strength > brain.get(dull.id).strength + 0.2

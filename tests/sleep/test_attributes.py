def add_projects(brain):
    brain.concepts.add("python project")
    return [
        brain.remember(
            f"Looked over the {name} repository.",
            tags=["python project"],
            data={"tests": "pytest", "layout": layout, "name": name},
        )
        for name, layout in (("shop", "src"), ("blog", "src"), ("mill", "src"), ("dock", "flat"))
    ]


def test_a_concept_learns_what_its_instances_share_and_places_a_new_case(brain):
    add_projects(brain)
    brain.concepts.add("node project", attributes={"tests": "jest"})
    assert brain.sleep().concepts == 1
    assert brain.concepts.get("python project").learned == {"tests": "pytest", "layout": "src"}
    placed = brain.concepts.place({"tests": "pytest", "name": "kiln"})
    assert [concept.name for concept, _ in placed] == ["python project"]


def test_what_was_learned_goes_with_an_erased_instance(brain):
    first, *_ = add_projects(brain)
    brain.sleep()
    brain.erase(first.id)
    assert brain.concepts.get("python project").learned == {}


def test_a_parent_learns_from_its_children_but_keeps_what_was_stated(brain):
    brain.concepts.add("bird", attributes={"covering": "feathers"})
    for name in ("wren", "rook", "swift"):
        brain.concepts.add(name, parent="bird", attributes={"legs": 2, "covering": "down"})
    brain.sleep()
    assert brain.concepts.attributes("bird") == {"legs": 2, "covering": "feathers"}

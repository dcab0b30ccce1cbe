"""`ecphora enrich`, against a stand-in for a chat endpoint."""

from tests.graph.test_enrichment import NOTE, endpoint  # noqa: F401


def test_a_model_adds_a_link_that_is_marked_as_its_own(ecphora, endpoint):  # noqa: F811
    ecphora("remember", NOTE)
    url = f"http://127.0.0.1:{endpoint.server_port}/v1"
    assert ecphora("enrich", "--url", url, "--model", "small").out == "Added 1 link.\n"
    assert [asked["model"] for asked in endpoint.asked] == ["small"]
    for tty in (False, True):
        assert "inferred by a model" in ecphora("why", "cancelled the picnic", tty=tty).out

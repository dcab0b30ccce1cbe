"""Packs over HTTP, where each token speaks for one brain."""

import httpx2

from ecphora.server.tokens import Grant, Tokens


def test_a_token_shares_as_its_own_brain_and_no_other(serving, store, tmp_path):
    tokens = Tokens(tmp_path / "tokens.json")
    made = {name: tokens.add(name, Grant((name,), write=True)) for name in ("ana", "ben", "eve")}
    options = ["--store", store, "--tokens", tokens.path, "--embedder", "none"]
    with serving("serve", *options) as url, httpx2.Client(base_url=url, timeout=60) as client:

        def call(who, operation, brain=None, **arguments):
            headers, query = {"Authorization": f"Bearer {made[who]}"}, {"brain": brain or who}
            return client.post(f"/v1/{operation}", params=query, json=arguments, headers=headers)

        def share(who, text, **arguments):
            id = call(who, "remember", text=text).json()["id"]
            return call(who, "packs_share", pack="team", id=id, **arguments)

        assert call("ana", "packs_create", pack="team", invite=["ben"]).is_success
        assert call("ana", "packs_join", "ben", pack="team").status_code == 403
        assert call("eve", "packs_join", pack="team").is_client_error
        assert call("ben", "packs_join", pack="team").json()["members"] == ["ana", "ben"]
        assert share("ana", "The shop closes on Friday.").json()["recipients"] == ["ben"]

        assert share("eve", "The shop never closes.").is_client_error
        assert share("ben", "The shop never closes.", brain="ana").status_code == 403
        assert call("ben", "packs_trust", "ana", pack="team", member="ben", trust=1).is_client_error
        assert call("eve", "packs_received", "ben", pack="team").status_code == 403

        call("ben", "packs_trust", pack="team", member="ana", trust=0.1)
        assert share("ana", "The shop has moved.").json()["recipients"] == []
        assert share("ana", "The shop has moved.", strategy="broadcast").is_client_error
        [copy] = call("ben", "packs_received", pack="team").json()
        assert (copy["text"], copy["origin"]) == ("The shop closes on Friday.", "ana")

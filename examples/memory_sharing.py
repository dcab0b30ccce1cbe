"""Three agents share through a pack, and one of them loses a teammate's trust."""

from ecphora import Brain

# With a file or a Redis URL, each of these could be another process: Brain(store, "coder").
scout = Brain(":memory:", "scout")
coder, tester = scout.sibling("coder"), scout.sibling("tester")

scout.packs.create("shop", invite=["coder", "tester"])
coder.packs.join("shop")
tester.packs.join("shop")

tip = scout.remember("The orders API allows 100 requests a minute.")
print("First tip reached:", scout.packs.share("shop", tip.id).recipients)

copy = coder.recall("what is the rate limit?").hits[0].memory
print(f"The coder recalls, from {copy.origin}: {copy.text}")

coder.feedback(copy.id, "wrong")
print("The coder's trust:", coder.packs.get("shop").trust)

second = scout.remember("The orders API needs no key.")
print("Second tip reached:", scout.packs.share("shop", second.id).recipients)

scout.erase(tip.id)
print("After erasing the first, the tester has:", [memory.text for memory in tester.memories()])

"""The headings under which help and references list the verbs."""

STARTING = "Start here"
REMEMBERING = "Remember and correct"
RECALLING = "Recall"
CONNECTIONS = "Why, when and how related"
LEARNING = "Learn from outcomes"
SHARING = "Share between agents"
MOVING = "Bring in and take out"
AGENTS = "Connect agents"
UPKEEP = "Look after a brain"

TOPICS = (STARTING, REMEMBERING, RECALLING, CONNECTIONS, LEARNING, SHARING, MOVING, AGENTS, UPKEEP)

# The help of each command that only groups subcommands, such as "working" in "working put".
GROUPS = {
    "working": "Hold goals and hypotheses in a small, fading scratchpad.",
    "concepts": "Keep kinds of thing, with attributes and a hierarchy.",
    "skills": "Track skills, with practice, prerequisites and mastery.",
    "packs": "Share memories within groups of brains, by trust.",
}

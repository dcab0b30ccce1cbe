"""English word lists for reading claims, and groups of things that are alternatives."""

from ecphora.language.grammar import word_set
from ecphora.language.words import stem


def stems(words: str) -> frozenset[str]:
    """The stems of words that are separated by spaces."""
    return frozenset(stem(word) for word in words.split())


# A sentence with one of these words is a wish, a guess, a plan or hearsay, and makes no claim.
HEDGES = word_set(
    """
    if unless whether maybe perhaps probably possibly might could would should will won't shall
    i'll we'll i'd we'd gonna wish hope hoping suppose assume imagine pretend think thinks thought
    thinking guess wonder considering want wants wanted said says claims claimed heard rumour rumor
    apparently supposedly allegedly almost nearly example e.g sometimes occasionally let's please
    dreamt dreamed joking kidding tried trying todo
    """
)
ADDITION_WORDS = word_set("also too another additionally additional alongside both plus")
CHANGE_WORDS = word_set("now nowadays anymore actually instead correction update henceforth")
# Words that can be dropped from a statement without changing the fact that it states.
FILLERS = word_set(
    """
    ok okay so well oh hey hi yes yeah yep no nope fyi btw note reminder remember sorry thanks
    anyway and but just really still always usually currently finally recently already officially
    all mostly mainly only definitely then news good great big heads-up
    """
)
PREPOSITIONS = word_set("in on at for to with from by of using via into under during as over about")
DETERMINERS = word_set("the a an our my his her their its")

# Verbs that move something to a new value: "we raised the limit to 50".
CHANGE_VERBS = stems(
    """
    change move switch migrate upgrade downgrade update bump raise increase lower reduce decrease
    set reset reschedule push postpone rename relocate extend shorten shift transfer cut drop rise
    grow fall convert revert promote transition rewrite delay correct scale slip
    bring upped
    """
)
# Verbs that can name a tool in use: "we deploy with Jenkins" means that we use Jenkins.
TOOL_VERBS = stems(
    """
    use run deploy build test host store keep track write manage lint format log monitor serve send
    ship cache develop code communicate authenticate bank commute pay rely depend power pin
    """
)
# Verbs that can say when something takes place: "backups run at 2:00".
SCHEDULE_VERBS = stems("run happen occur meet hold schedule set plan fall")
# Verbs that take one amount at a time: "the plan costs 9 euros" rules out another price.
AMOUNT_VERBS = stems(
    """
    cost weigh earn expire start begin end open close last take charge pay hold allow default time
    listen retain limit cap require need employ have own contain include rotate make
    """
)
# Verbs that usually take one object at a time: "I now drive a Volvo" implies a change of car.
HABIT_VERBS = stems("use prefer drive ride study attend")
_OTHER_VERBS = stems(
    """
    live reside work like love enjoy hate dislike report lead maintain head speak eat drink play
    teach smoke support accept belong go sit wake point replace handle target
    """
)
VERBS = CHANGE_VERBS | TOOL_VERBS | SCHEDULE_VERBS | AMOUNT_VERBS | HABIT_VERBS | _OTHER_VERBS
# The base form of each irregular past tense or past participle.
IRREGULAR_PAST = {
    "left": "leave", "quit": "quit", "sold": "sell", "got": "get", "took": "take",
    "taken": "take", "became": "become", "gave": "give", "given": "give", "went": "go",
    "gone": "go", "rose": "rise", "risen": "rise", "grew": "grow", "grown": "grow",
    "fell": "fall", "rewrote": "rewrite", "rewritten": "rewrite", "written": "write",
    "built": "build", "held": "hold", "kept": "keep", "began": "begin", "led": "lead",
    "set": "set", "reset": "reset", "cut": "cut", "sent": "send", "brought": "bring",
    "ran": "run", "bought": "buy",
    "saw": "see", "met": "meet", "made": "make", "ate": "eat", "paid": "pay", "spent": "spend",
    "wrote": "write", "drove": "drive", "found": "find", "lost": "lose", "came": "come",
}  # fmt: skip

# Attributes that have one value at a time: a service has one port, and a person has one manager.
ATTRIBUTES = stems(
    """
    name address email phone number port host hostname url endpoint domain path directory folder
    branch region zone timezone version password key token limit timeout threshold quota size
    price cost budget rent salary rate deadline date time age title role owner manager boss lead
    leader head chair ceo cto cfo coo president director captain landlord dentist doctor employer
    wife husband spouse partner girlfriend boyfriend capital headquarters location venue room
    editor shell database theme colour color license licence status level provider vendor format
    username handle model language framework ttl interval retention maintainer contact codename ip
    favourite favorite default primary main preferred
    """
)
FAVOURITE_WORDS = stems("favourite favorite preferred")
# A person usually belongs to one team, plan or shift at a time.
MEMBERSHIP_NOUNS = stems("team department plan tier floor shift")
# Nouns that mean a different thing at each mention: "the answer is 4" doesn't supersede yesterday's
# "the answer is 7".
TRANSIENT_NOUNS = stems(
    """
    answer result problem issue error bug thing point question reason idea goal trick truth fact
    total sum score output input value ticket order invoice step example rest part one other way
    difference catch exit response message note item task photo picture pic life today tomorrow
    tonight everything everyone something someone nothing next last first friend colleague coworker
    customer client neighbour neighbor cousin guy function method variable he she it they
    """
)

# The members of a group are alternatives to each other. A group's name becomes the `kind` of each
# member's item, and the names in `TOOL_GROUPS` are part of stored index keys.
# A thing is in only one of a group's states at a time: a feature is either enabled or disabled.
STATE_GROUPS = {
    "switch": "enabled disabled on off",
    "access": "public private",
    "duty": "required optional mandatory",
    "leave": "allowed forbidden banned",
    "marriage": "single engaged married divorced widowed",
}
_NON_TOOL_GROUPS = {
    **STATE_GROUPS,
    "health": "up down",
    "door": "open closed",
    "shade": "dark light",
    "branch": "main master trunk",
    "colour": "red green blue yellow black white grey gray orange purple pink brown silver teal",
    "diet": "vegan vegetarian pescatarian",
    "drink": "tea coffee",
    "indent": "tabs spaces",
    "job": "engineer developer designer manager teacher nurse doctor lawyer analyst scientist "
    "student intern director architect consultant accountant chef researcher professor cto ceo",
    "country": "portugal spain france germany italy england scotland ireland uk usa america canada "
    "mexico brazil argentina india china japan korea australia netherlands sweden norway denmark "
    "finland poland austria switzerland belgium greece turkey egypt nigeria kenya europe asia "
    "africa california texas florida",
}
TOOL_GROUPS = {
    "database": "postgres postgresql mysql mariadb sqlite mongodb mongo dynamodb cockroachdb",
    "cache": "redis valkey memcached",
    "queue": "kafka rabbitmq sqs nats pulsar",
    "ci": "jenkins circleci travis buildkite teamcity actions",
    "forge": "github gitlab bitbucket",
    "cloud": "aws gcp azure heroku vercel netlify digitalocean hetzner fly.io",
    "editor": "vim neovim emacs vscode pycharm intellij sublime zed helix",
    "shell": "bash zsh fish powershell",
    "system": "linux windows macos mac ubuntu debian fedora arch nixos",
    "phone": "iphone android pixel",
    "browser": "chrome firefox safari",
    "language": "python java rust golang ruby php kotlin typescript javascript scala elixir c++ c#",
    "js packages": "npm yarn pnpm bun",
    "python packages": "pip poetry uv pipenv conda",
    "js tests": "jest vitest mocha",
    "python tests": "pytest unittest",
    "bundler": "webpack vite rollup esbuild",
    "front end": "react vue angular svelte",
    "back end": "django flask fastapi rails",
    "proxy": "nginx apache caddy traefik haproxy",
    "tracker": "jira linear trello asana",
    "notes": "notion confluence obsidian evernote",
    "chat": "slack discord mattermost zulip",
    "api": "graphql grpc soap",
}
# Purposes that need several kinds of tool at once: "Redis for tests" and "Postgres for tests".
BROAD_PURPOSES = stems("test production staging development dev project app backend frontend work")
# The name of each member's group: "redis" gives "cache".
GROUP_OF = {
    member: group
    for group, members in (_NON_TOOL_GROUPS | TOOL_GROUPS).items()
    for member in members.split()
}
STANDARD_SPELLINGS = {
    "postgresql": "postgres",
    "mongo": "mongodb",
    "favourite": "favorite",
    "db": "database",
    "colour": "color",
    "boss": "manager",
    "prod": "production",
    "stand-up": "standup",
}

# Adjectives, which describe a value without identifying it: "the port is busy" names no port.
QUALITY_WORDS = word_set(
    """
    good great bad nice fine kind slow fast quick big huge small large tiny short long tall high low
    hard easy cheap hot cold busy free full empty ready broken wrong right sick ill late early happy
    sad safe weak strong clean secret unknown cool awesome tasty away french german spanish dutch
    italian english american chinese japanese indian
    """
)
QUALITY_ENDINGS = ("ive", "able", "ible", "ous", "ful", "less", "ed")
STREET_WORDS = word_set("street st road rd avenue ave lane drive boulevard way square")

# In a text of several sentences, only a sentence with a digit or one of these words is parsed.
FACT_CLUES = (
    CHANGE_WORDS
    | (ATTRIBUTES - stems("time head lead partner key path room level main role"))
    | stems("live based work use using prefer replace change move switch migrate upgrade relocate")
    | stems("longer stop quit left join rename reschedule postpone married deploy run host")
)

KIND_OF_UNIT = {
    unit: kind
    for kind, units in {
        "duration": "ms s sec secs second seconds min mins minute minutes h hr hrs hour hours day "
        "days week weeks month months year years",
        "size": "kb mb gb tb kib mib gib bytes",
        "money": "dollars euros pounds usd eur gbp",
        "weight": "kg kilos lb lbs",
        "share": "percent",
        "time": "am pm a.m p.m o'clock",
    }.items()
    for unit in units.split()
}
NUMBER_WORDS = {
    "zero": "0", "one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6",
    "seven": "7", "eight": "8", "nine": "9", "ten": "10", "eleven": "11", "twelve": "12",
    "fifteen": "15", "twenty": "20", "thirty": "30", "forty": "40", "fifty": "50", "sixty": "60",
}  # fmt: skip
WEEKDAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")
MONTHS = word_set(
    """
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
    """
)
# Words that limit a home or a job to part of the time: "Ines lives in Porto in summer".
PART_TIME_WORDS = stems(
    "summer winter spring autumn weekend weekday part-time night evening holiday"
)

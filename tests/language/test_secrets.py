import random
import string
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecphora.language.secrets import MASK, mask_data, mask_secrets


def made_up(length, letters=string.ascii_letters + string.digits):
    """Tokens are made here, so that no scanner takes this file for a leak."""
    return "".join(random.Random(length).choices(letters, k=length))


TOKENS = [
    "ghp_" + made_up(36),
    "github_pat_" + made_up(22) + "_" + made_up(59),
    "sk-ant-api03-" + made_up(40) + "-" + made_up(50),
    "sk-" + made_up(48),
    "AKIA" + made_up(16, string.ascii_uppercase + "234567"),
    "AIza" + made_up(35),
    "xoxb-" + "1234567890-" * 2 + made_up(24),
    "sk_live_" + made_up(24),
    "hf_" + made_up(34),
    "SG." + made_up(22) + "." + made_up(43),
    "123456789:" + made_up(35),
    "pypi-AgEIcHlwaS5vcmc" + made_up(600),
    "eyJ" + made_up(20) + ".eyJ" + made_up(40) + "." + made_up(43),
]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:6])
@pytest.mark.parametrize("sentence", ["Try {} instead.", "It is {}.", "X={}", '["{}"]', "用{}吧"])
def test_a_vendors_token_is_masked_wherever_it_stands(token, sentence):
    assert mask_secrets(sentence.format(token)) == sentence.format(MASK)


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ("export DEPLOY_TOKEN={} && make", made_up(30)),
        ("export API_TOKEN={}", made_up(40, "0123456789abcdef")),
        ("AWS_SECRET_ACCESS_KEY={}", made_up(19) + "/+" + made_up(19)),
        ("STRIPE_KEY={}", made_up(5000)),
        ("export MY_TOKEN={}", "abc123"),
        ("SERVICE_AUTH={}", made_up(18)),
        ("PGPASSWORD={} psql", "swordfish"),
        ('{{"password": "{}", "user": "ana"}}', "correct horse battery"),
        ('{{\\"apiKey\\": \\"{}\\"}}', made_up(20)),
        ("password: {}", "hunter22"),
        ("My password is {}.", "Tr0ub4dor&3"),
        ("the API key is {}, keep it safe", made_up(24)),
        ("Use the token {} for staging", made_up(32)),
        ("postgres://ana:{}@db.example/shop", "p@ss:w0rd"),
        ("redis://:{}@cache:6379", "letmein"),
        ("Server=db;Password={};Database=shop", "letmein"),
        ("https://api.example/v1?access_token={}&page=2", made_up(20)),
        ("curl -H 'Authorization: Bearer {}' localhost", made_up(30)),
        ("curl -u ana:{} localhost", "letmein"),
        ("mysql -u root -p{} shop", "letmein"),
        ("db:\n  password: {}\n  user: ana", "swordfish"),
        ("<password>{}</password>", "letmein"),
        ("docker login -u ana -p {} localhost", "letmein"),
        ("Cookie: theme=dark; sessionid={}; lang=en", made_up(32)),
        ("login --password {} --verbose", "hunter2"),
        ("redis-cli -h cache -a {} ping", "letmein"),
        ("mongosh shop -u ana -p {} --quiet", "letmein"),
        ("sqlcmd -S db -U sa -P '{}' -Q 'select 1'", "Let me in!"),
        ("echo {} | sudo -S systemctl restart app", "letmein"),
        ("echo '{}' | docker login --password-stdin", "letmein"),
        ("gh secret set DB_URL --body {}", "Tr0ub4dor9x"),
        ("export DB_PW={}", "letmein"),
        ("## Password\n\n{}", "Tr0ub4dor9x"),
        ("create user 'ana'@'%' identified by '{}';", "letmein"),
        ("7z x notes.7z -p{}", "letmein"),
        ("gpg --passphrase '{}' -d notes.gpg", "copper moth sings late"),
        ("define( 'DB_PASSWORD', '{}' );", "th1stleDown!"),
        ("requests.get(url, auth=('ana', '{}'))", "letmein"),
        ("$key = ConvertTo-SecureString '{}' -AsPlainText", "letmein"),
        ("user = wiki\npass = {}", "F0ggyPier"),
        ("keytool -list -storepass {}", "Gl4cierMint"),
        ("machine ftp.example login ana password {}", "letmein"),
        ("CREATE ROLE ana WITH PASSWORD '{}';", "letmein"),
        ("ALTER USER ana IDENTIFIED BY '{}';", "letmein"),
        ("INSERT INTO users (id, password, at) VALUES (1, '{}', now());", "it''s, me"),
        ("The password for prod is {}", "Tr0ub4dor"),
        ("The password for prod is {}.", "swordfish"),
        ("I reset it to {}, so use that password from now on.", "Autumn!Fox19"),
        ("log in as admin / {} and look", "Sk1pper2207"),
        ("name,password,note\r\nana,{},\r\nThat is all.", "$unshine"),
        ('user;password\nana;"{}"', "a;b c"),
        ("| Host | Password (prod) |\n|---|---|\n| db | {} |", "<3kitten99"),
        ("{}\nThat was the key.", "-----BEGIN RSA PRIVATE KEY-----\n" + made_up(64)),
        (
            "Here:\n{}\nDone.",
            f"-----BEGIN PRIVATE KEY-----\n{made_up(64)}\nab==\n-----END PRIVATE KEY-----",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_secret_is_known_by_its_place(sentence, secret):
    assert mask_secrets(sentence.format(secret)) == sentence.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "rotate the API key monthly",
        "The password is wrong, and the token is base64-encoded.",
        "The secret: always test first. Password: required.",
        "Fixed the token in 3f786850e387550fdab836ed7e6dc881de23001b.",
        "Revert token 3f786850e387550fdab836ed7e6dc881de23001b",
        "request 550e8400-e29b-41d4-a716-446655440000 failed",
        "max_tokens=4096, token=token, api_key=os.environ['KEY'], password = get_password()",
        "export TOKEN=$GITHUB_TOKEN PASSWORD=${DB_PASSWORD} API_KEY=<your key> PWD=/home/ana",
        "Users are always identified by 'email', and the password is SHA-256 hashed.",
        "fields = ('password', 'email')",
        "Reset the password on Ubuntu22, since login works on Debian and Windows11.",
        "STOP_TOKEN=END_OF_REPLY",
        "mkdir -p build && psql -p 5432 && docker run -p 8080:80 web",
        "We hash each password with Argon2id, and OAuth2PasswordBearer reads the token.",
        "INSERT INTO users (login, password) VALUES (?, :password), ('ana', crypt($1, 'bf'))",
        "The proxy-bypass setting is on, and --bypass localhost2 works",
        "SORT_KEY=created_at and the primary key is customer_id2",
        "postgres://ana@db:5432/shop and https://example.com:8080/a@b",
        "AbstractSingletonProxyFactoryBean uses sk-learn-compatible-estimators-only",
        "def login(password: str, token: Optional[str] = None)",
        "class Login:\n    password: SecretStr\n    old_password: string",
        "A file starts with -----BEGIN PRIVATE KEY----- and must be kept safe.",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert mask_secrets(text) == text


def test_a_fields_name_gives_its_value_away():
    data = {"password": "swordfish", "notes": [f"use {TOKENS[0]}"], "port": 5432, "user": "ana"}
    assert mask_data(data) == {**data, "password": MASK, "notes": [f"use {MASK}"]}


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*TOKENS, "password=", "token: ", "abc123xyz789", "we", "\n"])))
def test_no_token_survives_any_company(parts):
    masked = mask_secrets(" ".join(parts))
    assert not any(token in masked for token in TOKENS)
    assert mask_secrets(masked) == masked


def test_everyday_text_does_not_load_the_library():
    script = (
        "import sys; from ecphora.language.secrets import mask_secrets;"
        "mask_secrets('tmp-3f786850e387550fdab836ed AbstractSingletonProxyFactoryBean');"
        "sys.exit('detect_secrets' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from ecphora import InputError
from ecphora.importers import import_into
from tests.servers import HOST, free_port

SHOP = """
-- A shop; it's small.
CREATE TABLE customer (id INTEGER PRIMARY KEY, name VARCHAR(40) NOT NULL, fax TEXT);
CREATE TABLE invoice (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer (id));
CREATE TABLE track (id INTEGER PRIMARY KEY, name TEXT DEFAULT 'a;b');
/* CREATE TABLE dropped (id INTEGER); */
CREATE TABLE invoice_line (
  invoice_id INTEGER, track_id INTEGER, price NUMERIC(8, 2),
  PRIMARY KEY (invoice_id, track_id),
  CONSTRAINT billed FOREIGN KEY (invoice_id) REFERENCES invoice (id),
  FOREIGN KEY (track_id) REFERENCES track (id)
);
INSERT INTO customer VALUES (1, 'Quillfeather', ';
CREATE TABLE quoted (id INTEGER);');
"""


def assert_knows_the_shop(brain):
    steps = [step.text for step in brain.path("customer", "track").steps]
    assert steps == ["customer", "invoice", "invoice_line", "track"]
    assert brain.concepts.get("customer").attributes["name"].upper().endswith("(40), NOT NULL")
    assert (
        "primary key, references track" in brain.concepts.get("invoice_line").attributes["track_id"]
    )
    assert len(brain.concepts) == 4
    assert "Quillfeather" not in "".join(brain.export())


def test_a_script_gives_tables_columns_and_foreign_keys(brain, write):
    import_into(brain, write("schema", SHOP))
    assert_knows_the_shop(brain)
    assert import_into(brain, write("schema", SHOP)).added == 0


@pytest.mark.parametrize("prefix", ["", "sqlite:///"])
def test_an_sqlite_file_is_read_and_left_as_it_was(brain, tmp_path, prefix):
    path = tmp_path / "shop #1"
    with closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA journal_mode=WAL;" + SHOP)
    before = path.read_bytes()
    import_into(brain, f"{prefix}{path}")
    assert_knows_the_shop(brain)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_a_changed_schema_takes_back_the_columns_and_keys_that_are_gone(brain, write):
    import_into(brain, write("schema.sql", SHOP))
    changed = SHOP.replace(", fax TEXT", "").replace(" REFERENCES customer (id)", "")
    assert import_into(brain, write("schema.sql", changed)).superseded == 2
    assert list(brain.concepts.get("customer").attributes) == ["id", "name"]
    assert brain.unlink("invoice", "customer") == brain.unlink("customer", "customer.fax") == 0
    assert brain.unlink("invoice_line", "invoice") == 1


@pytest.mark.parametrize(
    "script",
    [
        """CREATE TABLE `pet` (`id` int NOT NULL AUTO_INCREMENT, `key` int COMMENT 'Whose, if any',
        PRIMARY KEY (`id`), KEY `by_owner` (`key`),
        CONSTRAINT `owned` FOREIGN KEY (`key`) REFERENCES `owner` (`id`)) ENGINE=InnoDB;
        INSERT INTO `pet` VALUES ('it\\'s; CREATE TABLE no (a int)');""",
        """CREATE TABLE [dbo].[pet]([id] [int] IDENTITY(1,1) NOT NULL, [key] [int] NULL,
        CONSTRAINT [pk] PRIMARY KEY CLUSTERED ([id] ASC) WITH (PAD_INDEX = OFF)) ON [PRIMARY]\nGO
        ALTER TABLE [dbo].[pet] WITH CHECK ADD FOREIGN KEY([key])
        REFERENCES [dbo].[owner] ([id])""",
        """create table public.pet (id int not null, key int, old int);
        create function f() returns int as $$ begin; create table no (a int); end $$;
        copy public.pet (id) from stdin;\nit's a row\n\\.
        alter table only public.pet add constraint pk primary key (id), drop column old;
        alter table pet add foreign key (key) references public.owner(id);""",
    ],
    ids=["mysql", "sql server", "postgresql"],
)
def test_each_dialects_dump_gives_the_same_table(brain, write, script):
    import_into(brain, write("dump.sql", script))
    [pet] = brain.concepts
    assert (pet.name, list(pet.attributes)) == ("pet", ["id", "key"])
    assert pet.attributes["id"] == "int, primary key"
    assert pet.attributes["key"].startswith("int, references owner")


@pytest.mark.parametrize("clutter", ["[" * 45_000, "COMMENT" + " " * 500_000 + "x"], ids=len)
def test_a_long_run_of_clutter_does_not_hold_up_a_script(brain, write, clutter):
    import_into(brain, write("shop.sql", f"CREATE TABLE track (id int NOT NULL {clutter});"))
    assert brain.concepts.get("track").attributes == {"id": "int, not null"}


@pytest.fixture
def postgres():
    """The host and port of a new PostgreSQL server."""
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None
    )
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:

        def control(*arguments):
            command = [found, "-D", f"{folder}/data", "-s", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True)

        if user:
            shutil.chown(folder, user)
        control("init", "-o", "--auth=trust --username=owner --no-sync --encoding=UTF8")
        control("start", "-l", f"{folder}/log", "-o", f"-h {HOST} -p {port} -k {folder} -F")
        yield f"{HOST}:{port}"
        control("stop", "-m", "immediate")


def test_a_live_database_is_read_by_a_user_who_may_read_no_row(brain, postgres):
    with psycopg.connect(f"postgresql://owner@{postgres}/postgres") as database:
        database.execute(SHOP + "CREATE ROLE guest LOGIN; COMMENT ON TABLE track IS 'For sale'")
    address = f"postgresql+psycopg://guest:swordfish@{postgres}"
    import_into(brain, f"{address}/postgres")
    assert_knows_the_shop(brain)
    assert brain.recall("for sale").hits[0].memory.source == f"postgresql://{postgres}/postgres"
    assert "swordfish" not in "".join(brain.export())
    with pytest.raises(InputError, match="does not exist") as refusal:
        import_into(brain, f"{address}/missing")
    assert "swordfish" not in str(refusal.value)

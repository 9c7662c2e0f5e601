"""The tables of an embedded library."""

APPLICATION_ID = 0x56697A49  # "VizI"
FORMAT_VERSION = 1

# Paths, names and JSON are BLOBs where they can hold a file name, since TEXT must be UTF-8.
STATEMENTS = (
    "CREATE TABLE commits (revision INTEGER PRIMARY KEY, token TEXT NOT NULL)",
    "CREATE TABLE descriptors (identity TEXT PRIMARY KEY, body TEXT NOT NULL)",
    """CREATE TABLE profiles (
        number INTEGER PRIMARY KEY, identities TEXT NOT NULL UNIQUE, items INTEGER NOT NULL DEFAULT 0
    )""",
    # Catching up is one range scan over revisions. A removed item keeps a row with no profile.
    """CREATE TABLE items (
        revision INTEGER PRIMARY KEY, id BLOB NOT NULL UNIQUE, first_revision INTEGER NOT NULL,
        profile INTEGER, filter_facts BLOB, facts TEXT, rows BLOB
    )""",
    "CREATE TABLE payloads (item BLOB, identity TEXT, payload BLOB NOT NULL, PRIMARY KEY (item, identity))",
    """CREATE TABLE troubles (
        item BLOB, stage TEXT, body TEXT NOT NULL, PRIMARY KEY (item, stage)
    ) WITHOUT ROWID""",
    "CREATE TABLE roots (number INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE)",
    """CREATE TABLE files (
        root INTEGER, relative BLOB, size INTEGER NOT NULL, modified INTEGER NOT NULL, item BLOB,
        trouble TEXT, missing INTEGER NOT NULL, replaces BLOB, irregular INTEGER NOT NULL,
        PRIMARY KEY (root, relative)
    ) WITHOUT ROWID""",
    "CREATE INDEX files_by_item ON files (item)",
    "CREATE INDEX irregular_files ON files (irregular) WHERE irregular",
    "CREATE TABLE labels (kind TEXT, name TEXT, item BLOB, PRIMARY KEY (kind, name, item)) WITHOUT ROWID",
    "CREATE INDEX labels_by_item ON labels (item)",
    "CREATE TABLE documents (kind TEXT, name TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, name))",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)

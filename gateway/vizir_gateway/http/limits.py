"""What one client may ask for. docs/http.md states the same figures."""

LARGEST_BODY = 64 * 2**20  # Bytes of JSON, or of one picture.
LARGEST_IMPORT = 2**36
BODIES_IN_MEMORY = 512 * 2**20  # Over all requests.
UPLOADS_KEPT = 256 * 2**20
MOST_UPLOADS = 1000

MOST_ITEMS = 10_000  # Hits or items in one answer.
MOST_RANKED = 1_000_000
MOST_RUNNING_JOBS = 4
MOST_RUNNING_ASSESSMENTS = 2
MOST_OPEN_ASSESSMENTS = 16  # Running or waiting.
MOST_REPORTS = 8  # Being drawn.

MOST_CONNECTIONS = 256
# A client must send its headers in this many seconds, and then keep up the rate in every such period.
PATIENCE = 10.0
SLOWEST_RATE = 1024  # Bytes a second.
LONGEST_STALL = 60.0  # Seconds for which a client may read nothing of an answer.
GRACE = 2.0  # Seconds for the answers that are under way when the server stops.

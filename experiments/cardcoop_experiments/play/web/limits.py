"""The server's limits. Anything beyond is refused at once."""

TABLES = 200  # unfinished games in memory, unless the host says otherwise
IDLE_SECONDS = 1800  # after which a table with nobody at it leaves the memory, until one of its links is opened
PAGES_PER_SEAT = 4  # a further one closes the oldest, which may be a dropped connection
MESSAGE_BYTES = 64 << 10
NAME_LENGTH = 40
REPLAY_BYTES = 4 << 20
REPLAY_MOVES = 5_000
OPEN_REPLAYS = 16
LISTED_GAMES = 200  # on one page of the host's list

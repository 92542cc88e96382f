"""All that an estimate takes for granted. `docs/money.md` states these figures, and none was measured live."""

CHARACTERS_PER_TOKEN = 2.5  # a character outside ASCII counts as its bytes
TOKENS_PER_WORD = 2.4

# What a model reads, in tokens.
PICTURE = 2_500  # an image, or a page of a scan
INSTRUCTIONS = 1_200  # a role's system prompt, its tools and the task
LOT_PROMPT = 300  # the mission, the criteria and the form of the reply
BARE_PROMPT = 250  # all that the top model alone is told
MOST_BROWSED = 60_000  # by a lot that looks through its files with tools, and does not read them all
EXCERPT = 400  # shown for each cell or criterion
SHORT_SOURCE = 800  # is shown whole even under `reading: excerpts`
USUAL_SECTION = 5_000

# What a model writes, in tokens.
THINKING = 400  # in each call
THINKING_PER_DECISION = 40  # for each cell, or for each file or row that a lot without columns is about
DELIVERABLE = 600  # at the least, unless a criterion counts words
DELIVERABLE_SHARE = 0.05  # of the sources, on top of that
VALUE = 12  # of one decision
QUOTE = 60
CELL_FRAME = 15  # the names and the JSON around a cell
RULING = 80  # on one criterion
CELL_RULING = 10
PASSAGES_PER_POINT = 2  # that a scout brings for each cell or criterion

# How many calls there are.
EDITING_TURNS = 6
REVIEWING_TURNS = 3  # of the verifier of a lot that edits
POOL_CELLS = 80  # in one verifier call
POOL_TOKENS = 20_000
ALONE_DECISIONS = 100  # in one call of the top model alone
ALONE_TOKENS = 20_000
SAMPLE_GROWTH = 1.5  # a sample's expected size, against that of one with no fault
SCREEN_DISPUTES = 0.03  # the share of items that the screen sends on to the verifier
RESERVED_PER_TOKEN = 1.6  # of a prompt, since the ledger counts high; it decides how many calls a round holds

# What one lot can be trusted with.
ONE_LOT_DECISIONS = 200

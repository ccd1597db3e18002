"""The size limits that more than one layer enforces."""

MAX_UPLOAD_BYTES = 512 * 2**20
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_048
MAX_CELLS = 100_000_000
MAX_K = 1_000
MAX_ITERATIONS = 10_000
MAX_SEED = 2**63 - 1
MAX_JSON_BYTES = 256 * 2**20
MAX_ANSWER_NUMBERS = 20_000_000
MAX_STEPS = 500_000
# A run's arrays may take more than this only within its first FREE_STEPS, which an ordinary fit needs.
MAX_HISTORY_BYTES = 256 * 2**20
FREE_STEPS = 1_000
# A run within all three can be worked through point by point.
BY_HAND_ROWS, BY_HAND_K, BY_HAND_COLUMNS = 50, 8, 6

"""The largest inputs that are read. docs/input.md lists them for users."""

# Spreadsheets are read whole. CSV and Parquet files are read in chunks and have no limit on size.
FILE_BYTES = 200 * 2**20
UNPACKED_BYTES = 2**30
SHEET_CELLS = 30_000_000

COLUMNS = 16_000
CLASSES = 80  # a block has three columns for each, and the formula engine takes 256
LABELS = 100_000
LABEL_LENGTH = 10_000
SEGMENTS = 240
# Squares and sums of numbers must stay finite.
MAGNITUDE = 1e100

# Past these, rows give way to count tables: it is what the formula engine takes, and a worksheet holds.
DATA_CELLS = 2_500_000
DATA_ROWS = 1_000_000
# Of very many features, only this many leading ones have their rows in the workbook.
LEADING = 25

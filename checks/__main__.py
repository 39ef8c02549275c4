"""`python -m checks` is the `quod` command."""

import sys

from checks.cli import main

if __name__ == "__main__":
    sys.exit(main())

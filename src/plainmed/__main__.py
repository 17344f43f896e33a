import sys

from plainmed.cli.main import main

sys.exit(main())

import sys

from provisa_dagster.cli.main import main

sys.exit(main())

import sys

from hats.cli.main import main

sys.exit(main())

import sys

from bdra_scheduler.cli import main

sys.exit(main())

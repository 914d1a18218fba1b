"""Exit with the cause if a device cannot be used: python -m bdra_worker.check_device cuda"""

import sys

from bdra.devices import Device
from bdra.errors import InputError
from bdra.methods.networks import self_check

if __name__ == "__main__":
    try:
        self_check.check(Device(sys.argv[1]))
    except InputError as error:
        sys.exit(str(error))

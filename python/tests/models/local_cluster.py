# SPDX-License-Identifier: LGPL-2.1-or-later
"""local_cluster.py COMMAND...

Runs a command beside a Ray cluster of a head and two nodes with one CPU each. Start it in a network
namespace of its own: it refuses to run where there is more than the loopback.
"""

import fcntl
import os
import socket
import struct
import subprocess
import sys
from unittest import mock

SIOCSIFFLAGS, IFF_UP = 0x8914, 1

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    sys.exit("This network namespace has more than the loopback.")
with socket.socket() as handle:
    fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))

os.environ.update(
    # Despite its name, this works on Linux too: Ray takes 127.0.0.1 without looking for a route.
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
    RAY_USAGE_STATS_ENABLED="0",
    HF_HUB_OFFLINE="1",
)

from ray.cluster_utils import Cluster  # noqa: E402

# Looking for a TPU can ask a cloud's metadata service. So does the API server, with or without a
# dashboard and usage statistics.
node = {"num_gpus": 0, "resources": {"TPU": 0}}
with mock.patch("ray._private.node.Node.start_api_server"):
    cluster = Cluster()
    cluster.add_node(num_cpus=0, include_dashboard=False, no_monitor=True, **node)
for _ in range(2):
    cluster.add_node(num_cpus=1, **node)
sys.exit(subprocess.call([*sys.argv[1:], "--address", cluster.address]))

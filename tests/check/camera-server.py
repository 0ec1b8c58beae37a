#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""camera-server.py PORT WIDTH [PASSWORD]: a camera with sound at rtsp://127.0.0.1:PORT/camera.

Prints + once it listens, or - if something is not installed. Each byte of input drops all clients.
"""

import os
import sys

try:
    import gi

    gi.require_version("Gst", "1.0")
    gi.require_version("GstRtspServer", "1.0")
    from gi.repository import GLib, Gst, GstRtspServer
except (ImportError, ValueError):
    os.write(1, b"-")
    sys.exit()


def require_password(server, factory, password):
    token = GstRtspServer.RTSPToken()
    token.set_string("media.factory.role", "user")
    auth = GstRtspServer.RTSPAuth()
    auth.add_basic(GstRtspServer.RTSPAuth.make_basic("user", password), token)
    server.set_auth(auth)
    role = "user, media.factory.access=true, media.factory.construct=true"
    factory.add_role_from_structure(Gst.Structure.new_from_string(role))


def drop_clients(descriptor, condition, server):
    if not os.read(descriptor, 1):
        os._exit(0)
    for client in server.client_filter(None):
        client.close()
    return True


def serve(port, width, password=None):
    Gst.init(None)
    factory = GstRtspServer.RTSPMediaFactory()
    factory.set_launch(
        f"videotestsrc is-live=true ! video/x-raw,format=I420,width={width},height=48,framerate=25/1"
        " ! jpegenc ! rtpjpegpay name=pay0"
        " audiotestsrc is-live=true samplesperbuffer=160 ! alawenc ! rtppcmapay name=pay1"
    )
    server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
    server.get_mount_points().add_factory("/camera", factory)
    if password:
        require_password(server, factory, password)
    if not server.attach(None):
        sys.exit("cannot listen")
    GLib.io_add_watch(0, GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, drop_clients, server)
    os.write(1, b"+")
    GLib.MainLoop().run()


serve(*sys.argv[1:])

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs camera-server.py, on a port of the loopback that stays reserved while it is down. */
#pragma once

#include <glib.h>

typedef struct {
  guint port;
  gint reservation, input;
  GPid pid; /* or 0 */
} Server;

/* Until it starts, the port refuses connections. */
Server *server_new (void);
void server_free (Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Server, server_free)

/* False, with the case skipped, if it is not installed. A password is that of "user". */
gboolean server_start (Server *server, gint width, const gchar *password);
void server_kill (Server *server);
void server_drop_clients (Server *server);

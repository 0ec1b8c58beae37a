/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/check/camera-server.h"

#include <arpa/inet.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/check/support.h"

Server *
server_new (void)
{
  Server *server = g_new0 (Server, 1);
  struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr = { htonl (INADDR_LOOPBACK) } };
  socklen_t size = sizeof address;
  const gint on = 1;

  server->reservation = socket (AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  fail_if (setsockopt (server->reservation, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on));
  fail_if (bind (server->reservation, (struct sockaddr *) &address, size));
  fail_if (getsockname (server->reservation, (struct sockaddr *) &address, &size));
  server->port = ntohs (address.sin_port);
  return server;
}

void
server_free (Server *server)
{
  server_kill (server);
  close (server->reservation);
  g_free (server);
}

/* A failed case may leave a server stopped. */
static void
die_with_parent (gpointer unused)
{
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

gboolean
server_start (Server *server, gint width, const gchar *password)
{
  const gchar *script = g_getenv ("CUDAFILTERS_TEST_CAMERA");
  g_autofree gchar *port = g_strdup_printf ("%u", server->port);
  g_autofree gchar *size = g_strdup_printf ("%d", width);
  g_autofree gchar *home = g_strconcat ("HOME=", g_get_home_dir (), NULL);
  const gchar *arguments[] = { script, port, size, password, NULL };
  /* It runs on the system's GStreamer, whichever is under test. */
  const gchar *environment[] = { home, NULL };
  gchar answer = 0;
  gint output = -1;

  if (!can_run (script &&
              g_spawn_async_with_pipes (NULL, (gchar **) arguments, (gchar **) environment,
                  G_SPAWN_DO_NOT_REAP_CHILD, die_with_parent, NULL, &server->pid, &server->input,
                  &output, NULL, NULL),
          "Python, and camera-server.py in CUDAFILTERS_TEST_CAMERA"))
    return FALSE;
  fail_unless (read (output, &answer, 1) == 1);
  close (output);
  return can_run (answer == '+', "gir1.2-gst-rtsp-server-1.0");
}

void
server_kill (Server *server)
{
  if (!server->pid)
    return;
  kill (server->pid, SIGKILL);
  waitpid (server->pid, NULL, 0);
  close (server->input);
  server->pid = 0;
}

void
server_drop_clients (Server *server)
{
  fail_unless (write (server->input, "\n", 1) == 1);
}

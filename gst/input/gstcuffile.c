/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/gstcuffile.h"

#include <errno.h>
#include <sys/stat.h>

GBytes *
gst_cuf_read_file (const gchar *path, GstCufRead read, CufError *error)
{
  CufError cause = { 0 };
  GBytes *result = NULL;
  struct stat status;
  FILE *file = NULL;

  if (stat (path, &status) != 0 || (S_ISREG (status.st_mode) && !(file = fopen (path, "rbe"))))
    cuf_error_set (&cause, CUF_ERROR_INVALID, "%s", g_strerror (errno));
  else if (!file)
    cuf_error_set (&cause, CUF_ERROR_INVALID, "it is not a regular file");
  else
    result = read (file, status.st_size, &cause);

  if (file)
    fclose (file);
  if (!result)
    (void) cuf_reword (error, cause, "%s: %s", path, cause.message);
  return result;
}

gchar *
gst_cuf_read_text (FILE *file, guint64 size, guint64 most, CufError *error)
{
  static const gchar mark[] = "\xef\xbb\xbf";

  if (size > most) {
    cuf_error_set (error, CUF_ERROR_INVALID, "it is longer than %d MiB", (gint) (most >> 20));
    return NULL;
  }

  g_autofree gchar *text = g_malloc0 (size + 1);
  if (fread (text, 1, size, file) != size || strlen (text) != size) {
    cuf_error_set (error, CUF_ERROR_INVALID, "it is not text in UTF-8; save it as that");
    return NULL;
  }
  if (g_str_has_prefix (text, mark))
    memmove (text, text + strlen (mark), size + 1 - strlen (mark));
  return g_steal_pointer (&text);
}

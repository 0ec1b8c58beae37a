/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/element/gstcufreport.h"

typedef struct {
  GQuark domain;
  gint code;
} Code;

static Code
code_of (CufErrorKind kind)
{
  switch (kind) {
    case CUF_ERROR_INVALID:
      return (Code){ GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS };
    case CUF_ERROR_BAD_FRAME:
      return (Code){ GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT };
    case CUF_ERROR_NO_GPU:
      return (Code){ GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND };
    case CUF_ERROR_NO_MEMORY:
      return (Code){ GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT };
    default:
      return (Code){ GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED };
  }
}

void
gst_cuf_post (gpointer source, GstMessageType type, const CufError *error)
{
  g_autoptr (GstElement) element =
      GST_IS_PAD (source) ? gst_pad_get_parent_element (source) : gst_object_ref (source);
  const Code code = code_of (error->kind);

  GST_CAT_LEVEL_LOG (GST_CAT_DEFAULT,
      type == GST_MESSAGE_ERROR ? GST_LEVEL_ERROR : GST_LEVEL_WARNING, source, "%s",
      error->message);
  /* A message can quote a user's file, or have been cut off within a character. */
  if (element)
    gst_element_message_full (element, type, code.domain, code.code,
        g_utf8_make_valid (error->message, -1), NULL, error->place.file, error->place.function,
        error->place.line);
}

void
gst_cuf_warn_once (gpointer source, guint *quiet, const CufError *fault)
{
  if (fault->kind == CUF_ERROR_NONE) {
    *quiet -= *quiet > 0;
    return;
  }
  if (*quiet == 0)
    gst_cuf_post (source, GST_MESSAGE_WARNING, fault);
  else
    GST_INFO_OBJECT (source, "%s", fault->message);
  *quiet = GST_CUF_QUIET_FRAMES;
}

CufError *
gst_cuf_notices_next (GstCufNotices *notices)
{
  return notices->count < GST_CUF_MAX_NOTICES ? &notices->list[notices->count++] : NULL;
}

void
gst_cuf_notices_post (gpointer source, GstCufNotices *standing, const GstCufNotices *found)
{
  for (guint i = 0; i < found->count; i++) {
    gboolean is_new = TRUE;

    for (guint j = 0; j < standing->count; j++)
      is_new &= !g_str_equal (found->list[i].message, standing->list[j].message);
    if (is_new)
      gst_cuf_post (source, GST_MESSAGE_WARNING, &found->list[i]);
  }
  *standing = *found;
}

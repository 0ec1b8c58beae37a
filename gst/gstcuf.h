/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every file of the plugin shares. */
#pragma once

#include <gst/gst.h>
#include <gst/video/video.h>

#include "common/error.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cuf_debug);
GST_DEBUG_CATEGORY_EXTERN (gst_cuf_transfer_debug);
GST_DEBUG_CATEGORY_EXTERN (gst_cuf_results_debug);
#define GST_CAT_DEFAULT gst_cuf_debug

void gst_cuf_init_debug (void);

#define GST_CUF_AUTHOR "The cudafilters developers"

/* For a stream that does not say how long its frames last. */
#define GST_CUF_USUAL_FRAME_DURATION (GST_SECOND / 30)

/* Holds a GMutex to the end of the enclosing block. */
#define GST_CUF_LOCK_SCOPE(mutex) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (mutex)

/* Defines a function that returns an enum's GType. */
#define GST_CUF_DEFINE_ENUM(function, name, ...) \
  GType function (void) \
  { \
    static const GEnumValue values[] = { __VA_ARGS__, { 0 } }; \
    static gsize type; \
    if (g_once_init_enter (&type)) { \
      const GType registered = g_enum_register_static (name, values); \
      gst_type_mark_as_plugin_api (registered, 0); \
      g_once_init_leave (&type, registered); \
    } \
    return type; \
  }

/* The transform that copies a meta. Looking a quark up takes a lock that all streams share. */
GQuark gst_cuf_copy_quark (void);

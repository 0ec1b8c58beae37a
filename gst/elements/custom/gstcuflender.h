/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lends frames that do not pass through the element: an appsink's, or new ones for an appsrc. */
#pragma once

#include "gst/caps/gstcufport.h"
#include "gst/element/gstcufbackend.h"

/* Starts zeroed, but for its lock. */
typedef struct {
  GMutex lock;
  /* What the port and its pool were made for. */
  GstCaps *caps;
  GstCufDevice *device;
  GstCufPort port;
} GstCufLender;

/* A GstCufLentFrame: for reading the sample's buffer, or for writing a new one if it has none.
 * NULL, with a warning, on failure. From any thread. */
GObject *gst_cuf_lender_lend (GstCufLender *self, GstCufBackend *backend, GstSample *sample);
void gst_cuf_lender_clear (GstCufLender *self);

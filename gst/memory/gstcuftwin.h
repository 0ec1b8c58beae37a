/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Twin memory: one frame, as pinned host pixels in GStreamer's default layout and as a pitched
 * copy on the device. Each side is made on first use, and is brought up to date only when it is
 * read. To other elements it is system memory, so it needs no caps feature, and a frame stays on
 * the GPU from one of our elements to the next, whatever lies between them. */
#pragma once

#include "gst/memory/gstcufblock.h"
#include "gst/memory/gstcufdevice.h"

/* Its memories have `size` bytes, which hold `layout`. The log calls their contents `name`. */
GstAllocator *gst_cuf_twin_allocator_new (
    GstCufDevice *device, const GstCufLayout *layout, gsize size, const gchar *name);

/* What a twin has in common with the others of its allocator. NULL for any other memory. */
GstCufBlockKind *gst_cuf_twin_kind (GstMemory *memory);

/* Whether this is a whole twin of the device, whose pixels lie as `layout` says. */
gboolean gst_cuf_twin_matches (
    GstMemory *memory, const GstCufDevice *device, const GstCufLayout *layout);

/* Uploads a frame of the twin's format and size from pinned memory, and waits for that. No plane of
 * it may be upside down. The log gives `cause`. */
gboolean gst_cuf_twin_fill (
    GstMemory *memory, const CufImage *pixels, const gchar *cause, CufError *error);

/* Bracket the queueing of the work. The first fills in the image's planes. */
gboolean gst_cuf_twin_begin (
    GstMemory *memory, const GstCufWork *work, CufImage *image, CufError *error);
gboolean gst_cuf_twin_end (GstMemory *memory, const GstCufWork *work, CufError *error);

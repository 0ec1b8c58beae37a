/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two sides of a twin memory, and the order of everything that touches them. */
#pragma once

#include "common/fence.h"
#include "gst/memory/gstcuflayout.h"

/* What the blocks of one allocator share. */
typedef struct {
  CufGpu *gpu;
  gchar name[48]; /* of its contents, for the log */
  GstCufLayout host, device;
  gsize host_size, device_size;
  gboolean same_layout; /* so that one transfer moves a frame */

  GMutex lock;
  CufStream copies; /* opened on first use */
  /* How many more frames to download before anyone asks. Each that the CPU reads renews it. */
  gint eager_downloads;
} GstCufBlockKind;

typedef struct GstCufBlock GstCufBlock;

/* Work on a stream that reads the device side, or replaces all of it. */
typedef struct {
  const CufStream *stream;
  GstMapFlags access;
  /* For the log, to say why there is an upload. */
  const gchar *element;
  const gchar *staged_from; /* the type of the memory that this is a copy of, or NULL */
} GstCufWork;

void gst_cuf_block_kind_init (
    GstCufBlockKind *kind, CufGpu *gpu, const GstCufLayout *layout, gsize size, const gchar *name);
void gst_cuf_block_kind_clear (GstCufBlockKind *kind);
/* The stream of its transfers. NULL on failure. */
const CufStream *gst_cuf_block_kind_stream (GstCufBlockKind *kind, CufError *error);

GstCufBlock *gst_cuf_block_new (GstCufBlockKind *kind);
void gst_cuf_block_free (GstCufBlock *block);

/* NULL on failure. */
guint8 *gst_cuf_block_map (GstCufBlock *block, GstMapFlags access, CufError *error);
void gst_cuf_block_unmap (GstCufBlock *block, GstMapFlags access);

/* As gst_cuf_twin_fill(). */
gboolean gst_cuf_block_fill (
    GstCufBlock *block, const CufImage *pixels, const gchar *cause, CufError *error);

/* If the CPU has the block open for writing, a new one that holds its pixels on the device. NULL
 * otherwise, and on failure. */
GstCufBlock *gst_cuf_block_snapshot (GstCufBlock *block);

/* As gst_cuf_twin_begin() and gst_cuf_twin_end(). NULL on failure. */
guint8 *gst_cuf_block_begin (GstCufBlock *block, const GstCufWork *work, CufError *error);
gboolean gst_cuf_block_end (GstCufBlock *block, const GstCufWork *work, CufError *error);

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the blocks of a tree that say something about a camera.
 *
 * A block is a mapping, or those of its keys that share a label: LEFT.K and LEFT.D, M1 and D1, or
 * mtx_left and dist_left. */
#pragma once

#include "gst/input/gstcuftree.h"

/* Names of the fisheye model, for gst_cuf_is_spelled(). */
#define GST_CUF_FISHEYES \
  " equidistant equi fisheye kannalabrandt kannalabrandt4 kannalabrandt8 kb4 kb8 opencvfisheye " \
  "pinholeequi pinholeequidistant "

/* What a key can stand for. */
typedef enum {
  GST_CUF_ROLE_MATRIX,
  GST_CUF_ROLE_COEFFICIENTS,
  GST_CUF_ROLE_SIZE,
  GST_CUF_ROLE_RECTIFICATION,
  GST_CUF_ROLE_PROJECTION,
  GST_CUF_ROLE_WINDOW,
  GST_CUF_ROLE_WIDTH,
  GST_CUF_ROLE_HEIGHT,
  GST_CUF_ROLE_SOME_WIDTH, /* of the frame, or of the chessboard */
  GST_CUF_ROLE_SOME_HEIGHT,
  GST_CUF_ROLE_BINNING_X,
  GST_CUF_ROLE_BINNING_Y,
  GST_CUF_ROLE_MODEL,
  GST_CUF_ROLE_FISHEYE,
  GST_CUF_ROLE_NAME,
  GST_CUF_ROLE_STRAY,   /* a projection by its numbers, under a key that does not say so */
  GST_CUF_ROLE_UNKNOWN, /* it seems to matter, and is not understood */
  /* Single numbers. From K1 on they are in OpenCV's order. */
  GST_CUF_ROLE_FX,
  GST_CUF_ROLE_FY,
  GST_CUF_ROLE_CX,
  GST_CUF_ROLE_CY,
  GST_CUF_ROLE_K1,
  GST_CUF_ROLE_K2,
  GST_CUF_ROLE_P1,
  GST_CUF_ROLE_P2,
  GST_CUF_ROLE_K3,
  GST_CUF_ROLE_K4,
  GST_CUF_ROLE_K5,
  GST_CUF_N_ROLES = GST_CUF_ROLE_K1 + GST_CUF_MAX_NUMBERS
} GstCufRole;

enum {
  GST_CUF_MAX_ENTRIES = 256,
  GST_CUF_MAX_WORD = 64
};

typedef struct {
  GstCufRole role;
  /* The key means nothing else, so a bad value is an error. Others only earn a warning. */
  gboolean is_certain;
  const GstCufNode *node;
} GstCufEntry;

typedef struct GstCufKeys GstCufKeys;
struct GstCufKeys {
  gchar *name;             /* its key or its label. Empty for the root */
  const GstCufKeys *outer; /* the block around it */
  const GstCufKeys *stem;  /* Camera, for Camera1 */
  GArray *entries;         /* in the file's order. One beyond the limit stands for the rest */
};

/* All the blocks, with the root first. They point into the tree. */
GPtrArray *gst_cuf_search (const GstCufNode *root);

/* Two numbers whose keys suggest a size: of frames, or of a chessboard, a display and so on. */
typedef struct {
  gdouble sides[2]; /* in either order */
  const gchar *key;
} GstCufSize;

/* All of those, wherever they are. They point into the tree. */
GArray *gst_cuf_search_sizes (const GstCufNode *root);

/* The first certain entry of a role, or else the first, or NULL. */
const GstCufEntry *gst_cuf_keys_find (const GstCufKeys *keys, GstCufRole role);

/* The usual key of a role. */
const gchar *gst_cuf_role_name (GstCufRole role);

/* Whether `word` is among `spellings`, which stand between spaces, in lower case and without
 * separators. */
gboolean gst_cuf_is_spelled (const gchar *word, const gchar *spellings);

/* The same for any word of a key, or two in a row. */
gboolean gst_cuf_has_word (const gchar *key, const gchar *spellings);

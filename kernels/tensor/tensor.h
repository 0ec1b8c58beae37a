/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Crops, scales, converts and normalises parts of any number of images into a tensor's slots, in
 * one launch. The images may all differ in size and format. */
#pragma once

#include "common/tensor.h"
#include "common/turn.h"
#include "kernels/resize/resize.h"

enum {
  CUF_MAX_SLOTS = 1024,
  CUF_MAX_TENSOR_BYTES = 1 << 30,
};

typedef enum {
  CUF_CHANNELS_RGB,
  CUF_CHANNELS_BGR,
  CUF_CHANNELS_GRAY
} CufChannels;

typedef struct {
  int width, height; /* of a slot */
  int max_slots;
  CufNumberType type;
  CufChannels channels;
  bool interleaved;       /* a pixel's channels lie together, and not in planes */
  double mean[3], std[3]; /* by channel; not used for CUF_UINT8 */
  uint32_t border_color;  /* ARGB */
  CufFilter filter;       /* nearest, bilinear or catrom */
  bool antialias;
  int bit_depth;     /* of the data in GRAY16; 0 is the format's */
  bool weighs_alpha; /* which lays the picture on the border colour */
  CufColorParams color;
} CufTensorParams;

/* One slot's work. */
typedef struct {
  int image;       /* its number among the run's inputs */
  CufRect source;  /* within that image */
  CufRect content; /* where that goes within the slot */
  CufTurn turn;    /* on its way there */
} CufCut;

extern const CufOpClass cuf_tensor_class;

CufTensorShape cuf_tensor_shape (const CufTensorParams *params, int n_slots);

/* The largest tensor must keep to the two limits above. */
bool cuf_tensor_plan (CufOp *op, const CufTensorParams *params, CufError *error);

/* Says what the next run makes, and borrows `cuts` until then. Slots after the last cut are all
 * border. */
void cuf_tensor_set_cuts (CufOp *op, const CufCut *cuts, int n_cuts, int n_slots);

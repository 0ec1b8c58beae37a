/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One harness for every operation. A case draws sizes, strides, offsets, pixels and parameters
 * from its seed. The CPU must leave the padding alone and match a float64 reference, which shares
 * no arithmetic with it, and the GPU must give the CPU's bytes. */
#pragma once

#include <math.h>

#include "kernels/resize/resize.h"
#include "tests/support/device.h"
#include "tests/support/random.h"

typedef struct {
  Random random;
  CufStream stream; /* zeroed without a GPU */
  CufOp *ops[2];    /* on the CPU and on the GPU; kept from case to case, as elements keep them */
  int n_ops;
  CufError error;
  char description[400];
  bool failed;
  bool aligns_rows; /* all of them, and crops no frame */
} Case;

/* Each plane has an allocation of its own, so that sanitizers see any access beyond it. */
typedef struct {
  CufPicture whole;
  CufRect crop;
  CufImage images[2]; /* the crop, for each op */
  struct {
    uint8_t *memory[2], *original;
    size_t size, offset;
    int pitch;
  } planes[CUF_MAX_PLANES];
} Frame;

/* The samples of a component that a rectangle of pixels holds, along one axis. */
typedef struct {
  int first, count;
  double spacing, origin; /* where they lie, in pixels from the rectangle's first */
} Samples;

/* What a sample may be: between the two values, each rounded, give or take the tolerance. */
typedef struct {
  double low, high;
  int tolerance;
} Expected;

typedef Expected (*Reference) (void *data, int component, int x, int y);

void describe (Case *test, const char *format, ...) __attribute__ ((format (printf, 2, 3)));
void fail (Case *test, const char *format, ...) __attribute__ ((format (printf, 2, 3)));

int random_size (Case *test);
CufPicture random_picture (Case *test);
/* Any but those that only cudaresize takes, or with `all` those too. */
const CufFormat *random_format (Random *random, bool all);
/* Lowers a GRAY16 frame's white, and nearly all its samples with it. */
void frame_lower_depth (Case *test, Frame *in, int depth);
/* Does that at times. Returns bit-depth. */
int random_bit_depth (Case *test, Frame *in);
/* A picture whose codes the references work out for that depth. */
CufPicture with_depth (CufPicture picture, int bit_depth);
CufRect random_rect (Case *test, int width, int height);

/* Random pixels. An input is at times a crop of a larger frame. */
Frame frame_new_input (Case *test, const CufPicture *picture);
Frame frame_new_cropped (Case *test, const CufPicture *whole, CufRect crop);
Frame frame_new_output (Case *test, const CufPicture *picture);
void frame_free (Case *test, Frame *frame);
void frame_upload (Case *test, const Frame *frame);
/* Done on return. */
void transfer (Case *test, CufDirection direction, uint8_t *host, uint8_t *device, size_t size);

static inline bool
is_chroma (const CufFormat *format, int component)
{
  return format->family == CUF_FAMILY_YUV && (component == 1 || component == 2);
}

bool has_component (const CufFormat *format, int component);
Samples samples_in (const CufPicture *picture, CufRect rect, int component, int axis);
/* Coordinates count the whole frame's samples. */
int frame_code (const Frame *frame, int component, int x, int y);
void frame_set_code (Frame *frame, int component, int x, int y, int code);

/* Runs every op, which the caller has planned, and checks the results. Without a reference, only
 * the padding and the backends' agreement are checked. */
void run_and_check (Case *test, const Frame *in, Frame *out, Reference reference, void *data);

/* The checks alone, for a caller that has uploaded the frames and run the ops. */
void check_output (Case *test, Frame *out, Reference reference, void *data);

/* The same for ops that make a tensor of `size` bytes from uploaded frames. Returns the CPU's. */
uint8_t *run_to_tensor (Case *test, const Frame *in, int n_in, size_t size);

/* A component of a colour, as a code of the picture's: from RGB and alpha between 0 and 1. */
double code_of_color (const CufPicture *picture, const double rgba[4], int component);
double code_of_argb (const CufPicture *picture, uint32_t argb, int component);
void color_of_codes (const CufPicture *picture, const double codes[4], double rgba[4]);

/* One of the curves and primaries that the next function knows. */
CufLight random_light (Random *random);
/* Changes R'G'B' as the manual defines it. */
void convert_light (CufLight from, CufLight to, double rgb[3]);
/* One code at 8 bits, in the picture's codes. */
int light_tolerance (const CufPicture *picture);

/* At times makes most or all of the frame opaque, as real ones are. */
void frame_randomise_opacity (Case *test, Frame *in);
/* A copy on the host, in which a part of the crop lies on a colour. */
Frame frame_weighed (const Frame *in, CufRect part, uint32_t backdrop);

/* Makes a reference for premultiplied colours into one for those of `out`, within `content`. */
typedef struct {
  Reference premultiplied;
  void *data;
  const Frame *out;
  CufRect content;
} Restored;
Expected restored_reference (void *data, int component, int x, int y);

/* The float64 reference of a resize, which tensors are held to as well. */
typedef struct Resize Resize;
Resize *resize_reference_new (
    const CufResizeParams *params, const Frame *in, const CufPicture *out);
void resize_reference_free (Resize *self);
Expected resize_reference (void *data, int component, int x, int y);

void check_mirror (Case *test);
void check_resize (Case *test);
void check_enlarge (Case *test);
void check_convert (Case *test);
void check_routes (Case *test);
void check_demosaic (Case *test);
void check_affine (Case *test);
void check_perspective (Case *test);
void check_lens (Case *test);
void check_field (Case *test);
void check_canny (Case *test);
void check_compare (Case *test);
void check_tensor (Case *test);
void check_draw (Case *test);
void check_redact (Case *test);
void check_blur (Case *test);
void check_morphology (Case *test);
void check_threshold (Case *test);
void check_math (Case *test);
void check_combine (Case *test);
void check_blobs (Case *test);
void check_motion (Case *test);
void check_corners (Case *test);
void check_lines (Case *test);
void check_hog (Case *test);
void check_light (Case *test);
void check_light_resize (Case *test);
void check_alpha_resize (Case *test);
void check_deinterlace (Case *test);
void check_decode (Case *test);
void check_model_picture (Case *test);
void check_matte (Case *test);
void check_color (Case *test);
void check_equalize (Case *test);
void check_unsharp (Case *test);
void check_overlay (Case *test);
void check_denoise (Case *test);
void check_flow (Case *test);

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CV-CUDA's flip, resize, HQResize and warps, from the libcvcuda that CVCUDA_LIBRARY names. Its
 * wheel has no headers, so this file declares the little that it needs of the C interface. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/bench/peers.h"
#include "tests/support/device.h"

#define TYPE_U8 UINT64_C (0x27ffff0081)

enum {
  MAX_RANK = 15,
  STRIDED_CUDA = 1,
  CONSTANT_BORDER = 0,
  HOST_WORKSPACE_BYTES = 1 << 20,
  DEVICE_WORKSPACE_BYTES = 256 << 20
};

typedef enum {
  UNSUPPORTED = -1,
  NEAREST,
  LINEAR,
  CUBIC,
  AREA,
  LANCZOS,
  INVERSE_MAP = 16
} Interpolation;

typedef struct {
  uint64_t type;
  char layout[MAX_RANK + 1];
  int32_t layout_rank, rank;
  int64_t shape[MAX_RANK];
  int32_t kind;
  int64_t strides[MAX_RANK];
  uint8_t *data;
} TensorData;

typedef struct {
  size_t size, alignment;
  uint8_t *data;
  void *ready;
} Memory;

typedef struct {
  Memory host, pinned, device;
} Workspace;

typedef struct {
  _Alignas(16) float channels[4];
} Color;

typedef int Warp (void *op, void *stream, void *in, void *out, const float *matrix, int flags,
    int border, Color color);

static struct {
  void *library;
  int (*last_error) (char *message, int size);
  int (*wrap) (const TensorData *data, void *cleanup, void *context, void **tensor);
  int (*unref) (void *tensor, int *remaining);
  int (*flip) (void *op, void *stream, void *in, void *out, int code);
  int (*resize) (void *op, void *stream, void *in, void *out, int interpolation);
  int (*hq_resize) (void *op, void *stream, const Workspace *workspace, void *in, void *out,
      int reducing, int enlarging, bool antialias, const void *region);
  Warp *affine, *perspective;
} api;

static void *flip, *resize, *hq_resize, *affine, *perspective;
static Workspace workspace;
static void *stream, *inputs[CALLS], *outputs[CALLS];

static void
check (int status)
{
  CufError error = { 0 };

  if (status != 0) {
    api.last_error (error.message, sizeof error.message);
    require (false, &error);
  }
}

static void *
symbol (const char *name)
{
  void *found = api.library ? dlsym (api.library, name) : NULL;

  if (!found) {
    fprintf (stderr, "CVCUDA_LIBRARY: %s\n", dlerror ());
    exit (1);
  }
  return found;
}

/* The second argument limits batches of unequal frames, and only some operators read it. */
static void *
new_operator (const char *name)
{
  int (*create) (void **op, int most_frames) = symbol (name);
  void *op = NULL;

  check (create (&op, 0));
  return op;
}

static bool
load (const CufStream *on)
{
  const char *path = getenv ("CVCUDA_LIBRARY");
  const Memory host = { HOST_WORKSPACE_BYTES, 256 };
  CufError error = { 0 };

  if (!path || api.library)
    return path != NULL;
  api.library = dlopen (path, RTLD_NOW);
  api.last_error = symbol ("nvcvGetLastErrorMessage");
  api.wrap = symbol ("nvcvTensorWrapDataConstruct");
  api.unref = symbol ("nvcvTensorDecRef");
  api.flip = symbol ("cvcudaFlipSubmit");
  api.resize = symbol ("cvcudaResizeSubmit");
  api.hq_resize = symbol ("cvcudaHQResizeSubmit");
  api.affine = symbol ("cvcudaWarpAffineSubmit");
  api.perspective = symbol ("cvcudaWarpPerspectiveSubmit");
  flip = new_operator ("cvcudaFlipCreate");
  resize = new_operator ("cvcudaResizeCreate");
  hq_resize = new_operator ("cvcudaHQResizeCreate");
  affine = new_operator ("cvcudaWarpAffineCreate");
  perspective = new_operator ("cvcudaWarpPerspectiveCreate");

  stream = on->handle;
  workspace = (Workspace){ host, host, { DEVICE_WORKSPACE_BYTES, host.alignment } };
  require (cuf_gpu_alloc_pinned (on->gpu, host.size, &workspace.host.data, &error) &&
          cuf_gpu_alloc_pinned (on->gpu, host.size, &workspace.pinned.data, &error) &&
          cuf_gpu_alloc (on->gpu, workspace.device.size, &workspace.device.data, &error),
      &error);
  return true;
}

static Interpolation
interpolation (const Row *row, bool hq)
{
  if (row->work == WORK_WARP)
    return row->warp.method == CUF_SAMPLE_CATROM ? CUBIC : LINEAR;
  switch (row->resize.filter) {
    case CUF_FILTER_NEAREST:
      return NEAREST;
    case CUF_FILTER_BILINEAR:
      return LINEAR;
    case CUF_FILTER_CATROM:
      return CUBIC;
    case CUF_FILTER_AREA:
      return hq ? UNSUPPORTED : AREA;
    case CUF_FILTER_LANCZOS:
      return hq ? LANCZOS : UNSUPPORTED;
    default:
      return UNSUPPORTED;
  }
}

static bool
prepare (const Row *row, const CufStream *on)
{
  const bool can = row->work == WORK_MIRROR ||
      (row->work == WORK_RESIZE && interpolation (row, false) != UNSUPPORTED) ||
      (row->work == WORK_WARP && row->warp.map.kind == CUF_MAP_MATRIX);

  return can && load (on);
}

static bool
prepare_hq (const Row *row, const CufStream *on)
{
  return row->work == WORK_RESIZE && interpolation (row, true) != UNSUPPORTED && load (on);
}

static void
wrap (const CufImage *image, void **tensor)
{
  const CufGrid grid = cuf_image_grid (image, 0);
  const TensorData data = { TYPE_U8, "NHWC", 4, 4, { 1, grid.height, grid.width, grid.channels },
    STRIDED_CUDA, { (int64_t) grid.pitch * grid.height, grid.pitch, grid.step, 1 }, grid.data };

  if (*tensor)
    check (api.unref (*tensor, NULL));
  check (api.wrap (&data, NULL, NULL, tensor));
}

static void
begin_round (const Round *round)
{
  for (int call = 0; call < CALLS; call++) {
    wrap (&round->src[call], &inputs[call]);
    wrap (&round->dst[call], &outputs[call]);
  }
}

static int
warp (const Row *row, void *in, void *out)
{
  const bool is_affine = cuf_matrix_is_affine (row->warp.map.matrix);
  float matrix[9];

  for (int i = 0; i < 9; i++)
    matrix[i] = (float) row->warp.map.matrix.m[i / 3][i % 3];
  return (is_affine ? api.affine : api.perspective) (is_affine ? affine : perspective, stream, in,
      out, matrix, interpolation (row, false) | INVERSE_MAP, CONSTANT_BORDER, (Color){ 0 });
}

static void
run (const Round *round, int call)
{
  const Row *row = round->row;
  void *in = inputs[call], *out = outputs[call];

  if (row->work == WORK_MIRROR)
    check (api.flip (flip, stream, in, out, !row->mirror.flip_x ? 0 : row->mirror.flip_y ? -1 : 1));
  else if (row->work == WORK_RESIZE)
    check (api.resize (resize, stream, in, out, interpolation (row, false)));
  else
    check (warp (row, in, out));
}

static void
run_hq (const Round *round, int call)
{
  const Interpolation method = interpolation (round->row, true);

  check (api.hq_resize (hq_resize, stream, &workspace, inputs[call], outputs[call], method, method,
      round->row->resize.antialias, NULL));
}

const Peer cvcuda_peer = { prepare, begin_round, run };
const Peer cvcuda_hq_peer = { prepare_hq, begin_round, run_hq };

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CV-CUDA's nearest to a tensor: ResizeCropConvertReformat, after CvtColor if the frames are NV12.
 * It makes planes of float32, with no border, and always into the same memory. */
#include "tests/bench/cvcuda-api.h"
#include "tests/bench/peers.h"

#define FORMAT_RGB8 UINT64_C (0x2800011008b)

enum {
  NV12_TO_RGB = 90,
  KEEP_CHANNELS = 0,
  MAX_PLANES = 6,
  REQUIREMENTS_WORDS = 1024 /* more than that struct has */
};

typedef struct {
  _Alignas(8) int32_t x;
  int32_t y;
} Pair;

typedef struct {
  uint64_t format;
  int32_t kind;
  _Alignas(8) int32_t n_planes;
  struct {
    int32_t width, height, pitch;
    uint8_t *data;
  } planes[MAX_PLANES];
} ImageData;

typedef int Reformat (void *op, void *stream, void *in, void *out, Pair size, int interpolation,
    Pair corner, int channels, float scale, float offset, bool rounds);

static struct {
  int (*convert) (void *op, void *stream, void *in, void *out, int code);
  Reformat *reformat_frames, *reformat_regions;
  int (*wrap_image) (const ImageData *data, void *cleanup, void *context, void **image);
  int (*unref_image) (void *image, int *remaining);
  int (*batch_needs) (int capacity, void *requirements);
  int (*new_batch) (const void *requirements, void *allocator, void **batch);
  int (*push) (void *batch, void *const *images, int count);
  int (*clear) (void *batch);
} api;

static void *stream, *convert, *reformat;
static uint8_t *rgb_data;
/* The converted frames are one tall picture to CvtColor, and a batch to the next operator. */
static void *tall_rgb, *batch_of_rgb, *output;
static void *inputs[CALLS], *regions[CALLS];

static void
load (void)
{
  uint64_t requirements[REQUIREMENTS_WORDS];

  api.convert = cvcuda_symbol ("cvcudaCvtColorSubmit");
  api.reformat_frames = cvcuda_symbol ("cvcudaResizeCropConvertReformatSubmit");
  api.reformat_regions = cvcuda_symbol ("cvcudaResizeCropConvertReformatVarShapeSubmit");
  api.wrap_image = cvcuda_symbol ("nvcvImageWrapDataConstruct");
  api.unref_image = cvcuda_symbol ("nvcvImageDecRef");
  api.batch_needs = cvcuda_symbol ("nvcvImageBatchVarShapeCalcRequirements");
  api.new_batch = cvcuda_symbol ("nvcvImageBatchVarShapeConstruct");
  api.push = cvcuda_symbol ("nvcvImageBatchVarShapePushImages");
  api.clear = cvcuda_symbol ("nvcvImageBatchVarShapeClear");
  convert = cvcuda_new_operator ("cvcudaCvtColorCreate");
  reformat = cvcuda_new_operator ("cvcudaResizeCropConvertReformatCreate");
  cvcuda_check (api.batch_needs (MAX_CUTS, requirements));
  for (int call = 0; call < CALLS; call++)
    cvcuda_check (api.new_batch (requirements, NULL, &regions[call]));
}

static void
wrap_dense (void **tensor, uint64_t type, const char *layout, const int64_t shape[4], uint8_t *data)
{
  int64_t strides[4] = { [3] = type == TYPE_F32 ? sizeof (float) : 1 };

  for (int i = 3; i > 0; i--)
    strides[i - 1] = strides[i] * shape[i];
  cvcuda_wrap (tensor, type, layout, shape, strides, data);
}

static bool
is_nv12 (const Row *row)
{
  return row->in.format->family == CUF_FAMILY_YUV;
}

static bool
prepare (const Row *row, const CufStream *on)
{
  const CufRect source = row->cuts[0].source, content = row->cuts[0].content;
  const int count = row->tensor.max_slots;

  if (!cvcuda_load ())
    return false;
  if (!stream)
    load ();
  stream = on->handle;
  rgb_data = peer_scratch (on);
  wrap_dense (&tall_rgb, TYPE_U8, "NHWC", (const int64_t[]){ 1, row->in.height, row->in.width, 3 },
      rgb_data);
  wrap_dense (&batch_of_rgb, TYPE_U8, "NHWC",
      (const int64_t[]){ count, source.height, source.width, 3 }, rgb_data);
  wrap_dense (&output, TYPE_F32, "NCHW",
      (const int64_t[]){ count, 3, content.height, content.width }, rgb_data + SCRATCH_BYTES / 2);
  return true;
}

/* The rows' frames are so wide that they have no padding. */
static void
list_regions (const Row *row, uint8_t *rgb, void *batch)
{
  const int pitch = 3 * row->in.width;

  cvcuda_check (api.clear (batch));
  for (int i = 0; i < row->tensor.max_slots; i++) {
    const CufRect box = row->cuts[i].source;
    ImageData data = { FORMAT_RGB8, STRIDED_CUDA, 1, { { box.width, box.height, pitch } } };
    void *image;

    data.planes[0].data = rgb + (ptrdiff_t) box.y * pitch + (ptrdiff_t) 3 * box.x;
    cvcuda_check (api.wrap_image (&data, NULL, NULL, &image));
    cvcuda_check (api.push (batch, &image, 1));
    cvcuda_check (api.unref_image (image, NULL));
  }
}

static void
begin_round (const Round *round)
{
  const Row *row = round->row;

  for (int call = 0; call < CALLS; call++) {
    uint8_t *frames = round->src[call].planes[0];

    if (is_nv12 (row))
      wrap_dense (&inputs[call], TYPE_U8, "NHWC",
          (const int64_t[]){ 1, row->in.height * 3 / 2, row->in.width, 1 }, frames);
    if (row->cuts_regions)
      list_regions (row, is_nv12 (row) ? rgb_data : frames, regions[call]);
  }
}

static void
run (const Round *round, int call)
{
  const Row *row = round->row;
  const Pair size = { row->cuts[0].content.width, row->cuts[0].content.height };

  if (is_nv12 (row))
    cvcuda_check (api.convert (convert, stream, inputs[call], tall_rgb, NV12_TO_RGB));
  cvcuda_check ((row->cuts_regions ? api.reformat_regions : api.reformat_frames) (reformat, stream,
      row->cuts_regions ? regions[call] : batch_of_rgb, output, size, LINEAR, (Pair){ 0 },
      KEEP_CHANNELS, 1.0F / 255, 0, false));
}

const Peer cvcuda_tensor_peer = { prepare, begin_round, run };
